#include "assertions.h"
#include "probes/gpu_api.h"

#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hsa/hsa_ext_amd.h>

#define VENDOR(name) hip##name
#include "against_runtime.h"

SAME_VALUE(GPU_HOST_ALLOC_DEFAULT, hipHostMallocDefault)
SAME_VALUE(HIP_COMPUTE_MODE, hipDeviceAttributeComputeMode)
SAME_VALUE(HIP_PERFORMANCE_RANK, hipDevP2PAttrPerformanceRank)
SAME_VALUE(HIP_LINK_XGMI, HSA_AMD_LINK_INFO_TYPE_XGMI)

SAME_SIZE(gpu_attribute, hipDeviceAttribute_t)
#define gpu_attribute hipDeviceAttribute_t

#define SAME_WITH_PREFIX(result, name, parameters) SAME_FUNCTION(result, hip##name, parameters)
GPU_FUNCTIONS(SAME_WITH_PREFIX)
HIP_FUNCTIONS(SAME_FUNCTION)

#define SAME_AS_PINNING(result, name, parameters) SAME_TYPE(result, IN_HIP_##name, parameters)
#define IN_HIP_HostAlloc                          hipHostMalloc
#define IN_HIP_FreeHost                           hipHostFree
GPU_PINNING_FUNCTIONS(SAME_AS_PINNING)
