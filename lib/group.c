/* Prepared groups: a collective that is resolved once, and then asked about many sizes. */
#include "error.h"
#include "models/collective/candidate.h"
#include "models/collective/envelope.h"
#include "models/collective/prediction.h"
#include "models/collective/prepared_interval.h"
#include "nearest_evidence.h"
#include "query.h"
#include "sized.h"
#include "system.h"

#include <stdlib.h>

/* What a caller knows as one candidate: an algorithm with a protocol. Several of ours may stand
 * behind it, which differ only in how many channels they use. */
typedef struct listed_candidate {
    model_kernel kernel;
    model_algorithm algorithm;
    model_protocol protocol;
    refusal refused; /* why the first of them cannot run */
} listed_candidate;

/* Where the query's siblings lie on the fabric in several ways, a group is a list with one of each.
 */
struct model_group {
    model_group *next_sibling;
    const correction *correction;
    envelope cheapest; /* of `curves` */
    model_query query;
    collective call;
    int count; /* of the candidates that can run, and of their curves */
    candidate candidates[MAX_CANDIDATES];
    cost_curve curves[MAX_CANDIDATES];
    candidate_costs costs; /* of `curves` */
    prepared_interval interval;
    int listed_count;
    listed_candidate listed[MAX_CANDIDATES];
};

static bool is_listed_as(const listed_candidate *listed, const candidate *which)
{
    return listed->algorithm == candidate_algorithm(which) &&
           listed->protocol == candidate_protocol(which);
}

static void add_candidate(model_group *group, const candidate *built, refusal refused)
{
    int place = 0;
    while (place < group->listed_count && !is_listed_as(&group->listed[place], built))
        place++;
    if (place == group->listed_count)
        group->listed[group->listed_count++] = (listed_candidate){
            built->kernel, candidate_algorithm(built), candidate_protocol(built), refused};
    if (refused)
        return;
    group->candidates[group->count] = *built;
    cost_curve_build(&group->call, built, &group->curves[group->count++]);
}

/* Adds each algorithm that does the operation, under each protocol that it has, and then the
 * kernel's schemes. */
static void add_all_candidates(model_group *group)
{
    model_kernel kernel = group->query.kernel;
    for (int which = 0; which < ALGORITHM_COUNT && !kernel_routes_tokens(kernel); which++) {
        unsigned variants = variants_of(library_of(&group->call)->algorithms[which].protocols);
        for (int variant = 0; variant < VARIANT_COUNT; variant++) {
            candidate built;
            if (algorithm_does(which, group->query.op) && (variants >> variant & 1U))
                add_candidate(group, &built, candidate_build(&group->call, which, variant, &built));
        }
    }
    for (int which = kernels[kernel].first_scheme; which <= kernels[kernel].last_scheme; which++) {
        candidate built;
        add_candidate(group, &built, candidate_of_scheme(&group->call, which, &built));
    }
}

static refusal find_candidates(model_group *group)
{
    candidate any;
    refusal refused = cheapest_candidate(&group->call, 1, &any, &group->costs);
    if (refused)
        return refused;
    group->count = group->listed_count = 0;
    if (group->call.group.level_count)
        add_all_candidates(group);
    else
        add_candidate(group, &any, REFUSAL_NONE);
    envelope_build(&group->cheapest, group->curves, group->count);
    prepared_interval_build(&group->interval, &group->call, group->curves, group->count,
                            &group->costs);
    return REFUSAL_NONE;
}

/* Puts one sibling at the head of the list, even if it fails. */
static model_status add_sibling(model_group **list, const model_system *system,
                                const model_query *query, const model_members *members,
                                int64_t first, model_error *error)
{
    model_group *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    fresh->next_sibling = *list;
    fresh->correction = system->correction;
    fresh->query = *query;
    *list = fresh;
    fresh->call = (collective){0};
    model_status status =
        resolve_members(&fresh->call, system, &fresh->query, members, first, error);
    refusal refused = status == MODEL_OK ? find_candidates(fresh) : REFUSAL_NONE;
    return refused ? refuse(system, query, refused, error) : status;
}

model_status model_group_prepare(const model_system *system, const model_query *callers_query,
                                 const model_members *callers_members, model_group **group,
                                 model_error *error)
{
    if (!system || !group)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system and an output are needed");
    model_query query;
    model_members members = MODEL_MEMBERS_INIT;
    model_status status = query_import(callers_query, &query, error);
    if (status == MODEL_OK && callers_members)
        status =
            sized_import(&members, callers_members, "members struct", "MODEL_MEMBERS_INIT", error);
    if (status != MODEL_OK)
        return status;
    int64_t firsts[MAX_DISTINCT_SIBLINGS] = {0};
    int count = members.accelerators
                    ? 1
                    : distinct_siblings(&system->model, &query, members.traffic != NULL, firsts);
    model_group *list = NULL;
    while (status == MODEL_OK && count > 0)
        status = add_sibling(&list, system, &query, &members, firsts[--count], error);
    if (status == MODEL_OK)
        *group = list;
    else
        model_group_close(list);
    return status;
}

void model_group_close(model_group *group)
{
    for (model_group *next; group; group = next) {
        next = group->next_sibling;
        free(group);
    }
}

