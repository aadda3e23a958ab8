/* Times NCCL's collectives as nccl-tests does: out of place, on floats, and averaged over the
 * ranks. The host's clock measures 20 calls and the wait for them to finish.
 *
 * A rank is a process under MPI. Otherwise it is a thread, since one thread that launched on every
 * GPU in turn would add its own cost to each call. */
#include "probes/collective.h"
#include "probes/gpu_runtime.h"

#include <math.h>
#include <sched.h>
#include <sys/param.h>

static const int64_t DEFAULT_MAX_BYTES = 1 << 30;
static const int64_t SCREENING_BYTES = 256 << 20;
static const int64_t TRIAL_BYTES = 1 << 20;

static struct {
    NCCL_FUNCTIONS(DECLARED_POINTER)
} nccl;

#define NCCL_MUST(function, ...) nccl_require(nccl.function(__VA_ARGS__), #function)

static bool nccl_check(nccl_result result, const char *what, model_error *error)
{
    if (result == NCCL_SUCCESS)
        return true;
    const char *detail = nccl.ncclGetLastError(NULL);
    return error_set(
        error, "%s failed: %.100s%s%.200s; %s", what, nccl.ncclGetErrorString(result),
        detail[0] ? ": " : "", detail,
        result == NCCL_REMOTE_ERROR
            ? "a peer has died or a port is down, so check the other nodes and ibstat"
            : "NCCL_DEBUG=WARN shows more. Check free GPU memory, `ulimit -l` and /dev/shm");
}

static void nccl_require(nccl_result result, const char *what)
{
    model_error error;
    if (!nccl_check(result, what, &error))
        run_fail("%s", error.message);
}

typedef struct nccl_rank {
    collective base;
    nccl_comm communicator;
    gpu_stream stream;
} nccl_rank;

/* The operations that are made of grouped sends and receives, which every NCCL version has. */
static nccl_result exchange(const nccl_rank *self, const float *sent, float *received, size_t count)
{
    model_op op = self->base.op;
    int rank = self->base.group->rank;
    int ranks = self->base.group->size;
    nccl_comm group = self->communicator;
    nccl_require(nccl.ncclGroupStart(), "ncclGroupStart");
    if (op == MODEL_SENDRECV) {
        NCCL_MUST(ncclSend, sent, count, NCCL_FLOAT, (rank + 1) % ranks, group, self->stream);
        NCCL_MUST(ncclRecv, received, count, NCCL_FLOAT, (rank + ranks - 1) % ranks, group,
                  self->stream);
    }
    for (int peer = 0; op != MODEL_SENDRECV && peer < ranks; peer++) {
        size_t offset = (size_t)peer * count;
        if (op == MODEL_ALLTOALL || (op == MODEL_SCATTER ? rank == 0 : peer == 0))
            NCCL_MUST(ncclSend, sent + offset, count, NCCL_FLOAT, peer, group, self->stream);
        if (op == MODEL_ALLTOALL || (op == MODEL_GATHER ? rank == 0 : peer == 0))
            NCCL_MUST(ncclRecv, received + offset, count, NCCL_FLOAT, peer, group, self->stream);
    }
    nccl_require(nccl.ncclGroupEnd(), "ncclGroupEnd");
    return NCCL_SUCCESS;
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
        return exchange(self, sent, received, count);
    default: /* all-to-all, gather and scatter */
        return exchange(self, sent, received, shard);
    }
}

/* After a failure in the network the stream never finishes, and only NCCL knows why. */
static nccl_result wait_for_stream(const nccl_rank *self)
{
    gpu_result state;
    while ((state = runtime.StreamQuery(self->stream)) == GPU_NOT_READY) {
        nccl_result failure = NCCL_SUCCESS;
        NCCL_MUST(ncclCommGetAsyncError, self->communicator, &failure);
        if (failure != NCCL_SUCCESS)
            return failure;
        sched_yield();
    }
    gpu_require(state, "StreamQuery");
    return NCCL_SUCCESS;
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
    nccl_require(wait_for_stream(self), "the collective");
    return (clock_s() - start_s) / calls;
}

static nccl_result call_once(const nccl_rank *self)
{
    nccl_result result = enqueue(self, 0, MIN(self->base.sent.bytes, TRIAL_BYTES));
    return result == NCCL_SUCCESS ? wait_for_stream(self) : result;
}

