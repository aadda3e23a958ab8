/* Times copies between the host and a GPU, copies between two GPUs, and kernel launches. Only the
 * first rank of the first node in use does the work. */
#include "probes/gpu_timing.h"

#include "measure/support/names.h"
#include "measure/support/units.h"
#include "run/buffer.h"
#include "run/sweep.h"
#include "run/watchdog.h"

#include <math.h>

static const int64_t DEFAULT_MAX_BYTES = 256 << 20;
static const speed_estimate OVER_PCIE = {0.5, 5e-6, 2e10};
static const speed_estimate BETWEEN_PEERS = {0.5, 5e-6, 1e11};

enum {
    TASK_LAUNCH,
    TASK_HOST_SWEEP, /* host copies on GPU 0, at every size */
    TASK_HOST_SCAN,  /* host copies on every GPU, at the largest size */
    TASK_PAIR        /* copies between two GPUs */
};

enum {
    HOST = -1 /* stands for host memory where a GPU number is expected */
};

/* The stream and the buffers of one direction. */
typedef struct direction {
    timed_stream queue;
    buffer from;
    buffer to;
} direction;

/* Copies between two sides: 0 is the source and 1 the destination. directions[i] sends from side i.
 * A timing uses `count` directions, starting with `first`. */
typedef struct copy_state {
    direction directions[2];
    int first;
    int count;
} copy_state;

static buffer open_buffer(const machine *here, int gpu, int64_t bytes)
{
    if (gpu != HOST)
        return buffer_on_gpu(here->memory, gpu, bytes);
    void *pinned = NULL;
    if (runtime.HostAlloc(&pinned, (size_t)bytes, GPU_HOST_ALLOC_DEFAULT) != GPU_SUCCESS)
        run_fail("cannot pin %s of host memory; lower --max-bytes, or give the job more memory",
                 bytes_text((double)bytes).text);
    return (buffer){pinned, .bytes = bytes};
}

static void close_buffer(buffer *self)
{
    if (self->memory)
        buffer_free(self);
    else
        GPU_MUST(FreeHost, self->values);
}

static copy_state open_copies(const machine *here, int source, int destination, int64_t bytes)
{
    const int ends[] = {source, destination};
    copy_state self = {0};
    bind_thread_near(&here->gpus[destination].location);
    for (int side = 0; side < 2; side++) {
        direction *item = &self.directions[side];
        item->queue = timed_stream_open(ends[side] == HOST ? destination : ends[side]);
        item->from = open_buffer(here, ends[side], bytes);
        item->to = open_buffer(here, ends[1 - side], bytes);
        buffer_fill(item->from, pattern_of_rank(side, 0));
    }
    return self;
}

static void close_copies(copy_state *self)
{
    for (direction *item = self->directions; item < self->directions + 2; item++) {
        close_buffer(&item->from);
        close_buffer(&item->to);
        timed_stream_close(&item->queue);
    }
    bind_thread_near(NULL);
}

static void enqueue(const direction *self, size_t bytes)
{
    const buffer *from = &self->from;
    const buffer *to = &self->to;
    GPU_MUST(SetDevice, self->queue.gpu);
    if (from->memory && to->memory)
        GPU_MUST(MemcpyPeerAsync, to->values, to->gpu, from->values, from->gpu, bytes,
                 self->queue.stream);
    else
        GPU_MUST(MemcpyAsync, to->values, from->values, bytes,
                 to->memory ? GPU_COPY_HOST_TO_DEVICE : GPU_COPY_DEVICE_TO_HOST,
                 self->queue.stream);
}

/* The runtime can subtract only events of one GPU. So when both directions run, the second stream
 * waits for the first's start event, and the first waits for the second to finish. */
static double time_copies(void *context, int64_t bytes, int calls)
{
    const copy_state *self = context;
    const timed_stream *outer = &self->directions[self->first].queue;
    const timed_stream *inner = self->count == 2 ? &self->directions[1].queue : NULL;
    timed_stream_start(outer);
    if (inner)
        GPU_MUST(StreamWaitEvent, inner->stream, outer->start, 0);
    for (int i = 0; i < calls * self->count; i++)
        enqueue(&self->directions[self->first + i % self->count], (size_t)bytes);
    if (inner) {
        GPU_MUST(EventRecord, inner->stop, inner->stream);
        GPU_MUST(StreamWaitEvent, outer->stream, inner->stop, 0);
    }
    return timed_stream_stop_s(outer) / calls;
}

static bool visit_targets(void *context, int64_t bytes, target_visitor *visit)
{
    const copy_state *self = context;
    for (int side = self->first; side < self->first + self->count; side++)
        if (!visit(buffer_part(&self->directions[side].to, 0, bytes), pattern_of_rank(side, 0)))
            return false;
    return true;
}

