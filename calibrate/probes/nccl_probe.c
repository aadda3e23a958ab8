/* Times NCCL's collectives as nccl-tests does: out of place, on floats, and averaged over the
 * ranks. The host's clock measures 20 calls and the wait for them to finish.
 *
 * A rank is a process under MPI. Otherwise it is a thread, since one thread that launched on every
 * GPU in turn would add its own cost to each call. */
#include "probes/gpu_runtime.h"

#include "measure/support/allocate.h"
#include "run/collective.h"
#include "run/groups.h"
#include "run/watchdog.h"

#include <math.h>
#include <sched.h>

static const int64_t DEFAULT_MAX_BYTES = 1 << 30;
static const int64_t SCREENING_BYTES = 256 << 20;
static const int64_t TRIAL_BYTES = 1 << 20;

static struct {
    NCCL_FUNCTIONS(DECLARED_POINTER)
} nccl;
static int nccl_version;

#define NCCL_MUST(function, ...) nccl_require(nccl.function(__VA_ARGS__), #function)

static void nccl_require(nccl_result result, const char *what)
{
    if (result == NCCL_SUCCESS)
        return;
    const char *detail = nccl.ncclGetLastError(NULL);
    run_fail("%s failed: %.100s%s%.200s; %s", what, nccl.ncclGetErrorString(result),
             detail[0] ? ": " : "", detail,
             result == NCCL_REMOTE_ERROR
                 ? "a peer has died or a port is down, so check the other nodes and ibstat"
                 : "NCCL_DEBUG=WARN shows more. Check free GPU memory, `ulimit -l` and /dev/shm");
}

typedef struct nccl_rank {
    collective base;
    nccl_comm communicator;
    gpu_stream stream;
} nccl_rank;

/* All-to-all, gather or scatter as grouped sends and receives, which every NCCL version has. */
static void exchange_shards(const nccl_rank *self, const float *sent, float *received, size_t shard)
{
    model_op op = self->base.op;
    bool is_root = self->base.group->rank == 0;
    nccl_require(nccl.ncclGroupStart(), "ncclGroupStart");
    for (int peer = 0; peer < self->base.group->size; peer++) {
        size_t offset = (size_t)peer * shard;
        if (op == MODEL_ALLTOALL || (op == MODEL_SCATTER ? is_root : peer == 0))
            NCCL_MUST(ncclSend, sent + offset, shard, NCCL_FLOAT, peer, self->communicator,
                      self->stream);
        if (op == MODEL_ALLTOALL || (op == MODEL_GATHER ? is_root : peer == 0))
            NCCL_MUST(ncclRecv, received + offset, shard, NCCL_FLOAT, peer, self->communicator,
                      self->stream);
    }
    nccl_require(nccl.ncclGroupEnd(), "ncclGroupEnd");
}

static void send_to_next_rank(const nccl_rank *self, const float *sent, float *received,
                              size_t count)
{
    int rank = self->base.group->rank;
    int ranks = self->base.group->size;
    nccl_require(nccl.ncclGroupStart(), "ncclGroupStart");
    NCCL_MUST(ncclSend, sent, count, NCCL_FLOAT, (rank + 1) % ranks, self->communicator,
              self->stream);
    NCCL_MUST(ncclRecv, received, count, NCCL_FLOAT, (rank + ranks - 1) % ranks, self->communicator,
              self->stream);
    nccl_require(nccl.ncclGroupEnd(), "ncclGroupEnd");
}

static nccl_result enqueue(const nccl_rank *self, int64_t offset_bytes, int64_t bytes)
{
    const float *sent = buffer_part(&self->base.sent, offset_bytes, bytes).values;
    float *received = buffer_part(&self->base.received, offset_bytes, bytes).values;
    size_t count = (size_t)bytes / sizeof(float);
    size_t shard = shard_elements(&self->base, bytes);
    nccl_comm group = self->communicator;
    switch (self->base.op) {
    case MODEL_ALL_REDUCE:
        return nccl.ncclAllReduce(sent, received, count, NCCL_FLOAT, NCCL_SUM, group, self->stream);
    case MODEL_ALL_GATHER:
        return nccl.ncclAllGather(sent, received, shard, NCCL_FLOAT, group, self->stream);
    case MODEL_REDUCE_SCATTER:
        return nccl.ncclReduceScatter(sent, received, shard, NCCL_FLOAT, NCCL_SUM, group,
                                      self->stream);
    case MODEL_BROADCAST:
        return nccl.ncclBroadcast(sent, received, count, NCCL_FLOAT, 0, group, self->stream);
    case MODEL_REDUCE:
        return nccl.ncclReduce(sent, received, count, NCCL_FLOAT, NCCL_SUM, 0, group, self->stream);
    case MODEL_SENDRECV:
        send_to_next_rank(self, sent, received, count);
        return NCCL_SUCCESS;
    case MODEL_ALLTOALL:
    case MODEL_GATHER:
    case MODEL_SCATTER:
        exchange_shards(self, sent, received, shard);
        return NCCL_SUCCESS;
    default:
        run_fail("the nccl probe cannot time %s", model_word(MODEL_WORDS_OP, (int)self->base.op));
    }
}

