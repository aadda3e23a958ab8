/* The way from a link's advertised rate to the bus bandwidth, one factor at a time. */
#ifndef FLITWISE_CLI_RATE_STEPS_H
#define FLITWISE_CLI_RATE_STEPS_H

#include "answer.h"

/* Objects with step, factor, rate_bytes_per_s (after the step) and reason. Every step is there,
 * even with a factor of 1; but there are none for a group that uses no link. */
json_t *rate_steps_json(const answer *self);

#endif
