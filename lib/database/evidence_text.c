#include "evidence_text.h"

#include "error.h"
#include "field_value.h"
#include "models/arithmetic.h"
#include "names.h"
#include "spelling.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RANGES = 2048
};

static const char TIMINGS_KEY[] = "evidence.timings";

/* Ranges are lines of one text, or items of a YAML list, which reach here joined by semicolons. */
static const char RANGE_ENDS[] = ";\n";
static const char BLANKS[] = " \t\r";

static const char *const axes_words[] = {"all", "x", "y", "xy", "z", "xz", "yz", "xyz", NULL};

/* clang-format off */
#define SETTING(member, ...) {.key = #member, .offset = offsetof(call_settings, member), .type = __VA_ARGS__}
static const field setting_fields[] = {
    SETTING(algorithm, FIELD_WORD, .words = algorithm_words),
    SETTING(protocol, FIELD_WORD, .words = protocol_words),
    SETTING(launch, FIELD_WORD, .words = launch_words),
    SETTING(max_channels, FIELD_COUNT, .minimum = 1, .maximum = MODEL_MAX_RANKS),
    SETTING(siblings, FIELD_COUNT, .minimum = 2, .maximum = MODEL_MAX_RANKS),
    SETTING(sums_8_bit, FIELD_FLAG),
    SETTING(skew, FIELD_NUMBER, .minimum = 1, .maximum = MODEL_MAX_RANKS),
    SETTING(copies_per_token, FIELD_COUNT, .minimum = 2, .maximum = MODEL_MAX_RANKS),
    SETTING(domains_per_token, FIELD_COUNT, .minimum = 1, .maximum = MODEL_MAX_RANKS),
    SETTING(axes, FIELD_WORD, .words = axes_words),
    SETTING(twisted, FIELD_FLAG),
};
/* clang-format on */

/* Reads "8", "2-8" or "1KiB-8GiB". */
static model_status read_range(char *text, range *parsed, model_error *error)
{
    char *dash = strchr(text, '-');
    if (dash)
        *dash = '\0';
    int64_t least;
    int64_t most;
    if (model_parse_bytes(text, &least, NULL) != MODEL_OK ||
        model_parse_bytes(dash ? dash + 1 : text, &most, NULL) != MODEL_OK || least < 1 ||
        most < least)
        return REJECT(error, "must be a number, or a range such as 2-8");
    *parsed = (range){(double)least, (double)most};
    return MODEL_OK;
}

/* The lengths stay in the order given, since `axes` refers to it. */
static model_status read_slice(char *text, int *slice, model_error *error)
{
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++) {
        long length = strtol(text, &text, 10);
        if (length < 0 || length > MODEL_MAX_RANKS)
            break;
        slice[axis] = (int)length;
        if (!*text)
            return MODEL_OK;
        text += *text == 'x';
    }
    return REJECT(error, "must be up to three lengths, such as 4x4x8");
}

static model_status read_value(const char *key, char *text, timed_range *parsed, int *has_network,
                               model_error *error)
{
    range *counts = same_word(key, "ranks")   ? &parsed->ranks
                    : same_word(key, "nodes") ? &parsed->nodes
                    : same_word(key, "bytes") ? &parsed->bytes
                                              : NULL;
    if (counts)
        return read_range(text, counts, error);
    if (same_word(key, "slice"))
        return read_slice(text, parsed->settings.slice, error);
    if (same_word(key, "network"))
        return field_set_text(&(field){.type = FIELD_FLAG}, has_network, text, error);
    for (const field *spec = setting_fields; spec < setting_fields + COUNT_OF(setting_fields);
         spec++)
        if (same_word(key, spec->key))
            return field_set_text(spec, &parsed->settings, text, error);
    return REJECT(error, "is not ranks, nodes, bytes, network or a setting of a query");
}

