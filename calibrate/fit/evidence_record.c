#include "fit/evidence_record.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/timings/field_text.h"
#include "models/collective/operation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* nccl-tests rounds a size down to whole shards. A size this near a power of two stands for it. */
static const double SIZE_TOLERANCE = 0.02;

typedef struct size_span {
    double least;
    double most;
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
    size_span sizes = {INFINITY, 1};
    for (const sample *item = curve.items; item < curve.items + curve.count; item++) {
        double bytes = (double)item->timing.query.bytes;
        double power = exp2(round(log2(bytes)));
        double meant = fabs(bytes / power - 1) <= SIZE_TOLERANCE ? power : bytes;
        sizes.least = fmin(sizes.least, fmin(bytes, meant));
        sizes.most = fmax(sizes.most, fmax(bytes, meant));
    }
    return sizes;
}

/* False if the curve is of one rank, or the system cannot run it. */
static bool describe_group(timed_group *group, const model_system *system, sample_span curve)
{
    const model_query *query = &curve.items->timing.query;
    model_group *prepared = NULL;
    if (query->ranks == 1 || model_group_prepare(system, query, NULL, &prepared, NULL) != MODEL_OK)
        return false;
    model_placement placed = MODEL_PLACEMENT_INIT;
    model_group_placement(prepared, &placed);
    model_group_close(prepared);
    /* Only the siblings that share the group's nodes count. */
    placed.siblings = (int)fmin(placed.siblings,
                                parameter_named(system, "per_node").value / placed.ranks_per_node);
    *group = (timed_group){query->op, query->op == MODEL_P2P ? 2 : query->ranks, placed.nodes,
                           placed.nodes > 1 ? placed.ranks_per_node : 0, .sizes = sizes_of(curve)};
    describe_settings(group, *query, &placed);
    return true;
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

/* Each group once, in order of series and scale. The caller frees them. */
static timed_group *groups_of(const model_system *system, sample_span sorted, size_t *count)
{
    timed_group *groups = NULL;
    size_t found = 0;
    for (sample_span curve = {0}; next_sweep(sorted, &curve);) {
        groups = grow(groups, found, sizeof *groups);
        found += describe_group(&groups[found], system, curve);
    }
    if (found > 0)
        qsort(groups, found, sizeof *groups, by_series_and_scale);
    *count = 0;
    for (size_t i = 0; i < found; i++) {
        if (i == 0 || by_series_and_scale(&groups[*count - 1], &groups[i]) != 0)
            groups[(*count)++] = groups[i];
        size_span *sizes = &groups[*count - 1].sizes;
        sizes->least = fmin(sizes->least, groups[i].sizes.least);
        sizes->most = fmax(sizes->most, groups[i].sizes.most);
    }
    return groups;
}

static bool spans(size_span outer, size_span inner)
{
    return outer.least <= inner.least && inner.most <= outer.most;
}

static bool joins(const group_range *range, const timed_group *group)
{
    return compare_series(range->first, group) == 0 && spans(group->sizes, range->sizes);
}

static short_text size_text(double bytes)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && fmod(bytes, 1024) == 0; unit++)
        bytes /= 1024;
    short_text size;
    snprintf(size.text, sizeof size.text, "%.0f%s", bytes, units[unit]);
    return size;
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
    fprintf(out, " bytes=%s", size_text(range->sizes.least).text);
    if (range->sizes.most > range->sizes.least)
        fprintf(out, "-%s", size_text(range->sizes.most).text);
    fprintf(out, "%s\n", range->first->settings);
}

/* Each group vouches for its own sizes, and two neighbours vouch for the groups between them at the
 * sizes that both have. Each such range extends over all neighbours that have those sizes too. Many
 * are then the same, and each is printed once. */
static void print_ranges(FILE *out, const timed_group *groups, size_t group_count)
{
    group_range *printed = allocate(2 * group_count, sizeof *printed);
    size_t count = 0;
    for (size_t i = 0; i + 1 < 2 * group_count; i++) {
        const timed_group *first = &groups[i / 2];
        const timed_group *last = &groups[(i + 1) / 2];
        size_span shared = {fmax(first->sizes.least, last->sizes.least),
                            fmin(first->sizes.most, last->sizes.most)};
        group_range range = {first, last, shared};
        while (range.first > groups && joins(&range, range.first - 1))
            range.first--;
        while (range.last + 1 < groups + group_count && joins(&range, range.last + 1))
            range.last++;
        bool is_new = compare_series(first, last) == 0 && shared.least <= shared.most;
        for (const group_range *old = printed; is_new && old < printed + count; old++)
            is_new =
                old->first != range.first || old->last != range.last || !spans(old->sizes, shared);
        if (is_new) {
            printed[count++] = range;
            print_range(out, &range);
        }
    }
    free(printed);
}

evidence_record evidence_record_of(const model_system *system, sample_span samples)
{
    size_t count = 0;
    timed_group *groups = groups_of(system, samples, &count);
    evidence_record record = {MODEL_EVIDENCE_SPECIFICATION, .least_nodes = MODEL_MAX_RANKS};
    for (size_t i = 0; i < count; i++) {
        record.ranks = (int)fmax(record.ranks, groups[i].ranks);
        record.nodes = (int)fmax(record.nodes, groups[i].nodes);
        record.least_nodes = (int)fmin(record.least_nodes, groups[i].nodes);
        record.ops |= 1U << groups[i].op;
    }
    if (count > 0) {
        record.basis = MODEL_EVIDENCE_MEASURED;
        size_t length = 0;
        FILE *out = must_have(open_memstream(&record.timings, &length));
        print_ranges(out, groups, count);
        fclose(out);
    }
    free(groups);
    return record;
}

void held_out_set_evidence(held_out *part, const evidence_record *record)
{
    model_kernel kernel = part->samples.items->timing.query.kernel;
    parameter_name of_kernel = kernel_parameter_name(kernel, "timed");
    const model_override overrides[] = {
        {kernel ? of_kernel.text : "evidence.timings", record->timings ? record->timings : "", 0},
        {"evidence.basis", model_word(MODEL_WORDS_EVIDENCE, (int)record->basis), 0}};
    model_system *before = part->system;
    /* A kernel's basis follows from its timings. */
    part->system = system_must_derive(before, overrides, kernel ? 1 : 2);
    model_system_close(before);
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
