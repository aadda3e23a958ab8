/* Checks a caller's query, job or layout against its rows in fields.h. The checks are inline, so
 * that on a row that is known at compile time they shrink to a comparison. */
#ifndef LIB_FIELD_CHECK_H
#define LIB_FIELD_CHECK_H

#include "fields.h"

static inline bool number_is_valid(const input_field *field, double value)
{
    return (value == 0 && !field->is_required) ||
           (value >= field->minimum && value <= field->maximum);
}

static inline bool count_is_valid(const input_field *field, int value)
{
    return (value == 0 && !field->is_required) ||
           (value >= (int)field->minimum && value <= (int)field->maximum);
}

/* `record` is the struct that the field belongs to. */
static inline bool field_is_valid(const input_field *field, const void *record)
{
    const void *value = (const char *)record + field->offset;
    const int *integer = value;
    switch (field->kind) {
    case INPUT_WORD:
        return !*integer || model_word(field->vocabulary, *integer);
    case INPUT_COUNT:
    case INPUT_RANK:
    case INPUT_AXES:
        return count_is_valid(field, *integer);
    case INPUT_SLICE:
        return count_is_valid(field, integer[0]) && count_is_valid(field, integer[1]) &&
               count_is_valid(field, integer[2]);
    case INPUT_MEMORY:
    case INPUT_RATIO:
    case INPUT_TIME:
        return number_is_valid(field, *(const double *)value);
    case INPUT_BYTES: /* a prepared group has no size, so this is checked where it is used */
    case INPUT_SWITCH:
    case INPUT_TEXT:
        break;
    }
    return true;
}

/* Fails at the first of `fields` that is not valid in `record`, and says what its range is. */
model_status fields_check(const input_field *fields, const void *record, model_error *error);

#endif
