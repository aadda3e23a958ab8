/* What a micro-batch costs in one part of the model, built up operation by operation. */
#ifndef MODELS_TRAINING_WORK_H
#define MODELS_TRAINING_WORK_H

#include "traffic.h"

enum {
    FORWARD,
    BACKWARD,
    PASSES
};

typedef struct pass_work {
    double compute_s;
    double operations;        /* that the host issues */
    double waited_operations; /* those that it cannot issue ahead, since they need a result */
    double calls[LAYER_PURPOSES];
    double exposed_s[LAYER_PURPOSES];
} pass_work;

typedef struct work {
    pass_work passes[PASSES];
    double saved_bytes;      /* from the forward pass for the backward pass */
    double recomputed_bytes; /* dropped, and brought back for one layer at a time */
} work;

/* A micro-batch on one rank. */
typedef struct micro_batch {
    const training_job *job;
    const model_layout *layout;
    const traffic *calls;
    double tokens;       /* that its tensor group has */
    double outer_tokens; /* that it has itself, outside the tensor-split blocks */
    double routed_rows;  /* that its experts receive, if it is the busiest */
    bool fans_out;       /* its tokens go to their experts by MODEL_DISPATCH_FAN_OUT */
} micro_batch;

/* A weight matrix, or a batch of them, and the tokens that pass through each. */
typedef struct linear {
    double batch;
    double tokens;
    double inputs;
    double outputs;
    bool fp8;
} linear;

/* Compute that a collective can hide behind. */
typedef struct window {
    double pass_s[PASSES];
} window;

void work_add(work *sum, const work *more_work);

/* Repeats the forward pass of `again` during the backward pass. */
void work_recompute(work *sum, const work *again);

/* An operation that moves so many bytes in each pass. */
void add_stream(work *sum, const micro_batch *batch, double forward_bytes, double backward_bytes);

/* The product and its two gradients. What it saves is left to the caller. */
window add_linear(work *sum, const micro_batch *batch, linear shape);

void add_calls(work *sum, const micro_batch *batch, int pass, purpose why, double count,
               double window_s);

/* A norm before a block, and the residual sum after it. */
void add_norm_and_residual(work *sum, const micro_batch *batch);

/* The traffic into a block's first product, which is split by columns, and out of its last. */
void add_tensor_entry(work *sum, const micro_batch *batch, window product);
void add_tensor_exit(work *sum, const micro_batch *batch, window product);

/* Of each value that a product keeps of its input. */
static inline double kept_input_bytes(const micro_batch *batch)
{
    return job_is_fp8(batch->job) ? 1 : 2;
}

/* Flash attention recomputes its own scores, so "selective" then turns to the next cheapest. */
static inline bool recomputes_small_operations(const micro_batch *batch)
{
    return batch->layout->recompute == MODEL_RECOMPUTE_SELECTIVE &&
           batch->job->asked.attention == MODEL_ATTENTION_FLASH;
}

#endif
