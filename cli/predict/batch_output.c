#include "batch_output.h"

#include "measure/csv/csv_writer.h"
#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/names.h"
#include "measure/support/words.h"
#include "measure/timings/measurement_columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A table is aligned this many rows at a time, which bounds its memory. */
enum {
    ROWS_PER_BLOCK = 1000
};

static const table_column added_columns[] = {
    {"predicted_us", "predicted_us", STYLE_TWO_DECIMALS},
    {"low_us", "low_us", STYLE_TWO_DECIMALS},
    {"high_us", "high_us", STYLE_TWO_DECIMALS},
};

typedef struct kept_column {
    size_t position; /* in the input */
    int column;      /* from column_find(): a known column, or COLUMN_UNKNOWN */
} kept_column;

struct batch_output {
    output_format format;
    kept_column *kept;
    size_t kept_count;
    table_column *columns; /* the kept ones, then the added ones */
    name_list keys;        /* the JSON keys of the user's own columns */
    json_t *table_rows;    /* the block of the aligned table that is not printed yet */
    size_t row_count;
};

/* Whether this is a column that we add. If the input has one from an earlier run, it is dropped. */
static bool is_added(const char *heading)
{
    for (size_t i = 0; i < COUNT_OF(added_columns); i++)
        if (same_word(heading, added_columns[i].key))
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

static void keep_column(batch_output *self, const char *heading, size_t position)
{
    int column = column_find(heading);
    bool is_known = column != COLUMN_UNKNOWN;
    self->kept[self->kept_count] = (kept_column){position, column};
    self->columns[self->kept_count++] = (table_column){
        .key = is_known ? column_name(column) : unique_key(self, heading, position),
        .heading = heading,
        .style = column == COLUMN_TIME      ? STYLE_TWO_DECIMALS
                 : column_is_number(column) ? STYLE_NUMBER
                                            : STYLE_TEXT,
    };
}

static size_t column_count(const batch_output *self)
{
    return self->kept_count + COUNT_OF(added_columns);
}

batch_output *batch_output_start(output_format format, const csv_row *header)
{
    batch_output *self = allocate(1, sizeof *self);
    self->format = format;
    self->kept = allocate(header->count, sizeof *self->kept);
    self->columns = allocate(header->count + COUNT_OF(added_columns), sizeof *self->columns);
    self->table_rows = json_array();
    for (size_t i = 0; i < header->count; i++)
        if (!is_added(header->cells[i]))
            keep_column(self, header->cells[i], i);
    memcpy(self->columns + self->kept_count, added_columns, sizeof added_columns);
    if (format == FORMAT_CSV) {
        for (size_t i = 0; i < column_count(self); i++)
            csv_write_cell(stdout, i, self->columns[i].heading);
        putchar('\n');
    } else if (format == FORMAT_JSON) {
        fputs("{\"predictions\": [", stdout);
    }
    return self;
}

/* The system's cell names the system that was used, which --system may have changed. */
static const char *cell_of(kept_column kept, const csv_row *cells, const measurement *row)
{
    if (kept.column == COLUMN_SYSTEM)
        return row->system;
    return kept.position < cells->count ? cells->cells[kept.position] : "";
}

static void write_csv(const batch_output *self, const csv_row *cells, const measurement *row,
                      const model_prediction *prediction)
{
    for (size_t i = 0; i < self->kept_count; i++)
        csv_write_cell(stdout, i, cell_of(self->kept[i], cells, row));
    if (prediction)
        printf(",%.*g,%.*g,%.*g\n", OUTPUT_DIGITS, prediction->time_s * 1e6, OUTPUT_DIGITS,
               prediction->low_s * 1e6, OUTPUT_DIGITS, prediction->high_s * 1e6);
    else
        puts(",,,");
}

/* NULL if the cell is not UTF-8. */
static json_t *cell_value(int column, const char *cell, const measurement *row)
{
    if (column == COLUMN_UNKNOWN)
        return cell[0] ? json_string(cell) : json_null();
    if (column_cell_is_empty(column, cell))
        return json_null();
    char buffer[FIELD_TEXT_BYTES];
    const char *text = column_format(column, row, buffer);
    if (column_is_number(column))
        return json_loads(text[0] ? text : "0", JSON_DECODE_ANY, NULL);
    return json_text(text[0] ? text : cell);
}

static bool fill_object(const batch_output *self, const csv_row *cells, const measurement *row,
                        json_t *object, model_error *error)
{
    for (size_t i = 0; i < self->kept_count; i++) {
        json_t *value = cell_value(self->kept[i].column, cell_of(self->kept[i], cells, row), row);
        if (!value)
            return error_set(error, "%s: the text is not UTF-8; save the file as CSV UTF-8",
                             self->columns[i].key);
        json_object_set_new(object, self->columns[i].key, value);
    }
    return true;
}

static void add_answers(json_t *object, const model_prediction *prediction)
{
    const model_prediction none = {.time_s = NAN, .low_s = NAN, .high_s = NAN};
    const model_prediction *shown = prediction ? prediction : &none;
    const double times_s[] = {shown->time_s, shown->low_s, shown->high_s};
    for (size_t i = 0; i < COUNT_OF(added_columns); i++)
        json_object_set_new(object, added_columns[i].key, json_number_or_null(times_s[i] * 1e6));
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

bool batch_output_add(batch_output *self, const csv_row *cells, const measurement *row,
                      const model_prediction *prediction, model_error *error)
{
    if (self->format == FORMAT_CSV) {
        write_csv(self, cells, row, prediction);
        return true;
    }
    json_t *object = json_object();
    bool ok = fill_object(self, cells, row, object, error);
    add_answers(object, prediction);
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
