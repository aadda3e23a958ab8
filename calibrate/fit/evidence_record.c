#include "fit/evidence_record.h"

#include "measure/support/allocate.h"
#include "measure/timings/field_text.h"
#include "models/collective/operation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* nccl-tests rounds a size down to whole shards. A size this near a power of two stands for it. */
static const double SIZE_TOLERANCE = 0.02;

typedef struct size_span {
    int64_t least;
    int64_t most;
} size_span;

/* One group that was timed. A series is the groups of one operation, kind and settings that differ
 * only in scale: in their ranks within a node, or in their nodes at the same ranks for each. */
typedef struct timed_group {
    model_op op;
    int ranks;
    int nodes;
    int series_ranks_per_node; /* 0 within a node */
    char settings[320];        /* as words, each after a space */
    size_span sizes;
} timed_group;

typedef struct group_list {
    timed_group *items;
    size_t count;
} group_list;

/* Neighbouring groups of a series, and sizes that were timed on each of them. */
typedef struct group_range {
    const timed_group *first;
    const timed_group *last;
    size_span sizes;
} group_range;

static void describe_settings(timed_group *group, model_query query, const model_placement *placed)
{
    static const int fields[] = {QUERY_FIELD_ALGORITHM,
                                 QUERY_FIELD_PROTOCOL,
                                 QUERY_FIELD_LAUNCH,
                                 QUERY_FIELD_MAX_CHANNELS,
                                 QUERY_FIELD_SIBLINGS,
                                 QUERY_FIELD_SLICE,
                                 QUERY_FIELD_AXES,
                                 QUERY_FIELD_TWISTED,
                                 QUERY_FIELD_SKEW,
                                 QUERY_FIELD_COPIES_PER_TOKEN,
                                 QUERY_FIELD_DOMAINS_PER_TOKEN};
    query.siblings = placed->siblings > 1 ? placed->siblings : 0;
    query.skew = query.skew > 1 ? query.skew : 0;
    query.copies_per_token = query.copies_per_token > 1 ? query.copies_per_token : 0;
    FILE *out = must_have(fmemopen(group->settings, sizeof group->settings - 1, "w"));
    if (placed->nodes > 1 && placed->domains == 1)
        fputs(" network=off", out);
    if (operations[query.op].reduces && !datatypes[query.datatype].reduces_in_switch)
        fputs(" sums_8_bit=on", out);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char buffer[FIELD_TEXT_BYTES];
        const char *text = field_format(&query_fields[fields[i]], &query, buffer);
        if (*text)
            fprintf(out, " %s=%s", query_fields[fields[i]].name, text);
    }
    fclose(out);
}

static size_span sizes_of(sample_span curve)
{
    size_span sizes = {MODEL_MAX_BYTES, 1};
    for (const sample *item = curve.items; item < curve.items + curve.count; item++) {
        double bytes = (double)item->timing.query.bytes;
        double power = exp2(round(log2(bytes)));
        double meant = fabs(bytes / power - 1) <= SIZE_TOLERANCE ? power : bytes;
        sizes.least = (int64_t)fmin((double)sizes.least, fmin(bytes, meant));
        sizes.most = (int64_t)fmax((double)sizes.most, fmax(bytes, meant));
    }
    return sizes;
}

static void add_curve(group_list *list, const model_system *system, sample_span curve)
{
    const model_query *query = &curve.items->timing.query;
    model_group *prepared = NULL;
    if (query->ranks == 1 || model_group_prepare(system, query, NULL, &prepared, NULL) != MODEL_OK)
        return;
    model_placement placed = MODEL_PLACEMENT_INIT;
    model_group_placement(prepared, &placed);
    model_group_close(prepared);
    /* Only the siblings that share the group's nodes count. */
    placed.siblings = (int)fmin(placed.siblings,
                                parameter_named(system, "per_node").value / placed.ranks_per_node);
    timed_group added = {query->op, query->op == MODEL_P2P ? 2 : query->ranks, placed.nodes,
                         placed.nodes > 1 ? placed.ranks_per_node : 0, .sizes = sizes_of(curve)};
    describe_settings(&added, *query, &placed);
    list->items = grow(list->items, list->count, sizeof added);
    list->items[list->count++] = added;
}

static int compare_series(const timed_group *left, const timed_group *right)
{
    int order = left->op != right->op ? (int)left->op - (int)right->op
                                      : left->series_ranks_per_node - right->series_ranks_per_node;
    return order != 0 ? order : strcmp(left->settings, right->settings);
}

static int by_series_and_scale(const void *first, const void *second)
{
    const timed_group *left = first;
    const timed_group *right = second;
    int order = compare_series(left, right);
    order = order != 0 ? order : left->nodes - right->nodes;
    return order != 0 ? order : left->ranks - right->ranks;
}

/* Each group once, in order of series and scale. */
static group_list groups_of(const model_system *system, sample_span samples)
{
    group_list list = {0};
    for (size_t first = 0; first < samples.count;) {
        sample_span curve = curve_at(samples, first, false);
        add_curve(&list, system, curve);
        first += curve.count;
    }
    if (list.count == 0)
        return list;
    qsort(list.items, list.count, sizeof *list.items, by_series_and_scale);
    timed_group *kept = list.items;
    for (const timed_group *next = kept + 1; next < list.items + list.count; next++) {
        if (by_series_and_scale(kept, next) != 0)
            *++kept = *next;
        if (next->sizes.least < kept->sizes.least)
            kept->sizes.least = next->sizes.least;
        if (next->sizes.most > kept->sizes.most)
            kept->sizes.most = next->sizes.most;
    }
    list.count = (size_t)(kept + 1 - list.items);
    return list;
}