/* `line` has a word, and is taken apart. */
static model_status read_line(char *line, timed_range *parsed, model_error *error)
{
    char *rest = NULL;
    int op = find_word(strtok_r(line, BLANKS, &rest), op_words, "operation", error);
    if (op < 0)
        return MODEL_ERROR_DESCRIPTION;
    *parsed = (timed_range){.op = (model_op)op};
    int has_network = 1;
    for (char *word; (word = strtok_r(NULL, BLANKS, &rest));) {
        char *text = word + strcspn(word, "=");
        if (*text)
            *text++ = '\0';
        if (read_value(word, text, parsed, &has_network, error) != MODEL_OK) {
            error_prefix(error, "%.40s ", word);
            return MODEL_ERROR_DESCRIPTION;
        }
    }
    if (!parsed->ranks.most || !parsed->nodes.most || !parsed->bytes.most)
        return REJECT(error, "must be like \"all_reduce ranks=16-64 nodes=2-8 bytes=8-8GiB\"");
    double first = ceil(parsed->ranks.least / parsed->nodes.least);
    double last = ceil(parsed->ranks.most / parsed->nodes.most);
    parsed->ranks_per_node = (range){min(first, last), max(first, last)};
    static const unsigned char zeros[sizeof(call_settings)];
    parsed->has_defaults =
        memcmp((const unsigned char *)&parsed->settings, zeros, sizeof zeros) == 0;
    parsed->scopes = group_scope_of(parsed->nodes.least > 1 ? 2 : 1, has_network) |
                     group_scope_of(parsed->nodes.most > 1 ? 2 : 1, has_network);
    return MODEL_OK;
}

static timed_table *blank_table(size_t range_count)
{
    return calloc(1, sizeof(timed_table) + range_count * sizeof(timed_range));
}

/* Takes `text` apart. */
static model_status read_lines(char *text, timed_table **table, model_error *error)
{
    size_t lines = 1;
    for (const char *at = text; (at = strpbrk(at, RANGE_ENDS)); at++)
        lines++;
    if (lines > MAX_RANGES + 1)
        return REJECT(error, "more than %d lines", MAX_RANGES);
    if (!(*table = blank_table(lines)))
        return FAIL_NO_MEMORY(error);
    int *count = &(*table)->first[OP_COUNT];
    char *rest = NULL;
    for (char *line; (line = strtok_r(rest ? NULL : text, RANGE_ENDS, &rest));) {
        if (line[strspn(line, BLANKS)] &&
            read_line(line, &(*table)->ranges[(*count)++], error) != MODEL_OK) {
            error_prefix(error, "range %d: ", *count);
            return MODEL_ERROR_DESCRIPTION;
        }
    }
    return MODEL_OK;
}

static model_status read_timings(const draft *state, timed_table **table, model_error *error)
{
    char *text = strdup(draft_text(state, SECTION_SYSTEM, TIMINGS_KEY));
    model_status status = text ? read_lines(text, table, error) : FAIL_NO_MEMORY(error);
    free(text);
    if (status == MODEL_ERROR_DESCRIPTION)
        error_at_key(state, SECTION_SYSTEM, TIMINGS_KEY, error);
    return status;
}

