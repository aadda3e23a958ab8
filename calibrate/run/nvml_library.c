#include "run/nvml_library.h"

#include "measure/support/allocate.h"
#include "run/dynamic_library.h"
#include "run/nvml_declarations.h"

#include <string.h>

#define NVML_FUNCTIONS(X)     X(nvmlInit_v2) X(nvmlShutdown) X(nvmlDeviceGetHandleByPciBusId_v2)
#define OPTIONAL_FUNCTIONS(X) X(nvmlDeviceGetGpuFabricInfoV) X(nvmlDeviceGetC2cModeInfoV)

static struct {
    NVML_FUNCTIONS(FUNCTION_POINTER)
    OPTIONAL_FUNCTIONS(FUNCTION_POINTER)
} nvml;

static bool load_nvml(void)
{
#define ENTRY(name) {#name, &nvml.name},
    const library_function required[] = {NVML_FUNCTIONS(ENTRY)};
    const library_function optional[] = {OPTIONAL_FUNCTIONS(ENTRY)};
    model_error ignored;
    void *library = library_load("libnvidia-ml.so.1", "", required, COUNT_OF(required), &ignored);
    library_find_optional(library, optional, COUNT_OF(optional));
    return library != NULL;
}

static gpu_fabric fabric_of(nvmlDevice_t device)
{
    nvmlGpuFabricInfoV_t info = {.version = nvmlGpuFabricInfo_v2};
    gpu_fabric fabric = {0};
    if (!nvml.nvmlDeviceGetGpuFabricInfoV ||
        nvml.nvmlDeviceGetGpuFabricInfoV(device, &info) != NVML_SUCCESS)
        return fabric;
    fabric.is_known = info.state != NVML_GPU_FABRIC_STATE_NOT_SUPPORTED;
    fabric.has_joined =
        info.state == NVML_GPU_FABRIC_STATE_COMPLETED && info.status == NVML_SUCCESS;
    if (fabric.has_joined) {
        memcpy(fabric.cluster_uuid, info.clusterUuid, sizeof fabric.cluster_uuid);
        fabric.clique_id = info.cliqueId;
    }
    return fabric;
}

static bool has_c2c(nvmlDevice_t device)
{
    nvmlC2cModeInfo_v1_t mode = {0};
    return nvml.nvmlDeviceGetC2cModeInfoV &&
           nvml.nvmlDeviceGetC2cModeInfoV(device, &mode) == NVML_SUCCESS && mode.isC2cEnabled;
}

void nvml_describe_gpus(machine *here)
{
    if (here->gpu_count == 0 || !load_nvml() || nvml.nvmlInit_v2() != NVML_SUCCESS)
        return;
    for (found_gpu *gpu = here->gpus; gpu < here->gpus + here->gpu_count; gpu++) {
        nvmlDevice_t device = NULL;
        if (nvml.nvmlDeviceGetHandleByPciBusId_v2(gpu->bus_id, &device) != NVML_SUCCESS)
            continue;
        gpu->fabric = fabric_of(device);
        gpu->has_c2c = has_c2c(device);
    }
    nvml.nvmlShutdown();
}
