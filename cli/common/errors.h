/* Exit statuses and messages. A function that can meet bad input returns false and puts the cause
 * in a model_error; the command prints it with complain(). */
#ifndef FLITWISE_CLI_ERRORS_H
#define FLITWISE_CLI_ERRORS_H

#include <flitwise/model.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum {
    STATUS_OK = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_BAD_INPUT = 2
};

/* Names the program in later messages. */
void errors_set_program(const char *name);

/* Prints "program: message" on standard error. Returns STATUS_BAD_INPUT. */
PRINTF_LIKE(1) int complain(const char *format, ...);

/* Prints "program: warning: message" on standard error. */
PRINTF_LIKE(1) void warn_user(const char *format, ...);

/* These set a message, or add to its start or its end. All return false. */
PRINTF_LIKE(2) bool error_set(model_error *error, const char *format, ...);
PRINTF_LIKE(2) bool error_prefix(model_error *error, const char *format, ...);
PRINTF_LIKE(2) bool error_append(model_error *error, const char *format, ...);

/* Sets "unknown KIND 'text'", with the nearest of `words` or else all of them. Returns false. */
bool error_unknown_word(model_error *error, const char *kind, const char *text,
                        const char *const *words, size_t count);

#endif
