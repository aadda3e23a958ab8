/* A test double of the CUDA Runtime, the driver and NCCL, with 8 GPUs. It moves real bytes, refuses
 * calls that the real libraries would, and takes planted times on a clock of its own.
 *
 * GPU_DOUBLE_SYSTEM names the system whose predictions are planted; dgx-h100 by default.
 * GPU_DOUBLE_FAULT names one of the faults that the sources ask has_fault() about. As FAULT@node2,
 * it strikes only that node.
 * GPU_DOUBLE_CLIQUES makes the nodes those of GB200 racks. It has a digit for each of node0, node1,
 * ..., which is its rack's clique ID. */
#ifndef TESTS_GPU_DOUBLE_H
#define TESTS_GPU_DOUBLE_H

#include "gpu_double/planted.h"

#include <cuda_runtime_api.h>
#include <flitwise/model.h>

bool has_fault(const char *name);
int gpu_count(void);
int current_gpu(void);

/* The clique ID of this node's rack; -1 if it is in none. */
int own_clique(void);

/* The time of a collective under NCCL_ALGO and NCCL_PROTO; NaN if NCCL refuses it. */
double tuned_time_s(model_query query);
const char *nccl_parameter(const char *name); /* NULL if it is unset */

/* The calling thread's time. If the double is preloaded, CLOCK_MONOTONIC_RAW reads it too. */
extern _Thread_local double now_s;

/* With the system's own library, or on bare links. The time is NaN if a forced choice cannot run.
 */
model_prediction planted(model_query query, bool on_bare_links);

/* The bytes behind a range of that GPU's memory; NULL if no allocation holds all of it. */
void *device_bytes(int gpu, const void *address, size_t bytes);

/* A GPU's memory as a DMA-BUF describes it. */
typedef struct exported_memory {
    char *bytes;
    uint64_t offset; /* of those within the DMA-BUF */
    size_t size;
    bool maps_pcie;
} exported_memory;

/* The descriptor can be read once. */
int dmabuf_open(exported_memory memory);
bool dmabuf_read(int descriptor, exported_memory *memory);

struct CUstream_st {
    int gpu;
    double done_s; /* when its work so far will have finished */
    bool hangs;
    const void *last_target; /* of a copy since the last event, which need not be made again */

    /* Moves a collective's bytes, when the stream is next asked about. */
    void (*finish)(void *context);
    void *context;
};

/* Queues work, which costs the calling thread its launch. */
void stream_add_work(cudaStream_t stream, double duration_s);

#endif
