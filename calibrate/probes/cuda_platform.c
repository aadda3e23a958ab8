/* NVIDIA's GPUs, through the CUDA Runtime, the driver and NVML. */
#include "probes/gpu_runtime.h"

#include "run/timing.h"

#include <math.h>
#include <string.h>

static struct {
    CUDA_FUNCTIONS(DECLARED_POINTER)
} cuda;

static struct {
    CUDA_DRIVER_FUNCTIONS(DECLARED_POINTER)
    CUDA_GPUDIRECT_FUNCTIONS(DECLARED_POINTER)
} driver;

static struct {
    NVML_FUNCTIONS(DECLARED_POINTER)
    NEWER_NVML_FUNCTIONS(DECLARED_POINTER)
} nvml;

/* ---- Discovery ---------------------------------------------------------------------------- */

static void note_version(const char *library, int version)
{
    json_put_formatted(record_field("versions"), library, "%d.%d", version / 1000,
                       version % 1000 / 10);
}

/* The driver is checked first, because without one cudaGetDeviceCount reports an old driver. */
static bool start(const char *file, int *count, model_error *why_not)
{
    if (!library_load(file, CUDA_FOLDER, &cuda, NAMES(CUDA_FUNCTIONS(DECLARED_NAME)), why_not))
        return false;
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
    note_version("cuda_driver", version);
    GPU_MUST(RuntimeGetVersion, &version);
    note_version("cuda_runtime", version);
    return library_load(
        "libcuda.so.1", "", &driver,
        NAMES(CUDA_DRIVER_FUNCTIONS(DECLARED_NAME) CUDA_GPUDIRECT_FUNCTIONS(OPTIONAL_NAME)),
        why_not);
}

/* True only if the driver says no. One that cannot answer leaves it to the NIC to refuse. */
static bool lacks(int gpu, cuda_attribute feature)
{
    int has_it = 1;
    return driver.cuDeviceGetAttribute && driver.cuDeviceGetAttribute(&has_it, feature, gpu) == 0 &&
           !has_it;
}

/* What NVML knows and CUDA does not. It stays zero where NVML cannot say. */
static void ask_nvml(found_gpu *gpu)
{
    nvml_device device = NULL;
    if (nvml.nvmlDeviceGetHandleByPciBusId_v2(gpu->bus_id, &device) != 0)
        return;
    nvml_fabric fabric = {.version = NVML_FABRIC_VERSION_2};
    if (nvml.nvmlDeviceGetGpuFabricInfoV &&
        nvml.nvmlDeviceGetGpuFabricInfoV(device, &fabric) == 0) {
        gpu->fabric.is_known = fabric.state != NVML_FABRIC_NOT_SUPPORTED;
        gpu->fabric.has_joined = fabric.state == NVML_FABRIC_COMPLETED && fabric.status == 0;
        memcpy(gpu->fabric.cluster_uuid, fabric.cluster_uuid, sizeof fabric.cluster_uuid);
        gpu->fabric.clique_id = fabric.clique_id;
    }
    nvml_c2c_mode mode = {0};
    gpu->has_c2c = nvml.nvmlDeviceGetC2cModeInfoV &&
                   nvml.nvmlDeviceGetC2cModeInfoV(device, &mode) == 0 && mode.is_enabled;
}

static void describe(machine *here)
{
    for (int gpu = 0; gpu < here->gpu_count; gpu++) {
        found_gpu *self = &here->gpus[gpu];
        cuda_properties properties;
        gpu_require(cuda.cudaGetDeviceProperties(&properties, gpu), "GetDeviceProperties");
        snprintf(self->model, sizeof self->model, "%.*s", GPU_MODEL_BYTES - 1, properties.name);
        self->compute_capability = 10 * properties.major + properties.minor;
        self->memory_bytes = (int64_t)properties.memory_bytes;
        self->lacks_gpudirect =
            lacks(gpu, CUDA_SUPPORTS_GPUDIRECT_RDMA) && lacks(gpu, CUDA_SUPPORTS_DMA_BUF);
    }
    if (!library_load("libnvidia-ml.so.1", "", &nvml,
                      NAMES(NVML_FUNCTIONS(DECLARED_NAME) NEWER_NVML_FUNCTIONS(OPTIONAL_NAME)),
                      NULL) ||
        nvml.nvmlInit_v2() != 0)
        return;
    for (int gpu = 0; gpu < here->gpu_count; gpu++)
        ask_nvml(&here->gpus[gpu]);
    nvml.nvmlShutdown();
}

static dmabuf export_dmabuf(int gpu, void *data, size_t bytes, bool maps_pcie)
{
    int descriptor = -1;
    GPU_MUST(SetDevice, gpu);
    bool ok = driver.cuMemGetHandleForAddressRange &&
              driver.cuMemGetHandleForAddressRange(&descriptor, (uintptr_t)data, bytes,
                                                   CUDA_HANDLE_DMA_BUF,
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
        cuda_result result = driver.cuLaunchKernel(self->kernel, 1, 1, 1, 1, 1, 1, 0,
                                                   self->queue.stream, NULL, NULL);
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
    if (driver.cuModuleLoadData(&module, empty_kernel) == 0) {
        benchmark launches = {&self, .time_s = time_launches};
        if (driver.cuModuleGetFunction(&self.kernel, module, "nothing") == 0)
            latency_s = benchmark_time(team_of_one(), &launches, 0, time_limit_s).time_s;
        driver.cuModuleUnload(module);
    }
    timed_stream_close(&self.queue);
    return latency_s;
}

#define WITH_PREFIX(result, name, parameters) "cuda" #name,

const gpu_platform cuda_platform = {
    .prefix = "cuda",
    .files = NAMES("libcudart.so.13", "libcudart.so.12", ),
    .folder = CUDA_FOLDER,
    .functions = NAMES(GPU_FUNCTIONS(WITH_PREFIX) "cudaHostAlloc", "cudaFreeHost", ),
    .collectives_file = "libnccl.so.2",
    .collectives_folder = NCCL_FOLDER,
    .tool = "nvidia-smi",
    .visible_devices = "CUDA_VISIBLE_DEVICES",
    .compute_mode = CUDA_COMPUTE_MODE,
    .performance_rank = CUDA_PERFORMANCE_RANK,
    .start = start,
    .describe = describe,
    .export_dmabuf = export_dmabuf,
    .launch_latency_s = launch_latency_s};