/* After a failure in the network the stream never finishes, and only NCCL knows why. */
static void wait_for_stream(const nccl_rank *self)
{
    gpu_result state;
    while ((state = runtime.StreamQuery(self->stream)) == GPU_NOT_READY) {
        nccl_result failure = NCCL_SUCCESS;
        NCCL_MUST(ncclCommGetAsyncError, self->communicator, &failure);
        nccl_require(failure, "the collective");
        sched_yield();
    }
    gpu_require(state, "", "the collective");
}

/* Each call uses the next part of the buffers, so that its data is not in the GPU's cache. */
static double time_calls(void *context, int64_t bytes, int calls)
{
    const nccl_rank *self = context;
    int64_t parts = self->base.sent.bytes / bytes;
    const char *name = model_word(MODEL_WORDS_OP, (int)self->base.op);
    double start_s = clock_s();
    for (int i = 0; i < calls; i++)
        nccl_require(enqueue(self, i % parts * bytes, bytes), name);
    wait_for_stream(self);
    return (clock_s() - start_s) / calls;
}

static bool try_op(const collective *base)
{
    const nccl_rank *self = (const nccl_rank *)base;
    int64_t bytes = base->sent.bytes < TRIAL_BYTES ? base->sent.bytes : TRIAL_BYTES;
    nccl_result result = enqueue(self, 0, bytes);
    if (result == NCCL_INVALID_USAGE)
        return false;
    nccl_require(result, model_word(MODEL_WORDS_OP, (int)base->op));
    wait_for_stream(self);
    return true;
}

static const benchmark timed_calls = {
    .time_s = time_calls, .takes_mean = true, .has_fixed_batch = true};

static nccl_rank open_rank(const machine *here, team *group, int gpu, int64_t bytes)
{
    nccl_rank self = {.base = {group, .try_op = try_op}};
    if (!group)
        return self;
    bind_thread_near(&here->gpus[gpu].location);
    self.base.sent = buffer_on_gpu(here->memory, gpu, bytes);
    self.base.received = buffer_on_gpu(here->memory, gpu, bytes);
    GPU_MUST(SetDevice, gpu);
    GPU_MUST(StreamCreateWithFlags, &self.stream, GPU_STREAM_NON_BLOCKING);
    nccl_id id = {{0}};
    if (group->rank == 0)
        NCCL_MUST(ncclGetUniqueId, &id);
    team_broadcast(group, &id, sizeof id, 0);
    NCCL_MUST(ncclCommInitRank, &self.communicator, group->size, id, group->rank);
    return self;
}

static void close_rank(nccl_rank *self)
{
    if (!self->base.group)
        return;
    watchdog_stage(STAGE_SETTING_UP, "nccl: closing a communicator");
    team_barrier(self->base.group);
    NCCL_MUST(ncclCommDestroy, self->communicator);
    GPU_MUST(StreamDestroy, self->stream);
    buffer_free(&self->base.sent);
    buffer_free(&self->base.received);
    bind_thread_near(NULL);
}

static void sweep_on_gpu(session *run, const task *job, team *everyone, team *group, int gpu)
{
    nccl_rank self = open_rank(&run->here, group, gpu, job->max_bytes);
    sweep_collectives(run, everyone, job, &self.base,
                      collective_benchmark(&self.base, timed_calls));
    close_rank(&self);
}

typedef struct shared_task {
    session *run;
    const task *job;
} shared_task;

