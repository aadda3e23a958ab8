/* Results as an aligned table, CSV or JSON. A row is a Jansson object, with each value under its
 * column's key; a missing or null value is an empty cell. */
#ifndef FLITWISE_CLI_TABLE_H
#define FLITWISE_CLI_TABLE_H

#include "measure/support/json_values.h"

#include <flitwise/model.h>
#include <stdio.h>

typedef enum output_format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON
} output_format;

/* The option_spec of --format, given a `const char **`. */
#define FORMAT_OPTION(target)                                                                      \
    {                                                                                              \
        "format", "FORMAT", "table (the default), csv or json", .value = (target)                  \
    }

/* NULL is FORMAT_TABLE. */
bool output_format_parse(const char *text, output_format *format, model_error *error);

/* How the aligned table shows a number. CSV and JSON give the value itself. */
typedef enum column_style {
    STYLE_TEXT, /* the only one that is aligned left */
    STYLE_NUMBER,
    STYLE_TWO_DECIMALS,
    STYLE_PERCENT,        /* of a fraction */
    STYLE_SIGNED_PERCENT, /* likewise */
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

/* Prints an array of rows. As JSON that is the array itself. */
void table_print(FILE *out, output_format format, const table_column *columns, size_t column_count,
                 const json_t *rows);

/* The same, but JSON holds the array under `key`, which leaves room for more members. */
void table_print_named(FILE *out, output_format format, const char *key,
                       const table_column *columns, size_t column_count, json_t *rows);

#endif
