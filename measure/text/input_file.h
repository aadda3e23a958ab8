/* Walks the input files that a command was given, and reports warnings and errors in each. */
#ifndef MEASURE_INPUT_FILE_H
#define MEASURE_INPUT_FILE_H

#include "measure/support/errors.h"

typedef struct input_file {
    const char *name;
    FILE *stream;    /* always seekable: a pipe is copied to a temporary file */
    long line;       /* being read; a parser that holds rows back sets it to each row's */
    bool in_folder;  /* found in a folder, and not named by the user */
    bool is_skipped; /* it holds nothing for this reader */
    int warnings;
    bool failed;
    model_error error;
} input_file;

/* Messages start with "name:line: ", or with "name: " for line 0. */
PRINTF_LIKE(3) void input_warn(input_file *input, long line, const char *format, ...);

/* Only the first failure is kept. Returns false. */
PRINTF_LIKE(3) bool input_fail(input_file *input, long line, const char *format, ...);

/* Rejects a file of the wrong kind. That is an error, or only a warning if it was in a folder. */
void input_reject(input_file *input, const char *cause);

/* Reads one file, and reports failure through input_fail(). */
typedef void input_visitor(input_file *input, void *context);

/* Visits text files, the files below folders in order of name, and standard input for "-". It
 * goes on after a failure, so that one run names every bad file: the last cause is put in `error`
 * and earlier ones are printed. */
bool inputs_visit(char *const *paths, size_t count, input_visitor *visit, void *context,
                  model_error *error);

#endif
