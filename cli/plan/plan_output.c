/* A plan for people: its table of layouts, the words about the best, and the charts. */
#include "plan.h"

#include "measure/support/allocate.h"
#include "report/charts.h"
#include "report/plot.h"

#include <math.h>
#include <stdlib.h>

#define MAX_BARS 50

/* The parts of a step, in the order of step_bar(). In the tables, these are also keys. */
static const char *const part_names[] = {"compute", "pipeline bubble", "TP", "CP", "EP", "DP", "PP",
                                         NULL};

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

/* How far the best layout can be trusted, and what --measured has changed. */
static void print_trust(FILE *out, const search *found)
{
    static const char *const evidence[] = {
        [MODEL_EVIDENCE_SPECIFICATION] =
            "specification only, since no published run used this accelerator",
        [MODEL_EVIDENCE_EXTRAPOLATED] =
            "extrapolated from other runs; add your own with --measured",
        [MODEL_EVIDENCE_MEASURED] = "measured, by your runs of this model on this system",
    };
    model_step best = planned_at(found, 0).step;
    if (!best.fits)
        print_misfit(out, model_plan_count(found->training) == 1, best.excess_bytes,
                     best.memory_limit_bytes);
    print_interval(out, "step", best.low_step_s, best.high_step_s, evidence[best.evidence]);
    if (corrections_text(&best))
        print_remark(out, "%s.", corrections_text(&best));
}

static void print_settings(FILE *out, const search *found)
{
    model_framework framework = planned_at(found, 0).job.framework;
    const char *title = "Megatron-LM flags of the first layout";
    if (framework == MODEL_FRAMEWORK_TORCHTITAN)
        title = "torchtitan settings of the first layout, as lines of a recipe";
    else if (framework == MODEL_FRAMEWORK_MAXTEXT)
        title = "MaxText settings of the first layout";
    const char *settings = json_text_at(found->best, "settings");
    if (*settings)
        print_command(out, title, json_text_at(found->best, "environment"), settings);
    for (size_t i = 0; model_plan_note(found->training, 0, i); i++)
        print_remark(out, "Note: %s", model_plan_note(found->training, 0, i));
}

static const char *recompute_text(const model_layout *layout)
{
    if (layout->recompute_layers)
        return lasting_text("%s", count_text(layout->recompute_layers, "layer").text);
    return model_word(MODEL_WORDS_RECOMPUTE, layout->recompute);
}

/* A cell that would say nothing stays empty. */
static void put_cells(json_t *row, const ranking *self, listed_layout listed)
{
    planned one = planned_at(listed.found, listed.index);
    const model_step *step = &one.step;
    bool scales = self->scales && listed.is_side_by_side;
    if (!scales) {
        json_object_del(row, "gpus");
        json_object_del(row, "scaling_efficiency");
    }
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
    json_put_text(row, "tight", step->tight ? "tight" : NULL);
    if (!step->fits) {
        json_object_del(row, "train_days");
        json_object_del(row, "train_cost");
    }
    if (scales || listed.is_on_page)
        return; /* a page has no room for the parts, and its bars show them */
    bar parts = step_bar(step);
    for (size_t i = 0; part_names[i]; i++)
        if (parts.parts_s[i] > 0)
            json_put_formatted(row, part_names[i], "%.1f", 100 * (parts.parts_s[i] / step->step_s));
}

