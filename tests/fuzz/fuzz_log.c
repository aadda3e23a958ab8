/* A libFuzzer target for the parser of timings that FUZZED_FORMAT names. */
#include "fuzz/fuzz_input.h"
#include "measure/import/timing_log.h"

#include <math.h>

static bool check_row(const measurement *row, void *context, model_error *error)
{
    (void)context, (void)error;
    const model_query *query = &row->query;
    require(isfinite(row->time_s) && row->time_s > 0);
    require(query->bytes >= 1 && query->bytes <= MODEL_MAX_BYTES);
    require(query->ranks >= 1 && query->ranks <= MODEL_MAX_RANKS && query->nodes >= 0);
    require(model_word(MODEL_WORDS_OP, (int)query->op) != NULL);
    return true;
}

void fuzz_input(input_file *input, size_t size_bytes)
{
    /* The length's low bits choose the flags, so that any log is a seed as it stands. */
    static const int flag_values[FACT_COUNT] = {MODEL_ALL_GATHER, 4, 2};
    fact_flag flags[FACT_COUNT] = {{.name = "--op"}, {.name = "--ranks"}, {.name = "--nodes"}};
    for (int fact = 0; fact < FACT_COUNT; fact++)
        flags[fact].value = (size_bytes >> fact & 1) != 0 ? flag_values[fact] : NOT_SHOWN;
    timing_log log = {.input = input, .run = "", .flags = flags, .visit = check_row};
    const text_format *format = &FUZZED_FORMAT;
    formats_read(input, &format, 1, &log);
    log_report_left_out(&log);
}
