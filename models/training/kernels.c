#include "kernels.h"

#include "models/arithmetic.h"

#include <math.h>

/* Flash attention's tiles on the diagonal, and its start and finish, cost as much as these keys. */
static const double OVERHEAD_KEYS = 256;
/* The softmax of a score takes as long as this many operations of the matrix units. */
static const double SOFTMAX_FLOPS = 128;
/* Those of a score whose key and value are 128 wide, which attention_efficiency is stated for. */
static const double REFERENCE_FLOPS = 512;

double peak_flops_per_s(const accelerator_description *accelerator, model_precision precision)
{
    return precision == MODEL_PRECISION_FP8    ? accelerator->fp8_flops_per_s
           : precision == MODEL_PRECISION_FP16 ? accelerator->fp16_flops_per_s
                                               : accelerator->bf16_flops_per_s;
}

kernel_rates kernel_rates_for(const accelerator_description *accelerator, model_precision precision,
                              int gpus)
{
    const training_description *attained = &accelerator->training;
    /* The largest of n normal deviates is about sqrt(2 ln n). */
    double slowest = 1 + attained->speed_spread * sqrt(2 * log(gpus));
    double peak = peak_flops_per_s(accelerator, precision);
    double wide_peak = precision == MODEL_PRECISION_FP8
                           ? max(accelerator->bf16_flops_per_s, accelerator->fp16_flops_per_s)
                           : peak;
    return (kernel_rates){
        .matmul_s_per_flop = slowest / (wide_peak * attained->matmul_efficiency),
        .fp8_s_per_flop = slowest / (peak * attained->fp8_efficiency),
        .attention_s_per_flop = slowest / (wide_peak * attained->attention_efficiency),
        .s_per_byte =
            slowest / (accelerator->memory_rate_bytes_per_s * attained->memory_efficiency),
        .tail_outputs = attained->wave_outputs / 2.0,
        .kernel_s = attained->kernel_s,
    };
}

/* Reads hide behind the arithmetic. Writing the result does not, so a shallow product is slow. */
double matmul_s(const kernel_rates *rates, matmul shape)
{
    double outputs = shape.batch * shape.rows * shape.columns;
    double flops = 2 * (outputs + rates->tail_outputs) * shape.depth;
    double inputs = shape.batch * (shape.rows + shape.columns) * shape.depth;
    double read_bytes = inputs * (shape.fp8 ? 1 : 2) + (shape.accumulates ? 4 * outputs : 0);
    double written_bytes = outputs * (shape.accumulates ? 4 : 2);
    return max(flops * (shape.fp8 ? rates->fp8_s_per_flop : rates->matmul_s_per_flop),
               read_bytes * rates->s_per_byte) +
           stream_s(rates, written_bytes);
}

double flash_attention_s(const kernel_rates *rates, double queries, double keys, double widths)
{
    double flops = queries * (keys + OVERHEAD_KEYS) * (2 * widths + SOFTMAX_FLOPS) *
                   REFERENCE_FLOPS / (REFERENCE_FLOPS + SOFTMAX_FLOPS);
    return rates->kernel_s +
           max(flops * rates->attention_s_per_flop, 4 * queries * widths * rates->s_per_byte);
}
