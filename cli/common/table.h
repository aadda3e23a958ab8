/* Results as an aligned table, CSV or JSON. A row is a Jansson object, with each value under its
 * column's key; a missing or null value is an empty cell. */
#ifndef FLITWISE_CLI_TABLE_H
#define FLITWISE_CLI_TABLE_H

#include "aligned_table.h"

#include <flitwise/model.h>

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

/* Prints an array of rows. As JSON that is the array itself. */
void table_print(FILE *out, output_format format, const table_column *columns, size_t column_count,
                 const json_t *rows);

/* The same, but JSON holds the array under `key`, which leaves room for more members. */
void table_print_named(FILE *out, output_format format, const char *key,
                       const table_column *columns, size_t column_count, json_t *rows);

#endif
