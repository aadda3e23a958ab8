
#include "common/aligned_table.h"
#include "measure/support/allocate.h"
#include "plan_output.h"

#include <string.h>

/* Shares of a step: compute, bubble, each dimension's exposed traffic. Also the keys in a row. */
static const char *const share_headings[] = {"compute\n%", "bubble\n%", "tp\n%", "cp\n%",
                                             "ep\n%",      "dp\n%",     "pp\n%"};

/* The rows of a table of layouts, and which of its optional columns some row fills. */
typedef struct layout_table {
    json_t *rows;
    bool has_over_limit;
    bool has_share[COUNT_OF(share_headings)];
} layout_table;

static void print_heading(const plan_result *result)
{
    const model_job *job = &result->job;
    print_model(result->model);
    printf(", on %s: %s of %s a step, in %s\n", count_text(job->gpus, "GPU").text,
           count_text(job->global_batch, "sequence").text, count_text(job->seq, "token").text,
           model_word(MODEL_WORDS_PRECISION, job->precision));
    print_model_notes(result->model);
}

static void add_layout(layout_table *table, const planned_layout *planned, const model_job *job,
                       bool marks_ties)
{
    const model_step *step = &planned->step;
    json_t *row = layout_row(planned, job);
    json_put_formatted(row, "place", "%zu%s", planned->index + 1,
                       marks_ties && step->tied ? "=" : "");
    json_put_formatted(row, "tokens", "%.0f", step->tokens_per_s);
    for (size_t i = 0; i < COUNT_OF(share_headings); i++) {
        double part_s = i == 0 ? step->compute_s : i == 1 ? step->bubble_s : step->exposed_s[i - 2];
        if (part_s > 0)
            json_put_formatted(row, share_headings[i], "%.1f", 100 * (part_s / step->step_s));
        table->has_share[i] |= part_s > 0;
    }
    if (!step->fits)
        json_put_text(row, "over", bytes_text(step->excess_bytes).text);
    table->has_over_limit |= !step->fits;
    json_array_append_new(table->rows, row);
}

/* Releases the table's rows. */
static void print_layouts(const char *title, table_column first, const layout_table *table)
{
    static const table_column fixed[] = {
        {"tp", "tp", STYLE_NUMBER},
        {"cp", "cp", STYLE_NUMBER},
        {"ep", "ep", STYLE_NUMBER},
        {"dp", "dp", STYLE_NUMBER},
        {"pp", "pp", STYLE_NUMBER},
        {"vp", "vp", STYLE_NUMBER},
        {"micro_batch", "micro\nbatch", STYLE_NUMBER},
        {"zero", "zero", STYLE_NUMBER},
        {"recompute", "recompute", STYLE_TEXT},
        {"step_s", "step", STYLE_SECONDS},
        {"tokens", "tokens/s", STYLE_NUMBER},
        {"mfu", "MFU", STYLE_PERCENT},
        {"memory_bytes", "memory", STYLE_BYTES},
    };
    table_column columns[MAX_COLUMNS] = {first};
    memcpy(columns + 1, fixed, sizeof fixed);
    size_t count = 1 + COUNT_OF(fixed);
    if (table->has_over_limit)
        columns[count++] = (table_column){"over", "does not\nfit by", STYLE_NUMBER};
    for (size_t i = 0; i < COUNT_OF(share_headings); i++)
        if (table->has_share[i])
            columns[count++] = (table_column){share_headings[i], share_headings[i], STYLE_NUMBER};
    print_section(title, columns, count, table->rows);
}

static void print_verdict(const system_plan *found)
{
    const model_step *best = &found->layouts[0].step;
    if (!best->fits)
        printf("  %s needs %s, which is %s over the limit of %s.\n",
               model_plan_searched(found->plan) > 1 ? "Nothing fits. The nearest miss"
                                                    : "This layout does not fit: it",
               bytes_text(best->memory_bytes).text, bytes_text(best->excess_bytes).text,
               bytes_text(best->memory_limit_bytes).text);
    else if (found->ties > 1)
        printf("  = %zu layouts tie for first: they are within the model's error of %s.\n",
               found->ties, percent_text(best->expected_error).text);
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

static void print_system(const system_plan *found, const model_job *job, bool explains)
{
    const planned_layout *best = &found->layouts[0];
    print_text("\n", best->system_label, ": ");
    printf("%s weighed\n", count_text((double)model_plan_searched(found->plan), "layout").text);
    layout_table table = {.rows = json_array()};
    for (size_t i = 0; i < found->layout_count; i++)
        add_layout(&table, &found->layouts[i], job, found->ties > 1);
    print_layouts("Layouts, with the share of the step in compute, the bubble and exposed traffic",
                  (table_column){"place", "", STYLE_TEXT}, &table);
    print_verdict(found);
    for (size_t i = 1; i < found->layout_count; i++)
        if (found->layouts[i].step.idle_gpus)
            printf("  Layout %zu takes %d racks, and leaves %d GPUs idle.\n", i + 1,
                   found->layouts[i].step.domains, found->layouts[i].step.idle_gpus);
    if (explains)
        print_collectives("Collectives of the first layout, on one rank in one step",
                          collective_rows(best));
    print_upgrades(found);
    print_flags("Megatron-LM flags of the first layout", best->megatron_flags);
    for (size_t i = 0; model_plan_note(found->plan, 0, i); i++)
        print_text("  Note: ", model_plan_note(found->plan, 0, i), "\n");
}

void print_plan_tables(const plan_result *result, bool explains)
{
    print_heading(result);
    for (size_t i = 0; i < result->system_count; i++)
        print_system(&result->systems[i], &result->job, explains);
    if (result->system_count == 1)
        return;
    layout_table table = {.rows = json_array()};
    for (size_t i = 0; i < result->system_count; i++)
        add_layout(&table, &result->systems[i].layouts[0], &result->job, false);
    print_layouts("Side by side, each with its best layout",
                  (table_column){"system", "system", STYLE_TEXT}, &table);
}

void print_plan_csv(const plan_result *result)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < result->system_count; i++)
        for (size_t j = 0; j < result->systems[i].layout_count; j++)
            json_array_append_new(rows, layout_row(&result->systems[i].layouts[j], &result->job));
    print_ranking_csv(result->model, rows);
}