static const cluster_node *working_node(const session *run)
{
    return cluster_node_at(&run->nodes, 0);
}

static bool is_working_rank(const session *run)
{
    return run->world->rank == working_node(run)->first_rank;
}

/* Sweeps copies between the task's source and destination. Returns bytes/s at the largest size. */
static double sweep_copies(session *run, const task *job, copy_state *self,
                           measurement_memory memory, measurement_mode mode, const char *name)
{
    self->first = memory == MEMORY_DEVICE_TO_HOST;
    self->count = mode == MODE_DUPLEX ? 2 : 1;
    sweep_request request = {job, name, MEASUREMENT_INIT,
                             .bench = {self, time_copies, .visit_targets = visit_targets}};
    request.row.layer = LAYER_CUDA;
    request.row.mode = mode;
    request.row.memory = memory;
    request.row.query.op = MODEL_P2P;
    request.row.query.ranks = job->per_node > 2 ? job->per_node : 2;
    request.row.query.nodes = 1;
    request.row.query.source = job->source;
    request.row.query.destination = job->destination;
    return sweep_sizes(run, run->world, is_working_rank(run) ? team_of_one() : NULL, &request);
}

/* Returns the peak rate of the slower direction. */
static double run_host_copies(session *run, const task *job)
{
    copy_state copies = {0};
    if (is_working_rank(run))
        copies = open_copies(&run->here, HOST, job->destination, job->max_bytes);
    double to_gpu =
        sweep_copies(run, job, &copies, MEMORY_HOST_TO_DEVICE, MODE_STREAM, "from the host");
    double to_host =
        sweep_copies(run, job, &copies, MEMORY_DEVICE_TO_HOST, MODE_STREAM, "to the host");
    if (job->kind == TASK_HOST_SWEEP)
        sweep_copies(run, job, &copies, MEMORY_HOST_TO_DEVICE, MODE_DUPLEX, "both ways");
    if (is_working_rank(run))
        close_copies(&copies);
    return fmin(to_gpu, to_host);
}

/* Times host copies on each GPU, and reports any that is much slower than the fastest. */
static void scan_gpus(session *run, const task *job)
{
    double rates[NODE_MAX_GPUS];
    double best = 0;
    task on_gpu = *job;
    for (int gpu = 0; gpu < job->per_node; gpu++) {
        on_gpu.source = on_gpu.destination = gpu;
        snprintf(on_gpu.label, sizeof on_gpu.label, "GPU %d at %s", gpu,
                 bytes_text((double)job->max_bytes).text);
        rates[gpu] = run_host_copies(run, &on_gpu);
        best = fmax(best, rates[gpu]);
    }
    for (int gpu = 0; gpu < job->per_node; gpu++) {
        if (!(rates[gpu] <= SLOW_RATE_RATIO * best))
            continue;
        char name[32];
        snprintf(name, sizeof name, "GPU %d", gpu);
        record_slow(run->results, working_node(run)->name, name, rates[gpu], best);
        record_warning(run->results,
                       "%s of %s copies to or from the host at %s, where another reaches %s; "
                       "compare LnkSta with LnkCap in `lspci -vv`",
                       name, working_node(run)->name, rate_text(rates[gpu]).text,
                       rate_text(best).text);
    }
}

static void set_peer_access(const task *job, bool is_on)
{
    const int ends[] = {job->source, job->destination};
    for (int side = 0; job->has_peer_access && side < 2; side++) {
        GPU_MUST(SetDevice, ends[side]);
        if (is_on)
            GPU_MUST(DeviceEnablePeerAccess, ends[1 - side], 0);
        else
            GPU_MUST(DeviceDisablePeerAccess, ends[1 - side]);
    }
}

/* Without peer access, the runtime passes the bytes through host memory. */
static void run_pair(session *run, const task *job)
{
    measurement_memory memory = job->has_peer_access ? MEMORY_DEVICE : MEMORY_HOST;
    copy_state copies = {0};
    if (is_working_rank(run)) {
        set_peer_access(job, true);
        copies = open_copies(&run->here, job->source, job->destination, job->max_bytes);
    }
    sweep_copies(run, job, &copies, memory, MODE_STREAM, "one way");
    sweep_copies(run, job, &copies, memory, MODE_DUPLEX, "both ways");
    if (is_working_rank(run)) {
        close_copies(&copies);
        set_peer_access(job, false);
    }
}

