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

/* A column of the format, which the file may or may not have. */
typedef struct known_column {
    record_column column;
    bool is_required;
    bool is_present;
    bool has_warned; /* of a cell that could not be read */
} known_column;

struct record_reader {
    csv_reader *csv;
    const char *name;
    record_format format;
    known_column *known;
    size_t known_count;
    model_error required_names; /* with commas between them */
    number_style style;
    csv_row header;
    known_column *columns[MAX_COLUMNS]; /* for each heading; NULL for one of the user's own */
};

static void add_known_column(record_reader *reader, const input_field *field, size_t part_offset)
{
    const record_format *format = &reader->format;
    const char *default_bytes = (const char *)format->defaults + part_offset + field->offset;
    bool is_required = field->is_required;
    for (size_t i = 0; i < field->size_bytes; i++)
        is_required &= default_bytes[i] == 0;
    is_required |= format->also_required && strcmp(field->name, format->also_required) == 0;
    reader->known = grow(reader->known, reader->known_count, sizeof *reader->known);
    reader->known[reader->known_count++] =
        (known_column){{field, part_offset}, .is_required = is_required};
    if (is_required)
        error_append(&reader->required_names, "%s%s", *reader->required_names.message ? ", " : "",
                     field->name);
}

static known_column *find_column(const record_reader *reader, const char *heading)
{
    for (size_t i = 0; i < reader->known_count; i++) {
        const input_field *field = reader->known[i].column.field;
        if (same_word(heading, field->name) ||
            (field->kind == INPUT_TIME && same_word(heading, field->flag)))
            return &reader->known[i];
    }
    return NULL;
}

/* A title may hold one of our words, so a header needs two, unless one column can be enough. */
static bool find_header(record_reader *reader, csv_row *row, model_error *error)
{
    const char *required = reader->required_names.message;
    for (int skipped = 0; skipped <= MAX_TITLE_ROWS; skipped++) {
        if (!csv_reader_next(reader->csv, row, error))
            return false;
        if (row->count == 0 && skipped == 0)
            return error_set(error, "%s: the file is empty", reader->name);
        int known = 0;
        for (size_t i = 0; i < row->count; i++)
            known += find_column(reader, row->cells[i]) != NULL;
        if (known >= (strchr(required, ',') ? 2 : 1))
            return true;
    }
    return error_set(error,
                     "%s:1: no header row; it must name the columns %s, with "
                     "commas, semicolons or tabs between them",
                     reader->name, *required ? required : "to be read");
}

static bool map_columns(record_reader *reader, const csv_row *row, model_error *error)
{
    const record_format *format = &reader->format;
    size_t count = row->count;
    while (count > 1 && !row->cells[count - 1][0])
        count--;
    if (count > MAX_COLUMNS)
        return error_set(error, "more than %d columns", MAX_COLUMNS);
    reader->header = (csv_row){.cells = allocate(count, sizeof(char *)), .line = row->line};
    reader->style.separator = csv_reader_keep_separator(reader->csv);
    for (size_t i = 0; i < count; i++) {
        reader->header.cells[reader->header.count++] = must_have(strdup(row->cells[i]));
        known_column *known = reader->columns[i] = find_column(reader, row->cells[i]);
        if (!known)
            continue;
        if (known->is_present)
            return error_set(error, "the column '%s' appears twice", known->column.field->name);
        known->is_present = true;
        if (known->column.field == format->stand_in)
            find_column(reader, format->replaceable->name)->is_required = false;
    }
    return true;
}

bool record_reader_is_stray(const record_reader *reader, size_t position)
{
    static const char *const everyday[] = {"",      "note", "notes", "label", "model",
                                           "speed", "site", "run",   "group", "source"};
    for (size_t i = 0; i < COUNT_OF(everyday); i++)
        if (same_word(reader->header.cells[position], everyday[i]))
            return false;
    return !reader->columns[position];
}

/* A heading that may be a typo for an absent column; NULL if there is none. */
static const char *misspelt_heading(const record_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->header.count; i++)
        if (record_reader_is_stray(reader, i) &&
            model_nearest_word(reader->header.cells[i], &name, 1))
            return reader->header.cells[i];
    return NULL;
}

/* Warns of a column that says in other words what an absent one would. */
static void warn_of_synonyms(const record_reader *reader, const char *name)
{
    static const char *const synonyms[][2] = {{"ranks_per_node", "nodes"},
                                              {"gpus_per_node", "nodes"},
                                              {"per_node", "nodes"},
                                              {"ppn", "nodes"},
                                              {"num_nodes", "nodes"},
                                              {"node_count", "nodes"},
                                              {"hosts", "nodes"},
                                              {"dtype", "datatype"},
                                              {"algo", "algorithm"},
                                              {"proto", "protocol"},
                                              {"mbs", "micro_batch"},
                                              {"gbs", "global_batch"},
                                              {"vpp", "vp"},
                                              {"tensor_parallel_size", "tp"},
                                              {"pipeline_parallel_size", "pp"},
                                              {"expert_parallel_size", "ep"}};
    for (size_t pair = 0; pair < COUNT_OF(synonyms); pair++)
        for (size_t i = 0; strcmp(synonyms[pair][1], name) == 0 && i < reader->header.count; i++)
            if (!reader->columns[i] && same_word(reader->header.cells[i], synonyms[pair][0]))
                warn_user("%s:%ld: the column '%.80s' is not read; state the %s in a column '%s'",
                          reader->name, reader->header.line, reader->header.cells[i], name, name);
}

