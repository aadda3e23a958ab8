#include "settings.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

text_buffer text_buffer_in(char *text, size_t capacity_bytes)
{
    if (text && capacity_bytes)
        text[0] = '\0';
    return (text_buffer){text, text ? capacity_bytes : 0, 0};
}

void put(text_buffer *out, const char *format, ...)
{
    size_t room = out->length < out->capacity_bytes ? out->capacity_bytes - out->length : 0;
    va_list arguments;
    va_start(arguments, format);
    out->length +=
        (size_t)vsnprintf(room ? out->text + out->length : NULL, room, format, arguments);
    va_end(arguments);
}

/* Appends a number with a decimal point, whatever the locale. It is rounded up at the ninth
 * decimal, so that a framework which multiplies it and truncates gets the whole number meant. */
static void put_ratio(text_buffer *out, double value)
{
    long long units = (long long)ceil(value * 1e9 - 1e-3);
    int decimals = 9;
    long long scale = 1000000000;
    for (; decimals > 1 && units % 10 == 0; decimals--, scale /= 10)
        units /= 10;
    put(out, "%lld.%0*lld", units / scale, decimals, units % scale);
}

void put_settings(text_buffer *out, const char *separator, const setting *settings, size_t count)
{
    for (const setting *row = settings; row < settings + count; row++) {
        const char *text = row->text;
        if (!row->applies || !*text)
            continue;
        put(out, "%s", out->length ? separator : "");
        for (const char *hole; (hole = strstr(text, "{}")); text = hole + 2) {
            put(out, "%.*s", (int)(hole - text), text);
            if (row->is_ratio)
                put_ratio(out, row->number);
            else
                put(out, "%lld", llround(row->number));
        }
        put(out, "%s", text);
    }
}

const char *applying_note(const setting *notes, size_t count, size_t which)
{
    for (size_t i = 0; i < count; i++)
        if (notes[i].applies && which-- == 0)
            return notes[i].text;
    return NULL;
}
