#include "roofline.h"

#include "models/arithmetic.h"

/* Flash attention's half-masked diagonal tiles, prologue and epilogue cost as much as this many
 * more keys for each query. */
static const double OVERHEAD_KEYS = 256;
/* The softmax of one score takes as long as this many FLOPs of the matrix units. */
static const double SOFTMAX_FLOPS = 128;
/* The FLOPs of one score at a head width of 128, at which the attention rate is stated. */
static const double REFERENCE_FLOPS = 512;

/* Reads overlap with the arithmetic. Writing the result does not, so a small k is inefficient. */
double gemm_s(const kernel_rates *rates, gemm shape)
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

double flash_attention_s(const kernel_rates *rates, double queries, double keys, double widths)
{
    double flops = queries * (keys + OVERHEAD_KEYS) * (2 * widths + SOFTMAX_FLOPS) *
                   REFERENCE_FLOPS / (REFERENCE_FLOPS + SOFTMAX_FLOPS);
    return rates->kernel_s +
           max(flops * rates->attention_s_per_flop, 4 * queries * widths * rates->s_per_byte);
}
