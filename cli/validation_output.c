#include "validation_report.h"

#include "common/aligned_table.h"
#include "common/allocate.h"
#include "common/units.h"
#include "common/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const grouping_words[] = {"overall", "run", "system", "op", "band"};

enum {
    NAME_COLUMN = 1,
    FIRST_BAND_COLUMN = 5
};

static const table_column summary_columns[] = {
    {"grouping", NULL, STYLE_TEXT},
    [NAME_COLUMN] = {"name", "", STYLE_TEXT},
    {"runs", "runs", STYLE_NUMBER},
    {"timings", "timings", STYLE_NUMBER},
    {"mean_error_fraction", "error", STYLE_PERCENT},
    [FIRST_BAND_COLUMN] = {"small_error_fraction", "small", STYLE_PERCENT},
    {"middle_error_fraction", "middle", STYLE_PERCENT},
    {"large_error_fraction", "large", STYLE_PERCENT},
    {"bias_fraction", "bias", STYLE_SIGNED_PERCENT},
    {"worst_error_fraction", "worst", STYLE_PERCENT},
    {"coverage_fraction", "covered", STYLE_PERCENT},
    {"median_high_over_low", "high/low", STYLE_TWO_DECIMALS},
};

bool report_style_parse(report_style *style, const char *format, const option_values *groupings,
                        model_error *error)
{
    for (size_t i = 0; i < COUNT_OF(style->shows); i++)
        style->shows[i] = groupings->count == 0;
    for (size_t i = 0; i < groupings->count; i++) {
        int grouping = 0;
        if (!parse_choice("grouping", groupings->items[i], grouping_words, COUNT_OF(grouping_words),
                          &grouping, error))
            return false;
        style->shows[grouping] = true;
    }
    return output_format_parse(format, &style->format, error);
}

static json_t *summary_rows(score *scores, score_grouping grouping)
{
    size_t count = 0;
    score_summary *summaries = score_groups(scores, grouping, &count);
    json_t *rows = json_array();
    for (const score_summary *summary = summaries; summary < summaries + count; summary++) {
        json_t *row = json_add_row(rows);
        json_put_text(row, "grouping", grouping_words[grouping]);
        json_put_text(row, "name", summary->name);
        json_put_integer(row, "runs", (json_int_t)summary->runs);
        json_put_integer(row, "timings", (json_int_t)summary->timings);
        json_put_number(row, "mean_error_fraction", summary->mean_error);
        json_put_number(row, "small_error_fraction", summary->band_error[BAND_SMALL]);
        json_put_number(row, "middle_error_fraction", summary->band_error[BAND_MIDDLE]);
        json_put_number(row, "large_error_fraction", summary->band_error[BAND_LARGE]);
        json_put_number(row, "bias_fraction", summary->bias);
        json_put_number(row, "worst_error_fraction", summary->worst_error);
        json_put_number(row, "coverage_fraction", summary->coverage);
        json_put_number(row, "median_high_over_low", summary->median_high_over_low);
    }
    free(summaries);
    return rows;
}

static void print_as_json(const report_style *style, score *scores, const row_predictor *predictor)
{
    json_t *overall = summary_rows(scores, SCORE_OVERALL);
    json_t *document = json_pack("{sO}", "overall", json_array_get(overall, 0));
    for (score_grouping grouping = SCORE_BY_RUN; grouping <= SCORE_BY_BAND; grouping++) {
        char key[32];
        snprintf(key, sizeof key, "by_%s", grouping_words[grouping]);
        if (style->shows[grouping])
            json_object_set_new(document, key, summary_rows(scores, grouping));
    }
    json_put_integer(document, "unpredicted_rows", (json_int_t)predictor->unpredicted_rows);
    json_object_set(document, "unpredicted", predictor->causes);
    json_print(stdout, document);
    json_decref(document);
    json_decref(overall);
}

static void print_as_csv(const report_style *style, score *scores, const row_predictor *predictor)
{
    json_t *rows = summary_rows(scores, SCORE_OVERALL);
    for (score_grouping grouping = SCORE_BY_RUN; grouping <= SCORE_BY_BAND; grouping++) {
        json_t *more = style->shows[grouping] ? summary_rows(scores, grouping) : json_array();
        json_array_extend(rows, more);
        json_decref(more);
    }
    table_print(stdout, FORMAT_CSV, summary_columns, COUNT_OF(summary_columns), rows);
    json_decref(rows);
    row_predictor_complain(predictor);
}

static void print_grouping(score *scores, score_grouping grouping)
{
    table_column columns[COUNT_OF(summary_columns)];
    memcpy(columns, summary_columns, sizeof columns);
    columns[NAME_COLUMN].heading = grouping_words[grouping];
    for (int band = 0; grouping == SCORE_BY_BAND && band < BAND_COUNT; band++)
        columns[FIRST_BAND_COLUMN + band].heading = NULL;
    json_t *rows = summary_rows(scores, grouping);
    table_print(stdout, FORMAT_TABLE, columns, COUNT_OF(columns), rows);
    json_decref(rows);
    putchar('\n');
}

static void print_unpredicted(const row_predictor *predictor)
{
    static const table_column columns[] = {
        {"system", "not predicted", STYLE_TEXT}, {"rows", "rows", STYLE_NUMBER},
        {"file", "first in", STYLE_TEXT},        {"line", "line", STYLE_NUMBER},
        {"cause", "cause", STYLE_TEXT},
    };
    table_print(stdout, FORMAT_TABLE, columns, COUNT_OF(columns), predictor->causes);
    putchar('\n');
}

static void print_conclusion(const score_summary *overall, size_t unpredicted_rows)
{
    static const char *const bands[] = {"up to 128 KiB (small)", "at middle sizes",
                                        "from 64 MiB (large)"};
    printf("Mean error %s, on %s", percent_text(overall->mean_error).text,
           count_text((double)overall->timings, "timing").text);
    if (overall->runs > 0)
        printf("; it is the mean of %s of three timings or more",
               count_text((double)overall->runs, "run").text);
    puts(".");
    for (int band = 0; band < BAND_COUNT; band++)
        if (!isnan(overall->band_error[band]))
            printf("  %6s %s\n", percent_text(overall->band_error[band]).text, bands[band]);
    printf("The 80%% interval covers %s of the timings, with a median high/low of %.2f.\n",
           percent_text(overall->coverage).text, overall->median_high_over_low);
    if (unpredicted_rows > 0)
        printf("%s could not be predicted.\n", count_text((double)unpredicted_rows, "row").text);
}

static void print_as_tables(const report_style *style, score *scores,
                            const row_predictor *predictor)
{
    for (score_grouping grouping = SCORE_BY_RUN; grouping <= SCORE_BY_BAND; grouping++)
        if (style->shows[grouping])
            print_grouping(scores, grouping);
    if (predictor->unpredicted_rows > 0)
        print_unpredicted(predictor);
    score_summary overall = score_overall(scores);
    print_conclusion(&overall, predictor->unpredicted_rows);
}

void print_validation(const report_style *style, score *scores, const row_predictor *predictor)
{
    if (style->format == FORMAT_JSON)
        print_as_json(style, scores, predictor);
    else if (style->format == FORMAT_CSV)
        print_as_csv(style, scores, predictor);
    else
        print_as_tables(style, scores, predictor);
}
