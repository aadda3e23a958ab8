/* What --explain adds to an answer. */
#ifndef FLITWISE_CLI_EXPLAIN_H
#define FLITWISE_CLI_EXPLAIN_H

#include "answer.h"

void print_explanation(const answer *result);

/* Adds the same to the answer's row of JSON. */
void put_explanation(json_t *row, const answer *result);

#endif
