/* Scores predictions against measurements.
 *
 * A timing's error is |predicted / measured - 1|. Errors are averaged within each run and then
 * over runs, so that each run counts once. Runs of one or two timings (of a kernel, by kernel) stay
 * out of that mean, unless there are no others. */
#ifndef MEASURE_SCORE_H
#define MEASURE_SCORE_H

#include "measure/timings/measurement.h"

typedef enum size_band {
    BAND_SMALL, /* up to 128 KiB */
    BAND_MIDDLE,
    BAND_LARGE, /* from 64 MiB */
    BAND_COUNT
} size_band;

size_band size_band_of(int64_t bytes);

typedef enum score_grouping {
    SCORE_OVERALL,
    SCORE_BY_RUN,
    SCORE_BY_SYSTEM,
    SCORE_BY_OP,
    SCORE_BY_BAND,
    SCORE_BY_EVIDENCE,
    SCORE_BY_KERNEL,
    SCORE_GROUPING_COUNT
} score_grouping;
extern const char *const grouping_words[SCORE_GROUPING_COUNT];

/* Errors are fractions, and NaN where there is no timing. */
typedef struct score_summary {
    const char *name; /* lasts as long as the score */
    size_t timings;
    size_t runs; /* the number of runs with three timings or more */
    double mean_error;
    double band_error[BAND_COUNT];
    double many_nodes_error;     /* of the rows that give four nodes or more */
    double bias;                 /* the mean of predicted / measured - 1 */
    double bias_across_nodes;    /* the same, of the rows that give two nodes or more */
    double worst_error;          /* the largest error of any one timing */
    double coverage;             /* the share of timings between low_s and high_s */
    double median_high_over_low; /* the interval's width, as high_s / low_s */
} score_summary;

typedef struct score score;

score *score_create(void);
void score_free(score *self);

/* Rows that name no run count as one run for each file and system. */
void score_add(score *self, const measurement *row, const model_prediction *prediction);

/* Whether any timing is of a kernel other than the library. */
bool score_has_kernels(const score *self);

score_summary score_overall(score *self);

/* One summary for each group, in an array that the caller frees. Runs and systems come in the order
 * in which they were added. */
score_summary *score_groups(score *self, score_grouping grouping, size_t *count);

#endif
