#include "field_value.h"

#include "error.h"
#include "models/fabric/graph.h"
#include "models/fabric/link.h"
#include "models/fabric/torus.h"
#include "spelling.h"

#include <math.h>
#include <string.h>

/* Pairs of false and true, so a word's value is its index modulo 2. */
static const char *const flag_words[] = {"off", "on", "false", "true", "no", "yes", "0", "1", NULL};

static void *address_of(const field *spec, const void *section)
{
    return (char *)section + spec->offset;
}

const char *field_unit(const field *spec)
{
    static const char *const units[] = {"", "B", "s", "B/s", "FLOP/s"}; /* by model_quantity */
    return units[spec->quantity];
}

static bool is_numeric(const field *spec)
{
    return spec->type == FIELD_NUMBER || spec->type == FIELD_LINK_RATE || spec->type == FIELD_COUNT;
}

double field_number(const field *spec, const void *section)
{
    if (spec->type == FIELD_LINK_RATE)
        return link_line_rate_bytes_per_s(section);
    if (spec->type == FIELD_COUNT)
        return *(const int *)address_of(spec, section);
    return is_numeric(spec) ? *(const double *)address_of(spec, section) : NAN;
}

static bool is_choice(const field *spec)
{
    return spec->type == FIELD_FLAG || spec->words;
}

double field_raw(const field *spec, const void *section)
{
    return is_choice(spec) ? *(const int *)address_of(spec, section) : field_number(spec, section);
}

void field_set_raw(const field *spec, void *section, double value)
{
    if (spec->type == FIELD_LINK_RATE) {
        link_description *link = section;
        link->signalling_bytes_per_s = value / (link->lanes * link->encoding);
    } else if (spec->type == FIELD_NUMBER) {
        *(double *)address_of(spec, section) = value;
    } else {
        *(int *)address_of(spec, section) = (int)value;
    }
}

const char *field_word(const field *spec, const void *section)
{
    if (spec->type != FIELD_FLAG && spec->type != FIELD_WORD)
        return "";
    int index = *(const int *)address_of(spec, section);
    return spec->type == FIELD_FLAG ? flag_words[index] : spec->words[index];
}

void field_reset(const field *spec, void *section)
{
    void *address = address_of(spec, section);
    if (spec->type == FIELD_NUMBER)
        *(double *)address = spec->fallback;
    else if (spec->type == FIELD_COUNT || spec->type == FIELD_FLAG || spec->words)
        *(int *)address = (int)spec->fallback;
    else if (spec->type == FIELD_SHAPE)
        memset(address, 0, MODEL_MAX_AXES * sizeof(int));
    else if (spec->type == FIELD_MATRIX)
        memset(address, 0, sizeof(link_matrix));
}

model_status field_parse_number(const field *spec, const char *text, double *value,
                                model_error *error)
{
    /* Oversubscription is written 2:1, and a PCIe slot's width x8. */
    char fraction[64];
    const char *colon = strchr(text, ':');
    if (spec->type == FIELD_NUMBER && spec->quantity == MODEL_QUANTITY_NUMBER && colon &&
        strlen(text) < sizeof fraction) {
        stpcpy(fraction, text);
        fraction[colon - text] = '/';
        text = fraction;
    } else if (spec->type == FIELD_COUNT && ascii_lower(text[0]) == 'x') {
        text++;
    } else if (strcmp(text, "0") == 0) { /* zero needs no unit */
        *value = 0;
        return MODEL_OK;
    }
    bool parsed = model_parse_quantity(spec->quantity, text, value, error) == MODEL_OK;
    return parsed ? MODEL_OK : MODEL_ERROR_DESCRIPTION;
}

/* Writes the decimal point itself, because printf's would follow the caller's locale. */
static void append_limit(model_error *error, double limit, const char *unit)
{
    int exponent = 0;
    for (; limit > 0 && fabs(limit - round(limit)) > 1e-9 * limit; exponent--)
        limit *= 10;
    if (exponent)
        error_append(error, "0.%0*lld", -exponent, llround(limit));
    else
        error_append(error, "%.0f", limit);
    error_append(error, "%s%s", *unit ? " " : "", unit);
}

static model_status check_range(const field *spec, double value, model_error *error)
{
    bool is_whole = spec->type == FIELD_COUNT || spec->quantity == MODEL_QUANTITY_BYTES;
    if (value >= spec->minimum && value <= spec->maximum)
        return is_whole && value != floor(value) && value < 1e9
                   ? REJECT(error, "must be a whole number")
                   : MODEL_OK;
    if (isnan(value))
        return REJECT(error, "is not a number");
    error_set(error, "must be at %s ", value < spec->minimum ? "least" : "most");
    append_limit(error, value < spec->minimum ? spec->minimum : spec->maximum, field_unit(spec));
    return MODEL_ERROR_DESCRIPTION;
}

model_status field_set_number(const field *spec, void *section, double value, model_error *error)
{
    if (!is_numeric(spec))
        return REJECT(error, "takes a text, not a number");
    model_status status = check_range(spec, value, error);
    if (status == MODEL_OK)
        field_set_raw(spec, section, value);
    return status;
}