static bool check_absent_columns(const record_reader *reader, model_error *error)
{
    for (size_t i = 0; i < reader->known_count; i++) {
        if (reader->known[i].is_present)
            continue;
        const char *name = reader->known[i].column.field->name;
        const char *typo = misspelt_heading(reader, name);
        if (reader->known[i].is_required) {
            error_set(error, "the column '%s' is missing", name);
            return typo && error_append(error, "; there is one called '%.80s'", typo);
        }
        if (typo)
            warn_user("%s:%ld: the column '%.80s' is not read; did you mean '%s'?", reader->name,
                      reader->header.line, typo, name);
        else
            warn_of_synonyms(reader, name);
    }
    return true;
}

record_reader *record_reader_open(FILE *file, const char *name, const record_format *format,
                                  model_error *error)
{
    record_reader *reader = allocate(1, sizeof *reader);
    *reader = (record_reader){csv_reader_open(file, name), name, .format = *format};
    for (size_t i = 0; i < MAX_RECORD_PARTS && format->parts[i].fields; i++)
        for (const input_field *field = format->parts[i].fields; field->name; field++)
            add_known_column(reader, field, format->parts[i].offset);
    csv_row row;
    if (find_header(reader, &row, error)) {
        if (map_columns(reader, &row, error) && check_absent_columns(reader, error))
            return reader;
        error_prefix(error, "%s:%ld: ", name, row.line);
    }
    record_reader_close(reader);
    return NULL;
}

void record_reader_close(record_reader *reader)
{
    for (size_t i = 0; i < reader->header.count; i++)
        free(reader->header.cells[i]);
    free(reader->header.cells);
    free(reader->known);
    csv_reader_close(reader->csv);
    free(reader);
}

const csv_row *record_reader_header(const record_reader *reader)
{
    return &reader->header;
}

record_column record_reader_column(const record_reader *reader, size_t position)
{
    return reader->columns[position] ? reader->columns[position]->column : (record_column){0};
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

bool cell_is_empty(const input_field *field, const char *cell)
{
    static const char *const blanks[] = {"NA", "N/A", "#N/A", "NULL", "-"};
    for (size_t i = 0; field->kind != INPUT_TEXT && i < COUNT_OF(blanks); i++)
        if (toupper((unsigned char)cell[0]) == blanks[i][0] && strcasecmp(cell, blanks[i]) == 0)
            return true;
    return !cell[0];
}

static bool is_utf8(const char *text)
{
    json_t *string = json_string(text);
    bool is_valid = string != NULL;
    json_decref(string);
    return is_valid;
}

/* A number is rewritten in place. */
static bool parse_cell(record_reader *reader, record_column column, char *cell, void *record,
                       model_error *error)
{
    const input_field *field = column.field;
    if (field->kind == INPUT_TEXT && !is_utf8(cell))
        return error_set(error, "the text is not UTF-8; save the file as CSV UTF-8");
    size_t digits = strspn(cell, "0123456789");
    if (field->kind == INPUT_WORD && digits > 0 && strcmp(cell + digits, ".0") == 0)
        cell[digits] = '\0'; /* pandas writes the ZeRO stage 3 as 3.0 if any row has none */
    bool is_integer = field->kind != INPUT_RATIO;
    return (!field_is_number(field) ||
            number_make_plain(&reader->style, cell, is_integer, error)) &&
           field_parse(field, cell, (char *)record + column.part_offset, error);
}

static bool parse_cells(record_reader *reader, csv_row *cells, void *record, model_error *error)
{
    for (; cells->count > reader->header.count; cells->count--)
        if (cells->cells[cells->count - 1][0])
            return error_set(error,
                             "%zu cells, but the header has %zu; quote any cell that holds '%c'",
                             cells->count, reader->header.count, reader->style.separator);
    memcpy(record, reader->format.defaults, reader->format.record_bytes);
    for (size_t i = 0; i < reader->header.count; i++) {
        known_column *known = reader->columns[i];
        if (!known)
            continue;
        const input_field *field = known->column.field;
        if (i >= cells->count || cell_is_empty(field, cells->cells[i])) {
            if (known->is_required)
                return error_set(error, "%s has no value%s", field->name,
                                 i >= cells->count ? ": the row is shorter than the header" : "");
        } else if (!parse_cell(reader, known->column, cells->cells[i], record, error)) {
            if (!field->is_newer_than_batch)
                return error_prefix(error, "%s: ", field->name);
            if (!known->has_warned)
                warn_user("%s:%ld: %s: %s; cells like this are ignored, and copied to any output",
                          reader->name, cells->line, field->name, error->message);
            known->has_warned = true;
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
    return cells->count == 0 || parse_cells(reader, cells, record, error) ||
           error_prefix(error, "%s:%ld: ", reader->name, cells->line);
}
