/* Held-out predictions: those of timings that a fit did not see. They give its error, and the
 * widths of an interval that covers 80% of such timings. */
#ifndef CALIBRATE_HELD_OUT_H
#define CALIBRATE_HELD_OUT_H

#include "measure/check/samples.h"
#include "measure/timings/score.h"

typedef struct interval_widths {
    double of[WIDTH_COUNT];
} interval_widths;

typedef struct held_out {
    measurement timing;
    double time_s;                     /* predicted */
    double line_s;                     /* at the links' line rate; the interval ends there */
    double sensitivities[WIDTH_COUNT]; /* high_s / time_s - 1 is the sum of each times its width */
} held_out;

/* Starts as all zeros. */
typedef struct held_out_list {
    held_out *items;
    size_t count;
} held_out_list;

/* Adds `system`'s prediction of each sample. The interval depends on the system's `evidence.basis`,
 * which the library downgrades when a fit changes a link. So the basis is taken from
 * `evidence_from`; if that is NULL, every sample counts as measured. */
void held_out_add(held_out_list *list, const model_system *system,
                  const model_system *evidence_from, sample_span samples);

/* Empties `from`. */
void held_out_move(held_out_list *to, held_out_list *from);

/* The widths whose interval holds 80% of the timings, with the best interval score. */
interval_widths held_out_fit_widths(const held_out_list *list);

/* The caller frees the score. */
score *held_out_score(const held_out_list *list, interval_widths widths);

#endif
