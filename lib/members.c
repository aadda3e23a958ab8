/* Resolves a group that has a rank list or a traffic matrix, after checking them. */

#include "error.h"
#include "models/fabric/traffic_matrix.h"
#include "query.h"
#include "system.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MATRIX_RANKS = 16384
};

static int ascending(const void *first, const void *second)
{
    int a = *(const int *)first;
    int b = *(const int *)second;
    return (a > b) - (a < b);
}

/* How many accelerators a rank list may choose from: those of the query's nodes if it gives their
 * number, and otherwise all that the system can join. */
static int64_t accelerator_limit(const fabric *built, const model_query *query)
{
    int64_t node_size = built->per_node;
    if (fabric_has_torus(built)) {
        torus_span span;
        bool chosen = !torus_choose_slice(&built->torus, query, built->torus.chips, &span);
        node_size = chosen ? shape_chips(span.slice) : built->torus.chips;
    }
    if (query->nodes)
        return query->nodes * node_size < INT_MAX ? query->nodes * node_size : INT_MAX;
    if (built->scale_up_tiers == built->tier_count)
        return fabric_has_torus(built) ? node_size : built->tiers[built->tier_count - 1].size;
    return MODEL_MAX_RANKS;
}

static model_status check_list(const model_system *system, const model_query *query,
                               const int *sorted, model_error *error)
{
    if (query->stride > 1 || query->ranks_per_domain || query->axes)
        return FAIL(
            error, MODEL_ERROR_ARGUMENT,
            "a rank list says where ranks are, so it takes no stride, axes or ranks_per_domain");
    int64_t limit = accelerator_limit(&system->model.fabric, query);
    int extreme = sorted[0] < 0 ? sorted[0] : sorted[query->ranks - 1];
    if (extreme < 0 || extreme >= limit)
        return FAIL(
            error, MODEL_ERROR_PLACEMENT,
            "the rank list has accelerator %d, which is out of the range 0 to %lld on %.100s",
            extreme, (long long)limit - 1, model_system_name(system));
    for (int i = 1; i < query->ranks; i++)
        if (sorted[i] == sorted[i - 1])
            return FAIL(error, MODEL_ERROR_PLACEMENT,
                        "the rank list has a duplicate: accelerator %d is in it twice", sorted[i]);
    return MODEL_OK;
}

static model_status resolve(collective *call, const model_system *system, const model_query *query,
                            const group_members *members, model_error *error)
{
    refusal refused = collective_resolve(call, &system->model, query, members);
    return refused ? refuse(system, query, refused, error) : MODEL_OK;
}

static model_status resolve_list(collective *call, const model_system *system,
                                 const model_query *query, const int *accelerators,
                                 model_error *error)
{
    size_t count = (size_t)query->ranks;
    int *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return FAIL_NO_MEMORY(error);
    memcpy(sorted, accelerators, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ascending);
    model_status status = check_list(system, query, sorted, error);
    if (status == MODEL_OK)
        status = resolve(call, system, query, &(group_members){accelerators, sorted, 0}, error);
    free(sorted);
    return status;
}

static model_status check_traffic(const model_query *query, const double *traffic,
                                  model_error *error)
{
    size_t ranks = (size_t)query->ranks;
    if (query->op != MODEL_ALLTOALL || query->skew > 1 ||
        query->algorithm == MODEL_ALGORITHM_FAN_OUT)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a traffic matrix is for a direct alltoall, and takes the place of skew");
    if (ranks > MAX_MATRIX_RANKS)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a traffic matrix has at most %d ranks",
                    MAX_MATRIX_RANKS);
    double sent = 0;
    for (size_t cell = 0; cell < ranks * ranks; cell++) {
        if (!(traffic[cell] >= 0 && traffic[cell] <= 1e30))
            return FAIL(
                error, MODEL_ERROR_ARGUMENT,
                "the traffic from rank %zu to rank %zu is negative, too large or not a number",
                cell / ranks, cell % ranks);
        sent += cell / ranks == cell % ranks ? 0 : traffic[cell];
    }
    if (sent < 1e-30)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "the traffic matrix sends nothing between ranks");
    return MODEL_OK;
}

static model_status apply_traffic(collective *call, const model_members *members, int64_t first,
                                  model_error *error)
{
    call->has_traffic_matrix = true;
    int ranks = call->query->ranks;
    int *accelerators = malloc((size_t)ranks * sizeof *accelerators);
    double *scratch = malloc(2 * (size_t)ranks * sizeof *scratch);
    model_status status = accelerators && scratch ? MODEL_OK : FAIL_NO_MEMORY(error);
    for (int rank = 0; status == MODEL_OK && rank < ranks; rank++) {
        accelerators[rank] = collective_accelerator(
            call, &(group_members){members->accelerators, .first = first}, rank);
        if (accelerators[rank] < 0)
            status = FAIL(error, MODEL_ERROR_PLACEMENT, "%s",
                          refusals[REFUSAL_BEYOND_LAST_ACCELERATOR].reason);
    }
    if (status == MODEL_OK)
        group_links_apply_traffic(&call->group, &call->system->fabric, &call->placed,
                                  &(traffic_matrix){members->traffic, accelerators, scratch});
    free(accelerators);
    free(scratch);
    return status;
}

model_status resolve_members(collective *call, const model_system *system, const model_query *query,
                             const model_members *members, int64_t first, model_error *error)
{
    model_status status =
        members->traffic ? check_traffic(query, members->traffic, error) : MODEL_OK;
    if (status == MODEL_OK)
        status = members->accelerators
                     ? resolve_list(call, system, query, members->accelerators, error)
                     : resolve(call, system, query, &(group_members){.first = first}, error);
    return status == MODEL_OK && members->traffic ? apply_traffic(call, members, first, error)
                                                  : status;
}
