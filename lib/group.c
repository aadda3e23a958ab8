/* Prepared groups: a collective that is resolved once, and then asked about many sizes. */
#include "error.h"
#include "models/collective/envelope.h"
#include "models/collective/prediction.h"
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

/* One of the ways in which the query's siblings lie on the fabric. Most groups have only one. */
typedef struct sibling {
    prepared_call *prepared;
    collective call;
    candidate_costs costs;
    int listed_count;
    listed_candidate listed[MAX_CANDIDATES];
} sibling;

struct model_group {
    envelope *times;
    int sibling_count;
    model_query query;
    sibling siblings[];
};

static void list_candidate(sibling *one, int index, refusal refused)
{
    candidate named;
    name_candidate(&one->call, index, &named);
    listed_candidate fresh = {0, named.kernel, candidate_algorithm(&named),
                              candidate_protocol(&named), refused};
    listed_candidate *at = one->listed;
    listed_candidate *end = at + one->listed_count;
    while (at < end && (at->algorithm != fresh.algorithm || at->protocol != fresh.protocol))
        at++;
    if (at == end)
        one->listed[one->listed_count++] = fresh;
    at->indexes |= UINT64_C(1) << index;
}

/* Lists each algorithm that does the operation, under each protocol that it has, and then the
 * kernel's schemes. */
static void list_candidates(sibling *one, const model_query *query)
{
    const collective *call = &one->call;
    model_kernel kernel = query->kernel;
    if (!call->group.level_count) {
        list_candidate(one, __builtin_ctzll(one->costs.runnable), REFUSAL_NONE);
        return;
    }
    for (int which = 0; which < ALGORITHM_COUNT && !kernel_routes_tokens(kernel); which++) {
        unsigned variants = variants_of(library_of(call)->algorithms[which].protocols);
        for (int variant = 0; variant < VARIANT_COUNT; variant++)
            if (algorithm_does(which, query->op) && has_bit(variants, variant))
                list_candidate(one, which * LANES + variant,
                               candidate_refusal(call, which, variant));
    }
    for (int which = kernels[kernel].first_scheme; which <= kernels[kernel].last_scheme; which++)
        list_candidate(one, FIRST_SCHEME_INDEX + which, scheme_refusal(call, which));
}

static model_status prepare_sibling(sibling *fresh, const model_system *system,
                                    const model_query *query, const model_members *members,
                                    int64_t first, model_error *error)
{
    model_status status = resolve_members(&fresh->call, system, query, members, first, error);
    if (status != MODEL_OK)
        return status;
    refusal refused = cost_candidates(&fresh->call, &fresh->costs);
    if (refused)
        return refuse(system, query, refused, error);
    list_candidates(fresh, query);
    fresh->prepared = malloc(prepared_call_size_bytes(&fresh->call, &fresh->costs));
    if (!fresh->prepared)
        return FAIL_NO_MEMORY(error);
    prepared_call_build(fresh->prepared, &fresh->call, &fresh->costs);
    return MODEL_OK;
}

static model_status prepare_times(model_group *group, model_error *error)
{
    const prepared_call *siblings[MAX_DISTINCT_SIBLINGS];
    for (int i = 0; i < group->sibling_count; i++)
        siblings[i] = group->siblings[i].prepared;
    envelope *roomy = malloc(sizeof *roomy + ENVELOPE_MAX_RANGES * sizeof *roomy->ranges);
    if (!roomy)
        return FAIL_NO_MEMORY(error);
    size_t count = (size_t)envelope_build(roomy, siblings, group->sibling_count);
    envelope *trimmed = realloc(roomy, sizeof *roomy + count * sizeof *roomy->ranges);
    group->times = trimmed ? trimmed : roomy;
    return MODEL_OK;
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
    model_group *fresh = calloc(1, sizeof *fresh + (size_t)count * sizeof(sibling));
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    fresh->query = query;
    fresh->sibling_count = count;
    for (int i = 0; i < count && status == MODEL_OK; i++)
        status =
            prepare_sibling(&fresh->siblings[i], system, &fresh->query, &members, firsts[i], error);
    if (status == MODEL_OK)
        status = prepare_times(fresh, error);
    if (status == MODEL_OK)
        *group = fresh;
    else
        model_group_close(fresh);
    return status;
}

