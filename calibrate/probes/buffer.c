#include "probes/buffer.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "probes/gpu_runtime.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    PERIOD = 251, /* of the test pattern, in elements; a prime, so shifted data does not match */
    /* Buffers are filled and checked in chunks of whole periods, so all chunks are equal. */
    CHUNK_BYTES = PERIOD * sizeof(float) * 4096
};

pattern pattern_of_rank(int rank, int64_t first)
{
    return (pattern){first, 1, (float)(rank % PERIOD + 1)};
}

pattern pattern_of_sum(int ranks, int64_t first)
{
    pattern sum = {first, (float)ranks, 0};
    for (int rank = 0; rank < ranks; rank++)
        sum.offset += pattern_of_rank(rank, 0).offset;
    return sum;
}

buffer buffer_allocate(int place, int64_t bytes)
{
    void *data = NULL;
    short_text size = bytes_text((double)bytes);
    if (place == ON_HOST) {
        if (posix_memalign(&data, (size_t)sysconf(_SC_PAGESIZE), (size_t)bytes) != 0)
            run_fail("too little host memory for a buffer of %s; lower --max-bytes", size.text);
    } else if (place == PINNED_ON_HOST) {
        if (runtime.HostAlloc(&data, (size_t)bytes, GPU_HOST_ALLOC_DEFAULT) != GPU_SUCCESS)
            run_fail("cannot pin %s of host memory; lower --max-bytes, or give the job more memory",
                     size.text);
    } else {
        GPU_MUST(SetDevice, place);
        gpu_result result = runtime.Malloc(&data, (size_t)bytes);
        if (result == GPU_OUT_OF_MEMORY)
            run_fail("too little free memory on GPU %d for a buffer of %s; lower --max-bytes, or "
                     "stop the processes that use it",
                     place, size.text);
        gpu_require(result, "Malloc");
    }
    return (buffer){data, bytes, place};
}

void buffer_free(buffer *self)
{
    if (self->place == ON_HOST) {
        free(self->values);
    } else if (self->place == PINNED_ON_HOST) {
        GPU_MUST(FreeHost, self->values);
    } else if (self->values) {
        GPU_MUST(SetDevice, self->place);
        GPU_MUST(Free, self->values);
    }
    *self = (buffer){0};
}

buffer buffer_part(const buffer *whole, int64_t offset_bytes, int64_t bytes)
{
    return (buffer){whole->values + offset_bytes / (int64_t)sizeof(float), bytes, whole->place};
}

/* The first chunk of the pattern, in host memory that the caller frees. */
static float *first_chunk(int64_t bytes, pattern content)
{
    int64_t count = MIN(bytes, CHUNK_BYTES) / (int64_t)sizeof(float);
    float *values = allocate((size_t)count + 1, sizeof(float));
    for (int64_t i = 0; i < count; i++)
        values[i] = i >= PERIOD
                        ? values[i - PERIOD]
                        : content.scale * (float)((content.first + i) % PERIOD) + content.offset;
    return values;
}

/* Copies between host memory and `place`, in either direction. */
static void copy(int place, void *to, const void *from, int64_t bytes)
{
    if (place < 0) {
        memcpy(to, from, (size_t)bytes);
        return;
    }
    GPU_MUST(SetDevice, place);
    GPU_MUST(Memcpy, to, from, (size_t)bytes, GPU_COPY_DEFAULT);
    /* A copy from pageable memory, like a memset, may return before the GPU has the bytes. */
    gpu_require(runtime.DeviceSynchronize(), "DeviceSynchronize");
}

void buffer_fill(buffer part, pattern content)
{
    float *chunk = first_chunk(part.bytes, content);
    for (int64_t done = 0; done < part.bytes; done += CHUNK_BYTES)
        copy(part.place, (char *)part.values + done, chunk, MIN(part.bytes - done, CHUNK_BYTES));
    free(chunk);
}

static void clear(buffer part)
{
    if (part.place < 0) {
        memset(part.values, 0, (size_t)part.bytes);
        return;
    }
    GPU_MUST(SetDevice, part.place);
    GPU_MUST(Memset, part.values, 0, (size_t)part.bytes);
    gpu_require(runtime.DeviceSynchronize(), "DeviceSynchronize");
}

bool buffer_visit(buffer part, pattern expected, target_action action)
{
    if (action == CLEAR_TARGETS) {
        clear(part);
        return true;
    }
    char *chunk = (char *)first_chunk(part.bytes, expected);
    char *found = allocate((size_t)MIN(part.bytes, CHUNK_BYTES) + 1, 1);
    bool holds = true;
    for (int64_t done = 0; holds && done < part.bytes; done += CHUNK_BYTES) {
        int64_t bytes = MIN(part.bytes - done, CHUNK_BYTES);
        copy(part.place, found, (const char *)part.values + done, bytes);
        holds = memcmp(found, chunk, (size_t)bytes) == 0;
    }
    free(chunk);
    free(found);
    return holds;
}
