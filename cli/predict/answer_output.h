/* What predict prints. Answers are ordered by number of ranks, then by system, then by kernel, then
 * by size. */
#ifndef FLITWISE_CLI_ANSWER_OUTPUT_H
#define FLITWISE_CLI_ANSWER_OUTPUT_H

#include "answer.h"
#include "common/table.h"
#include "question.h"

void print_answers(const answer *answers, size_t count, const question *asked, size_t system_count,
                   bool explains, output_format format);

enum {
    COMPARISON_COLUMN_COUNT = 10
};
extern const table_column comparison_columns[COMPARISON_COLUMN_COUNT];

/* A row for each answer. If there are several, each also has its time over the fastest one's. */
json_t *comparison_rows(const answer *answers, size_t count);

/* Prints what --explain adds to an answer. */
void print_explanation(const answer *result);

/* Adds what --explain shows to the answer's row of JSON. */
void put_explanation(json_t *row, const answer *result);

/* Writes the page of --report. `answers` holds one for each system and kernel, at the largest size
 * asked. */
bool predict_page_write(const char *path, const question *asked, const answer *answers,
                        size_t count, model_error *error);

#endif
