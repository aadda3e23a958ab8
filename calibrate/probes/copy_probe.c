/* Times copies between the host and a GPU, copies between two GPUs, and kernel launches. Only the
 * lead rank does the work. */
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "probes/buffer.h"
#include "probes/gpu_runtime.h"
#include "run/plan.h"

#include <math.h>
#include <sys/param.h>

static const int64_t DEFAULT_MAX_BYTES = 256 << 20;
static const speed_estimate OVER_PCIE = {0.5, 5e-6, 2e10};
static const speed_estimate BETWEEN_PEERS = {0.5, 5e-6, 1e11};

enum {
    TASK_LAUNCH,
    TASK_HOST_SWEEP, /* host copies on GPU 0, at every size */
    TASK_HOST_SCAN,  /* host copies on every GPU, at the largest size */
    TASK_PEER_PAIR,  /* copies between two GPUs, with peer access */
    TASK_STAGED_PAIR /* the same without it, so the runtime passes the bytes through the host */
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

static bool is_pair(const task_spec *task)
{
    return task->kind == TASK_PEER_PAIR || task->kind == TASK_STAGED_PAIR;
}

static void set_peer_access(const task_spec *task, bool is_on)
{
    const int ends[] = {task->source, task->destination};
    for (int side = 0; task->kind == TASK_PEER_PAIR && side < 2; side++) {
        GPU_MUST(SetDevice, ends[side]);
        if (is_on)
            GPU_MUST(DeviceEnablePeerAccess, ends[1 - side], 0);
        else
            GPU_MUST(DeviceDisablePeerAccess, ends[1 - side]);
    }
}

static void open_copies(copy_state *self, const machine *here, const task_spec *task)
{
    const int ends[] = {is_pair(task) ? task->source : PINNED_ON_HOST, task->destination};
    set_peer_access(task, true);
    bind_thread_near(&here->gpus[task->destination].location);
    for (int side = 0; side < 2; side++) {
        direction *item = &self->directions[side];
        item->queue = timed_stream_open(ends[side] >= 0 ? ends[side] : task->destination);
        item->from = buffer_allocate(ends[side], task->max_bytes);
        item->to = buffer_allocate(ends[1 - side], task->max_bytes);
        buffer_fill(item->from, pattern_of_rank(side, 0));
    }
}

static void close_copies(copy_state *self, const task_spec *task)
{
    for (direction *item = self->directions; item < self->directions + 2; item++) {
        buffer_free(&item->from);
        buffer_free(&item->to);
        timed_stream_close(&item->queue);
    }
    bind_thread_near(NULL);
    set_peer_access(task, false);
}

static void enqueue(const direction *self, size_t bytes)
{
    const buffer *from = &self->from;
    const buffer *to = &self->to;
    GPU_MUST(SetDevice, self->queue.gpu);
    if (from->place >= 0 && to->place >= 0)
        GPU_MUST(MemcpyPeerAsync, to->values, to->place, from->values, from->place, bytes,
                 self->queue.stream);
    else
        GPU_MUST(MemcpyAsync, to->values, from->values, bytes,
                 to->place >= 0 ? GPU_COPY_HOST_TO_DEVICE : GPU_COPY_DEVICE_TO_HOST,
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

static bool visit_targets(void *context, int64_t bytes, target_action action)
{
    const copy_state *self = context;
    bool ok = true;
    for (int side = self->first; ok && side < self->first + self->count; side++)
        ok = buffer_visit(buffer_part(&self->directions[side].to, 0, bytes),
                          pattern_of_rank(side, 0), action);
    return ok;
}

/* Sweeps the task's curves, and returns the least of their peak rates. */
static double run_copies(session *run, const task_spec *task)
{
    static const struct {
        int kind;
        measurement_memory memory;
        measurement_mode mode;
        const char *name;
    } curves[] = {{TASK_HOST_SWEEP, MEMORY_HOST_TO_DEVICE, MODE_STREAM, "from the host"},
                  {TASK_HOST_SWEEP, MEMORY_DEVICE_TO_HOST, MODE_STREAM, "to the host"},
                  {TASK_HOST_SWEEP, MEMORY_HOST_TO_DEVICE, MODE_DUPLEX, "both ways"},
                  {TASK_HOST_SCAN, MEMORY_HOST_TO_DEVICE, MODE_STREAM, "from the host"},
                  {TASK_HOST_SCAN, MEMORY_DEVICE_TO_HOST, MODE_STREAM, "to the host"},
                  {TASK_PEER_PAIR, MEMORY_DEVICE, MODE_STREAM, "one way"},
                  {TASK_PEER_PAIR, MEMORY_DEVICE, MODE_DUPLEX, "both ways"},
                  {TASK_STAGED_PAIR, MEMORY_HOST, MODE_STREAM, "one way"},
                  {TASK_STAGED_PAIR, MEMORY_HOST, MODE_DUPLEX, "both ways"}};
    team *group = is_lead(run) ? team_of_one() : NULL;
    copy_state copies = {0};
    if (group)
        open_copies(&copies, &run->here, task);
    curve request = {task, .bench = {&copies, time_copies, .visit_targets = visit_targets}};
    model_query query = {sizeof query,           MODEL_P2P,
                         MAX(task->per_node, 2), .nodes = 1,
                         .source = task->source, .destination = task->destination};
    double min_bytes_per_s = NAN;
    for (size_t i = 0; i < COUNT_OF(curves); i++) {
        if (curves[i].kind != task->kind)
            continue;
        copies.first = curves[i].memory == MEMORY_DEVICE_TO_HOST;
        copies.count = curves[i].mode == MODE_DUPLEX ? 2 : 1;
        request.name = curves[i].name;
        request.row = (measurement){.query = query,
                                    .layer = LAYER_CUDA,
                                    .mode = curves[i].mode,
                                    .memory = curves[i].memory};
        min_bytes_per_s = fmin(min_bytes_per_s, sweep_sizes(run, run->world, group, &request));
    }
    if (group)
        close_copies(&copies, task);
    return min_bytes_per_s;
}

/* Times host copies on each GPU, and reports any that is much slower than the fastest. */
static void scan_gpus(session *run, const task_spec *task)
{
    double rates[NODE_MAX_GPUS];
    double best = 0;
    task_spec on_gpu = *task;
    for (int gpu = 0; gpu < task->per_node; gpu++) {
        on_gpu.source = on_gpu.destination = gpu;
        snprintf(on_gpu.label, sizeof on_gpu.label, "GPU %d at %s", gpu,
                 bytes_text((double)task->max_bytes).text);
        rates[gpu] = run_copies(run, &on_gpu);
        best = fmax(best, rates[gpu]);
    }
    for (int gpu = 0; gpu < task->per_node; gpu++) {
        if (!(rates[gpu] <= SLOW_RATE_RATIO * best))
            continue;
        const char *name = lasting_text("GPU %d", gpu);
        record_slow(run->nodes->name, name, rates[gpu], best);
        record_warning("%s of %s copies to or from the host at %s, but another GPU reaches %s; "
                       "compare LnkSta with LnkCap in `lspci -vv`",
                       name, run->nodes->name, rate_text(rates[gpu]).text, rate_text(best).text);
    }
}

static void run_launches(session *run, const task_spec *task)
{
    double latency_s = is_lead(run) ? runtime.platform->launch_latency_s(0, task->expected_s) : 0;
    team_broadcast(run->world, &latency_s, sizeof latency_s, lead_rank(run));
    if (isnan(latency_s))
        record_warning("the driver cannot compile PTX, so kernel launches are not timed");
    else
        record_curve(probe_word(run, PROBE_CUDA), task->label, latency_s, NULL);
}

static void run_task(session *run, const task_spec *task)
{
    if (task->kind == TASK_LAUNCH)
        run_launches(run, task);
    else if (task->kind == TASK_HOST_SCAN)
        scan_gpus(run, task);
    else
        run_copies(run, task);
}

static int usable_gpus(const session *run)
{
    int count = 1;
    while (count < run->here.gpu_count && may_use_gpu(run, count))
        count++;
    return count;
}

/* A copy engine of AMD's fills about one xGMI link. So a copy shows nothing of a pair that several
 * links join, or a path of several hops. */
static bool copy_shows_link(const machine *here, int from, int to)
{
    const found_gpu *gpu = &here->gpus[from];
    bool is_xgmi = here->has_amd_gpus && gpu->peer_link_ranks[to] == HIP_LINK_XGMI;
    return !is_xgmi || gpu->xgmi_links[to] == 1;
}

/* Times one pair of GPUs of each kind, with and without peer access. Two pairs are of one kind if
 * their links have the same performance rank and they are equally far apart on PCIe. Only CUDA is
 * known to pass a copy without peer access through the host. */
static void plan_pairs(session *run, int count)
{
    const found_gpu *gpus = run->here.gpus;
    bool has_staged[PCI_ACROSS_NUMA_NODES + 1] = {false};
    bool has_direct[PCI_ACROSS_NUMA_NODES + 1][UCHAR_MAX + 1] = {{false}};
    for (int from = 0; from < count; from++) {
        for (int to = from + 1; to < count; to++) {
            pci_distance distance = pci_distance_between(&gpus[from].location, &gpus[to].location);
            task_spec task = {PROBE_CUDA,        .curves = 2,    .kind = TASK_STAGED_PAIR,
                              .per_node = count, .source = from, .destination = to};
            if (!run->here.has_amd_gpus && !has_staged[distance])
                plan_add(run, task, OVER_PCIE, "GPU %d to %d without peer access", from, to);
            has_staged[distance] = true;
            bool *has_kind = &has_direct[distance][gpus[from].peer_link_ranks[to]];
            bool are_peers = (gpus[from].peers >> to & 1) && (gpus[to].peers >> from & 1);
            if (*has_kind || !are_peers || !copy_shows_link(&run->here, from, to))
                continue;
            *has_kind = true;
            task.kind = TASK_PEER_PAIR;
            plan_add(run, task, BETWEEN_PEERS, "GPU %d to %d with peer access", from, to);
        }
    }
}

static void plan_tasks(session *run)
{
    int count = usable_gpus(run);
    int64_t max_bytes = run->max_bytes[PROBE_CUDA];
    task_spec launch = {PROBE_CUDA, .curves = 1, .min_bytes = max_bytes, .kind = TASK_LAUNCH};
    task_spec sweep = {PROBE_CUDA, .curves = 3, .kind = TASK_HOST_SWEEP, .per_node = count};
    task_spec scan = {PROBE_CUDA, .curves = 2 * count, .min_bytes = max_bytes,
                      .kind = TASK_HOST_SCAN, .per_node = count};
    if (runtime.platform->launch_latency_s)
        plan_add(run, launch, (speed_estimate){0.5, 5e-6, INFINITY}, "launching a kernel");
    plan_add(run, sweep, OVER_PCIE, "GPU 0 and pinned memory");
    if (count > 1)
        plan_add(run, scan, OVER_PCIE, "each of %d GPUs and pinned memory", count);
    plan_pairs(run, count);
}

static readiness prepare(session *run, model_error *why_not)
{
    if (local_size(run, GPU_RANKS) > usable_gpus(run))
        record_warning("rank 0 may use only its own GPU, so no copy between GPUs is timed; let "
                       "each task see all GPUs, as with `srun --gpus-per-node`");
    return gpu_fit_buffers(run, PROBE_CUDA, bytes_up_to(run, DEFAULT_MAX_BYTES), why_not);
}

const probe cuda_probe = {gpu_discover, prepare, plan_tasks, run_task, NULL};
