#include "work.h"

#include "models/collective/operation.h"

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

model_query call_query(const training_step *step, call_purpose purpose, model_op op, double bytes)
{
    const mesh_group *group = &step->mesh.groups[purposes[purpose].group];
    return (model_query){
        .size = sizeof(model_query),
        .op = op,
        .ranks = group->ranks,
        .bytes = whole_bytes(bytes),
        .nodes = group->nodes,
        /* Any cap asks for the fewest domains, which is how a scheduler places such groups. */
        .ranks_per_domain = group->ranks_per_domain ? group->ranks_per_domain : MODEL_MAX_RANKS,
        .stride = group->stride,
        .siblings = group->siblings,
    };
}

void predict_query(training_step *step, call_purpose purpose, const model_query *query)
{
    const training_job *job = step->job;
    training_call *call = &step->calls[purpose];
    call->bytes = 0;
    call->cost = (call_cost){0, 0};
    if (query->ranks == 1 || query->bytes == 0)
        return;
    call->query = *query;
    call->prediction.size = sizeof call->prediction;
    if (job->predict(job->system, query, &call->prediction) != MODEL_OK) {
        step->refused = step->refused ? step->refused : &call->query;
        return;
    }
    /* Compute stops for each TP call, so in some frameworks any rank's delay on the network shows.
     */
    model_dimension dimension = purposes[purpose].dimension;
    bool waits =
        dimension == MODEL_DIMENSION_TP && step->mesh.groups[purposes[purpose].group].domains > 1;
    double wait_s = waits ? query->ranks * job->framework->network_wait_s : 0;
    call->bytes = (double)query->bytes;
    call->cost = (call_cost){(call->prediction.time_s + wait_s) * job->corrections[dimension],
                             sent_bytes(query, &call->prediction)};
}

