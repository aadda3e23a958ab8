/* Output that appears whole or not at all, in a file or on standard output, and that never
 * replaces an input. */
#ifndef FLITWISE_CLI_WHOLE_OUTPUT_H
#define FLITWISE_CLI_WHOLE_OUTPUT_H

#include <flitwise/model.h>
#include <stdio.h>

typedef struct output_target {
    const char *path; /* NULL or "-" for standard output */
    bool force;       /* an existing file may be replaced, unless the command has read it */
} output_target;

/* The option_specs of --output and --force, given an `output_target *`. */
#define OUTPUT_OPTION(target)                                                                      \
    {                                                                                              \
        "output", "FILE", "write to this file, and not to standard output",                        \
            .value = &(target)->path                                                               \
    }
#define FORCE_OPTION(target)                                                                       \
    {                                                                                              \
        "force", NULL, "replace the file if it exists", .flag = &(target)->force                   \
    }

bool output_is_file(output_target target);

/* Whether the target could be written now. */
bool output_check(output_target target, model_error *error);

typedef bool output_writer(FILE *out, void *context, model_error *error);

/* Runs `writer` on a temporary file, and publishes that if it succeeds. A target that cannot be
 * written is refused before the writer runs. */
bool output_write_whole(output_target target, output_writer *writer, void *context,
                        model_error *error);

#endif
