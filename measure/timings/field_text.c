#include "measure/timings/field_text.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/words.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char axis_letters[] = "xyz";

static bool parse_slice(const char *text, int slice[MODEL_MAX_AXES], model_error *error)
{
    const char *rest = text;
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++) {
        char *end = NULL;
        long chips = strtol(rest, &end, 10);
        if (chips < 1 || chips > MODEL_MAX_RANKS)
            break;
        slice[axis] = (int)chips;
        rest = end + strspn(end, " ");
        if (!*rest)
            return true;
        if (strncmp(rest, "\u00d7", 2) == 0)
            rest += 2;
        else if (strchr("xX*,", *rest))
            rest++;
    }
    return error_set(error, "'%.80s' is not a shape such as 4x4x8 or 16x16", text);
}

static bool parse_axes(const char *text, unsigned *axes, model_error *error)
{
    *axes = 0;
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++)
        if (strchr(text, axis_letters[axis]) || strchr(text, toupper(axis_letters[axis])))
            *axes |= 1U << axis;
    bool has_other_text = text[strspn(text, "xyzXYZ, ")] != '\0';
    return (*axes && !has_other_text) ||
           error_set(error, "'%.80s' is not a set of axes such as x or xz", text);
}

static bool parse_switch(const char *text, bool *value, model_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    int index = 0;
    if (!parse_choice("value", text, words, COUNT_OF(words), &index, error))
        return false;
    *value = index % 2;
    return true;
}

/* A limit on memory without a unit is nearly always meant in GiB, so a tiny one is refused. */
static bool parse_memory(const char *text, double *memory_bytes, model_error *error)
{
    int64_t bytes = 0;
    if (!parse_bytes(text, &bytes, error))
        return false;
    *memory_bytes = (double)bytes;
    return bytes >= 1 << 20 ||
           error_set(error, "'%.80s' is under 1 MiB; give a unit, as in 72GiB", text);
}

/* "128k" is 131072. Only `seq` takes M too: a batch of "4M" would be meant in tokens. */
static bool parse_count(const input_field *field, const char *text, int *count, model_error *error)
{
    size_t length = strlen(text);
    int suffix = length ? toupper((unsigned char)text[length - 1]) : 0;
    char size[32];
    if (length < sizeof size &&
        (suffix == 'K' || (suffix == 'M' && strcmp(field->name, "seq") == 0))) {
        double number = 0;
        snprintf(size, sizeof size, "%.*s%c", (int)length - 1, text, suffix);
        if (model_parse_quantity(MODEL_QUANTITY_BYTES, size, &number, NULL) == MODEL_OK &&
            number == floor(number) && number >= field->minimum && number <= field->maximum) {
            *count = (int)number;
            return true;
        }
    }
    return parse_integer(text, (int)field->minimum, (int)field->maximum, count, error);
}

static bool parse_positive(const char *text, double *value, model_error *error)
{
    if (model_parse_quantity(MODEL_QUANTITY_NUMBER, text, value, error) != MODEL_OK)
        return false;
    return *value > 0 || error_set(error, "'%.80s' must be above zero", text);
}

/* In the field's unit, unless the text has a unit of its own. */
static bool parse_time(const input_field *field, const char *text, double *time_s,
                       model_error *error)
{
    const double min_time_s = 1e-12;
    const double max_time_s = 1e9;
    if (*text && tolower((unsigned char)text[strlen(text) - 1]) == 's') {
        if (model_parse_quantity(MODEL_QUANTITY_TIME, text, time_s, error) != MODEL_OK)
            return false;
    } else if (strpbrk(text, "%/")) {
        return error_set(error, "'%.80s' is not a time", text);
    } else {
        if (!parse_positive(text, time_s, error))
            return false;
        *time_s /= round(1 / field->unit_s);
    }
    return (*time_s >= min_time_s && *time_s <= max_time_s) ||
           error_set(error, "'%.80s' is not a time from 1 ps to 10^9 s", text);
}

/* As the sizes of data sets are written: K, M, B or G, and T are powers of 1000. */
static bool parse_with_suffix(const char *text, double *value, model_error *error)
{
    static const char suffixes[] = "KMBGT";
    static const double scales[] = {1e3, 1e6, 1e9, 1e9, 1e12};
    char *end = NULL;
    *value = strtod(text, &end);
    end += strspn(end, " ");
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (suffix)
        *value *= scales[suffix - suffixes];
    return (*value > 0 && isfinite(*value) && !end[suffix != NULL]) ||
           error_set(error, "'%.80s' is not a number such as 300B, 15T or 1.5e13", text);
}

