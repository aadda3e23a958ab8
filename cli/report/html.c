#include "report/html.h"

#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "measure/support/words.h"

#include <stdlib.h>
#include <string.h>

void html_part(FILE *out, const char *start, const char *end)
{
    char *part = must_have(strndup(start, (size_t)(end - start)));
    json_t *utf8 = json_text(part); /* a file's name may not be valid UTF-8 */
    for (const char *c = json_string_value(utf8); *c; c++) {
        if (strchr("&<>\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            putc((unsigned char)*c < ' ' ? ' ' : *c, out);
    }
    json_decref(utf8);
    free(part);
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

void html_element(FILE *out, const char *tag, const char *format, ...)
{
    char *text = NULL;
    size_t length = 0;
    FILE *formatted = must_have(open_memstream(&text, &length));
    va_list arguments;
    va_start(arguments, format);
    vfprintf(formatted, format, arguments);
    va_end(arguments);
    fclose(formatted);
    fprintf(out, "<%s>", tag);
    html_text(out, must_have(text));
    fprintf(out, "</%s>\n", tag);
    free(text);
}
