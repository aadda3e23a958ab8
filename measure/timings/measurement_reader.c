#include "measure/timings/measurement_reader.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/words.h"
#include "measure/timings/measurement_columns.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TITLE_ROWS = 20,
    MAX_COLUMNS = 1024
};

struct measurement_reader {
    csv_reader *csv;
    const char *name;
    bool needs_time;
    number_style style;
    csv_row header;
    int column_at[MAX_COLUMNS]; /* for each heading, its COLUMN_ value or query field */
    bool has_column[COLUMN_COUNT];
};

static bool is_required(const measurement_reader *reader, int column)
{
    return column < QUERY_REQUIRED_FIELD_COUNT || (column == COLUMN_TIME && reader->needs_time);
}

static bool looks_like_header(const csv_row *row)
{
    size_t known = 0;
    for (size_t i = 0; i < row->count; i++)
        known += column_find(row->cells[i]) != COLUMN_UNKNOWN;
    return known >= 2;
}

static bool find_header(measurement_reader *reader, csv_row *row, model_error *error)
{
    for (int skipped = 0; skipped <= MAX_TITLE_ROWS; skipped++) {
        if (!csv_reader_next(reader->csv, row, error))
            return false;
        if (row->count == 0 && skipped == 0)
            return error_set(error, "%s: the file is empty", reader->name);
        if (looks_like_header(row))
            return true;
    }
    return error_set(error,
                     "%s:1: no header row; it must name the columns op, ranks, bytes%s, with "
                     "commas, semicolons or tabs between them",
                     reader->name, reader->needs_time ? ", time_us" : "");
}

/* These options of `predict` have no column. To ignore one would predict the wrong group. */
static bool is_flag_only_option(const char *heading)
{
    return same_word(heading, "rank_list") || same_word(heading, "traffic");
}

static bool map_columns(measurement_reader *reader, const csv_row *row, model_error *error)
{
    size_t count = row->count;
    while (count > 1 && !row->cells[count - 1][0])
        count--;
    if (count > MAX_COLUMNS)
        return error_set(error, "more than %d columns", MAX_COLUMNS);
    reader->header = (csv_row){.cells = allocate(count, sizeof(char *)), .line = row->line};
    for (size_t i = 0; i < count; i++) {
        reader->header.cells[reader->header.count++] = must_have(strdup(row->cells[i]));
        int column = reader->column_at[i] = column_find(row->cells[i]);
        if (is_flag_only_option(row->cells[i]))
            return error_set(error,
                             "the column '%s' cannot be read; ask `flitwise predict` for such a "
                             "group by its flag",
                             row->cells[i]);
        if (column == COLUMN_UNKNOWN)
            continue;
        if (reader->has_column[column])
            return error_set(error, "the column '%s' appears twice", column_name(column));
        reader->has_column[column] = true;
    }
    return true;
}

