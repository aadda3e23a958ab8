/* Reading and writing one field of a system_description. `section` is the struct that holds it. */
#ifndef LIB_DATABASE_FIELD_VALUE_H
#define LIB_DATABASE_FIELD_VALUE_H

#include "schema.h"

/* "s", "B", "B/s", "FLOP/s" or "". */
const char *field_unit(const field *spec);

/* NaN unless the field is numeric. */
double field_number(const field *spec, const void *section);

/* The same, but a flag or a word reads as its index, and a list of words as its bits. Setting it
 * checks no range. A shape, a matrix and a text read as NaN, and cannot be set so. */
double field_raw(const field *spec, const void *section);
void field_set_raw(const field *spec, void *section, double value);

/* The word for a flag or a choice; "" for any other field. */
const char *field_word(const field *spec, const void *section);

/* Gives the field its default. */
void field_reset(const field *spec, void *section);

model_status field_parse_number(const field *spec, const char *text, double *value,
                                model_error *error);

/* These two refuse a value of the wrong type or out of the field's range. */
model_status field_set_number(const field *spec, void *section, double value, model_error *error);
model_status field_set_text(const field *spec, void *section, const char *text, model_error *error);

#endif
