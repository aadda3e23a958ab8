#include "measure/text/line_prefix.h"

#include <ctype.h>
#include <stddef.h>

#define RUN 'w'

static const char *skip_spaces(const char *text)
{
    while (*text == ' ')
        text++;
    return text;
}

/* Steps over a run or a mark, and returns its letter in a shape. */
static char take_element(const char **cursor)
{
    if (!isalnum((unsigned char)**cursor))
        return *(*cursor)++;
    while (isalnum((unsigned char)**cursor))
        (*cursor)++;
    return RUN;
}

void line_prefix_learn(line_prefix *prefix, const char *line, const char *own_text)
{
    while (own_text > line && (own_text[-1] == ' ' || own_text[-1] == '#'))
        own_text--;
    size_t length = 0;
    while ((line = skip_spaces(line)) < own_text && length + 1 < sizeof prefix->shape)
        prefix->shape[length++] = take_element(&line);
    prefix->shape[length] = '\0';
}

const char *line_prefix_skip(const line_prefix *prefix, const char *line)
{
    const char *cursor = line;
    for (const char *expected = prefix->shape; *expected != '\0'; expected++) {
        cursor = skip_spaces(cursor);
        if (take_element(&cursor) != *expected)
            return line;
    }
    return cursor;
}
