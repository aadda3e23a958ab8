#include "plan.h"

#include "commands.h"
#include "measure/support/allocate.h"

#include <string.h>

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

/* Reads the list of --gpus, in rising order and without repeats, and returns its length. */
static size_t read_gpu_counts(const ranking *self, const model_job *job, int counts[MAX_CASES])
{
    size_t count = 0;
    for (const char *rest = self->gpu_list, *item; (item = next_item(&rest, ", "));) {
        if (!item[0] && (rest || count > 0))
            continue;
        if (count > 0 && item[0] == '0')
            die("--gpus: commas separate the counts of a list, so write 1024 and not 1,024");
        if (count == MAX_CASES)
            die("--gpus: a list has at most %d counts", MAX_CASES);
        option_read_field(self->gpus, item);
        size_t place = 0;
        while (place < count && counts[place] < job->gpus)
            place++;
        if (place == count || counts[place] > job->gpus)
            memmove(counts + place + 1, counts + place, (count++ - place) * sizeof *counts);
        counts[place] = job->gpus;
    }
    return count;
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

/* Searches one system with each count of GPUs. In a list, a count that has no possible layout is
 * left out, with a warning, unless it is the only one left. */
static void search_counts(ranking *self, system_case on, training_run asked, const int *counts,
                          size_t count)
{
    size_t first = self->count;
    const model_plan *baseline = NULL;
    for (size_t i = 0; i < count; i++) {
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
        "Ranks the ways to spread a training job over a cluster. What you give stays\n"
        "fixed; the rest is searched, among the layouts that the framework would run.\n"
        "Defaults are in parentheses.\n"
        "  flitwise plan --system dgx-h100 --model config.json --gpus 64 --global-batch 128 --seq "
        "8192\n"
        "  flitwise plan ... --gpus 64,128,256 --train-tokens 15T --price 2.5\n"
        "  flitwise plan --batch runs.csv --format csv",
    .job_fields = job_fields,
    .layout_fields = layout_fields,
    .time_columns = "step_s",
    .add_measured = add_measured,
    .batch_columns = batch_columns,
    .batch_column_count = COUNT_OF(batch_columns),
    .predict_row = predict_row,
    .layout_json = plan_layout_json,
    .print_tables = print_plan_tables,
    .print_page = print_plan_page,
    .takes_gpu_list = true,
};

int plan_command(int argc, char **argv)
{
    ranking self;
    training_run asked = TRAINING_RUN_INIT;
    asked.layout.schedule = MODEL_SCHEDULE_SUPPORTED;
    ranking_parse(&self, &command, &asked.job, &asked.layout, argc, argv);
    int counts[MAX_CASES];
    size_t count = read_gpu_counts(&self, &asked.job, counts);
    self.scales = count > 1;
    if (asked.job.price > 0 && asked.job.train_tokens == 0)
        die("--price needs --train-tokens, such as 15T, to give a cost");
    if (self.scales && self.flags.explain && self.flags.format == FORMAT_TABLE)
        die("--explain takes one count of GPUs, or --format json");
    asked.names = self.names; /* the flags stand for the cells that --measured leaves out */
    training_run blank = TRAINING_RUN_INIT;
    blank.job.measured = asked.job.measured =
        ranking_read_measured(&self, training_run_format(&asked, true));
    if (self.flags.batch)
        return ranking_print_batch(&self, training_run_format(&blank, false));
    ranking_open(&self);
    for (size_t i = 0; i < self.flags.case_count; i++)
        search_counts(&self, self.flags.cases[i], asked, counts, count);
    model_job job = planned_at(self.searches, 0).job;
    const char *title =
        lasting_text("%.100s, %s billion parameters, on %s%s", self.shape.model_type,
                     number_text((double)self.shape.parameters / 1e9).text,
                     count_text(job.gpus, "GPU").text, self.scales ? " and more" : "");
    ranking_print(&self, title, "job", &job);
    return STATUS_OK;
}
