/* predict --explain, for people. */
#ifndef FLITWISE_CLI_EXPLAIN_H
#define FLITWISE_CLI_EXPLAIN_H

#include <jansson.h>

/* `row` is from answer_json(), with "rate_steps" and "candidates" added. */
void print_explanation(const json_t *row);

#endif
