/* The double as HIP and HSA. Most calls are CUDA's under another name; the rest differ as AMD's
 * header says. Its numbers are written out, so that they do not come from the probe's declarations.
 */
#include "gpu_double/double.h"

#include <stdio.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* the build need not have HIP's header */

enum {
    HIP_INVALID_VALUE = 1,
    HIP_NO_DEVICE = 100,
    HIP_VERSION = 70051831,
    HSA_INVALID_ALLOCATION = 0x1003,
    OFFSET_IN_DMABUF = 2 << 20 /* HSA exports the whole block that an allocation is part of */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists */
#define SAME(name, parameters, arguments)                                                          \
    cudaError_t hip##name parameters                                                               \
    {                                                                                              \
        return cuda##name arguments;                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
SAME(DeviceCanAccessPeer, (int *can, int gpu, int peer), (can, gpu, peer))
SAME(DeviceDisablePeerAccess, (int peer), (peer))
SAME(DeviceEnablePeerAccess, (int peer, unsigned flags), (peer, flags))
SAME(DeviceGetPCIBusId, (char *id, int length, int gpu), (id, length, gpu))
SAME(DeviceSynchronize, (void), ())
SAME(EventCreate, (cudaEvent_t *event), (event))
SAME(EventDestroy, (cudaEvent_t event), (event))
SAME(EventElapsedTime, (float *ms, cudaEvent_t start, cudaEvent_t stop), (ms, start, stop))
SAME(EventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
SAME(EventSynchronize, (cudaEvent_t event), (event))
SAME(Free, (void *data), (data))
SAME(Malloc, (void **data, size_t bytes), (data, bytes))
SAME(MemGetInfo, (size_t *free_bytes, size_t *total), (free_bytes, total))
SAME(Memcpy, (void *to, const void *from, size_t bytes, unsigned kind), (to, from, bytes, kind))
SAME(MemcpyAsync, (void *to, const void *from, size_t bytes, unsigned kind, cudaStream_t stream),
     (to, from, bytes, kind, stream))
SAME(MemcpyPeerAsync,
     (void *to, int to_gpu, const void *from, int from_gpu, size_t bytes, cudaStream_t stream),
     (to, to_gpu, from, from_gpu, bytes, stream))
SAME(Memset, (void *data, int value, size_t bytes), (data, value, bytes))
SAME(SetDevice, (int gpu), (gpu))
SAME(StreamCreateWithFlags, (cudaStream_t *stream, unsigned flags), (stream, flags))
SAME(StreamDestroy, (cudaStream_t stream), (stream))
SAME(StreamQuery, (cudaStream_t stream), (stream))
SAME(StreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
     (stream, event, flags))
/* clang-format on */

cudaError_t hipHostMalloc(void **data, size_t bytes, unsigned flags)
{
    return cudaHostAlloc(data, bytes, flags);
}

cudaError_t hipHostFree(void *data)
{
    return cudaFreeHost(data);
}

const char *hipGetErrorString(cudaError_t error)
{
    return (int)error == HIP_NO_DEVICE ? "no ROCm-capable device is detected"
                                       : cudaGetErrorString(error);
}

int hipRuntimeGetVersion(int *version)
{
    *version = HIP_VERSION;
    return 0;
}

/* The runtime's own version, even where there is no driver. */
int hipDriverGetVersion(int *version)
{
    return hipRuntimeGetVersion(version);
}

int hipGetDeviceCount(int *count)
{
    *count = has_fault("no_driver") ? 0 : gpu_count();
    return *count > 0 ? 0 : HIP_NO_DEVICE;
}

/* CUDA's number for the compute mode is another attribute here. */
int hipDeviceGetAttribute(int *value, int attribute, int gpu)
{
    *value = 0;
    return attribute == 6 && gpu < gpu_count() ? 0 : HIP_INVALID_VALUE;
}

/* Attribute 0, the performance rank, is the link's type: 4 for xGMI. The others are flags. */
int hipDeviceGetP2PAttribute(int *value, int attribute, int gpu, int peer)
{
    *value = attribute == 0 ? 4 : 1;
    return gpu != peer ? 0 : HIP_INVALID_VALUE;
}

int hipDeviceGetName(char *name, int length, int gpu)
{
    snprintf(name, (size_t)length, "%s",
             has_fault("nameless") ? "AMD Radeon Graphics"
             : has_fault("mi250x") ? "AMD Instinct MI250X"
                                   : "AMD Instinct MI300X");
    return gpu < gpu_count() ? 0 : HIP_INVALID_VALUE;
}

int hipDeviceTotalMem(size_t *bytes, int gpu)
{
    *bytes = (size_t)(has_fault("mi250x") ? 65520 : 196592) << 20;
    return gpu < gpu_count() ? 0 : HIP_INVALID_VALUE;
}

int hsa_amd_portable_export_dmabuf(const void *data, size_t size, int *descriptor, uint64_t *offset)
{
    for (int gpu = 0; gpu < gpu_count(); gpu++) {
        char *bytes = device_bytes(gpu, data, size);
        if (!bytes)
            continue;
        *offset = OFFSET_IN_DMABUF;
        *descriptor = dmabuf_open((exported_memory){bytes, *offset, size, false});
        return 0;
    }
    return HSA_INVALID_ALLOCATION;
}
