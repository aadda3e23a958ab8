#include "refit/sources.h"

#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "measure/text/line_words.h"

#include <stdlib.h>
#include <string.h>

const char *repository_of(char *source)
{
    static const char *const endings[] = {"@", "/issues/", "/pull/"};
    static const char host[] = "https://github.com/";
    if (starts_with(source, host))
        source += strlen(host);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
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

typedef struct run_table {
    name_list runs;
    const char **repositories; /* of each run; NULL where it names none */
    name_list texts;
} run_table;

static void add_run(run_table *table, const char *run, const char *repository)
{
    table->repositories = grow(table->repositories, table->runs.count, sizeof(char *));
    table->repositories[name_list_position(&table->runs, run)] =
        repository ? name_list_keep(&table->texts, repository) : NULL;
}

static bool read_rows(csv_reader *reader, const char *path, run_table *by_run, model_error *error)
{
    csv_row row;
    if (!csv_reader_next(reader, &row, error))
        return false;
    csv_reader_keep_separator(reader);
    size_t run = column_named(&row, "run");
    size_t source = column_named(&row, "source");
    if (run == row.count || source == row.count)
        return error_set(error, "%s: needs the columns run and source", path);
    while (csv_reader_next(reader, &row, error)) {
        if (row.count == 0)
            return true;
        if (run < row.count && source < row.count)
            add_run(by_run, row.cells[run], repository_of(row.cells[source]));
    }
    return false;
}

static bool read_sources(const char *path, run_table *by_run, model_error *error)
{
    FILE *file = input_open(path, error);
    if (!file)
        return false;
    csv_reader *reader = csv_reader_open(file, path);
    bool ok = read_rows(reader, path, by_run, error);
    csv_reader_close(reader);
    input_close(file);
    return ok;
}

bool sources_assign(sample_span samples, const option_values *paths, name_list *sources,
                    model_error *error)
{
    run_table table = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = read_sources(paths->items[i], &table, error);
    for (sample *item = samples.items; ok && item < samples.items + samples.count; item++) {
        const char *run = item->timing.run;
        bool is_listed = table.repositories && name_list_has(&table.runs, run);
        const char *source =
            is_listed ? table.repositories[name_list_position(&table.runs, run)] : NULL;
        item->fold = name_list_position(sources, source ? source : run);
        ok = paths->count == 0 || is_listed ||
             error_set(error, "--runs: no row for the run '%.200s'", run);
    }
    name_list_clear(&table.runs);
    name_list_clear(&table.texts);
    free(table.repositories);
    return ok;
}

bool sources_find(sample_span samples, const name_list *sources, const char *name, size_t *fold,
                  model_error *error)
{
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        *fold = item->fold;
        if (strcmp(item->timing.run, name) == 0 || strcmp(sources->names[item->fold], name) == 0)
            return true;
    }
    return error_unknown_word(error, "source or run", name, (const char *const *)sources->names,
                              sources->count);
}
