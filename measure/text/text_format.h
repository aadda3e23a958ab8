/* Tells tools' outputs apart by their content, also when one file holds several. */
#ifndef MEASURE_TEXT_FORMAT_H
#define MEASURE_TEXT_FORMAT_H

#include "measure/text/input_file.h"
#include "measure/text/line_reader.h"

/* The parser of one tool's output. Its `state` is `state_bytes` of zeros at the start of each file,
 * and `target` receives what it finds. */
typedef struct text_format {
    const char *name;
    size_t state_bytes;
    /* Returns whether the line is this format's. Other parsers then do not see it. */
    bool (*read_line)(void *state, const text_line *line, void *target);
    /* Called at the end, after a failure too, and frees what the state holds. May be NULL. */
    void (*finish)(void *state, void *target);
} text_format;

/* Offers each line to the parser that took the previous line, and then to the others until one
 * takes it. Stops when the input fails. Returns the last parser that took a line, or NULL. */
const text_format *formats_read(input_file *input, const text_format *const *formats, size_t count,
                                void *target);

#endif
