#include "report/html.h"

#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "measure/support/words.h"

#include <stdlib.h>
#include <string.h>

void html_part(FILE *out, const char *start, const char *end)
{
    for (const char *c = start; c < end; c++) {
        if (strchr("&<>\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            putc((unsigned char)*c < ' ' ? ' ' : *c, out);
    }
}

void html_text(FILE *out, const char *text)
{
    html_part(out, text, text + strlen(text));
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text; text++)
        if (starts_character(*text) && count-- == 0)
            break;
    return text;
}

void html_short_text(FILE *out, const char *text, size_t limit)
{
    size_t count = character_count(text, strlen(text));
    if (count > limit) {
        size_t head = limit / 3;
        html_part(out, text, skip_characters(text, head));
        fputs("&#8230;", out);
        text = skip_characters(text, count - (limit - head - 1));
    }
    html_text(out, text);
}

void html_element_of_list(FILE *out, const char *tag, const char *format, va_list arguments)
{
    char *text = NULL;
    size_t length = 0;
    FILE *draft = must_have(open_memstream(&text, &length));
    vfprintf(draft, format, arguments);
    fclose(draft);
    fprintf(out, "<%s>", tag);
    json_t *utf8 = json_text(must_have(text));
    html_text(out, json_string_value(utf8));
    json_decref(utf8);
    fprintf(out, "</%s>", tag);
    free(text);
}

void html_element(FILE *out, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    html_element_of_list(out, tag, format, arguments);
    va_end(arguments);
    putc('\n', out);
}
