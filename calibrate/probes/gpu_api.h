/* What the probes use of CUDA, NVML, HIP, NCCL and RCCL. It is declared here, so that a build on
 * any machine runs on both vendors' GPUs. tests/vendor_headers holds it against the real headers.
 *
 * Each list has an X(result, name, parameters) for each function. */
#ifndef CALIBRATE_GPU_API_H
#define CALIBRATE_GPU_API_H

#include <stddef.h>
#include <stdint.h>

/* ---- The same in CUDA and HIP ------------------------------------------------------------- */

typedef enum gpu_result {
    GPU_SUCCESS = 0,
    GPU_OUT_OF_MEMORY = 2,
    GPU_INSUFFICIENT_DRIVER = 35,
    GPU_NO_DEVICE = 100,
    GPU_NOT_READY = 600
} gpu_result;

enum {
    GPU_COPY_HOST_TO_DEVICE = 1,
    GPU_COPY_DEVICE_TO_HOST = 2,
    GPU_COPY_DEFAULT = 4,
    GPU_STREAM_NON_BLOCKING = 1,
    GPU_HOST_ALLOC_DEFAULT = 0,
    GPU_COMPUTE_MODE_DEFAULT = 0
};

typedef int gpu_copy_kind;
typedef struct gpu_stream_handle *gpu_stream;
typedef struct gpu_event_handle *gpu_event;
typedef int gpu_attribute;
typedef int gpu_link_attribute;

/* clang-format off */
/* Each name follows "cuda" or "hip". */
#define GPU_FUNCTIONS(X)                                                                           \
    X(gpu_result, DeviceCanAccessPeer, (int *can_access, int gpu, int peer))                       \
    X(gpu_result, DeviceDisablePeerAccess, (int peer))                                             \
    X(gpu_result, DeviceEnablePeerAccess, (int peer, unsigned flags))                              \
    X(gpu_result, DeviceGetAttribute, (int *value, gpu_attribute attribute, int gpu))              \
    X(gpu_result, DeviceGetP2PAttribute, (int *value, gpu_link_attribute kind, int gpu, int peer)) \
    X(gpu_result, DeviceGetPCIBusId, (char *bus_id, int length, int gpu))                          \
    X(gpu_result, DeviceSynchronize, (void))                                                       \
    X(gpu_result, DriverGetVersion, (int *version))                                                \
    X(gpu_result, EventCreate, (gpu_event *event))                                                 \
    X(gpu_result, EventDestroy, (gpu_event event))                                                 \
    X(gpu_result, EventElapsedTime, (float *time_ms, gpu_event start, gpu_event stop))             \
    X(gpu_result, EventRecord, (gpu_event event, gpu_stream stream))                               \
    X(gpu_result, EventSynchronize, (gpu_event event))                                             \
    X(gpu_result, Free, (void *data))                                                              \
    X(gpu_result, GetDeviceCount, (int *count))                                                    \
    X(const char *, GetErrorString, (gpu_result result))                                           \
    X(gpu_result, Malloc, (void **data, size_t bytes))                                             \
    X(gpu_result, MemGetInfo, (size_t *free_bytes, size_t *total_bytes))                           \
    X(gpu_result, Memcpy, (void *to, const void *from, size_t bytes, gpu_copy_kind kind))          \
    X(gpu_result, MemcpyAsync, (void *to, const void *from, size_t bytes, gpu_copy_kind kind,      \
                                gpu_stream stream))                                                \
    X(gpu_result, MemcpyPeerAsync, (void *to, int to_gpu, const void *from, int from_gpu,          \
                                    size_t bytes, gpu_stream stream))                              \
    X(gpu_result, Memset, (void *data, int value, size_t bytes))                                   \
    X(gpu_result, RuntimeGetVersion, (int *version))                                               \
    X(gpu_result, SetDevice, (int gpu))                                                            \
    X(gpu_result, StreamCreateWithFlags, (gpu_stream *stream, unsigned flags))                     \
    X(gpu_result, StreamDestroy, (gpu_stream stream))                                              \
    X(gpu_result, StreamQuery, (gpu_stream stream))                                                \
    X(gpu_result, StreamWaitEvent, (gpu_stream stream, gpu_event event, unsigned flags))