/* Sets a flag, or one of several words. Words that start "off", "on" also take "yes", "false" and
 * so on. */
static model_status set_choice(const field *spec, int *choice, const char *text, model_error *error)
{
    int flag = find_word(text, flag_words, "value", spec->type == FIELD_FLAG ? error : NULL);
    bool takes_flag = spec->type == FIELD_FLAG || same_word(spec->words[0], "off");
    int found = takes_flag && flag >= 0    ? flag % 2
                : spec->type == FIELD_FLAG ? -1
                                           : find_word(text, spec->words, "value", error);
    if (found < 0)
        return MODEL_ERROR_DESCRIPTION;
    *choice = found;
    return MODEL_OK;
}

static model_status set_words(const field *spec, unsigned *bits, const char *text,
                              model_error *error)
{
    unsigned found = 0;
    for (char word[LIST_WORD_CAPACITY]; next_list_word(&text, word);) {
        int index = find_word(word, spec->words, "word", error);
        if (index < 0)
            return MODEL_ERROR_DESCRIPTION;
        found |= 1U << index;
    }
    *bits = found;
    return MODEL_OK;
}

/* Reads whole numbers, as far as digits and separators go. Returns how many, or -1 if there
 * are too many or one is above `largest`. */
static int read_counts(const char **text, const char *separators, int largest, int *counts,
                       int capacity)
{
    int found = 0;
    for (*text += strspn(*text, separators); **text >= '0' && **text <= '9'; found++) {
        int value = 0;
        for (; **text >= '0' && **text <= '9' && value <= largest; (*text)++)
            value = 10 * value + (**text - '0');
        if (found == capacity || value > largest)
            return -1;
        counts[found] = value;
        *text += strspn(*text, separators);
    }
    return found;
}

static model_status set_shape(int *shape, const char *text, model_error *error)
{
    int axes[MODEL_MAX_AXES] = {1, 1, 1};
    int count = read_counts(&text, "xX*;,[] \u00d7", TORUS_MAX_AXIS, axes, MODEL_MAX_AXES);
    if (count < 1 || *text || shape_chips(axes) < 2 || shape_chips(axes) > MODEL_MAX_RANKS)
        return REJECT(error, "must be one to three lengths of 1 to %d, such as 16x16",
                      TORUS_MAX_AXIS);
    shape_sort(axes, axes);
    memcpy(shape, axes, sizeof axes);
    return MODEL_OK;
}

static model_status check_matrix(const link_matrix *matrix, model_error *error)
{
    for (int from = 0; from < matrix->size; from++) {
        if (matrix->links[from][from])
            return REJECT(error, "links accelerator %d to itself; the diagonal must be 0", from);
        for (int to = 0; to < from; to++)
            if (matrix->links[from][to] != matrix->links[to][from])
                return REJECT(error, "is asymmetric: %d has %d links to %d, but %d has %d to %d",
                              to, matrix->links[to][from], from, from, matrix->links[from][to], to);
    }
    int unreachable = graph_unreachable_vertex(matrix);
    if (unreachable >= 0)
        return REJECT(error, "is disconnected: no path joins accelerators 0 and %d", unreachable);
    return MODEL_OK;
}

static model_status set_matrix(link_matrix *matrix, const char *text, model_error *error)
{
    *matrix = (link_matrix){0};
    int width = 0;
    for (; *(text += strspn(text, ";,[] \t\r\n")); matrix->size++) {
        int row[GRAPH_MAX_SIZE];
        int count = read_counts(&text, ", \t", 255, row, GRAPH_MAX_SIZE);
        if (count < 1 || matrix->size == GRAPH_MAX_SIZE)
            return REJECT(error, "must be up to %d rows of as many link counts, each from 0 to 255",
                          GRAPH_MAX_SIZE);
        if (matrix->size && count != width)
            return REJECT(error, "row %d has %d entries, but row 0 has %d", matrix->size, count,
                          width);
        width = count;
        for (int column = 0; column < count; column++)
            matrix->links[matrix->size][column] = (unsigned char)row[column];
    }
    if (matrix->size != width || width < 2)
        return REJECT(error, "must be square and at least 2 x 2, not %d x %d", matrix->size, width);
    return check_matrix(matrix, error);
}

model_status field_set_text(const field *spec, void *section, const char *text, model_error *error)
{
    if (!*text && spec->type != FIELD_TEXT)
        return REJECT(error, "has no value");
    void *address = address_of(spec, section);
    switch (spec->type) {
    case FIELD_FLAG:
    case FIELD_WORD:
        return set_choice(spec, address, text, error);
    case FIELD_WORDS:
        return set_words(spec, address, text, error);
    case FIELD_SHAPE:
        return set_shape(address, text, error);
    case FIELD_MATRIX:
        return set_matrix(address, text, error);
    case FIELD_TEXT:
    case FIELD_EXTENDS:
    case FIELD_FORMAT:
        return MODEL_OK; /* the description has no member for these */
    case FIELD_NUMBER:
    case FIELD_LINK_RATE:
    case FIELD_COUNT:
        break;
    }
    double value;
    model_status status = field_parse_number(spec, text, &value, error);
    return status == MODEL_OK ? field_set_number(spec, section, value, error) : status;
}
