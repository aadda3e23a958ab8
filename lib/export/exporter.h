/* What an exporter provides: a layout as one framework's settings, and notes on what they miss. */
#ifndef LIB_EXPORT_EXPORTER_H
#define LIB_EXPORT_EXPORTER_H

#include "error.h"
#include "models/arithmetic.h"
#include "models/training/stages.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct flag_writer {
    const training_job *job;
    const model_layout *layout;
    char *text;
    size_t capacity_bytes;
    size_t length; /* as with snprintf(), this counts what did not fit too */
} flag_writer;

typedef struct exporter {
    void (*write_settings)(flag_writer *out);
    /* Returns NAME=VALUE pairs with spaces between them. NULL if the framework needs none. */
    const char *(*environment)(const training_job *job, const model_layout *layout);
    /* Returns the layout's note number `which`, counting from 0; NULL past the last.  */
    const char *(*note)(const training_job *job, const model_layout *layout, size_t which);
} exporter;

extern const exporter megatron_exporter;
extern const exporter torchtitan_exporter;
extern const exporter maxtext_exporter;

#define USUAL_ORDER "tp-cp-ep-dp-pp"

typedef struct possible_note {
    bool applies;
    const char *text;
} possible_note;

static inline const char *applying_note(const possible_note *notes, size_t count, size_t which)
{
    for (size_t i = 0; i < count; i++)
        if (notes[i].applies && which-- == 0)
            return notes[i].text;
    return NULL;
}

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

/* Appends a number with a decimal point, whatever the locale. It is rounded up at the ninth
 * decimal, so that a framework which multiplies it and truncates gets the whole number meant. */
static inline void put_ratio(flag_writer *out, double value)
{
    long long units = (long long)ceil(value * 1e9 - 1e-3);
    int decimals = 9;
    long long scale = 1000000000;
    for (; decimals > 1 && units % 10 == 0; decimals--, scale /= 10)
        units /= 10;
    put(out, "%lld.%0*lld", units / scale, decimals, units % scale);
}

#endif
