/* model_predict(), and the checks on what it is given. */
#include "error.h"
#include "models/collective/prediction.h"
#include "query.h"
#include "sized.h"
#include "system.h"

static inline bool is_count(int value)
{
    return (unsigned)value <= MODEL_MAX_RANKS;
}

static const char *count_fault(const model_query *query)
{
#define FAULT_IN(field)                                                                            \
    if (!is_count(query->field))                                                                   \
    return #field " must be from 1 to 16777216, or 0 for its default"
    FAULT_IN(nodes);
    FAULT_IN(ranks_per_domain);
    FAULT_IN(stride);
    FAULT_IN(siblings);
    FAULT_IN(slice[0]);
    FAULT_IN(slice[1]);
    FAULT_IN(slice[2]);
    FAULT_IN(max_channels);
    FAULT_IN(copies_per_token);
    FAULT_IN(domains_per_token);
    return NULL;
#undef FAULT_IN
}

static const char *option_fault(const model_query *query)
{
    if ((unsigned)query->algorithm > MODEL_ALGORITHM_FAN_OUT ||
        (unsigned)query->protocol > MODEL_PROTOCOL_SIMPLE ||
        (unsigned)query->datatype > MODEL_DATATYPE_INT64 ||
        (unsigned)query->launch > MODEL_LAUNCH_GRAPH)
        return "unknown algorithm, protocol, data type or launch";
    if (query->axes >> MODEL_MAX_AXES)
        return "a torus has only the axes x, y and z";
    if ((unsigned)query->source >= (unsigned)query->ranks ||
        (unsigned)query->destination >= (unsigned)query->ranks)
        return "source and destination must be ranks of the group, from 0 to ranks - 1";
    if (query->source && query->source == query->destination)
        return "source and destination are the same rank";
    if (query->skew > 1 && query->op != MODEL_ALLTOALL)
        return "skew is for an alltoall";
    if ((query->source || query->destination) && query->op != MODEL_P2P &&
        query->op != MODEL_SENDRECV)
        return "source and destination are the ends of a p2p";
    if (query->skew != 0 && !(query->skew >= 1 && query->skew <= query->ranks))
        return "skew must be from 1 to the number of ranks";
    return count_fault(query);
}

const char *query_fault(const model_query *query)
{
    if ((unsigned)query->op > MODEL_P2P)
        return "unknown operation";
    if (query->ranks < 1 || query->ranks > MODEL_MAX_RANKS)
        return "ranks must be from 1 to 16777216";
    return option_fault(query);
}

model_status query_import(const model_query *callers, model_query *ours, model_error *error)
{
    *ours = (model_query)MODEL_QUERY_INIT;
    model_status status = sized_import(ours, callers, "query", "MODEL_QUERY_INIT", error);
    if (status != MODEL_OK)
        return status;
    const char *fault = query_fault(ours);
    return fault ? FAIL(error, MODEL_ERROR_ARGUMENT, "%s", fault) : MODEL_OK;
}

static inline refusal predict_on(const model_system *system, const model_query *query,
                                 model_prediction *prediction)
{
    return system->corrected_by
               ? predict_corrected(&system->built, system->corrected_by, query, prediction)
               : predict(&system->built, query, prediction);
}

static model_status predict_with_words(const model_system *system, const model_query *query,
                                       model_prediction *prediction, model_error *error)
{
    if (!system || !sized_is_valid(prediction))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system is needed");
    model_query ours;
    model_status status = query_import(query, &ours, error);
    if (status != MODEL_OK)
        return status;
    if (!bytes_in_range(ours.bytes))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "bytes must be from 1 to 2^50, not %lld",
                    (long long)ours.bytes);
    model_prediction whole = MODEL_PREDICTION_INIT;
    refusal refused = predict_on(system, &ours, &whole);
    if (refused)
        return refuse(system, &ours, refused, error);
    sized_copy(prediction, &whole);
    return MODEL_OK;
}

model_status model_predict(const model_system *system, const model_query *query,
                           model_prediction *prediction)
{
    bool same_header = system && query && prediction && query->size == sizeof *query &&
                       prediction->size == sizeof *prediction;
    if (!same_header)
        return predict_with_words(system, query, prediction, NULL);
    if (!bytes_in_range(query->bytes))
        return MODEL_ERROR_ARGUMENT;
    const shelved_group *shelved = system->ready ? shelf_find(system->ready, query) : NULL;
    if (shelved) {
        shelf_predict(system->ready, shelved, (double)query->bytes, prediction);
        return MODEL_OK;
    }
    if (query_fault(query))
        return MODEL_ERROR_ARGUMENT;
    return refusal_status(predict_on(system, query, prediction));
}

model_status model_query_check(const model_system *system, const model_query *query,
                               model_error *error)
{
    model_prediction unused = MODEL_PREDICTION_INIT;
    return predict_with_words(system, query, &unused, error);
}

double model_bus_factor(model_op op, int ranks)
{
    return (unsigned)op <= MODEL_P2P && ranks > 0 ? bus_factor(op, ranks) : NAN;
}
