#include "calls.h"

#include "models/arithmetic.h"
#include "models/collective/operation.h"

#include <math.h>

const purpose_row purposes[PURPOSES] = {
    [TP_GATHER] = {"gather activations", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [TP_SCATTER] = {"scatter activations", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [TP_REDUCE] = {"sum activations", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [TP_LOSS] = {"sum the loss", MODEL_DIMENSION_TP, GROUP_TENSOR},
    [CP_RING] = {"pass keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [CP_QUERIES] = {"swap queries and outputs", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [CP_KEYS] = {"swap keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [CP_LINEAR] = {"swap linear attention's heads", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [CP_GATHER] = {"gather keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [CP_SCATTER] = {"sum keys' and values' gradients", MODEL_DIMENSION_CP, GROUP_CONTEXT},
    [ETP_GATHER] = {"gather experts' inputs", MODEL_DIMENSION_TP, GROUP_EXPERT_TENSOR},
    [ETP_SCATTER] = {"scatter experts' outputs", MODEL_DIMENSION_TP, GROUP_EXPERT_TENSOR},
    [EP_DISPATCH] = {"dispatch tokens", MODEL_DIMENSION_EP, GROUP_EXPERT},
    [EP_COMBINE] = {"combine tokens", MODEL_DIMENSION_EP, GROUP_EXPERT},
    [DP_WEIGHTS] = {"gather weights", MODEL_DIMENSION_DP, GROUP_DATA},
    [DP_GRADIENTS] = {"sum gradients", MODEL_DIMENSION_DP, GROUP_DATA},
    [DP_EXPERT_WEIGHTS] = {"gather experts' weights", MODEL_DIMENSION_DP, GROUP_EXPERT_DATA},
    [DP_EXPERT_GRADIENTS] = {"sum experts' gradients", MODEL_DIMENSION_DP, GROUP_EXPERT_DATA},
    [DP_REPLICAS] = {"sum replicas' gradients", MODEL_DIMENSION_DP, GROUP_REPLICAS},
    [PP_SEND] = {"send to the next stage", MODEL_DIMENSION_PP, GROUP_PIPELINE},
    [PP_GATHER] = {"gather what was sent", MODEL_DIMENSION_PP, GROUP_TENSOR},
    [PP_TIED] = {"sum tied embeddings", MODEL_DIMENSION_PP, GROUP_EMBEDDING},
};

model_query call_query(const call_table *calls, call_purpose purpose, model_op op, double bytes)
{
    const mesh_group *group = &calls->mesh->groups[purposes[purpose].group];
    return (model_query){
        .size = sizeof(model_query),
        .op = op,
        .ranks = group->ranks,
        /* The cap keeps the cast defined, and is still large enough to be refused. */
        .bytes = (int64_t)ceil(min(bytes, 2.0 * MODEL_MAX_BYTES)),
        .nodes = group->nodes,
        /* Any cap asks for the fewest domains, which is how a scheduler places such groups. */
        .ranks_per_domain = group->ranks_per_domain ? group->ranks_per_domain : MODEL_MAX_RANKS,
        .stride = group->stride,
        .siblings = group->siblings,
    };
}

/* Compute stops for each TP call, so in some frameworks any rank's delay on the network shows. */
static double wait_s(const call_table *calls, call_purpose purpose)
{
    const mesh_group *group = &calls->mesh->groups[purposes[purpose].group];
    bool waits = purposes[purpose].dimension == MODEL_DIMENSION_TP && group->domains > 1;
    return waits ? group->ranks * calls->job->framework->network_wait_s : 0;
}

void predict_query(call_table *calls, call_purpose purpose, const model_query *query)
{
    calls->of[purpose] = (predicted_call){.bytes = 0};
    if (query->ranks == 1 || query->bytes == 0)
        return;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (calls->job->predict(calls->job->system, query, &prediction) == MODEL_OK) {
        double correction = calls->job->corrections[purposes[purpose].dimension];
        call_cost cost = {(prediction.time_s + wait_s(calls, purpose)) * correction,
                          sent_bytes(query, &prediction)};
        calls->of[purpose] = (predicted_call){query->op, prediction.algorithm,
                                              prediction.limiting_tier, query->bytes, cost};
    } else if (!calls->refused.ranks) {
        calls->refused = *query;
    }
}

void predict_call(call_table *calls, call_purpose purpose, model_op op, double bytes)
{
    model_query query = call_query(calls, purpose, op, bytes);
    predict_query(calls, purpose, &query);
}

/* Overlapped calls still slow the compute, since they take memory bandwidth and SMs from it. That
 * cost grows with their bytes and not their time, so a slow link adds little to it. */
double exposed_time_s(const training_job *job, call_cost calls, double compute_s)
{
    if (compute_s == 0 || calls.time_s == 0)
        return calls.time_s;
    double slowdown_s =
        job->accelerator->training.overlap_cost * calls.sent_bytes * job->rates.s_per_byte;
    double hidden_share = min(compute_s / calls.time_s, 1);
    return calls.time_s - hidden_share * max(calls.time_s - slowdown_s, 0);
}