void model_group_close(model_group *group)
{
    if (!group)
        return;
    for (int i = 0; i < group->sibling_count; i++)
        free(group->siblings[i].prepared);
    free(group->times);
    free(group);
}

static inline void predict_sibling(const sibling *one, int64_t bytes, model_prediction *prediction)
{
    if (!prepared_call_predict(one->prepared, bytes, prediction))
        predict_costed(&one->call, &one->costs, one->prepared->blend, (double)bytes, true,
                       prediction);
}

/* One sibling's prediction, as if it were the only one. */
RARE static model_prediction predict_alone(const sibling *one, int64_t bytes)
{
    model_prediction prediction = MODEL_PREDICTION_INIT;
    prediction_start(&prediction);
    predict_sibling(one, bytes, &prediction);
    return prediction;
}

static const sibling *slowest_sibling(const model_group *group, int64_t bytes)
{
    const sibling *slowest = group->siblings;
    for (int i = 1; i < group->sibling_count; i++)
        if (predict_alone(&group->siblings[i], bytes).time_s > predict_alone(slowest, bytes).time_s)
            slowest = &group->siblings[i];
    return slowest;
}

RARE static double time_beyond_table_s(const model_group *group, int64_t bytes)
{
    return bytes_in_range(bytes) ? predict_alone(slowest_sibling(group, bytes), bytes).time_s : NAN;
}

double model_group_time_s(const model_group *group, int64_t bytes)
{
    if (!group)
        return NAN;
    return bytes >= 1 && bytes <= group->times->most_bytes ? envelope_time_s(group->times, bytes)
                                                           : time_beyond_table_s(group, bytes);
}

model_status model_group_predict(const model_group *group, int64_t bytes,
                                 model_prediction *prediction)
{
    if (!group || !bytes_in_range(bytes) || !sized_is_valid(prediction))
        return MODEL_ERROR_ARGUMENT;
    model_prediction whole;
    whole.size = sizeof whole;
    bool same_header = prediction->size == sizeof whole;
    model_prediction *filled = same_header ? prediction : &whole;
    prediction_start(filled);
    for (int i = 0; i < group->sibling_count; i++)
        predict_sibling(&group->siblings[i], bytes, filled);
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
    return group ? (size_t)group->siblings->listed_count : 0;
}

model_status model_group_candidate(const model_group *group, size_t index, int64_t bytes,
                                   model_candidate *described)
{
    if (index >= model_group_candidate_count(group) || !bytes_in_range(bytes) ||
        !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    const sibling *one = slowest_sibling(group, bytes);
    const listed_candidate *listed = &one->listed[index];
    remapping mapped = correction_remap(one->prepared->blend, (double)bytes);
    cheapest_cost best =
        corrected_cheapest_among(&one->costs, listed->indexes, mapped, (double)bytes);
    model_prediction winner = predict_alone(one, bytes);
    model_candidate whole = {
        .size = sizeof whole,
        .kernel = listed->kernel,
        .algorithm = listed->algorithm,
        .protocol = listed->protocol,
        .refusal = best.index < 0 ? refusals[listed->refused].reason : NULL,
        .chosen = listed->algorithm == winner.algorithm && listed->protocol == winner.protocol,
    };
    if (best.index >= 0) {
        explain_candidate(&one->call, &one->costs, best.index, (double)bytes, &whole);
        whole.correction_s = one->prepared->blend ? best.time_s - whole.time_s : 0;
        whole.time_s = one->prepared->blend ? best.time_s : whole.time_s;
    }
    sized_copy(described, &whole);
    return MODEL_OK;
}

model_status model_group_placement(const model_group *group, model_placement *described)
{
    if (!group || !sized_is_valid(described))
        return MODEL_ERROR_ARGUMENT;
    const collective *call = &slowest_sibling(group, MODEL_MAX_BYTES)->call;
    const fabric *system = &call->system->fabric;
    const placement *placed = &call->placed;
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
