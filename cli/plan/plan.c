#include "plan.h"

#include "commands.h"
#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>

static const table_column batch_columns[] = {
    {"predicted_step_s", .style = STYLE_NUMBER},
    {"low_step_s", .style = STYLE_NUMBER},
    {"high_step_s", .style = STYLE_NUMBER},
    {"predicted_memory_gib", .style = STYLE_NUMBER},
    {"fits", .style = STYLE_TEXT},
};

static model_status predict_row(const run_reader *run, row_result *result, model_error *error)
{
    const training_run *row = run->record;
    model_step step = MODEL_STEP_INIT;
    model_status status =
        model_step_predict(run->system, run->model, &row->job, &row->layout, &step, error);
    if (status != MODEL_OK)
        return status;
    *result = (row_result){.answers = {step.step_s, step.low_step_s, step.high_step_s,
                                       step.memory_bytes / 0x1p30, step.fits}};
    for (size_t i = 0; i < MAX_ROW_NOTES - 1 && (i == 0 || result->notes[i - 1]); i++)
        result->notes[i] = model_step_note(run->system, run->model, &row->job, &row->layout, i);
    result->notes[MAX_ROW_NOTES - 1] = corrections_text(&step);
    return MODEL_OK;
}

static bool has_time(const void *record)
{
    return ((const training_run *)record)->step_s != 0;
}

static model_status add_measured(model_runs *measured, const run_reader *run, model_error *error)
{
    const training_run *row = run->record;
    return model_runs_add_step(measured, run->system, run->model, &row->job, &row->layout,
                               row->step_s, error);
}

planned planned_at(const search *found, size_t index)
{
    planned one = {MODEL_JOB_INIT, MODEL_LAYOUT_INIT, MODEL_STEP_INIT};
    model_plan_job(found->training, &one.job);
    model_plan_layout(found->training, index, &one.layout, &one.step);
    return one;
}

static void put_by_dimension(json_t *row, const char *suffix, const double *values)
{
    for (int i = 0; model_word(MODEL_WORDS_DIMENSION, i); i++) {
        char key[32];
        snprintf(key, sizeof key, "%s_%s", model_word(MODEL_WORDS_DIMENSION, i), suffix);
        json_put_number(row, key, values[i]);
    }
}

static void put_step(json_t *row, const model_step *step)
{
    json_put_number(row, "step_s", step->step_s);
    json_put_number(row, "tokens_per_s", step->tokens_per_s);
    json_put_number(row, "mfu", step->mfu);
    put_bytes(row, "memory_bytes", step->memory_bytes);
    json_object_set_new(row, "fits", json_boolean(step->fits));
    json_object_set_new(row, "tied", json_boolean(step->tied));
    json_put_number(row, "expected_error_fraction", step->expected_error);
    json_put_integer(row, "micro_batches", step->micro_batches);
    json_put_number(row, "compute_s", step->compute_s);
    json_put_number(row, "optimizer_s", step->optimizer_s);
    json_put_number(row, "host_s", step->host_s);
    json_put_number(row, "bubble_s", step->bubble_s);
    put_by_dimension(row, "exposed_s", step->exposed_s);
    put_by_dimension(row, "traffic_s", step->traffic_s);
    put_by_dimension(row, "sent_bytes", step->sent_bytes);
    put_bytes(row, "weights_bytes", step->weights_bytes);
    put_bytes(row, "gradients_bytes", step->gradients_bytes);
    put_bytes(row, "optimizer_bytes", step->optimizer_bytes);
    put_bytes(row, "activations_bytes", step->activations_bytes);
    put_bytes(row, "memory_limit_bytes", step->memory_limit_bytes);
    put_bytes(row, "excess_bytes", step->excess_bytes);
}

static void put_uncertainty_and_cost(json_t *row, const model_step *step)
{
    json_put_number(row, "low_step_s", step->low_step_s);
    json_put_number(row, "high_step_s", step->high_step_s);
    put_word(row, "evidence", MODEL_WORDS_EVIDENCE, step->evidence);
    put_bytes(row, "low_memory_bytes", step->low_memory_bytes);
    put_bytes(row, "high_memory_bytes", step->high_memory_bytes);
    json_object_set_new(row, "tight", json_boolean(step->tight));
    json_put_number(row, "train_days", step->train_days > 0 ? step->train_days : NAN);
    json_put_number(row, "train_cost", step->train_cost > 0 ? step->train_cost : NAN);
}

static void put_exported(json_t *row, const char *key, const model_plan *plan, size_t index,
                         size_t (*write)(const model_plan *, size_t, char *, size_t))
{
    size_t capacity_bytes = write(plan, index, NULL, 0) + 1;
    char *text = allocate(capacity_bytes, 1);
    write(plan, index, text, capacity_bytes);
    json_put_text(row, key, text);
    free(text);
}

static json_t *collective_rows(const model_plan *plan, size_t index)
{
    json_t *rows = json_array();
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0; model_plan_collective(plan, index, i, &call) == MODEL_OK; i++)
        add_collective_row(rows, &call);
    return rows;
}

