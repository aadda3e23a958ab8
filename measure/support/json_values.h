/* Building and reading Jansson values. */
#ifndef MEASURE_JSON_VALUES_H
#define MEASURE_JSON_VALUES_H

#include "measure/support/errors.h"

#include <jansson.h>

/* Significant digits in CSV and JSON. */
enum {
    OUTPUT_DIGITS = 12
};

/* A number, or null for NaN and infinity, which JSON cannot hold. For json_pack()'s "o". */
json_t *json_number_or_null(double value);

/* A string, in which bytes that are not UTF-8, as in some file names, become '?'. */
json_t *json_text(const char *text);

/* These set an object's member. NULL text, NaN and infinity become null. */
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_number(json_t *object, const char *key, double value);
void json_put_integer(json_t *object, const char *key, json_int_t value);
PRINTF_LIKE(3) void json_put_formatted(json_t *object, const char *key, const char *format, ...);

/* Appends an empty object, which the array owns. */
json_t *json_add_row(json_t *rows);

/* An object's member; "" or 0 if it is missing. */
const char *json_text_at(const json_t *object, const char *key);
double json_number_at(const json_t *object, const char *key);
json_int_t json_int_at(const json_t *object, const char *key);

/* Prints a whole document, and a newline. */
void json_print(FILE *out, const json_t *document);

#endif
