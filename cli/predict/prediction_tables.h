/* Rows from answer_json(), laid out. */
#ifndef FLITWISE_CLI_PREDICTION_TABLES_H
#define FLITWISE_CLI_PREDICTION_TABLES_H

#include "common/table.h"

/* CSV or JSON. */
void print_predictions_for_programs(json_t *rows, output_format format);

/* One system, one size. */
void print_summary(const json_t *row);

/* One system, many sizes. */
void print_sweep(const json_t *rows);

enum {
    COMPARISON_COLUMN_COUNT = 10
};
extern const table_column comparison_columns[COMPARISON_COLUMN_COUNT];

/* Fills the column that gives each row's time over the least. */
void compare_with_best(json_t *rows);

/* Many systems, one size. */
void print_comparison(json_t *rows);

/* Many of both, with each system's rows together. */
void print_sweeps_side_by_side(const json_t *rows, size_t system_count);

#endif
