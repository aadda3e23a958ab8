#include "plan.h"

#include "commands.h"
#include "measure/support/allocate.h"

#include <stdlib.h>
#include <string.h>

typedef struct count_list {
    int values[MAX_CASES]; /* rising, and all different */
    size_t count;
} count_list;

static const char description[] =
    "Ranks the ways to spread a training job over a cluster. What you give stays\n"
    "fixed; the rest is searched, among the layouts that the framework would run.\n"
    "Defaults are in parentheses.\n"
    "  flitwise plan --system dgx-h100 --model config.json --gpus 64 --global-batch 128 --seq "
    "8192\n"
    "  flitwise plan ... --gpus 64,128,256 --train-tokens 15T --price 2.5\n"
    "  flitwise plan --batch runs.csv --format csv";

static const table_column batch_columns[] = {
    {"predicted_step_s", .style = STYLE_NUMBER},
    {"low_step_s", .style = STYLE_NUMBER},
    {"high_step_s", .style = STYLE_NUMBER},
    {"predicted_memory_gib", .style = STYLE_NUMBER},
    {"fits", .style = STYLE_TEXT},
};

static bool predict_row(const void *record, const opened_run *run, row_result *result,
                        model_error *error)
{
    const training_run *row = record;
    model_step step = MODEL_STEP_INIT;
    if (model_step_predict(run->system, run->model, &row->job, &row->layout, &step, error) !=
        MODEL_OK)
        return false;
    *result = (row_result){.answers = {step.step_s, step.low_step_s, step.high_step_s,
                                       step.memory_bytes / 0x1p30, step.fits}};
    for (size_t i = 0; i < MAX_ROW_NOTES - 1 && (i == 0 || result->notes[i - 1]); i++)
        result->notes[i] = model_step_note(run->system, run->model, &row->job, &row->layout, i);
    result->notes[MAX_ROW_NOTES - 1] = corrections_text(&step);
    return true;
}

static bool add_measured(const void *record, const opened_run *run, void *context,
                         model_error *error)
{
    const training_run *row = record;
    return row->step_s == 0 ||
           model_runs_add_step(ranking_runs_for(context, run), run->system, run->model, &row->job,
                               &row->layout, row->step_s, error) == MODEL_OK;
}

static void insert_count(count_list *list, int value)
{
    size_t place = 0;
    while (place < list->count && list->values[place] < value)
        place++;
    if (place < list->count && list->values[place] == value)
        return;
    memmove(list->values + place + 1, list->values + place, (list->count++ - place) * sizeof value);
    list->values[place] = value;
}

/* Reads the list of --gpus, which is the job's first field, and takes it out of `texts`. */
static count_list read_gpu_counts(const char **texts, model_job *job)
{
    count_list counts = {.count = 0};
    for (const char *rest = texts[0], *item; (item = next_item(&rest, ", "));) {
        if (!item[0])
            continue;
        if (counts.count > 0 && item[0] == '0')
            die("--gpus: commas separate the counts of a list, so write 1024 and not 1,024");
        if (counts.count == MAX_CASES)
            die("--gpus: a list has at most %d counts", MAX_CASES);
        read_field(job_fields, item, job);
        insert_count(&counts, job->gpus);
        texts[0] = NULL;
    }
    return counts;
}

/* An upgrade that would take a parameter past its limit is left out, with a warning. */
static void rank_upgrades(json_t *rows, const model_plan *plan)
{
    for (size_t i = 0; i < model_plan_upgrade_count(plan); i++) {
        model_upgrade upgrade = MODEL_UPGRADE_INIT;
        model_error error;
        if (model_plan_upgrade(plan, i, &upgrade, &error) != MODEL_OK) {
            warn_user("an upgrade is left out: %s", error.message);
            continue;
        }
        json_t *row = json_object();
        json_put_text(row, "link", upgrade.name);
        json_put_text(row, "change", upgrade.change);
        json_put_number(row, "step_s", upgrade.step_s);
        json_put_number(row, "saving_fraction", upgrade.saving);
        size_t place = json_array_size(rows);
        while (place > 0 &&
               json_number_at(json_array_get(rows, place - 1), "saving_fraction") < upgrade.saving)
            place--;
        json_array_insert_new(rows, place, row);
    }
}