/* Makes one call, and returns whether NCCL took it. */
static bool try_op(const collective *base)
{
    nccl_result result = call_once((const nccl_rank *)base);
    if (result != NCCL_INVALID_USAGE)
        nccl_require(result, model_word(MODEL_WORDS_OP, (int)base->op));
    return result == NCCL_SUCCESS;
}

/* Under NCCL_ALGO or NCCL_PROTO, a group may lack all that is left, such as NVLS. NCCL then refuses
 * the call or, in older releases, uses something else, of which the row would be false. */
static bool can_run(session *run, team *everyone, const collective *self, curve *request)
{
    const choice_limits *algorithms = &run->choices.algorithms;
    const choice_limits *protocols = &run->choices.protocols;
    if (!algorithms->is_set && !protocols->is_set)
        return true;
    if (!algorithms->allowed[self->op] || !protocols->allowed[self->op])
        return false;
    /* Where a single choice is left, the rows name it. */
    model_query *query = &request->row.query;
    query->algorithm = algorithms->is_set ? only_choice(algorithms->allowed[self->op]) : 0;
    query->protocol = only_choice(protocols->allowed[self->op]);
    watchdog_stage(STAGE_SETTING_UP, "%s: %s, trying %s", probe_word(run, PROBE_NCCL),
                   request->task->label, request->name);
    model_prediction prediction = MODEL_PREDICTION_INIT;
    bool is_recorder = everyone->rank == 0;
    query->bytes = request->task->max_bytes;
    bool is_refused = self->group && !try_op(self);
    bool is_unknown = is_recorder && (query->algorithm || query->protocol) &&
                      model_predict(run->base, query, &prediction) != MODEL_OK;
    if (team_max(everyone, is_refused || is_unknown) == 0)
        return true;
    if (is_recorder)
        record_warning("%s of %s is not timed: NCCL_ALGO and NCCL_PROTO allow nothing it can use",
                       request->name, request->task->label);
    return false;
}

/* NCCL connects ranks only at their first call, so most faults of a network show there. A call that
 * NCCL_ALGO rules out is no fault. */
static bool join_communicator(nccl_rank *self, model_error *error)
{
    team *group = self->base.group;
    nccl_id id = {{0}};
    bool has_id =
        group->rank > 0 || nccl_check(nccl.ncclGetUniqueId(&id), "ncclGetUniqueId", error);
    if (!team_all_ok(group, has_id, error))
        return false;
    team_broadcast(group, &id, sizeof id, 0);
    nccl_result result = nccl.ncclCommInitRank(&self->communicator, group->size, id, group->rank);
    if (!nccl_check(result, "ncclCommInitRank", error))
        return false;
    result = call_once(self);
    return result == NCCL_INVALID_USAGE || nccl_check(result, "the first all_reduce", error);
}

/* Without a `group`, the rank only waits. Close it even if this fails. */
static bool open_rank(nccl_rank *self, const session *run, team *group, int gpu, int64_t bytes,
                      model_error *error)
{
    benchmark bench = {.time_s = time_calls, .takes_mean = true, .has_fixed_batch = true};
    *self = (nccl_rank){.base = {group, MODEL_ALL_REDUCE, .bench = bench, .can_run = can_run}};
    if (!group)
        return true;
    bind_thread_near(&run->here.gpus[gpu].location);
    self->base.sent = buffer_allocate(gpu, bytes);
    self->base.received = buffer_allocate(gpu, bytes);
    GPU_MUST(SetDevice, gpu);
    GPU_MUST(StreamCreateWithFlags, &self->stream, GPU_STREAM_NON_BLOCKING);
    if (join_communicator(self, error))
        return true;
    /* Peers may wait in NCCL for ever. The shorter timeout then lets this rank give the cause. */
    watchdog_stage(STAGE_TIMING, "waiting for its peers after %.200s", error->message);
    return error_prefix(error, "on %s, ", run->nodes[run->own_node].name);
}

static void close_rank(nccl_rank *self, bool has_started)
{
    if (!self->base.group)
        return;
    watchdog_stage(STAGE_SETTING_UP, "closing a communicator");
    team_barrier(self->base.group);
    if (has_started)
        NCCL_MUST(ncclCommDestroy, self->communicator);
    else if (self->communicator)
        nccl.ncclCommAbort(self->communicator); /* which also ends a kernel that is stuck */
    GPU_MUST(StreamDestroy, self->stream);
    buffer_free(&self->base.sent);
    buffer_free(&self->base.received);
    bind_thread_near(NULL);
}