static remapping remap(const model_group *group, double bytes)
{
    return group->correction ? correction_remap(group->correction, &group->call, bytes)
                             : (remapping){1, bytes};
}

/* The index of the cheapest candidate. */
static inline int winner_at(const model_group *group, remapping mapped, int64_t bytes)
{
    return group->correction
               ? corrected_cheapest(group->curves, group->count, mapped, (double)bytes)
               : envelope_range(&group->cheapest, bytes)->winner;
}

static inline void predict_sibling(const model_group *group, int64_t bytes,
                                   model_prediction *prediction)
{
    remapping mapped = remap(group, (double)bytes);
    const cost_curve *curve = &group->curves[winner_at(group, mapped, bytes)];
    if (group->correction) {
        corrected_predict(curve, mapped, (double)bytes, prediction);
        corrected_interval(group->correction, &group->call, &group->interval.interval,
                           &group->costs, mapped, (double)bytes, prediction);
    } else {
        cost_curve_predict(curve, (double)bytes, alpha_beta_time_s(&curve->cost, (double)bytes),
                           prediction);
        prepared_interval_predict(&group->interval, group->curves, bytes, prediction);
    }
}

RARE static double corrected_group_time_s(const model_group *group, int64_t bytes)
{
    remapping mapped = remap(group, (double)bytes);
    return corrected_time_s(&group->curves[winner_at(group, mapped, bytes)], mapped, (double)bytes);
}

static inline double sibling_time_s(const model_group *group, int64_t bytes)
{
    if (group->correction)
        return corrected_group_time_s(group, bytes);
    return alpha_beta_time_s(&envelope_range(&group->cheapest, bytes)->cost, (double)bytes);
}

RARE static const model_group *slowest_sibling(const model_group *group, int64_t bytes)
{
    const model_group *slowest = group;
    for (const model_group *at = group->next_sibling; at; at = at->next_sibling)
        if (sibling_time_s(at, bytes) > sibling_time_s(slowest, bytes))
            slowest = at;
    return slowest;
}

RARE static double slowest_sibling_time_s(const model_group *group, int64_t bytes)
{
    return sibling_time_s(slowest_sibling(group, bytes), bytes);
}

double model_group_time_s(const model_group *group, int64_t bytes)
{
    if (!group || !bytes_in_range(bytes))
        return NAN;
    return group->next_sibling ? slowest_sibling_time_s(group, bytes)
                               : sibling_time_s(group, bytes);
}

static inline void fill_prediction(const model_group *group, int64_t bytes,
                                   model_prediction *prediction)
{
    predict_sibling(group, bytes, prediction);
    for (const model_group *at = group->next_sibling; at; at = at->next_sibling) {
        model_prediction other = MODEL_PREDICTION_INIT;
        predict_sibling(at, bytes, &other);
        keep_slower(prediction, &other);
    }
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

size_t model_group_nearest_evidence(const model_group *group, int64_t bytes, char *text,
                                    size_t capacity_bytes)
{
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if ((!text && capacity_bytes) || model_group_predict(group, bytes, &prediction) != MODEL_OK)
        return 0;
    return describe_nearest_evidence(&slowest_sibling(group, bytes)->call, prediction.evidence,
                                     text, capacity_bytes);
}

size_t model_group_candidate_count(const model_group *group)
{
    return group ? (size_t)group->listed_count : 0;
}

/* The index of the cheapest of our candidates behind a listed one; -1 if none can run. */
static int cheapest_listed_as(const model_group *group, const listed_candidate *listed,
                              remapping mapped, double bytes)
{
    int best = -1;
    for (int i = 0; i < group->count; i++)
        if (is_listed_as(listed, &group->candidates[i]) &&
            (best < 0 ||
             corrected_is_cheaper(&group->curves[i], &group->curves[best], mapped, bytes)))
            best = i;
    return best;
}

model_status model_group_candidate(const model_group *group, size_t index, int64_t bytes,
                                   model_candidate *described)
{
    if (index >= model_group_candidate_count(group) || !bytes_in_range(bytes) ||
        !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    group = slowest_sibling(group, bytes);
    const listed_candidate *listed = &group->listed[index];
    remapping mapped = remap(group, (double)bytes);
    int best = cheapest_listed_as(group, listed, mapped, (double)bytes);
    model_candidate whole = {
        .size = sizeof whole,
        .kernel = listed->kernel,
        .algorithm = listed->algorithm,
        .protocol = listed->protocol,
        .refusal = best < 0 ? refusal_reason(listed->refused) : NULL,
        .chosen = is_listed_as(listed, &group->candidates[winner_at(group, mapped, bytes)]),
    };
    if (best >= 0)
        explain_candidate(&group->call, &group->candidates[best], (double)bytes, &whole);
    if (best >= 0 && group->correction) {
        double time_s = corrected_time_s(&group->curves[best], mapped, (double)bytes);
        whole.correction_s = time_s - whole.time_s;
        whole.time_s = time_s;
    }
    sized_copy(described, &whole);
    return MODEL_OK;
}

model_status model_group_placement(const model_group *group, model_placement *described)
{
    if (!group || !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    group = slowest_sibling(group, MODEL_MAX_BYTES);
    const fabric *system = &group->call.system->fabric;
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
