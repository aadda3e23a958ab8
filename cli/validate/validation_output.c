#include "validation_output.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/support/words.h"
#include "report/curve_set.h"
#include "report/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

bool validation_style_parse(validation_style *style, const char *format,
                            const option_values *groupings, model_error *error)
{
    for (size_t i = 0; i < COUNT_OF(style->shows); i++)
        style->shows[i] = groupings->count == 0 && i < SCORE_BY_EVIDENCE;
    for (size_t i = 0; i < groupings->count; i++) {
        int grouping = 0;
        if (!parse_choice("grouping", groupings->items[i], grouping_words, COUNT_OF(grouping_words),
                          &grouping, error))
            return false;
        style->shows[grouping] = true;
    }
    return output_format_parse(format, &style->format, error);
}

/* Appends a row for each group to `rows`, and returns that array. */
static json_t *add_summaries(json_t *rows, score *scores, score_grouping grouping)
{
    size_t count = 0;
    score_summary *summaries = score_groups(scores, grouping, &count);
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

static void print_as_json(const validation_style *style, score *scores,
                          const row_predictor *predictor)
{
    json_t *overall = add_summaries(json_array(), scores, SCORE_OVERALL);
    json_t *document = json_pack("{sO}", "overall", json_array_get(overall, 0));
    for (score_grouping grouping = SCORE_BY_RUN; grouping < SCORE_GROUPING_COUNT; grouping++) {
        char key[32];
        snprintf(key, sizeof key, "by_%s", grouping_words[grouping]);
        if (style->shows[grouping])
            json_object_set_new(document, key, add_summaries(json_array(), scores, grouping));
    }
    json_put_integer(document, "unpredicted_rows", (json_int_t)predictor->unpredicted.rows);
    json_object_set_new(document, "unpredicted", row_causes_json(&predictor->unpredicted));
    json_print(stdout, document);
    json_decref(document);
    json_decref(overall);
}

static void print_as_csv(const validation_style *style, score *scores,
                         const row_predictor *predictor)
{
    json_t *rows = json_array();
    for (score_grouping grouping = 0; grouping < SCORE_GROUPING_COUNT; grouping++)
        if (grouping == SCORE_OVERALL || style->shows[grouping])
            add_summaries(rows, scores, grouping);
    table_print(stdout, FORMAT_CSV, summary_columns, COUNT_OF(summary_columns), rows);
    json_decref(rows);
    row_causes_complain(&predictor->unpredicted);
}

typedef struct validation_view {
    const validation_style *style;
    score *scores;
    const row_predictor *predictor;
} validation_view;

typedef void table_printer(FILE *out, const table_column *columns, size_t column_count,
                           const json_t *rows);

static void print_grouping(FILE *out, score *scores, score_grouping grouping, table_printer *print)
{
    table_column columns[COUNT_OF(summary_columns)];
    memcpy(columns, summary_columns, sizeof columns);
    columns[NAME_COLUMN].heading = grouping_words[grouping];
    for (int band = 0; grouping == SCORE_BY_BAND && band < BAND_COUNT; band++)
        columns[FIRST_BAND_COLUMN + band].heading = NULL;
    json_t *rows = add_summaries(json_array(), scores, grouping);
    print(out, columns, COUNT_OF(columns), rows);
    json_decref(rows);
}

static void print_tables(FILE *out, const validation_view *view, table_printer *print)
{
    static const table_column unpredicted_columns[] = {
        {"system", "not predicted", STYLE_TEXT}, {"rows", "rows", STYLE_NUMBER},
        {"file", "first in", STYLE_TEXT},        {"line", "line", STYLE_NUMBER},
        {"cause", "cause", STYLE_TEXT},
    };
    for (score_grouping grouping = SCORE_BY_RUN; grouping < SCORE_GROUPING_COUNT; grouping++)
        if (view->style->shows[grouping])
            print_grouping(out, view->scores, grouping, print);
    json_t *causes = row_causes_json(&view->predictor->unpredicted);
    if (view->predictor->unpredicted.rows > 0)
        print(out, unpredicted_columns, COUNT_OF(unpredicted_columns), causes);
    json_decref(causes);
}

static void print_conclusion(FILE *out, const void *context)
{
    static const char *const bands[] = {[BAND_SMALL] = "up to 128 KiB (small)",
                                        [BAND_MIDDLE] = "at middle sizes",
                                        [BAND_LARGE] = "from 64 MiB (large)"};
    const validation_view *view = context;
    score_summary overall = score_overall(view->scores);
    fprintf(out, "Mean error %s, on %s", percent_text(overall.mean_error).text,
            count_text((double)overall.timings, "timing").text);
    if (overall.runs > 0)
        fprintf(out, "; it is the mean of %s of three timings or more",
                count_text((double)overall.runs, "run").text);
    fputs(".\n", out);
    for (int band = 0; band < BAND_COUNT; band++)
        if (!isnan(overall.band_error[band]))
            fprintf(out, "  %6s %s\n", percent_text(overall.band_error[band]).text, bands[band]);
    fprintf(out, "The 80%% interval covers %s of the timings, with a median high/low of %.2f.\n",
            percent_text(overall.coverage).text, overall.median_high_over_low);
    if (view->predictor->unpredicted.rows > 0)
        fprintf(out, "%s could not be predicted.\n",
                count_text((double)view->predictor->unpredicted.rows, "row").text);
}

static void print_text_table(FILE *out, const table_column *columns, size_t column_count,
                             const json_t *rows)
{
    table_print(out, FORMAT_TABLE, columns, column_count, rows);
    putc('\n', out);
}

void print_validation(const validation_style *style, score *scores, const row_predictor *predictor)
{
    if (style->format == FORMAT_JSON) {
        print_as_json(style, scores, predictor);
    } else if (style->format == FORMAT_CSV) {
        print_as_csv(style, scores, predictor);
    } else {
        validation_view view = {style, scores, predictor};
        print_tables(stdout, &view, print_text_table);
        print_conclusion(stdout, &view);
    }
}

static void print_page_table(FILE *out, const table_column *columns, size_t column_count,
                             const json_t *rows)
{
    page_table(out, NULL, columns, column_count, rows);
}

static void print_page_body(FILE *out, const void *context)
{
    const validation_view *view = context;
    page_paragraphs(out, print_conclusion, view);
    print_residual_section(out, view->predictor->curves);
    html_element(out, "h2", "Errors by group");
    print_tables(out, view, print_page_table);
    print_curves_section(out, view->predictor->curves);
}

bool write_validation_page(const char *path, const validation_style *style, score *scores,
                           const row_predictor *predictor, model_error *error)
{
    validation_view view = {style, scores, predictor};
    curve_set_sort(predictor->curves);
    return page_write(path, "Predictions against measurements", print_page_body, &view, error);
}
