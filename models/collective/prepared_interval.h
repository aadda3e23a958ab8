/* A group's interval with all worked out that can be, for a group that is asked about many sizes.
 * It only saves time: the answer is that of trying every candidate. */
#ifndef MODELS_COLLECTIVE_PREPARED_INTERVAL_H
#define MODELS_COLLECTIVE_PREPARED_INTERVAL_H

#include "cost_curve.h"
#include "interval.h"

/* A band is an octave of sizes. The first also has all smaller sizes, and the last all larger. */
enum {
    FIRST_BAND_OCTAVE = 12,
    SIZE_BANDS = 21
};

typedef struct prepared_interval {
    interval interval;
    uint64_t rivals[SIZE_BANDS]; /* a bit for each candidate that may set an end in that band */
    time_bounds at_least_bytes;
    time_bounds at_most_bytes;
} prepared_interval;

_Static_assert(MAX_CANDIDATES <= 64, "each candidate has a bit");

/* `all` receives the costs of the curves. */
void prepared_interval_build(prepared_interval *built, const collective *call,
                             const cost_curve *curves, int count, candidate_costs *all);

/* Sets the interval and the evidence, and returns the cheapest of the curves that it was built
 * from. For 1 <= bytes <= MODEL_MAX_BYTES. */
static inline cheapest_cost prepared_interval_predict(const prepared_interval *self,
                                                      const cost_curve *curves, int64_t whole_bytes,
                                                      model_prediction *prediction)
{
    int octave = 63 - __builtin_clzll((uint64_t)whole_bytes | 1U << FIRST_BAND_OCTAVE);
    uint64_t rivals = self->rivals[min_int(octave - FIRST_BAND_OCTAVE, SIZE_BANDS - 1)];
    double bytes = (double)whole_bytes;
    time_bounds here = NO_BOUNDS;
    for (; rivals; rivals &= rivals - 1) {
        int index = __builtin_ctzll(rivals);
        offer_bounds(&here, &self->interval, index, &curves[index].cost, bytes);
    }
    if (!is_within(bytes, self->interval.timed_bytes))
        here = interval_widen(&self->interval, bytes,
                              bytes < self->interval.timed_bytes.least ? &self->at_least_bytes
                                                                       : &self->at_most_bytes,
                              here);
    interval_predict(&self->interval, bytes, &here, prediction);
    return here.cheapest;
}

#endif
