#include "probes/gpu_runtime.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/bad_nodes.h"
#include "run/watchdog.h"

#include <ctype.h>
#include <math.h>

/* GPU memory left free for NCCL's own buffers, which grow with its channels and peers. */
static const double RESERVED_BYTES = 1 << 30;

/* With smaller buffers, no transfer reaches its peak bandwidth. */
static const double MIN_USEFUL_BYTES = 64 << 20;

gpu_runtime runtime;

void gpu_require(gpu_result result, const char *prefix, const char *function)
{
    if (result == GPU_SUCCESS)
        return;
    run_fail("%s%s failed: %s; %s that %s shows", prefix, function, runtime.GetErrorString(result),
             result == GPU_OUT_OF_MEMORY
                 ? "lower --max-bytes, or stop the processes"
                 : "look in dmesg for the driver's errors, and at the state",
             runtime.platform->vendor.tool);
}

/* ---- Memory ------------------------------------------------------------------------------- */

static void *allocate_on(int gpu, size_t bytes)
{
    void *data = NULL;
    GPU_MUST(SetDevice, gpu);
    gpu_result result = runtime.Malloc(&data, bytes);
    if (result == GPU_OUT_OF_MEMORY)
        return NULL;
    gpu_require(result, runtime.platform->prefix, "Malloc");
    return data;
}

static void release(int gpu, void *data)
{
    GPU_MUST(SetDevice, gpu);
    GPU_MUST(Free, data);
}

/* A copy from pageable memory, like a memset, may return before the GPU has the bytes. */
static void copy(int gpu, void *to, const void *from, size_t bytes)
{
    GPU_MUST(SetDevice, gpu);
    GPU_MUST(Memcpy, to, from, bytes, GPU_COPY_DEFAULT);
    gpu_require(runtime.DeviceSynchronize(), runtime.platform->prefix, "DeviceSynchronize");
}

static void zero(int gpu, void *data, size_t bytes)
{
    GPU_MUST(SetDevice, gpu);
    GPU_MUST(Memset, data, 0, bytes);
    gpu_require(runtime.DeviceSynchronize(), runtime.platform->prefix, "DeviceSynchronize");
}

/* The minimum free memory over the GPUs that this rank uses; -1 if one cannot be used. `why_not`
 * always names the GPU with the least, so that the caller can report it if that is not enough. */
static double min_free_bytes(const session *run, model_error *why_not)
{
    bool is_alone = cluster_local_size(&run->nodes, ALL_RANKS) == 1;
    double min_bytes = INFINITY;
    for (int gpu = 0; gpu < run->here.gpu_count; gpu++) {
        if (!is_alone &&
            (gpu != run->nodes.own_gpu || run->nodes.local_rank[GPU_RANKS] == NO_LOCAL_RANK))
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
                      gpu, runtime.GetErrorString(result), run->here.vendor->tool,
                      run->here.vendor->visible_devices);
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
    double needed_bytes = run->options->max_bytes ? (double)wanted_bytes : MIN_USEFUL_BYTES;
    if (free_bytes >= 0 && room_bytes < needed_bytes)
        error_append(why_not,
                     ", and two buffers of %s take %s with the libraries' own; lower --max-bytes, "
                     "or stop the processes that %s shows on it",
                     bytes_text(needed_bytes).text,
                     bytes_text(2 * needed_bytes + RESERVED_BYTES).text, run->here.vendor->tool);
    leave_out_if_failed(run, room_bytes < needed_bytes, 1, why_not);
    bool is_in_use = cluster_own_position(&run->nodes) >= 0;
    double min_room_bytes = -team_max(run->world, is_in_use ? -room_bytes : -INFINITY);
    if (min_room_bytes < needed_bytes)
        return room_bytes < needed_bytes ? PROBE_BLOCKED : PROBE_READY;
    run->max_bytes[id] = wanted_bytes;
    if (min_room_bytes < (double)wanted_bytes) {
        run->max_bytes[id] = INT64_C(1) << ilogb(min_room_bytes);
        record_warning(run->results, "the %s probe stops at %s, for want of free GPU memory",
                       probe_word(run, id), bytes_text((double)run->max_bytes[id]).text);
    }
    return PROBE_READY;
}

/* ---- Discovery ---------------------------------------------------------------------------- */

static void find_peers(found_gpu *self, int gpu, int count)
{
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

/* None of these calls creates a context, which would take memory on another rank's GPU. */
static void locate_gpu(found_gpu *self, int gpu)
{
    int mode = 0;
    GPU_MUST(DeviceGetAttribute, &mode, runtime.platform->compute_mode, gpu);
    GPU_MUST(DeviceGetPCIBusId, self->bus_id, (int)sizeof self->bus_id, gpu);
    self->is_exclusive = mode != GPU_COMPUTE_MODE_DEFAULT;
    for (char *digit = self->bus_id; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit); /* as sysfs writes it */
    self->location = pci_location_at(path_in("/sys/bus/pci/devices", self->bus_id).text);
}

static void list_gpus(session *run, int count)
{
    machine *here = &run->here;
    static gpu_memory memory;
    memory = (gpu_memory){allocate_on, release, copy, zero, runtime.platform->export_dmabuf};
    here->gpu_count = count < NODE_MAX_GPUS ? count : NODE_MAX_GPUS;
    here->vendor = &runtime.platform->vendor;
    here->memory = &memory;
    for (int gpu = 0; gpu < here->gpu_count; gpu++) {
        locate_gpu(&here->gpus[gpu], gpu);
        find_peers(&here->gpus[gpu], gpu, here->gpu_count);
    }
    runtime.platform->describe(here, run->results);
}

static bool load_runtime(const gpu_platform *platform, const char *file, model_error *why_not)
{
#define ENTRY(result, name, parameters)                                                            \
    {platform == &hip_platform ? "hip" #name : "cuda" #name, &runtime.name},
    const library_function functions[] = {{platform->pin_function, &runtime.HostAlloc},
                                          {platform->unpin_function, &runtime.FreeHost},
                                          GPU_FUNCTIONS(ENTRY)};
    runtime.platform = platform;
    return library_load(file, platform->folder, functions, COUNT_OF(functions), why_not);
}

/* Tries each version that is installed, since a driver may be too old for the newest. If none finds
 * GPUs, it adds the reason of the newest to `reasons`. */
static bool try_platform(session *run, const gpu_platform *platform, model_error *reasons)
{
    bool has_reason = false;
    for (const char *const *file = platform->files; *file; file++) {
        model_error why_not;
        int count = 0;
        if (!library_load(*file, platform->folder, NULL, 0, &why_not))
            continue;
        if (load_runtime(platform, *file, &why_not) &&
            platform->start(*file, run->versions, &count, &why_not)) {
            list_gpus(run, count);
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
    static model_error failure;
    if (run->here.gpu_count > 0)
        return true;
    if (!failure.message[0] &&
        (try_platform(run, &cuda_platform, &failure) || try_platform(run, &hip_platform, &failure)))
        return true;
    if (!failure.message[0])
        error_set(&failure, "neither libcudart.so (CUDA 12 or 13) nor libamdhip64.so (HIP 5 to 7) "
                            "loads; install one, or add its folder to LD_LIBRARY_PATH");
    *why_not = failure;
    return false;
}
