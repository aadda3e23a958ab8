/* A plan for people: the tables in the terminal, and then the page of --report. */
#include "plan.h"

#include "measure/support/allocate.h"
#include "report/charts.h"

#include <math.h>
#include <stdlib.h>

#define MAX_BARS 50

/* The parts of a step, in the order of step_bar(). In the tables, these are also keys. */
static const char *const part_names[] = {"compute", "pipeline bubble", "TP", "CP", "EP", "DP", "PP",
                                         NULL};

static const table_column upgrade_columns[] = {{"link", "upgrade", STYLE_TEXT},
                                               {"change", "change", STYLE_TEXT},
                                               {"step_s", "step", STYLE_SECONDS},
                                               {"saving_fraction", "saves", STYLE_PERCENT}};

/* Its label and detail are still to be set. */
static bar step_bar(const model_step *step)
{
    const double *exposed_s = step->exposed_s;
    return (bar){.parts_s = {step->compute_s, step->bubble_s, exposed_s[MODEL_DIMENSION_TP],
                             exposed_s[MODEL_DIMENSION_CP], exposed_s[MODEL_DIMENSION_EP],
                             exposed_s[MODEL_DIMENSION_DP], exposed_s[MODEL_DIMENSION_PP]},
                 .low_s = step->low_step_s,
                 .high_s = step->high_step_s,
                 .is_marked = !step->fits};
}

static const char *add_change(const char *said, const char *what, const char *kind, double factor)
{
    if (fabs(factor - 1) < 0.005)
        return said;
    return lasting_text("%s%s %s%s by %+.0f%%",
                        said ? said : "The measured steps change the time of", said ? "," : "",
                        what, kind, 100 * (factor - 1));
}

const char *corrections_text(const model_step *step)
{
    const char *said = add_change(NULL, "compute", "", step->compute_correction);
    said = add_change(said, "the host's launches", "", step->host_correction);
    for (int i = 0; model_word(MODEL_WORDS_DIMENSION, i); i++)
        said = add_change(said, model_word(MODEL_WORDS_DIMENSION, i), " traffic",
                          step->traffic_correction[i]);
    return said;
}

/* The step's interval, and the evidence behind it. */
static const char *trust_text(const model_step *step)
{
    static const char *const reasons[] = {
        [MODEL_EVIDENCE_SPECIFICATION] = "no published run used this accelerator",
        [MODEL_EVIDENCE_EXTRAPOLATED] = "from other runs; --measured adds your own",
        [MODEL_EVIDENCE_MEASURED] = "from your runs of this model on this system",
    };
    return lasting_text("Step of the first: %s to %s in four cases of five (%s: %s).",
                        time_text(step->low_step_s).text, time_text(step->high_step_s).text,
                        model_word(MODEL_WORDS_EVIDENCE, step->evidence), reasons[step->evidence]);
}

static const char *settings_title(model_framework framework)
{
    if (framework == MODEL_FRAMEWORK_TORCHTITAN)
        return "torchtitan settings of the first layout, as lines of a recipe";
    return framework == MODEL_FRAMEWORK_MAXTEXT ? "MaxText settings of the first layout"
                                                : "Megatron-LM flags of the first layout";
}

static const char *recompute_text(const model_layout *layout)
{
    if (layout->recompute_layers)
        return lasting_text("%s", count_text(layout->recompute_layers, "layer").text);
    return model_word(MODEL_WORDS_RECOMPUTE, layout->recompute);
}

/* Adds a row for the tables. A cell that would say nothing stays empty. */
static json_t *add_layout(json_t *rows, const plan_search *search, size_t index, bool has_shares)
{
    planned one = planned_at(search, index);
    const model_step *step = &one.step;
    json_t *row = layout_row(search, index);
    json_array_append_new(rows, row);
    if (one.layout.etp == 1)
        json_object_del(row, "etp");
    if (one.layout.replicas == 1)
        json_object_del(row, "replicas");
    if (one.layout.schedule == MODEL_SCHEDULE_1F1B)
        json_object_del(row, "schedule");
    if (one.layout.ep_overlap != MODEL_TOGGLE_ON)
        json_object_del(row, "ep_overlap");
    put_word(row, "zero", MODEL_WORDS_ZERO, one.layout.zero); /* as text, so that 0 is shown */
    json_put_text(row, "recompute", recompute_text(&one.layout));
    json_put_formatted(row, "interval", "%s-%s s", number_text(step->low_step_s).text,
                       number_text(step->high_step_s).text);
    json_put_formatted(row, "tokens", "%.0f", step->tokens_per_s);
    json_put_text(row, "tight", step->tight ? "tight" : NULL);
    if (!step->fits) {
        json_put_text(row, "over", bytes_text(step->excess_bytes).text);
        json_object_del(row, "train_days");
        json_object_del(row, "train_cost");
    }
    bar parts = step_bar(step);
    for (size_t i = 0; has_shares && part_names[i]; i++)
        if (parts.parts_s[i] > 0)
            json_put_formatted(row, part_names[i], "%.1f", 100 * (parts.parts_s[i] / step->step_s));
    return row;
}

