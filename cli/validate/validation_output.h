/* What validate prints, and its page. */
#ifndef FLITWISE_CLI_VALIDATION_OUTPUT_H
#define FLITWISE_CLI_VALIDATION_OUTPUT_H

#include "common/table.h"
#include "measure/timings/score.h"
#include "predict/row_predictor.h"

typedef struct validation_style {
    output_format format;
    bool shows[SCORE_GROUPING_COUNT]; /* which groupings get a table */
} validation_style;

/* From the values of --format and --by. */
bool validation_style_parse(validation_style *style, const char *format,
                            const option_values *groupings, model_error *error);

void print_validation(const validation_style *style, score *scores, const row_predictor *predictor);

/* Writes the same tables as an HTML page, with charts of the predictor's curves. */
bool write_validation_page(const char *path, const validation_style *style, score *scores,
                           const row_predictor *predictor, model_error *error);

#endif
