/* The keys whose text is a table, with a line for each row: what was timed, and a calibration's
 * correction over size. docs/database.md gives the formats. */
#include "loader.h"

#include "error.h"
#include "models/arithmetic.h"
#include "models/collective/correction.h"
#include "models/collective/evidence.h"
#include "names.h"
#include "spelling.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The items of a YAML list reach here joined by semicolons, and are lines too. */
#define LINE_ENDS ";\n"
#define BLANKS    " \t\r"

enum {
    MAX_TIMED_RANGES = 2048,
    MAX_REACH_OCTAVES = 100
};

/* Ends the next word or line of `text` with a NUL, and moves past it. Returns "" at the end. */
static char *cut(char **text, const char *ends)
{
    char *start = *text + strspn(*text, BLANKS LINE_ENDS);
    *text = start + strcspn(start, ends);
    if (**text)
        *(*text)++ = '\0';
    return start;
}

/* ---- Timings: "all_reduce ranks=16-64 nodes=2-8 bytes=1MiB-8GiB launch=graph" --------------- */

static const char *const axes_words[] = {"all", "x", "y", "xy", "z", "xz", "yz", "xyz", NULL};

/* clang-format off */
#define SETTING(member, ...) {.key = #member, .offset = offsetof(call_settings, member), .type = __VA_ARGS__}
static const field setting_fields[] = {
    SETTING(algorithm, FIELD_WORD, .words = algorithm_words),
    SETTING(protocol, FIELD_WORD, .words = protocol_words),
    SETTING(launch, FIELD_WORD, .words = launch_words),
    SETTING(max_channels, FIELD_COUNT, .minimum = 1, .maximum = MODEL_MAX_RANKS),
    SETTING(siblings, FIELD_COUNT, .minimum = 2, .maximum = MODEL_MAX_RANKS),
    SETTING(sums_8_bit, FIELD_WORD, .words = flag_words),
    SETTING(skew, FIELD_NUMBER, .minimum = 1, .maximum = MODEL_MAX_RANKS),
    SETTING(copies_per_token, FIELD_COUNT, .minimum = 2, .maximum = MODEL_MAX_RANKS),
    SETTING(domains_per_token, FIELD_COUNT, .minimum = 1, .maximum = MODEL_MAX_RANKS),
    SETTING(axes, FIELD_WORD, .words = axes_words),
    SETTING(twisted, FIELD_WORD, .words = flag_words),
};
/* clang-format on */

/* Reads "8", "2-8" or "1KiB-8GiB". */
static bool read_range(char *text, range *parsed, model_error *error)
{
    char *dash = strchr(text, '-');
    if (dash)
        *dash = '\0';
    int64_t least;
    int64_t most;
    if (model_parse_bytes(text, &least, NULL) != MODEL_OK ||
        model_parse_bytes(dash ? dash + 1 : text, &most, NULL) != MODEL_OK || most < least)
        return error_set(error, "must be a number, or a range such as 2-8");
    *parsed = (range){(double)least, (double)most};
    return true;
}

/* The lengths stay in the order given, since `axes` refers to it. */
static bool read_slice(char *text, int *slice, model_error *error)
{
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++) {
        long length = strtol(text, &text, 10);
        if (length < 0 || length > MODEL_MAX_RANKS)
            break;
        slice[axis] = (int)length;
        if (!*text)
            return true;
        text += *text == 'x';
    }
    return error_set(error, "must be up to three lengths, such as 4x4x8");
}

static bool read_value(const char *key, char *text, timed_range *timed, int *has_network,
                       model_error *error)
{
    if (same_word(key, "ranks"))
        return read_range(text, &timed->ranks, error);
    if (same_word(key, "nodes"))
        return read_range(text, &timed->nodes, error);
    if (same_word(key, "bytes"))
        return read_range(text, &timed->bytes, error);
    if (same_word(key, "slice"))
        return read_slice(text, timed->settings.slice, error);
    if (same_word(key, "network"))
        return field_set_text(&(field){.type = FIELD_WORD, .words = flag_words}, has_network, text,
                              error);
    for (size_t i = 0; i < COUNT_OF(setting_fields); i++)
        if (same_word(key, setting_fields[i].key))
            return field_set_text(&setting_fields[i], &timed->settings, text, error);
    return error_set(error, "is not ranks, nodes, bytes, network or a setting of a query");
}