static model_status read_summary(const evidence_description *summary, timed_table **table,
                                 model_error *error)
{
    if (!(*table = blank_table(OP_COUNT)))
        return FAIL_NO_MEMORY(error);
    bool has_groups = summary->ranks > 0 && summary->nodes >= summary->least_nodes;
    for (unsigned ops = has_groups ? summary->ops : 0; ops; ops &= ops - 1)
        (*table)->ranges[(*table)->first[OP_COUNT]++] = (timed_range){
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
    return MODEL_OK;
}

/* The last to be set of the keys that sum up the timings. */
static const provenance *latest_summary_key(const draft *state)
{
    static const char *const keys[] = {"evidence.ranks", "evidence.nodes", "evidence.least_nodes",
                                       "evidence.ops"};
    const provenance *latest = NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const provenance *set = draft_provenance(state, SECTION_SYSTEM, keys[i]);
        if (!latest || set->order > latest->order)
            latest = set;
    }
    return latest;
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

static void index_by_op(timed_table *table)
{
    int count = table->first[OP_COUNT];
    qsort(table->ranges, (size_t)count, sizeof(timed_range), by_op_and_widest_sizes);
    for (int op = 0, index = 0; op < OP_COUNT; op++) {
        while (index < count && (int)table->ranges[index].op < op)
            index++;
        table->first[op] = index;
    }
}

static model_status copy_table(const timed_table *from, timed_table **to, model_error *error)
{
    size_t count = (size_t)from->first[OP_COUNT];
    if (!(*to = blank_table(count)))
        return FAIL_NO_MEMORY(error);
    memcpy(*to, from, sizeof *from + count * sizeof(timed_range));
    return MODEL_OK;
}

/* A file that gives only the summary replaces the timings of the system that it extends. */
static bool has_timings(const draft *state)
{
    const provenance *timings = draft_provenance(state, SECTION_SYSTEM, TIMINGS_KEY);
    const provenance *summary = latest_summary_key(state);
    return timings->order > summary->order ||
           (timings->origin && timings->origin == summary->origin);
}

void evidence_unlist_replaced(const draft *state, field_list *parameters)
{
    if (has_timings(state))
        return;
    field_id timings = field_id_of(SECTION_SYSTEM, TIMINGS_KEY);
    size_t kept = 0;
    for (size_t i = 0; i < parameters->count; i++)
        if (field_spec(parameters->ids[i]) != field_spec(timings))
            parameters->ids[kept++] = parameters->ids[i];
    parameters->count = kept;
}

model_status evidence_read(const draft *state, const timed_table *base, int base_setting_count,
                           timed_table **table, model_error *error)
{
    const provenance *timings = draft_provenance(state, SECTION_SYSTEM, TIMINGS_KEY);
    const provenance *summary = latest_summary_key(state);
    bool is_inherited = base && max_int(timings->order, summary->order) <= base_setting_count;
    model_status status = is_inherited ? copy_table(base, table, error)
                          : has_timings(state)
                              ? read_timings(state, table, error)
                              : read_summary(&state->description.evidence, table, error);
    if (status != MODEL_OK)
        return status;
    if (!is_inherited)
        index_by_op(*table);
    (*table)->basis = (model_evidence)state->description.evidence.basis;
    return MODEL_OK;
}

/* A kernel's line may start with "SYSTEM/LINK:", the system that was timed and its innermost link.
 * Blanks those labels, and the lines of other systems. Returns whether any had this system's link.
 */
static bool keep_own_lines(const draft *state, char *text)
{
    const char *system = draft_text(state, SECTION_SYSTEM, "name");
    const char *link = draft_text(state, tier_section(0, TIER_LINK), "name");
    bool has_relative = false;
    for (char *line = text; *(line += strspn(line, ";\n \t\r"));) {
        size_t length = strcspn(line, RANGE_ENDS);
        char *colon = memchr(line, ':', length);
        char *slash = colon ? memchr(line, '/', (size_t)(colon - line)) : NULL;
        if (slash) {
            *slash = *colon = '\0';
            has_relative |= strcmp(slash + 1, link) == 0;
            memset(line, ' ', strcmp(line, system) == 0 ? (size_t)(colon + 1 - line) : length);
        }
        line += length;
    }
    return has_relative;
}

static model_status read_kernel_timings(const draft *state, int section, timed_table **table,
                                        model_error *error)
{
    char *text = strdup(draft_text(state, section, "timed"));
    if (!text)
        return FAIL_NO_MEMORY(error);
    bool has_relative = keep_own_lines(state, text);
    model_status status = read_lines(text, table, error);
    free(text);
    if (status != MODEL_OK)
        return status == MODEL_ERROR_DESCRIPTION ? error_at_key(state, section, "timed", error)
                                                 : status;
    index_by_op(*table);
    (*table)->basis = (*table)->first[OP_COUNT] > 0 ? MODEL_EVIDENCE_MEASURED
                      : has_relative                ? MODEL_EVIDENCE_EXTRAPOLATED
                                                    : MODEL_EVIDENCE_SPECIFICATION;
    return MODEL_OK;
}

model_status kernel_evidence_read(const draft *state, model_kernel kernel, const timed_table *base,
                                  int base_setting_count, timed_table **table, model_error *error)
{
    int section = SECTION_KERNELS + (int)kernel - 1;
    int order = draft_provenance(state, section, "timed")->order;
    model_status status = base && order && order <= base_setting_count
                              ? copy_table(base, table, error)
                              : read_kernel_timings(state, section, table, error);
    if (status == MODEL_OK && state->last_change > order &&
        (*table)->basis == MODEL_EVIDENCE_MEASURED)
        (*table)->basis = MODEL_EVIDENCE_EXTRAPOLATED;
    return status;
}
