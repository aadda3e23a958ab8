/* Whether timings are what a system should give. */
#ifndef MEASURE_VERDICT_H
#define MEASURE_VERDICT_H

#include "measure/check/evidence.h"

typedef enum health {
    HEALTH_HEALTHY,
    HEALTH_DEGRADED,
    HEALTH_UNKNOWN
} health;
extern const char *const health_words[];

/* Part of a curve. One slow timing proves nothing, so a stretch is judged by its median. */
typedef struct stretch {
    size_t timings;  /* too few to judge if 0 */
    double slowdown; /* measured / expected */
    double limit;    /* the slowdown above which it is degraded */
    bool is_slow;
} stretch;

enum {
    STRETCH_LATENCY,  /* the sizes at which latency is most of the time */
    STRETCH_TRANSFER, /* the others */
    STRETCH_TOP,      /* the largest of those, where healthy clusters differ least */
    STRETCH_WHOLE,
    STRETCH_COUNT
};

typedef struct curve_verdict {
    sample_span samples;
    bool is_pooled; /* all the curves that are too short to judge alone */
    stretch stretches[STRETCH_COUNT];
    health health;
    bool is_slow;     /* some stretch lies above the interval */
    bool hides_doubt; /* it is too short to judge, but has a timing beyond the limit */
} curve_verdict;

typedef struct verdict {
    health health;
    double limit_in_widths; /* of the system's interval */
    bool lacks_norm;        /* the system cannot say what is normal for its collectives */
    curve_verdict *curves;
    size_t curve_count;
    sample_span pooled;
} verdict;

/* By the limits alone; diagnose() also tries the known faults. It keeps pointing into `timings`. */
verdict verdict_reach(const model_system *system, evidence timings);
void verdict_free(verdict *self);

/* Whether any curve is degraded, or only slower than most healthy clusters'. */
bool verdict_has_slow_curve(const verdict *self);

/* "degraded: all_reduce on 16 ranks over 2 nodes takes 3.1 times as long as expected.\n" */
void verdict_print_sentence(const verdict *self, FILE *out);

/* "all_reduce on 16 ranks over 2 nodes" */
typedef struct curve_label {
    char text[160];
} curve_label;
curve_label curve_verdict_label(const curve_verdict *curve);

#endif
