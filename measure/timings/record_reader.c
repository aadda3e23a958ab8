#include "measure/timings/record_reader.h"

#include "measure/csv/csv_numbers.h"
#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/words.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_TITLE_ROWS = 20,
    MAX_COLUMNS = 1024
};

struct record_reader {
    csv_reader *csv;
    const char *name;
    record_format format;
    number_style style;
    csv_row header;
    record_column columns[MAX_COLUMNS]; /* one for each heading */
    bool has_warned[MAX_COLUMNS];       /* of a cell that could not be read */
};

/* Moves to the format's next column, or to its first from one with no field. False at the end. */
static bool next_column(const record_format *format, const record_part **part,
                        record_column *column)
{
    if (column->field && (++column->field)->name)
        return true;
    *part = column->field ? *part + 1 : format->parts;
    if (*part == format->parts + MAX_RECORD_PARTS || !(*part)->fields)
        return false;
    *column = (record_column){(*part)->fields, (*part)->offset};
    return true;
}

static record_column find_column(const record_format *format, const char *heading)
{
    const record_part *part = NULL;
    for (record_column column = {0}; next_column(format, &part, &column);)
        if (same_word(heading, column.field->name) ||
            (column.field->kind == INPUT_TIME && same_word(heading, column.field->flag)))
            return column;
    return (record_column){0};
}

static bool is_required(const record_format *format, record_column column)
{
    const input_field *field = column.field;
    if (!field->is_required)
        return format->also_required && strcmp(field->name, format->also_required) == 0;
    const char *bytes = (const char *)format->defaults + column.part_offset + field->offset;
    for (size_t i = 0; i < field->size_bytes; i++)
        if (bytes[i])
            return false;
    return true;
}

/* The names of the required columns, with commas between them. */
static model_error required_names(const record_format *format)
{
    model_error names = {.message = ""};
    const record_part *part = NULL;
    for (record_column column = {0}; next_column(format, &part, &column);)
        if (is_required(format, column))
            error_append(&names, "%s%s", names.message[0] ? ", " : "", column.field->name);
    return names;
}

/* A title may hold one of our words, so a header needs two, unless one column can be enough. */
static bool looks_like_header(const record_format *format, const csv_row *row)
{
    size_t known = 0;
    for (size_t i = 0; i < row->count; i++)
        known += find_column(format, row->cells[i]).field != NULL;
    return known >= 2 || (known == 1 && !strchr(required_names(format).message, ','));
}

static bool find_header(record_reader *reader, csv_row *row, model_error *error)
{
    for (int skipped = 0; skipped <= MAX_TITLE_ROWS; skipped++) {
        if (!csv_reader_next(reader->csv, row, error))
            return false;
        if (row->count == 0 && skipped == 0)
            return error_set(error, "%s: the file is empty", reader->name);
        if (looks_like_header(&reader->format, row))
            return true;
    }
    model_error names = required_names(&reader->format);
    return error_set(error,
                     "%s:1: no header row; it must name the columns %s, with "
                     "commas, semicolons or tabs between them",
                     reader->name, *names.message ? names.message : "to be read");
}

static bool has_column(const record_reader *reader, const input_field *field)
{
    for (size_t i = 0; i < reader->header.count; i++)
        if (reader->columns[i].field == field)
            return true;
    return false;
}

static bool must_be_given(const record_reader *reader, record_column column)
{
    const record_format *format = &reader->format;
    return is_required(format, column) &&
           (column.field != format->replaceable || !has_column(reader, format->stand_in));
}

