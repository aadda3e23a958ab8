/* Our declarations have NVML's own names, so check_vendor.sh puts "our_" before those of the types
 * and constants. It leaves the prototypes as they are: the compiler refuses any that differs. */
#include "assertions.h"

#include <nvml.h>

#include "our_nvml.h"

SAME_VALUE(our_NVML_SUCCESS, NVML_SUCCESS)
SAME_VALUE(our_NVML_GPU_FABRIC_STATE_NOT_SUPPORTED, NVML_GPU_FABRIC_STATE_NOT_SUPPORTED)
SAME_VALUE(our_NVML_GPU_FABRIC_STATE_COMPLETED, NVML_GPU_FABRIC_STATE_COMPLETED)
SAME_VALUE(our_nvmlGpuFabricInfo_v2, nvmlGpuFabricInfo_v2)

SAME_SIZE(our_nvmlReturn_t, nvmlReturn_t)
SAME_SIZE(our_nvmlDevice_t, nvmlDevice_t)
SAME_SIZE(our_nvmlGpuFabricInfoV_t, nvmlGpuFabricInfo_v2_t)
SAME_SIZE(our_nvmlC2cModeInfo_v1_t, nvmlC2cModeInfo_v1_t)

#define SAME_IN(type, member) SAME_MEMBER(our_##type, member, type, member)
SAME_IN(nvmlGpuFabricInfo_v2_t, version)
SAME_IN(nvmlGpuFabricInfo_v2_t, clusterUuid)
SAME_IN(nvmlGpuFabricInfo_v2_t, status)
SAME_IN(nvmlGpuFabricInfo_v2_t, cliqueId)
SAME_IN(nvmlGpuFabricInfo_v2_t, state)
SAME_IN(nvmlGpuFabricInfo_v2_t, healthMask)
SAME_IN(nvmlC2cModeInfo_v1_t, isC2cEnabled)
