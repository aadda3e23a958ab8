/* model_predict(), and the checks on what it is given. */
#include "error.h"
#include "field_check.h"
#include "group_cache.h"
#include "models/collective/prediction.h"
#include "models/collective/routing.h"
#include "query.h"
#include "sized.h"
#include "system.h"

RARE static const char *routing_conflict(const model_query *query)
{
    if (!routes_tokens(query->op))
        return "tokens, hidden, experts, top_k and max_nodes are for dispatch and combine";
    if (!query->hidden)
        return "dispatch and combine need hidden, the number of elements in a token";
    if (!query->experts)
        return "dispatch and combine need experts, the number of experts over all the ranks";
    if (!query->top_k)
        return "dispatch and combine need top_k, the number of experts for each token";
    if (query->top_k > query->experts)
        return "top_k is above the number of experts";
    if (query->top_k > MAX_TOP_K)
        return "top_k must be from 1 to 512";
    if (query->copies_per_token || query->domains_per_token)
        return "dispatch and combine take top_k and max_nodes, not copies_per_token and "
               "domains_per_token";
    return NULL;
}

/* What is wrong among fields that are each valid alone; NULL if nothing is. */
static inline const char *query_conflict(const model_query *query)
{
    traffic_pattern pattern = pattern_of(query->op);
    if (query->source >= query->ranks || query->destination >= query->ranks)
        return "source and destination must be ranks of the group, from 0 to ranks - 1";
    if (query->source && query->source == query->destination)
        return "source and destination are the same rank";
    if (query->skew > 1 && pattern != PATTERN_ALL_PAIRS)
        return "skew is for an alltoall, a dispatch or a combine";
    if ((query->source || query->destination) && !(pattern & SENDS))
        return "source and destination are the ends of a p2p";
    if (query->skew > query->ranks)
        return "skew must be from 1 to the number of ranks";
    if (!kernel_does(query->kernel, query->op))
        return kernel_routes_tokens(query->kernel)
                   ? "the throughput and low_latency kernels do only dispatch and combine"
                   : "the pull and push kernels do only all_reduce";
    bool has_routing =
        query->tokens | query->hidden | query->experts | query->top_k | query->max_nodes;
    return has_routing || routes_tokens(query->op) ? routing_conflict(query) : NULL;
}

/* The size that a query asks about; 0 if it is out of range. */
static inline int64_t size_of(const model_query *query)
{
    if (!query->tokens)
        return bytes_in_range(query->bytes) ? query->bytes : 0;
    if (query->tokens < 0 || query->tokens > MODEL_MAX_RANKS || query->top_k < 0 ||
        query->hidden < 0 || query->hidden > MODEL_MAX_RANKS ||
        (unsigned)query->datatype >= DATATYPE_COUNT)
        return 0;
    double bytes =
        (double)token_bytes(query->datatype, query->hidden) * query->top_k * query->tokens;
    return bytes <= (double)MODEL_MAX_BYTES ? (int64_t)bytes : 0;
}

int64_t model_query_bytes(const model_query *query)
{
    model_query ours = MODEL_QUERY_INIT;
    return sized_import(&ours, query, "query", "MODEL_QUERY_INIT", NULL) == MODEL_OK
               ? size_of(&ours)
               : 0;
}

model_status query_import(const model_query *callers, model_query *ours, model_error *error)
{
    *ours = (model_query)MODEL_QUERY_INIT;
    model_status status = sized_import(ours, callers, "query", "MODEL_QUERY_INIT", error);
    if (status == MODEL_OK)
        status = fields_check(query_fields, ours, error);
    const char *conflict = status == MODEL_OK ? query_conflict(ours) : NULL;
    return conflict ? FAIL(error, MODEL_ERROR_ARGUMENT, "%s", conflict) : status;
}

