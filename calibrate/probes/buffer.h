/* Buffers of floats in host or GPU memory, and the test pattern that verifies a transfer. */
#ifndef CALIBRATE_BUFFER_H
#define CALIBRATE_BUFFER_H

#include "run/timing.h"

/* Where a buffer is, if not on the GPU of some number. */
enum {
    ON_HOST = -1,
    PINNED_ON_HOST = -2
};

typedef struct buffer {
    float *values;
    int64_t bytes;
    int place; /* a GPU's number, ON_HOST or PINNED_ON_HOST */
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

/* Ends the run if there is too little memory. */
buffer buffer_allocate(int place, int64_t bytes);

/* A buffer of all zeros is allowed. */
void buffer_free(buffer *self);

/* A view into `whole`. The view owns no memory, so do not free it. */
buffer buffer_part(const buffer *whole, int64_t offset_bytes, int64_t bytes);

void buffer_fill(buffer part, pattern content);

/* Clears the part, or returns whether it holds the pattern. */
bool buffer_visit(buffer part, pattern expected, target_action action);

#endif