static bool read_timed_range(model_op op, char *words, void *row, model_error *error)
{
    timed_range *timed = row;
    int has_network = 1;
    for (char *value; *(value = cut(&words, BLANKS));) {
        const char *key = cut(&value, "=");
        if (!read_value(key, value, timed, &has_network, error))
            return error_prefix(error, "%.40s ", key);
    }
    if (!timed->ranks.most || !timed->nodes.most || !timed->bytes.most)
        return error_set(error, "must be like \"all_reduce ranks=16-64 nodes=2-8 bytes=8-8GiB\"");
    double first = ceil(timed->ranks.least / timed->nodes.least);
    double last = ceil(timed->ranks.most / timed->nodes.most);
    static const unsigned char zeros[sizeof(call_settings)];
    timed->op = op;
    timed->ranks_per_node = (range){min(first, last), max(first, last)};
    timed->has_defaults = memcmp((const unsigned char *)&timed->settings, zeros, sizeof zeros) == 0;
    timed->scopes = group_scope_of(timed->nodes.least > 1 ? 2 : 1, has_network) |
                    group_scope_of(timed->nodes.most > 1 ? 2 : 1, has_network);
    return true;
}

/* ---- Curves: "all_reduce ranks=16 nodes=2 scale=1.1 from=4096 reach=15 1.1 1.3 1.2" --------- */

/* Reads a word such as "ranks=16", whose `label` is "ranks=". */
static bool read_number(const char *word, const char *label, double minimum, double maximum,
                        double *value)
{
    return strncmp(word, label, strlen(label)) == 0 &&
           model_parse_quantity(MODEL_QUANTITY_NUMBER, word + strlen(label), value, NULL) ==
               MODEL_OK &&
           *value >= minimum && *value <= maximum;
}

static bool read_option(const char *word, correction_curve *curve, model_error *error)
{
    double reach_octaves;
    if (strcmp(word, "follows=total") == 0 || strcmp(word, "follows=rank") == 0)
        curve->follows_total_size = strcmp(word, "follows=total") == 0;
    else if (read_number(word, "reach=", 1, MAX_REACH_OCTAVES, &reach_octaves))
        curve->node_distance = CORRECTION_REACH_OCTAVES / reach_octaves;
    else
        return error_set(error, "\"%.48s\" is not follows=total, follows=rank or reach=1 to %d",
                         word, MAX_REACH_OCTAVES);
    return true;
}

/* Each factor must be at least half the one before. Files round them to three digits, so one that
 * is within 2% of that limit is raised to it, and not refused. */
static bool read_factor(const char *word, correction_curve *curve, model_error *error)
{
    double minimum = curve->factor_count ? curve->factors[curve->factor_count - 1] / 2 : 0;
    double factor;
    if (curve->factor_count == CORRECTION_MAX_FACTORS)
        return error_set(error, "has more than %d factors", CORRECTION_MAX_FACTORS);
    if (!read_number(word, "", 1e-18, 1e18, &factor))
        return error_set(error, "\"%.48s\" is not a factor above 0", word);
    if (factor < 0.98 * minimum)
        return error_set(error,
                         "%.48s is less than half the factor before it, so that the time would "
                         "fall as the size grows",
                         word);
    curve->factors[curve->factor_count++] = max(factor, minimum);
    return true;
}

static bool read_curve(model_op op, char *words, void *row, model_error *error)
{
    correction_curve *curve = row;
    double nodes;
    if (!read_number(cut(&words, BLANKS), "ranks=", 1, MODEL_MAX_RANKS, &curve->ranks) ||
        !read_number(cut(&words, BLANKS), "nodes=", 1, curve->ranks, &nodes) ||
        !read_number(cut(&words, BLANKS), "scale=", 1e-6, 1e6, &curve->scale) ||
        !read_number(cut(&words, BLANKS), "from=", 1, MODEL_MAX_BYTES, &curve->first_bytes) ||
        curve->ranks != floor(curve->ranks) || nodes != floor(nodes))
        return error_set(error,
                         "must start like \"all_reduce ranks=16 nodes=2 scale=1.1 from=4096\"");
    curve->op = op;
    curve->position = group_position_of((int)curve->ranks, (int)nodes);
    curve->node_distance = 1;
    for (const char *word; *(word = cut(&words, BLANKS));) {
        bool is_option = !curve->factor_count && strchr(word, '=');
        if (is_option ? !read_option(word, curve, error) : !read_factor(word, curve, error))
            return false;
    }
    return curve->factor_count || error_set(error, "has no factors");
}

