/* MPI's collectives on host memory. */
#include "run/collective.h"

#include "measure/support/units.h"
#include "probes/mpi_library.h"
#include "run/watchdog.h"

#include <math.h>
#include <unistd.h>

static const int64_t USUAL_MAX_BYTES = 64 << 20;      /* past any cache */
static const int64_t MAX_BYTES_BESIDE_NCCL = 1 << 20; /* which needs the time more */
static const int64_t LARGEST_COUNTABLE_BYTES = INT64_C(4) << 30;
static const int64_t TRIAL_BYTES = 4 << 20;

/* Two of ours, and what the library takes for itself, in at most half of the memory. */
static const double MEMORY_PER_BUFFER_BYTE = 8;

static void call(const collective *self, int64_t bytes)
{
    MPI_Comm group = mpi_communicator(self->group);
    MPI_Datatype type = mpi.float_type;
    float *sent = self->sent.values;
    float *received = self->received.values;
    int whole = (int)(bytes / (int64_t)sizeof(float));
    int share = (int)share_count(self, bytes);
    int rank = self->group->rank;
    int ranks = self->group->size;
    switch (self->op) {
    case MODEL_ALL_GATHER:
        MPI_MUST(MPI_Allgather, sent, share, type, received, share, type, group);
        break;
    case MODEL_REDUCE_SCATTER:
        MPI_MUST(MPI_Reduce_scatter_block, sent, received, share, type, mpi.sum, group);
        break;
    case MODEL_ALLTOALL:
        MPI_MUST(MPI_Alltoall, sent, share, type, received, share, type, group);
        break;
    case MODEL_BROADCAST:
        MPI_MUST(MPI_Bcast, rank == 0 ? sent : received, whole, type, 0, group);
        break;
    case MODEL_REDUCE:
        MPI_MUST(MPI_Reduce, sent, received, whole, type, mpi.sum, 0, group);
        break;
    case MODEL_GATHER:
        MPI_MUST(MPI_Gather, sent, share, type, received, share, type, 0, group);
        break;
    case MODEL_SCATTER:
        MPI_MUST(MPI_Scatter, sent, share, type, received, share, type, 0, group);
        break;
    case MODEL_SENDRECV:
        MPI_MUST(MPI_Sendrecv, sent, whole, type, (rank + 1) % ranks, 0, received, whole, type,
                 (rank + ranks - 1) % ranks, 0, group, MPI_STATUS_IGNORE);
        break;
    default:
        MPI_MUST(MPI_Allreduce, sent, received, whole, type, mpi.sum, group);
    }
}

static double time_calls(void *context, int64_t bytes, int calls)
{
    double start_s = clock_s();
    for (int i = 0; i < calls; i++)
        call(context, bytes);
    return (clock_s() - start_s) / calls;
}

/* A sender returns once its bytes are buffered, so the slowest rank's time is the true one. */
static const experiment timed_calls = {.time_s = time_calls};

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
    int neighbours = self->nodes.nodes[self->nodes.own_node].seats[SEAT_PROCESS];
    double room_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) /
                        (MEMORY_PER_BUFFER_BYTE * neighbours);
    room_bytes = -team_max(self->world, -fmin(room_bytes, (double)LARGEST_COUNTABLE_BYTES));
    int64_t limit_bytes = INT64_C(1) << ilogb(room_bytes);
    int64_t wanted_bytes = self->options->max_bytes ? self->options->max_bytes : USUAL_MAX_BYTES;
    if (self->runs[PROBE_NCCL])
        wanted_bytes = bytes_up_to(self->options, MAX_BYTES_BESIDE_NCCL);
    self->max_bytes[PROBE_MPI] = wanted_bytes < limit_bytes ? wanted_bytes : limit_bytes;
    if (wanted_bytes > limit_bytes)
        record_warning(self->results, "the mpi probe stops at %s, for want of host memory",
                       bytes_text((double)limit_bytes).text);
    if (neighbours > sysconf(_SC_NPROCESSORS_ONLN))
        record_warning(self->results, "there are more ranks than processors, so the mpi probe "
                                      "times the scheduler; start fewer");
    return PROBE_READY;
}

static void plan_tasks(const session *self, plan *tasks)
{
    plan_groups(tasks, self, PROBE_MPI, cluster_fewest_seats(&self->nodes, SEAT_PROCESS),
                (pace){0.1, 2e-6, 4e9}, (pace){0.1, 1e-5, 3e9});
}

static void run_task(session *self, const task *job)
{
    team *group = cluster_group(&self->nodes, self->world, SEAT_PROCESS, job->nodes, job->per_node);
    collective part = open_group(group, job->max_bytes);
    sweep_collectives(self, self->world, job, &part, timed_calls);
    close_group(&part);
    team_close(group);
}

static void try_pair(session *self, team *pair, double allowance_s, rail_trial *trials)
{
    team *group = team_split(pair, self->nodes.own_seat[SEAT_PROCESS] == 0 ? 0 : NO_COLOUR, 0);
    if (!group)
        return;
    collective part = open_group(group, bytes_up_to(self->options, TRIAL_BYTES));
    trials->rate_bytes_per_s = try_all_reduce(&part, timed_calls, allowance_s);
    close_group(&part);
    team_close(group);
}

const probe mpi_probe = {NULL, prepare, plan_tasks, run_task, try_pair};
