#include "common/table.h"

#include "common/aligned_table.h"
#include "measure/csv/csv_writer.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

bool output_format_parse(const char *text, output_format *format, model_error *error)
{
    static const char *const words[] = {
        [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    int index = FORMAT_TABLE;
    if (text && !parse_choice("format", text, words, COUNT_OF(words), &index, error))
        return false;
    *format = (output_format)index;
    return true;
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

void table_print_named(FILE *out, output_format format, const char *key,
                       const table_column *columns, size_t column_count, json_t *rows)
{
    json_t *document = json_pack("{sO}", key, rows);
    table_print(out, format, columns, column_count, format == FORMAT_JSON ? document : rows);
    json_decref(document);
}
