/* Writing a model_error. Every function here accepts a NULL one. */
#ifndef LIB_ERROR_H
#define LIB_ERROR_H

#include <flitwise/model.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_set(model_error *error, const char *format, ...) PRINTF_LIKE(2);
void error_append(model_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Does nothing if that would push the cause off the end. */
void error_prepend(model_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Sets the message and yields the status. */
#define FAIL(error, status, ...) (error_set(error, __VA_ARGS__), status)

#define FAIL_NO_MEMORY(error) FAIL(error, MODEL_ERROR_MEMORY, "out of memory")

#endif
