/* Parses and formats one field of a query, a job or a layout, for flags and CSV cells. */
#ifndef FLITWISE_MEASURE_FIELD_TEXT_H
#define FLITWISE_MEASURE_FIELD_TEXT_H

#include "lib/fields.h"

enum {
    FIELD_TEXT_BYTES = 48
};

bool field_is_number(const input_field *field);

/* Sets the field in `record`, the struct that it belongs to. A text field points into `text`. */
bool field_parse(const input_field *field, const char *text, void *record, model_error *error);

/* The value of an INPUT_TEXT field; "" for NULL. */
const char *field_text(const input_field *field, const void *record);

/* The field as text that field_parse() reads; "" if it is optional and 0. May use `buffer`. */
const char *field_format(const input_field *field, const void *record,
                         char buffer[FIELD_TEXT_BYTES]);

#endif
