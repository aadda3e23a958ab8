/* Whether timings are what a system should give and, if not, why. Each curve, which is one query
 * timed at several sizes, is compared with its prediction. */
#ifndef MEASURE_VERDICT_H
#define MEASURE_VERDICT_H

#include "measure/check/faults.h"
#include "measure/check/sample_set.h"

typedef enum health {
    HEALTH_HEALTHY,
    HEALTH_DEGRADED,
    HEALTH_UNKNOWN
} health;
extern const char *const health_words[];

/* Ranges of a curve's sizes. One slow timing proves nothing, so each is judged by its median. */
enum {
    RANGE_LATENCY,  /* the sizes at which latency is most of the time */
    RANGE_TRANSFER, /* the sizes at which transfer is most of the time */
    RANGE_TOP,      /* the largest such sizes, where healthy clusters differ least */
    RANGE_WHOLE,
    RANGE_COUNT
};

typedef struct curve_verdict {
    sample_span samples;
    bool is_pooled;                /* it merges all curves that are too short to judge alone */
    const sample *last;            /* at its largest size */
    double expected_bytes_per_s;   /* the bus bandwidth that is predicted for `last` */
    double slowdowns[RANGE_COUNT]; /* measured / expected; NaN if there are too few to judge */
    health health;
    bool is_slow;              /* in some range, most timings lie well above the 80% interval */
    bool is_explained;         /* by the shape of the timings, so no fault is fitted to it */
    bool has_unjudged_outlier; /* it is too short to judge, but has a timing beyond the limit */
} curve_verdict;

typedef struct verdict {
    health health;
    bool has_slow_curve; /* one that is degraded, or only slower than most healthy clusters' */
    bool lacks_baseline; /* the system cannot say what is normal for its collectives */
    curve_verdict *curves;
    size_t curve_count;
    sample_span pooled; /* the samples of the pooled curve */
    cause *causes;      /* the likeliest first; faults that explain little are left out */
    size_t cause_count;
} verdict;

/* Compares each curve with its prediction, and finds no causes. The result points into `timings`.
 */
verdict judge_timings(const model_system *system, sample_set timings);
void verdict_free(verdict *self);

/* The worst degraded curve or, if there is none, the healthy one with the largest size; or NULL. */
const curve_verdict *verdict_main_curve(const verdict *self);

/* Writes the verdict with the measured and the expected bus bandwidth, without a newline. */
void verdict_print_sentence(const verdict *self, FILE *out);

/* "all_reduce on 16 ranks over 2 nodes" */
typedef struct curve_label {
    char text[160];
} curve_label;
curve_label curve_verdict_label(const curve_verdict *curve);

#endif
