/* NVIDIA's GPUs, through the CUDA Runtime and the driver. */
#include "probes/gpu_timing.h"

#include "measure/support/allocate.h"
#include "run/timing.h"
#include "run/watchdog.h"

#include <math.h>

static struct {
    CUDA_FUNCTIONS(DECLARED_POINTER)
    CUDA_DRIVER_FUNCTIONS(DECLARED_POINTER)
    CUDA_GPUDIRECT_FUNCTIONS(DECLARED_POINTER)
} cuda;

/* ---- Discovery ---------------------------------------------------------------------------- */

static void note_version(json_t *versions, const char *library, int version)
{
    json_put_formatted(versions, library, "%d.%d", version / 1000, version % 1000 / 10);
}

/* The driver is checked first, because without one cudaGetDeviceCount reports an old driver. */
static bool count_gpus(const char *file, json_t *versions, int *count, model_error *why_not)
{
    int version = 0;
    runtime.DriverGetVersion(&version);
    if (version == 0)
        return error_set(why_not, "there is no NVIDIA driver");
    gpu_result result = runtime.GetDeviceCount(count);
    if (result == GPU_INSUFFICIENT_DRIVER)
        return error_set(why_not,
                         "the driver is for CUDA %d, which is too old for %s; update the driver, "
                         "or put an older CUDA Runtime on LD_LIBRARY_PATH",
                         version / 1000, file);
    if (result == GPU_NO_DEVICE || (result == GPU_SUCCESS && *count == 0))
        return error_set(why_not, "no GPU is visible; check CUDA_VISIBLE_DEVICES, and that the "
                                  "job or the container was given GPUs");
    if (result != GPU_SUCCESS)
        return error_set(why_not,
                         "CUDA does not start: %s; check nvidia-smi and the fabric manager",
                         runtime.GetErrorString(result));
    note_version(versions, "cuda_driver", version);
    GPU_MUST(RuntimeGetVersion, &version);
    note_version(versions, "cuda_runtime", version);
    return true;
}

static bool start(const char *file, json_t *versions, int *count, model_error *why_not)
{
#define ENTRY(result, name, parameters) {#name, &cuda.name},
    const library_function of_runtime[] = {CUDA_FUNCTIONS(ENTRY)};
    const library_function of_driver[] = {CUDA_DRIVER_FUNCTIONS(ENTRY)};
    const library_function optional[] = {CUDA_GPUDIRECT_FUNCTIONS(ENTRY)};
    if (!library_load(file, CUDA_FOLDER, of_runtime, COUNT_OF(of_runtime), why_not) ||
        !count_gpus(file, versions, count, why_not))
        return false;
    void *driver = library_load("libcuda.so.1", "", of_driver, COUNT_OF(of_driver), why_not);
    library_find_optional(driver, optional, COUNT_OF(optional));
    return driver != NULL;
}

/* True only if the driver says no. One that cannot answer leaves it to the NIC to refuse. */
static bool lacks(int gpu, cuda_attribute feature)
{
    int has_it = 1;
    return cuda.cuDeviceGetAttribute && cuda.cuDeviceGetAttribute(&has_it, feature, gpu) == 0 &&
           !has_it;
}

static void describe(machine *here, record *results)
{
    (void)results;
    for (int gpu = 0; gpu < here->gpu_count; gpu++) {
        found_gpu *self = &here->gpus[gpu];
        cuda_properties properties;
        gpu_require(cuda.cudaGetDeviceProperties(&properties, gpu), "cuda", "GetDeviceProperties");
        snprintf(self->model, sizeof self->model, "%.*s", GPU_MODEL_BYTES - 1, properties.name);
        self->compute_capability = 10 * properties.major + properties.minor;
        self->memory_bytes = (int64_t)properties.memory_bytes;
        self->lacks_gpudirect =
            lacks(gpu, CUDA_SUPPORTS_GPUDIRECT_RDMA) && lacks(gpu, CUDA_SUPPORTS_DMA_BUF);
    }
}

static dmabuf export_dmabuf(int gpu, void *data, size_t bytes, bool maps_pcie)
{
    int descriptor = -1;
    GPU_MUST(SetDevice, gpu);
    bool ok =
        cuda.cuMemGetHandleForAddressRange &&
        cuda.cuMemGetHandleForAddressRange(&descriptor, (uintptr_t)data, bytes, CUDA_HANDLE_DMA_BUF,
                                           maps_pcie ? CUDA_DMA_BUF_MAPS_PCIE : 0) == 0;
    return (dmabuf){ok ? descriptor : -1, 0};
}

/* ---- Launches ----------------------------------------------------------------------------- */

/* An empty kernel in PTX, which the driver compiles for any GPU, so the build needs no nvcc. */
static const char empty_kernel[] = ".version 6.0\n"
                                   ".target sm_50\n"
                                   ".address_size 64\n"
                                   ".visible .entry nothing() { ret; }\n";

typedef struct launcher {
    timed_stream queue;
    cuda_kernel kernel;
} launcher;

static double time_launches(void *context, int64_t bytes, int calls)
{
    const launcher *self = context;
    (void)bytes;
    timed_stream_start(&self->queue);
    for (int i = 0; i < calls; i++) {
        cuda_result result =
            cuda.cuLaunchKernel(self->kernel, 1, 1, 1, 1, 1, 1, 0, self->queue.stream, NULL, NULL);
        if (result != 0)
            run_fail("cuLaunchKernel failed with error %d; look for Xid errors in dmesg", result);
    }
    return timed_stream_stop_s(&self->queue) / calls;
}

/* Driver API calls use the current context, which timed_stream_open() sets. */
static double launch_latency_s(int gpu, double time_limit_s)
{
    launcher self = {.queue = timed_stream_open(gpu)};
    cuda_module module = NULL;
    double latency_s = NAN;
    if (cuda.cuModuleLoadData(&module, empty_kernel) == 0) {
        benchmark launches = {&self, .time_s = time_launches};
        if (cuda.cuModuleGetFunction(&self.kernel, module, "nothing") == 0)
            latency_s = benchmark_time(team_of_one(), &launches, 0, time_limit_s).time_s;
        cuda.cuModuleUnload(module);
    }
    timed_stream_close(&self.queue);
    return latency_s;
}

const gpu_platform cuda_platform = {
    {.tool = "nvidia-smi", .visible_devices = "CUDA_VISIBLE_DEVICES"},
    .prefix = "cuda",
    .files = {"libcudart.so.13", "libcudart.so.12"},
    .folder = CUDA_FOLDER,
    .pin_function = "cudaHostAlloc",
    .unpin_function = "cudaFreeHost",
    .compute_mode = CUDA_COMPUTE_MODE,
    .performance_rank = CUDA_PERFORMANCE_RANK,
    .stages_copies = true,
    .collectives_file = "libnccl.so.2",
    .collectives_folder = NCCL_FOLDER,
    .start = start,
    .describe = describe,
    .export_dmabuf = export_dmabuf,
    .launch_latency_s = launch_latency_s};