static void print_layout_rows(const char *title, json_t *rows)
{
    static const table_column columns[] = {
        {"place", "", STYLE_TEXT},
        {"label", "system", STYLE_TEXT},
        {"gpu_count", "GPUs", STYLE_NUMBER},
        {"tp", "tp", STYLE_NUMBER},
        {"cp", "cp", STYLE_NUMBER},
        {"ep", "ep", STYLE_NUMBER},
        {"etp", "etp", STYLE_NUMBER},
        {"dp", "dp", STYLE_NUMBER},
        {"pp", "pp", STYLE_NUMBER},
        {"vp", "vp", STYLE_NUMBER},
        {"schedule", "schedule", STYLE_TEXT},
        {"ep_overlap", "ep\noverlap", STYLE_TEXT},
        {"micro_batch", "micro\nbatch", STYLE_NUMBER},
        {"zero", "zero", STYLE_NUMBER},
        {"replicas", "replicas", STYLE_NUMBER},
        {"recompute", "recompute", STYLE_TEXT},
        {"step_s", "step", STYLE_SECONDS},
        {"interval", "80%\ninterval", STYLE_NUMBER},
        {"tokens", "tokens/s", STYLE_NUMBER},
        {"mfu", "MFU", STYLE_PERCENT},
        {"memory_bytes", "memory", STYLE_BYTES},
        {"tight", "", STYLE_TEXT},
        {"over", "does not\nfit by", STYLE_NUMBER},
        {"efficiency", "scaling\nefficiency", STYLE_PERCENT},
        {"train_days", "days", STYLE_NUMBER},
        {"train_cost", "cost", STYLE_NUMBER},
        {"compute", "compute\n%", STYLE_NUMBER},
        {"pipeline bubble", "bubble\n%", STYLE_NUMBER},
        {"TP", "tp\n%", STYLE_NUMBER},
        {"CP", "cp\n%", STYLE_NUMBER},
        {"EP", "ep\n%", STYLE_NUMBER},
        {"DP", "dp\n%", STYLE_NUMBER},
        {"PP", "pp\n%", STYLE_NUMBER},
    };
    bool has_tight = false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        has_tight |= *json_text_at(json_array_get(rows, i), "tight") != '\0';
    print_layouts(title, columns, COUNT_OF(columns), rows);
    if (has_tight)
        puts("  A tight layout fits, but by less than the uncertainty of its memory.");
}

static void print_verdict(const plan_search *search)
{
    const model_step *best = &search->best;
    if (!best->fits)
        printf("  %s needs %s, which is %s over the limit of %s.\n",
               model_plan_count(search->plan) > 1 ? "Nothing fits. The nearest miss"
                                                  : "This layout does not fit: it",
               bytes_text(best->memory_bytes).text, bytes_text(best->excess_bytes).text,
               bytes_text(best->memory_limit_bytes).text);
    else if (search->ties > 1)
        printf("  = %zu layouts tie for first: the model cannot tell them from the best.\n",
               search->ties);
    printf("  %s\n", trust_text(best));
    if (corrections_text(best))
        printf("  %s.\n", corrections_text(best));
    printf("  Memory of the first: weights %s, gradients %s, optimiser %s, activations %s.\n",
           bytes_text(best->weights_bytes).text, bytes_text(best->gradients_bytes).text,
           bytes_text(best->optimizer_bytes).text, bytes_text(best->activations_bytes).text);
}

static void print_settings(const plan_search *search)
{
    const char *environment = model_plan_environment(search->plan, 0);
    const char *settings = json_text_at(search->best_row, "settings");
    if (*settings) {
        printf("\n%s\n", settings_title(search->job.framework));
        if (*environment)
            printf("  export %s\n", environment);
        print_arguments(settings);
    }
    for (size_t i = 0; model_plan_note(search->plan, 0, i); i++)
        print_line("  Note: %s", model_plan_note(search->plan, 0, i));
}

