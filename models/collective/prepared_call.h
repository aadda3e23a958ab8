/* A call with all worked out that does not depend on the size, for a group that is asked about many
 * sizes. It only saves time: its answers have the same bits as those of predict(). */
#ifndef MODELS_COLLECTIVE_PREPARED_CALL_H
#define MODELS_COLLECTIVE_PREPARED_CALL_H

#include "correction.h"

/* A band is an octave of sizes. The first also has all smaller sizes, and the last all larger. */
enum {
    FIRST_BAND_OCTAVE = 12,
    SIZE_BANDS = 21
};

typedef struct prepared_call {
    interval interval;
    time_bounds at_least_bytes; /* the bounds at the two ends of the sizes that were timed */
    time_bounds at_most_bytes;
    const correction_blend *blend; /* NULL if no correction applies */
    uint64_t rivals[SIZE_BANDS];   /* a bit for each curve that may set the time or an end there */
    uint64_t schemes; /* with a correction, the kernel's curves: the bands leave them out */
    int curve_count;
    cost_curve curves[]; /* of the candidates that can run, in order; the blend follows them */
} prepared_call;

size_t prepared_call_size_bytes(const collective *call, const candidate_costs *all);

/* `built` has room for prepared_call_size_bytes(). */
void prepared_call_build(prepared_call *built, const collective *call, const candidate_costs *all);

/* As predict_costed(), for 1 <= bytes <= MODEL_MAX_BYTES. With a correction, it sets nothing and
 * returns false at the few sizes where the bands cannot tell: where the mapped size is beyond them,
 * or the line rate lets another candidate overtake the cheapest. */
bool prepared_call_predict(const prepared_call *self, int64_t bytes, model_prediction *prediction);

#endif
