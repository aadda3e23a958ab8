/* What `plan` and `serve` print alike. */
#ifndef FLITWISE_CLI_RANKING_OUTPUT_H
#define FLITWISE_CLI_RANKING_OUTPUT_H

#include "common/table.h"

enum {
    MAX_COLUMNS = 96
};

void put_word(json_t *row, const char *key, model_vocabulary vocabulary, int value);

/* A whole number, unless it is too large for one. */
void put_bytes(json_t *row, const char *key, double bytes);

json_t *model_json(const model_transformer *model);
json_t *collective_row(const model_collective *call);

/* Prints text from a user's file or command line, with '?' for bytes that are not UTF-8. */
void print_text(const char *before, const char *text, const char *after);

/* Starts a line with the model's type and size. */
void print_model(const model_transformer *model);
void print_model_notes(const model_transformer *model);

/* Prints rows of collective_row(), and releases them. */
void print_collectives(const char *title, json_t *rows);

/* Lines break between flags, so that they can be pasted into a shell. */
void print_arguments(const char *flags);
void print_flags(const char *title, const char *flags);

/* A column for each member of the first row. It releases the rows. The notes on the model go to
 * standard error, since CSV has no place for them. */
void print_ranking_csv(const model_transformer *model, json_t *rows);

#endif
