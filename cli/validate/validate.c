/* `flitwise validate`: scores predictions against measured timings. */
#include "commands.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/support/words.h"
#include "measure/timings/measurement_csv.h"
#include "report/page.h"
#include "validation_output.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct validate_flags {
    const char *system;
    option_values settings;
    option_values groupings;
    const char *format;
    const char *report;
    const char *max_error;
    const char *max_large_error;
    const char *max_many_nodes_error;
    bool require_all;
} validate_flags;

/* What the errors must meet for the command to succeed. NaN is no limit. */
typedef struct error_limits {
    double max_error;
    double max_large_error;
    double max_many_nodes_error;
    bool requires_all;
} error_limits;

typedef struct validation {
    row_predictor predictor;
    score *score;
} validation;

static bool parse_limit(const char *flag, const char *text, double *limit, model_error *error)
{
    *limit = NAN;
    if (!text)
        return true;
    if (model_parse_quantity(MODEL_QUANTITY_NUMBER, text, limit, error) != MODEL_OK)
        return error_prefix(error, "%s: ", flag);
    return *limit < 1 || strchr(text, '%') ||
           error_set(error, "%s: '%.80s' is ambiguous; write a percentage, such as 9%%", flag,
                     text);
}

static bool meets_limit(const char *what, double mean_error, double limit)
{
    if (isnan(limit) || mean_error <= limit)
        return true;
    if (isnan(mean_error))
        complain("%s has a limit, but no timings to check it on", what);
    else
        complain("%s is %.2f%%, above the limit of %g%%", what, 100 * mean_error, 100 * limit);
    return false;
}

static int check_limits(const error_limits *limits, validation *self)
{
    score_summary overall = score_overall(self->score);
    bool passes = meets_limit("the mean error", overall.mean_error, limits->max_error);
    passes &= meets_limit("the mean error from 64 MiB", overall.band_error[BAND_LARGE],
                          limits->max_large_error);
    passes &= meets_limit("the mean error from four nodes up", overall.many_nodes_error,
                          limits->max_many_nodes_error);
    if (limits->requires_all && self->predictor.unpredicted.rows > 0) {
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
    score_add(self->score, &scored, &prediction);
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
            warn_user("'%.80s' and '%.80s' are scored as different runs", *similar, runs[i].name);
        *similar = runs[i].name;
        free(folded);
    }
    name_list_clear(&folded_names);
    free(last_spelling);
    free(runs);
}

static bool score_files(validation *self, const command_line *line, model_error *error)
{
    for (size_t i = 0; i < line->operand_count; i++)
        if (!measurements_read_path(line->operands[i], score_row, self, error))
            return false;
    warn_of_similar_runs(self->score);
    if (score_overall(self->score).timings > 0)
        return true;
    row_causes_complain(&self->predictor.unpredicted);
    return error_set(error, "no row could be predicted");
}

static int validate(const validate_flags *flags, const command_line *line)
{
    model_error error;
    validation_style style;
    error_limits limits = {.requires_all = flags->require_all};
    if (!validation_style_parse(&style, flags->format, &flags->groupings, &error) ||
        !page_check_path(flags->report, &error) ||
        !parse_limit("--max-error", flags->max_error, &limits.max_error, &error) ||
        !parse_limit("--max-large-error", flags->max_large_error, &limits.max_large_error,
                     &error) ||
        !parse_limit("--max-many-nodes-error", flags->max_many_nodes_error,
                     &limits.max_many_nodes_error, &error))
        return complain("%s", error.message);
    validation self = {.score = score_create()};
    curve_set curves = {0};
    bool ok = row_predictor_start(&self.predictor, flags->system, &flags->settings, &error);
    self.predictor.compares = true;
    self.predictor.curves = flags->report ? &curves : NULL;
    ok = ok && score_files(&self, line, &error);
    style.shows[SCORE_BY_KERNEL] |= flags->groupings.count == 0 && score_has_kernels(self.score);
    ok = ok && (!flags->report ||
                write_validation_page(flags->report, &style, self.score, &self.predictor, &error));
    if (ok)
        print_validation(&style, self.score, &self.predictor);
    int status = ok ? check_limits(&limits, &self) : complain("%s", error.message);
    row_predictor_finish(&self.predictor);
    curve_set_clear(&curves);
    score_free(self.score);
    return status;
}

int validate_command(int argc, char **argv)
{
    validate_flags flags = {0};
    const option_spec options[] = {
        {"system", "NAME", "predict every row on this system", .value = &flags.system},
        SET_OPTION(&flags.settings),
        {"by", "GROUPING", "run, system, op, band, evidence, kernel; repeatable (the first four)",
         .values = &flags.groupings},
        FORMAT_OPTION(&flags.format),
        REPORT_OPTION(&flags.report),
        {"max-error", "PERCENT", "exit with 1 if the mean error is above this, such as 9%",
         .value = &flags.max_error},
        {"max-large-error", "PERCENT", "likewise for sizes from 64 MiB",
         .value = &flags.max_large_error},
        {"max-many-nodes-error", "PERCENT", "likewise for rows with 4 or more in `nodes`",
         .value = &flags.max_many_nodes_error},
        {"require-all", "", "exit with 1 if any row was not predicted", .flag = &flags.require_all},
    };
    command_line line = {
        .usage = "flitwise validate FILE.csv... [OPTION]...",
        .description = "Compares predictions with measured timings. A file needs the columns op,\n"
                       "ranks, bytes or tokens, and time_us, and system unless --system is\n"
                       "given. - is standard input.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    if (line.operand_count == 0)
        return complain("validate needs a CSV file of timings, or - for standard input");
    return validate(&flags, &line);
}