static bool map_columns(record_reader *reader, const csv_row *row, model_error *error)
{
    size_t count = row->count;
    while (count > 1 && !row->cells[count - 1][0])
        count--;
    if (count > MAX_COLUMNS)
        return error_set(error, "more than %d columns", MAX_COLUMNS);
    reader->header = (csv_row){.cells = allocate(count, sizeof(char *)), .line = row->line};
    for (size_t i = 0; i < count; i++) {
        record_column column = find_column(&reader->format, row->cells[i]);
        if (column.field && has_column(reader, column.field))
            return error_set(error, "the column '%s' appears twice", column.field->name);
        reader->columns[i] = column;
        reader->header.cells[reader->header.count++] = must_have(strdup(row->cells[i]));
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
static const char *misspelt_heading(const record_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->header.count; i++) {
        const char *heading = reader->header.cells[i];
        if (!reader->columns[i].field && !is_everyday_heading(heading) &&
            model_nearest_word(heading, &name, 1))
            return heading;
    }
    return NULL;
}

/* Warns of a column that says in other words what an absent one would. */
static void warn_of_synonyms(const record_reader *reader, const char *name)
{
    static const char *const synonyms[][2] = {
        {"ranks_per_node", "nodes"}, {"gpus_per_node", "nodes"},
        {"per_node", "nodes"},       {"ppn", "nodes"},
        {"num_nodes", "nodes"},      {"node_count", "nodes"},
        {"hosts", "nodes"},          {"dtype", "datatype"},
        {"algo", "algorithm"},       {"proto", "protocol"}};
    for (size_t pair = 0; pair < COUNT_OF(synonyms); pair++)
        for (size_t i = 0; strcmp(synonyms[pair][1], name) == 0 && i < reader->header.count; i++)
            if (!reader->columns[i].field && same_word(reader->header.cells[i], synonyms[pair][0]))
                warn_user("%s:%ld: the column '%.80s' is not read; state the %s in a column '%s'",
                          reader->name, reader->header.line, reader->header.cells[i], name, name);
}

static bool check_absent_columns(const record_reader *reader, model_error *error)
{
    const record_part *part = NULL;
    for (record_column column = {0}; next_column(&reader->format, &part, &column);) {
        if (has_column(reader, column.field))
            continue;
        const char *typo = misspelt_heading(reader, column.field->name);
        if (must_be_given(reader, column)) {
            error_set(error, "the column '%s' is missing", column.field->name);
            return typo && error_append(error, "; there is one called '%.80s'", typo);
        }
        if (typo)
            warn_user("%s:%ld: the column '%.80s' is not read; did you mean '%s'?", reader->name,
                      reader->header.line, typo, column.field->name);
        else
            warn_of_synonyms(reader, column.field->name);
    }
    return true;
}

static bool read_header(record_reader *reader, model_error *error)
{
    csv_row row;
    if (!find_header(reader, &row, error))
        return false;
    reader->style.separator = csv_reader_keep_separator(reader->csv);
    return (map_columns(reader, &row, error) && check_absent_columns(reader, error)) ||
           error_prefix(error, "%s:%ld: ", reader->name, row.line);
}

record_reader *record_reader_open(FILE *file, const char *name, const record_format *format,
                                  model_error *error)
{
    record_reader *reader = allocate(1, sizeof *reader);
    reader->csv = csv_reader_open(file, name);
    reader->name = name;
    reader->format = *format;
    if (read_header(reader, error))
        return reader;
    record_reader_close(reader);
    return NULL;
}

void record_reader_close(record_reader *reader)
{
    for (size_t i = 0; i < reader->header.count; i++)
        free(reader->header.cells[i]);
    free(reader->header.cells);
    csv_reader_close(reader->csv);
    free(reader);
}

const csv_row *record_reader_header(const record_reader *reader)
{
    return &reader->header;
}

const char *record_reader_name(const record_reader *reader)
{
    return reader->name;
}

record_column record_reader_column(const record_reader *reader, size_t position)
{
    return reader->columns[position];
}

/* Files joined with cat repeat their header. */
static bool repeats_header(const record_reader *reader, const csv_row *cells)
{
    if (cells->count < reader->header.count)
        return false;
    for (size_t i = 0; i < reader->header.count; i++)
        if (!same_word(cells->cells[i], reader->header.cells[i]))
            return false;
    return true;
}

static bool drop_trailing_empty_cells(const record_reader *reader, csv_row *cells,
                                      model_error *error)
{
    for (; cells->count > reader->header.count; cells->count--)
        if (cells->cells[cells->count - 1][0])
            return error_set(error,
                             "%zu cells, but the header has %zu; quote any cell that holds '%c'",
                             cells->count, reader->header.count, reader->style.separator);
    return true;
}

bool cell_is_empty(const input_field *field, const char *cell)
{
    static const char *const blanks[] = {"NA", "N/A", "#N/A", "NULL", "-"};
    for (size_t i = 0; field->kind != INPUT_TEXT && i < COUNT_OF(blanks); i++)
        if (toupper((unsigned char)cell[0]) == blanks[i][0] && strcasecmp(cell, blanks[i]) == 0)
            return true;
    return !cell[0];
}

static bool check_utf8(const char *cell, model_error *error)
{
    json_t *text = json_string(cell);
    bool is_utf8 = text != NULL;
    json_decref(text);
    return is_utf8 || error_set(error, "the text is not UTF-8; save the file as CSV UTF-8");
}

/* A number is rewritten in place. */
static bool parse_cell(record_reader *reader, record_column column, char *cell, void *record,
                       model_error *error)
{
    const input_field *field = column.field;
    if (field->kind == INPUT_TEXT && !check_utf8(cell, error))
        return false;
    size_t digits = strspn(cell, "0123456789");
    if (field->kind == INPUT_WORD && digits > 0 && strcmp(cell + digits, ".0") == 0)
        cell[digits] = '\0'; /* pandas writes the ZeRO stage 3 as 3.0 if any row has none */
    bool is_integer = field->kind != INPUT_RATIO;
    return (!field_is_number(field) ||
            number_make_plain(&reader->style, cell, is_integer, error)) &&
           field_parse(field, cell, (char *)record + column.part_offset, error);
}

static bool parse_cells(record_reader *reader, const csv_row *cells, void *record,
                        model_error *error)
{
    for (size_t i = 0; i < reader->header.count; i++) {
        record_column column = reader->columns[i];
        const input_field *field = column.field;
        if (!field)
            continue;
        if (i >= cells->count || cell_is_empty(field, cells->cells[i])) {
            if (must_be_given(reader, column))
                return error_set(error, "%s has no value%s", field->name,
                                 i >= cells->count ? ": the row is shorter than the header" : "");
        } else if (!parse_cell(reader, column, cells->cells[i], record, error)) {
            if (!field->is_newer_than_batch)
                return error_prefix(error, "%s: ", field->name);
            if (!reader->has_warned[i])
                warn_user("%s:%ld: %s: %s; such cells pass through unread", reader->name,
                          cells->line, field->name, error->message);
            reader->has_warned[i] = true;
        }
    }
    return true;
}

bool record_reader_next(record_reader *reader, void *record, csv_row *cells, model_error *error)
{
    do {
        if (!csv_reader_next(reader->csv, cells, error))
            return false;
    } while (repeats_header(reader, cells));
    if (cells->count == 0)
        return true;
    memcpy(record, reader->format.defaults, reader->format.record_bytes);
    return (drop_trailing_empty_cells(reader, cells, error) &&
            parse_cells(reader, cells, record, error)) ||
           error_prefix(error, "%s:%ld: ", reader->name, cells->line);
}