static bool spans(size_span outer, size_span inner)
{
    return outer.least <= inner.least && inner.most <= outer.most;
}

static bool joins(const group_range *range, const timed_group *group)
{
    return compare_series(range->first, group) == 0 && spans(group->sizes, range->sizes);
}

/* The sizes that two groups share, over all their neighbours that have them too. */
static group_range range_around(const group_list *list, const timed_group *first,
                                const timed_group *last)
{
    size_span a = first->sizes;
    size_span b = last->sizes;
    group_range range = {
        first, last, {a.least > b.least ? a.least : b.least, a.most < b.most ? a.most : b.most}};
    while (range.first > list->items && joins(&range, range.first - 1))
        range.first--;
    while (range.last + 1 < list->items + list->count && joins(&range, range.last + 1))
        range.last++;
    return range;
}

static void print_size(FILE *out, int64_t bytes)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    fprintf(out, "%" PRId64 "%s", bytes, units[unit]);
}

static void print_counts(FILE *out, const char *key, int least, int most)
{
    fprintf(out, " %s=%d", key, least);
    if (most > least)
        fprintf(out, "-%d", most);
}

static void print_range(FILE *out, const group_range *range)
{
    int least_ranks = range->first->ranks;
    int most_ranks = least_ranks;
    for (const timed_group *group = range->first; group <= range->last; group++) {
        least_ranks = group->ranks < least_ranks ? group->ranks : least_ranks;
        most_ranks = group->ranks > most_ranks ? group->ranks : most_ranks;
    }
    fputs(model_word(MODEL_WORDS_OP, (int)range->first->op), out);
    print_counts(out, "ranks", least_ranks, most_ranks);
    print_counts(out, "nodes", range->first->nodes, range->last->nodes);
    fputs(" bytes=", out);
    print_size(out, range->sizes.least);
    if (range->sizes.most > range->sizes.least) {
        fputc('-', out);
        print_size(out, range->sizes.most);
    }
    fprintf(out, "%s\n", range->first->settings);
}

/* Each group vouches for its own sizes, and two neighbours vouch for the groups between them at the
 * sizes that both have. Many of these ranges are the same, and each is printed once. */
static void print_ranges(FILE *out, const group_list *list)
{
    group_range *printed = allocate(2 * list->count, sizeof *printed);
    size_t count = 0;
    for (size_t i = 0; i + 1 < 2 * list->count; i++) {
        const timed_group *first = &list->items[i / 2];
        const timed_group *last = &list->items[(i + 1) / 2];
        group_range range = range_around(list, first, last);
        bool is_new = compare_series(first, last) == 0 && range.sizes.least <= range.sizes.most;
        for (const group_range *old = printed; is_new && old < printed + count; old++)
            is_new = old->first != range.first || old->last != range.last ||
                     !spans(old->sizes, range.sizes);
        if (is_new) {
            printed[count++] = range;
            print_range(out, &range);
        }
    }
    free(printed);
}

evidence_record evidence_record_of(const model_system *system, sample_span samples)
{
    group_list list = groups_of(system, samples);
    if (list.count == 0)
        return (evidence_record){.basis = MODEL_EVIDENCE_SPECIFICATION};
    evidence_record record = {MODEL_EVIDENCE_MEASURED, .least_nodes = MODEL_MAX_RANKS};
    for (const timed_group *group = list.items; group < list.items + list.count; group++) {
        record.ranks = (int)fmax(record.ranks, group->ranks);
        record.nodes = (int)fmax(record.nodes, group->nodes);
        record.least_nodes = (int)fmin(record.least_nodes, group->nodes);
        record.ops |= 1U << group->op;
    }
    size_t length = 0;
    FILE *out = must_have(open_memstream(&record.timings, &length));
    print_ranges(out, &list);
    fclose(out);
    free(list.items);
    return record;
}

model_system *system_with_evidence(const model_system *system, model_kernel kernel,
                                   const evidence_record *record)
{
    const char *timings = record->timings ? record->timings : "";
    if (kernel)
        return system_must_derive(
            system, &(model_override){kernel_parameter_name(kernel, "timed").text, timings, 0}, 1);
    const model_override overrides[] = {
        {"evidence.basis", model_word(MODEL_WORDS_EVIDENCE, (int)record->basis), 0},
        {"evidence.timings", timings, 0}};
    return system_must_derive(system, overrides, COUNT_OF(overrides));
}

void evidence_record_write(yaml_writer *yaml, const evidence_record *record, const char *source)
{
    yaml_begin_mapping(yaml, "evidence", LAYOUT_BLOCK);
    yaml_write_value(yaml, "standing", "derived");
    yaml_write_value(yaml, "source", "%s", source);
    yaml_write_value(yaml, "basis", "%s", model_word(MODEL_WORDS_EVIDENCE, (int)record->basis));
    if (record->timings) {
        yaml_write_value(yaml, "ranks", "%d", record->ranks);
        yaml_write_value(yaml, "nodes", "%d", record->nodes);
        yaml_write_value(yaml, "least_nodes", "%d", record->least_nodes);
        yaml_begin_list(yaml, "ops", LAYOUT_ONE_LINE);
        for (int op = 0; model_word(MODEL_WORDS_OP, op); op++)
            if (record->ops >> op & 1U)
                yaml_write_value(yaml, NULL, "%s", model_word(MODEL_WORDS_OP, op));
        yaml_end_list(yaml);
        yaml_write_lines(yaml, "timings", record->timings);
    }
    yaml_end_mapping(yaml);
}
