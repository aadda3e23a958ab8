#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The length of the UTF-8 character that starts here; 0 if none does. */
static size_t character_bytes(const unsigned char *text)
{
    if (*text < 0x80)
        return 1;
    if (*text < 0xc2 || *text > 0xf4)
        return 0;
    size_t length = 2U + (*text >= 0xe0) + (*text >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if (text[i] >> 6 != 2)
            return 0;
    return length;
}

/* Messages quote only the start of a long text, which can cut a UTF-8 character in two. */
static void replace_broken_characters(char *text)
{
    for (; *text; text += character_bytes((unsigned char *)text))
        if (!character_bytes((unsigned char *)text))
            *text = '?';
}

__attribute__((format(printf, 3, 0))) static void write_at(model_error *error, size_t offset,
                                                           const char *format, va_list arguments)
{
    (void)vsnprintf(error->message + offset, sizeof error->message - offset, format, arguments);
    replace_broken_characters(error->message + offset);
}

bool error_set(model_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (error)
        write_at(error, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool error_append(model_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (error)
        write_at(error, strlen(error->message), format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(model_error *error, const char *format, ...)
{
    if (!error)
        return false;
    model_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    write_at(error, 0, format, arguments);
    va_end(arguments);
    if (strlen(error->message) + strlen(cause.message) < sizeof error->message)
        error_append(error, "%s", cause.message);
    else
        *error = cause;
    return false;
}
