/* What the files that cost a step share. Each add_ function that has a `sum` adds the forward and
 * backward passes of an operation to it. Activations take 2 bytes a value. */
#ifndef MODELS_TRAINING_WORK_H
#define MODELS_TRAINING_WORK_H

#include "models/transformer/operations.h"
#include "step.h"

/* `count` linear layers of one shape, such as a rank's experts, each with `tokens` tokens. */
typedef struct linear {
    double count;
    double tokens;
    projection matrix;
    bool fp8;
} linear;

/* The time of a linear layer's GEMMs in each pass, with which collectives may overlap. */
typedef struct gemm_times {
    double pass_s[PASSES];
} gemm_times;

void work_add(work *sum, const work *added);

/* Repeats this share of the forward pass of `repeated` during the backward pass of `sum`. */
void work_recompute(work *sum, const work *repeated, double share);

static inline void add_kernels(work *sum, int pass, double launches, double time_s)
{
    sum->passes[pass].launches += launches;
    sum->passes[pass].compute_s += time_s;
}

/* A memory-bound kernel in each pass in which it reads or writes any bytes. */
void add_elementwise(work *sum, const training_step *step, double forward_bytes,
                     double backward_bytes);

void add_norm(work *sum, const training_step *step, double values);

/* The forward GEMM and those of its two gradients. The caller counts the saved activations. */
gemm_times add_linear(work *sum, const training_step *step, linear layer);

/* The same for one matrix, with the micro-batch's tokens, in the job's precision. */
gemm_times add_projection(work *sum, const training_step *step, projection matrix);

/* `count` calls in one pass, which can overlap with `compute_s` of compute. */
void add_calls(work *sum, const training_step *step, int pass, call_purpose purpose, double count,
               double compute_s);

/* The norm before attention or an MLP, and the residual sum after it. */
void add_norm_and_residual(work *sum, const training_step *step);

/* The TP collectives of a column-parallel or a row-parallel linear layer. */
void add_column_parallel_calls(work *sum, const training_step *step, gemm_times gemms);
void add_row_parallel_calls(work *sum, const training_step *step, gemm_times gemms);

/* Attention, with its norm, its projections and its collectives, in a layer of this kind. */
void add_attention(work *sum, const training_step *step, int kind);
void add_mlp(work *sum, const training_step *step, int kind);

/* The query for a call on the process group that serves this purpose. */
model_query call_query(const training_step *step, call_purpose purpose, model_op op, double bytes);

/* These fill in a purpose's call. It stays empty in a group of one, or if the system refuses it. */
void predict_query(training_step *step, call_purpose purpose, const model_query *query);
void predict_call(training_step *step, call_purpose purpose, model_op op, double bytes);
void predict_context_calls(training_step *step);

/* Also sets the step's `routed_tokens`, and chooses its `dispatch` if the layout leaves it open. */
void predict_expert_calls(training_step *step);

/* Also adds FSDP's buffer copies to the step's compute. Returns the time for which the calls and
 * the copies hold up each micro-batch on each rank. */
double add_data_parallel_calls(training_step *step);

/* The time that calls add to a step when they can overlap with `compute_s` of compute. */
double exposed_time_s(const training_job *job, call_cost calls, double compute_s);

/* The weights that one rank of the stage computes with, before any ZeRO sharding. */
weight_count stage_weights(const training_step *step, const pipeline_stage *stage);

/* How many of a rank's `weights` it owns the optimiser state of. */
double owned_weights(const training_step *step, weight_count weights);

static inline call_cost cost_times(call_cost one, double count)
{
    return (call_cost){count * one.time_s, count * one.sent_bytes};
}

static inline call_cost cost_sum(call_cost left, call_cost right)
{
    return (call_cost){left.time_s + right.time_s, left.sent_bytes + right.sent_bytes};
}

/* Flash attention saves no scores, so selective recomputation then repeats the norms, the experts'
 * activation function and latent attention's up-projections. */
static inline bool recomputes_cheap_operations(const training_step *step)
{
    return step->layout.recompute == MODEL_RECOMPUTE_SELECTIVE &&
           step->job->settings.attention == MODEL_ATTENTION_FLASH;
}

/* What is recomputed beyond those cheap operations. Each is a share of a stage's layers. */
typedef struct recomputation {
    double dropped;     /* of their saved activations */
    double in_backward; /* of their forward work: what each one's backward pass repeats */
    double in_forward;  /* the same where only some layers do, counted as more forward passes */
} recomputation;

/* `layers` is the number on a rank. Only the recomputation of some layers depends on it. */
static inline recomputation recomputation_of(const training_step *step, int layers)
{
    const framework_description *framework = step->job->framework;
    if (step->layout.recompute == MODEL_RECOMPUTE_SELECTIVE)
        return (recomputation){framework->selective_share, framework->selective_share, 0};
    if (step->layout.recompute != MODEL_RECOMPUTE_FULL)
        return (recomputation){0, 0, 0};
    if (!step->layout.recompute_layers)
        return (recomputation){1, framework->full_share, 0};
    double repeated = (double)step->layout.recompute_layers * step->layout.vp;
    double share = min(repeated / max_int(layers, 1), 1);
    return (recomputation){share, 0, share * framework->full_share};
}

/* With interleaving, a rank runs a group of this many micro-batches through one of its chunks
 * before it turns to the next chunk. */
static inline int micro_batch_group(const training_step *step)
{
    return step->layout.vp > 1 ? min_int(step->timing.micro_batches, step->layout.pp) : 1;
}

#endif
