/* The FLOPs and bytes of one kernel, and from them its time. */
#ifndef MODELS_TRANSFORMER_ROOFLINE_H
#define MODELS_TRANSFORMER_ROOFLINE_H

#include "operations.h"

/* Flash attention's half-masked diagonal tiles, prologue and epilogue cost as much as this many
 * more keys for each query. */
static const double OVERHEAD_KEYS = 256;
/* The softmax of one score takes as long as this many FLOPs of the matrix units. */
static const double SOFTMAX_FLOPS = 128;
/* The FLOPs of one score at a head width of 128, at which the attention rate is stated. */
static const double REFERENCE_FLOPS = 512;

static const double LINEAR_ATTENTION_KERNELS = 10;

/* The rates that an accelerator sustains, which are below its peaks. */
typedef struct kernel_rates {
    double gemm_s_per_flop; /* in 16 bits */
    double fp8_s_per_flop;
    double attention_s_per_flop;
    double s_per_byte;   /* of device memory traffic */
    double tail_outputs; /* the outputs that a GEMM wastes in its part-filled last wave of tiles */
    double kernel_s;     /* the fixed cost of any kernel */
} kernel_rates;

/* `batch` multiplications of an m x k matrix by a k x n matrix. */
typedef struct gemm {
    double batch;
    double m;
    double k;
    double n;
    bool fp8;
    bool accumulates; /* it adds to an FP32 result, and does not write a 16-bit one */
} gemm;

/* A kernel that does nothing but read and write this many bytes. */
static inline double memory_bound_s(const kernel_rates *rates, double bytes)
{
    return rates->kernel_s + bytes * rates->s_per_byte;
}

/* Reads overlap with the arithmetic. Writing the result does not, so a small k is wasteful. */
static inline double gemm_s(const kernel_rates *rates, gemm shape)
{
    double outputs = shape.batch * shape.m * shape.n;
    double flops = 2 * (outputs + rates->tail_outputs) * shape.k;
    double inputs = shape.batch * (shape.m + shape.n) * shape.k;
    double read_bytes = inputs * (shape.fp8 ? 1 : 2) + (shape.accumulates ? 4 * outputs : 0);
    double written_bytes = outputs * (shape.accumulates ? 4 : 2);
    return max(flops * (shape.fp8 ? rates->fp8_s_per_flop : rates->gemm_s_per_flop),
               read_bytes * rates->s_per_byte) +
           memory_bound_s(rates, written_bytes);
}

/* The forward pass for `queries` (tokens x heads), each of which attends to `keys`. `widths` is
 * the width of a key plus that of a value. */
static inline double flash_attention_s(const kernel_rates *rates, double queries, double keys,
                                       double widths)
{
    double flops = queries * (keys + OVERHEAD_KEYS) * (2 * widths + SOFTMAX_FLOPS) *
                   REFERENCE_FLOPS / (REFERENCE_FLOPS + SOFTMAX_FLOPS);
    return rates->kernel_s +
           max(flops * rates->attention_s_per_flop, 4 * queries * widths * rates->s_per_byte);
}

/* The forward pass of a linear-attention layer over whole sequences, between its projections.
 * The chunked algorithm is a chain of small kernels, and mostly waits for memory. It writes the
 * state after each chunk of tokens and reads it back, in 16 bits. Q, K and V are read or
 * written by the convolution, the norms, the solve within a chunk, the state's update and the
 * gated output. */
static inline double linear_attention_s(const kernel_rates *rates, const architecture *model,
                                        double tokens, int tp)
{
    const double chunk_tokens = 64;
    const double qkv_passes = 10;
    double bytes = 4 * linear_state_values(model, tp) / chunk_tokens +
                   2 * qkv_passes * linear_qkv_width(model, tp);
    return LINEAR_ATTENTION_KERNELS * rates->kernel_s +
           tokens * max(linear_flops_per_token(model, tp) * rates->attention_s_per_flop,
                        bytes * rates->s_per_byte);
}

#endif
