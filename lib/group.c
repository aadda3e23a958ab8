/* Prepared groups: a collective that is resolved once, and then asked about many sizes. */
#include "error.h"
#include "models/collective/candidate.h"
#include "models/collective/envelope.h"
#include "models/collective/prediction.h"
#include "models/collective/prepared_correction.h"
#include "models/collective/prepared_interval.h"
#include "nearest_evidence.h"
#include "query.h"
#include "sized.h"
#include "system.h"

#include <stdlib.h>

/* What a caller knows as one candidate: an algorithm with a protocol. Several of ours may stand
 * behind it, which differ only in how many channels they use. */
typedef struct listed_candidate {
    uint64_t indexes; /* a bit for each of them */
    model_kernel kernel;
    model_algorithm algorithm;
    model_protocol protocol;
    refusal refused; /* why the first of them cannot run */
} listed_candidate;

/* Where the query's siblings lie on the fabric in several ways, a group is a list with one of each.
 */
struct model_group {
    model_group *next_sibling;
    prepared_correction *correction; /* NULL if there is none, or only a kernel can run */
    envelope cheapest;               /* of the curves that no correction touches */
    model_query query;
    collective call;
    candidate_costs costs;
    cost_curve curves[MAX_CANDIDATES]; /* of the candidates that can run */
    prepared_interval interval;
    int listed_count;
    listed_candidate listed[MAX_CANDIDATES];
};

static void list_candidate(model_group *group, int index, refusal refused)
{
    candidate named;
    name_candidate(&group->call, index, &named);
    listed_candidate fresh = {0, named.kernel, candidate_algorithm(&named),
                              candidate_protocol(&named), refused};
    listed_candidate *at = group->listed;
    listed_candidate *end = at + group->listed_count;
    while (at < end && (at->algorithm != fresh.algorithm || at->protocol != fresh.protocol))
        at++;
    if (at == end)
        group->listed[group->listed_count++] = fresh;
    at->indexes |= UINT64_C(1) << index;
}

/* Lists each algorithm that does the operation, under each protocol that it has, and then the
 * kernel's schemes. */
static void list_candidates(model_group *group)
{
    const collective *call = &group->call;
    model_kernel kernel = group->query.kernel;
    group->listed_count = 0;
    if (!call->group.level_count) {
        list_candidate(group, __builtin_ctzll(group->costs.runnable), REFUSAL_NONE);
        return;
    }
    for (int which = 0; which < ALGORITHM_COUNT && !kernel_routes_tokens(kernel); which++) {
        unsigned variants = variants_of(library_of(call)->algorithms[which].protocols);
        for (int variant = 0; variant < VARIANT_COUNT; variant++)
            if (algorithm_does(which, group->query.op) && has_bit(variants, variant))
                list_candidate(group, which * LANES + variant,
                               candidate_refusal(call, which, variant));
    }
    for (int which = kernels[kernel].first_scheme; which <= kernels[kernel].last_scheme; which++)
        list_candidate(group, FIRST_SCHEME_INDEX + which, scheme_refusal(call, which));
}

static model_status build_tables(model_group *group, model_error *error)
{
    const collective *call = &group->call;
    int count = cost_curves_build(call, &group->costs, group->curves);
    prepared_interval_build(&group->interval, call, group->curves, count, &group->costs);
    int corrected = 0; /* of the curves; the library's come first */
    if (correction_applies(call, &group->costs)) {
        group->correction = malloc(sizeof *group->correction);
        if (!group->correction)
            return FAIL_NO_MEMORY(error);
        corrected = count - __builtin_popcount(call->schemes);
        prepared_correction_build(group->correction, call, &group->costs, group->curves, corrected);
    }
    if (corrected < count)
        envelope_build(&group->cheapest, group->curves + corrected, count - corrected);
    list_candidates(group);
    return MODEL_OK;
}

/* Puts one sibling at the head of the list, even if it fails. */
static model_status add_sibling(model_group **list, const model_system *system,
                                const model_query *query, const model_members *members,
                                int64_t first, model_error *error)
{
    model_group *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    *fresh = (model_group){.next_sibling = *list, .query = *query, .call.system = &system->model};
    *list = fresh;
    model_status status =
        resolve_members(&fresh->call, system, &fresh->query, members, first, error);
    if (status != MODEL_OK)
        return status;
    refusal refused = cost_candidates(&fresh->call, &fresh->costs);
    return refused ? refuse(system, query, refused, error) : build_tables(fresh, error);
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
        free(group->correction);
        free(group);
    }
}

static inline void predict_sibling(const model_group *group, int64_t bytes,
                                   model_prediction *prediction)
{
    if (group->correction) {
        remapping mapped = correction_remap(&group->correction->blend, (double)bytes);
        if (!prepared_corrected_predict(&group->interval, group->curves, mapped, (double)bytes,
                                        prediction))
            corrected_predict(&group->call, &group->costs, &group->correction->blend,
                              &group->interval.interval, mapped, (double)bytes, prediction);
        return;
    }
    const cost_curve *curve = &group->curves[envelope_range(&group->cheapest, bytes)->winner];
    cost_curve_predict(curve, (double)bytes, alpha_beta_time_s(&curve->cost, (double)bytes),
                       prediction);
    prepared_interval_predict(&group->interval, group->curves, bytes, prediction);
}

static inline double uncorrected_time_s(const model_group *group, int64_t bytes)
{
    return alpha_beta_time_s(&envelope_range(&group->cheapest, bytes)->cost, (double)bytes);
}

RARE static double corrected_group_time_s(const model_group *group, int64_t bytes)
{
    double library_s = prepared_correction_time_s(group->correction, bytes);
    return group->call.schemes ? min(library_s, uncorrected_time_s(group, bytes)) : library_s;
}

static inline double sibling_time_s(const model_group *group, int64_t bytes)
{
    return group->correction ? corrected_group_time_s(group, bytes)
                             : uncorrected_time_s(group, bytes);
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
    double time_s = 0;
    for (; group; group = group->next_sibling)
        time_s = max(time_s, sibling_time_s(group, bytes));
    return time_s;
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

model_status model_group_candidate(const model_group *group, size_t index, int64_t bytes,
                                   model_candidate *described)
{
    if (index >= model_group_candidate_count(group) || !bytes_in_range(bytes) ||
        !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    group = slowest_sibling(group, bytes);
    const listed_candidate *listed = &group->listed[index];
    remapping mapped = group->correction
                           ? correction_remap(&group->correction->blend, (double)bytes)
                           : (remapping){1, (double)bytes};
    cheapest_cost best =
        corrected_cheapest_among(&group->costs, listed->indexes, mapped, (double)bytes);
    model_prediction winner;
    predict_sibling(group, bytes, &winner);
    model_candidate whole = {
        .size = sizeof whole,
        .kernel = listed->kernel,
        .algorithm = listed->algorithm,
        .protocol = listed->protocol,
        .refusal = best.index < 0 ? refusal_reason(listed->refused) : NULL,
        .chosen = listed->algorithm == winner.algorithm && listed->protocol == winner.protocol,
    };
    if (best.index >= 0) {
        explain_candidate(&group->call, &group->costs, best.index, (double)bytes, &whole);
        whole.correction_s = group->correction ? best.time_s - whole.time_s : 0;
        whole.time_s = group->correction ? best.time_s : whole.time_s;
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
