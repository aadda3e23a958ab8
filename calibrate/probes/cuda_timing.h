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

/* Both make the stream's GPU current. Stopping waits for the work, and returns its seconds. */
void timed_stream_start(const timed_stream *self);
double timed_stream_stop_s(const timed_stream *self);

/* The time per launch of an empty kernel, back to back; NaN if the driver cannot compile it. */
double cuda_launch_latency_s(int gpu, double time_limit_s);

#endif
