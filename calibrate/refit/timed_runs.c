#include "refit/timed_runs.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <string.h>

static const run_time training_times[] = {{"step", offsetof(training_run, step_s), 0, 1}, {0}};

/* TPOT and throughput say nearly the same of a run, so they share its weight. TTFT depends on how
 * the benchmark sent its requests, which a row does not say, so it counts for little. The fit sees
 * only ratios, so a rate can stand where a time does. */
static const run_time serving_times[] = {
    {"ttft", offsetof(serving_run, ttft_s), offsetof(model_serving, ttft_s), 0.2},
    {"tpot", offsetof(serving_run, tpot_s), offsetof(model_serving, tpot_s), 0.6},
    {"throughput", offsetof(serving_run, tokens_per_s), offsetof(model_serving, tokens_per_s), 0.4},
    {0}};

static double number_at(const void *record, size_t offset)
{
    return *(const double *)((const char *)record + offset);
}

static predicted_time predict_step(const timed_run *run, const model_system *system,
                                   model_error *error)
{
    model_step step = MODEL_STEP_INIT;
    if (model_step_predict(system, run->model, &run->training.job, &run->training.layout, &step,
                           error) != MODEL_OK)
        return (predicted_time){.time_s = NAN};
    model_shape shape = MODEL_SHAPE_INIT;
    model_transformer_shape(run->model, &shape);
    return (predicted_time){step.step_s, log(step.high_step_s / step.step_s),
                            shape.experts ? "accelerator.training.expert_error"
                                          : "accelerator.training.error"};
}

predicted_time timed_run_predict(const timed_run *run, const model_system *system,
                                 model_error *error)
{
    if (run->time == training_times)
        return predict_step(run, system, error);
    model_serving found = MODEL_SERVING_INIT;
    if (model_serving_predict(system, run->model, &run->serving.service, &run->serving.deployment,
                              &found, error) != MODEL_OK)
        return (predicted_time){.time_s = NAN};
    /* Each time has TPOT's relative interval. */
    bool is_tpot = run->time->predicted_offset == offsetof(model_serving, tpot_s);
    return (predicted_time){number_at(&found, run->time->predicted_offset),
                            log(found.high_tpot_s / found.tpot_s),
                            is_tpot ? "engines.vllm.interval.spread" : NULL};
}

static double predict_sample(const model_system *system, const sample *item)
{
    return timed_run_predict(item->context, system, NULL).time_s;
}

static const char *cell_or(const csv_row *header, const csv_row *row, const char *name,
                           const char *fallback)
{
    size_t column = column_named(header, name);
    bool is_given = column < header->count && column < row->count && row->cells[column][0];
    return is_given ? row->cells[column] : fallback;
}

/* Copies the record so that its texts outlive the row. */
static void keep_record(timed_run *run, const record_format *format, const void *record,
                        name_list *texts)
{
    char *copy = memcpy(run, record, format->record_bytes);
    for (int i = 0; i < MAX_RECORD_PARTS && format->parts[i].fields; i++) {
        for (const input_field *field = format->parts[i].fields; field->name; field++) {
            const char **text = (const char **)(copy + format->parts[i].offset + field->offset);
            if (field->kind == INPUT_TEXT && *text)
                *text = name_list_keep(texts, *text);
        }
    }
}

/* A source is the repository or the paper that its first word names. */
static size_t fold_of(name_list *sources, const char *source)
{
    char word[256];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(source, " ,;"), source);
    char *file = strstr(word, "/blob/");
    if (file)
        *file = '\0';
    const char *repository = repository_of(word);
    return name_list_position(sources, repository ? repository : source);
}

static void add_row(refit_job *job, const record_format *format, const run_reader *row)
{
    const void *record = row->record;
    const csv_row *header = record_reader_header(row->records);
    sample_list *samples = &job->samples;
    for (const run_time *time = job->steps.count ? training_times : serving_times; time->name;
         time++) {
        double measured_s = number_at(record, time->measured_offset);
        if (measured_s == 0)
            continue;
        if (!row->model)
            run_reader_refuse(row, &row->failure);
        timed_run run = {.model = row->model, time, row->system, .left_out = NAN};
        keep_record(&run, format, record, &samples->texts);
        model_error error;
        if (isnan(timed_run_predict(&run, row->system, &error).time_s))
            run_reader_refuse(row, &error);
        const char *group = cell_or(header, &row->cells, "group", row->cells.file);
        sample_list_add(samples, &(measurement){.time_s = measured_s,
                                                .system = ((const run_names *)record)->system,
                                                .run = group,
                                                .file = row->cells.file});
        sample *added = &samples->items[samples->count - 1];
        added->predict = predict_sample;
        added->context = memcpy(allocate(1, sizeof run), &run, sizeof run);
        added->fold = fold_of(&job->sources, cell_or(header, &row->cells, "source", group));
    }
}

void timed_runs_read(refit_job *job, run_reader *readers[MAX_REPEATS])
{
    static const option_values no_settings;
    static const training_run training = TRAINING_RUN_INIT;
    static const serving_run serving = SERVING_RUN_INIT;
    const option_values *paths = job->steps.count ? &job->steps : &job->serving;
    record_format format = job->steps.count ? training_run_format(&training, true)
                                            : serving_run_format(&serving, true);
    for (size_t i = 0; i < paths->count; i++) {
        readers[i] = run_reader_open(paths->items[i], format, (run_names){0}, &no_settings);
        size_t known = job->samples.count;
        while (run_reader_next(readers[i]))
            add_row(job, &format, readers[i]);
        if (job->samples.count == known)
            die("%s: no row has a measured time", paths->items[i]);
    }
}
