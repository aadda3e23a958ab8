/* Times one benchmark at one size: a warm-up, then batches of calls until their median is steady,
 * then a check of the received bytes. */
#ifndef CALIBRATE_TIMING_H
#define CALIBRATE_TIMING_H

#include "run/team.h"

typedef enum target_action {
    CLEAR_TARGETS,
    VERIFY_TARGETS
} target_action;

typedef struct benchmark {
    void *context;
    /* Makes `calls` calls back to back, and returns the seconds that each took on this rank. */
    double (*time_s)(void *context, int64_t bytes, int calls);
    /* Clears or verifies each buffer that one call should fill on this rank. Returns false if one
     * holds the wrong bytes. May be NULL if no bytes move. */
    bool (*visit_targets)(void *context, int64_t bytes, target_action action);
    bool takes_mean;      /* average over the ranks; otherwise the slowest rank counts */
    bool has_fixed_batch; /* at most 20 calls in a batch, as in nccl-tests, however short */
} benchmark;

typedef struct timing {
    double time_s;       /* of one call, in the median batch */
    double spread;       /* the interquartile range of the batches, over the median */
    double connecting_s; /* the first call's extra time, spent on setting up connections */
} timing;

/* Every rank of the group gets the same result. If wrong data arrives, the run ends. */
timing benchmark_time(team *group, const benchmark *bench, int64_t bytes, double time_limit_s);

/* Estimates how long benchmark_time() takes without a time limit, if one call takes `call_s`. */
double expected_duration_s(double call_s);

/* Seconds on a monotonic clock that NTP does not adjust. */
double clock_s(void);

#endif
