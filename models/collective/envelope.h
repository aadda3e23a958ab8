/* Which of some curves is cheapest, over which sizes. */
#ifndef MODELS_ENVELOPE_H
#define MODELS_ENVELOPE_H

#include "curve.h"

#include <stdint.h>

enum {
    ENVELOPE_MAX_PIECES = 64,
    SIZE_OCTAVES = 51
};

typedef struct piece {
    int64_t last_bytes;
    int winner;
    curve cost;
} piece;

typedef struct envelope {
    unsigned char first_piece[SIZE_OCTAVES]; /* by floor(log2(bytes)) */
    piece pieces[ENVELOPE_MAX_PIECES];
} envelope;

/* A piece's `winner` is its curve's label. */
void envelope_build(envelope *built, const curve *curves, const int *labels, int count);

/* For 1 <= bytes <= MODEL_MAX_BYTES. */
static inline const piece *envelope_piece(const envelope *table, int64_t bytes)
{
    const piece *found = &table->pieces[table->first_piece[63 - __builtin_clzll(bytes)]];
    while (bytes > found->last_bytes)
        found++;
    return found;
}

#endif
