#include "run/buffer.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/watchdog.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PERIOD = 251,
    /* Both are multiples of the period, so every block or chunk of a buffer is the same. */
    BLOCK_BYTES = 16 * PERIOD * sizeof(float),
    CHUNK_BYTES = 256 * BLOCK_BYTES /* copied to or from a GPU at once */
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
                 "the processes that nvidia-smi shows on it",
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

static size_t min_bytes(int64_t bytes, int64_t limit_bytes)
{
    return (size_t)(bytes < limit_bytes ? bytes : limit_bytes);
}

static void write_pattern(float *values, size_t bytes, pattern content)
{
    for (size_t i = 0; i < bytes / sizeof(float); i++)
        values[i] = i >= PERIOD ? values[i - PERIOD]
                                : content.scale * (float)((content.first + (int64_t)i) % PERIOD) +
                                      content.offset;
}

void buffer_fill(buffer part, pattern content)
{
    if (!part.memory) {
        write_pattern(part.values, (size_t)part.bytes, content);
        return;
    }
    float *chunk = must_have(malloc(min_bytes(part.bytes, CHUNK_BYTES)));
    write_pattern(chunk, min_bytes(part.bytes, CHUNK_BYTES), content);
    for (int64_t done = 0; done < part.bytes; done += CHUNK_BYTES)
        part.memory->copy(part.gpu, (char *)part.values + done, chunk,
                          min_bytes(part.bytes - done, CHUNK_BYTES));
    free(chunk);
}

void buffer_clear(buffer part)
{
    if (part.memory)
        part.memory->zero(part.gpu, part.values, (size_t)part.bytes);
    else
        memset(part.values, 0, (size_t)part.bytes);
}

static bool host_holds(const void *data, int64_t bytes, pattern content)
{
    float block[BLOCK_BYTES / sizeof(float)];
    write_pattern(block, min_bytes(bytes, BLOCK_BYTES), content);
    for (int64_t done = 0; done < bytes; done += BLOCK_BYTES)
        if (memcmp((const char *)data + done, (const char *)block,
                   min_bytes(bytes - done, BLOCK_BYTES)) != 0)
            return false;
    return true;
}

bool buffer_holds(buffer part, pattern content)
{
    if (!part.memory)
        return host_holds(part.values, part.bytes, content);
    void *chunk = must_have(malloc(min_bytes(part.bytes, CHUNK_BYTES)));
    bool holds = true;
    for (int64_t done = 0; holds && done < part.bytes; done += CHUNK_BYTES) {
        size_t bytes = min_bytes(part.bytes - done, CHUNK_BYTES);
        part.memory->copy(part.gpu, chunk, (const char *)part.values + done, bytes);
        holds = host_holds(chunk, (int64_t)bytes, content);
    }
    free(chunk);
    return holds;
}
