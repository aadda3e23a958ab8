/* What validate prints. */
#ifndef FLITWISE_CLI_VALIDATION_REPORT_H
#define FLITWISE_CLI_VALIDATION_REPORT_H

#include "common/score.h"
#include "common/table.h"
#include "row_predictor.h"

typedef struct report_style {
    output_format format;
    bool shows[SCORE_BY_BAND + 1];
} report_style;

/* From the values of --format and --by. */
bool report_style_parse(report_style *style, const char *format, const option_values *groupings,
                        model_error *error);

void print_validation(const report_style *style, score *scores, const row_predictor *predictor);

#endif
