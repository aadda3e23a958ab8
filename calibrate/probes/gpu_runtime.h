/* The GPUs' runtime, CUDA or HIP, loaded at run time, and the GPUs that it finds. */
#ifndef CALIBRATE_GPU_RUNTIME_H
#define CALIBRATE_GPU_RUNTIME_H

#include "probes/dynamic_library.h"
#include "probes/gpu_api.h"
#include "run/probe.h"

typedef struct dmabuf {
    int descriptor;  /* -1 if the memory cannot be exported */
    uint64_t offset; /* of the memory within the DMA-BUF */
} dmabuf;

/* What differs between CUDA and HIP. */
typedef struct gpu_platform {
    const char *prefix;           /* of its functions' names */
    const char *const *files;     /* the runtime's library, newest first */
    const char *folder;           /* where to look if the system's loader finds none */
    const char *const *functions; /* the names of those in a gpu_runtime */
    const char *collectives_file;
    const char *collectives_folder;
    const char *tool;            /* "nvidia-smi", which shows the GPUs' state and processes */
    const char *visible_devices; /* the variable that hides GPUs from a process */
    gpu_attribute compute_mode;
    gpu_link_attribute performance_rank;

    /* Loads the platform's other functions, counts the GPUs and records the versions. */
    bool (*start)(const char *file, int *count, model_error *why_not);

    /* Completes the GPUs of `here`, which have their bus ids. */
    void (*describe)(machine *here);

    /* `maps_pcie` asks for addresses on the GPU's own PCIe link, and not through its CPU. */
    dmabuf (*export_dmabuf)(int gpu, void *data, size_t bytes, bool maps_pcie);

    /* The time per launch of an empty kernel, back to back; NaN if the driver cannot compile it.
     * NULL if a kernel would need the vendor's compiler. */
    double (*launch_latency_s)(int gpu, double time_limit_s);
} gpu_platform;

extern const gpu_platform cuda_platform, hip_platform;

typedef struct gpu_runtime {
    GPU_FUNCTIONS(DECLARED_POINTER)
    GPU_PINNING_FUNCTIONS(DECLARED_POINTER)
    const gpu_platform *platform;
} gpu_runtime;

/* Filled in by gpu_discover(). */
extern gpu_runtime runtime;

/* Ends the run if the call fails. */
#define GPU_MUST(function, ...) gpu_require(runtime.function(__VA_ARGS__), #function)
void gpu_require(gpu_result result, const char *function);

/* Loads the first runtime that finds GPUs, and lists them. `why_not` starts empty. */
bool gpu_discover(session *run, model_error *why_not);

/* Sets the probe's largest size to `wanted_bytes`, lowered until two such buffers fit on every GPU.
 * If a size from --max-bytes does not fit, it returns PROBE_BLOCKED. All ranks call it together. */
readiness gpu_fit_buffers(session *run, probe_id id, int64_t wanted_bytes, model_error *why_not);

/* A stream, and events that time the work on it. */
typedef struct timed_stream {
    int gpu;
    gpu_stream stream;
    gpu_event start;
    gpu_event stop;
} timed_stream;

timed_stream timed_stream_open(int gpu);
void timed_stream_close(timed_stream *self);

/* Both make the stream's GPU current. Stopping waits for the work, and returns its seconds. */
void timed_stream_start(const timed_stream *self);
double timed_stream_stop_s(const timed_stream *self);

#endif
