/* The library's corrected time on one group, as two tables: the straight pieces of the mapped size,
 * and the cheapest candidate at each mapped size. It only saves time: as closely as an envelope
 * can, it gives the answer of blending the curves and trying every candidate. */
#ifndef MODELS_COLLECTIVE_PREPARED_CORRECTION_H
#define MODELS_COLLECTIVE_PREPARED_CORRECTION_H

#include "envelope.h"
#include "prepared_call.h"

enum {
    MAX_MAPPED_PIECES = 256
};

/* The sizes after the last piece's and up to `last_bytes`. */
typedef struct mapped_piece {
    int64_t last_bytes;
    double from_bytes;
    double from_mapped_bytes;
    double to_mapped_bytes;
    double slope;
} mapped_piece;

typedef struct prepared_correction {
    const candidate_costs *all;
    const prepared_call *call;
    double scale;                            /* a copy of the blend's, which saves a load */
    int64_t most_bytes;                      /* of the pieces for which there was room */
    unsigned char first_piece[SIZE_OCTAVES]; /* indexed by floor(log2(bytes)) */
    mapped_piece pieces[MAX_MAPPED_PIECES];
    double most_mapped_bytes; /* of the envelope; 0 if there was no room for it */
    envelope cheapest;        /* over the mapped size */
} prepared_correction;

/* `call` has a blend, and was prepared from `all`. Both must outlive `built`. */
void prepared_correction_build(prepared_correction *built, const prepared_call *call,
                               const candidate_costs *all);

/* correction_remap() to within rounding, for 1 <= bytes <= MODEL_MAX_BYTES. */
static inline remapping prepared_remap(const prepared_correction *self, int64_t bytes)
{
    if (bytes > self->most_bytes)
        return correction_remap(self->call->blend, (double)bytes);
    const mapped_piece *piece = &self->pieces[self->first_piece[log2_down(bytes)]];
    while (bytes > piece->last_bytes)
        piece++;
    double mapped_bytes =
        piece->from_mapped_bytes + piece->slope * ((double)bytes - piece->from_bytes);
    /* Rounding must not take it above the start of the next piece. */
    return (remapping){self->scale, min(mapped_bytes, piece->to_mapped_bytes)};
}

static inline double prepared_correction_time_s(const prepared_correction *self,
                                                int64_t whole_bytes)
{
    double bytes = (double)whole_bytes;
    remapping mapped = prepared_remap(self, whole_bytes);
    if (mapped.bytes >= 1 && mapped.bytes < self->most_mapped_bytes) {
        const size_range *won = envelope_range(&self->cheapest, (int64_t)mapped.bytes);
        double time_s =
            max(remapped_time_s(&won->cost, mapped), bytes * self->all->line_s_per_byte);
        /* Another may win between the last whole size of a range and the next, or by sending less
         * where the line rate holds this one back. */
        if ((int64_t)mapped.bytes < won->last_bytes &&
            bytes * won->winner->line_s_per_byte <= time_s)
            return time_s;
    }
    return corrected_cheapest(self->all, mapped, bytes).time_s;
}

#endif
