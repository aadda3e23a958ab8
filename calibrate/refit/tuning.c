/* The refit to whole runs, which also sets the widths of their intervals. */
#include "refit/database.h"

#include "common/run_reader.h"
#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Benchmarks bound an efficiency much more closely than they do a cost of the software. */
static const double EFFICIENCY_WIDTH_SCALE = 0.5;

static const table_column columns[] = {
    {"file", "file", STYLE_TEXT},
    {"time", "time", STYLE_TEXT},
    {"group", "group", STYLE_TEXT},
    {"runs", "runs", STYLE_NUMBER},
    {"mean_error_fraction", "mean\nerror", STYLE_PERCENT},
    {"left_out_error_fraction", "error\nleft out", STYLE_PERCENT},
    {"left_out_bias_fraction", "bias\nleft out", STYLE_SIGNED_PERCENT},
    {"coverage_fraction", "inside\ninterval", STYLE_PERCENT},
    {"median_high_over_low", "median\nhigh/low", STYLE_TWO_DECIMALS},
};

/* One of the times that a run may have measured. */
typedef struct run_time {
    const char *name;
    size_t measured_offset;  /* in its record, where 0 seconds mean that it was not measured */
    size_t predicted_offset; /* in a model_serving; unused for a training step */
    double weight;           /* of a group of runs, in the fit */
} run_time;

typedef struct predicted_time {
    double time_s;
    double spread;         /* ln(the top of its interval / time_s) */
    const char *error_key; /* the parameter to which `spread` is proportional, or NULL */
} predicted_time;

/* What a sample's `context` points to. The sample's `timing.run` is its group. */
typedef struct timed_run {
    union {
        training_run training;
        serving_run serving;
    };
    const model_transformer *model;
    const run_time *time;
    const model_system *system; /* before the fit */
    predicted_time fitted;
    double left_out; /* ln(predicted / measured) from a fit without its source, or NaN */
} timed_run;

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