/* HIP calls these hipHostMalloc and hipHostFree. */
#define GPU_PINNING_FUNCTIONS(X)                                                                   \
    X(gpu_result, HostAlloc, (void **data, size_t bytes, unsigned flags))                          \
    X(gpu_result, FreeHost, (void *data))
/* clang-format on */

/* ---- CUDA --------------------------------------------------------------------------------- */

enum {
    CUDA_COMPUTE_MODE = 20,             /* a gpu_attribute */
    CUDA_PERFORMANCE_RANK = 1,          /* a gpu_link_attribute */
    CUDA_SUPPORTS_GPUDIRECT_RDMA = 116, /* this and the next are each a cuda_attribute */
    CUDA_SUPPORTS_DMA_BUF = 124,
    CUDA_HANDLE_DMA_BUF = 1,
    CUDA_DMA_BUF_MAPS_PCIE = 1 /* from CUDA 12.8 */
};

/* The start of cudaDeviceProp, which CUDA 12 and 13 share, with room for the rest. */
typedef struct cuda_properties {
    char name[256];
    char unused_identifiers[32];
    size_t memory_bytes;
    char unused_limits[64];
    int major;
    int minor;
    char unused_rest[3728];
} cuda_properties;

typedef int cuda_result; /* of the driver API; 0 is success */
typedef int cuda_attribute;
typedef int cuda_handle_type;
typedef struct cuda_module_handle *cuda_module;
typedef struct cuda_kernel_handle *cuda_kernel;

/* clang-format off */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(gpu_result, cudaGetDeviceProperties, (cuda_properties *properties, int gpu))

/* The driver API launches a kernel without nvcc. */
#define CUDA_DRIVER_FUNCTIONS(X)                                                                   \
    X(cuda_result, cuLaunchKernel, (cuda_kernel kernel, unsigned, unsigned, unsigned, unsigned,    \
                                    unsigned, unsigned, unsigned shared_bytes, gpu_stream stream,  \
                                    void **arguments, void **extra))                               \
    X(cuda_result, cuModuleGetFunction, (cuda_kernel *kernel, cuda_module module, const char *))   \
    X(cuda_result, cuModuleLoadData, (cuda_module *module, const void *image))                     \
    X(cuda_result, cuModuleUnload, (cuda_module module))

/* Without these, only GPUDirect is lost. */
#define CUDA_GPUDIRECT_FUNCTIONS(X)                                                                \
    X(cuda_result, cuDeviceGetAttribute, (int *value, cuda_attribute attribute, int gpu))          \
    X(cuda_result, cuMemGetHandleForAddressRange, (void *handle, unsigned long long address,       \
                                                   size_t bytes, cuda_handle_type type,            \
                                                   unsigned long long flags))
/* clang-format on */

/* ---- NVML, which the driver brings -------------------------------------------------------- */

enum {
    NVML_FABRIC_VERSION_2 = 0x02000024,
    NVML_FABRIC_NOT_SUPPORTED = 0,
    NVML_FABRIC_COMPLETED = 3
};

typedef int nvml_result; /* 0 is success */
typedef struct nvml_device_handle *nvml_device;

/* nvmlGpuFabricInfo_v2_t. The library has later layouts too, and goes by `version`. */
typedef struct nvml_fabric {
    unsigned version;
    unsigned char cluster_uuid[16];
    nvml_result status;
    unsigned clique_id;
    unsigned char state;
    unsigned health_mask;
} nvml_fabric;

typedef struct nvml_c2c_mode {
    unsigned is_enabled;
} nvml_c2c_mode;

/* clang-format off */
#define NVML_FUNCTIONS(X)                                                                          \
    X(nvml_result, nvmlInit_v2, (void))                                                            \
    X(nvml_result, nvmlShutdown, (void))                                                           \
    X(nvml_result, nvmlDeviceGetHandleByPciBusId_v2, (const char *bus_id, nvml_device *device))

