#include "measure/text/text_format.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_LINE_BYTES (1 << 20)

/* The length of `start` if the text starts with it, and otherwise 0. */
static size_t match_length(const char *text, const char *start)
{
    size_t length = strlen(start);
    return strncmp(text, start, length) == 0 ? length : 0;
}

/* The length of the ANSI escape sequence that the text starts with, or 0. Pasting into a web page
 * drops the escape character, or leaves ^[ or U+FFFD in its place. */
static size_t colour_code_length(const char *text)
{
    bool escaped = text[0] == '\033';
    size_t at = escaped ? 1 : match_length(text, "^[") + match_length(text, "\ufffd");
    if (escaped && text[1] == '(' && text[2] != '\0')
        return 3;
    if (text[at] != '[')
        return 0;
    size_t parameters = strspn(text + at + 1, "0123456789;?");
    unsigned char last = (unsigned char)text[at + 1 + parameters];
    bool is_code = escaped ? isalpha(last) != 0 : last == 'm' && parameters > 0;
    return is_code ? at + parameters + 2 : 0;
}

/* Drops colour codes, byte order marks and zero-width spaces, and makes no-break spaces plain. */
static void strip_formatting(char *text)
{
    static const char first_bytes[] = "\033[^\xC2\xE2\xEF"; /* of all those */
    char *to = text;
    while (*text != '\0') {
        size_t space = match_length(text, "\u00a0") + match_length(text, "\u202f");
        size_t dropped = space + colour_code_length(text) + match_length(text, "\ufeff") +
                         match_length(text, "\u200b");
        size_t kept = dropped > 0 ? 0 : 1 + strcspn(text + 1, first_bytes);
        if (space > 0)
            *to++ = ' ';
        memmove(to, text, kept);
        to += kept;
        text += dropped + kept;
    }
    *to = '\0';
}

static void read_next_line(FILE *stream, char *restrict text, text_line *line)
{
    size_t length = 0;
    int c = 0;
    while ((c = getc_unlocked(stream)) >= ' ' || (c != EOF && c != '\n' && c != '\r')) {
        if (length < MAX_LINE_BYTES)
            text[length] = (char)(c >= ' ' || c == '\033' ? c : ' ');
        length++;
    }
    *line = (text_line){text, line->number + 1, c == EOF, length > MAX_LINE_BYTES, ""};
    text[line->too_long ? 0 : length] = '\0';
    if (c == '\r' && (c = getc_unlocked(stream)) != '\n')
        ungetc(c, stream);
}

/* Moves `line` on to the next that is not blank, and returns whether there is one. */
static bool read_filled_line(FILE *stream, char *text, text_line *line)
{
    while (!line->unterminated) {
        read_next_line(stream, text, line);
        strip_formatting(text);
        if (line->too_long || text[strspn(text, " ")] != '\0')
            return true;
    }
    return false;
}

bool read_lines(FILE *stream, line_visitor *visit, void *context)
{
    char *texts[] = {must_have(malloc(MAX_LINE_BYTES + 1)), must_have(malloc(MAX_LINE_BYTES + 1))};
    text_line ahead = {0};
    bool goes_on = read_filled_line(stream, texts[0], &ahead);
    for (int spare = 1; goes_on; spare = 1 - spare) {
        text_line line = ahead;
        goes_on = read_filled_line(stream, texts[spare], &ahead);
        line.next = goes_on ? ahead.text : "";
        goes_on &= visit(&line, context);
    }
    free(texts[0]);
    free(texts[1]);
    return ferror(stream) == 0;
}

/* Whether `part` is near the start of the next line, or is split between the two lines. */
static bool ends_on_next_line(const text_line *line, word part)
{
    char wanted[32];
    word_copy(part, wanted, sizeof wanted);
    size_t length = strlen(line->text);
    const char *tail = line->text + length - MIN(length, part.length - 1);
    char joined[256];
    snprintf(joined, sizeof joined, "%s%s", tail, line->next);
    return contains(joined, wanted);
}

bool header_is_wrapped(const text_line *line, const char *tool_text, const char *endings)
{
    char first_heading[32];
    word_copy(next_word(&tool_text), first_heading, sizeof first_heading);
    if (contains(line->next, first_heading)) /* the next line is a header of its own */
        return false;
    for (word ending = next_word(&endings); ending.length > 0; ending = next_word(&endings))
        if (ends_on_next_line(line, ending))
            return true;
    return false;
}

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

typedef struct format_scan {
    input_file *input;
    const text_format *const *formats;
    void **states;
    size_t count;
    void *target;
    size_t current; /* the index of the format that took the latest line */
    bool recognised;
} format_scan;

static bool offer_line(const text_line *line, void *context)
{
    format_scan *scan = context;
    if (line->too_long) {
        input_warn(scan->input, line->number, "skipped a line longer than the limit of 1 MiB");
        return true;
    }
    size_t index = scan->current;
    do {
        scan->input->line = line->number;
        if (scan->formats[index]->read_line(scan->states[index], line, scan->target)) {
            scan->current = index;
            scan->recognised = true;
            break;
        }
        index = index + 1 < scan->count ? index + 1 : 0;
    } while (index != scan->current);
    return !scan->input->failed;
}

const text_format *formats_read(input_file *input, const text_format *const *formats, size_t count,
                                void *target)
{
    format_scan scan = {input, formats, allocate(count, sizeof(void *)), count, .target = target};
    for (size_t i = 0; i < count; i++)
        scan.states[i] = allocate(1, formats[i]->state_bytes);
    rewind(input->stream);
    if (!read_lines(input->stream, offer_line, &scan))
        input_fail(input, 0, "%s", strerror(errno));
    for (size_t i = 0; i < count; i++) {
        if (formats[i]->finish != NULL)
            formats[i]->finish(scan.states[i], target);
        free(scan.states[i]);
    }
    free(scan.states);
    return scan.recognised ? formats[scan.current] : NULL;
}