/* Its time is NaN if the system cannot run it. */
static predicted_time timed_run_predict(const timed_run *run, const model_system *system,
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
    char place[256];
    snprintf(place, sizeof place, "%.*s", (int)strcspn(source, " ,;"), source);
    char *file = strstr(place, "/blob/");
    if (file)
        *file = '\0';
    const char *repository = repository_of(place);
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

/* Adds a sample, with its fold, for each time in the files of --steps or --serving. The caller
 * frees each `context`, and closes `readers`, which own the systems and the models. */
static void read_runs(refit_job *job, run_reader *readers[MAX_REPEATS])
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

static timed_run *run_of(const sample *item)
{
    return item->context;
}

static int by_file_and_time(const void *left, const void *right)
{
    int order = strcmp(((const sample *)left)->timing.file, ((const sample *)right)->timing.file);
    return order ? order : strcmp(run_of(left)->time->name, run_of(right)->time->name);
}

static int by_group(const void *left, const void *right)
{
    int order = by_file_and_time(left, right);
    return order ? order
                 : strcmp(((const sample *)left)->timing.run, ((const sample *)right)->timing.run);
}

static int by_system(const void *first, const void *second)
{
    const sample *left = first;
    const sample *right = second;
    int order = strcmp(left->timing.system, right->timing.system);
    return order ? order : (left->order > right->order) - (left->order < right->order);
}

/* The samples from `first` on that compare as equal to it. */
static sample_span alike_from(sample_span all, size_t first,
                              int (*compare)(const void *, const void *))
{
    sample_span span = {all.items + first, 1};
    while (first + span.count < all.count && compare(span.items, span.items + span.count) == 0)
        span.count++;
    return span;
}

/* Each time of each group counts the same, however many runs the group has. */
static void weigh_groups(sample_span all)
{
    qsort(all.items, all.count, sizeof(sample), by_group);
    for (size_t next = 0; next < all.count;) {
        sample_span group = alike_from(all, next, by_group);
        for (size_t i = 0; i < group.count; i++)
            all.items[next++].weight = run_of(group.items)->time->weight / (double)group.count;
    }
}

static bool may_move(const refit_job *job, const char *name)
{
    if (job->steps.count > 0)
        return starts_with(name, "accelerator.training.") || starts_with(name, "frameworks.");
    return starts_with(name, "accelerator.serving.") || starts_with(name, "engines.");
}

/* Whether any sample's time changes with the constant. The widths of intervals change none. */
static bool has_effect(const fit_problem *problem, const fit_block *block, const binding *bound)
{
    const constant *which = &problem->constants[bound->constant];
    model_override moved = {bound->name, NULL, constant_value(which, which->coordinate - 0.5)};
    model_system *system = system_must_derive(block->system, &moved, 1);
    size_t same = 0;
    const sample *items = block->samples.items;
    while (same < block->samples.count &&
           sample_time_s(system, &items[same]) == sample_time_s(block->system, &items[same]))
        same++;
    model_system_close(system);
    return same < block->samples.count;
}

/* A constant that matters to one system is bound in all. Where it has no effect yet, it may have
 * some once others move, and its old value would then steer the fit. */
static void choose_constants(fit_problem *problem, const refit_job *job)
{
    const fit_block *end = problem->blocks + problem->block_count;
    bool *matters = allocate(problem->constant_count, sizeof *matters);
    for (const fit_block *block = problem->blocks; block < end; block++)
        for (size_t i = 0; i < block->binding_count; i++)
            if (may_move(job, block->bindings[i].name) &&
                has_effect(problem, block, &block->bindings[i]))
                matters[block->bindings[i].constant] = true;
    for (fit_block *block = problem->blocks; block < end; block++) {
        size_t kept = 0;
        for (size_t i = 0; i < block->binding_count; i++)
            if (matters[block->bindings[i].constant])
                block->bindings[kept++] = block->bindings[i];
        block->binding_count = kept;
    }
    free(matters);
    for (size_t i = 0; i < problem->constant_count; i++)
        if (contains(problem->constants[i].name, "efficiency"))
            problem->constants[i].prior_width *= EFFICIENCY_WIDTH_SCALE;
}

/* Each run's final prediction, and its error if its source was left out. */
static void record_predictions(const database *stock)
{
    for (size_t i = 0; i < stock->problem.block_count; i++) {
        sample_span samples = stock->problem.blocks[i].samples;
        model_system *system =
            must_have(block_derive(&stock->problem, &stock->problem.blocks[i], NULL));
        for (const sample *item = samples.items; item < samples.items + samples.count; item++)
            run_of(item)->fitted = timed_run_predict(run_of(item), system, NULL);
        model_system_close(system);
    }
    for (size_t i = 0; i < stock->unseen.count; i++) {
        const held_out *part = &stock->unseen.parts[i];
        for (size_t j = 0; j < part->samples.count; j++)
            run_of(&part->samples.items[j])->left_out =
                -sample_residual(part->system, &part->samples.items[j]);
    }
}

static bool has_error_key(const timed_run *run, const char *key)
{
    return run->fitted.error_key && strcmp(run->fitted.error_key, key) == 0;
}

/* The least value of an error parameter at which its runs' intervals cover enough of their weight.
 */
static double covering_error(sample_span all, const char *key)
{
    double low = 0;
    double high = 1;
    while (high - low > 1e-4) {
        double middle = (low + high) / 2;
        double surplus = 0;
        for (const sample *item = all.items; item < all.items + all.count; item++) {
            const timed_run *run = run_of(item);
            if (!has_error_key(run, key))
                continue;
            double spread = run->fitted.spread * middle / parameter_named(run->system, key).value;
            surplus += item->weight * ((fabs(run->left_out) <= spread) - INTERVAL_COVERAGE);
        }
        *(surplus < 0 ? &low : &high) = middle;
    }
    return high;
}

/* Gives an error parameter one value, in every file that a run takes it from. */
static void fit_error(database *stock, sample_span all, const char *key)
{
    double value = covering_error(all, key);
    for (size_t i = 0; i < all.count; i++) {
        timed_run *run = run_of(&all.items[i]);
        if (!has_error_key(run, key))
            continue;
        run->fitted.error_key = NULL; /* it is done */
        model_parameter before = parameter_named(run->system, key);
        size_t index = database_find_constant(stock, before.origin, before.origin_key);
        if (index != NO_CONSTANT) {
            database_set(stock, index, value);
            run->fitted.spread *= value / before.value;
        }
    }
}

static void add_summary(json_t *rows, sample_span span, const char *group)
{
    double weight = 0;
    double fitted = 0;
    double left_out = 0;
    double bias = 0;
    double covered = 0;
    double *ratios = allocate(span.count, sizeof *ratios);
    for (size_t i = 0; i < span.count; i++) {
        const timed_run *run = span.items[i].context;
        double share = span.items[i].weight;
        weight += share;
        fitted += share * fabs(run->fitted.time_s / span.items[i].timing.time_s - 1);
        left_out += share * fabs(expm1(run->left_out));
        bias += share * run->left_out;
        covered += share * (fabs(run->left_out) <= run->fitted.spread);
        ratios[i] = exp(2 * run->fitted.spread);
    }
    json_t *row = json_add_row(rows);
    json_put_text(row, "file", span.items->timing.file);
    json_put_text(row, "time", run_of(span.items)->time->name);
    json_put_text(row, "group", group);
    json_put_integer(row, "runs", (json_int_t)span.count);
    json_put_number(row, "mean_error_fraction", fitted / weight);
    if (!isnan(left_out)) {
        json_put_number(row, "left_out_error_fraction", left_out / weight);
        json_put_number(row, "left_out_bias_fraction", expm1(bias / weight));
        json_put_number(row, "coverage_fraction", covered / weight);
        json_put_number(row, "median_high_over_low", median(ratios, span.count));
    }
    free(ratios);
}

/* Each group's mean errors, and each file's mean over its groups. */
static void print_errors(const refit_job *job, sample_span all)
{
    qsort(all.items, all.count, sizeof(sample), by_group);
    for (size_t next = 0; next < all.count;) {
        sample_span file = alike_from(all, next, by_file_and_time);
        for (size_t end = next + file.count; next < end;) {
            sample_span group = alike_from(all, next, by_group);
            add_summary(job->rows, group, group.items->timing.run);
            next += group.count;
        }
        add_summary(job->rows, file, "all");
    }
    table_print_named(stdout, job->format, "errors", columns, COUNT_OF(columns), job->rows);
}

void refit_to_runs(refit_job *job)
{
    database stock = database_open(job, MODEL_STANDING_TUNED, MODEL_KERNEL_LIBRARY);
    run_reader *readers[MAX_REPEATS] = {0};
    read_runs(job, readers);
    sample_span all = {job->samples.items, job->samples.count};
    weigh_groups(all);
    qsort(all.items, all.count, sizeof(sample), by_system);
    sources_choose_left_out(job);
    database_add_systems(&stock, all);
    choose_constants(&stock.problem, job);
    database_fit(&stock, &job->only);
    record_predictions(&stock);
    for (size_t i = 0; job->cross_validate && i < all.count; i++)
        if (run_of(&all.items[i])->fitted.error_key)
            fit_error(&stock, all, run_of(&all.items[i])->fitted.error_key);
    database_rewrite(&stock, NULL);
    print_errors(job, all);
    database_close(&stock);
    for (size_t i = 0; i < job->samples.count; i++)
        free(job->samples.items[i].context);
    for (size_t i = 0; i < MAX_REPEATS && readers[i]; i++)
        run_reader_close(readers[i]);
}
