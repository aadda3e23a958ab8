#include "refit/refit_report.h"

#include "measure/support/allocate.h"

#include <stdlib.h>
#include <string.h>

/* Only a cross-validation fills the last columns. */
enum {
    CROSS_VALIDATION_COLUMNS = 4
};

static const table_column columns[] = {
    {"timings_are", "timings are", STYLE_TEXT},
    {"by", NULL, STYLE_TEXT},
    {"name", "of", STYLE_TEXT},
    {"timings", "timings", STYLE_NUMBER},
    {"mean_error_fraction", "mean\nerror", STYLE_PERCENT},
    {"small_error_fraction", "up to\n128 KiB", STYLE_PERCENT},
    {"middle_error_fraction", "middle", STYLE_PERCENT},
    {"large_error_fraction", "from\n64 MiB", STYLE_PERCENT},
    {"coverage_fraction", "inside\ninterval", STYLE_PERCENT},
    {"median_high_over_low", "median\nhigh/low", STYLE_TWO_DECIMALS},
    {"many_nodes_error_fraction", "from\n4 nodes", STYLE_PERCENT},
    {"bias_across_nodes_fraction", "bias across\nnodes", STYLE_SIGNED_PERCENT},
};

static void add_rows(json_t *rows, const char *kind, const held_out_list *list,
                     score_grouping grouping, const interval_widths *widths)
{
    score *scores = held_out_score(list, widths ? *widths : (interval_widths){{0}});
    size_t count = 0;
    score_summary *groups = score_groups(scores, grouping, &count);
    for (const score_summary *group = groups; count > 0; group++, count--) {
        json_t *row = json_add_row(rows);
        json_put_text(row, "timings_are", kind);
        json_put_text(row, "kernel",
                      model_word(MODEL_WORDS_KERNEL, (int)list->items->timing.query.kernel));
        json_put_text(row, "by", grouping == SCORE_OVERALL ? "all" : grouping_words[grouping]);
        json_put_text(row, "name", group->name);
        json_put_integer(row, "timings", (json_int_t)group->timings);
        json_put_number(row, "mean_error_fraction", group->mean_error);
        json_put_number(row, "small_error_fraction", group->band_error[BAND_SMALL]);
        json_put_number(row, "middle_error_fraction", group->band_error[BAND_MIDDLE]);
        json_put_number(row, "large_error_fraction", group->band_error[BAND_LARGE]);
        if (widths) {
            json_put_number(row, "coverage_fraction", group->coverage);
            json_put_number(row, "median_high_over_low", group->median_high_over_low);
            json_put_number(row, "many_nodes_error_fraction", group->many_nodes_error);
            json_put_number(row, "bias_across_nodes_fraction", group->bias_across_nodes);
        }
    }
    free(groups);
    score_free(scores);
}

void refit_add_rows(json_t *rows, output_format format, const held_out_list *seen,
                    const held_out_list *unseen, const interval_widths *widths)
{
    add_rows(rows, "fitted", seen, SCORE_OVERALL, widths);
    add_rows(rows, "left out", unseen, SCORE_OVERALL, widths);
    add_rows(rows, "left out", unseen, SCORE_BY_EVIDENCE, widths);
    add_rows(rows, "fitted", seen, SCORE_BY_SYSTEM, widths);
    add_rows(rows, "left out", unseen, SCORE_BY_SYSTEM, widths);
    if (format != FORMAT_TABLE) {
        add_rows(rows, "fitted", seen, SCORE_BY_RUN, widths);
        add_rows(rows, "left out", unseen, SCORE_BY_RUN, widths);
    }
}

void print_refit(output_format format, json_t *rows, bool has_widths)
{
    table_column shown[COUNT_OF(columns) + 1];
    size_t count = COUNT_OF(columns) - (has_widths ? 0 : CROSS_VALIDATION_COLUMNS);
    memcpy(shown, columns, sizeof columns);
    const char *last_kernel =
        json_text_at(json_array_get(rows, json_array_size(rows) - 1), "kernel");
    if (strcmp(last_kernel, "library") != 0)
        shown[count++] = (table_column){"kernel", "kernel", STYLE_TEXT};
    table_print_named(stdout, format, "errors", shown, count, rows);
}