static void run_launches(session *run, const task *job)
{
    double latency_s =
        is_working_rank(run) ? runtime.platform->launch_latency_s(0, job->expected_s) : 0;
    team_broadcast(run->world, &latency_s, sizeof latency_s, working_node(run)->first_rank);
    if (isnan(latency_s))
        record_warning(run->results, "the driver cannot compile PTX, so no launch was timed");
    else
        record_latency(run->results, probe_word(run, PROBE_CUDA), job->label, latency_s);
}

static void run_task(session *run, const task *job)
{
    if (job->kind == TASK_LAUNCH)
        run_launches(run, job);
    else if (job->kind == TASK_HOST_SWEEP)
        run_host_copies(run, job);
    else if (job->kind == TASK_HOST_SCAN)
        scan_gpus(run, job);
    else if (job->kind == TASK_PAIR)
        run_pair(run, job);
}

static int usable_gpus(const session *run)
{
    int count = 1;
    while (count < run->here.gpu_count && cluster_may_use_gpu(&run->nodes, &run->here, count))
        count++;
    return count;
}

/* Adds this combination of link and PCIe distance to `kinds`, and returns whether it is new. */
static bool is_new_kind(name_list *kinds, int link, pci_distance distance)
{
    char key[32];
    snprintf(key, sizeof key, "%d %d", link, (int)distance);
    size_t known = kinds->count;
    return name_list_position(kinds, key) == known;
}

/* A copy engine of AMD's fills about one xGMI link. So a copy shows nothing of a pair that several
 * links join, or a path of several hops. */
static bool copy_shows_link(const machine *here, int from, int to)
{
    const found_gpu *gpu = &here->gpus[from];
    bool is_xgmi = here->vendor->is_amd && gpu->peer_link_ranks[to] == HIP_LINK_XGMI;
    return !is_xgmi || gpu->xgmi_links[to] == 1;
}

/* Times one pair of GPUs of each kind, with and without peer access. Two pairs are of one kind if
 * their links have the same performance rank and they are equally far apart on PCIe. */
static void plan_pairs(const session *run, plan *tasks, int count)
{
    const int no_peer_access = -1;
    const found_gpu *gpus = run->here.gpus;
    name_list kinds = {0};
    for (int from = 0; from < count; from++) {
        for (int to = from + 1; to < count; to++) {
            pci_distance distance = pci_distance_between(&gpus[from].location, &gpus[to].location);
            task job = {PROBE_CUDA,        .curves = 2,    .kind = TASK_PAIR,
                        .per_node = count, .source = from, .destination = to};
            if (runtime.platform->stages_copies && is_new_kind(&kinds, no_peer_access, distance))
                plan_add(tasks, run, job, OVER_PCIE, "GPU %d to %d without peer access", from, to);
            job.has_peer_access = (gpus[from].peers >> to & 1) && (gpus[to].peers >> from & 1);
            if (job.has_peer_access && copy_shows_link(&run->here, from, to) &&
                is_new_kind(&kinds, gpus[from].peer_link_ranks[to], distance))
                plan_add(tasks, run, job, BETWEEN_PEERS, "GPU %d to %d with peer access", from, to);
        }
    }
    name_list_clear(&kinds);
}

static void plan_tasks(const session *run, plan *tasks)
{
    int count = usable_gpus(run);
    int64_t max_bytes = run->max_bytes[PROBE_CUDA];
    if (runtime.platform->launch_latency_s)
        plan_add(tasks, run,
                 (task){PROBE_CUDA, .curves = 1, .min_bytes = max_bytes, .kind = TASK_LAUNCH},
                 (speed_estimate){0.5, 5e-6, INFINITY}, "launching a kernel");
    plan_add(tasks, run,
             (task){PROBE_CUDA, .curves = 3, .kind = TASK_HOST_SWEEP, .per_node = count}, OVER_PCIE,
             "GPU 0 and pinned memory");
    if (count > 1)
        plan_add(tasks, run,
                 (task){PROBE_CUDA, .curves = 2 * count, .min_bytes = max_bytes,
                        .kind = TASK_HOST_SCAN, .per_node = count},
                 OVER_PCIE, "each of %d GPUs and pinned memory", count);
    plan_pairs(run, tasks, count);
}

static readiness prepare(session *run, model_error *why_not)
{
    if (run->nodes.nodes->rank_count[GPU_RANKS] > usable_gpus(run))
        record_warning(run->results,
                       "rank 0 may use only its own GPU, so no copy between GPUs is timed; let "
                       "each task see all GPUs, as with `srun --gpus-per-node`");
    return gpu_fit_buffers(run, PROBE_CUDA, bytes_up_to(run->options, DEFAULT_MAX_BYTES), why_not);
}

const probe cuda_probe = {gpu_discover, prepare, plan_tasks, run_task, NULL};
