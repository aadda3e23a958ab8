#include "measure/text/line_reader.h"

#include "measure/support/allocate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES (1 << 16)

typedef struct line_reader {
    line_visitor *visit;
    void *context;
    text_line line;
    size_t length;
    bool after_carriage_return;
    bool stopped;
    char block[BLOCK_BYTES];
    char text[LINE_MAX_BYTES + 1];
} line_reader;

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
    size_t at = escaped ? 1 : match_length(text, "^[") + match_length(text, "\xEF\xBF\xBD");
    if (escaped && text[1] == '(' && text[2] != '\0')
        return 3;
    if (text[at] != '[')
        return 0;
    size_t parameters = strspn(text + at + 1, "0123456789;?");
    unsigned char last = (unsigned char)text[at + 1 + parameters];
    bool is_code = escaped ? isalpha(last) != 0 : last == 'm' && parameters > 0;
    return is_code ? at + parameters + 2 : 0;
}

/* The length of a leading byte order mark, zero-width space or colour code; 0 if there is none. */
static size_t invisible_length(const char *text)
{
    size_t marks = match_length(text, "\xEF\xBB\xBF") + match_length(text, "\xE2\x80\x8B");
    return marks > 0 ? marks : colour_code_length(text);
}

/* The length of a leading U+00A0 or U+202F; 0 if there is none. */
static size_t no_break_space_length(const char *text)
{
    return match_length(text, "\xC2\xA0") + match_length(text, "\xE2\x80\xAF");
}

static void strip_formatting(char *text)
{
    static const char special[] = "\033[^\xC2\xE2\xEF";
    char *to = text;
    for (const char *from = text; *from != '\0';) {
        size_t plain = strcspn(from, special);
        memmove(to, from, plain);
        to += plain;
        from += plain;
        if (*from == '\0')
            break;
        size_t invisible = invisible_length(from);
        size_t space = no_break_space_length(from);
        if (space > 0)
            *to++ = ' ';
        else if (invisible == 0)
            *to++ = *from++;
        from += invisible + space;
    }
    *to = '\0';
}

static void end_line(line_reader *reader)
{
    reader->line.number++;
    if (reader->length > 0) {
        reader->text[reader->line.too_long ? 0 : reader->length] = '\0';
        strip_formatting(reader->text);
        if (reader->line.too_long || reader->text[strspn(reader->text, " ")] != '\0')
            reader->stopped = !reader->visit(&reader->line, reader->context);
    }
    reader->length = 0;
    reader->line.too_long = false;
}

static void append(line_reader *reader, const char *bytes, size_t count)
{
    if (count > LINE_MAX_BYTES - reader->length) {
        reader->line.too_long = true;
        count = LINE_MAX_BYTES - reader->length;
    }
    memcpy(reader->text + reader->length, bytes, count);
    reader->length += count;
    reader->after_carriage_return &= count == 0;
}

static void read_control_character(line_reader *reader, char control)
{
    bool is_lf_of_crlf = control == '\n' && reader->after_carriage_return;
    if (control != '\n' && control != '\r')
        append(reader, control == '\033' ? "\033" : " ", 1);
    else if (!is_lf_of_crlf)
        end_line(reader);
    reader->after_carriage_return = control == '\r';
}

static void read_block(line_reader *reader, size_t count)
{
    for (size_t at = 0; at < count && !reader->stopped; at++) {
        size_t start = at;
        while (at < count && (unsigned char)reader->block[at] >= ' ')
            at++;
        append(reader, reader->block + start, at - start);
        if (at < count)
            read_control_character(reader, reader->block[at]);
    }
}

bool read_lines(FILE *stream, line_visitor *visit, void *context)
{
    line_reader *reader = must_have(malloc(sizeof *reader));
    memset(reader, 0, offsetof(line_reader, block));
    reader->visit = visit;
    reader->context = context;
    reader->line.text = reader->text;

    size_t count = 0;
    while (!reader->stopped && (count = fread(reader->block, 1, BLOCK_BYTES, stream)) > 0)
        read_block(reader, count);
    reader->line.unterminated = true;
    if (!reader->stopped)
        end_line(reader);
    free(reader);
    return ferror(stream) == 0;
}
