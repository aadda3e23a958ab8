/* Which cost curve sets the time over which sizes: the cheapest curve of the slowest sibling. */
#ifndef MODELS_COLLECTIVE_ENVELOPE_H
#define MODELS_COLLECTIVE_ENVELOPE_H

#include "cost_curve.h"

enum {
    ENVELOPE_MAX_RANGES = 64,
    SIZE_OCTAVES = 51
};

/* The sizes after the last range's and up to `last_bytes`. */
typedef struct size_range {
    int64_t last_bytes;
    const cost_curve *winner;
    alpha_beta cost; /* a copy of its cost, which saves a load */
} size_range;

typedef struct envelope {
    unsigned char first_range[SIZE_OCTAVES]; /* indexed by floor(log2(bytes)) */
    size_range ranges[ENVELOPE_MAX_RANGES];
} envelope;

/* There is at least one sibling, and each has a curve. The curves must outlive `built`.
 * False if the winner changes too often for the table. */
bool envelope_build(envelope *built, const curve_list *siblings, int sibling_count);

/* For 1 <= bytes <= MODEL_MAX_BYTES. */
static inline const size_range *envelope_range(const envelope *table, int64_t bytes)
{
    const size_range *found = &table->ranges[table->first_range[log2_down(bytes)]];
    while (bytes > found->last_bytes)
        found++;
    return found;
}

#endif
