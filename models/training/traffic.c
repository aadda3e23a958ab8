#include "traffic.h"

#include "models/arithmetic.h"
#include "models/collective/prediction.h"

#include <math.h>

static const struct {
    const char *text;
    model_dimension dimension;
    group_kind group;
} purposes[PURPOSES] = {
    [TP_GATHER] = {"gather activations", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [TP_SCATTER] = {"scatter activations", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [TP_REDUCE] = {"sum activations", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [TP_LOSS] = {"sum the loss", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [CP_RING] = {"pass keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [CP_QUERIES] = {"swap queries and outputs", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [CP_KEYS] = {"swap keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [EP_DISPATCH] = {"dispatch tokens", MODEL_DIMENSION_EP, GROUP_EXPERT},
    [EP_COMBINE] = {"combine tokens", MODEL_DIMENSION_EP, GROUP_EXPERT},
    [DP_WEIGHTS] = {"gather weights", MODEL_DIMENSION_DP, GROUP_DATA},
    [DP_GRADIENTS] = {"sum gradients", MODEL_DIMENSION_DP, GROUP_DATA},
    [DP_EXPERT_WEIGHTS] = {"gather experts' weights", MODEL_DIMENSION_DP, GROUP_EXPERT_DATA},
    [DP_EXPERT_GRADIENTS] = {"sum experts' gradients", MODEL_DIMENSION_DP, GROUP_EXPERT_DATA},
    [PP_SEND] = {"send to the next stage", MODEL_DIMENSION_PP, GROUP_PIPELINE},
    [PP_GATHER] = {"gather what was sent", MODEL_DIMENSION_PP, GROUP_TENSOR},
    [PP_TIED] = {"sum tied embeddings", MODEL_DIMENSION_PP, GROUP_ENDS},
};

const char *purpose_text(purpose why)
{
    return purposes[why].text;
}

model_dimension purpose_dimension(purpose why)
{
    return purposes[why].dimension;
}

group_kind purpose_group(purpose why)
{
    return purposes[why].group;
}

model_query traffic_query(const traffic *calls, purpose why, model_op op, double bytes)
{
    const mesh_group *group = &calls->mesh->groups[purposes[why].group];
    return (model_query){
        .size = sizeof(model_query),
        .op = op,
        .ranks = group->ranks,
        .bytes = (int64_t)ceil(min(bytes, 2.0 * MODEL_MAX_BYTES)),
        .nodes = group->nodes,
        .ranks_per_domain = group->ranks_per_domain,
        .stride = group->stride,
        .siblings = group->siblings,
    };
}

void traffic_ask(traffic *calls, purpose why, const model_query *query)
{
    calls->transfers[why] = (transfer){.bytes = 0};
    if (query->ranks == 1 || query->bytes == 0)
        return;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (calls->job->predict(calls->job->system, query, &prediction) == MODEL_OK) {
        load each = {prediction.time_s, (double)query->bytes * bus_factor(query->op, query->ranks)};
        calls->transfers[why] = (transfer){query->op, prediction.algorithm,
                                           prediction.limiting_tier, query->bytes, each};
    } else if (!calls->refused.ranks) {
        calls->refused = *query;
    }
}

void traffic_add(traffic *calls, purpose why, model_op op, double bytes)
{
    model_query query = traffic_query(calls, why, op, bytes);
    traffic_ask(calls, why, &query);
}

/* Hidden calls take memory bandwidth and processors from the compute. That goes by their bytes, so
 * a trickle over a slow link costs little. */
double exposed_beside(const training_job *job, load calls, double window_s)
{
    if (window_s == 0 || calls.time_s == 0)
        return calls.time_s;
    double cost_s =
        job->accelerator->training.overlap_cost * calls.sent_bytes * job->rates.s_per_byte;
    double hidden_share = min(window_s / calls.time_s, 1);
    return calls.time_s - hidden_share * max(calls.time_s - cost_s, 0);
}
