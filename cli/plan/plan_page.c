
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "plan_measured.h"
#include "plan_output.h"
#include "report/bar_chart.h"
#include "report/line_chart.h"
#include "report/page.h"

#include <stdlib.h>

enum {
    MAX_BARS = 50
};

/* In the order of layout_bar()'s `parts_s`. */
static const char *const time_parts[] = {"compute", "pipeline bubble", "TP", "CP", "EP", "DP",
                                         "PP"};

/* Writes the degrees that are above 1, as in "tp 8, dp 4, pp 2". */
static void format_degrees(char *text, size_t size, const model_layout *layout)
{
    static const char *const names[] = {"tp", "cp", "ep", "etp", "dp", "pp", "vp"};
    const int degrees[] = {layout->tp, layout->cp, layout->ep, layout->etp,
                           layout->dp, layout->pp, layout->vp};
    snprintf(text, size, "one GPU");
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (degrees[i] > 1)
            length += (size_t)snprintf(text + length, size - length, "%s%s %d", length ? ", " : "",
                                       names[i], degrees[i]);
}

static void format_choices(char *text, size_t size, const model_layout *layout)
{
    bool is_1f1b = layout->schedule == MODEL_SCHEDULE_1F1B;
    snprintf(text, size, "micro-batch %d, zero %s, recompute %s%s%s%s", layout->micro_batch,
             model_word(MODEL_WORDS_ZERO, layout->zero),
             layout->recompute_layers ? count_text(layout->recompute_layers, "layer").text
                                      : model_word(MODEL_WORDS_RECOMPUTE, layout->recompute),
             is_1f1b ? "" : ", ", is_1f1b ? "" : model_word(MODEL_WORDS_SCHEDULE, layout->schedule),
             layout->ep_overlap == MODEL_TOGGLE_ON ? ", ep overlap" : "");
}

/* A layout's bar, which still needs its label and detail. */
static bar layout_bar(const model_step *step, bool marks_ties)
{
    const double *exposed_s = step->exposed_s;
    bar self = {.parts_s = {step->compute_s, step->bubble_s, exposed_s[MODEL_DIMENSION_TP],
                            exposed_s[MODEL_DIMENSION_CP], exposed_s[MODEL_DIMENSION_EP],
                            exposed_s[MODEL_DIMENSION_DP], exposed_s[MODEL_DIMENSION_PP]},
                .low_s = step->low_step_s,
                .high_s = step->high_step_s,
                .is_marked = !step->fits};
    if (step->fits)
        snprintf(self.note, sizeof self.note, "%s, MFU %s, %s%s%s", time_text(step->step_s).text,
                 percent_text(step->mfu).text, bytes_text(step->memory_bytes).text,
                 step->tight ? " (tight)" : "", marks_ties && step->tied ? ", tied" : "");
    else
        snprintf(self.note, sizeof self.note, "%s; %s too large", time_text(step->step_s).text,
                 bytes_text(step->excess_bytes).text);
    return self;
}

/* Frees `bars`. */
static void print_bars(FILE *out, bar *bars, size_t count)
{
    bar_chart_draw(out, "The time of a step, in parts", time_parts, COUNT_OF(time_parts), bars,
                   count);
    free(bars);
}

static void print_side_by_side(FILE *out, const plan_result *result)
{
    bar *bars = allocate(result->system_count, sizeof *bars);
    for (size_t i = 0; i < result->system_count; i++) {
        const planned_layout *best = &result->systems[i].layouts[0];
        bars[i] = layout_bar(&best->step, false);
        snprintf(bars[i].label, sizeof bars[i].label, "%s%s%s", best->system_label,
                 result->scales ? ", " : "",
                 result->scales ? count_text(best->job.gpus, "GPU").text : "");
        format_degrees(bars[i].detail, sizeof bars[i].detail, &best->layout);
    }
    html_element(out, "h2", "Side by side, each with its best layout");
    print_bars(out, bars, result->system_count);
}

