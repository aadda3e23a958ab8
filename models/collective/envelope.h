/* A prepared group's time as a table over the size. Each range of sizes holds the one formula that
 * sets the time there: that of the slowest sibling's cheapest candidate. */
#ifndef MODELS_COLLECTIVE_ENVELOPE_H
#define MODELS_COLLECTIVE_ENVELOPE_H

#include "prepared_call.h"

enum {
    ENVELOPE_MAX_RANGES = 512,
    SIZE_OCTAVES = 51
};

/* correction_remap() between two of its bends, where it is a straight line. */
typedef struct straight_remapping {
    double scale;
    double from_bytes;
    double from_mapped_bytes;
    double to_mapped_bytes;
    double slope;
} straight_remapping;

/* The sizes after the last range's and up to `last_bytes`. */
typedef struct size_range {
    int64_t last_bytes;
    straight_remapping map;
    alpha_beta cost;
    double line_s_per_byte; /* 0 without a correction, when the cost already keeps to it */
} size_range;

typedef struct envelope {
    int64_t most_bytes;                       /* MODEL_MAX_BYTES, unless the ranges ran out */
    unsigned short first_range[SIZE_OCTAVES]; /* indexed by floor(log2(bytes)) */
    size_range ranges[];
} envelope;

/* `built` has room for ENVELOPE_MAX_RANGES. Returns how many it used. */
int envelope_build(envelope *built, const prepared_call *const *siblings, int sibling_count);

/* Rounding must not take the mapped size above the start of the next straight line. */
static inline double range_unlimited_time_s(const size_range *self, double bytes)
{
    const straight_remapping *map = &self->map;
    double mapped_bytes = map->from_mapped_bytes + map->slope * (bytes - map->from_bytes);
    return remapped_time_s(&self->cost,
                           (remapping){map->scale, min(mapped_bytes, map->to_mapped_bytes)});
}

static inline double range_time_s(const size_range *self, int64_t bytes)
{
    return max(range_unlimited_time_s(self, (double)bytes), (double)bytes * self->line_s_per_byte);
}

/* For 1 <= bytes <= most_bytes. */
static inline double envelope_time_s(const envelope *table, int64_t bytes)
{
    const size_range *found = &table->ranges[table->first_range[log2_down(bytes)]];
    while (bytes > found->last_bytes)
        found++;
    return range_time_s(found, bytes);
}

#endif
