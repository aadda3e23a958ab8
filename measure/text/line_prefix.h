/* What a launcher or a logger puts before each line: "[1,0]<stdout>:", " 3: ", a time stamp.
 *
 * No list of launchers is kept. A parser learns the prefix from a line whose own start it knows,
 * such as a table's header, and later lines lose whatever has the same punctuation. */
#ifndef MEASURE_LINE_PREFIX_H
#define MEASURE_LINE_PREFIX_H

typedef struct line_prefix {
    char shape[256]; /* its punctuation, with one letter for each run of letters and digits */
} line_prefix;

/* `own_text` points into `line`, at the tool's first word. A comment mark before that is the
 * tool's too. */
void line_prefix_learn(line_prefix *prefix, const char *line, const char *own_text);

/* The line without the prefix, or all of it if it does not start with one. */
const char *line_prefix_skip(const line_prefix *prefix, const char *line);

#endif
