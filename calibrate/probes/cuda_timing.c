#include "probes/cuda_timing.h"

#include "run/timing.h"
#include "run/watchdog.h"

#include <math.h>

/* An empty kernel in PTX, which the driver compiles for any GPU, so the build needs no nvcc. */
static const char empty_kernel[] = ".version 6.0\n"
                                   ".target sm_50\n"
                                   ".address_size 64\n"
                                   ".visible .entry nothing() { ret; }\n";

timed_stream timed_stream_open(int gpu)
{
    timed_stream self = {.gpu = gpu};
    CUDA_MUST(cudaSetDevice, gpu);
    CUDA_MUST(cudaStreamCreateWithFlags, &self.stream, cudaStreamNonBlocking);
    CUDA_MUST(cudaEventCreate, &self.start);
    CUDA_MUST(cudaEventCreate, &self.stop);
    return self;
}

void timed_stream_close(timed_stream *self)
{
    CUDA_MUST(cudaSetDevice, self->gpu);
    CUDA_MUST(cudaEventDestroy, self->start);
    CUDA_MUST(cudaEventDestroy, self->stop);
    CUDA_MUST(cudaStreamDestroy, self->stream);
}

void timed_stream_start(const timed_stream *self)
{
    CUDA_MUST(cudaSetDevice, self->gpu);
    CUDA_MUST(cudaEventRecord, self->start, self->stream);
}

double timed_stream_stop_s(const timed_stream *self)
{
    float time_ms = 0;
    CUDA_MUST(cudaSetDevice, self->gpu);
    CUDA_MUST(cudaEventRecord, self->stop, self->stream);
    CUDA_MUST(cudaEventSynchronize, self->stop);
    CUDA_MUST(cudaEventElapsedTime, &time_ms, self->start, self->stop);
    return 1e-3 * time_ms;
}

typedef struct launcher {
    timed_stream queue;
    CUfunction kernel;
} launcher;

static double time_launches(void *context, int64_t bytes, int calls)
{
    const launcher *self = context;
    (void)bytes;
    timed_stream_start(&self->queue);
    for (int i = 0; i < calls; i++) {
        CUresult result =
            cuda.cuLaunchKernel(self->kernel, 1, 1, 1, 1, 1, 1, 0, self->queue.stream, NULL, NULL);
        if (result != CUDA_SUCCESS)
            run_fail("cuLaunchKernel failed with error %d; look for Xid errors in dmesg",
                     (int)result);
    }
    return timed_stream_stop_s(&self->queue) / calls;
}

/* Driver API calls use the current context, which timed_stream_open() sets. */
double cuda_launch_latency_s(int gpu, double time_limit_s)
{
    launcher self = {.queue = timed_stream_open(gpu)};
    CUmodule module = NULL;
    double latency_s = NAN;
    if (cuda.cuModuleLoadData(&module, empty_kernel) == CUDA_SUCCESS) {
        benchmark launches = {&self, .time_s = time_launches};
        if (cuda.cuModuleGetFunction(&self.kernel, module, "nothing") == CUDA_SUCCESS)
            latency_s = benchmark_time(team_of_one(), &launches, 0, time_limit_s).time_s;
        cuda.cuModuleUnload(module);
    }
    timed_stream_close(&self.queue);
    return latency_s;
}
