#include "measure/text/line_prefix.h"

#include <ctype.h>
#include <string.h>

/* Steps over one punctuation mark and returns it, or over letters and digits and returns 'w'. */
static char next_token(const char **cursor)
{
    if (!isalnum((unsigned char)**cursor))
        return *(*cursor)++;
    while (isalnum((unsigned char)**cursor))
        (*cursor)++;
    return 'w';
}

void line_prefix_learn(line_prefix *prefix, const char *line, const char *tool_text)
{
    while (tool_text > line && (tool_text[-1] == ' ' || tool_text[-1] == '#'))
        tool_text--;
    size_t length = 0;
    while ((line += strspn(line, " ")) < tool_text && length + 1 < sizeof prefix->pattern)
        prefix->pattern[length++] = next_token(&line);
    prefix->pattern[length] = '\0';
}

const char *line_prefix_skip(const line_prefix *prefix, const char *line)
{
    const char *cursor = line;
    for (const char *expected = prefix->pattern; *expected != '\0'; expected++) {
        cursor += strspn(cursor, " ");
        if (next_token(&cursor) != *expected)
            return line;
    }
    return cursor;
}
