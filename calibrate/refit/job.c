#include "refit/job.h"

#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "measure/text/line_words.h"

#include <string.h>

const char *repository_of(char *source)
{
    static const char *const endings[] = {"@", "/issues/", "/pull/"};
    static const char host[] = "https://github.com/";
    if (starts_with(source, host))
        source += strlen(host);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *end = strstr(source, endings[i]);
        if (end)
            *end = '\0';
    }
    return source[0] && !strchr(source, ' ') ? source : NULL;
}

size_t column_named(const csv_row *header, const char *name)
{
    size_t column = 0;
    while (column < header->count && !same_word(header->cells[column], name))
        column++;
    return column;
}

/* Adds each run's source to a JSON object, which serves as a hash table. */
static void read_sources(const char *path, json_t *by_run)
{
    model_error error;
    FILE *file = input_open(path, &error);
    die_unless(file != NULL, &error);
    csv_reader *reader = csv_reader_open(file, path);
    csv_row row = {0};
    die_unless(csv_reader_next(reader, &row, &error), &error);
    csv_reader_keep_separator(reader);
    size_t run = column_named(&row, "run");
    size_t source = column_named(&row, "source");
    if (run == row.count || source == row.count)
        die("%s: needs the columns run and source", path);
    while (row.count > 0) {
        die_unless(csv_reader_next(reader, &row, &error), &error);
        if (run >= row.count || source >= row.count)
            continue;
        const char *repository = repository_of(row.cells[source]);
        json_object_set_new_nocheck(by_run, row.cells[run],
                                    json_string_nocheck(repository ? repository : row.cells[run]));
    }
    csv_reader_close(reader);
    input_close(file);
}

void sources_assign(refit_job *job)
{
    json_t *by_run = json_object();
    for (size_t i = 0; i < job->runs.count; i++)
        read_sources(job->runs.items[i], by_run);
    for (size_t i = 0; i < job->samples.count; i++) {
        const char *run = job->samples.items[i].timing.run;
        const char *source = json_string_value(json_object_get(by_run, run));
        if (!source && job->runs.count > 0)
            die("--runs: no row for the run '%.200s'; add one that names its source", run);
        job->samples.items[i].fold = name_list_position(&job->sources, source ? source : run);
    }
    json_decref(by_run);
}

static size_t fold_named(const refit_job *job, const char *name)
{
    const char *const *sources = (const char *const *)job->sources.names;
    for (size_t i = 0; i < job->samples.count; i++) {
        const sample *item = &job->samples.items[i];
        if (strcmp(item->timing.run, name) == 0 || strcmp(sources[item->fold], name) == 0)
            return item->fold;
    }
    model_error error;
    error_unknown_word(&error, "source or run", name, sources, job->sources.count);
    die("%s", error.message);
}

void sources_choose_left_out(refit_job *job)
{
    job->left_out = job->leave_out ? fold_named(job, job->leave_out) : NO_FOLD;
    if ((job->leave_out || job->cross_validate) && job->sources.count < 2)
        die("the measurements have one source, so none can be left out");
}
