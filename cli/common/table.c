#include "table.h"

#include "aligned_table.h"
#include "allocate.h"
#include "csv_writer.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool output_format_parse(const char *text, output_format *format, model_error *error)
{
    static const char *const words[] = {"table", "csv", "json"};
    int index = FORMAT_TABLE;
    if (text && !parse_choice("format", text, words, COUNT_OF(words), &index, error))
        return false;
    *format = (output_format)index;
    return true;
}

json_t *json_number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = must_have(strdup(text));
    for (char *c = ascii; *c; c++)
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

void json_print(FILE *out, const json_t *document)
{
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(OUTPUT_DIGITS));
    putc('\n', out);
}

static void write_csv_value(FILE *out, size_t column, const json_t *value)
{
    char text[32] = "";
    if (json_is_integer(value))
        snprintf(text, sizeof text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        snprintf(text, sizeof text, "%.*g", OUTPUT_DIGITS, json_real_value(value));
    else if (json_is_boolean(value))
        snprintf(text, sizeof text, "%s", json_is_true(value) ? "true" : "false");
    csv_write_cell(out, column, json_is_string(value) ? json_string_value(value) : text);
}

static void print_csv(FILE *out, const table_column *columns, size_t column_count,
                      const json_t *rows)
{
    for (size_t i = 0; i < column_count; i++)
        csv_write_cell(out, i, columns[i].key);
    putc('\n', out);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (size_t i = 0; i < column_count; i++)
            write_csv_value(out, i, json_object_get(json_array_get(rows, row), columns[i].key));
        putc('\n', out);
    }
}

void table_print(FILE *out, output_format format, const table_column *columns, size_t column_count,
                 const json_t *rows)
{
    if (format == FORMAT_JSON)
        json_print(out, rows);
    else if (format == FORMAT_CSV)
        print_csv(out, columns, column_count, rows);
    else
        aligned_table_print(out, "", columns, column_count, rows);
}
