/* Timing work on a GPU with its runtime's events. */
#ifndef CALIBRATE_GPU_TIMING_H
#define CALIBRATE_GPU_TIMING_H

#include "probes/gpu_runtime.h"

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
