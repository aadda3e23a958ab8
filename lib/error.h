/* Writing the message of a model_error. Every function here returns false, and writes nothing if
 * `error` is NULL. The library hides these names, so measure/ compiles this module again. */
#ifndef LIB_ERROR_H
#define LIB_ERROR_H

#include <flitwise/model.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

bool error_set(model_error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_append(model_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Puts context, such as a file and line, before the message, unless the two would not fit. */
bool error_prefix(model_error *error, const char *format, ...) PRINTF_LIKE(2);

/* An expression that sets the message and has the value `status`. */
#define FAIL(error, status, ...) (error_set(error, __VA_ARGS__), status)

#define FAIL_NO_MEMORY(error) FAIL(error, MODEL_ERROR_MEMORY, "out of memory")

#endif
