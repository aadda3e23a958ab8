#include "assertions.h"
#include "probes/gpu_api.h"

#include <nvml.h>

SAME_VALUE(0, NVML_SUCCESS)
SAME_VALUE(NVML_FABRIC_NOT_SUPPORTED, NVML_GPU_FABRIC_STATE_NOT_SUPPORTED)
SAME_VALUE(NVML_FABRIC_COMPLETED, NVML_GPU_FABRIC_STATE_COMPLETED)
SAME_VALUE(NVML_FABRIC_VERSION_2, nvmlGpuFabricInfo_v2)

SAME_MEMBER(nvml_fabric, version, nvmlGpuFabricInfo_v2_t, version)
SAME_MEMBER(nvml_fabric, cluster_uuid, nvmlGpuFabricInfo_v2_t, clusterUuid)
SAME_MEMBER(nvml_fabric, status, nvmlGpuFabricInfo_v2_t, status)
SAME_MEMBER(nvml_fabric, clique_id, nvmlGpuFabricInfo_v2_t, cliqueId)
SAME_MEMBER(nvml_fabric, state, nvmlGpuFabricInfo_v2_t, state)
SAME_MEMBER(nvml_fabric, health_mask, nvmlGpuFabricInfo_v2_t, healthMask)
SAME_MEMBER(nvml_c2c_mode, is_enabled, nvmlC2cModeInfo_v1_t, isC2cEnabled)

SAME_SIZE(nvml_result, nvmlReturn_t)
SAME_SIZE(nvml_device, nvmlDevice_t)
SAME_SIZE(nvml_fabric, nvmlGpuFabricInfo_v2_t)
SAME_SIZE(nvml_c2c_mode, nvmlC2cModeInfo_v1_t)
#define nvml_result   nvmlReturn_t
#define nvml_device   nvmlDevice_t
#define nvml_fabric   nvmlGpuFabricInfoV_t /* the header's latest layout */
#define nvml_c2c_mode nvmlC2cModeInfo_v1_t
NVML_FUNCTIONS(SAME_FUNCTION)
NEWER_NVML_FUNCTIONS(SAME_FUNCTION)
