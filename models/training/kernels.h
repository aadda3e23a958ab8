/* The time of one kernel: a roofline whose efficiency depends on the shape. */
#ifndef MODELS_TRAINING_KERNELS_H
#define MODELS_TRAINING_KERNELS_H

#include "models/collective/description.h"

/* What the slowest accelerator of a job sustains. */
typedef struct kernel_rates {
    double matmul_s_per_flop;
    double fp8_s_per_flop;
    double attention_s_per_flop;
    double s_per_byte;
    double tail_outputs; /* the last wave is half empty, on average */
    double kernel_s;
} kernel_rates;

/* `batch` products of a rows x depth and a depth x columns matrix. */
typedef struct matmul {
    double batch;
    double rows;
    double depth;
    double columns;
    bool fp8;
    bool accumulates; /* into FP32, as a weight's gradient does */
} matmul;

/* 0 if the accelerator lacks that precision. */
double peak_flops_per_s(const accelerator_description *accelerator, model_precision precision);

kernel_rates kernel_rates_for(const accelerator_description *accelerator, model_precision precision,
                              int gpus);

double matmul_s(const kernel_rates *rates, matmul shape);

/* A kernel that only reads and writes so many bytes. */
static inline double stream_s(const kernel_rates *rates, double bytes)
{
    return rates->kernel_s + bytes * rates->s_per_byte;
}

/* The forward pass over `queries`, counted over all heads, that see `keys` each. `widths` is a
 * key's plus a value's. */
double flash_attention_s(const kernel_rates *rates, double queries, double keys, double widths);

#endif
