#include "probes/cuda_library.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/watchdog.h"

#include <ctype.h>
#include <math.h>

/* GPU memory left free for NCCL's own buffers, which grow with its channels and peers. */
static const double RESERVED_BYTES = 1 << 30;

/* With smaller buffers, no transfer reaches its peak bandwidth. */
static const double MIN_USEFUL_BYTES = 64 << 20;

cuda_library cuda;

void cuda_require(cudaError_t result, const char *function)
{
    if (result == cudaSuccess)
        return;
    run_fail("%s failed: %s; %s", function, cuda.cudaGetErrorString(result),
             result == cudaErrorMemoryAllocation
                 ? "lower --max-bytes, or stop the processes that nvidia-smi shows"
                 : "check the GPUs with nvidia-smi, and look for Xid errors in dmesg");
}

/* ---- Memory ------------------------------------------------------------------------------- */

static void *allocate_on(int gpu, size_t bytes)
{
    void *data = NULL;
    CUDA_MUST(cudaSetDevice, gpu);
    cudaError_t result = cuda.cudaMalloc(&data, bytes);
    if (result == cudaErrorMemoryAllocation)
        return NULL;
    cuda_require(result, "cudaMalloc");
    return data;
}

static void release(int gpu, void *data)
{
    CUDA_MUST(cudaSetDevice, gpu);
    CUDA_MUST(cudaFree, data);
}

