/* Rows in columns, for people. */
#ifndef FLITWISE_CLI_ALIGNED_TABLE_H
#define FLITWISE_CLI_ALIGNED_TABLE_H

#include "common/table.h"
#include "measure/support/units.h"

/* A cell as people read it, perhaps written in `buffer`. */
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
