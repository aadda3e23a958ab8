#include "common/table.h"

#include "common/messages.h"
#include "measure/csv/csv_file.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE_WIDTH = 98,
    COLUMN_GAP = 2,
    HEADING_LINES = 2,
    MAX_PADDED_WIDTH = 80 /* one long cell must not widen every row */
};

static short_text styled_number(double value, column_style style)
{
    short_text result;
    switch (style) {
    case STYLE_TWO_DECIMALS:
    case STYLE_GIGABYTES_PER_S:
        snprintf(result.text, sizeof result.text, "%.2f",
                 style == STYLE_TWO_DECIMALS ? value : value / 1e9);
        return result;
    case STYLE_SIGNED_PERCENT:
        snprintf(result.text, sizeof result.text, "%s%.32s", value >= 0 ? "+" : "",
                 percent_text(value).text);
        return result;
    case STYLE_PERCENT:
        return percent_text(value);
    case STYLE_BYTES:
        return bytes_text(value);
    case STYLE_SECONDS:
        return time_text(value);
    case STYLE_MICROSECONDS:
        return time_text(value / 1e6);
    case STYLE_RATE:
        return rate_text(value);
    case STYLE_TEXT:
    case STYLE_NUMBER:
        break;
    }
    return number_text(value);
}

const char *table_cell_text(const table_column *column, const json_t *row, short_text *buffer)
{
    const json_t *value = json_object_get(row, column->key);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (!json_is_number(value))
        return json_text_at(row, column->key);
    *buffer = styled_number(json_number_value(value), column->style);
    return buffer->text;
}

/* `line` counts the lines of the headings first, and then the rows. A heading without a newline
 * leaves the upper line empty. */
static const char *text_on_line(const table_column *column, const json_t *rows, size_t line,
                                short_text *buffer)
{
    if (line >= HEADING_LINES)
        return table_cell_text(column, json_array_get(rows, line - HEADING_LINES), buffer);
    const char *newline = strchr(column->heading, '\n');
    if (!newline)
        return line == 0 ? "" : column->heading;
    return line == 0 ? lasting_text("%.*s", (int)(newline - column->heading), column->heading)
                     : newline + 1;
}

void print_plain(FILE *out, const char *text)
{
    for (; *text; text++)
        putc((unsigned char)*text < ' ' || *text == '\x7f' ? ' ' : *text, out);
}

void print_line(const char *format, ...)
{
    char text[8192];
    FORMAT_INTO(text, sizeof text, format);
    json_t *utf8 = json_text(text);
    print_plain(stdout, json_string_value(utf8));
    putchar('\n');
    json_decref(utf8);
}

void print_wrapped(const char *text, const char *separator, const char *line_break, size_t column)
{
    for (bool is_first = true; *text; is_first = false) {
        const char *next = strstr(text + 1, separator);
        size_t length = next ? (size_t)(next - text) : strlen(text);
        if (!is_first && column + length > LINE_WIDTH) {
            fputs(line_break, stdout);
            column = strlen(strchr(line_break, '\n') + 1);
        }
        column += fwrite(text, 1, length, stdout);
        text += length;
    }
    putchar('\n');
}

void put_word(json_t *row, const char *key, model_vocabulary vocabulary, int value)
{
    json_put_text(row, key, model_word(vocabulary, value));
}

static size_t column_width(const table_column *column, const json_t *rows)
{
    size_t widest = 0;
    for (size_t line = 0; column->heading && line < HEADING_LINES + json_array_size(rows); line++) {
        short_text buffer;
        const char *text = text_on_line(column, rows, line, &buffer);
        size_t width = character_count(text, strlen(text));
        if (width > widest)
            widest = width < MAX_PADDED_WIDTH ? width : MAX_PADDED_WIDTH;
    }
    return widest;
}

/* Padding is printed only once text follows it, so that no line ends in spaces. */
static void print_aligned(FILE *out, size_t indent, const table_column *columns,
                          size_t column_count, const json_t *rows)
{
    size_t *widths = allocate(column_count, sizeof *widths);
    for (size_t i = 0; i < column_count; i++)
        widths[i] = column_width(&columns[i], rows);
    for (size_t line = 0; line < HEADING_LINES + json_array_size(rows); line++) {
        size_t pending_spaces = indent;
        bool has_text = false;
        for (size_t i = 0; i < column_count; i++) {
            if (widths[i] == 0)
                continue;
            short_text buffer;
            const char *text = text_on_line(&columns[i], rows, line, &buffer);
            size_t width = character_count(text, strlen(text));
            size_t padding = widths[i] > width ? widths[i] - width : 0;
            size_t leading = columns[i].style == STYLE_TEXT ? 0 : padding;
            pending_spaces += leading;
            if (text[0]) {
                fprintf(out, "%*s", (int)pending_spaces, "");
                print_plain(out, text);
                pending_spaces = 0;
                has_text = true;
            }
            pending_spaces += padding - leading + COLUMN_GAP;
        }
        if (has_text)
            putc('\n', out);
    }
    free(widths);
}

void print_section(const char *title, const table_column *columns, size_t column_count,
                   json_t *rows)
{
    if (json_array_size(rows) > 0) {
        if (title)
            printf("\n%s\n", title);
        putchar('\n');
        print_aligned(stdout, 2, columns, column_count, rows);
    }
    json_decref(rows);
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

void print_members_as_csv(json_t *rows)
{
    json_t *first = json_array_get(rows, 0);
    table_column *columns = allocate(json_object_size(first), sizeof *columns);
    size_t count = 0;
    for (void *at = json_object_iter(first); at; at = json_object_iter_next(first, at))
        if (!json_is_array(json_object_iter_value(at)) &&
            !json_is_object(json_object_iter_value(at)))
            columns[count++].key = json_object_iter_key(at);
    print_csv(stdout, columns, count, rows);
    free(columns);
}

void table_print(FILE *out, output_format format, const table_column *columns, size_t column_count,
                 const json_t *rows)
{
    if (format == FORMAT_JSON)
        json_print(out, rows);
    else if (format == FORMAT_CSV)
        print_csv(out, columns, column_count, rows);
    else
        print_aligned(out, 0, columns, column_count, rows);
}

void table_print_named(FILE *out, output_format format, const char *key,
                       const table_column *columns, size_t column_count, json_t *rows)
{
    json_t *document = json_pack("{sO}", key, rows);
    table_print(out, format, columns, column_count, format == FORMAT_JSON ? document : rows);
    json_decref(document);
}