void predict_call(training_step *step, call_purpose purpose, model_op op, double bytes)
{
    model_query query = call_query(step, purpose, op, bytes);
    predict_query(step, purpose, &query);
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

static void pass_add(pass_work *sum, const pass_work *added, double share)
{
    sum->compute_s += share * added->compute_s;
    sum->launches += share * added->launches;
    sum->dynamic_launches += share * added->dynamic_launches;
    for (int purpose = 0; purpose < LAYER_PURPOSES; purpose++) {
        sum->calls[purpose] += share * added->calls[purpose];
        sum->exposed_s[purpose] += share * added->exposed_s[purpose];
    }
}

void work_add(work *sum, const work *added)
{
    for (int pass = 0; pass < PASSES; pass++)
        pass_add(&sum->passes[pass], &added->passes[pass], 1);
    sum->wgrad_s += added->wgrad_s;
    sum->score_bytes += added->score_bytes;
    sum->saved_bytes += added->saved_bytes;
    sum->working_bytes += added->working_bytes;
}

void work_recompute(work *sum, const work *repeated, double share)
{
    pass_add(&sum->passes[BACKWARD], &repeated->passes[FORWARD], share);
}

void add_elementwise(work *sum, const training_step *step, double forward_bytes,
                     double backward_bytes)
{
    const double bytes[PASSES] = {forward_bytes, backward_bytes};
    double scale = step->job->framework->elementwise_scale;
    for (int pass = 0; pass < PASSES; pass++)
        if (bytes[pass] > 0)
            add_kernels(sum, pass, 1, memory_bound_s(&step->job->rates, scale * bytes[pass]));
}

/* The backward pass reads an input and a gradient, and writes a gradient. */
void add_norm(work *sum, const training_step *step, double values)
{
    add_elementwise(sum, step, NORM_BYTES * values, 6 * values);
}

gemm_times add_linear(work *sum, const training_step *step, linear layer)
{
    const kernel_rates *rates = &step->job->rates;
    double inputs = layer.matrix.inputs;
    double outputs = layer.matrix.outputs;
    gemm forward = {layer.count, layer.tokens, inputs, outputs, layer.fp8, false};
    gemm dgrad = {layer.count, layer.tokens, outputs, inputs, layer.fp8, false};
    gemm wgrad = {layer.count, inputs, layer.tokens, outputs, layer.fp8, true};
    double wgrad_s = gemm_s(rates, wgrad);
    sum->wgrad_s += wgrad_s;
    gemm_times gemms = {{gemm_s(rates, forward), gemm_s(rates, dgrad) + wgrad_s}};
    add_kernels(sum, FORWARD, 1, gemms.pass_s[FORWARD]);
    add_kernels(sum, BACKWARD, 2, gemms.pass_s[BACKWARD]);
    if (layer.fp8) {
        double bytes = step->job->recipe.cast_bytes * layer.count * layer.tokens;
        add_elementwise(sum, step, bytes * inputs, bytes * outputs);
    }
    return gemms;
}

gemm_times add_projection(work *sum, const training_step *step, projection matrix)
{
    return add_linear(sum, step, (linear){1, step->tokens, matrix, step->job->is_fp8});
}

void add_calls(work *sum, const training_step *step, int pass, call_purpose purpose, double count,
               double compute_s)
{
    const training_call *call = &step->calls[purpose];
    if (call->bytes == 0)
        return;
    pass_work *during = &sum->passes[pass];
    during->calls[purpose] += count;
    during->launches += count;
    during->exposed_s[purpose] +=
        exposed_time_s(step->job, cost_times(call->cost, count), compute_s);
}

void add_norm_and_residual(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    double values = step->norm_tokens * model->hidden;
    add_norm(sum, step, values);
    add_elementwise(sum, step, RESIDUAL_BYTES * values, RESIDUAL_BYTES * values);
    sum->saved_bytes += 2 * values; /* the norm's input; its output is recomputed or saved */
    if (recomputes_cheap_operations(step))
        add_elementwise(sum, step, 0, NORM_BYTES * values);
    else
        sum->saved_bytes += step->job->recipe.value_bytes * values;
    /* Dropout is fused with the forward residual sum, and saves a mask of one byte a value. */
    if (model->dropout) {
        add_elementwise(sum, step, 0, 5 * values);
        sum->saved_bytes += values;
    }
}

/* The share of a GEMM that can overlap with its own all-gather or reduce-scatter. The GEMM is cut
 * into tp pieces, all but one of which overlap. That needs peer memory, so one NVLink domain. */
static double overlapped_share(const training_step *step)
{
    bool in_one_domain = step->mesh.groups[GROUP_TENSOR].domains == 1;
    return step->job->overlaps && in_one_domain ? 1 - 1.0 / step->layout.tp : 0;
}

void add_column_parallel_calls(work *sum, const training_step *step, gemm_times gemms)
{
    /* The all-gather can overlap with the input's gradient, and the reduction with the weight's. */
    double gradient_s = gemms.pass_s[BACKWARD] / 2;
    double overlapped_s = step->job->overlaps ? gradient_s : 0;
    if (step->layout.sequence_parallel != MODEL_TOGGLE_ON) {
        add_calls(sum, step, BACKWARD, TP_REDUCE, 1, overlapped_s);
        return;
    }
    add_calls(sum, step, FORWARD, TP_GATHER, 1, overlapped_share(step) * gemms.pass_s[FORWARD]);
    /* Only a shard of the input was saved. Gathering it again overlaps even with overlap off. */
    add_calls(sum, step, BACKWARD, TP_GATHER, 1, gradient_s);
    add_calls(sum, step, BACKWARD, TP_SCATTER, 1, overlapped_s);
}

void add_row_parallel_calls(work *sum, const training_step *step, gemm_times gemms)
{
    if (step->layout.sequence_parallel != MODEL_TOGGLE_ON) {
        add_calls(sum, step, FORWARD, TP_REDUCE, 1, 0);
        return;
    }
    double share = overlapped_share(step);
    add_calls(sum, step, FORWARD, TP_SCATTER, 1, share * gemms.pass_s[FORWARD]);
    add_calls(sum, step, BACKWARD, TP_GATHER, 1, share * gemms.pass_s[BACKWARD] / 2);
}
