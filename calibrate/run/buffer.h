/* Buffers of floats in host or GPU memory, and the test pattern that verifies a transfer. */
#ifndef CALIBRATE_BUFFER_H
#define CALIBRATE_BUFFER_H

#include "run/machine.h"

typedef struct buffer {
    float *values;
    int64_t bytes;
    const gpu_memory *memory; /* NULL for host memory */
    int gpu;                  /* the CUDA device number, if `memory` is set */
} buffer;

/* Element i is scale * ((first + i) mod 251) + offset, a small integer that is never 0. */
typedef struct pattern {
    int64_t first;
    float scale;
    float offset;
} pattern;

/* The pattern that a rank sends, and its sum over all ranks, from element `first` on. */
pattern pattern_of_rank(int rank, int64_t first);
pattern pattern_of_sum(int ranks, int64_t first);

/* Both allocators end the run if there is too little memory. */
buffer buffer_on_host(int64_t bytes);
buffer buffer_on_gpu(const gpu_memory *memory, int gpu, int64_t bytes);
void buffer_free(buffer *self);

/* A view into `whole`. The view owns no memory, so do not free it. */
buffer buffer_part(const buffer *whole, int64_t offset_bytes, int64_t bytes);

void buffer_fill(buffer part, pattern content);
void buffer_clear(buffer part);
bool buffer_holds(buffer part, pattern content);

#endif