static const plan_search *add_search(plan_result *result, const char *label, model_plan *plan,
                                     const model_plan *baseline)
{
    plan_search search = {label, plan, baseline, MODEL_JOB_INIT, .upgrades = json_array()};
    model_plan_job(plan, &search.job);
    size_t ranked = model_plan_count(plan);
    search.shown = ranked < result->ranking.top ? ranked : result->ranking.top;
    for (size_t i = 0; i < ranked; i++)
        search.ties += planned_at(&search, i).step.tied;
    search.best = planned_at(&search, 0).step;
    search.best_row = layout_row(&search, 0);
    if (search.best.fits && !result->scales)
        rank_upgrades(search.upgrades, plan);
    result->searches = grow(result->searches, result->count, sizeof search);
    result->searches[result->count] = search;
    return &result->searches[result->count++];
}

/* Searches one system with each count of GPUs. In a list, a count that has no possible layout is
 * left out, with a warning, unless it is the only one left. */
static void search_counts(plan_result *result, system_case on, training_run asked,
                          const count_list *counts)
{
    size_t first = result->count;
    const model_plan *baseline = NULL;
    for (size_t i = 0; i < counts->count; i++) {
        asked.job.gpus = counts->values[i];
        model_plan *plan = NULL;
        model_error error;
        model_status status = model_plan_search(on.system, result->ranking.model, &asked.job,
                                                &asked.layout, &plan, &error);
        if (status == MODEL_ERROR_LAYOUT && (result->count > first || i + 1 < counts->count)) {
            warn_user("%d GPUs are left out: %s", asked.job.gpus, error.message);
            continue;
        }
        die_unless(status == MODEL_OK, &error);
        if (add_search(result, on.label, plan, baseline ? baseline : plan)->best.fits && !baseline)
            baseline = plan;
    }
}

static void search_and_print(plan_result *result, const training_run *asked,
                             const count_list *counts)
{
    ranking *self = &result->ranking;
    ranking_open(self);
    for (size_t i = 0; i < self->flags.case_count; i++)
        search_counts(result, self->flags.cases[i], *asked, counts);
    request_write_page(&self->flags,
                       lasting_text("%.100s, %s billion parameters, on %s%s",
                                    self->shape.model_type,
                                    number_text((double)self->shape.parameters / 1e9).text,
                                    count_text(result->searches->job.gpus, "GPU").text,
                                    result->scales ? " and more" : ""),
                       print_plan_page, result);
    if (self->flags.format == FORMAT_TABLE)
        print_plan_tables(result);
    else
        ranking_print_data(self, plan_document(result));
    for (size_t i = 0; i < result->count; i++) {
        json_decref(result->searches[i].best_row);
        json_decref(result->searches[i].upgrades);
        model_plan_close(result->searches[i].plan);
    }
    free(result->searches);
}

int plan_command(int argc, char **argv)
{
    const ranking_command command = {
        "flitwise plan --system NAME --model FILE --gpus N --global-batch N --seq N [OPTION]...",
        description,
        job_fields,
        layout_fields,
        "step_s",
        add_measured,
        batch_columns,
        COUNT_OF(batch_columns),
        predict_row};
    plan_result result = {.count = 0};
    ranking *self = &result.ranking;
    ranking_parse(self, &command, argc, argv);
    training_run asked = {self->names, MODEL_JOB_INIT, MODEL_LAYOUT_INIT, 0};
    asked.layout.schedule = MODEL_SCHEDULE_SUPPORTED;
    count_list counts = read_gpu_counts(self->job_texts, &asked.job);
    ranking_read_fields(self, &asked.job, &asked.layout);
    result.scales = counts.count > 1;
    if (asked.job.price > 0 && asked.job.train_tokens == 0)
        die("--price needs --train-tokens, such as 15T, to give a cost");
    if (result.scales && self->flags.explain && self->flags.format == FORMAT_TABLE)
        die("--explain takes one count of GPUs, or --format json");
    ranking_read_measured(self, training_run_format(&asked, true));
    training_run blank = TRAINING_RUN_INIT;
    blank.job.measured = asked.job.measured = self->measured;
    int status = STATUS_OK;
    if (self->flags.batch)
        status = ranking_print_batch(self, training_run_format(&blank, false));
    else
        search_and_print(&result, &asked, &counts);
    ranking_close(self);
    return status;
}
