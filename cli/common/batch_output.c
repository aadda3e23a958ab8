#include "common/batch_output.h"

#include "measure/csv/csv_file.h"
#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/names.h"
#include "measure/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A table is aligned this many rows at a time, which bounds its memory. */
enum {
    ROWS_PER_BLOCK = 1000
};

typedef struct kept_column {
    size_t position; /* in the input */
    record_column column;
} kept_column;

struct batch_output {
    output_format format;
    const table_column *added;
    size_t added_count;
    kept_column *kept;
    size_t kept_count;
    table_column *columns; /* the kept ones, then the added ones */
    name_list keys;        /* the JSON keys of the user's own columns */
    json_t *table_rows;    /* the block of the aligned table that is not printed yet */
    size_t row_count;
};

/* Whether this is a column that we add. If the input has one from an earlier run, it is dropped. */
static bool is_added(const batch_output *self, const char *heading)
{
    for (size_t i = 0; i < self->added_count; i++)
        if (same_word(heading, self->added[i].key))
            return true;
    return false;
}

/* A user's own headings may be empty or repeated, which keys may not. */
static const char *unique_key(batch_output *self, const char *heading, size_t position)
{
    json_t *text = json_text(heading);
    size_t known = self->keys.count;
    bool is_new = heading[0] && name_list_position(&self->keys, json_string_value(text)) == known;
    json_decref(text);
    for (size_t number = position + 1; !is_new; number++) {
        char numbered[32];
        snprintf(numbered, sizeof numbered, "column_%zu", number);
        is_new = name_list_position(&self->keys, numbered) == known;
    }
    return self->keys.names[known];
}

static void keep_column(batch_output *self, const char *heading, size_t position,
                        record_column column)
{
    const input_field *field = column.field;
    self->kept[self->kept_count] = (kept_column){position, column};
    self->columns[self->kept_count++] = (table_column){
        .key = field ? field->name : unique_key(self, heading, position),
        .heading = heading,
        .style = !field || !field_is_number(field) ? STYLE_TEXT
                 : field->unit_s > 0               ? STYLE_TWO_DECIMALS
                                                   : STYLE_NUMBER,
    };
}

static size_t column_count(const batch_output *self)
{
    return self->kept_count + self->added_count;
}

batch_output *batch_output_start(output_format format, const record_reader *reader,
                                 const table_column *added, size_t added_count)
{
    const csv_row *header = record_reader_header(reader);
    batch_output *self = allocate(1, sizeof *self);
    *self = (batch_output){.format = format, .added = added, .added_count = added_count};
    self->kept = allocate(header->count, sizeof *self->kept);
    self->columns = allocate(header->count + added_count, sizeof *self->columns);
    self->table_rows = json_array();
    for (size_t i = 0; i < header->count; i++)
        if (!is_added(self, header->cells[i]))
            keep_column(self, header->cells[i], i, record_reader_column(reader, i));
    memcpy(self->columns + self->kept_count, added, added_count * sizeof *added);
    if (format == FORMAT_CSV) {
        for (size_t i = 0; i < column_count(self); i++)
            csv_write_cell(stdout, i, self->columns[i].heading);
        putchar('\n');
    } else if (format == FORMAT_JSON) {
        fputs("{\"predictions\": [", stdout);
    }
    return self;
}

static const char *cell_of(kept_column kept, const csv_row *cells, const void *record)
{
    const input_field *field = kept.column.field;
    if (field && field->kind == INPUT_TEXT)
        return field_text(field, (const char *)record + kept.column.part_offset);
    return kept.position < cells->count ? cells->cells[kept.position] : "";
}

static void write_csv(const batch_output *self, const csv_row *cells, const void *record,
                      const double *answers)
{
    for (size_t i = 0; i < self->kept_count; i++)
        csv_write_cell(stdout, i, cell_of(self->kept[i], cells, record));
    for (size_t i = 0; i < self->added_count; i++) {
        if (!answers || isnan(answers[i]))
            putchar(',');
        else if (self->added[i].style == STYLE_TEXT)
            fputs(answers[i] != 0 ? ",true" : ",false", stdout);
        else
            printf(",%.*g", OUTPUT_DIGITS, answers[i]);
    }
    putchar('\n');
}

/* NULL if the cell is not UTF-8. */
static json_t *cell_value(record_column column, const char *cell, const void *record)
{
    if (!column.field)
        return cell[0] ? json_string(cell) : json_null();
    if (cell_is_empty(column.field, cell))
        return json_null();
    char buffer[FIELD_TEXT_BYTES];
    const char *text =
        field_format(column.field, (const char *)record + column.part_offset, buffer);
    bool is_unread = !text[0] && column.field->is_newer_than_batch && strcmp(cell, "0") != 0;
    if (field_is_number(column.field) && !is_unread)
        return json_loads(text[0] ? text : "0", JSON_DECODE_ANY, NULL);
    return json_text(text[0] ? text : cell);
}

static bool fill_object(const batch_output *self, const csv_row *cells, const void *record,
                        json_t *object, model_error *error)
{
    for (size_t i = 0; i < self->kept_count; i++) {
        kept_column kept = self->kept[i];
        json_t *value = cell_value(kept.column, cell_of(kept, cells, record), record);
        if (!value)
            return error_set(error, "%s: the text is not UTF-8; save the file as CSV UTF-8",
                             self->columns[i].key);
        json_object_set_new(object, self->columns[i].key, value);
    }
    return true;
}

static void add_answers(const batch_output *self, json_t *object, const double *answers)
{
    for (size_t i = 0; i < self->added_count; i++) {
        bool is_boolean = answers && self->added[i].style == STYLE_TEXT;
        json_object_set_new(object, self->added[i].key,
                            is_boolean ? json_boolean(answers[i] != 0)
                                       : json_number_or_null(answers ? answers[i] : NAN));
    }
}

static void print_block(batch_output *self)
{
    table_print(stdout, FORMAT_TABLE, self->columns, column_count(self), self->table_rows);
    json_array_clear(self->table_rows);
}

static void add_to_table(batch_output *self, json_t *row)
{
    if (json_array_size(self->table_rows) == ROWS_PER_BLOCK) {
        print_block(self);
        putchar('\n');
    }
    json_array_append(self->table_rows, row);
}

bool batch_output_add(batch_output *self, const csv_row *cells, const void *record,
                      const double *answers, model_error *error)
{
    if (self->format == FORMAT_CSV) {
        write_csv(self, cells, record, answers);
        return true;
    }
    json_t *object = json_object();
    bool ok = fill_object(self, cells, record, object, error);
    add_answers(self, object, answers);
    if (ok && self->format == FORMAT_JSON) {
        fputs(self->row_count++ ? ",\n  " : "\n  ", stdout);
        json_dumpf(object, stdout, JSON_REAL_PRECISION(OUTPUT_DIGITS));
    } else if (ok) {
        add_to_table(self, object);
    }
    json_decref(object);
    return ok;
}

void batch_output_finish(batch_output *self, bool is_complete)
{
    if (self->format == FORMAT_JSON)
        puts(is_complete ? "\n]}" : "");
    else if (self->format == FORMAT_TABLE && is_complete)
        print_block(self);
    json_decref(self->table_rows);
    name_list_clear(&self->keys);
    free(self->columns);
    free(self->kept);
    free(self);
}
