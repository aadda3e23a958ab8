#include "refit/tuning_runs.h"

#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "refit/sources.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct reading {
    run_set *runs;
    const run_kind *kind;
    const csv_row *header;
} reading;

static double predict_sample(const model_system *system, const sample *item)
{
    const timed_run *run = item->context;
    predicted_time predicted;
    model_error error;
    bool ok = run->time->predict(system, run->model, run->record, &predicted, &error);
    return ok ? predicted.time_s : NAN;
}

static const char *cell_or(const csv_row *header, const csv_row *row, const char *name,
                           const char *fallback)
{
    size_t column = column_named(header, name);
    bool is_given = column < header->count && column < row->count && row->cells[column][0];
    return is_given ? row->cells[column] : fallback;
}

/* A copy whose texts outlive the row. */
static void *keep_record(const record_format *format, const void *record, name_list *texts)
{
    char *copy = memcpy(allocate(1, format->record_bytes), record, format->record_bytes);
    for (int i = 0; i < MAX_RECORD_PARTS && format->parts[i].fields; i++) {
        for (const input_field *field = format->parts[i].fields; field->name; field++) {
            const char **text = (const char **)(copy + format->parts[i].offset + field->offset);
            if (field->kind == INPUT_TEXT && *text)
                *text = name_list_keep(texts, *text);
        }
    }
    return copy;
}

/* A source is the repository or the paper that its first word names. */
static size_t fold_of(run_set *runs, const char *source)
{
    char word[256];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(source, " ,;"), source);
    char *file = strstr(word, "/blob/");
    if (file)
        *file = '\0';
    const char *repository = repository_of(word);
    return name_list_position(&runs->sources, repository ? repository : source);
}

static bool add_row(const void *record, const opened_run *row, void *context, model_error *error)
{
    const reading *self = context;
    sample_list *samples = &self->runs->samples;
    const run_time *times = self->kind->times;
    for (const run_time *time = times; time < times + MAX_RUN_TIMES && time->name; time++) {
        double measured_s = *(const double *)((const char *)record + time->offset);
        predicted_time predicted;
        if (measured_s == 0)
            continue;
        if (!row->model)
            return error_set(error, "%s", row->failure.message);
        if (!time->predict(row->system, row->model, record, &predicted, error))
            return false;
        const char *group = cell_or(self->header, row->cells, "group", row->file);
        sample_list_add(samples, &(measurement){.time_s = measured_s,
                                                .system = ((const run_names *)record)->system,
                                                .run = group,
                                                .file = row->file});
        timed_run *run = allocate(1, sizeof *run);
        *run = (timed_run){keep_record(&self->kind->format, record, &samples->texts), row->system,
                           row->model, time, .left_out = NAN};
        sample *added = &samples->items[samples->count - 1];
        added->predict = predict_sample;
        added->context = run;
        added->fold = fold_of(self->runs, cell_or(self->header, row->cells, "source", group));
    }
    return true;
}

static const run_time *time_of(const sample *item)
{
    return ((const timed_run *)item->context)->time;
}

/* The list keeps one copy of each text, so equal texts have one address. */
static bool share_file(const sample *left, const sample *right)
{
    return left->timing.file == right->timing.file && time_of(left) == time_of(right);
}

static bool share_group(const sample *left, const sample *right)
{
    return share_file(left, right) && left->timing.run == right->timing.run;
}

static int by_group(const void *first, const void *second)
{
    const sample *left = first;
    const sample *right = second;
    int order = strcmp(left->timing.file, right->timing.file);
    order = order ? order : strcmp(time_of(left)->name, time_of(right)->name);
    return order ? order : strcmp(left->timing.run, right->timing.run);
}

static int by_system(const void *first, const void *second)
{
    const sample *left = first;
    const sample *right = second;
    int order = strcmp(left->timing.system, right->timing.system);
    return order ? order : (left->order > right->order) - (left->order < right->order);
}

/* The samples from `first` on that are alike. */
static sample_span alike_from(sample *first, const sample *end,
                              bool (*are_alike)(const sample *, const sample *))
{
    sample_span span = {first, 1};
    while (first + span.count < end && are_alike(first, first + span.count))
        span.count++;
    return span;
}

