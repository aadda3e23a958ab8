#include "job.h"

#include "models/arithmetic.h"

#include <math.h>

double peak_flops_per_s(const accelerator_description *accelerator, model_precision precision)
{
    switch (precision) {
    case MODEL_PRECISION_BF16:
        return accelerator->bf16_flops_per_s;
    case MODEL_PRECISION_FP16:
        return accelerator->fp16_flops_per_s;
    case MODEL_PRECISION_FP8:
        return accelerator->fp8_flops_per_s;
    case MODEL_PRECISION_NVFP4:
        return accelerator->fp4_flops_per_s;
    }
    return 0;
}

kernel_rates slowest_kernel_rates(const accelerator_description *accelerator,
                                  model_precision precision, int gpus)
{
    const training_description *tuned = &accelerator->training;
    /* The largest of n normal samples is about sqrt(2 ln n) standard deviations above the mean. */
    double slowdown = 1 + tuned->speed_spread * sqrt(2 * log(gpus));
    double peak = peak_flops_per_s(accelerator, precision);
    double peak_16_bit = precision >= MODEL_PRECISION_FP8
                             ? max(accelerator->bf16_flops_per_s, accelerator->fp16_flops_per_s)
                             : peak;
    return (kernel_rates){
        .gemm_s_per_flop = slowdown / (peak_16_bit * tuned->matmul_efficiency),
        .fp8_s_per_flop = slowdown / (peak * tuned->fp8_efficiency),
        .attention_s_per_flop = slowdown / (peak_16_bit * tuned->attention_efficiency),
        .s_per_byte = slowdown / (accelerator->memory_rate_bytes_per_s * tuned->memory_efficiency),
        .tail_outputs = tuned->wave_outputs / 2.0, /* the last wave is half empty, on average */
        .kernel_s = tuned->kernel_s,
    };
}
