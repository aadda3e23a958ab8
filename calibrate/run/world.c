#include "run/team.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/support/words.h"

#include <limits.h>
#include <stdlib.h>

/* Up to this many ranks, the sum of the test pattern over all ranks is exact in a float. */
static const int MAX_RANKS = 32768;

/* The positive integer in an environment variable; 0 if it holds none. */
static int count_from_environment(const char *variable)
{
    const char *text = getenv(variable);
    int count = 0;
    return text && parse_integer(text, 1, INT_MAX, &count, NULL) ? count : 0;
}

static int launcher_ranks(void)
{
    int ranks = count_from_environment("OMPI_COMM_WORLD_SIZE");
    return ranks > 0 ? ranks : count_from_environment("PMI_SIZE");
}

/* The tasks of this job step; 0 outside one. SLURM_NTASKS will not do, since sbatch and salloc set
 * it for the whole job. The highest step IDs are of a batch script or of salloc's shell. */
static int slurm_tasks(void)
{
    const unsigned long last_ordinary_step = 0xfffffff0;
    const char *step = getenv("SLURM_STEP_ID");
    bool is_ordinary = !step || strtoul(step, NULL, 10) <= last_ordinary_step;
    return is_ordinary ? count_from_environment("SLURM_STEP_NUM_TASKS") : 0;
}

/* Whether a launcher started several ranks. A lone process skips MPI_Init, which would start a
 * daemon and open sockets for nothing. */
static bool has_several_ranks(void)
{
    static const char *const launcher_variables[] = {"PMIX_RANK", "PMI_RANK", "PMI_FD",
                                                     "PALS_RANKID"};
    if (launcher_ranks() > 0)
        return launcher_ranks() > 1;
    for (size_t i = 0; i < COUNT_OF(launcher_variables); i++)
        if (getenv(launcher_variables[i]))
            return slurm_tasks() != 1;
    return false;
}

/* torchrun sets nothing for MPI, so each process would take itself to be alone. Under srun, all of
 * a node's processes would even claim the same MPI rank. */
static void refuse_torchrun(void)
{
    int ranks = count_from_environment("WORLD_SIZE");
    bool shares_a_rank =
        getenv("TORCHELASTIC_RUN_ID") && count_from_environment("LOCAL_WORLD_SIZE") > 1;
    if (ranks > 1 && (!has_several_ranks() || shares_a_rank))
        die("WORLD_SIZE is %d, as under torchrun, but calibrate needs MPI's ranks; use `mpirun -n "
            "%d --bind-to none calibrate run ...` or `srun --mpi=pmix --ntasks=%d calibrate run "
            "...`. To measure this node alone, start it once with WORLD_SIZE unset",
            ranks, ranks, ranks);
}

team *world_join(void)
{
    refuse_torchrun();
    if (!has_several_ranks())
        return team_of_one();
    model_error error = {.message = "this build has no MPI"};
#ifdef HAVE_MPI
    team *world = mpi_join(&error);
    if (world)
        return world;
#endif
    die("a launcher started several ranks, which need MPI to find each other: %s", error.message);
}

/* Under Slurm, mpirun starts its daemons as a job step with one task on each node. The step's task
 * count then says nothing about the number of ranks. */
static bool step_runs_mpirun_daemons(const team *world)
{
    int tasks = count_from_environment("SLURM_STEP_NUM_TASKS");
    return tasks > 0 && tasks == count_from_environment("SLURM_STEP_NUM_NODES") &&
           world->size > 1 && world->size >= tasks;
}

bool world_check_size(const team *world, model_error *error)
{
    if (slurm_tasks() > 0 && slurm_tasks() != world->size && !step_runs_mpirun_daemons(world))
        return error_set(error,
                         "Slurm has %s, but MPI's world has %s; start it with `srun --mpi=pmix` "
                         "or another plugin that this MPI supports (see `srun --mpi=list`), and "
                         "with as many tasks as ranks",
                         count_text(slurm_tasks(), "task").text,
                         count_text(world->size, "rank").text);
    if (launcher_ranks() > 0 && launcher_ranks() != world->size)
        return error_set(error,
                         "the launcher started %d ranks, but MPI's world has %d; use the mpirun "
                         "of the MPI that calibrate was built with",
                         launcher_ranks(), world->size);
    return world->size <= MAX_RANKS ||
           error_set(error, "there are %d ranks, but the limit is %d", world->size, MAX_RANKS);
}
