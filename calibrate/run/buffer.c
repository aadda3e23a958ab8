#include "run/buffer.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/watchdog.h"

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

buffer buffer_on_host(int64_t bytes)
{
    void *data = NULL;
    if (posix_memalign(&data, (size_t)sysconf(_SC_PAGESIZE), (size_t)bytes) != 0)
        run_fail("too little host memory for a buffer of %s; lower --max-bytes",
                 bytes_text((double)bytes).text);
    return (buffer){data, .bytes = bytes};
}

buffer buffer_on_gpu(const gpu_memory *memory, int gpu, int64_t bytes)
{
    void *data = memory->allocate(gpu, (size_t)bytes);
    if (!data)
        run_fail("too little free memory on GPU %d for a buffer of %s; lower --max-bytes, or stop "
                 "the processes that use it",
                 gpu, bytes_text((double)bytes).text);
    return (buffer){data, bytes, memory, gpu};
}

void buffer_free(buffer *self)
{
    if (self->memory)
        self->memory->release(self->gpu, self->values);
    else
        free(self->values);
    *self = (buffer){0};
}

buffer buffer_part(const buffer *whole, int64_t offset_bytes, int64_t bytes)
{
    return (buffer){whole->values + offset_bytes / (int64_t)sizeof(float), bytes, whole->memory,
                    whole->gpu};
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

/* Copies to or from host memory. `part` only says whether a GPU is involved, and which. */
static void copy(buffer part, void *to, const void *from, size_t bytes)
{
    if (part.memory)
        part.memory->copy(part.gpu, to, from, bytes);
    else
        memcpy(to, from, bytes);
}

void buffer_fill(buffer part, pattern content)
{
    float *chunk = first_chunk(part.bytes, content);
    for (int64_t done = 0; done < part.bytes; done += CHUNK_BYTES)
        copy(part, (char *)part.values + done, chunk, (size_t)MIN(part.bytes - done, CHUNK_BYTES));
    free(chunk);
}

void buffer_clear(buffer part)
{
    if (part.memory)
        part.memory->zero(part.gpu, part.values, (size_t)part.bytes);
    else
        memset(part.values, 0, (size_t)part.bytes);
}

bool buffer_holds(buffer part, pattern content)
{
    char *expected = (char *)first_chunk(part.bytes, content);
    char *found = allocate((size_t)MIN(part.bytes, CHUNK_BYTES) + 1, 1);
    bool holds = true;
    for (int64_t done = 0; holds && done < part.bytes; done += CHUNK_BYTES) {
        size_t bytes = (size_t)MIN(part.bytes - done, CHUNK_BYTES);
        copy(part, found, (const char *)part.values + done, bytes);
        holds = memcmp(found, expected, bytes) == 0;
    }
    free(expected);
    free(found);
    return holds;
}
