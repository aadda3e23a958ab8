/* Held-out predictions: those of timings that a fit did not see. They give its error, and the
 * parameters of an interval that covers 80% of such timings. */
#ifndef CALIBRATE_HELD_OUT_H
#define CALIBRATE_HELD_OUT_H

#include "measure/check/samples.h"
#include "measure/timings/score.h"

#define INTERVAL_COVERAGE 0.8

/* The parameters of the interval. A calibration fits those before WIDTH_REACH. */
enum {
    WIDTH_LATENCY,
    WIDTH_TRANSFER,
    WIDTH_NETWORK,
    WIDTH_LOW,
    WIDTH_NETWORK_LOW,
    WIDTH_REACH,
    WIDTH_EXTRAPOLATED,
    WIDTH_SPECIFICATION,
    WIDTH_COUNT
};
extern const char *const width_keys[WIDTH_COUNT]; /* in the library, or in a kernel */

/* A 0 leaves that parameter as each system has it. */
typedef struct interval_widths {
    double of[WIDTH_COUNT];
} interval_widths;

/* Timings of one kernel, and the fitted system that is to predict them. It owns both. */
typedef struct held_out {
    model_system *system; /* may be NULL if there are no samples */
    sample_span samples;
} held_out;

typedef struct held_out_list {
    held_out *parts;
    size_t count;
} held_out_list;

/* Of `count` empty parts. */
held_out_list held_out_create(size_t count);
void held_out_free(held_out_list list);

/* Runs `job` for each fold of a cross-validation, on all the processor's cores. */
typedef void fold_job(size_t fold, void *context);
void for_each_fold(size_t fold_count, fold_job *job, void *context);

/* The caller frees the score. */
score *held_out_score(held_out_list list, interval_widths widths);

/* The widths with the best interval score, scaled to hold 80% of the timings at each evidence
 * level. `seen`, which may be empty, has those that the fit saw: a system that is called measured
 * must cover its own timings too. `fitted` has a bit for each width to fit; the others are 0. */
interval_widths interval_fit(held_out_list unseen, held_out_list seen, unsigned fitted);

#endif
