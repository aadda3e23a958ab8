#include "common/aligned_table.h"

#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <stdlib.h>
#include <string.h>

enum {
    COLUMN_GAP = 2,
    HEADING_LINES = 2,
    MAX_PADDED_WIDTH = 80 /* one long cell must not widen every row */
};

typedef struct layout {
    FILE *out;
    const char *indent;
    const table_column *columns;
    size_t column_count;
    size_t *widths;
} layout;

typedef struct text_span {
    const char *start;
    size_t bytes;
} text_span;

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

/* Headings have two lines. One without a newline leaves the upper line empty. */
static text_span heading_text(const table_column *column, size_t line)
{
    const char *newline = strchr(column->heading, '\n');
    if (line == 0)
        return (text_span){column->heading, newline ? (size_t)(newline - column->heading) : 0};
    const char *lower = newline ? newline + 1 : column->heading;
    return (text_span){lower, strlen(lower)};
}

/* `line` counts the lines of the headings first, and then the rows. */
static text_span cell_text(const table_column *column, const json_t *rows, size_t line,
                           short_text *buffer)
{
    if (line < HEADING_LINES)
        return heading_text(column, line);
    const char *text = table_cell_text(column, json_array_get(rows, line - HEADING_LINES), buffer);
    return (text_span){text, strlen(text)};
}

static void print_span(FILE *out, text_span text)
{
    for (size_t i = 0; i < text.bytes; i++) {
        unsigned char c = (unsigned char)text.start[i];
        putc(c < ' ' || c == 0x7f ? ' ' : c, out);
    }
}

void print_plain(FILE *out, const char *text)
{
    print_span(out, (text_span){text, strlen(text)});
}

static size_t column_width(const table_column *column, const json_t *rows)
{
    size_t widest = 0;
    for (size_t line = 0; line < HEADING_LINES + json_array_size(rows); line++) {
        short_text buffer;
        text_span text = cell_text(column, rows, line, &buffer);
        size_t width = character_count(text.start, text.bytes);
        if (width > widest)
            widest = width < MAX_PADDED_WIDTH ? width : MAX_PADDED_WIDTH;
    }
    return widest;
}

/* Padding is printed only once text follows it, so that no line ends in spaces. */
static void print_line(const layout *table, const json_t *rows, size_t line)
{
    size_t pending_spaces = 0;
    bool has_text = false;
    for (size_t i = 0; i < table->column_count; i++) {
        const table_column *column = &table->columns[i];
        if (table->widths[i] == 0)
            continue;
        short_text buffer;
        text_span text = cell_text(column, rows, line, &buffer);
        size_t width = character_count(text.start, text.bytes);
        size_t padding = table->widths[i] > width ? table->widths[i] - width : 0;
        size_t leading = column->style == STYLE_TEXT ? 0 : padding;
        pending_spaces += leading;
        if (text.bytes > 0) {
            fprintf(table->out, "%s%*s", has_text ? "" : table->indent, (int)pending_spaces, "");
            print_span(table->out, text);
            pending_spaces = 0;
            has_text = true;
        }
        pending_spaces += padding - leading + COLUMN_GAP;
    }
    if (has_text)
        putc('\n', table->out);
}

void aligned_table_print(FILE *out, const char *indent, const table_column *columns,
                         size_t column_count, const json_t *rows)
{
    layout table = {out, indent, columns, column_count, allocate(column_count, sizeof(size_t))};
    for (size_t i = 0; i < column_count; i++)
        table.widths[i] = columns[i].heading ? column_width(&columns[i], rows) : 0;
    for (size_t line = 0; line < HEADING_LINES + json_array_size(rows); line++)
        print_line(&table, rows, line);
    free(table.widths);
}

void print_section(const char *title, const table_column *columns, size_t column_count,
                   json_t *rows)
{
    if (json_array_size(rows) > 0) {
        printf("\n%s\n\n", title);
        aligned_table_print(stdout, "  ", columns, column_count, rows);
    }
    json_decref(rows);
}
