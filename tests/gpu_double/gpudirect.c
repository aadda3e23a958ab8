/* What the double's GPUs offer to a NIC. A DMA-BUF is a pipe that holds its own description. */
#include "gpu_double/double.h"

#include <cuda.h>
#include <unistd.h>

int dmabuf_open(exported_memory memory)
{
    int ends[2];
    if (pipe(ends) != 0 || write(ends[1], &memory, sizeof memory) != sizeof memory)
        return -1;
    close(ends[1]);
    return ends[0];
}

bool dmabuf_read(int descriptor, exported_memory *memory)
{
    return read(descriptor, memory, sizeof *memory) == sizeof *memory;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    *pi = !has_fault("gb10");
    bool is_known = attrib == CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED ||
                    attrib == CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED;
    return is_known && dev < gpu_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetHandleForAddressRange(void *handle, CUdeviceptr dptr, size_t size,
                                       CUmemRangeHandleType handleType, unsigned long long flags)
{
    const unsigned long long mapping_type_pcie = 1; /* CUDA 12.8 has a name for it */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes addresses as integers */
    char *bytes = device_bytes(current_gpu(), (void *)dptr, size);
    if (has_fault("gb10"))
        return CUDA_ERROR_NOT_SUPPORTED;
    if (!bytes || handleType != CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD || flags > mapping_type_pcie ||
        (dptr | size) % 4096 != 0)
        return CUDA_ERROR_INVALID_VALUE;
    *(int *)handle = dmabuf_open((exported_memory){bytes, 0, size, flags != 0});
    return CUDA_SUCCESS;
}
