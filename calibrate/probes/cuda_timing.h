/* Timing work on a GPU with CUDA's events. */
#ifndef CALIBRATE_CUDA_TIMING_H
#define CALIBRATE_CUDA_TIMING_H

#include "probes/cuda_library.h"

/* A stream, and events that time the work on it. */
typedef struct timed_stream {
    int gpu;
    cudaStream_t stream;
    cudaEvent_t start;
    cudaEvent_t stop;
} timed_stream;

timed_stream timed_stream_open(int gpu);
void timed_stream_close(timed_stream *self);

/* These make its GPU the current one. The second waits for the work. */
void timed_stream_start(const timed_stream *self);
double timed_stream_stop_s(const timed_stream *self);

/* From the launch of one empty kernel to the next; NaN if the driver cannot compile one. */
double cuda_launch_latency_s(int gpu, double allowance_s);

#endif
