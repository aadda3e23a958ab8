/* The FLOPs and bytes of one kernel, and from them its time. */
#ifndef MODELS_TRANSFORMER_ROOFLINE_H
#define MODELS_TRANSFORMER_ROOFLINE_H

#include "architecture.h"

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

double gemm_s(const kernel_rates *rates, gemm shape);

/* A kernel that does nothing but read and write this many bytes. */
static inline double memory_bound_s(const kernel_rates *rates, double bytes)
{
    return rates->kernel_s + bytes * rates->s_per_byte;
}

/* The forward pass for `queries` (tokens x heads), each of which attends to `keys`. `widths` is the
 * width of a key plus that of a value. */
double flash_attention_s(const kernel_rates *rates, double queries, double keys, double widths);

enum {
    LINEAR_ATTENTION_KERNELS = 10
};

/* The forward pass of a linear-attention layer over whole sequences, between its projections. */
double linear_attention_s(const kernel_rates *rates, const architecture *model, double tokens,
                          int tp);

#endif
