/* Times one thing at one size: a warm-up, batches until their median is steady, and a check of the
 * bytes that arrived. */
#ifndef CALIBRATE_TIMING_H
#define CALIBRATE_TIMING_H

#include "run/team.h"

typedef struct experiment {
    void *context;
    /* Makes `calls` calls back to back, and returns the seconds that each took on this rank. */
    double (*time_s)(void *context, int64_t bytes, int calls);
    /* These two may be NULL if no bytes move. */
    void (*clear_target)(void *context, int64_t bytes);
    bool (*has_arrived)(void *context, int64_t bytes);
    bool takes_mean;      /* over the ranks, and not the slowest's time */
    bool has_usual_batch; /* of nccl-tests' 20 calls, however short they are */
} experiment;

typedef struct timing {
    double time_s;       /* the median batch's, for one call */
    double spread;       /* the batches' interquartile range, over that */
    double connecting_s; /* by which the first call was slower */
} timing;

/* Every rank of the group gets the same result. Wrong bytes end the run. */
timing time_steadily(team *group, const experiment *what, int64_t bytes, double allowance_s);

/* About how long that takes, given all the time it wants. */
double expected_duration_s(double call_s);

/* Monotonic, and never slewed. */
double clock_s(void);

#endif
