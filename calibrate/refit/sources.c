#include "refit/sources.h"

#include "measure/csv/csv_reader.h"
#include "measure/support/json_values.h"
#include "measure/support/words.h"
#include "measure/text/line_words.h"

#include <string.h>

/* "owner/repository@commit:file" and "https://github.com/owner/repository/issues/1" are both
 * "owner/repository". NULL for words that name no place. */
static const char *repository_of(char *source)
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

static size_t column_named(const csv_row *header, const char *name)
{
    size_t column = 0;
    while (column < header->count && !same_word(header->cells[column], name))
        column++;
    return column;
}

static bool read_rows(csv_reader *reader, const char *path, json_t *by_run, model_error *error)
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
            json_put_text(by_run, row.cells[run], repository_of(row.cells[source]));
    }
    return false;
}

static bool read_sources(const char *path, json_t *by_run, model_error *error)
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

bool sources_assign(sample_span samples, const char *path, name_list *sources, model_error *error)
{
    json_t *by_run = json_object();
    bool ok = !path || read_sources(path, by_run, error);
    for (sample *item = samples.items; ok && item < samples.items + samples.count; item++) {
        const char *run = item->timing.run;
        const char *source = json_text_at(by_run, run);
        item->fold = name_list_position(sources, source[0] ? source : run);
        if (path && !json_object_get(by_run, run))
            ok = error_set(error, "%s: no row for the run '%.200s'", path, run);
    }
    json_decref(by_run);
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
