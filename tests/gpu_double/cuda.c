/* The double's devices, streams, events and copies. */
#include "gpu_double/double.h"

#include <cuda.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* CUDA 12's header renames this function, and its library exports it under both names. */
#ifdef cudaGetDeviceProperties
#undef cudaGetDeviceProperties
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device);
#endif

enum {
    MOST_GPUS = 8,
    SLOW_GPU = 5
};

struct CUevent_st {
    int gpu;
    double time_s; /* NaN until it is recorded */
};

static _Thread_local int own_gpu;
static bool reaches[MOST_GPUS][MOST_GPUS];

int current_gpu(void)
{
    return own_gpu;
}

static bool exists(int gpu)
{
    return gpu >= 0 && gpu < gpu_count();
}

/* ---- Devices ------------------------------------------------------------------------------ */

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorECCUncorrectable ? "uncorrectable ECC error encountered"
                                              : "a call that the double refuses";
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = has_fault("no_driver") ? 0 : has_fault("old_driver") ? 11080 : CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    if (has_fault("no_driver") || has_fault("old_driver"))
        return cudaErrorInsufficientDriver;
    *count = gpu_count();
    return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    *prop = (struct cudaDeviceProp){
        .name = "NVIDIA H100 80GB HBM3", .major = 9, .totalGlobalMem = (size_t)80 << 30};
    if (own_clique() >= 0)
        *prop = (struct cudaDeviceProp){
            .name = "NVIDIA GB200", .major = 10, .totalGlobalMem = (size_t)184 << 30};
    if (has_fault("unknown_gpu"))
        *prop = (struct cudaDeviceProp){
            .name = "NVIDIA A100-PCIE-40GB", .major = 8, .totalGlobalMem = (size_t)40 << 30};
    if (has_fault("less_memory") && device == SLOW_GPU)
        prop->totalGlobalMem = (size_t)70 << 30;
    if (has_fault("no_peers"))
        *prop = (struct cudaDeviceProp){.name = "NVIDIA GeForce RTX 4090 D",
                                        .major = 8,
                                        .minor = 9,
                                        .totalGlobalMem = (size_t)24 << 30};
    return exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    *value = cudaComputeModeDefault;
    return attr == cudaDevAttrComputeMode && exists(device) ? cudaSuccess : cudaErrorInvalidValue;
}

/* In a PCI domain that no real machine's sysfs has. */
cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    snprintf(pciBusId, (size_t)len, "FFFE:%02X:00.0", 0x1A + device);
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    own_gpu = device;
    return exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceSynchronize(void)
{
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    *canAccessPeer = device != peerDevice && !has_fault("no_peers");
    return exists(device) && exists(peerDevice) ? cudaSuccess : cudaErrorInvalidDevice;
}

/* The two halves of the node rank their link lower, which makes a second kind of pair. */
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attr, int srcDevice,
                                      int dstDevice)
{
    *value = attr == cudaDevP2PAttrPerformanceRank && srcDevice / 4 != dstDevice / 4;
    return srcDevice != dstDevice ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned int flags)
{
    if (flags != 0 || peerDevice == own_gpu || !exists(peerDevice) || has_fault("no_peers"))
        return cudaErrorInvalidDevice;
    if (reaches[own_gpu][peerDevice])
        return cudaErrorPeerAccessAlreadyEnabled;
    reaches[own_gpu][peerDevice] = true;
    return cudaSuccess;
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice)
{
    if (!reaches[own_gpu][peerDevice])
        return cudaErrorPeerAccessNotEnabled;
    reaches[own_gpu][peerDevice] = false;
    return cudaSuccess;
}

/* ---- Streams and events ------------------------------------------------------------------- */

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags)
{
    (void)flags;
    *pStream = calloc(1, sizeof **pStream);
    (*pStream)->gpu = own_gpu;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    free(stream);
    return cudaSuccess;
}

/* Work is never done when first asked about, so that the caller must poll. */
cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    if (stream->hangs || stream->finish) {
        if (!stream->hangs)
            stream->finish(stream->context);
        stream->finish = NULL;
        return cudaErrorNotReady;
    }
    now_s = fmax(now_s, stream->done_s);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags)
{
    stream->done_s = fmax(stream->done_s, event->time_s);
    stream->last_target = NULL;
    return flags == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = malloc(sizeof **event);
    **event = (struct CUevent_st){own_gpu, NAN};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    event->time_s = stream->done_s = fmax(stream->done_s, now_s);
    stream->last_target = NULL;
    return event->gpu == stream->gpu ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    now_s = fmax(now_s, event->time_s);
    return has_fault("ecc") && event->gpu == 2 ? cudaErrorECCUncorrectable : cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    if (start->gpu != end->gpu || isnan(start->time_s) || isnan(end->time_s))
        return cudaErrorInvalidResourceHandle;
    *ms = (float)(1e3 * (end->time_s - start->time_s));
    return end->time_s <= now_s ? cudaSuccess : cudaErrorNotReady;
}

/* ---- Copies ------------------------------------------------------------------------------- */

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    void *bytes = device_bytes(own_gpu, devPtr, count);
    if (bytes)
        memset(bytes, value, count);
    return bytes ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    void *to = device_bytes(own_gpu, dst, count);
    const void *from = device_bytes(own_gpu, src, count);
    if (kind != cudaMemcpyDefault || (!to && !from))
        return cudaErrorInvalidValue;
    memcpy(to ? to : dst, from ? from : src, count);
    return cudaSuccess;
}

static cudaError_t queue_copy(void *to, const void *from, size_t count, double transfer_s,
                              cudaStream_t stream)
{
    if (!to || !from)
        return cudaErrorInvalidValue;
    if (stream->last_target != to)
        memcpy(to, from, has_fault("short_copy") && count >= 4096 ? count - sizeof(float) : count);
    stream->last_target = to;
    stream_add_work(stream, PLANTED_COPY_START_S + transfer_s);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    double bytes = (double)count * (has_fault("slow_slot") && stream->gpu == SLOW_GPU ? 2 : 1);
    if (kind == cudaMemcpyHostToDevice)
        return queue_copy(device_bytes(stream->gpu, dst, count), src, count,
                          bytes / PLANTED_IN_BYTES_PER_S, stream);
    return queue_copy(dst, device_bytes(stream->gpu, src, count), count,
                      bytes / PLANTED_OUT_BYTES_PER_S, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    model_query copy = {sizeof copy,    MODEL_P2P,           gpu_count(),
                        (int64_t)count, .source = srcDevice, .destination = dstDevice};
    double transfer_s = reaches[srcDevice][dstDevice] ? planted(copy, true).transfer_s
                                                      : (double)count / PLANTED_STAGED_BYTES_PER_S;
    return queue_copy(device_bytes(dstDevice, dst, count), device_bytes(srcDevice, src, count),
                      count, transfer_s, stream);
}

/* ---- The driver --------------------------------------------------------------------------- */

/* A module is its own text. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    *module = (CUmodule)image;
    return has_fault("no_compiler") ? CUDA_ERROR_JIT_COMPILER_NOT_FOUND : CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    *hfunc = (CUfunction)strstr((const char *)hmod, name);
    return *hfunc ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    return hmod ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    bool has_threads = gridDimX * gridDimY * gridDimZ * blockDimX * blockDimY * blockDimZ > 0;
    if (!f || !has_threads || sharedMemBytes || kernelParams || extra || hStream->gpu != own_gpu)
        return CUDA_ERROR_INVALID_VALUE;
    stream_add_work(hStream, PLANTED_KERNEL_S);
    return CUDA_SUCCESS;
}
