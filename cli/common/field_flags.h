/* A flag for each field of a query, a job or a layout. */
#ifndef FLITWISE_CLI_FIELD_FLAGS_H
#define FLITWISE_CLI_FIELD_FLAGS_H

#include "options.h"

/* Starts as all zeros. Its arrays follow the rows of `fields`. */
typedef struct field_flags {
    const input_field *fields;
    char names[MAX_OPTIONS][40];
    const char *texts[MAX_OPTIONS]; /* as typed; NULL where the flag is not given */
    bool switches[MAX_OPTIONS];
} field_flags;

/* Writes into `options` one option for each field, stored in `flags`. Returns the next free one. */
option_spec *field_flags_declare(field_flags *flags, const input_field *fields,
                                 option_spec *options);

/* Sets each field whose flag was given in `record`, the struct that the fields belong to. */
bool field_flags_read(const field_flags *flags, void *record, model_error *error);

#endif
