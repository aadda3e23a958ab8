/* Rows in columns, for people. */
#ifndef FLITWISE_CLI_ALIGNED_TABLE_H
#define FLITWISE_CLI_ALIGNED_TABLE_H

#include "measure/support/json_values.h"
#include "measure/support/units.h"

#include <stdio.h>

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

/* Starts each line with `indent`. If every heading is "", there is no heading line. */
void aligned_table_print(FILE *out, const char *indent, const table_column *columns,
                         size_t column_count, const json_t *rows);

/* Prints a title and an indented table on standard output, unless there are no rows, and
 * releases `rows`. */
void print_section(const char *title, const table_column *columns, size_t column_count,
                   json_t *rows);

/* Prints a user's text with each control character as a space. */
void print_plain(FILE *out, const char *text);

#endif