/* A copy from pageable memory, like a memset, may return before the GPU has the bytes. */
static void copy(int gpu, void *to, const void *from, size_t bytes)
{
    CUDA_MUST(cudaSetDevice, gpu);
    CUDA_MUST(cudaMemcpy, to, from, bytes, cudaMemcpyDefault);
    cuda_require(cuda.cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

static void zero(int gpu, void *data, size_t bytes)
{
    CUDA_MUST(cudaSetDevice, gpu);
    CUDA_MUST(cudaMemset, data, 0, bytes);
    cuda_require(cuda.cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

static int export_dmabuf(int gpu, void *data, size_t bytes)
{
    int descriptor = -1;
    CUDA_MUST(cudaSetDevice, gpu);
    CUresult result = cuda.cuMemGetHandleForAddressRange(&descriptor, (CUdeviceptr)data, bytes,
                                                         CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0);
    return result == CUDA_SUCCESS ? descriptor : -1;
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
        cudaError_t result = cuda.cudaSetDevice(gpu);
        if (result == cudaSuccess)
            result = cuda.cudaMemGetInfo(&free_bytes, &total_bytes);
        if (result != cudaSuccess) {
            error_set(why_not,
                      "GPU %d cannot be used: %s; stop the processes that nvidia-smi shows "
                      "on it, or hide it with CUDA_VISIBLE_DEVICES",
                      gpu, cuda.cudaGetErrorString(result));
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

readiness cuda_fit_buffers(session *run, const char *probe_word, int64_t wanted_bytes,
                           int64_t *max_bytes, model_error *why_not)
{
    double free_bytes = min_free_bytes(run, why_not);
    double room_bytes = (free_bytes - RESERVED_BYTES) / 2;
    double min_room_bytes = -team_max(run->world, -room_bytes);
    double needed_bytes = run->options->max_bytes ? (double)wanted_bytes : MIN_USEFUL_BYTES;
    if (free_bytes >= 0 && room_bytes < needed_bytes)
        error_append(why_not,
                     ", and two buffers of %s take %s with the libraries' own; lower --max-bytes, "
                     "or stop the processes that nvidia-smi shows on it",
                     bytes_text(needed_bytes).text,
                     bytes_text(2 * needed_bytes + RESERVED_BYTES).text);
    if (min_room_bytes < needed_bytes)
        return room_bytes < needed_bytes ? PROBE_BLOCKED : PROBE_READY;
    *max_bytes = wanted_bytes;
    if (min_room_bytes < (double)wanted_bytes) {
        *max_bytes = INT64_C(1) << ilogb(min_room_bytes);
        record_warning(run->results, "the %s probe stops at %s, for want of free GPU memory",
                       probe_word, bytes_text((double)*max_bytes).text);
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
            CUDA_MUST(cudaDeviceCanAccessPeer, &has_access, gpu, peer);
        if (!has_access)
            continue;
        CUDA_MUST(cudaDeviceGetP2PAttribute, &link_rank, cudaDevP2PAttrPerformanceRank, gpu, peer);
        self->peers |= UINT64_C(1) << peer;
        self->peer_link_ranks[peer] = (unsigned char)link_rank;
    }
}

/* None of these calls creates a CUDA context, which would take memory on another rank's GPU. */
static void describe_gpu(found_gpu *self, int gpu)
{
    struct cudaDeviceProp properties;
    int mode = 0;
    CUDA_MUST(cudaGetDeviceProperties, &properties, gpu);
    CUDA_MUST(cudaDeviceGetAttribute, &mode, cudaDevAttrComputeMode, gpu);
    CUDA_MUST(cudaDeviceGetPCIBusId, self->bus_id, (int)sizeof self->bus_id, gpu);
    snprintf(self->model, sizeof self->model, "%.*s", (int)sizeof self->model - 1, properties.name);
    self->compute_capability = 10 * properties.major + properties.minor;
    self->memory_bytes = (int64_t)properties.totalGlobalMem;
    self->is_exclusive = mode != cudaComputeModeDefault;
    for (char *digit = self->bus_id; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit); /* as sysfs writes it */
    self->location = pci_location_at(path_in("/sys/bus/pci/devices", self->bus_id).text);
}

static void note_version(record *results, const char *library, int version)
{
    char text[32];
    snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
    record_version(results, library, text);
}

/* The driver is checked first, because without one cudaGetDeviceCount reports an old driver. */
static bool count_gpus(session *run, int *count, model_error *why_not)
{
    int driver = 0;
    int runtime = CUDART_VERSION;
    cuda.cudaDriverGetVersion(&driver);
    if (driver == 0)
        return error_set(why_not, "there is no NVIDIA driver");
    cudaError_t result = cuda.cudaGetDeviceCount(count);
    if (result == cudaErrorInsufficientDriver)
        return error_set(why_not,
                         "the driver is for CUDA %d, but calibrate was built for CUDA %d; update "
                         "the one, or build with the older toolkit",
                         driver / 1000, runtime / 1000);
    if (result == cudaErrorNoDevice || (result == cudaSuccess && *count == 0))
        return error_set(why_not, "no GPU is visible; check CUDA_VISIBLE_DEVICES, and that the "
                                  "job or the container was given GPUs");
    if (result != cudaSuccess)
        return error_set(why_not,
                         "CUDA does not start: %s; check nvidia-smi and the fabric manager",
                         cuda.cudaGetErrorString(result));
    CUDA_MUST(cudaRuntimeGetVersion, &runtime);
    note_version(run->results, "cuda_runtime", runtime);
    note_version(run->results, "cuda_driver", driver);
    return true;
}

static bool find_gpus(session *run, model_error *why_not)
{
#define ENTRY(name) {TEXT_OF(name), &cuda.name},
    static const gpu_memory memory = {allocate_on, release, copy, zero, export_dmabuf};
    const library_function functions[] = {CUDA_FUNCTIONS(ENTRY)};
    const library_function driver_functions[] = {CUDA_DRIVER_FUNCTIONS(ENTRY)};
    machine *here = &run->here;
    int count = 0;
    if (!library_load(CUDA_FILE, CUDA_FOLDER, functions, COUNT_OF(functions), why_not) ||
        !count_gpus(run, &count, why_not) ||
        !library_load("libcuda.so.1", "", driver_functions, COUNT_OF(driver_functions), why_not))
        return false;
    here->gpu_count = count < NODE_MAX_GPUS ? count : NODE_MAX_GPUS;
    here->memory = &memory;
    for (int gpu = 0; gpu < here->gpu_count; gpu++) {
        describe_gpu(&here->gpus[gpu], gpu);
        find_peers(&here->gpus[gpu], gpu, here->gpu_count);
    }
    return true;
}

bool cuda_discover(session *run, model_error *why_not)
{
    static model_error failure;
    if (run->here.gpu_count > 0 || (!failure.message[0] && find_gpus(run, &failure)))
        return true;
    *why_not = failure;
    return false;
}