static void print_search(const plan_search *search, bool explains)
{
    putchar('\n');
    print_line("%s: %s searched", search->label,
               count_text((double)model_plan_searched(search->plan), "layout").text);
    json_t *rows = json_array();
    for (size_t i = 0; i < search->shown; i++)
        json_put_formatted(add_layout(rows, search, i, true), "place", "%zu%s", i + 1,
                           search->ties > 1 && planned_at(search, i).step.tied ? "=" : "");
    print_layout_rows(
        "Layouts, with the share of the step in compute, the bubble and exposed traffic", rows);
    print_verdict(search);
    for (size_t i = 1; i < search->shown; i++) {
        model_step step = planned_at(search, i).step;
        if (step.idle_gpus)
            printf("  Layout %zu takes %d racks, and leaves %d GPUs idle.\n", i + 1, step.domains,
                   step.idle_gpus);
    }
    if (explains)
        print_collectives("Collectives of the first layout, on one rank in one step",
                          collective_rows(search, 0));
    print_section("What an upgrade would give", upgrade_columns, COUNT_OF(upgrade_columns),
                  json_incref(search->upgrades));
    print_settings(search);
}

static json_t *best_layouts(const plan_result *result)
{
    json_t *rows = json_array();
    for (const plan_search *at = result->searches; at < result->searches + result->count; at++) {
        json_t *row = add_layout(rows, at, 0, !result->scales);
        json_put_text(row, "label", at->label);
        if (result->scales) {
            json_put_integer(row, "gpu_count", at->job.gpus);
            json_object_set(row, "efficiency", json_object_get(row, "scaling_efficiency"));
        }
    }
    return rows;
}

void print_plan_tables(const plan_result *result)
{
    const model_job *job = &result->searches->job;
    const char *gpus = lasting_text(", on %s", count_text(job->gpus, "GPU").text);
    print_heading(&result->ranking,
                  lasting_text("%s: %s of %s a step, in %s", result->scales ? "" : gpus,
                               count_text(job->global_batch, "sequence").text,
                               count_text(job->seq, "token").text,
                               model_word(MODEL_WORDS_PRECISION, job->precision)));
    if (result->scales) {
        print_layout_rows("The best layout for each count of GPUs", best_layouts(result));
        if (corrections_text(&result->searches->best))
            printf("  %s.\n", corrections_text(&result->searches->best));
        puts("  Efficiency is tokens/s for each GPU, over that of the fewest GPUs on which the job "
             "fits.\n  Give one count to see its other layouts and its settings.");
        return;
    }
    for (size_t i = 0; i < result->count; i++)
        print_search(&result->searches[i], result->ranking.flags.explain);
    if (result->count > 1)
        print_layout_rows("Side by side, each with its best layout", best_layouts(result));
}

/* The degrees that are above 1, as in "tp 8, dp 4, pp 2". */
static const char *degrees_text(const model_layout *layout)
{
    static const char *const names[] = {"tp", "cp", "ep", "etp", "dp", "pp", "vp"};
    const int degrees[] = {layout->tp, layout->cp, layout->ep, layout->etp,
                           layout->dp, layout->pp, layout->vp};
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (degrees[i] > 1)
            text = lasting_text("%s%s%s %d", text, *text ? ", " : "", names[i], degrees[i]);
    return *text ? text : "one GPU";
}

static bar layout_bar(const plan_search *search, size_t index, bool marks_ties)
{
    planned one = planned_at(search, index);
    const model_layout *layout = &one.layout;
    const model_step *step = &one.step;
    bar self = step_bar(step);
    bool is_1f1b = layout->schedule == MODEL_SCHEDULE_1F1B;
    self.label = degrees_text(layout);
    self.detail = lasting_text("micro-batch %d, zero %s, recompute %s%s%s%s", layout->micro_batch,
                               model_word(MODEL_WORDS_ZERO, layout->zero), recompute_text(layout),
                               is_1f1b ? "" : ", ",
                               is_1f1b ? "" : model_word(MODEL_WORDS_SCHEDULE, layout->schedule),
                               layout->ep_overlap == MODEL_TOGGLE_ON ? ", ep overlap" : "");
    if (step->fits)
        self.note =
            lasting_text("%s, MFU %s, %s%s%s", time_text(step->step_s).text,
                         percent_text(step->mfu).text, bytes_text(step->memory_bytes).text,
                         step->tight ? " (tight)" : "", marks_ties && step->tied ? ", tied" : "");
    else
        self.note = lasting_text("%s; %s too large", time_text(step->step_s).text,
                                 bytes_text(step->excess_bytes).text);
    return self;
}

