/* The way from a link's advertised rate to the bus bandwidth, one factor at a time. */
#ifndef FLITWISE_CLI_RATE_STEPS_H
#define FLITWISE_CLI_RATE_STEPS_H

#include "answer.h"

enum {
    MAX_RATE_STEPS = 16
};

typedef struct rate_step {
    const char *name;
    double factor;           /* NaN for the first step, which is the advertised rate */
    double rate_bytes_per_s; /* after this step */
    char reason[160];
} rate_step;

/* Lists every step of the chosen candidate, even one with a factor of 1, and returns their count.
 * A group that uses no link has none. */
size_t rate_steps_of(const answer *result, const model_candidate *chosen,
                     rate_step steps[MAX_RATE_STEPS]);

#endif