/* The checks of query_import(), quickly and without a message. */
static inline bool query_is_valid(const model_query *query)
{
#pragma GCC unroll 64 /* so that each row is known at compile time */
    for (int i = 0; i < QUERY_FIELD_COUNT; i++)
        if (!field_is_valid(&query_fields[i], query))
            return false;
    return !query_conflict(query);
}

/* A query that is not in the cache, or one of the few sizes at which its entry cannot tell. */
RARE static model_status work_out(const model_system *system, const model_query *query,
                                  bool with_interval, model_prediction *prediction)
{
    if (!query_is_valid(query))
        return MODEL_ERROR_ARGUMENT;
    refusal refused = predict(&system->model, query, with_interval, prediction);
    return refused ? refusals[refused].status : MODEL_OK;
}

/* Both structs are as this release has them. */
static inline model_status predict_query(const model_system *system, const model_query *query,
                                         bool with_interval, model_prediction *prediction)
{
    model_query sized;
    if (query->tokens) {
        sized = *query;
        sized.bytes = size_of(query);
        query = &sized;
    }
    if (!bytes_in_range(query->bytes))
        return MODEL_ERROR_ARGUMENT;
    unsigned bucket = group_cache_bucket(query);
    const cached_group *cached = group_cache_find(system->cache, bucket, query);
    if (cached && cached_group_predict(cached, query->bytes, prediction))
        return MODEL_OK;
    model_status status = work_out(system, query, with_interval, prediction);
    if (status == MODEL_OK && !cached)
        group_cache_count_miss(system->cache, bucket, &system->model, query);
    return status;
}

/* For a caller that was built with the header of another release. */
RARE static model_status predict_resized(const model_system *system, const model_query *query,
                                         model_prediction *prediction)
{
    if (!system || !sized_is_valid(prediction))
        return MODEL_ERROR_ARGUMENT;
    model_query ours = MODEL_QUERY_INIT;
    model_prediction whole = MODEL_PREDICTION_INIT;
    model_status status = sized_import(&ours, query, "query", "MODEL_QUERY_INIT", NULL);
    if (status == MODEL_OK)
        status = predict_query(system, &ours, true, &whole);
    if (status == MODEL_OK)
        sized_copy(prediction, &whole);
    return status;
}

static inline model_status predict_any_size(const model_system *system, const model_query *query,
                                            bool with_interval, model_prediction *prediction)
{
    bool same_header = system && query && prediction && query->size == sizeof *query &&
                       prediction->size == sizeof *prediction;
    return same_header ? predict_query(system, query, with_interval, prediction)
                       : predict_resized(system, query, prediction);
}

model_status model_predict(const model_system *system, const model_query *query,
                           model_prediction *prediction)
{
    return predict_any_size(system, query, true, prediction);
}

model_status model_predict_without_interval(const model_system *system, const model_query *query,
                                            model_prediction *prediction)
{
    return predict_any_size(system, query, false, prediction);
}

model_status model_query_check(const model_system *system, const model_query *query,
                               model_error *error)
{
    if (!system)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system is needed");
    model_query ours;
    model_status status = query_import(query, &ours, error);
    if (status != MODEL_OK)
        return status;
    if (!size_of(&ours))
        return routes_tokens(ours.op) && (ours.tokens || !ours.bytes)
                   ? FAIL(error, MODEL_ERROR_ARGUMENT,
                          "tokens must be 1 or more, and make at most 2^50 bytes")
                   : FAIL(error, MODEL_ERROR_ARGUMENT, "bytes must be from 1 to 2^50, not %lld",
                          (long long)ours.bytes);
    ours.bytes = size_of(&ours);
    model_prediction unused = MODEL_PREDICTION_INIT;
    refusal refused = predict(&system->model, &ours, false, &unused);
    return refused ? refuse(system, &ours, refused, error) : MODEL_OK;
}

double model_bus_factor(model_op op, int ranks)
{
    return (unsigned)op < OP_COUNT && ranks > 0 ? bus_factor(pattern_of(op), 1.0 / ranks) : NAN;
}
