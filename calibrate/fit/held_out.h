/* Held-out predictions: those of timings that a fit did not see. They give its error, and the
 * parameters of an interval that covers 80% of such timings. */
#ifndef CALIBRATE_HELD_OUT_H
#define CALIBRATE_HELD_OUT_H

#include "fit/evidence_record.h"
#include "measure/timings/score.h"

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

typedef struct held_out {
    measurement timing;
    double time_s;        /* predicted */
    model_system *system; /* that predicted it, with the evidence that the fit had */
} held_out;

/* Starts as all zeros. It owns the systems, each of which is shared by a run of items. */
typedef struct held_out_list {
    held_out *items;
    size_t count;
} held_out_list;

/* Adds `system`'s prediction of each sample, all of one kernel. `evidence` is that of the timings
 * which the fit saw; if it is NULL, every sample counts as measured. */
void held_out_add(held_out_list *list, const model_system *system, const evidence_record *evidence,
                  sample_span samples);

/* The items that timed one kernel. They borrow their systems, so the caller frees only `items`. */
held_out_list held_out_of_kernel(const held_out_list *list, model_kernel kernel);

/* Empties `from`. */
void held_out_move(held_out_list *to, held_out_list *from);
void held_out_clear(held_out_list *list);

/* Each item's prediction with these widths, in an array that the caller frees. */
model_prediction *held_out_predict(const held_out_list *list, interval_widths widths);

/* The caller frees the score. */
score *held_out_score(const held_out_list *list, interval_widths widths);

#endif