/* Headings of users' own columns that happen to look like ours. */
static bool is_everyday_heading(const char *heading)
{
    static const char *const headings[] = {"", "note", "notes", "label", "model", "speed", "site"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (same_word(heading, headings[i]))
            return true;
    return false;
}

/* A heading that may be a typo for an absent column; NULL if there is none. */
static const char *misspelt_heading(const measurement_reader *reader, int column)
{
    const char *name = column_name(column);
    for (size_t i = 0; i < reader->header.count; i++) {
        const char *heading = reader->header.cells[i];
        if (reader->column_at[i] == COLUMN_UNKNOWN && !is_everyday_heading(heading) &&
            model_nearest_word(heading, &name, 1))
            return heading;
    }
    return NULL;
}

static bool check_absent_columns(const measurement_reader *reader, model_error *error)
{
    for (int column = 0; column < COLUMN_COUNT; column++) {
        if (reader->has_column[column])
            continue;
        const char *typo = misspelt_heading(reader, column);
        if (is_required(reader, column)) {
            error_set(error, "the column '%s' is missing", column_name(column));
            return typo && error_append(error, "; there is one called '%.80s'", typo);
        }
        if (typo)
            warn_user("%s:%ld: the column '%.80s' is not read; did you mean '%s'?", reader->name,
                      reader->header.line, typo, column_name(column));
    }
    return true;
}

static bool read_header(measurement_reader *reader, model_error *error)
{
    csv_row row;
    if (!find_header(reader, &row, error))
        return false;
    reader->style.separator = csv_reader_keep_separator(reader->csv);
    return (map_columns(reader, &row, error) && check_absent_columns(reader, error)) ||
           error_prefix(error, "%s:%ld: ", reader->name, row.line);
}

measurement_reader *measurement_reader_open(FILE *file, const char *name, bool needs_time,
                                            model_error *error)
{
    measurement_reader *reader = allocate(1, sizeof *reader);
    reader->csv = csv_reader_open(file, name);
    reader->name = name;
    reader->needs_time = needs_time;
    if (read_header(reader, error))
        return reader;
    measurement_reader_close(reader);
    return NULL;
}

void measurement_reader_close(measurement_reader *reader)
{
    for (size_t i = 0; i < reader->header.count; i++)
        free(reader->header.cells[i]);
    free(reader->header.cells);
    csv_reader_close(reader->csv);
    free(reader);
}

const csv_row *measurement_reader_header(const measurement_reader *reader)
{
    return &reader->header;
}

/* Files joined with cat repeat their header. */
static bool repeats_header(const measurement_reader *reader, const csv_row *cells)
{
    if (cells->count < reader->header.count)
        return false;
    for (size_t i = 0; i < reader->header.count; i++)
        if (!same_word(cells->cells[i], reader->header.cells[i]))
            return false;
    return true;
}

static bool drop_trailing_empty_cells(const measurement_reader *reader, csv_row *cells,
                                      model_error *error)
{
    for (; cells->count > reader->header.count; cells->count--)
        if (cells->cells[cells->count - 1][0])
            return error_set(error,
                             "%zu cells, but the header has %zu; quote any cell that holds '%c'",
                             cells->count, reader->header.count, reader->style.separator);
    return true;
}

static bool parse_cells(measurement_reader *reader, const csv_row *cells, measurement *row,
                        model_error *error)
{
    for (size_t i = 0; i < reader->header.count; i++) {
        int column = reader->column_at[i];
        if (column == COLUMN_UNKNOWN)
            continue;
        if (i >= cells->count || column_cell_is_empty(column, cells->cells[i])) {
            if (is_required(reader, column))
                return error_set(error, "%s has no value%s", column_name(column),
                                 i >= cells->count ? ": the row is shorter than the header" : "");
        } else if (!column_parse(column, cells->cells[i], &reader->style, row, error)) {
            return error_prefix(error, "%s: ", column_name(column));
        }
    }
    return true;
}

bool measurement_reader_next(measurement_reader *reader, measurement *row, csv_row *cells,
                             model_error *error)
{
    do {
        if (!csv_reader_next(reader->csv, cells, error))
            return false;
    } while (repeats_header(reader, cells));
    if (cells->count == 0)
        return true;
    *row = (measurement)MEASUREMENT_INIT;
    row->file = reader->name;
    row->line = cells->line;
    return (drop_trailing_empty_cells(reader, cells, error) &&
            parse_cells(reader, cells, row, error)) ||
           error_prefix(error, "%s:%ld: ", reader->name, cells->line);
}

static bool visit_rows(measurement_reader *reader, measurement_visitor *visit, void *context,
                       model_error *error)
{
    for (bool has_rows = false;; has_rows = true) {
        measurement row;
        csv_row cells;
        if (!measurement_reader_next(reader, &row, &cells, error))
            return false;
        if (cells.count == 0)
            return has_rows || error_set(error, "%s: no timings follow the header", reader->name);
        if (!visit(&row, context, error))
            return error_prefix(error, "%s:%ld: ", reader->name, row.line);
    }
}

bool measurements_read(FILE *file, const char *name, measurement_visitor *visit, void *context,
                       model_error *error)
{
    measurement_reader *reader = measurement_reader_open(file, name, true, error);
    if (!reader)
        return false;
    bool ok = visit_rows(reader, visit, context, error);
    measurement_reader_close(reader);
    return ok;
}

bool measurements_read_path(const char *path, measurement_visitor *visit, void *context,
                            model_error *error)
{
    FILE *file = input_open(path, error);
    if (!file)
        return false;
    bool ok = measurements_read(file, input_name(path), visit, context, error);
    input_close(file);
    return ok;
}