/* Older drivers lack these. */
#define NEWER_NVML_FUNCTIONS(X)                                                                    \
    X(nvml_result, nvmlDeviceGetGpuFabricInfoV, (nvml_device device, nvml_fabric *fabric))         \
    X(nvml_result, nvmlDeviceGetC2cModeInfoV, (nvml_device device, nvml_c2c_mode *mode))
/* clang-format on */

/* ---- HIP ---------------------------------------------------------------------------------- */

enum {
    HIP_COMPUTE_MODE = 6,     /* a gpu_attribute */
    HIP_PERFORMANCE_RANK = 0, /* a gpu_link_attribute; its value is the link's type, not a rank */
    HIP_LINK_XGMI = 4
};

typedef int hsa_result; /* 0 is success */

/* clang-format off */
/* Not hipGetDeviceProperties, whose name and layout changed in HIP 6. */
#define HIP_FUNCTIONS(X)                                                                           \
    X(gpu_result, hipDeviceGetName, (char *name, int length, int gpu))                             \
    X(gpu_result, hipDeviceTotalMem, (size_t *bytes, int gpu))

/* In libhsa-runtime64, which HIP loads; from ROCm 5.6. */
#define HSA_GPUDIRECT_FUNCTIONS(X)                                                                 \
    X(hsa_result, hsa_amd_portable_export_dmabuf, (const void *data, size_t bytes,                 \
                                                   int *descriptor, uint64_t *offset))
/* clang-format on */

/* ---- The same in NCCL and RCCL ------------------------------------------------------------ */

typedef enum nccl_result {
    NCCL_SUCCESS = 0,
    NCCL_INVALID_USAGE = 5,
    NCCL_REMOTE_ERROR = 6
} nccl_result;

enum {
    NCCL_FLOAT = 7,
    NCCL_SUM = 0
};

typedef struct nccl_id {
    char bytes[128];
} nccl_id;

typedef int nccl_datatype;
typedef int nccl_reduction;
typedef struct nccl_comm_handle *nccl_comm;

/* clang-format off */
#define NCCL_FUNCTIONS(X)                                                                          \
    X(nccl_result, ncclAllGather, (const void *sent, void *received, size_t count, nccl_datatype,  \
                                   nccl_comm, gpu_stream))                                         \
    X(nccl_result, ncclAllReduce, (const void *sent, void *received, size_t count, nccl_datatype,  \
                                   nccl_reduction, nccl_comm, gpu_stream))                         \
    X(nccl_result, ncclBroadcast, (const void *sent, void *received, size_t count, nccl_datatype,  \
                                   int root, nccl_comm, gpu_stream))                               \
    X(nccl_result, ncclCommAbort, (nccl_comm))                                                     \
    X(nccl_result, ncclCommDestroy, (nccl_comm))                                                   \
    X(nccl_result, ncclCommGetAsyncError, (nccl_comm, nccl_result *failure))                       \
    X(nccl_result, ncclCommInitRank, (nccl_comm *, int ranks, nccl_id, int rank))                  \
    X(const char *, ncclGetErrorString, (nccl_result))                                             \
    X(const char *, ncclGetLastError, (nccl_comm))                                                 \
    X(nccl_result, ncclGetUniqueId, (nccl_id *))                                                   \
    X(nccl_result, ncclGetVersion, (int *version))                                                 \
    X(nccl_result, ncclGroupEnd, (void))                                                           \
    X(nccl_result, ncclGroupStart, (void))                                                         \
    X(nccl_result, ncclRecv, (void *received, size_t count, nccl_datatype, int peer, nccl_comm,    \
                              gpu_stream))                                                         \
    X(nccl_result, ncclReduce, (const void *sent, void *received, size_t count, nccl_datatype,     \
                                nccl_reduction, int root, nccl_comm, gpu_stream))                  \
    X(nccl_result, ncclReduceScatter, (const void *sent, void *received, size_t count,             \
                                       nccl_datatype, nccl_reduction, nccl_comm, gpu_stream))      \
    X(nccl_result, ncclSend, (const void *sent, size_t count, nccl_datatype, int peer, nccl_comm,  \
                              gpu_stream))
/* clang-format on */

#endif
