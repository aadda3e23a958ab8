/* What is to be said about the rows of a file, counted by cause, so that each is said once. */
#ifndef FLITWISE_CLI_ROW_CAUSES_H
#define FLITWISE_CLI_ROW_CAUSES_H

#include "measure/support/names.h"

#include <flitwise/model.h>

/* Rows of one system with the same cause. */
typedef struct row_cause {
    const char *file; /* where the first such row is */
    long line;
    char system[256];
    model_error text;
    size_t rows;
} row_cause;

/* Starts as all zeros. */
typedef struct row_causes {
    size_t rows;
    row_cause *causes;
    name_list keys; /* one for each of `causes` */
} row_causes;

/* `file` must outlive the list. */
void row_causes_add(row_causes *self, const char *file, long line, const char *system,
                    const char *text);
void row_causes_clear(row_causes *self);

json_t *row_causes_json(const row_causes *self);

/* Prints each cause on standard error, as the reason that its rows were not predicted. */
void row_causes_complain(const row_causes *self);

/* Prints each as a warning about rows that were predicted. */
void row_causes_warn(const row_causes *self);

#endif
