/* Reads timings from benchmark logs and measurement CSV, for `import`, `fit` and `check`. */
#ifndef MEASURE_IMPORT_H
#define MEASURE_IMPORT_H

#include "measure/text/input_file.h"
#include "measure/timings/measurement.h"

/* The text of --op, --ranks and --nodes, for logs that do not show them; NULL if not given. */
typedef struct import_hints {
    const char *op;
    const char *ranks;
    const char *nodes;
} import_hints;

/* The three option_specs, given an `import_hints *`. */
/* clang-format off */
#define IMPORT_HINT_OPTIONS(hints)                                                                 \
    {"op", "OP", "the operation, where a log does not show it", .value = &(hints)->op},            \
    {"ranks", "N", "the ranks, where a log does not show them", .value = &(hints)->ranks},         \
    {"nodes", "M", "the nodes, where a log does not show them", .value = &(hints)->nodes}
/* clang-format on */

/* Visits every timing in the files, the folders and, for "-", standard input, in bounded memory.
 * Warnings go to the notice handler. Finding no timing is a failure. A failure may come after some
 * rows were visited; discard them. */
bool import_measurements(char *const *paths, size_t count, import_hints hints,
                         measurement_visitor *visit, void *context, model_error *error);

/* Reads a file once more, for what is not a timing. Returns whether it found anything of use. */
typedef bool rest_reader(input_file *input, bool has_timings, void *context);

/* The same, with `read_rest` called on each file. It gets the same `context` as `visit`. */
bool import_with_rest(char *const *paths, size_t count, import_hints hints,
                      measurement_visitor *visit, rest_reader *read_rest, void *context,
                      model_error *error);

#endif
