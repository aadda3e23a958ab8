#include "schema.h"

#include "error.h"
#include "models/fabric/graph.h"
#include "models/fabric/link.h"
#include "models/fabric/torus.h"
#include "spelling.h"

#include <math.h>
#include <string.h>

static void *address_of(const field *spec, const void *section)
{
    return (char *)section + spec->offset;
}

static bool is_int(const field *spec)
{
    return spec->type == FIELD_COUNT || spec->words;
}

const char *field_unit(const field *spec)
{
    static const char *const units[] = {"", "B", "s", "B/s", "FLOP/s"}; /* by model_quantity */
    return units[spec->quantity];
}

double field_value(const field *spec, const void *section)
{
    if (spec->type == FIELD_LINK_RATE)
        return link_line_rate_bytes_per_s(section);
    if (spec->type == FIELD_NUMBER)
        return *(const double *)address_of(spec, section);
    return is_int(spec) ? *(const int *)address_of(spec, section) : (double)NAN;
}

void field_store(const field *spec, void *section, double value)
{
    link_description *link = section;
    if (spec->type == FIELD_LINK_RATE)
        link->signalling_bytes_per_s = value / (link->lanes * link->encoding);
    else if (spec->type == FIELD_NUMBER)
        *(double *)address_of(spec, section) = value;
    else if (is_int(spec))
        *(int *)address_of(spec, section) = (int)value;
}

void field_reset(const field *spec, void *section)
{
    if (spec->type == FIELD_SHAPE)
        memset(address_of(spec, section), 0, MODEL_MAX_AXES * sizeof(int));
    else if (spec->type == FIELD_MATRIX)
        memset(address_of(spec, section), 0, sizeof(link_matrix));
    else if (spec->type != FIELD_LINK_RATE)
        field_store(spec, section, spec->fallback);
}

bool field_parse_number(const field *spec, const char *text, double *value, model_error *error)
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
        return true;
    }
    return model_parse_quantity(spec->quantity, text, value, error) == MODEL_OK;
}

/* Writes the decimal point itself, because printf's would follow the caller's locale. */
static bool refuse_beyond(const char *end, double limit, const char *unit, model_error *error)
{
    int decimals = 0;
    for (; limit > 0 && fabs(limit - round(limit)) > 1e-9 * limit; decimals++)
        limit *= 10;
    return error_set(error, "must be at %s %s%0*.0f%s%s", end, decimals ? "0." : "", decimals,
                     limit, *unit ? " " : "", unit);
}

bool field_set_number(const field *spec, void *section, double value, model_error *error)
{
    if (spec->type != FIELD_NUMBER && spec->type != FIELD_LINK_RATE && spec->type != FIELD_COUNT)
        return error_set(error, "takes a text, not a number");
    if (isnan(value))
        return error_set(error, "is not a number");
    if (value < spec->minimum)
        return refuse_beyond("least", spec->minimum, field_unit(spec), error);
    if (value > spec->maximum)
        return refuse_beyond("most", spec->maximum, field_unit(spec), error);
    bool is_whole = spec->type == FIELD_COUNT || spec->quantity == MODEL_QUANTITY_BYTES;
    if (is_whole && value != floor(value) && value < 1e9)
        return error_set(error, "must be a whole number");
    field_store(spec, section, value);
    return true;
}

/* Words that start "off", "on" also take "yes", "false" and so on. */
static bool set_word(const field *spec, int *choice, const char *text, model_error *error)
{
    int flag = same_word(spec->words[0], "off") ? word_index(text, flag_words) : -1;
    *choice = flag >= 0 ? flag % 2 : find_word(text, spec->words, "value", error);
    return *choice >= 0;
}

static bool set_words(const field *spec, unsigned *bits, const char *text, model_error *error)
{
    *bits = 0;
    for (char word[LIST_WORD_CAPACITY]; next_list_word(&text, word);) {
        int index = find_word(word, spec->words, "word", error);
        if (index < 0)
            return false;
        *bits |= 1U << index;
    }
    return true;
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

static bool set_shape(int *shape, const char *text, model_error *error)
{
    int axes[MODEL_MAX_AXES] = {1, 1, 1};
    int count = read_counts(&text, "xX*;,[] \u00d7", TORUS_MAX_AXIS, axes, MODEL_MAX_AXES);
    if (count < 1 || *text || shape_chips(axes) < 2 || shape_chips(axes) > MODEL_MAX_RANKS)
        return error_set(error, "must be one to three lengths of 1 to %d, such as 16x16",
                         TORUS_MAX_AXIS);
    shape_sort(axes, axes);
    memcpy(shape, axes, sizeof axes);
    return true;
}

static bool check_matrix(const link_matrix *matrix, model_error *error)
{
    for (int from = 0; from < matrix->size; from++) {
        if (matrix->links[from][from])
            return error_set(error, "links accelerator %d to itself; the diagonal must be 0", from);
        for (int to = 0; to < from; to++)
            if (matrix->links[from][to] != matrix->links[to][from])
                return error_set(error, "is asymmetric: %d has %d links to %d, but %d has %d to %d",
                                 to, matrix->links[to][from], from, from, matrix->links[from][to],
                                 to);
    }
    int unreachable = graph_unreachable_vertex(matrix);
    if (unreachable >= 0)
        return error_set(error, "is disconnected: no path joins accelerators 0 and %d",
                         unreachable);
    return true;
}

static bool set_matrix(link_matrix *matrix, const char *text, model_error *error)
{
    *matrix = (link_matrix){0};
    int width = 0;
    for (; *(text += strspn(text, ";,[] \t\r\n")); matrix->size++) {
        int row[GRAPH_MAX_SIZE];
        int count = read_counts(&text, ", \t", 255, row, GRAPH_MAX_SIZE);
        if (count < 1 || matrix->size == GRAPH_MAX_SIZE)
            return error_set(error,
                             "must be up to %d rows of as many link counts, each from 0 to 255",
                             GRAPH_MAX_SIZE);
        if (matrix->size && count != width)
            return error_set(error, "row %d has %d entries, but row 0 has %d", matrix->size, count,
                             width);
        width = count;
        for (int column = 0; column < count; column++)
            matrix->links[matrix->size][column] = (unsigned char)row[column];
    }
    if (matrix->size != width || width < 2)
        return error_set(error, "must be square and at least 2 x 2, not %d x %d", matrix->size,
                         width);
    return check_matrix(matrix, error);
}

bool field_set_text(const field *spec, void *section, const char *text, model_error *error)
{
    if (spec->type == FIELD_TEXT)
        return true; /* the description has no member for it */
    if (!*text)
        return error_set(error, "has no value");
    void *address = address_of(spec, section);
    double value;
    switch (spec->type) {
    case FIELD_WORD:
        return set_word(spec, address, text, error);
    case FIELD_WORDS:
        return set_words(spec, address, text, error);
    case FIELD_SHAPE:
        return set_shape(address, text, error);
    case FIELD_MATRIX:
        return set_matrix(address, text, error);
    default:
        return field_parse_number(spec, text, &value, error) &&
               field_set_number(spec, section, value, error);
    }
}
