/* What `predict` prints. */
#ifndef FLITWISE_CLI_PREDICT_H
#define FLITWISE_CLI_PREDICT_H

#include "answer.h"

/* These print what --explain adds to an answer, and add it to the answer's row of JSON. */
void print_explanation(const answer *result);
void put_explanation(json_t *row, const answer *result);

/* A page_printer, whose context is the answer_set. */
void print_predict_page(FILE *out, const void *context);

#define COMPARISON_COLUMN_COUNT 11

/* The first is the number of ranks, which only a comparison of several numbers shows. */
extern const table_column comparison_columns[COMPARISON_COLUMN_COUNT];

/* Adds a row for each answer at one size. Of several, each has its time over the fastest one's. */
json_t *add_comparison(json_t *rows, const answer *answers, size_t count, int64_t bytes);

#endif
