/* The CUDA Runtime, loaded at run time, and the GPUs that it finds. */
#ifndef CALIBRATE_CUDA_LIBRARY_H
#define CALIBRATE_CUDA_LIBRARY_H

#include "run/dynamic_library.h"
#include "run/probe.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

/* clang-format off */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cudaDeviceCanAccessPeer) X(cudaDeviceDisablePeerAccess) X(cudaDeviceEnablePeerAccess)        \
    X(cudaDeviceGetAttribute) X(cudaDeviceGetP2PAttribute) X(cudaDeviceGetPCIBusId)                \
    X(cudaDeviceSynchronize) X(cudaDriverGetVersion) X(cudaEventCreate) X(cudaEventDestroy)        \
    X(cudaEventElapsedTime) X(cudaEventRecord) X(cudaEventSynchronize) X(cudaFree) X(cudaFreeHost) \
    X(cudaGetDeviceCount) X(cudaGetDeviceProperties) X(cudaGetErrorString) X(cudaHostAlloc)        \
    X(cudaMalloc) X(cudaMemGetInfo) X(cudaMemcpy) X(cudaMemcpyAsync) X(cudaMemcpyPeerAsync)        \
    X(cudaMemset) X(cudaRuntimeGetVersion) X(cudaSetDevice) X(cudaStreamCreateWithFlags)           \
    X(cudaStreamDestroy) X(cudaStreamQuery) X(cudaStreamWaitEvent)

/* The driver API, for launching a kernel without nvcc and for exporting a DMA-BUF. */
#define CUDA_DRIVER_FUNCTIONS(X)                                                                   \
    X(cuLaunchKernel) X(cuMemGetHandleForAddressRange) X(cuModuleGetFunction) X(cuModuleLoadData)  \
    X(cuModuleUnload)
/* clang-format on */

typedef struct cuda_library {
    CUDA_FUNCTIONS(FUNCTION_POINTER)
    CUDA_DRIVER_FUNCTIONS(FUNCTION_POINTER)
} cuda_library;

extern cuda_library cuda;

/* Ends the run if the call fails. */
#define CUDA_MUST(function, ...) cuda_require(cuda.function(__VA_ARGS__), #function)
void cuda_require(cudaError_t result, const char *function);

/* Loads the runtime and lists the GPUs. A later call gives the same answer. */
bool cuda_discover(session *run, model_error *why_not);

/* Sets `*max_bytes` to `wanted_bytes`, lowered until two such buffers fit on every GPU. If a size
 * from --max-bytes does not fit, it returns PROBE_BLOCKED. All ranks call it together. */
readiness cuda_fit_buffers(session *run, const char *probe_word, int64_t wanted_bytes,
                           int64_t *max_bytes, model_error *why_not);

#endif
