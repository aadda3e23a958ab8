
#include "common/table.h"
#include "measure/support/allocate.h"
#include "plan_measured.h"
#include "plan_output.h"

#include <string.h>

/* Shares of a step: compute, bubble, each dimension's exposed traffic. Also the keys in a row. */
static const char *const share_headings[] = {"compute\n%", "bubble\n%", "tp\n%", "cp\n%",
                                             "ep\n%",      "dp\n%",     "pp\n%"};

static void print_heading(const plan_result *result)
{
    const model_job *job = &result->systems[0].layouts[0].job;
    print_model(result->model);
    if (!result->scales)
        printf(", on %s", count_text(job->gpus, "GPU").text);
    printf(": %s of %s a step, in %s\n", count_text(job->global_batch, "sequence").text,
           count_text(job->seq, "token").text, model_word(MODEL_WORDS_PRECISION, job->precision));
    print_model_notes(result->model);
}

/* Adds the cells that only the tables have. One that would say nothing stays out of the row. */
static void put_choices(json_t *row, const model_layout *layout)
{
    if (layout->etp > 1)
        json_put_integer(row, "shown_etp", layout->etp);
    if (layout->replicas > 1)
        json_put_integer(row, "shown_replicas", layout->replicas);
    if (layout->schedule != MODEL_SCHEDULE_1F1B)
        put_word(row, "shown_schedule", MODEL_WORDS_SCHEDULE, layout->schedule);
    if (layout->ep_overlap == MODEL_TOGGLE_ON)
        json_put_text(row, "shown_ep_overlap", "on");
    if (layout->recompute_layers)
        json_put_text(row, "recompute", count_text(layout->recompute_layers, "layer").text);
}

static json_t *add_layout(json_t *rows, const planned_layout *planned)
{
    const model_step *step = &planned->step;
    json_t *row = layout_row(planned);
    put_choices(row, &planned->layout);
    json_put_text(row, "interval", interval_text(step).text);
    json_put_formatted(row, "tokens", "%.0f", step->tokens_per_s);
    if (step->tight)
        json_put_text(row, "shown_tight", "tight");
    if (!step->fits) {
        json_put_text(row, "over", bytes_text(step->excess_bytes).text);
        json_object_del(row, "train_days");
        json_object_del(row, "train_cost");
    }
    json_array_append_new(rows, row);
    return row;
}

static void put_shares(json_t *row, const model_step *step)
{
    for (size_t i = 0; i < COUNT_OF(share_headings); i++) {
        double part_s = i == 0 ? step->compute_s : i == 1 ? step->bubble_s : step->exposed_s[i - 2];
        if (part_s > 0)
            json_put_formatted(row, share_headings[i], "%.1f", 100 * (part_s / step->step_s));
    }
}

static bool any_row_has(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *value = json_object_get(json_array_get(rows, i), key);
        if (value && !json_is_null(value))
            return true;
    }
    return false;
}