static void run_gpu_thread(team *threads, void *context)
{
    const shared_task *shared = context;
    sweep_on_gpu(shared->run, shared->job, threads, threads, threads->rank);
}

static void run_task(session *run, const task *job)
{
    if (run->world->size == 1) {
        team_run_threads(job->per_node, run_gpu_thread, &(shared_task){run, job});
        return;
    }
    team *group = cluster_group(&run->nodes, run->world, GPU_RANKS, shape_of_task(job));
    sweep_on_gpu(run, job, run->world, group, run->nodes.own_gpu);
    team_close(group);
}

static int gpu_ranks_per_node(const session *run)
{
    return run->world->size == 1 ? run->here.gpu_count : cluster_min_ranks(&run->nodes, GPU_RANKS);
}

/* A node that is alone in its NVLink domain would seem slow beside nodes that share theirs. */
static bool lacks_nvlink_peer(const cluster *nodes)
{
    return cluster_domain_size(nodes, nodes->nodes[nodes->own_node].domain) == 1 &&
           cluster_domain_size(nodes, cluster_node_at(nodes, 0)->domain) > 1;
}

static void screen_pair(session *run, team *pair, double time_limit_s, rail_rate *results_by_rail)
{
    int local_rank = run->nodes.local_rank[GPU_RANKS];
    bool takes_part = local_rank != NO_LOCAL_RANK && local_rank < gpu_ranks_per_node(run);
    team *group = team_split(pair, takes_part ? 0 : NO_COLOUR, run->nodes.own_node);
    if (!group)
        return;
    int64_t bytes =
        run->max_bytes[PROBE_NCCL] < SCREENING_BYTES ? run->max_bytes[PROBE_NCCL] : SCREENING_BYTES;
    nccl_rank self = open_rank(&run->here, group, run->nodes.own_gpu, bytes);
    double rate_bytes_per_s = all_reduce_bytes_per_s(&self.base, timed_calls, time_limit_s);
    results_by_rail->rate_bytes_per_s = lacks_nvlink_peer(&run->nodes) ? NAN : rate_bytes_per_s;
    close_rank(&self);
    team_close(group);
}

static void plan_tasks(const session *run, plan *tasks)
{
    plan_groups(tasks, run, PROBE_NCCL, gpu_ranks_per_node(run), (speed_estimate){3, 2e-5, 2e11},
                (speed_estimate){6, 6e-5, 5e10});
}

static readiness prepare(session *run, model_error *why_not)
{
    int gpu_ranks = gpu_ranks_per_node(run);
    /* Between nodes, NCCL adds a thread that polls the network. */
    int busy_threads = run->world->size == 1 ? gpu_ranks : run->nodes.node_count > 1 ? 2 : 1;
    if (allowed_processors() < busy_threads)
        record_warning(run->results,
                       "%d busy threads share fewer processors, which inflates NCCL's latency; "
                       "allow more, as with `mpirun --bind-to none` or `srun --cpus-per-task`",
                       busy_threads);
    if (gpu_ranks < run->here.gpu_count)
        record_warning(run->results, "NCCL uses %d of a node's %d GPUs; start a rank for each",
                       gpu_ranks, run->here.gpu_count);
    int64_t max_bytes = run->options->max_bytes;
    readiness state = gpu_fit_buffers(run, "nccl", max_bytes ? max_bytes : DEFAULT_MAX_BYTES,
                                      &run->max_bytes[PROBE_NCCL], why_not);
    if (!choices_read(&run->choices, nccl_version, why_not))
        state = PROBE_BLOCKED;
    return state;
}

static bool discover(session *run, model_error *why_not)
{
#define ENTRY(result, name, parameters) {#name, &nccl.name},
    const library_function functions[] = {NCCL_FUNCTIONS(ENTRY)};
    if (!gpu_discover(run, why_not) ||
        !library_load(runtime.platform->collectives_file, runtime.platform->collectives_folder,
                      functions, COUNT_OF(functions), why_not))
        return false;
    char text[48];
    NCCL_MUST(ncclGetVersion, &nccl_version);
    snprintf(text, sizeof text, "%d.%d.%d", nccl_version / 10000, nccl_version / 100 % 100,
             nccl_version % 100);
    json_put_text(run->versions, run->here.vendor->collectives, text);
    return true;
}

const probe nccl_probe = {discover, prepare, plan_tasks, run_task, screen_pair};