/* A group on which NCCL cannot start is skipped, since other groups and probes may still work. */
static void sweep_on_gpu(session *run, const task_spec *task, team *everyone, team *group, int gpu)
{
    nccl_rank self;
    model_error error;
    bool ok = open_rank(&self, run, group, gpu, task->max_bytes, &error);
    team_sleeping_barrier(everyone);
    ok = team_all_ok(everyone, ok, &error);
    if (ok) {
        sweep_collectives(run, everyone, task, &self.base);
    } else if (everyone->rank == 0) {
        record_warning("%s is not timed: %s", task->label, error.message);
        run->has_failed = true;
    }
    close_rank(&self, ok);
}

typedef struct shared_task {
    session *run;
    const task_spec *task;
} shared_task;

static void run_gpu_thread(team *threads, void *context)
{
    const shared_task *shared = context;
    sweep_on_gpu(shared->run, shared->task, threads, threads, threads->rank);
}

static void run_task(session *run, const task_spec *task)
{
    if (run->world->size == 1) {
        team_run_threads(task->per_node, run_gpu_thread, &(shared_task){run, task});
        return;
    }
    team *group = group_of_task(run, task);
    sweep_on_gpu(run, task, run->world, group, run->own_gpu);
    team_close(group);
}

static double screen(session *run, team *pair, int rail, double time_limit_s)
{
    (void)rail;
    nccl_rank self;
    model_error error;
    int64_t bytes = MIN(run->max_bytes[PROBE_NCCL], SCREENING_BYTES);
    bool ok = team_all_ok(pair, open_rank(&self, run, pair, run->own_gpu, bytes, &error), &error);
    double bytes_per_s = ok ? NAN : 0;
    if (ok && team_max(pair, !try_op(&self.base)) == 0)
        bytes_per_s = all_reduce_bytes_per_s(&self.base, time_limit_s);
    if (!ok && pair->rank == 0)
        run_print("looking for slow nodes: %s", error.message);
    close_rank(&self, ok);
    /* A node that is alone in its NVLink domain would seem slow beside nodes that share theirs. */
    bool lacks_nvlink_peer =
        run->nodes[run->own_node].domain_size == 1 && run->nodes->domain_size > 1;
    return ok && lacks_nvlink_peer ? NAN : bytes_per_s;
}

static int gpu_ranks_per_node(const session *run)
{
    return run->world->size == 1 ? run->here.gpu_count : min_ranks_per_node(run, GPU_RANKS);
}

static void plan_tasks(session *run)
{
    plan_groups(run, PROBE_NCCL, gpu_ranks_per_node(run), (speed_estimate){3, 2e-5, 2e11},
                (speed_estimate){6, 6e-5, 5e10});
}

static readiness prepare(session *run, model_error *why_not)
{
    int gpu_ranks = gpu_ranks_per_node(run);
    int busy_threads = run->world->size == 1 ? gpu_ranks : 1;
    if (run->node_count > 1)
        busy_threads++; /* NCCL adds one that polls the network */
    if (allowed_processors() < busy_threads)
        record_warning("NCCL needs %d processors but has fewer, which inflates its latency; "
                       "allow more, as with `mpirun --bind-to none` or `srun --cpus-per-task`",
                       busy_threads);
    if (gpu_ranks < run->here.gpu_count)
        record_warning("NCCL uses %d of a node's %d GPUs; start a rank for each", gpu_ranks,
                       run->here.gpu_count);
    int64_t max_bytes = run->options.max_bytes ? run->options.max_bytes : DEFAULT_MAX_BYTES;
    readiness state = gpu_fit_buffers(run, PROBE_NCCL, max_bytes, why_not);
    return choices_read(&run->choices, run->nccl_version, why_not) ? state : PROBE_BLOCKED;
}

static bool discover(session *run, model_error *why_not)
{
    if (!library_load(runtime.platform->collectives_file, runtime.platform->collectives_folder,
                      &nccl, NAMES(NCCL_FUNCTIONS(DECLARED_NAME)), why_not))
        return false;
    NCCL_MUST(ncclGetVersion, &run->nccl_version);
    json_put_formatted(record_field("versions"), probe_word(run, PROBE_NCCL), "%d.%d.%d",
                       run->nccl_version / 10000, run->nccl_version / 100 % 100,
                       run->nccl_version % 100);
    return true;
}

const probe nccl_probe = {discover, prepare, plan_tasks, run_task, screen};