/* Leaves out the columns that no row fills, and releases the rows. */
static void print_layouts(const char *title, json_t *rows)
{
    static const table_column all[] = {
        {"place", "", STYLE_TEXT},
        {"shown_system", "system", STYLE_TEXT},
        {"shown_gpus", "GPUs", STYLE_NUMBER},
        {"tp", "tp", STYLE_NUMBER},
        {"cp", "cp", STYLE_NUMBER},
        {"ep", "ep", STYLE_NUMBER},
        {"shown_etp", "etp", STYLE_NUMBER},
        {"dp", "dp", STYLE_NUMBER},
        {"pp", "pp", STYLE_NUMBER},
        {"vp", "vp", STYLE_NUMBER},
        {"shown_schedule", "schedule", STYLE_TEXT},
        {"shown_ep_overlap", "ep\noverlap", STYLE_TEXT},
        {"micro_batch", "micro\nbatch", STYLE_NUMBER},
        {"zero", "zero", STYLE_NUMBER},
        {"shown_replicas", "replicas", STYLE_NUMBER},
        {"recompute", "recompute", STYLE_TEXT},
        {"step_s", "step", STYLE_SECONDS},
        {"interval", "80%\ninterval", STYLE_NUMBER},
        {"tokens", "tokens/s", STYLE_NUMBER},
        {"mfu", "MFU", STYLE_PERCENT},
        {"memory_bytes", "memory", STYLE_BYTES},
        {"shown_tight", "", STYLE_TEXT},
        {"over", "does not\nfit by", STYLE_NUMBER},
        {"shown_efficiency", "scaling\nefficiency", STYLE_PERCENT},
        {"train_days", "days", STYLE_NUMBER},
        {"train_cost", "cost", STYLE_NUMBER},
    };
    table_column columns[MAX_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (any_row_has(rows, all[i].key))
            columns[count++] = all[i];
    for (size_t i = 0; i < COUNT_OF(share_headings); i++)
        if (any_row_has(rows, share_headings[i]))
            columns[count++] = (table_column){share_headings[i], share_headings[i], STYLE_NUMBER};
    bool has_tight = any_row_has(rows, "shown_tight");
    print_section(title, columns, count, rows);
    if (has_tight)
        puts("  A tight layout fits, but by less than the uncertainty of its memory.");
}

static void print_corrections(const model_step *step)
{
    sentence said = corrections_text(step);
    if (said.text[0])
        printf("  %s.\n", said.text);
}

static void print_verdict(const system_plan *found)
{
    const model_step *best = &found->layouts[0].step;
    if (!best->fits)
        printf("  %s needs %s, which is %s over the limit of %s.\n",
               model_plan_count(found->plan) > 1 ? "Nothing fits. The nearest miss"
                                                 : "This layout does not fit: it",
               bytes_text(best->memory_bytes).text, bytes_text(best->excess_bytes).text,
               bytes_text(best->memory_limit_bytes).text);
    else if (found->ties > 1)
        printf("  = %zu layouts tie for first: the model cannot tell them from the best.\n",
               found->ties);
    printf("  Step of the first: %s\n", trust_text(best).text);
    print_corrections(best);
    printf("  Memory of the first: weights %s, gradients %s, optimiser %s, activations %s.\n",
           bytes_text(best->weights_bytes).text, bytes_text(best->gradients_bytes).text,
           bytes_text(best->optimizer_bytes).text, bytes_text(best->activations_bytes).text);
}

static void print_upgrades(const system_plan *found)
{
    static const table_column columns[] = {{"link", "link", STYLE_TEXT},
                                           {"change", "change", STYLE_TEXT},
                                           {"step_s", "step", STYLE_SECONDS},
                                           {"saving_fraction", "saves", STYLE_PERCENT}};
    print_section("What an upgrade would give", columns, COUNT_OF(columns), upgrade_rows(found));
}

static void print_settings(const planned_layout *best)
{
    const char *environment = model_plan_environment(best->plan, best->index);
    if (*best->settings) {
        printf("\n%s\n", settings_title(best));
        if (*environment)
            printf("  export %s\n", environment);
        print_arguments(best->settings);
    }
    for (size_t i = 0; model_plan_note(best->plan, best->index, i); i++)
        print_text("  Note: ", model_plan_note(best->plan, best->index, i), "\n");
}

static void print_system(const system_plan *found, bool explains)
{
    const planned_layout *best = &found->layouts[0];
    print_text("\n", best->system_label, ": ");
    printf("%s searched\n", count_text((double)model_plan_searched(found->plan), "layout").text);
    json_t *rows = json_array();
    for (size_t i = 0; i < found->layout_count; i++) {
        const model_step *step = &found->layouts[i].step;
        json_t *row = add_layout(rows, &found->layouts[i]);
        json_put_formatted(row, "place", "%zu%s", i + 1, found->ties > 1 && step->tied ? "=" : "");
        put_shares(row, step);
    }
    print_layouts("Layouts, with the share of the step in compute, the bubble and exposed traffic",
                  rows);
    print_verdict(found);
    for (size_t i = 1; i < found->layout_count; i++)
        if (found->layouts[i].step.idle_gpus)
            printf("  Layout %zu takes %d racks, and leaves %d GPUs idle.\n", i + 1,
                   found->layouts[i].step.domains, found->layouts[i].step.idle_gpus);
    if (explains)
        print_collectives("Collectives of the first layout, on one rank in one step",
                          collective_rows(best));
    print_upgrades(found);
    print_settings(best);
}

static void print_scaling(const plan_result *result)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < result->system_count; i++) {
        const planned_layout *best = &result->systems[i].layouts[0];
        json_t *row = add_layout(rows, best);
        json_put_text(row, "shown_system", best->system_label);
        json_put_integer(row, "shown_gpus", best->job.gpus);
        json_put_number(row, "shown_efficiency", best->scaling_efficiency);
    }
    print_layouts("The best layout for each count of GPUs", rows);
    print_corrections(&result->systems[0].layouts[0].step);
    puts("  Efficiency is tokens/s for each GPU, over that of the fewest GPUs on which the job "
         "fits.\n"
         "  Give one count to see its other layouts and its settings.");
}

void print_plan_tables(const plan_result *result, bool explains)
{
    print_heading(result);
    if (result->scales) {
        print_scaling(result);
        return;
    }
    for (size_t i = 0; i < result->system_count; i++)
        print_system(&result->systems[i], explains);
    if (result->system_count == 1)
        return;
    json_t *rows = json_array();
    for (size_t i = 0; i < result->system_count; i++) {
        const planned_layout *best = &result->systems[i].layouts[0];
        json_t *row = add_layout(rows, best);
        json_put_text(row, "shown_system", best->system_label);
        put_shares(row, &best->step);
    }
    print_layouts("Side by side, each with its best layout", rows);
}

void print_plan_csv(const plan_result *result)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < result->system_count; i++)
        for (size_t j = 0; j < result->systems[i].layout_count; j++)
            json_array_append_new(rows, layout_row(&result->systems[i].layouts[j]));
    print_ranking_csv(result->model, rows);
}
