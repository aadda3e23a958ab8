/* A group's interval with all worked out that can be, for a group that is asked about many sizes.
 * It only saves time: the answer is that of trying every candidate. */
#ifndef MODELS_COLLECTIVE_PREPARED_INTERVAL_H
#define MODELS_COLLECTIVE_PREPARED_INTERVAL_H

#include "correction.h"

/* A band is an octave of sizes. The first also has all smaller sizes, and the last all larger. */
enum {
    FIRST_BAND_OCTAVE = 12,
    SIZE_BANDS = 21
};

typedef struct prepared_interval {
    interval interval;
    uint64_t rivals[SIZE_BANDS]; /* a bit for each candidate that may set an end in that band */
    uint64_t schemes; /* on a calibrated system, the kernel's curves: the bands leave them out */
    time_bounds at_least_bytes;
    time_bounds at_most_bytes;
} prepared_interval;

/* `curves` are those of `all`. */
void prepared_interval_build(prepared_interval *built, const collective *call,
                             const cost_curve *curves, int count, const candidate_costs *all);

/* The cheapest of some curves at one size, and their bounds. */
typedef struct best_of_rivals {
    cheapest_cost cheapest;
    time_bounds bounds;
} best_of_rivals;

static inline best_of_rivals best_among(const interval *widths, const cost_curve *curves,
                                        uint64_t rivals, double bytes)
{
    best_of_rivals best = {{0, INFINITY}, NO_BOUNDS};
    for (; rivals; rivals &= rivals - 1) {
        int index = __builtin_ctzll(rivals);
        best.bounds = lower_bounds(best.bounds, cost_bounds(widths, &curves[index].cost, bytes));
        offer_cost(&best.cheapest, index, &curves[index].cost, bytes);
    }
    return best;
}

static inline uint64_t rivals_at(const prepared_interval *self, int64_t bytes)
{
    int octave = log2_down(bytes | 1 << FIRST_BAND_OCTAVE);
    return self->rivals[min_int(octave - FIRST_BAND_OCTAVE, SIZE_BANDS - 1)];
}

static inline void set_interval(const prepared_interval *self, double bytes, best_of_rivals best,
                                model_prediction *prediction)
{
    if (!is_within(bytes, self->interval.timed_bytes))
        best.bounds = interval_widen(
            &self->interval, bytes,
            bytes < self->interval.timed_bytes.least ? &self->at_least_bytes : &self->at_most_bytes,
            best.bounds);
    interval_predict(&self->interval, bytes, best.cheapest.time_s, best.bounds, prediction);
}

/* Sets the interval and the evidence, and returns the cheapest of the curves that it was built
 * from. For 1 <= bytes <= MODEL_MAX_BYTES, where no correction applies. */
static inline cheapest_cost prepared_interval_predict(const prepared_interval *self,
                                                      const cost_curve *curves, int64_t bytes,
                                                      model_prediction *prediction)
{
    best_of_rivals best =
        best_among(&self->interval, curves, rivals_at(self, bytes), (double)bytes);
    set_interval(self, (double)bytes, best, prediction);
    return best.cheapest;
}

/* The whole prediction where one does. It sets nothing and returns false if the bands cannot tell:
 * where the mapped size is beyond them, or the line rate lets another overtake the cheapest. */
bool prepared_corrected_predict(const prepared_interval *self, const cost_curve *curves,
                                remapping mapped, double bytes, model_prediction *prediction);

#endif