static const char *search_name(const plan_result *result, const plan_search *search)
{
    short_text gpus = count_text(search->job.gpus, "GPU");
    return result->scales ? lasting_text("%s, %s", search->label, gpus.text) : search->label;
}

static void draw_side_by_side(FILE *out, const plan_result *result)
{
    bar *bars = allocate(result->count, sizeof *bars);
    for (size_t i = 0; i < result->count; i++) {
        bars[i] = layout_bar(&result->searches[i], 0, false);
        bars[i].detail = bars[i].label;
        bars[i].label = search_name(result, &result->searches[i]);
    }
    html_element(out, "h2", "Side by side, each with its best layout");
    bar_chart_draw(out, "The time of a step, in parts", part_names, bars, result->count);
    free(bars);
}

static void draw_search(FILE *out, const plan_search *search)
{
    bar bars[MAX_BARS];
    size_t count = 0;
    for (; count < search->shown && count < MAX_BARS; count++)
        bars[count] = layout_bar(search, count, search->ties > 1);
    if (!search->best.fits)
        html_element(out, "p", "Nothing fits in memory. These are the nearest misses.");
    html_element(out, "aside",
                 "The first %zu, of %s searched. Traffic counts where it is not hidden, and "
                 "the line under a bar is its 80%% interval.",
                 count, count_text((double)model_plan_searched(search->plan), "layout").text);
    if (search->ties > 1)
        html_element(out, "aside", "%zu tie for first: the model cannot tell them from the best.",
                     search->ties);
    html_element(out, "aside", "%s", trust_text(&search->best));
    if (corrections_text(&search->best))
        html_element(out, "aside", "%s.", corrections_text(&search->best));
    bar_chart_draw(out, "The time of a step, in parts", part_names, bars, count);
    page_table(out, NULL, upgrade_columns, COUNT_OF(upgrade_columns), search->upgrades);
    const char *environment = model_plan_environment(search->plan, 0);
    const char *settings = json_text_at(search->best_row, "settings");
    if (*settings) {
        html_element(out, "h3", "%s", settings_title(search->job.framework));
        if (*environment)
            page_command(out, environment);
        page_command(out, settings);
    }
    for (size_t i = 0; model_plan_note(search->plan, 0, i); i++)
        html_element(out, "aside", "Note: %s", model_plan_note(search->plan, 0, i));
}

/* Plots one member of the best layouts' rows against the GPUs, with a line for each system. */
static void draw_scaling(FILE *out, const plan_result *result, const char *key, const char *title)
{
    line_series *lines = allocate(result->ranking.flags.case_count, sizeof *lines);
    size_t count = 0;
    for (const plan_search *at = result->searches; at < result->searches + result->count; at++) {
        line_point point = {.x = at->job.gpus, .y = json_number_at(at->best_row, key)};
        if (!at->best.fits || point.y == 0)
            continue;
        if (count == 0 || at->label != lines[count - 1].name)
            lines[count++].name = at->label;
        point.tooltip =
            lasting_text("%s on %s", number_text(point.y).text, count_text(point.x, "GPU").text);
        line_series *line = &lines[count - 1];
        if (line->count < COUNT_OF(line->points))
            line->points[line->count++] = point;
    }
    if (count > 0)
        line_chart_draw(out, "GPUs", title, lines, count);
    free(lines);
}

void print_plan_page(FILE *out, const void *context)
{
    const plan_result *result = context;
    print_page_notes(out, &result->ranking);
    if (result->scales) {
        html_element(out, "h2", "The best layout for each count of GPUs");
        html_element(out, "aside", "A count on which the job does not fit has no point.");
        draw_scaling(out, result, "tokens_per_s", "Tokens a second");
        draw_scaling(out, result, "scaling_efficiency", "Scaling efficiency");
        draw_scaling(out, result, "train_days", "Days to train");
        draw_scaling(out, result, "train_cost", "Cost");
    }
    if (result->count > 1)
        draw_side_by_side(out, result);
    for (size_t i = 0; i < result->count; i++) {
        html_element(out, "h2", "Layouts on %s", search_name(result, &result->searches[i]));
        draw_search(out, &result->searches[i]);
    }
}
