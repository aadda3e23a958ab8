#include "probes/gpu_runtime.h"

#include "measure/support/units.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

/* GPU memory left free for NCCL's own buffers, which grow with its channels and peers. */
static const double RESERVED_BYTES = 1 << 30;

/* With smaller buffers, no transfer reaches its peak bandwidth. */
static const double MIN_USEFUL_BYTES = 64 << 20;

gpu_runtime runtime;

void gpu_require(gpu_result result, const char *function)
{
    if (result == GPU_SUCCESS)
        return;
    run_fail("%s%s failed: %s; %s that %s shows", runtime.platform->prefix, function,
             runtime.GetErrorString(result),
             result == GPU_OUT_OF_MEMORY ? "lower --max-bytes, or stop the processes"
                                         : "check dmesg for driver errors, and the state",
             runtime.platform->tool);
}

/* ---- Discovery ---------------------------------------------------------------------------- */

/* None of these calls creates a context, which would take memory on another rank's GPU. */
static void locate_gpu(found_gpu *self, int gpu, int count)
{
    int mode = 0;
    GPU_MUST(DeviceGetAttribute, &mode, runtime.platform->compute_mode, gpu);
    GPU_MUST(DeviceGetPCIBusId, self->bus_id, (int)sizeof self->bus_id, gpu);
    self->is_exclusive = mode != GPU_COMPUTE_MODE_DEFAULT;
    for (char *digit = self->bus_id; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit); /* as sysfs writes it */
    self->location = pci_location_at(path_in("/sys/bus/pci/devices", self->bus_id));
    for (int peer = 0; peer < count; peer++) {
        int has_access = 0;
        int link_rank = 0;
        if (peer != gpu)
            GPU_MUST(DeviceCanAccessPeer, &has_access, gpu, peer);
        if (!has_access)
            continue;
        GPU_MUST(DeviceGetP2PAttribute, &link_rank, runtime.platform->performance_rank, gpu, peer);
        self->peers |= UINT64_C(1) << peer;
        self->peer_link_ranks[peer] = (unsigned char)link_rank;
    }
}

/* Tries each version that is installed, since a driver may be too old for the newest. If none finds
 * GPUs, it adds the reason of the newest to `reasons`. */
static bool try_platform(machine *here, const gpu_platform *platform, model_error *reasons)
{
    runtime.platform = platform;
    bool has_reason = false;
    for (const char *const *file = platform->files; *file; file++) {
        model_error why_not;
        int count = 0;
        if (!library_load(*file, platform->folder, NULL, (const char *[]){NULL}, &why_not))
            continue;
        if (library_load(*file, platform->folder, &runtime, platform->functions, &why_not) &&
            platform->start(*file, &count, &why_not)) {
            here->gpu_count = MIN(count, NODE_MAX_GPUS);
            for (int gpu = 0; gpu < here->gpu_count; gpu++)
                locate_gpu(&here->gpus[gpu], gpu, here->gpu_count);
            platform->describe(here);
            return true;
        }
        if (!has_reason)
            error_append(reasons, "%s%s", reasons->message[0] ? "; and " : "", why_not.message);
        has_reason = true;
    }
    return false;
}

bool gpu_discover(session *run, model_error *why_not)
{
    if (try_platform(&run->here, &cuda_platform, why_not) ||
        try_platform(&run->here, &hip_platform, why_not))
        return true;
    if (!why_not->message[0])
        error_set(why_not, "neither libcudart.so (CUDA 12 or 13) nor libamdhip64.so (HIP 5 to 7) "
                           "loads; install one, or add its folder to LD_LIBRARY_PATH");
    return false;
}

/* ---- Memory ------------------------------------------------------------------------------- */

/* The minimum free memory over the GPUs that this rank uses; -1 if one cannot be used. `why_not`
 * always names the GPU with the least, so that the caller can report it if that is not enough. */
static double min_free_bytes(const session *run, model_error *why_not)
{
    bool is_alone = local_size(run, ALL_RANKS) == 1;
    double min_bytes = INFINITY;
    for (int gpu = 0; gpu < run->here.gpu_count; gpu++) {
        if (!is_alone && (gpu != run->own_gpu || run->local_rank[GPU_RANKS] == NO_LOCAL_RANK))
            continue;
        size_t free_bytes = 0;
        size_t total_bytes = 0;
        gpu_result result = runtime.SetDevice(gpu);
        if (result == GPU_SUCCESS)
            result = runtime.MemGetInfo(&free_bytes, &total_bytes);
        if (result != GPU_SUCCESS) {
            error_set(why_not,
                      "GPU %d cannot be used: %s; stop the processes that %s shows on it, or hide "
                      "it with %s",
                      gpu, runtime.GetErrorString(result), runtime.platform->tool,
                      runtime.platform->visible_devices);
            return -1;
        }
        if ((double)free_bytes < min_bytes)
            error_set(why_not, "GPU %d has only %s of free memory", gpu,
                      bytes_text((double)free_bytes).text);
        min_bytes = fmin(min_bytes, (double)free_bytes);
        watchdog_heartbeat();
    }
    return min_bytes;
}

readiness gpu_fit_buffers(session *run, probe_id id, int64_t wanted_bytes, model_error *why_not)
{
    double free_bytes = min_free_bytes(run, why_not);
    double room_bytes = (free_bytes - RESERVED_BYTES) / 2;
    double needed_bytes = run->options.max_bytes ? (double)wanted_bytes : MIN_USEFUL_BYTES;
    bool has_room = room_bytes >= needed_bytes;
    if (free_bytes >= 0 && !has_room)
        error_append(why_not,
                     ", but two buffers of %s and the libraries need %s; lower --max-bytes, or "
                     "stop the processes that %s shows on it",
                     bytes_text(needed_bytes).text,
                     bytes_text(2 * needed_bytes + RESERVED_BYTES).text, runtime.platform->tool);
    /* A node without room is left out, so it limits no other. */
    set_largest_size(run, id, wanted_bytes, has_room ? room_bytes : INFINITY);
    return has_room ? PROBE_READY : PROBE_BLOCKED;
}

/* ---- Timing ------------------------------------------------------------------------------- */

timed_stream timed_stream_open(int gpu)
{
    timed_stream self = {.gpu = gpu};
    GPU_MUST(SetDevice, gpu);
    GPU_MUST(StreamCreateWithFlags, &self.stream, GPU_STREAM_NON_BLOCKING);
    GPU_MUST(EventCreate, &self.start);
    GPU_MUST(EventCreate, &self.stop);
    return self;
}

void timed_stream_close(timed_stream *self)
{
    GPU_MUST(SetDevice, self->gpu);
    GPU_MUST(EventDestroy, self->start);
    GPU_MUST(EventDestroy, self->stop);
    GPU_MUST(StreamDestroy, self->stream);
}

void timed_stream_start(const timed_stream *self)
{
    GPU_MUST(SetDevice, self->gpu);
    GPU_MUST(EventRecord, self->start, self->stream);
}

double timed_stream_stop_s(const timed_stream *self)
{
    float time_ms = 0;
    GPU_MUST(SetDevice, self->gpu);
    GPU_MUST(EventRecord, self->stop, self->stream);
    GPU_MUST(EventSynchronize, self->stop);
    GPU_MUST(EventElapsedTime, &time_ms, self->start, self->stop);
    return 1e-3 * time_ms;
}
