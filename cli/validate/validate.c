/* `flitwise validate`: scores predictions against measured timings. */
#include "commands.h"

#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "measure/timings/measurement_csv.h"
#include "measure/timings/score.h"
#include "predict/row_predictor.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_COLUMN = 0,
    FIRST_BAND_COLUMN = 4
};

static const table_column summary_columns[] = {
    [NAME_COLUMN] = {"name", "", STYLE_TEXT},
    {"runs", "runs", STYLE_NUMBER},
    {"timings", "timings", STYLE_NUMBER},
    {"mean_error_fraction", "mean\nerror", STYLE_PERCENT},
    [FIRST_BAND_COLUMN] = {"small_error_fraction", "small\nsizes", STYLE_PERCENT},
    {"middle_error_fraction", "middle\nsizes", STYLE_PERCENT},
    {"large_error_fraction", "large\nsizes", STYLE_PERCENT},
    {"bias_fraction", "bias", STYLE_SIGNED_PERCENT},
    {"worst_error_fraction", "worst\nerror", STYLE_PERCENT},
    {"coverage_fraction", "in 80%\ninterval", STYLE_PERCENT},
    {"median_high_over_low", "interval\nhigh/low", STYLE_TWO_DECIMALS},
};

/* What a mean error must meet for the command to succeed. */
typedef struct error_limit {
    const char *flag;
    const char *what;
    const char *text; /* as typed; NULL for no limit */
    double value;
} error_limit;

typedef struct validation {
    bool shows[SCORE_GROUPING_COUNT]; /* which groupings get a table */
    row_predictor predictor;
    score *scores;
} validation;

static void parse_limit(error_limit *limit)
{
    model_error error;
    if (model_parse_quantity(MODEL_QUANTITY_NUMBER, limit->text, &limit->value, &error) != MODEL_OK)
        die("--%s: %s", limit->flag, error.message);
    if (limit->value >= 1 && !strchr(limit->text, '%'))
        die("--%s: '%.80s' is ambiguous; write a percentage, such as 9%%", limit->flag,
            limit->text);
}

static bool meets_limit(error_limit limit, double mean_error)
{
    if (!limit.text || mean_error <= limit.value)
        return true;
    if (isnan(mean_error))
        complain("%s has a limit, but no timings to check it on", limit.what);
    else
        complain("%s is %.2f%%, above the limit of %g%%", limit.what, 100 * mean_error,
                 100 * limit.value);
    return false;
}

static int check_limits(const validation *self, const error_limit *limits, bool requires_all)
{
    score_summary overall = score_overall(self->scores);
    bool passes = meets_limit(limits[0], overall.mean_error);
    passes &= meets_limit(limits[1], overall.band_error[BAND_LARGE]);
    passes &= meets_limit(limits[2], overall.many_nodes_error);
    if (requires_all && self->predictor.unpredicted.rows > 0) {
        complain("%s could not be predicted",
                 count_text((double)self->predictor.unpredicted.rows, "row").text);
        passes = false;
    }
    return passes ? STATUS_OK : STATUS_CHECK_FAILED;
}

static bool score_row(const measurement *row, void *context, model_error *error)
{
    (void)error;
    validation *self = context;
    measurement scored = *row;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    const model_system *system = row_predictor_predict(&self->predictor, &scored, &prediction);
    if (!system)
        return true;
    if (same_word(scored.system, model_system_name(system)))
        scored.system = model_system_name(system); /* DGX_H100 is dgx-h100 */
    score_add(self->scores, &scored, &prediction);
    return true;
}

/* A typo in a run's name splits the run, which changes the mean. */
static void warn_of_similar_runs(score *scores)
{
    size_t count = 0;
    score_summary *runs = score_groups(scores, SCORE_BY_RUN, &count);
    name_list folded_names = {0}; /* in lower case, and without a final full stop */
    const char **last_spelling = allocate(count, sizeof *last_spelling);
    for (size_t i = 0; i < count; i++) {
        char *folded = must_have(strdup(runs[i].name));
        for (char *c = folded; *c; c++)
            *c = (char)(*c == '.' && !c[1] ? '\0' : tolower((unsigned char)*c));
        const char **similar = &last_spelling[name_list_position(&folded_names, folded)];
        if (*similar)
            warn_user("'%.80s' and '%.80s' are scored as different runs; if they are one, spell "
                      "them alike",
                      *similar, runs[i].name);
        *similar = runs[i].name;
        free(folded);
    }
    name_list_clear(&folded_names);
    free(last_spelling);
    free(runs);
}

