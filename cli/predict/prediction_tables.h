/* Prints answers. With several systems and sizes, each system's answers come together. */
#ifndef FLITWISE_CLI_PREDICTION_TABLES_H
#define FLITWISE_CLI_PREDICTION_TABLES_H

#include "answer.h"
#include "common/table.h"

void print_answers(const answer *answers, size_t count, size_t system_count, bool explains,
                   output_format format);

enum {
    COMPARISON_COLUMN_COUNT = 10
};
extern const table_column comparison_columns[COMPARISON_COLUMN_COUNT];

/* A row for each answer. If there are several, each has its time over the least. */
json_t *comparison_rows(const answer *answers, size_t count);

#endif
