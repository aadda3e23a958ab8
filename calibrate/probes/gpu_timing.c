#include "probes/gpu_timing.h"

timed_stream timed_stream_open(int gpu)
{
    timed_stream self = {.gpu = gpu};
    GPU_MUST(SetDevice, gpu);
    GPU_MUST(StreamCreateWithFlags, &self.stream, GPU_STREAM_NON_BLOCKING);
    GPU_MUST(EventCreate, &self.start);
    GPU_MUST(EventCreate, &self.stop);
    return self;
}

void timed_stream_close(timed_stream *self)
{
    GPU_MUST(SetDevice, self->gpu);
    GPU_MUST(EventDestroy, self->start);
    GPU_MUST(EventDestroy, self->stop);
    GPU_MUST(StreamDestroy, self->stream);
}

void timed_stream_start(const timed_stream *self)
{
    GPU_MUST(SetDevice, self->gpu);
    GPU_MUST(EventRecord, self->start, self->stream);
}

double timed_stream_stop_s(const timed_stream *self)
{
    float time_ms = 0;
    GPU_MUST(SetDevice, self->gpu);
    GPU_MUST(EventRecord, self->stop, self->stream);
    GPU_MUST(EventSynchronize, self->stop);
    GPU_MUST(EventElapsedTime, &time_ms, self->start, self->stop);
    return 1e-3 * time_ms;
}
