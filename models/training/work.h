/* The compute, communication and activation memory of one micro-batch, in a layer, the embedding
 * or the head. Each add_ function adds an operation's forward and backward passes to `sum`. */
#ifndef MODELS_TRAINING_WORK_H
#define MODELS_TRAINING_WORK_H

#include "calls.h"
#include "models/transformer/operations.h"

enum {
    FORWARD,
    BACKWARD,
    PASSES
};

enum {
    NORM_BACKWARD_BYTES = 6 /* for each value: an input and a gradient in, a gradient out */
};

typedef struct pass_work {
    double compute_s;
    double launches; /* the kernels and collectives that the host launches */
    double
        dynamic_launches; /* those whose sizes depend on the routing, which few graphs can hold */
    double calls[LAYER_PURPOSES];     /* how many collectives of each purpose */
    double exposed_s[LAYER_PURPOSES]; /* the time of those calls that overlap does not hide */
} pass_work;

typedef struct work {
    pass_work passes[PASSES];
    double wgrad_s;       /* the part of the backward pass that makes the weights' gradients */
    double score_bytes;   /* the part of saved_bytes that is unfused attention's scores */
    double saved_bytes;   /* activations that are kept for the backward pass */
    double working_bytes; /* what only the running layer holds: recomputed values and buffers */
} work;

/* A micro-batch on one rank. */
typedef struct micro_batch {
    const training_job *job;
    const model_layout *layout;
    const call_table *calls;
    double tokens;        /* in the tensor-parallel GEMMs */
    double norm_tokens;   /* in norms and residuals; 1/tp of them with sequence parallelism */
    double routed_tokens; /* the copies of tokens that the busiest EP rank's experts receive */
    model_dispatch dispatch;
} micro_batch;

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

/* A memory-bound kernel in each pass in which it reads or writes any bytes. */
void add_elementwise(work *sum, const micro_batch *batch, double forward_bytes,
                     double backward_bytes);

/* The forward GEMM and those of its two gradients. The caller counts the saved activations. */
gemm_times add_linear(work *sum, const micro_batch *batch, linear layer);

/* `count` calls in one pass, which can overlap with `compute_s` of compute. */
void add_calls(work *sum, const micro_batch *batch, int pass, call_purpose purpose, double count,
               double compute_s);

/* The norm before attention or an MLP, and the residual sum after it. */
void add_norm_and_residual(work *sum, const micro_batch *batch);

/* The TP collectives of a column-parallel or a row-parallel linear layer. */
void add_column_parallel_calls(work *sum, const micro_batch *batch, gemm_times gemms);
void add_row_parallel_calls(work *sum, const micro_batch *batch, gemm_times gemms);

/* The size of each input value that a linear layer saves for its backward pass. */
static inline double saved_input_bytes(const micro_batch *batch)
{
    return job_recipe(batch->job)->value_bytes;
}

/* Flash attention saves no scores, so selective recomputation then repeats the norms, the experts'
 * activation function and latent attention's up-projections. */
static inline bool recomputes_cheap_operations(const micro_batch *batch)
{
    return batch->layout->recompute == MODEL_RECOMPUTE_SELECTIVE &&
           batch->job->settings.attention == MODEL_ATTENTION_FLASH;
}

#endif
