#include "request/batch.h"

#include "common/messages.h"
#include "measure/csv/csv_file.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED_CAUSES = 200,
    ROWS_PER_BLOCK = 1000 /* a table is aligned this many rows at a time, to bound its memory */
};

typedef struct kept_column {
    size_t position; /* in the input */
    record_column column;
} kept_column;

struct batch_output {
    output_format format;
    table_column *columns; /* those kept from the input, then the added ones */
    size_t column_count;
    kept_column *kept;
    size_t kept_count;
    name_list keys;     /* the JSON keys of the user's own columns */
    json_t *table_rows; /* the block of the aligned table that is not printed yet */
    size_t row_count;
};

void row_causes_add(row_causes *self, const char *file, long line, const char *system,
                    const char *text)
{
    if (self->rows++ == 0)
        self->list = json_array();
    if (self->keys.count >= MAX_LISTED_CAUSES) {
        system = "";
        text = "other causes, too many to list";
    }
    char key[MAX_NOTICE_BYTES];
    snprintf(key, sizeof key, "%s\n%s", text, system);
    json_t *cause = json_array_get(self->list, name_list_position(&self->keys, key));
    if (cause)
        json_put_integer(cause, "rows", json_int_at(cause, "rows") + 1);
    else
        json_array_append_new(self->list, json_pack("{so si so sI so}", "system", json_text(system),
                                                    "rows", 1, "file", json_text(file), "line",
                                                    (json_int_t)line, "cause", json_text(text)));
}

void row_causes_print(const row_causes *self, bool are_failures)
{
    for (size_t i = 0; i < json_array_size(self->list); i++) {
        const json_t *cause = json_array_get(self->list, i);
        notify(are_failures ? NOTICE_ERROR : NOTICE_WARNING,
               lasting_text("%s:%lld: %s (%s%s)", json_text_at(cause, "file"),
                            json_int_at(cause, "line"), json_text_at(cause, "cause"),
                            count_text(json_number_at(cause, "rows"), "row").text,
                            are_failures ? " not predicted" : ""));
    }
}

/* A user's own headings may be empty or repeated, which keys may not. */
static const char *unique_key(batch_output *self, const char *heading, size_t position)
{
    json_t *utf8 = json_text(heading);
    const char *key = json_string_value(utf8);
    while (!key[0] || name_list_has(&self->keys, key))
        key = lasting_text("column_%zu", ++position);
    key = name_list_keep(&self->keys, key);
    json_decref(utf8);
    return key;
}

static void keep_column(batch_output *self, const char *heading, kept_column kept)
{
    const input_field *field = kept.column.field;
    const char *key = field ? field->name : unique_key(self, heading, kept.position);
    table_column column = {key, heading, STYLE_TEXT};
    if (field && field_is_number(field))
        column.style = field->unit_s > 0 ? STYLE_TWO_DECIMALS : STYLE_NUMBER;
    self->kept[self->kept_count++] = kept;
    self->columns[self->column_count++] = column;
}

batch_output *batch_output_start(output_format format, const record_reader *reader,
                                 const table_column *added, size_t added_count)
{
    const csv_row *header = record_reader_header(reader);
    batch_output *self = allocate(1, sizeof *self);
    *self = (batch_output){format, .table_rows = json_array()};
    self->kept = allocate(header->count, sizeof *self->kept);
    self->columns = allocate(header->count + added_count, sizeof *self->columns);
    for (size_t i = 0; i < header->count; i++) {
        bool is_earlier_answer = false;
        for (size_t j = 0; j < added_count; j++)
            is_earlier_answer |= same_word(header->cells[i], added[j].key);
        if (!is_earlier_answer)
            keep_column(self, header->cells[i], (kept_column){i, record_reader_column(reader, i)});
    }
    for (const table_column *column = added; column < added + added_count; column++)
        self->columns[self->column_count++] =
            (table_column){column->key, column->key, column->style};
    if (format == FORMAT_CSV) {
        for (size_t i = 0; i < self->column_count; i++)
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
    for (size_t i = 0; self->kept_count + i < self->column_count; i++) {
        if (!answers || isnan(answers[i]))
            putchar(',');
        else if (self->columns[self->kept_count + i].style == STYLE_TEXT)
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

static void print_row(batch_output *self, json_t *row)
{
    if (self->format == FORMAT_JSON) {
        fputs(self->row_count++ ? ",\n  " : "\n  ", stdout);
        json_dumpf(row, stdout, JSON_REAL_PRECISION(OUTPUT_DIGITS));
        return;
    }
    if (json_array_size(self->table_rows) == ROWS_PER_BLOCK) {
        table_print(stdout, FORMAT_TABLE, self->columns, self->column_count, self->table_rows);
        json_array_clear(self->table_rows);
        putchar('\n');
    }
    json_array_append(self->table_rows, row);
}

void batch_output_add(batch_output *self, const csv_row *cells, const void *record,
                      const double *answers)
{
    if (self->format == FORMAT_CSV) {
        write_csv(self, cells, record, answers);
        return;
    }
    json_t *row = json_object();
    for (size_t i = 0; i < self->kept_count; i++) {
        const char *key = self->columns[i].key;
        json_t *value =
            cell_value(self->kept[i].column, cell_of(self->kept[i], cells, record), record);
        if (!value)
            die("%s:%ld: %s: the text is not UTF-8; save the file as CSV UTF-8", cells->file,
                cells->line, key);
        json_object_set_new(row, key, value);
    }
    for (size_t i = self->kept_count; i < self->column_count; i++) {
        double answer = answers ? answers[i - self->kept_count] : NAN;
        bool is_boolean = answers && self->columns[i].style == STYLE_TEXT;
        json_object_set_new(row, self->columns[i].key,
                            is_boolean ? json_boolean(answer != 0) : json_number_or_null(answer));
    }
    print_row(self, row);
    json_decref(row);
}

void batch_output_finish(batch_output *self)
{
    if (self->format == FORMAT_JSON)
        puts("\n]}");
    else if (self->format == FORMAT_TABLE)
        table_print(stdout, FORMAT_TABLE, self->columns, self->column_count, self->table_rows);
    json_decref(self->table_rows);
    name_list_clear(&self->keys);
    free(self->columns);
    free(self->kept);
    free(self);
}