static const table_column layout_columns[] = {
    {"place", "", STYLE_TEXT},
    {"system", "system", STYLE_TEXT},
    {"gpus", "GPUs", STYLE_NUMBER},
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
    {"zero", "ZeRO\nstage", STYLE_NUMBER},
    {"replicas", "replicas", STYLE_NUMBER},
    {"recompute", "recompute", STYLE_TEXT},
    {"step_s", "step", STYLE_SECONDS},
    {"interval", "80%\ninterval", STYLE_NUMBER},
    {"tokens", "tokens/s", STYLE_NUMBER},
    {"mfu", "MFU", STYLE_PERCENT},
    {"memory_bytes", "memory", STYLE_BYTES},
    {"tight", "", STYLE_TEXT},
    {"over", "does not\nfit by", STYLE_NUMBER},
    {"scaling_efficiency", "scaling\nefficiency", STYLE_PERCENT},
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

static void print_best(FILE *out, const ranking *self, const search *found)
{
    static const table_column upgrade_columns[] = {{"link", "link", STYLE_TEXT},
                                                   {"change", "change", STYLE_TEXT},
                                                   {"step_s", "step", STYLE_SECONDS},
                                                   {"saving_fraction", "saves", STYLE_PERCENT}};
    (void)self;
    model_step best = planned_at(found, 0).step;
    print_remark(out,
                 "The %s split a step into compute, pipeline bubble, and traffic that "
                 "compute does not hide.",
                 out == stdout ? "% columns" : "bars");
    print_trust(out, found);
    print_remark(out, "Memory of each GPU: weights %s, gradients %s, optimiser %s, activations %s.",
                 bytes_text(best.weights_bytes).text, bytes_text(best.gradients_bytes).text,
                 bytes_text(best.optimizer_bytes).text, bytes_text(best.activations_bytes).text);
    for (size_t i = 1; i < found->shown; i++) {
        model_step step = planned_at(found, i).step;
        if (step.idle_gpus)
            print_remark(out, "Layout %zu takes %d racks, and leaves %d GPUs idle.", i + 1,
                         step.domains, step.idle_gpus);
    }
    print_collectives(out, "Collectives of the first layout, on one rank in one step",
                      json_object_get(found->best, "collectives"));
    print_table(out, "What faster links would give", upgrade_columns, COUNT_OF(upgrade_columns),
                json_incref(json_object_get(found->summary, "upgrades")));
    print_settings(out, found);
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

static bar layout_bar(const ranking *self, listed_layout listed)
{
    planned one = planned_at(listed.found, listed.index);
    const model_layout *layout = &one.layout;
    const model_step *step = &one.step;
    bar item = step_bar(step);
    bool is_1f1b = layout->schedule == MODEL_SCHEDULE_1F1B;
    item.label = degrees_text(layout);
    item.detail = lasting_text("micro-batch %d, zero %s, recompute %s%s%s%s", layout->micro_batch,
                               model_word(MODEL_WORDS_ZERO, layout->zero), recompute_text(layout),
                               is_1f1b ? "" : ", ",
                               is_1f1b ? "" : model_word(MODEL_WORDS_SCHEDULE, layout->schedule),
                               layout->ep_overlap == MODEL_TOGGLE_ON ? ", ep overlap" : "");
    if (listed.is_side_by_side) {
        item.detail = item.label;
        item.label = search_name(self, listed.found);
    }
    if (step->fits)
        item.note = lasting_text("%s, MFU %s, %s%s", time_text(step->step_s).text,
                                 percent_text(step->mfu).text, bytes_text(step->memory_bytes).text,
                                 step->tight ? " (tight)" : "");
    else
        item.note = lasting_text("%s; %s too large", time_text(step->step_s).text,
                                 bytes_text(step->excess_bytes).text);
    return item;
}

/* Plots one member of the best layouts' rows against the GPUs, with a line for each system. */
static void draw_scaling(FILE *out, const ranking *self, const char *key, const char *title)
{
    plot chart = plot_of(out, title, AXIS_NUMBER, AXIS_NUMBER);
    chart.x_title = "GPUs";
    const char *label = NULL;
    size_t line = 0;
    for (const search *at = self->searches; at < self->searches + self->count; at++) {
        plot_point point = {json_number_at(at->best, "gpus"), json_number_at(at->best, key),
                            .radius = 2.5};
        if (!planned_at(at, 0).step.fits || point.y == 0)
            continue;
        if (at->on.label != label)
            line = plot_add_series(&chart, at->on.label, series_colour(chart.series_count),
                                   SERIES_LINE);
        label = at->on.label;
        point.tooltip = lasting_text("%s: %s on %s", label, number_text(point.y).text,
                                     count_text(point.x, "GPU").text);
        plot_add_point(&chart, line, point);
    }
    if (label) {
        plot_start(&chart);
        plot_end(&chart);
    }
}

static void draw_charts(FILE *out, const ranking *self, const listed_layout *listed, size_t count)
{
    if (self->scales && listed->is_side_by_side) {
        print_remark(out, "A count on which the job does not fit has no point.");
        draw_scaling(out, self, "tokens_per_s", "Tokens a second");
        draw_scaling(out, self, "scaling_efficiency", "Scaling efficiency");
        draw_scaling(out, self, "train_days", "Days to train");
        draw_scaling(out, self, "train_cost", "Cost");
    }
    if (!listed->is_side_by_side && count > MAX_BARS)
        count = MAX_BARS;
    bar *bars = allocate(count, sizeof *bars);
    for (size_t i = 0; i < count; i++)
        bars[i] = layout_bar(self, listed[i]);
    print_remark(out, "The line under a bar is its 80%% interval.");
    bar_chart_draw(out, "The time of a step, in parts", part_names, bars, count);
    free(bars);
}

const ranking_view plan_view = {layout_columns, COUNT_OF(layout_columns), put_cells, draw_charts,
                                print_best};

void print_plan(const ranking *self)
{
    planned first = planned_at(self->searches, 0);
    const char *gpus = lasting_text(", on %s", count_text(first.job.gpus, "GPU").text);
    ranking_print(self, &first.job,
                  lasting_text("%s: %s of %s a step, in %s", self->scales ? "" : gpus,
                               count_text(first.job.global_batch, "sequence").text,
                               count_text(first.job.seq, "token").text,
                               model_word(MODEL_WORDS_PRECISION, first.job.precision)));
    if (!self->scales || self->flags.format != FORMAT_TABLE)
        return;
    if (corrections_text(&first.step))
        printf("  %s.\n", corrections_text(&first.step));
    puts("  Scaling efficiency compares tokens/s per GPU with the fewest GPUs on which the job "
         "fits.");
    puts("  Give --gpus one count to see its other layouts and its settings.");
}
