/* The GPUs' runtime, CUDA or HIP, loaded at run time, and the GPUs that it finds. */
#ifndef CALIBRATE_GPU_RUNTIME_H
#define CALIBRATE_GPU_RUNTIME_H

#include "probes/gpu_api.h"
#include "run/dynamic_library.h"
#include "run/probe.h"

/* What differs between CUDA and HIP. */
typedef struct gpu_platform {
    gpu_vendor vendor;
    const char *prefix;   /* of its functions' names */
    const char *files[4]; /* the runtime's library, newest first; then NULL */
    const char *folder;   /* where to look if the system's loader finds none */
    const char *pin_function;
    const char *unpin_function;
    gpu_attribute compute_mode;
    gpu_link_attribute performance_rank;
    bool stages_copies; /* without peer access, a copy is known to pass through host memory */
    const char *collectives_file;
    const char *collectives_folder;

    /* Loads the platform's other functions, counts the GPUs and records the versions. */
    bool (*start)(const char *file, json_t *versions, int *count, model_error *why_not);

    /* Completes the GPUs of `here`, which have their bus ids. */
    void (*describe)(machine *here, record *results);

    dmabuf (*export_dmabuf)(int gpu, void *data, size_t bytes, bool maps_pcie);

    /* The time per launch of an empty kernel, back to back; NaN if the driver cannot compile it.
     * NULL if a kernel would need the vendor's compiler. */
    double (*launch_latency_s)(int gpu, double time_limit_s);
} gpu_platform;

extern const gpu_platform cuda_platform, hip_platform;

typedef struct gpu_runtime {
    const gpu_platform *platform;
    GPU_FUNCTIONS(DECLARED_POINTER)
    GPU_PINNING_FUNCTIONS(DECLARED_POINTER)
} gpu_runtime;

/* Filled in by gpu_discover(). */
extern gpu_runtime runtime;

/* Ends the run if the call fails. */
#define GPU_MUST(function, ...)                                                                    \
    gpu_require(runtime.function(__VA_ARGS__), runtime.platform->prefix, #function)
void gpu_require(gpu_result result, const char *prefix, const char *function);

/* Loads the first runtime that finds GPUs, and lists them. A later call gives the same answer. */
bool gpu_discover(session *run, model_error *why_not);

/* Sets the probe's largest size to `wanted_bytes`, lowered until two such buffers fit on every GPU.
 * If a size from --max-bytes does not fit, it returns PROBE_BLOCKED. All ranks call it together. */
readiness gpu_fit_buffers(session *run, probe_id id, int64_t wanted_bytes, model_error *why_not);

#endif
