/* Writing a layout as the flags or the settings of a framework or an engine. */
#ifndef LIB_EXPORT_SETTINGS_H
#define LIB_EXPORT_SETTINGS_H

#include "error.h"
#include "models/training/step.h"

#include <string.h>

typedef struct text_buffer {
    char *text;
    size_t capacity_bytes;
    size_t length; /* as with snprintf(), this counts what did not fit too */
} text_buffer;

/* A row of a table of flags, or of notes. It may leave out its last members. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows read best in this order
typedef struct setting {
    bool applies;
    const char *text; /* each {} in it stands for the number */
    double number;
    bool is_ratio; /* the number is written with a decimal point */
} setting;

typedef struct exporter {
    void (*put_layout)(text_buffer *out, const training_job *job, const model_layout *layout);
    /* Returns NAME=VALUE pairs with spaces between them. NULL if the framework needs none. */
    const char *(*environment)(const training_job *job, const model_layout *layout);
    /* Note number `which` on what the settings miss, counting from 0; NULL past the last. */
    const char *(*note)(const training_job *job, const model_layout *layout, size_t which);
} exporter;

extern const exporter megatron_exporter;
extern const exporter torchtitan_exporter;
extern const exporter maxtext_exporter;

#define USUAL_ORDER "tp-cp-ep-dp-pp"

/* Starts an empty text in a caller's buffer, which may be NULL. */
text_buffer text_buffer_in(char *text, size_t capacity_bytes);

void put(text_buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* Appends the settings that apply and are not empty, with the separator between them. */
void put_settings(text_buffer *out, const char *separator, const setting *settings, size_t count);

/* The text of number `which` of the rows that apply; NULL past the last. */
const char *applying_note(const setting *notes, size_t count, size_t which);

#endif