/* ---- Tables of either kind ----------------------------------------------------------------- */

/* A table starts with `int first[OP_COUNT + 1]`, and its rows are in order of operation. */
typedef struct table_format {
    const char *noun;
    int max_rows;
    size_t rows_offset;
    size_t row_bytes;
    bool (*read_row)(model_op op, char *words, void *row, model_error *error);
} table_format;

static const table_format timings_format = {"range", MAX_TIMED_RANGES,
                                            offsetof(timed_table, ranges), sizeof(timed_range),
                                            read_timed_range};
static const table_format curves_format = {"curve", CORRECTION_MAX_CURVES,
                                           offsetof(correction, curves), sizeof(correction_curve),
                                           read_curve};

/* Returns a zeroed row, after the others of its operation. The table has room for it. */
static void *insert_row(void *table, const table_format *format, int op)
{
    int *first = table;
    char *row = (char *)table + format->rows_offset + first[op + 1] * format->row_bytes;
    memmove(row + format->row_bytes, row, (first[OP_COUNT] - first[op + 1]) * format->row_bytes);
    while (++op <= OP_COUNT)
        first[op]++;
    return memset(row, 0, format->row_bytes);
}

/* Takes `text` apart. Returns NULL on an error. */
static void *read_rows(arena *memory, const table_format *format, char *text, model_error *error)
{
    int count = 0;
    for (const char *at = text; *(at += strspn(at, BLANKS LINE_ENDS)); at += strcspn(at, LINE_ENDS))
        count++;
    if (count > format->max_rows) {
        error_set(error, "more than %d %ss", format->max_rows, format->noun);
        return NULL;
    }
    void *table = arena_allocate(memory, format->rows_offset + count * format->row_bytes, error);
    for (int i = 1; table && i <= count; i++) {
        char *line = cut(&text, LINE_ENDS);
        int op;
        if (model_parse_word(MODEL_WORDS_OP, cut(&line, BLANKS), &op, error) != MODEL_OK ||
            !format->read_row((model_op)op, line, insert_row(table, format, op), error)) {
            error_prefix(error, "%s %d: ", format->noun, i);
            return NULL;
        }
    }
    return table;
}

/* A kernel's line may start with "SYSTEM/LINK:", the system that was timed and its innermost link.
 * Blanks those labels, and the lines of other systems. True if any had this system's link. */
static bool keep_own_lines(const draft *state, char *text)
{
    const char *system = draft_text(state, SECTION_SYSTEM, "name");
    const char *link = draft_text(state, tier_section(0, TIER_LINK), "name");
    bool has_same_link = false;
    for (char *line = text; *(line += strspn(line, BLANKS LINE_ENDS));) {
        size_t length = strcspn(line, LINE_ENDS);
        char *colon = memchr(line, ':', length);
        char *slash = colon ? memchr(line, '/', (size_t)(colon - line)) : NULL;
        if (slash) {
            *slash = *colon = '\0';
            has_same_link |= strcmp(slash + 1, link) == 0;
            memset(line, ' ', strcmp(line, system) == 0 ? (size_t)(colon + 1 - line) : length);
        }
        line += length;
    }
    return has_same_link;
}

/* `has_same_link` is NULL, except for a kernel's timings. */
static void *read_table(draft *state, int section, const char *key, const table_format *format,
                        bool *has_same_link, model_error *error)
{
    char *text = strdup(draft_text(state, section, key));
    if (!text) {
        arena_exhausted(&state->memory, error);
        return NULL;
    }
    if (has_same_link)
        *has_same_link = keep_own_lines(state, text);
    void *table = read_rows(&state->memory, format, text, error);
    free(text);
    if (!table)
        error_at_key(state, section, key, error);
    return table;
}