static bool parse_ratio(const input_field *field, const char *text, double *value,
                        model_error *error)
{
    if (field->takes_suffix)
        return parse_with_suffix(text, value, error);
    if (field->unit_s > 0)
        return parse_time(field, text, value, error);
    if (field->minimum > 0)
        return parse_positive(text, value, error);
    return model_parse_quantity(MODEL_QUANTITY_NUMBER, text, value, error) == MODEL_OK;
}

bool field_is_number(const input_field *field)
{
    return field->kind == INPUT_COUNT || field->kind == INPUT_RANK || field->kind == INPUT_BYTES ||
           field->kind == INPUT_MEMORY || field->kind == INPUT_RATIO;
}

bool field_parse(const input_field *field, const char *text, void *record, model_error *error)
{
    void *target = (char *)record + field->offset;
    switch (field->kind) {
    case INPUT_WORD:
        if (field->words)
            return parse_choice(field->name, text, field->words, (size_t)field->maximum + 1, target,
                                error);
        return model_parse_word(field->vocabulary, text, target, error) == MODEL_OK;
    case INPUT_COUNT:
        return parse_count(field, text, target, error);
    case INPUT_RANK:
        return parse_integer(text, (int)field->minimum, (int)field->maximum, target, error);
    case INPUT_BYTES:
        return parse_bytes(text, target, error);
    case INPUT_MEMORY:
        return parse_memory(text, target, error);
    case INPUT_RATIO:
        return parse_ratio(field, text, target, error);
    case INPUT_TIME:
        return model_parse_quantity(MODEL_QUANTITY_TIME, text, target, error) == MODEL_OK &&
               (*(double *)target > 0 || error_set(error, "'%.80s' is not above 0", text));
    case INPUT_SLICE:
        return parse_slice(text, target, error);
    case INPUT_AXES:
        return parse_axes(text, target, error);
    case INPUT_SWITCH:
        return parse_switch(text, target, error);
    case INPUT_TEXT:
        *(const char **)target = text;
        break;
    }
    return true;
}

static void format_slice(const int slice[MODEL_MAX_AXES], char *text)
{
    size_t used = 0;
    for (int axis = 0; axis < MODEL_MAX_AXES && slice[axis]; axis++)
        used += (size_t)snprintf(text + used, FIELD_TEXT_BYTES - used, "%s%d", axis ? "x" : "",
                                 slice[axis]);
}

static void format_axes(unsigned axes, char *text)
{
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++)
        if (axes & (1U << axis))
            *text++ = axis_letters[axis];
    *text = '\0';
}

const char *field_text(const input_field *field, const void *record)
{
    const char *text = *(const char *const *)((const char *)record + field->offset);
    return text ? text : "";
}

const char *field_format(const input_field *field, const void *record,
                         char buffer[FIELD_TEXT_BYTES])
{
    const void *source = (const char *)record + field->offset;
    const int *integer = source;
    const model_query *query = record; /* used only for INPUT_RANK, which only a query has */
    buffer[0] = '\0';
    switch (field->kind) {
    case INPUT_WORD:
        if (field->words)
            return field->words[*integer];
        return *integer || field->is_required ? model_word(field->vocabulary, *integer) : "";
    case INPUT_COUNT:
    case INPUT_RANK:
        if (*integer || (field->kind == INPUT_RANK && (query->source || query->destination)))
            format_fixed((uint64_t)*integer, 0, buffer);
        break;
    case INPUT_BYTES:
        format_fixed(*(const uint64_t *)source, 0, buffer);
        break;
    case INPUT_MEMORY:
    case INPUT_RATIO:
    case INPUT_TIME:
        if (*(const double *)source != 0)
            snprintf(buffer, FIELD_TEXT_BYTES, "%.10g",
                     *(const double *)source / (field->unit_s > 0 ? field->unit_s : 1));
        break;
    case INPUT_SLICE:
        format_slice(source, buffer);
        break;
    case INPUT_AXES:
        format_axes(*(const unsigned *)source, buffer);
        break;
    case INPUT_SWITCH:
        return *(const bool *)source ? "true" : "";
    case INPUT_TEXT:
        return field_text(field, record);
    }
    return buffer;
}
