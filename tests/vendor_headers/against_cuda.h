#include "assertions.h"
#include "probes/gpu_api.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#define VENDOR(name) cuda##name
#include "against_runtime.h"

SAME_VALUE(GPU_HOST_ALLOC_DEFAULT, cudaHostAllocDefault)
SAME_VALUE(CUDA_COMPUTE_MODE, cudaDevAttrComputeMode)
SAME_VALUE(CUDA_PERFORMANCE_RANK, cudaDevP2PAttrPerformanceRank)
SAME_VALUE(CUDA_HANDLE_DMA_BUF, CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD)
SAME_VALUE(CUDA_SUPPORTS_GPUDIRECT_RDMA, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED)
SAME_VALUE(CUDA_SUPPORTS_DMA_BUF, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED)
SAME_VALUE(0, CUDA_SUCCESS)
#if CUDA_VERSION >= 12080
SAME_VALUE(CUDA_DMA_BUF_MAPS_PCIE, CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE)
#endif

SAME_MEMBER(cuda_properties, name, struct cudaDeviceProp, name)
SAME_MEMBER(cuda_properties, memory_bytes, struct cudaDeviceProp, totalGlobalMem)
SAME_MEMBER(cuda_properties, major, struct cudaDeviceProp, major)
SAME_MEMBER(cuda_properties, minor, struct cudaDeviceProp, minor)
_Static_assert(sizeof(cuda_properties) >= sizeof(struct cudaDeviceProp), "room for the rest");

SAME_SIZE(gpu_attribute, enum cudaDeviceAttr)
SAME_SIZE(cuda_attribute, CUdevice_attribute)
SAME_SIZE(cuda_result, CUresult)
SAME_SIZE(cuda_handle_type, CUmemRangeHandleType)
SAME_SIZE(cuda_module, CUmodule)
SAME_SIZE(cuda_kernel, CUfunction)
#define gpu_attribute    enum cudaDeviceAttr
#define cuda_attribute   CUdevice_attribute
#define cuda_result      CUresult
#define cuda_handle_type CUmemRangeHandleType
#define cuda_module      CUmodule
#define cuda_kernel      CUfunction
#define cuda_properties  struct cudaDeviceProp

/* The names are pasted before any macro of the header can map them. */
#define SAME_WITH_PREFIX(result, name, parameters) SAME_FUNCTION(result, cuda##name, parameters)
GPU_FUNCTIONS(SAME_WITH_PREFIX)
GPU_PINNING_FUNCTIONS(SAME_WITH_PREFIX)
CUDA_DRIVER_FUNCTIONS(SAME_FUNCTION)
CUDA_GPUDIRECT_FUNCTIONS(SAME_FUNCTION)

/* CUDA 12 maps this to _v2. Its library keeps the older function, whose struct starts the same. */
CUDA_FUNCTIONS(SAME_TYPE)