static int by_op_and_widest_sizes(const void *first, const void *second)
{
    const timed_range *left = first;
    const timed_range *right = second;
    const double differences[] = {
        (double)left->op - (double)right->op,
        right->bytes.most / right->bytes.least - left->bytes.most / left->bytes.least,
        right->bytes.most - left->bytes.most, left->ranks.least - right->ranks.least,
        left->nodes.least - right->nodes.least};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static timed_table *read_timings(draft *state, int section, const char *key, bool *has_same_link,
                                 model_error *error)
{
    timed_table *table = read_table(state, section, key, &timings_format, has_same_link, error);
    if (table)
        qsort(table->ranges, table->first[OP_COUNT], sizeof(timed_range), by_op_and_widest_sizes);
    return table;
}

/* The table that `evidence.ranks`, `evidence.ops` and the like stand for. */
static timed_table *summary_table(draft *state, model_error *error)
{
    const evidence_description *summary = &state->description.evidence;
    timed_table *table =
        arena_allocate(&state->memory, sizeof *table + OP_COUNT * sizeof(timed_range), error);
    bool has_groups = table && summary->ranks > 0 && summary->nodes >= summary->least_nodes;
    for (unsigned ops = has_groups ? summary->ops : 0; ops; ops &= ops - 1)
        *(timed_range *)insert_row(table, &timings_format, lowest_bit(ops)) = (timed_range){
            .op = (model_op)lowest_bit(ops),
            .scopes = (summary->least_nodes == 1 ? SCOPE_NODE : 0) |
                      (summary->nodes > 1 ? SCOPE_DOMAIN | SCOPE_NETWORK : 0),
            .ranks = {1, summary->ranks},
            .nodes = {summary->least_nodes, summary->nodes},
            .ranks_per_node = {1, summary->ranks},
            .bytes = {1, (double)MODEL_MAX_BYTES},
            .is_summary = true,
            .has_defaults = true,
        };
    return table;
}

/* A file that gives only the summary replaces the timings of the system that it extends. */
static const timed_table *library_timings(draft *state, const cost_model *base, model_error *error)
{
    static const char *const summary_keys[] = {"evidence.ranks", "evidence.nodes",
                                               "evidence.least_nodes", "evidence.ops"};
    const provenance *timings = draft_provenance(state, SECTION_SYSTEM, "evidence.timings");
    const provenance *latest = timings;
    for (size_t i = 0; i < COUNT_OF(summary_keys); i++) {
        const provenance *set = draft_provenance(state, SECTION_SYSTEM, summary_keys[i]);
        latest = set->order > latest->order ? set : latest;
    }
    if (base && latest->order <= state->base_order)
        return base->timed[MODEL_KERNEL_LIBRARY];
    if (timings->file && timings->file == latest->file)
        return read_timings(state, SECTION_SYSTEM, "evidence.timings", NULL, error);
    draft_reset_field(state, field_id_of(SECTION_SYSTEM, "evidence.timings"));
    return summary_table(state, error);
}

static bool read_kernel_timings(draft *state, int kernel, const cost_model *base, cost_model *model,
                                model_error *error)
{
    int section = SECTION_KERNELS + kernel - 1;
    int order = draft_provenance(state, section, "timed")->order;
    bool is_inherited = base && order && order <= state->base_order;
    bool has_same_link = is_inherited && base->bases[kernel] != MODEL_EVIDENCE_SPECIFICATION;
    const timed_table *table = is_inherited
                                   ? base->timed[kernel]
                                   : read_timings(state, section, "timed", &has_same_link, error);
    bool was_timed = table && table->first[OP_COUNT] > 0;
    model->timed[kernel] = table;
    if (was_timed && state->change_order <= order)
        model->bases[kernel] = MODEL_EVIDENCE_MEASURED;
    else if (was_timed || has_same_link)
        model->bases[kernel] = MODEL_EVIDENCE_EXTRAPOLATED;
    else
        model->bases[kernel] = MODEL_EVIDENCE_SPECIFICATION;
    return table;
}

bool read_line_tables(draft *state, const cost_model *base, cost_model *model, model_error *error)
{
    model->bases[MODEL_KERNEL_LIBRARY] = (model_evidence)state->description.evidence.basis;
    model->timed[MODEL_KERNEL_LIBRARY] = library_timings(state, base, error);
    bool ok = model->timed[MODEL_KERNEL_LIBRARY];
    for (int kernel = 1; ok && kernel < KERNEL_COUNT; kernel++)
        ok = read_kernel_timings(state, kernel, base, model, error);
    static const char key[] = "correction.curves";
    const char *curves = draft_text(state, SECTION_LIBRARY, key);
    model->correction = NULL;
    if (!ok || !curves[strspn(curves, BLANKS LINE_ENDS)] ||
        !state->description.library.is_corrected)
        return ok;
    if (base && draft_provenance(state, SECTION_LIBRARY, key)->order <= state->base_order)
        model->correction = base->correction;
    if (!model->correction)
        model->correction = read_table(state, SECTION_LIBRARY, key, &curves_format, NULL, error);
    return model->correction;
}
