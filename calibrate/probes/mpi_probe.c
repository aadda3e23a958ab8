/* MPI's collectives on host memory. */
#include "run/collective.h"

#include "measure/support/units.h"
#include "probes/mpi_library.h"
#include "run/groups.h"
#include "run/watchdog.h"

#include <math.h>
#include <unistd.h>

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
static const benchmark timed_calls = {.time_s = time_calls};

static collective open_group(team *group, int64_t bytes)
{
    if (!group)
        return (collective){0};
    return (collective){group, .sent = buffer_on_host(bytes), .received = buffer_on_host(bytes),
                        .root_keeps_broadcast = true};
}

static void close_group(collective *self)
{
    buffer_free(&self->sent);
    buffer_free(&self->received);
}

static readiness prepare(session *self, model_error *why_not)
{
    if (self->world->size == 1) {
        error_set(why_not, "it takes two ranks; start it as `mpirun -n 2 calibrate run ...`");
        return PROBE_UNABLE;
    }
    int local_ranks = cluster_local_size(&self->nodes, ALL_RANKS);
    double room_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) /
                        (MEMORY_PER_BUFFER_BYTE * local_ranks);
    room_bytes = -team_max(self->world, -fmin(room_bytes, (double)MAX_COUNTABLE_BYTES));
    int64_t limit_bytes = INT64_C(1) << ilogb(room_bytes);
    int64_t wanted_bytes = self->options->max_bytes ? self->options->max_bytes : DEFAULT_MAX_BYTES;
    if (self->runs[PROBE_NCCL])
        wanted_bytes = bytes_up_to(self->options, MAX_BYTES_WITH_NCCL);
    self->max_bytes[PROBE_MPI] = wanted_bytes < limit_bytes ? wanted_bytes : limit_bytes;
    if (wanted_bytes > limit_bytes)
        record_warning(self->results, "the mpi probe stops at %s, for want of host memory",
                       bytes_text((double)limit_bytes).text);
    if (local_ranks > sysconf(_SC_NPROCESSORS_ONLN))
        record_warning(self->results, "there are more ranks than processors, so the mpi probe "
                                      "times the scheduler; start fewer");
    return PROBE_READY;
}

static void plan_tasks(const session *self, plan *tasks)
{
    plan_groups(tasks, self, PROBE_MPI, cluster_min_ranks(&self->nodes, ALL_RANKS),
                (speed_estimate){0.1, 2e-6, 4e9}, (speed_estimate){0.1, 1e-5, 3e9});
}

static void run_task(session *self, const task *job)
{
    team *group = cluster_group(&self->nodes, self->world, ALL_RANKS, shape_of_task(job));
    collective state = open_group(group, job->max_bytes);
    sweep_collectives(self, self->world, job, &state, collective_benchmark(&state, timed_calls));
    close_group(&state);
    team_close(group);
}

static void screen_pair(session *self, team *pair, double time_limit_s, rail_rate *results_by_rail)
{
    team *group = cluster_node_leaders(&self->nodes, pair);
    if (!group)
        return;
    collective state = open_group(group, bytes_up_to(self->options, SCREENING_BYTES));
    results_by_rail->rate_bytes_per_s = all_reduce_bytes_per_s(&state, timed_calls, time_limit_s);
    close_group(&state);
    team_close(group);
}

const probe mpi_probe = {NULL, prepare, plan_tasks, run_task, screen_pair};
