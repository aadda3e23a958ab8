/* MPI, loaded at run time: the team of a run's ranks, and its collectives on host memory. */
#include "measure/support/allocate.h"
#include "probes/collective.h"
#include "probes/dynamic_library.h"

#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* clang-format off */
#define MPI_FUNCTIONS(X)                                                                           \
    X(MPI_Abort) X(MPI_Allgather) X(MPI_Allreduce) X(MPI_Alltoall) X(MPI_Bcast) X(MPI_Comm_free)   \
    X(MPI_Comm_rank) X(MPI_Comm_set_errhandler) X(MPI_Comm_size) X(MPI_Comm_split)                 \
    X(MPI_Error_string) X(MPI_Finalize) X(MPI_Gather) X(MPI_Get_library_version) X(MPI_Ibarrier)   \
    X(MPI_Init_thread) X(MPI_Reduce) X(MPI_Reduce_scatter_block) X(MPI_Scatter)                    \
    X(MPI_Sendrecv) X(MPI_Test)
/* clang-format on */

static struct {
    MPI_FUNCTIONS(HEADER_POINTER)
    MPI_Datatype float_type; /* these two are looked up once, since timed calls use them */
    MPI_Op sum;
} mpi;

static void *library;

/* MPICH's handles are constants. Open MPI's are addresses of globals in the library, which is not
 * linked, so its macro is redefined to look them up. */
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)dlsym(library, #global))
#endif

#define MPI_MUST(function, ...) mpi_require(mpi.function(__VA_ARGS__), #function)

static void mpi_require(int result, const char *function)
{
    if (result == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    mpi.MPI_Error_string(result, text, &length);
    run_fail("%s failed: %s; a peer may have died, so check the other nodes", function, text);
}

/* ---- The team ----------------------------------------------------------------------------- */

typedef struct mpi_team {
    team base;
    MPI_Comm communicator;
} mpi_team;

static MPI_Comm mpi_communicator(const team *group)
{
    return ((const mpi_team *)group)->communicator;
}

static void gather(team *self, const void *mine, void *all, size_t bytes)
{
    MPI_MUST(MPI_Allgather, mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
             mpi_communicator(self));
}

static void broadcast(team *self, void *data, size_t bytes, int root)
{
    MPI_MUST(MPI_Bcast, data, (int)bytes, MPI_BYTE, root, mpi_communicator(self));
}

static void reduce(team *self, double *values, size_t count, reduction how)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how MPI_IN_PLACE is defined */
    MPI_MUST(MPI_Allreduce, MPI_IN_PLACE, values, (int)count, MPI_DOUBLE,
             how == REDUCE_MAX ? MPI_MAX : MPI_SUM, mpi_communicator(self));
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

static team *team_of_communicator(MPI_Comm communicator, const team_operations *operations)
{
    mpi_team *self = allocate(1, sizeof *self);
    *self = (mpi_team){{.operations = operations}, communicator};
    MPI_MUST(MPI_Comm_rank, communicator, &self->base.rank);
    MPI_MUST(MPI_Comm_size, communicator, &self->base.size);
    return &self->base;
}

static team *split(team *self, int colour, int key)
{
    MPI_Comm part;
    MPI_MUST(MPI_Comm_split, mpi_communicator(self), colour == NO_COLOUR ? MPI_UNDEFINED : colour,
             key, &part);
    return colour == NO_COLOUR ? NULL : team_of_communicator(part, self->operations);
}

static void close_team(team *self)
{
    MPI_Comm communicator = mpi_communicator(self);
    if (communicator == MPI_COMM_WORLD)
        mpi.MPI_Finalize();
    else
        MPI_MUST(MPI_Comm_free, &communicator);
    free(self);
}

static void abort_all(void)
{
    mpi.MPI_Abort(MPI_COMM_WORLD, STATUS_RUN_FAILED);
}

team *mpi_join(model_error *error)
{
    static const team_operations operations = {gather,           broadcast, reduce,
                                               sleeping_barrier, split,     close_team};
    /* With this on, Cray MPICH aborts unless its GPU library is linked. MPI gets no GPU memory. */
    if (getenv("MPICH_GPU_SUPPORT_ENABLED"))
        setenv("MPICH_GPU_SUPPORT_ENABLED", "0", 1);
    library = library_load(MPI_FILE, MPI_FOLDER, &mpi, NAMES(MPI_FUNCTIONS(HEADER_NAME)), error);
    if (!library)
        return NULL;
    mpi.float_type = MPI_FLOAT;
    mpi.sum = MPI_SUM;
    int provided = 0;
    MPI_MUST(MPI_Init_thread, NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_MUST(MPI_Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    team *world = team_of_communicator(MPI_COMM_WORLD, &operations);
    watchdog_set_rank(world->rank, own_node_name(), abort_all);
    return world;
}

/* ---- The probe ---------------------------------------------------------------------------- */

static const int64_t DEFAULT_MAX_BYTES = 64 << 20;           /* larger than any cache */
static const int64_t MAX_BYTES_WITH_NCCL = 1 << 20;          /* leaves most of the budget to NCCL */
static const int64_t MAX_COUNTABLE_BYTES = INT64_C(4) << 30; /* MPI's counts are ints */
static const int64_t SCREENING_BYTES = 4 << 20;

/* Our two buffers, and as much again for the library, should fit in half of the memory. */
static const double MEMORY_PER_BUFFER_BYTE = 8;

static void run_collective(const collective *self, int64_t bytes)
{
    MPI_Comm group = mpi_communicator(self->group);
    MPI_Datatype type = mpi.float_type;
    float *sent = self->sent.values;
    float *received = self->received.values;
    int count = (int)(bytes / (int64_t)sizeof(float));
    int shard = (int)shard_elements(self, bytes);
    int rank = self->group->rank;
    int ranks = self->group->size;
    switch (self->op) {
    case MODEL_ALL_REDUCE:
        MPI_MUST(MPI_Allreduce, sent, received, count, type, mpi.sum, group);
        break;
    case MODEL_ALL_GATHER:
        MPI_MUST(MPI_Allgather, sent, shard, type, received, shard, type, group);
        break;
    case MODEL_REDUCE_SCATTER:
        MPI_MUST(MPI_Reduce_scatter_block, sent, received, shard, type, mpi.sum, group);
        break;
    case MODEL_ALLTOALL:
        MPI_MUST(MPI_Alltoall, sent, shard, type, received, shard, type, group);
        break;
    case MODEL_BROADCAST:
        MPI_MUST(MPI_Bcast, rank == 0 ? sent : received, count, type, 0, group);
        break;
    case MODEL_REDUCE:
        MPI_MUST(MPI_Reduce, sent, received, count, type, mpi.sum, 0, group);
        break;
    case MODEL_GATHER:
        MPI_MUST(MPI_Gather, sent, shard, type, received, shard, type, 0, group);
        break;
    case MODEL_SCATTER:
        MPI_MUST(MPI_Scatter, sent, shard, type, received, shard, type, 0, group);
        break;
    case MODEL_SENDRECV:
        MPI_MUST(MPI_Sendrecv, sent, count, type, (rank + 1) % ranks, 0, received, count, type,
                 (rank + ranks - 1) % ranks, 0, group, MPI_STATUS_IGNORE);
        break;
    default:
        run_fail("the mpi probe cannot time %s", model_word(MODEL_WORDS_OP, (int)self->op));
    }
}

static double time_calls(void *context, int64_t bytes, int calls)
{
    double start_s = clock_s();
    for (int i = 0; i < calls; i++)
        run_collective(context, bytes);
    return (clock_s() - start_s) / calls;
}

/* A sender returns once its bytes are buffered, so the slowest rank's time is the true one. */
static collective open_group(team *group, int64_t bytes)
{
    if (!group)
        return (collective){0};
    return (collective){group, .sent = buffer_allocate(ON_HOST, bytes),
                        .received = buffer_allocate(ON_HOST, bytes), .bench.time_s = time_calls,
                        .root_keeps_broadcast = true};
}

static void close_group(collective *self)
{
    buffer_free(&self->sent);
    buffer_free(&self->received);
}

static bool discover(session *run, model_error *why_not)
{
    (void)run, (void)why_not;
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length = 0;
    if (library) {
        MPI_MUST(MPI_Get_library_version, version, &length);
        version[strcspn(version, ",\n")] = '\0';
        json_put_text(record_field("versions"), "mpi", version);
    }
    return true;
}

static readiness prepare(session *run, model_error *why_not)
{
    if (run->world->size == 1) {
        error_set(why_not,
                  "it needs two or more ranks; start it as `mpirun -n 2 calibrate run ...`");
        return PROBE_UNABLE;
    }
    int local_ranks = local_size(run, ALL_RANKS);
    double room_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) /
                        (MEMORY_PER_BUFFER_BYTE * local_ranks);
    int64_t wanted_bytes = run->options.max_bytes ? run->options.max_bytes : DEFAULT_MAX_BYTES;
    if (run->runs[PROBE_NCCL])
        wanted_bytes = bytes_up_to(run, MAX_BYTES_WITH_NCCL);
    set_largest_size(run, PROBE_MPI, wanted_bytes, fmin(room_bytes, (double)MAX_COUNTABLE_BYTES));
    if (local_ranks > sysconf(_SC_NPROCESSORS_ONLN))
        record_warning(
            "there are more ranks than processors, which inflates MPI's times; start fewer");
    return PROBE_READY;
}

static void plan_tasks(session *run)
{
    plan_groups(run, PROBE_MPI, min_ranks_per_node(run, ALL_RANKS),
                (speed_estimate){0.1, 2e-6, 4e9}, (speed_estimate){0.1, 1e-5, 3e9});
}

static void run_task(session *run, const task_spec *task)
{
    collective state = open_group(group_of_task(run, task), task->max_bytes);
    sweep_collectives(run, run->world, task, &state);
    close_group(&state);
    team_close(state.group);
}

static double screen(session *run, team *pair, int rail, double time_limit_s)
{
    (void)rail;
    collective state = open_group(pair, bytes_up_to(run, SCREENING_BYTES));
    double bytes_per_s = all_reduce_bytes_per_s(&state, time_limit_s);
    close_group(&state);
    return bytes_per_s;
}

const probe mpi_probe = {discover, prepare, plan_tasks, run_task, screen};
