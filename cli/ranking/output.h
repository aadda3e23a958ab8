/* What `plan` and `serve` print alike. Every format starts from JSON rows. */
#ifndef FLITWISE_CLI_RANKING_OUTPUT_H
#define FLITWISE_CLI_RANKING_OUTPUT_H

#include "ranking/ranking.h"

/* A whole number, unless it is too large for one. */
void put_bytes(json_t *row, const char *key, double bytes);

/* Sets a member for each field that starts before `end_offset`. One that is not set is null. */
void put_fields(json_t *row, const input_field *fields, const void *record, size_t end_offset);

void add_collective_row(json_t *rows, const model_collective *call);

/* Prints `document`, after the model, as JSON, or its "layouts" as CSV, and releases it. */
void ranking_print_data(const ranking *self, json_t *document);

/* Prints the model's type and size, followed by `job` on the same line, and the notes on it. */
void print_heading(const ranking *self, const char *job);
void print_page_notes(FILE *out, const ranking *self);

/* These release their rows. The first leaves out each column that has only zeros or blanks. */
void print_layouts(const char *title, const table_column *columns, size_t count, json_t *rows);
void print_collectives(const char *title, json_t *rows);

/* Lines break between flags, so that they can be pasted into a shell. */
void print_arguments(const char *flags);

#endif
