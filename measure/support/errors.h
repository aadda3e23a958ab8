/* Errors and warnings. Nothing in measure/ prints. A function that can meet bad input returns false
 * and puts the cause in a model_error. Any other message goes to the program's notice handler. */
#ifndef MEASURE_ERRORS_H
#define MEASURE_ERRORS_H

#include "lib/error.h"

#include <stdarg.h>
#include <stdio.h>

/* In a function whose last named parameter is `format`, formats its arguments into `buffer`. */
#define FORMAT_INTO(buffer, size, format)                                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(buffer, size, format, arguments);                                                \
        va_end(arguments);                                                                         \
    } while (0)

enum {
    MAX_NOTICE_BYTES = 2 * sizeof(model_error)
};

typedef enum notice_level {
    NOTICE_WARNING,
    NOTICE_ERROR, /* one of several bad files; the call goes on to the others, and then fails */
    NOTICE_FATAL  /* memory has run out; the process aborts if the handler returns */
} notice_level;

typedef void notice_handler(notice_level level, const char *message);

/* Sets the process's handler. Call it before any thread starts. Without one, notices are lost. */
void notice_handler_set(notice_handler *handler);

void notify(notice_level level, const char *message);
PRINTF_LIKE(1) void warn_user(const char *format, ...);

/* Sets "unknown KIND 'text'", with the nearest of `words` or else all of them. Returns false. */
bool error_unknown_word(model_error *error, const char *kind, const char *text,
                        const char *const *words, size_t count);

#endif
