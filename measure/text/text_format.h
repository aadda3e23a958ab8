/* Reads captured terminal output line by line, in constant memory, and tells tools' outputs apart
 * by their content, also when one file holds several. */
#ifndef MEASURE_TEXT_FORMAT_H
#define MEASURE_TEXT_FORMAT_H

#include "measure/text/input_file.h"

typedef struct text_line {
    const char *text; /* without colour codes; tabs and no-break spaces become spaces */
    long number;
    bool unterminated; /* the last line has no line end, so it may be cut off */
    bool too_long;     /* past 1 MiB; its text is empty */
} text_line;

/* Returns false to stop the reading. */
typedef bool line_visitor(const text_line *line, void *context);

/* Visits each line that is not blank. LF, CRLF and CR all end a line. Returns false, with errno
 * set, if the stream cannot be read. */
bool read_lines(FILE *stream, line_visitor *visit, void *context);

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
