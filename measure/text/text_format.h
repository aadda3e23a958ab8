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
    const char *next;  /* the following line, which holds the rest if this one was wrapped; or "" */
} text_line;

/* Returns false to stop the reading. */
typedef bool line_visitor(const text_line *line, void *context);

/* Visits each line that is not blank. LF, CRLF and CR all end a line. Returns false, with errno
 * set, if the stream cannot be read. */
bool read_lines(FILE *stream, line_visitor *visit, void *context);

/* Whether a table's header, which starts at `tool_text`, runs on into the next line. `endings`
 * lists how the tool's last headings can end, with spaces between them: "(us) Validation". */
bool header_is_wrapped(const text_line *line, const char *tool_text, const char *endings);

/* What a launcher or logger puts before each line: "[1,0]<stdout>:", " 3: ", a time.
 *
 * There is no list of launchers. A parser learns the prefix from a line that it recognises, such as
 * a table's header. A later line has that prefix if it starts with the same punctuation. */
typedef struct line_prefix {
    char pattern[256]; /* "[1,0]<stdout>:" is stored as "[w,w]<w>:" */
} line_prefix;

/* Learns the prefix as whatever comes before `tool_text`, which points to the tool's own first word
 * in `line`. A '#' just before that word belongs to the tool. */
void line_prefix_learn(line_prefix *prefix, const char *line, const char *tool_text);

/* The line without the prefix, or all of it if it does not start with one. */
const char *line_prefix_skip(const line_prefix *prefix, const char *line);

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
