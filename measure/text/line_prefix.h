/* Removes what a launcher or logger puts before each line: "[1,0]<stdout>:", " 3: ", a time.
 *
 * There is no list of launchers. A parser learns the prefix from a line that it recognises, such as
 * a table's header. A later line has that prefix if it starts with the same punctuation. */
#ifndef MEASURE_LINE_PREFIX_H
#define MEASURE_LINE_PREFIX_H

typedef struct line_prefix {
    char pattern[256]; /* "[1,0]<stdout>:" is stored as "[w,w]<w>:" */
} line_prefix;

/* Learns the prefix as whatever comes before `tool_text`, which points to the tool's own first word
 * in `line`. A '#' just before that word belongs to the tool. */
void line_prefix_learn(line_prefix *prefix, const char *line, const char *tool_text);

/* The line without the prefix, or all of it if it does not start with one. */
const char *line_prefix_skip(const line_prefix *prefix, const char *line);

#endif
