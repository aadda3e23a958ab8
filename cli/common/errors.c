#include "errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *program_name = "flitwise";

void errors_set_program(const char *name)
{
    program_name = name;
}

/* Messages quote users' files, whose control characters must not reach a terminal. */
static void print_message(const char *label, char *message)
{
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    fflush(stdout);
    fprintf(stderr, "%s: %s%s\n", program_name, label, message);
}

#define FORMAT_INTO(buffer, size, format)                                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(buffer, size, format, arguments);                                                \
        va_end(arguments);                                                                         \
    } while (0)

int complain(const char *format, ...)
{
    char message[2 * sizeof(model_error)];
    FORMAT_INTO(message, sizeof message, format);
    print_message("", message);
    return STATUS_BAD_INPUT;
}

void warn_user(const char *format, ...)
{
    char message[2 * sizeof(model_error)];
    FORMAT_INTO(message, sizeof message, format);
    print_message("warning: ", message);
}

bool error_set(model_error *error, const char *format, ...)
{
    FORMAT_INTO(error->message, sizeof error->message, format);
    return false;
}

bool error_append(model_error *error, const char *format, ...)
{
    size_t used = strlen(error->message);
    FORMAT_INTO(error->message + used, sizeof error->message - used, format);
    return false;
}

bool error_prefix(model_error *error, const char *format, ...)
{
    model_error cause = *error;
    FORMAT_INTO(error->message, sizeof error->message, format);
    return error_append(error, "%s", cause.message);
}

bool error_unknown_word(model_error *error, const char *kind, const char *text,
                        const char *const *words, size_t count)
{
    error_set(error, "unknown %s '%.80s'", kind, text);
    const char *nearest = model_nearest_word(text, words, count);
    if (nearest)
        return error_append(error, "; did you mean '%s'?", nearest);
    const char *joint = "; choose from ";
    for (size_t i = 0; i < count; i++) {
        if (words[i][0]) {
            error_append(error, "%s%s", joint, words[i]);
            joint = ", ";
        }
    }
    return false;
}
