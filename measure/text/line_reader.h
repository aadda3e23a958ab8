/* Reads captured terminal output line by line, in constant memory. */
#ifndef MEASURE_LINE_READER_H
#define MEASURE_LINE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define LINE_MAX_BYTES (1 << 20)

typedef struct text_line {
    const char *text; /* without colour codes; tabs and no-break spaces become spaces */
    long number;
    bool unterminated; /* the last line has no line end, so it may be cut off */
    bool too_long;     /* past LINE_MAX_BYTES; its text is empty */
} text_line;

/* Returns false to stop the reading. */
typedef bool line_visitor(const text_line *line, void *context);

/* Visits each line that is not blank. LF, CRLF and CR all end a line. Returns false, with errno
 * set, if the stream cannot be read. */
bool read_lines(FILE *stream, line_visitor *visit, void *context);

#endif
