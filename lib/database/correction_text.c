#include "correction_text.h"

#include "error.h"
#include "names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_REACH_OCTAVES = 100,
    WORD_CAPACITY = 48
};

/* Curves are lines of one text, or items of a YAML list, which reach here joined by semicolons. */
static const char CURVE_ENDS[] = ";\n";
static const char BLANKS[] = " \t\r";

/* Each factor must be at least half the one before. Files round them to three digits, so one that
 * is within 2% of that limit is raised to it, and not refused. */
static const double ROUNDING_TOLERANCE = 0.98;

/* False at the end of the curve. A word that is too long reads as "...", which nothing accepts. */
static bool next_word(const char **text, char *word)
{
    *text += strspn(*text, BLANKS);
    size_t length = strcspn(*text, " \t\r;\n");
    memcpy(word, "...", sizeof "...");
    if (length < WORD_CAPACITY) {
        memcpy(word, *text, length);
        word[length] = '\0';
    }
    *text += length;
    return length > 0;
}

static bool read_number(const char *word, double minimum, double maximum, double *value)
{
    return model_parse_quantity(MODEL_QUANTITY_NUMBER, word, value, NULL) == MODEL_OK &&
           *value >= minimum && *value <= maximum;
}

static bool read_labelled(const char **text, const char *label, double minimum, double maximum,
                          double *value)
{
    char word[WORD_CAPACITY];
    return next_word(text, word) && strncmp(word, label, strlen(label)) == 0 &&
           read_number(word + strlen(label), minimum, maximum, value);
}

static model_status read_factors(const char **text, correction_curve *parsed, model_error *error)
{
    char word[WORD_CAPACITY];
    double minimum = 0;
    for (parsed->factor_count = 0; next_word(text, word); parsed->factor_count++) {
        double factor;
        if (parsed->factor_count == CORRECTION_MAX_FACTORS)
            return REJECT(error, "has more than %d factors", CORRECTION_MAX_FACTORS);
        if (!read_number(word, 1e-18, 1e18, &factor))
            return REJECT(error, "\"%s\" is not a factor above 0", word);
        if (factor < minimum * ROUNDING_TOLERANCE)
            return REJECT(error,
                          "%s is less than half the factor before it, so that the time would "
                          "fall as the size grows",
                          word);
        parsed->factors[parsed->factor_count] = fmax(factor, minimum);
        minimum = fmax(factor, minimum) / 2;
    }
    return parsed->factor_count ? MODEL_OK : REJECT(error, "has no factors");
}

/* Reads `follows=` and `reach=`, which a curve may state in either order before its factors. */
static model_status read_options(const char **text, correction_curve *parsed, model_error *error)
{
    char word[WORD_CAPACITY];
    double reach_octaves = CORRECTION_REACH_OCTAVES;
    parsed->follows_total_size = false;
    for (const char *rest = *text; next_word(&rest, word) && strchr(word, '='); *text = rest) {
        bool is_total = strcmp(word, "follows=total") == 0;
        if (is_total || strcmp(word, "follows=rank") == 0)
            parsed->follows_total_size = is_total;
        else if (!read_labelled(text, "reach=", 1, MAX_REACH_OCTAVES, &reach_octaves))
            return REJECT(error, "\"%s\" is not follows=total, follows=rank or reach=1 to %d", word,
                          MAX_REACH_OCTAVES);
    }
    parsed->node_distance = CORRECTION_REACH_OCTAVES / reach_octaves;
    return MODEL_OK;
}

static model_status read_curve(const char **text, correction_curve *parsed, model_error *error)
{
    char word[WORD_CAPACITY];
    int op = 0;
    double ranks;
    double nodes;
    next_word(text, word);
    if (model_parse_word(MODEL_WORDS_OP, word, &op, error) != MODEL_OK)
        return MODEL_ERROR_DESCRIPTION;
    if (!read_labelled(text, "ranks=", 1, MODEL_MAX_RANKS, &ranks) ||
        !read_labelled(text, "nodes=", 1, ranks, &nodes) || ranks != floor(ranks) ||
        nodes != floor(nodes) || !read_labelled(text, "scale=", 1e-6, 1e6, &parsed->scale) ||
        !read_labelled(text, "from=", 1, (double)MODEL_MAX_BYTES, &parsed->first_bytes))
        return REJECT(error, "must start like \"all_reduce ranks=16 nodes=2 scale=1.1 from=4096\"");
    parsed->op = (model_op)op;
    parsed->ranks = ranks;
    parsed->position = group_position_of((int)ranks, (int)nodes);
    model_status status = read_options(text, parsed, error);
    return status == MODEL_OK ? read_factors(text, parsed, error) : status;
}

static const char *next_curve(const char *text)
{
    return text + strspn(text, " \t\r;\n");
}

/* Puts a curve after the others of its operation. The table has room for it. */
static void insert_curve(correction *table, const correction_curve *added)
{
    int place = table->first[added->op + 1];
    memmove(&table->curves[place + 1], &table->curves[place],
            (size_t)(table->first[OP_COUNT] - place) * sizeof *added);
    table->curves[place] = *added;
    for (int op = (int)added->op + 1; op <= OP_COUNT; op++)
        table->first[op]++;
}

static model_status read_curves(const char *text, correction **table, model_error *error)
{
    int count = 0;
    for (const char *at = text; *at; at = next_curve(at + strcspn(at, CURVE_ENDS)))
        count++;
    if (count > CORRECTION_MAX_CURVES)
        return REJECT(error, "more than %d curves", CORRECTION_MAX_CURVES);
    correction *fresh = *table = malloc(sizeof *fresh + (size_t)count * sizeof(correction_curve));
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    memset(fresh->first, 0, sizeof fresh->first);
    for (int i = 0; i < count; i++, text = next_curve(text)) {
        correction_curve parsed = {0};
        if (read_curve(&text, &parsed, error) != MODEL_OK) {
            error_prefix(error, "curve %d: ", i + 1);
            return MODEL_ERROR_DESCRIPTION;
        }
        insert_curve(fresh, &parsed);
    }
    return MODEL_OK;
}

static model_status copy_curves(const correction *from, correction **table, model_error *error)
{
    size_t bytes = sizeof *from + (size_t)from->first[OP_COUNT] * sizeof(correction_curve);
    *table = malloc(bytes);
    if (!*table)
        return FAIL_NO_MEMORY(error);
    memcpy(*table, from, bytes);
    return MODEL_OK;
}

model_status correction_read(const draft *state, const correction *base, int base_setting_count,
                             correction **table, model_error *error)
{
    static const char key[] = "correction.curves";
    const char *text = next_curve(draft_text(state, SECTION_LIBRARY, key));
    *table = NULL;
    if (!*text || !state->description.library.is_corrected)
        return MODEL_OK;
    if (base && draft_provenance(state, SECTION_LIBRARY, key)->order <= base_setting_count)
        return copy_curves(base, table, error);
    model_status status = read_curves(text, table, error);
    if (status == MODEL_OK)
        return MODEL_OK;
    free(*table);
    *table = NULL;
    error_at_key(state, SECTION_LIBRARY, key, error);
    return status;
}