bool run_set_read(run_set *runs, const run_kind *kind, const option_values *paths,
                  model_error *error)
{
    static const option_values no_settings;
    for (size_t i = 0; i < paths->count; i++) {
        run_reader *reader = runs->readers[i] =
            run_reader_open(paths->items[i], &kind->format, (run_names){0}, &no_settings, error);
        if (!reader)
            return false;
        size_t known = runs->samples.count;
        reading self = {runs, kind, record_reader_header(run_reader_records(reader))};
        if (!run_reader_visit(reader, add_row, &self, error))
            return false;
        if (runs->samples.count == known)
            return error_set(error, "%s: no row has a measured time", paths->items[i]);
    }
    sample *items = runs->samples.items;
    const sample *end = items + runs->samples.count;
    qsort(items, runs->samples.count, sizeof *items, by_group);
    for (sample *item = items; item < end;) {
        sample_span group = alike_from(item, end, share_group);
        for (size_t i = 0; i < group.count; i++)
            item++->weight = time_of(group.items)->weight / (double)group.count;
    }
    qsort(items, runs->samples.count, sizeof *items, by_system);
    return true;
}

void run_set_clear(run_set *runs)
{
    for (size_t i = 0; i < runs->samples.count; i++) {
        timed_run *run = runs->samples.items[i].context;
        free(run->record);
        free(run);
    }
    sample_list_clear(&runs->samples);
    name_list_clear(&runs->sources);
    for (size_t i = 0; i < MAX_REPEATS; i++)
        run_reader_close(runs->readers[i]);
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
        fitted += share * fabs(expm1(run->fitted));
        left_out += share * fabs(expm1(run->left_out));
        bias += share * run->left_out;
        covered += share * (fabs(run->left_out) <= run->reach);
        ratios[i] = exp(2 * run->reach);
    }
    json_t *row = json_add_row(rows);
    json_put_text(row, "file", span.items->timing.file);
    json_put_text(row, "time", time_of(span.items)->name);
    json_put_text(row, "group", group);
    json_put_integer(row, "runs", (json_int_t)span.count);
    json_put_number(row, "mean_error_fraction", fitted / weight);
    if (!isnan(left_out)) {
        json_put_number(row, "left_out_error_fraction", left_out / weight);
        json_put_number(row, "left_out_bias_fraction", expm1(bias / weight));
        json_put_number(row, "coverage_fraction", covered / weight);
        json_put_number(row, "median_high_over_low", gsl_stats_median(ratios, 1, span.count));
    }
    free(ratios);
}

void run_set_print(const run_set *runs, output_format format)
{
    static const table_column columns[] = {
        {"file", "file", STYLE_TEXT},
        {"time", "time", STYLE_TEXT},
        {"group", "group", STYLE_TEXT},
        {"runs", "runs", STYLE_NUMBER},
        {"mean_error_fraction", "mean\nerror", STYLE_PERCENT},
        {"left_out_error_fraction", "source\nleft out", STYLE_PERCENT},
        {"left_out_bias_fraction", "its\nbias", STYLE_SIGNED_PERCENT},
        {"coverage_fraction", "inside\ninterval", STYLE_PERCENT},
        {"median_high_over_low", "median\nhigh/low", STYLE_TWO_DECIMALS},
    };
    size_t count = runs->samples.count;
    sample *items =
        memcpy(allocate(count, sizeof *items), runs->samples.items, count * sizeof *items);
    qsort(items, count, sizeof *items, by_group);
    json_t *rows = json_array();
    for (sample *item = items; item < items + count;) {
        sample_span file = alike_from(item, items + count, share_file);
        while (item < file.items + file.count) {
            sample_span group = alike_from(item, items + count, share_group);
            add_summary(rows, group, item->timing.run);
            item += group.count;
        }
        add_summary(rows, file, "all");
    }
    table_print_named(stdout, format, "errors", columns, COUNT_OF(columns), rows);
    json_decref(rows);
    free(items);
}