static void score_files(validation *self, const command_line *line, const option_values *groupings)
{
    model_error error;
    for (size_t i = 0; i < groupings->count; i++) {
        int grouping = 0;
        if (!parse_choice("grouping", groupings->items[i], grouping_words, COUNT_OF(grouping_words),
                          &grouping, &error))
            die("%s", error.message);
        self->shows[grouping] = true;
    }
    for (size_t i = 0; i < line->operand_count; i++)
        die_unless(measurements_read_path(line->operands[i], score_row, self, &error), &error);
    warn_of_similar_runs(self->scores);
    if (score_overall(self->scores).timings == 0) {
        row_causes_print(&self->predictor.unpredicted, true);
        die("no row could be predicted");
    }
    for (size_t i = 0; groupings->count == 0 && i < SCORE_GROUPING_COUNT; i++)
        self->shows[i] =
            i < SCORE_BY_EVIDENCE || (i == SCORE_BY_KERNEL && score_has_kernels(self->scores));
    curve_set_sort(&self->predictor.curves);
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

static void print_as_json(const validation *self)
{
    const row_causes *unpredicted = &self->predictor.unpredicted;
    json_t *overall = add_summaries(json_array(), self->scores, SCORE_OVERALL);
    json_t *document = json_pack("{sO}", "overall", json_array_get(overall, 0));
    for (score_grouping grouping = SCORE_BY_RUN; grouping < SCORE_GROUPING_COUNT; grouping++)
        if (self->shows[grouping])
            json_object_set_new(document, lasting_text("by_%s", grouping_words[grouping]),
                                add_summaries(json_array(), self->scores, grouping));
    json_put_integer(document, "unpredicted_rows", (json_int_t)unpredicted->rows);
    json_object_set_new(document, "unpredicted",
                        unpredicted->list ? json_incref(unpredicted->list) : json_array());
    json_print(stdout, document);
    json_decref(document);
    json_decref(overall);
}

static void print_as_csv(const validation *self)
{
    json_t *rows = json_array();
    for (score_grouping grouping = 0; grouping < SCORE_GROUPING_COUNT; grouping++)
        if (grouping == SCORE_OVERALL || self->shows[grouping])
            add_summaries(rows, self->scores, grouping);
    print_members_as_csv(rows);
    json_decref(rows);
    row_causes_print(&self->predictor.unpredicted, true);
}

static void print_tables(FILE *out, const validation *self)
{
    static const table_column unpredicted_columns[] = {
        {"system", "not predicted", STYLE_TEXT}, {"rows", "rows", STYLE_NUMBER},
        {"file", "first in", STYLE_TEXT},        {"line", "line", STYLE_NUMBER},
        {"cause", "cause", STYLE_TEXT},
    };
    for (score_grouping grouping = SCORE_BY_RUN; grouping < SCORE_GROUPING_COUNT; grouping++) {
        if (!self->shows[grouping])
            continue;
        table_column columns[COUNT_OF(summary_columns)];
        memcpy(columns, summary_columns, sizeof columns);
        columns[NAME_COLUMN].heading =
            grouping == SCORE_BY_BAND ? "sizes" : grouping_words[grouping];
        for (int band = 0; grouping == SCORE_BY_BAND && band < BAND_COUNT; band++)
            columns[FIRST_BAND_COLUMN + band].heading = NULL;
        print_table(out, NULL, columns, COUNT_OF(columns),
                    add_summaries(json_array(), self->scores, grouping));
    }
    print_table(out, NULL, unpredicted_columns, COUNT_OF(unpredicted_columns),
                json_incref(self->predictor.unpredicted.list));
}

static void print_conclusion(FILE *out, const void *context)
{
    static const char *const bands[] = {[BAND_SMALL] = "up to 128 KiB (small)",
                                        [BAND_MIDDLE] = "at middle sizes",
                                        [BAND_LARGE] = "from 64 MiB (large)"};
    const validation *self = context;
    score_summary overall = score_overall(self->scores);
    fprintf(out, "Mean error %s, on %s", percent_text(overall.mean_error).text,
            count_text((double)overall.timings, "timing").text);
    if (overall.runs > 0)
        fprintf(out, "; it is the mean of %s of three timings or more",
                count_text((double)overall.runs, "run").text);
    fputs(".\n", out);
    for (int band = 0; band < BAND_COUNT; band++)
        if (!isnan(overall.band_error[band]))
            fprintf(out, "  %6s %s\n", percent_text(overall.band_error[band]).text, bands[band]);
    fprintf(out,
            "The 80%% interval covers %s of the timings. Its high end is typically %.2f times its "
            "low end.\n",
            percent_text(overall.coverage).text, overall.median_high_over_low);
    fputs("An error is |predicted / measured - 1|. A bias above 0 means that the predicted times "
          "are too long.\n",
          out);
    if (self->predictor.unpredicted.rows > 0)
        fprintf(out, "%s could not be predicted.\n",
                count_text((double)self->predictor.unpredicted.rows, "row").text);
}

static void print_page_body(FILE *out, const void *context)
{
    const validation *self = context;
    page_paragraphs(out, print_conclusion, self);
    print_residual_section(out, &self->predictor.curves);
    html_element(out, "h2", "Errors by group");
    print_tables(out, self);
    print_curves_section(out, &self->predictor.curves);
}

static void print_validation(const validation *self, const request *flags)
{
    const char *title = "Predictions against measurements";
    request_write_page(flags, title, print_page_body, self);
    if (flags->format == FORMAT_JSON) {
        print_as_json(self);
    } else if (flags->format == FORMAT_CSV) {
        print_as_csv(self);
    } else {
        puts(title);
        print_tables(stdout, self);
        putchar('\n');
        print_conclusion(stdout, self);
    }
}

int validate_command(int argc, char **argv)
{
    static validation self = {.predictor.compares = true};
    static request flags;
    option_values groupings = {.count = 0};
    bool requires_all = false;
    error_limit limits[] = {{"max-error", .what = "the mean error"},
                            {"max-large-error", .what = "the mean error from 64 MiB"},
                            {"max-many-nodes-error", .what = "the mean error from four nodes up"}};
    const option_spec options[] = {
        {"system", "NAME", "predict every row on this system", .value = &self.predictor.system},
        SET_OPTION(&flags.settings),
        {"by", "GROUPING",
         "group the errors by run, system, op, band (small, middle or large sizes), evidence or "
         "kernel; may be repeated (default: the first four)",
         .values = &groupings},
        FORMAT_OPTION(&flags.format),
        REPORT_OPTION(&flags.report),
        {"max-error", "PERCENT", "exit with 1 if the mean error is above this, such as 9%",
         .value = &limits[0].text},
        {"max-large-error", "PERCENT", "the same limit, for sizes of 64 MiB or more",
         .value = &limits[1].text},
        {"max-many-nodes-error", "PERCENT", "the same limit, for timings on four nodes or more",
         .value = &limits[2].text},
        {"require-all", "", "exit with 1 if any row was not predicted", .flag = &requires_all},
    };
    command_line line = {.usage = "flitwise validate FILE.csv... [OPTION]...",
                         .description =
                             "Compares predictions with measured timings. A file needs the columns "
                             "op, ranks, bytes (or\n"
                             "tokens) and time_us, and a system column unless you give --system. "
                             "`calibrate import` makes\n"
                             "such a file from benchmark logs. A FILE of - is standard input.",
                         .options = options,
                         .option_count = COUNT_OF(options),
                         .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    if (line.operand_count == 0)
        die("validate needs a CSV file of timings, or - for standard input");
    page_check_path(flags.report);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (limits[i].text)
            parse_limit(&limits[i]);
    self.scores = score_create();
    self.predictor.keeps_curves = flags.report != NULL;
    row_predictor_start(&self.predictor, &flags.settings);
    score_files(&self, &line, &groupings);
    print_validation(&self, &flags);
    return check_limits(&self, limits, requires_all);
}