/* New members go at the end, so that CSV columns keep their places. */
static void put_layout(json_t *row, const search *found, size_t index, bool explains)
{
    planned one = planned_at(found, index);
    put_fields(row, layout_fields, &one.layout, offsetof(model_layout, schedule));
    put_word(row, "precision", MODEL_WORDS_PRECISION, one.job.precision);
    put_word(row, "attention", MODEL_WORDS_ATTENTION, one.job.attention);
    put_word(row, "overlap", MODEL_WORDS_TOGGLE, one.job.overlap);
    put_step(row, &one.step);
    put_exported(row, "megatron_flags", found->training, index, model_plan_megatron_flags);
    put_fields(row, layout_fields, &one.layout, sizeof one.layout);
    json_put_integer(row, "domains", one.step.domains);
    json_put_integer(row, "idle_gpus", one.step.idle_gpus);
    put_uncertainty_and_cost(row, &one.step);
    json_put_integer(row, "gpus", one.job.gpus);
    json_put_number(row, "scaling_efficiency",
                    model_plan_scaling_efficiency(found->training, index, found->baseline));
    put_word(row, "framework", MODEL_WORDS_FRAMEWORK, one.job.framework);
    put_exported(row, "settings", found->training, index, model_plan_settings);
    json_put_text(row, "environment", model_plan_environment(found->training, index));
    json_put_number(row, "compute_correction", one.step.compute_correction);
    json_put_number(row, "host_correction", one.step.host_correction);
    put_by_dimension(row, "correction", one.step.traffic_correction);
    json_t *notes = json_array();
    for (size_t i = 0; model_plan_note(found->training, index, i); i++)
        json_array_append_new(notes, json_text(model_plan_note(found->training, index, i)));
    json_object_set_new(row, "notes", notes);
    if (explains)
        json_object_set_new(row, "collectives", collective_rows(found->training, index));
}

/* The greatest saving comes first. An upgrade that would take a parameter past its limit is left
 * out, with a warning. */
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

/* Returns whether its best layout fits. */
static bool add_search(ranking *self, search found)
{
    size_t ranked = model_plan_count(found.training);
    planned best = planned_at(&found, 0);
    for (size_t i = 0; best.step.fits && i < ranked; i++)
        found.ties += planned_at(&found, i).step.tied;
    json_t *upgrades = json_array();
    if (best.step.fits && !self->scales)
        rank_upgrades(upgrades, found.training);
    json_t *summary = ranking_add(self, found, model_plan_searched(found.training), ranked);
    json_put_integer(summary, "gpus", best.job.gpus);
    json_put_integer(summary, "tied", (json_int_t)found.ties);
    json_object_set_new(summary, "upgrades", upgrades);
    return best.step.fits;
}

static int rising(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* Searches one system with each count of GPUs, which are in rising order. A count that has no
 * possible layout is left out, with a warning, unless it is the only one left. */
static void search_counts(ranking *self, system_case on, training_run asked, const int *counts,
                          size_t count)
{
    size_t first = self->count;
    const model_plan *baseline = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && counts[i + 1] == counts[i])
            continue;
        asked.job.gpus = counts[i];
        model_plan *plan = NULL;
        model_error error;
        model_status status =
            model_plan_search(on.system, self->model, &asked.job, &asked.layout, &plan, &error);
        if (status == MODEL_ERROR_LAYOUT && (self->count > first || i + 1 < count)) {
            warn_user("%d GPUs are left out: %s", counts[i], error.message);
            continue;
        }
        die_unless(status == MODEL_OK, &error);
        if (add_search(self, (search){on, plan, .baseline = baseline ? baseline : plan}) &&
            !baseline)
            baseline = plan;
    }
}

static const ranking_command command = {
    .usage =
        "flitwise plan --system NAME --model FILE --gpus N --global-batch N --seq N [OPTION]...",
    .description =
        "Ranks the ways to spread a training job over a cluster, by the time of a step. The "
        "options\n"
        "that you give stay fixed. It searches the rest, among the layouts that the framework can "
        "run.\n\nExamples:\n"
        "  flitwise plan --system dgx-h100 --model config.json --gpus 64 --global-batch 128 --seq "
        "8192\n"
        "  flitwise plan ... --gpus 64,128,256 --train-tokens 15T --price 2.5\n"
        "  flitwise plan --batch runs.csv --format csv",
    .job_key = "job",
    .job_fields = job_fields,
    .layout_fields = layout_fields,
    .takes_gpu_list = true,
    .batch_columns = batch_columns,
    .batch_column_count = COUNT_OF(batch_columns),
    .predict_row = predict_row,
    .time_columns = "step_s",
    .has_time = has_time,
    .add_measured = add_measured,
    .put_layout = put_layout,
    .view = &plan_view,
};

int plan_command(int argc, char **argv)
{
    static ranking self;
    training_run asked = TRAINING_RUN_INIT;
    asked.layout.schedule = MODEL_SCHEDULE_SUPPORTED;
    ranking_parse(&self, &command, &asked.job, &asked.layout, argc, argv);
    int counts[MAX_COUNTS];
    size_t count = read_counts(self.gpus, counts);
    qsort(counts, count, sizeof *counts, rising);
    self.scales = count > 1 && counts[0] < counts[count - 1];
    if (asked.job.price > 0 && asked.job.train_tokens == 0)
        die("--price needs --train-tokens, such as 15T, to give a cost");
    if (self.scales && self.flags.explain && self.flags.format == FORMAT_TABLE)
        die("--explain shows one count of GPUs; give --gpus one count, or add --format json");
    asked.names = self.names; /* the flags stand for the cells that --measured leaves out */
    training_run blank = TRAINING_RUN_INIT;
    blank.job.measured = asked.job.measured =
        ranking_read_measured(&self, training_run_format(&asked, true));
    if (self.flags.batch)
        return ranking_print_batch(&self, training_run_format(&blank, false));
    ranking_open(&self);
    for (size_t i = 0; i < self.flags.case_count; i++)
        search_counts(&self, self.flags.cases[i], asked, counts, count);
    print_plan(&self);
    return STATUS_OK;
}
