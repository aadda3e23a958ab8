/* Prepared groups. */
#include "error.h"
#include "members.h"
#include "models/collective/envelope.h"
#include "models/collective/explanation.h"
#include "models/collective/prediction.h"
#include "query.h"
#include "sized.h"
#include "system.h"

#include <stdlib.h>

enum {
    MAX_CANDIDATES = METHOD_COUNT * LANES
};

/* Contenders that differ only in their channels are one candidate to a caller. */
typedef struct contender {
    candidate built;
    forecast basis;
    refusal refused;
    int listed_as;
} contender;

struct model_group {
    const correction *corrected_by;
    envelope cheapest; /* its winners index `contenders` */
    model_query query;
    collective call;
    int count;
    int listed_count;
    contender contenders[MAX_CANDIDATES];
};

static bool look_alike(const candidate *first, const candidate *second)
{
    return method_algorithm(first->method) == method_algorithm(second->method) &&
           lane_protocol(first->lane) == lane_protocol(second->lane);
}

static void add_contender(model_group *group, method which, int lane)
{
    contender *next = &group->contenders[group->count++];
    next->refused = candidate_build(&group->call, which, lane, &next->built);
    const contender *alike = group->contenders;
    while (!look_alike(&alike->built, &next->built))
        alike++;
    next->listed_as = alike == next ? group->listed_count++ : alike->listed_as;
}

static void add_contenders(model_group *group)
{
    const library_description *library = &group->call.system->description->library;
    for (method which = 0; which < METHOD_COUNT; which++)
        for (int lane = 0; lane < LANES; lane++)
            if ((methods_for_op(group->query.op) >> which & 1U) &&
                (lanes_of(library->methods[which].protocols) >> lane & 1U))
                add_contender(group, which, lane);
}

static refusal rank_contenders(model_group *group)
{
    group->count = group->listed_count = 0;
    if (group->call.group.level_count) {
        candidate any;
        refusal refused = cheapest_candidate(&group->call, 1, &any);
        if (refused)
            return refused;
        add_contenders(group);
    } else {
        group->contenders[group->count++] = (contender){.built = lone_rank_candidate(&group->call)};
        group->listed_count = 1;
    }
    curve curves[MAX_CANDIDATES];
    int labels[MAX_CANDIDATES];
    int runnable = 0;
    for (int i = 0; i < group->count; i++) {
        contender *entry = &group->contenders[i];
        if (entry->refused)
            continue;
        forecast_build(&group->call, &entry->built, &entry->basis);
        curves[runnable] = entry->built.cost;
        labels[runnable++] = i;
    }
    envelope_build(&group->cheapest, curves, labels, runnable);
    return REFUSAL_NONE;
}

model_status model_group_prepare(const model_system *system, const model_query *query,
                                 const model_members *members, model_group **group,
                                 model_error *error)
{
    if (!system || !group)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system and an output are needed");
    model_group *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    fresh->corrected_by = system->corrected_by;
    model_status status = query_import(query, &fresh->query, error);
    if (status == MODEL_OK)
        status = resolve_members(&fresh->call, system, &fresh->query, members, error);
    refusal refused = status == MODEL_OK ? rank_contenders(fresh) : REFUSAL_NONE;
    if (refused)
        status = refuse(system, &fresh->query, refused, error);
    if (status == MODEL_OK)
        *group = fresh;
    else
        free(fresh);
    return status;
}

void model_group_close(model_group *group)
{
    free(group);
}

enum {
    ANY_LISTING = -1
};

/* The cheapest contender with that place in the list, and its time. */
typedef struct choice {
    const contender *entry;
    remapping mapped;
    double time_s;
} choice;

