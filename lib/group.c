/* Prepared groups. */
#include "error.h"
#include "members.h"
#include "models/envelope.h"
#include "models/explanation.h"
#include "models/prediction.h"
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

double model_group_time_s(const model_group *group, int64_t bytes)
{
    if (!group || !bytes_in_range(bytes))
        return NAN;
    return curve_time_s(&envelope_piece(&group->cheapest, bytes)->cost, (double)bytes);
}

model_status model_group_predict(const model_group *group, int64_t bytes,
                                 model_prediction *prediction)
{
    if (!group || !bytes_in_range(bytes) || !sized_is_valid(prediction))
        return MODEL_ERROR_ARGUMENT;
    const forecast *basis =
        &group->contenders[envelope_piece(&group->cheapest, bytes)->winner].basis;
    model_prediction whole;
    whole.size = sizeof whole;
    bool same_header = prediction->size == sizeof whole;
    forecast_fill(basis, (double)bytes, curve_time_s(&basis->cost, (double)bytes),
                  same_header ? prediction : &whole);
    if (!same_header)
        sized_copy(prediction, &whole);
    return MODEL_OK;
}

size_t model_group_candidate_count(const model_group *group)
{
    return group ? (size_t)group->listed_count : 0;
}

static double contender_time_s(const contender *entry, int64_t bytes)
{
    return entry->refused ? INFINITY : curve_time_s(&entry->built.cost, (double)bytes);
}

static const contender *best_listed_as(const model_group *group, int index, int64_t bytes)
{
    const contender *best = group->contenders;
    while (best->listed_as != index)
        best++;
    for (const contender *other = best + 1; other < group->contenders + group->count; other++)
        if (other->listed_as == index &&
            contender_time_s(other, bytes) < contender_time_s(best, bytes))
            best = other;
    return best;
}

model_status model_group_candidate(const model_group *group, size_t index, int64_t bytes,
                                   model_candidate *described)
{
    if (index >= model_group_candidate_count(group) || !bytes_in_range(bytes) ||
        !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    const contender *entry = best_listed_as(group, (int)index, bytes);
    model_candidate whole = {
        .size = sizeof whole,
        .algorithm = method_algorithm(entry->built.method),
        .protocol = (model_protocol)(MODEL_PROTOCOL_LL + lane_protocol(entry->built.lane)),
        .refusal = refusal_reason(entry->refused),
        .chosen = group->contenders[envelope_piece(&group->cheapest, bytes)->winner].listed_as ==
                  (int)index,
    };
    if (!entry->refused)
        explain_candidate(&group->call, &entry->built, (double)bytes, &whole);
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
