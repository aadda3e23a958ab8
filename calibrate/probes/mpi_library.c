#include "probes/mpi_library.h"

#include "measure/support/allocate.h"
#include "run/watchdog.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

mpi_library mpi;
static void *library;
static char version[128];

/* MPICH's handles are constants. Open MPI's are addresses of globals in the library, which is not
 * linked, so its macro is redefined to look them up. */
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)dlsym(library, #global))
#endif

typedef struct mpi_team {
    team base;
    MPI_Comm communicator;
} mpi_team;

void mpi_require(int result, const char *function)
{
    if (result == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    mpi.MPI_Error_string(result, text, &length);
    run_fail("%s failed: %s; a peer may have died, so check the other nodes", function, text);
}

MPI_Comm mpi_communicator(const team *group)
{
    return ((const mpi_team *)group)->communicator;
}

static void gather(team *self, const void *mine, void *all, size_t bytes)
{
    MPI_MUST(MPI_Allgather, mine, (int)bytes, mpi.byte_type, all, (int)bytes, mpi.byte_type,
             mpi_communicator(self));
}

static void broadcast(team *self, void *data, size_t bytes, int root)
{
    MPI_MUST(MPI_Bcast, data, (int)bytes, mpi.byte_type, root, mpi_communicator(self));
}

static void reduce(team *self, double *values, size_t count, reduction how)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how MPI_IN_PLACE is defined */
    MPI_MUST(MPI_Allreduce, MPI_IN_PLACE, values, (int)count, mpi.double_type,
             how == REDUCE_MAX ? mpi.max : mpi.sum, mpi_communicator(self));
}

/* MPI_Barrier may spin, so this polls a non-blocking barrier with exponential back-off. */
static void sleeping_barrier(team *self)
{
    const long max_sleep_ns = 500000;
    MPI_Request request;
    MPI_MUST(MPI_Ibarrier, mpi_communicator(self), &request);
    int is_done = 0;
    for (long sleep_ns = 1000;; sleep_ns *= sleep_ns < max_sleep_ns ? 2 : 1) {
        MPI_MUST(MPI_Test, &request, &is_done, MPI_STATUS_IGNORE);
        if (is_done)
            return;
        nanosleep(&(struct timespec){.tv_nsec = sleep_ns}, NULL);
    }
}

static team *team_of_communicator(MPI_Comm communicator);

static team *split(team *self, int colour, int key)
{
    MPI_Comm part;
    MPI_MUST(MPI_Comm_split, mpi_communicator(self), colour == NO_COLOUR ? MPI_UNDEFINED : colour,
             key, &part);
    return colour == NO_COLOUR ? NULL : team_of_communicator(part);
}

static void close_team(team *self)
{
    MPI_Comm communicator = mpi_communicator(self);
    if (communicator == mpi.world)
        mpi.MPI_Finalize();
    else
        MPI_MUST(MPI_Comm_free, &communicator);
    free(self);
}

static void abort_all(void)
{
    mpi.MPI_Abort(mpi.world, STATUS_RUN_FAILED);
}

static team *team_of_communicator(MPI_Comm communicator)
{
    static const team_operations operations = {gather, broadcast,  reduce,    sleeping_barrier,
                                               split,  close_team, abort_all, version};
    mpi_team *self = allocate(1, sizeof *self);
    *self = (mpi_team){{.operations = &operations}, communicator};
    MPI_MUST(MPI_Comm_rank, communicator, &self->base.rank);
    MPI_MUST(MPI_Comm_size, communicator, &self->base.size);
    return &self->base;
}

static void read_version(void)
{
    char *text = allocate(MPI_MAX_LIBRARY_VERSION_STRING + 1, 1);
    int length = 0;
    MPI_MUST(MPI_Get_library_version, text, &length);
    snprintf(version, sizeof version, "%.*s", (int)strcspn(text, ",\n"), text);
    free(text);
}

team *mpi_join(model_error *error)
{
#define ENTRY(name) {TEXT_OF(name), &mpi.name},
    const library_function functions[] = {MPI_FUNCTIONS(ENTRY)};
    /* With this on, Cray MPICH aborts unless its GPU library is linked. MPI gets only host memory.
     */
    if (getenv("MPICH_GPU_SUPPORT_ENABLED"))
        setenv("MPICH_GPU_SUPPORT_ENABLED", "0", 1);
    library = library_load(MPI_FILE, MPI_FOLDER, functions, COUNT_OF(functions), error);
    if (!library)
        return NULL;
    mpi.world = MPI_COMM_WORLD;
    mpi.byte_type = MPI_BYTE;
    mpi.double_type = MPI_DOUBLE;
    mpi.max = MPI_MAX;
    mpi.float_type = MPI_FLOAT;
    mpi.sum = MPI_SUM;
    int provided = 0;
    MPI_MUST(MPI_Init_thread, NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_MUST(MPI_Comm_set_errhandler, mpi.world, MPI_ERRORS_RETURN);
    read_version();
    return team_of_communicator(mpi.world);
}
