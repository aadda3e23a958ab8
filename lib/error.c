#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Truncation can cut a UTF-8 character in two. */
static void drop_cut_character(model_error *error)
{
    size_t length = strlen(error->message);
    if (length + 1 < sizeof error->message)
        return;
    while (length > 0 && (unsigned char)error->message[length - 1] >= 0x80)
        error->message[--length] = '\0';
}

__attribute__((format(printf, 3, 0))) static void write_at(model_error *error, size_t offset,
                                                           const char *format, va_list arguments)
{
    (void)vsnprintf(error->message + offset, sizeof error->message - offset, format, arguments);
    drop_cut_character(error);
}

void error_set(model_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (error)
        write_at(error, 0, format, arguments);
    va_end(arguments);
}

void error_append(model_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (error)
        write_at(error, strlen(error->message), format, arguments);
    va_end(arguments);
}

void error_prepend(model_error *error, const char *format, ...)
{
    if (!error)
        return;
    model_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    write_at(error, 0, format, arguments);
    va_end(arguments);
    error_append(error, "%s", cause.message);
}

const char *model_status_message(model_status status)
{
    static const char *const messages[] = {
        [MODEL_OK] = "no error",
        [MODEL_ERROR_ARGUMENT] = "an argument is missing or out of range",
        [MODEL_ERROR_NOT_FOUND] = "no such name or file",
        [MODEL_ERROR_DESCRIPTION] = "the system's description is wrong",
        [MODEL_ERROR_PLACEMENT] = "the group does not fit the system",
        [MODEL_ERROR_UNSUPPORTED] = "the system cannot run that algorithm or protocol here",
        [MODEL_ERROR_MEMORY] = "out of memory",
    };
    return (unsigned)status <= MODEL_ERROR_MEMORY ? messages[status] : "unknown status";
}

const char *model_version(void)
{
    return MODEL_VERSION;
}