static void print_layouts(FILE *out, const system_plan *found, bool names_gpus)
{
    const planned_layout *best = &found->layouts[0];
    size_t count = found->layout_count < MAX_BARS ? found->layout_count : MAX_BARS;
    bar *bars = allocate(count, sizeof *bars);
    for (size_t i = 0; i < count; i++) {
        const model_layout *layout = &found->layouts[i].layout;
        bars[i] = layout_bar(&found->layouts[i].step, found->ties > 1);
        format_degrees(bars[i].label, sizeof bars[i].label, layout);
        format_choices(bars[i].detail, sizeof bars[i].detail, layout);
    }
    html_element(out, "h2", "Layouts on %s%s%s", best->system_label, names_gpus ? ", " : "",
                 names_gpus ? count_text(best->job.gpus, "GPU").text : "");
    if (!best->step.fits)
        html_element(out, "p", "Nothing fits in memory. These are the nearest misses.");
    html_element(out, "aside",
                 "The first %zu, of %s searched. Traffic counts where it is not hidden, and "
                 "the line under a bar is its 80%% interval.",
                 count, count_text((double)model_plan_searched(found->plan), "layout").text);
    if (found->ties > 1)
        html_element(out, "aside", "%zu tie for first: the model cannot tell them from the best.",
                     found->ties);
    html_element(out, "aside", "Step of the first: %s", trust_text(&best->step).text);
    if (corrections_text(&best->step).text[0])
        html_element(out, "aside", "%s.", corrections_text(&best->step).text);
    print_bars(out, bars, count);
}

static void print_upgrades_and_flags(FILE *out, const system_plan *found)
{
    static const table_column columns[] = {{"link", "upgrade", STYLE_TEXT},
                                           {"change", "change", STYLE_TEXT},
                                           {"step_s", "step", STYLE_SECONDS},
                                           {"saving_fraction", "saves", STYLE_PERCENT}};
    json_t *upgrades = upgrade_rows(found);
    page_table(out, NULL, columns, COUNT_OF(columns), upgrades);
    json_decref(upgrades);
    const planned_layout *best = found->layouts;
    const char *environment = model_plan_environment(found->plan, 0);
    if (*best->settings)
        html_element(out, "h3", "%s", settings_title(best));
    if (*environment)
        page_command(out, environment);
    if (*best->settings)
        page_command(out, best->settings);
    for (size_t i = 0; model_plan_note(found->plan, 0, i); i++)
        html_element(out, "aside", "Note: %s", model_plan_note(found->plan, 0, i));
}

/* Plots one member of the best layouts' rows against the GPUs, with a line for each system. */
static void plot_against_gpus(FILE *out, const plan_result *result, const char *key,
                              const char *title)
{
    line_series *lines = allocate(result->system_count, sizeof *lines);
    size_t count = 0;
    const char *label = NULL;
    for (size_t i = 0; i < result->system_count; i++) {
        const planned_layout *best = result->systems[i].layouts;
        json_t *row = layout_row(best);
        line_point point = {.x = best->job.gpus, .y = json_number_at(row, key)};
        json_decref(row);
        if (!best->step.fits || point.y == 0)
            continue;
        if (best->system_label != label) {
            label = best->system_label;
            snprintf(lines[count++].name, sizeof lines->name, "%s", label);
        }
        snprintf(point.tooltip, sizeof point.tooltip, "%s on %s", number_text(point.y).text,
                 count_text(point.x, "GPU").text);
        line_series *line = &lines[count - 1];
        if (line->count < COUNT_OF(line->points))
            line->points[line->count++] = point;
    }
    if (count > 0)
        line_chart_draw(out, "GPUs", title, lines, count);
    free(lines);
}

static void print_scaling(FILE *out, const plan_result *result)
{
    html_element(out, "h2", "The best layout for each count of GPUs");
    html_element(out, "aside", "A count on which the job does not fit has no point.");
    plot_against_gpus(out, result, "tokens_per_s", "Tokens a second");
    plot_against_gpus(out, result, "scaling_efficiency", "Scaling efficiency");
    plot_against_gpus(out, result, "train_days", "Days to train");
    plot_against_gpus(out, result, "train_cost", "Cost");
}

static void print_body(FILE *out, const void *context)
{
    const plan_result *result = context;
    for (size_t i = 0; model_transformer_note(result->model, i); i++)
        html_element(out, "aside", "Note: %s", model_transformer_note(result->model, i));
    if (result->scales)
        print_scaling(out, result);
    if (result->system_count > 1)
        print_side_by_side(out, result);
    for (size_t i = 0; i < result->system_count; i++) {
        print_layouts(out, &result->systems[i], result->scales);
        print_upgrades_and_flags(out, &result->systems[i]);
    }
}

bool plan_page_write(const char *path, const plan_result *result, model_error *error)
{
    char title[256];
    snprintf(title, sizeof title, "%.100s, %s billion parameters, on %s%s",
             result->shape.model_type, number_text((double)result->shape.parameters / 1e9).text,
             count_text(result->systems[0].layouts[0].job.gpus, "GPU").text,
             result->scales ? " and more" : "");
    return page_write(path, title, print_body, result, error);
}
