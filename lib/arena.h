/* One owner for the memory that reading a file takes. Nothing is freed before the whole arena. */
#ifndef LIB_ARENA_H
#define LIB_ARENA_H

#include <flitwise/model.h>

/* Starts as all zeros. */
typedef struct arena {
    struct arena_block *newest;
    bool out_of_memory; /* stays set, so that the owner need check only once, at the end */
} arena;

/* Zeroed memory, or else NULL with the cause in `error`. */
void *arena_allocate(arena *memory, size_t size_bytes, model_error *error);

/* A copy of `text`; "" if memory ran out. */
const char *arena_text(arena *memory, const char *text);

/* A text that is written piece by piece. Starts as {.text = ""}. */
typedef struct growing_text {
    char *text;
    size_t length;
    size_t capacity;
} growing_text;

void arena_append(arena *memory, growing_text *whole, const char *piece);

/* Records that memory ran out, in this arena or elsewhere. Returns false. */
bool arena_exhausted(arena *memory, model_error *error);

/* A new arena that keeps all that `memory` now holds alive. Threads may share one arena at once. */
arena arena_share(const arena *memory);

void arena_free(arena *memory);

#endif
