/* What an exporter provides: a layout as one framework's flags, and notes on what they miss. */
#ifndef LIB_EXPORT_EXPORTER_H
#define LIB_EXPORT_EXPORTER_H

#include "error.h"
#include "models/training/job.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct flag_writer {
    const training_job *job;
    const model_layout *layout;
    char *text;
    size_t capacity_bytes;
    size_t length; /* as with snprintf(), this counts what did not fit too */
} flag_writer;

typedef struct exporter {
    void (*write_flags)(flag_writer *out);
    /* Returns the layout's note number `which`, counting from 0; NULL past the last.  */
    const char *(*note)(const training_job *job, const model_layout *layout, size_t which);
} exporter;

extern const exporter megatron_exporter;

/* Appends formatted text to the flags. */
PRINTF_LIKE(2) static inline void put(flag_writer *out, const char *format, ...)
{
    size_t room = out->length < out->capacity_bytes ? out->capacity_bytes - out->length : 0;
    va_list arguments;
    va_start(arguments, format);
    out->length +=
        (size_t)vsnprintf(room ? out->text + out->length : NULL, room, format, arguments);
    va_end(arguments);
}

#endif
