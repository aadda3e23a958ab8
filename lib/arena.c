#include "arena.h"

#include "error.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Blocks form a list from the newest to the oldest, and shared arenas have the same tail. */
typedef struct arena_block {
    struct arena_block *older;
    atomic_size_t owners; /* the arenas and blocks that point to it */
    max_align_t contents[];
} arena_block;

bool arena_exhausted(arena *memory, model_error *error)
{
    memory->out_of_memory = true;
    return error_set(error, "out of memory");
}

void *arena_allocate(arena *memory, size_t size_bytes, model_error *error)
{
    arena_block *block = malloc(sizeof *block + size_bytes);
    if (!block) {
        arena_exhausted(memory, error);
        return NULL;
    }
    block->older = memory->newest;
    atomic_init(&block->owners, 1);
    memory->newest = block;
    return memset(block->contents, 0, size_bytes);
}

const char *arena_text(arena *memory, const char *text)
{
    char *copy = arena_allocate(memory, strlen(text) + 1, NULL);
    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

void arena_append(arena *memory, growing_text *whole, const char *piece)
{
    size_t length = whole->length + strlen(piece);
    if (length >= whole->capacity) {
        size_t capacity = 2 * length + 16;
        char *larger = arena_allocate(memory, capacity, NULL);
        if (!larger)
            return;
        whole->text = memcpy(larger, whole->text, whole->length);
        whole->capacity = capacity;
    }
    stpcpy(whole->text + whole->length, piece);
    whole->length = length;
}

arena arena_share(const arena *memory)
{
    if (memory->newest)
        atomic_fetch_add(&memory->newest->owners, 1);
    return *memory;
}

void arena_free(arena *memory)
{
    while (memory->newest && atomic_fetch_sub(&memory->newest->owners, 1) == 1) {
        arena_block *block = memory->newest;
        memory->newest = block->older;
        free(block);
    }
}
