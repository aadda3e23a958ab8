/* Results as an aligned table, CSV or JSON. A row is a Jansson object, with each value under its
 * column's key; a missing or null value is an empty cell. */
#ifndef FLITWISE_CLI_TABLE_H
#define FLITWISE_CLI_TABLE_H

#include "measure/support/json_values.h"
#include "measure/support/units.h"

/* How the aligned table shows a number. CSV and JSON give the value itself. */
typedef enum column_style {
    STYLE_TEXT, /* the only one that is aligned left */
    STYLE_NUMBER,
    STYLE_TWO_DECIMALS,
    STYLE_PERCENT,        /* of a fraction */
    STYLE_SIGNED_PERCENT, /* of a fraction, with + or - */
    STYLE_BYTES,
    STYLE_SECONDS,
    STYLE_MICROSECONDS,
    STYLE_RATE,           /* bytes/s, with a unit */
    STYLE_GIGABYTES_PER_S /* bytes/s, for a heading that says GB/s */
} column_style;

typedef struct table_column {
    const char *key;     /* in CSV and JSON; carries the unit */
    const char *heading; /* in the aligned table, where '\n' starts a second line; NULL hides it */
    column_style style;
} table_column;

/* A cell's text for the aligned table. A number is formatted in `buffer`. */
const char *table_cell_text(const table_column *column, const json_t *row, short_text *buffer);

typedef enum output_format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON
} output_format;

/* Prints an array of rows. As JSON that is the array itself. */
void table_print(FILE *out, output_format format, const table_column *columns, size_t column_count,
                 const json_t *rows);

/* The same, but JSON holds the array under `key`, which leaves room for more members. */
void table_print_named(FILE *out, output_format format, const char *key,
                       const table_column *columns, size_t column_count, json_t *rows);

/* Prints a blank line, a title unless it is NULL, and an indented table on standard output, and
 * releases `rows`. Without rows it prints nothing. If every heading is "", they take no line. */
void print_section(const char *title, const table_column *columns, size_t column_count,
                   json_t *rows);

/* Prints CSV with a column for each member of the first row that holds a single value. */
void print_members_as_csv(json_t *rows);

/* Prints a line on standard output that may hold a user's text, with '?' for what is not UTF-8. */
PRINTF_LIKE(1) void print_line(const char *format, ...);

/* Prints `text` and a newline on standard output, from `column` on. Lines break only before a
 * `separator`, which starts with a space; `line_break` ends one line and indents the next. */
void print_wrapped(const char *text, const char *separator, const char *line_break, size_t column);

void put_word(json_t *row, const char *key, model_vocabulary vocabulary, int value);

/* Prints a user's text with each control character as a space. */
void print_plain(FILE *out, const char *text);

#endif