RARE static choice choose(const model_group *group, int listed_as, int64_t bytes)
{
    choice best = {group->contenders, {1, (double)bytes}, INFINITY};
    if (group->corrected_by)
        best.mapped = correction_remap(group->corrected_by, &group->call, (double)bytes);
    bool can_run = false; /* a contender that cannot is still listed */
    for (int i = group->count - 1; i >= 0; i--) {
        const contender *at = &group->contenders[i];
        if ((listed_as != ANY_LISTING && at->listed_as != listed_as) || (can_run && at->refused))
            continue;
        if (!can_run || !corrected_is_cheaper(&group->call, &best.entry->built, &at->built,
                                              best.mapped, (double)bytes))
            best.entry = at;
        can_run = !at->refused;
    }
    if (can_run)
        best.time_s =
            corrected_time_s(&group->call, &best.entry->built, best.mapped, (double)bytes);
    return best;
}

static inline void fill_prediction(const model_group *group, int64_t bytes,
                                   model_prediction *prediction)
{
    if (group->corrected_by) {
        choice best = choose(group, ANY_LISTING, bytes);
        corrected_fill(&best.entry->basis, best.mapped, (double)bytes, best.time_s, prediction);
    } else {
        const forecast *basis =
            &group->contenders[envelope_piece(&group->cheapest, bytes)->winner].basis;
        forecast_fill(basis, (double)bytes, curve_time_s(&basis->cost, (double)bytes), prediction);
    }
}

double model_group_time_s(const model_group *group, int64_t bytes)
{
    if (!group || !bytes_in_range(bytes))
        return NAN;
    if (group->corrected_by)
        return choose(group, ANY_LISTING, bytes).time_s;
    return curve_time_s(&envelope_piece(&group->cheapest, bytes)->cost, (double)bytes);
}

model_status model_group_predict(const model_group *group, int64_t bytes,
                                 model_prediction *prediction)
{
    if (!group || !bytes_in_range(bytes) || !sized_is_valid(prediction))
        return MODEL_ERROR_ARGUMENT;
    model_prediction whole;
    whole.size = sizeof whole;
    bool same_header = prediction->size == sizeof whole;
    fill_prediction(group, bytes, same_header ? prediction : &whole);
    if (!same_header)
        sized_copy(prediction, &whole);
    return MODEL_OK;
}

size_t model_group_candidate_count(const model_group *group)
{
    return group ? (size_t)group->listed_count : 0;
}

model_status model_group_candidate(const model_group *group, size_t index, int64_t bytes,
                                   model_candidate *described)
{
    if (index >= model_group_candidate_count(group) || !bytes_in_range(bytes) ||
        !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    choice listed = choose(group, (int)index, bytes);
    const contender *entry = listed.entry;
    const contender *winner =
        group->corrected_by ? choose(group, ANY_LISTING, bytes).entry
                            : &group->contenders[envelope_piece(&group->cheapest, bytes)->winner];
    model_candidate whole = {
        .size = sizeof whole,
        .algorithm = method_algorithm(entry->built.method),
        .protocol = (model_protocol)(MODEL_PROTOCOL_LL + lane_protocol(entry->built.lane)),
        .refusal = refusal_reason(entry->refused),
        .chosen = winner->listed_as == (int)index,
    };
    if (!entry->refused)
        explain_candidate(&group->call, &entry->built, (double)bytes, &whole);
    if (!entry->refused && group->corrected_by) {
        whole.correction_s = listed.time_s - whole.time_s;
        whole.time_s = listed.time_s;
    }
    sized_copy(described, &whole);
    return MODEL_OK;
}

model_status model_group_placement(const model_group *group, model_placement *described)
{
    if (!group || !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    const fabric *system = group->call.system;
    const placement *placed = &group->call.placed;
    const spread *nodes = placed_nodes(system, placed);
    model_placement whole = {
        .size = sizeof whole,
        .nodes = nodes->count,
        .ranks_per_node = nodes->most,
        .domains = system->scale_up_tiers ? placed->tiers[system->scale_up_tiers - 1].count
                                          : placed->ranks,
        .siblings = placed->siblings,
    };
    if (fabric_has_torus(system)) {
        memcpy(whole.slice, placed->torus.slice, sizeof whole.slice);
        whole.wrapped_axes = placed->torus.wrapped_axes;
    }
    sized_copy(described, &whole);
    return MODEL_OK;
}
