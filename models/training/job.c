#include "job.h"

void job_prepare(training_job *job)
{
    /* A cast reads 16 bits and writes the value twice. NVFP4 first reads it for its largest
     * magnitude. MXFP8 gathers weights in 16 bits, since each rank must cast them both ways. */
    static const scaling_recipe recipes[] = {
        [MODEL_RECIPE_AUTO] = {2, 0, 2}, /* a 16-bit job */
        [MODEL_RECIPE_TENSORWISE] = {1, 4, 1},
        [MODEL_RECIPE_BLOCKWISE] = {1 + 4.0 / 128, 4 + 8.0 / 128, 1},
        [MODEL_RECIPE_MXFP8] = {1 + 1.0 / 32, 4 + 2.0 / 32, 2},
        [MODEL_RECIPE_NVFP4] = {0.5 + 1.0 / 16, 5 + 2.0 / 16, 0.5},
    };
    const model_job *settings = &job->settings;
    /* The backward pass has twice the FLOPs of the forward pass. */
    job->flops_per_token = 3 * forward_flops_per_token(job->model, settings->seq);
    job->overlaps = settings->overlap == MODEL_TOGGLE_ON;
    job->is_fp8 = settings->precision >= MODEL_PRECISION_FP8;
    job->recipe = recipes[settings->recipe];
    bool sums_in_16_bits = settings->gradients
                               ? settings->gradients == MODEL_GRADIENTS_BF16
                               : settings->optimizer_state == MODEL_OPTIMIZER_STATE_BF16;
    job->gradient_bytes = sums_in_16_bits ? 2 : 4;
}

double peak_flops_per_s(const training_job *job)
{
    const accelerator_description *accelerator = job->accelerator;
    const double peaks[] = {[MODEL_PRECISION_BF16] = accelerator->bf16_flops_per_s,
                            [MODEL_PRECISION_FP16] = accelerator->fp16_flops_per_s,
                            [MODEL_PRECISION_FP8] = accelerator->fp8_flops_per_s,
                            [MODEL_PRECISION_NVFP4] = accelerator->fp4_flops_per_s};
    return peaks[job->settings.precision];
}

void job_correct(training_job *job, const posterior *errors)
{
    const accelerator_description *accelerator = job->accelerator;
    const training_description *tuned = &accelerator->training;
    job->errors = *errors;
    for (int cause = 0; cause < CAUSES; cause++)
        job->corrections[cause] = exp(errors->mean[cause]);
    bool launches = job->settings.graphs != MODEL_GRAPHS_FULL && !job->framework->is_compiled;
    job->launch_s =
        launches ? tuned->host_s * job->framework->host_scale * job->corrections[CAUSE_HOST] : 0;

    /* The largest of n normal samples is about sqrt(2 ln n) standard deviations above the mean. */
    double slowdown = 1 + tuned->speed_spread * sqrt(2 * log(job->settings.gpus));
    slowdown *= job->corrections[CAUSE_COMPUTE];
    double peak = peak_flops_per_s(job);
    double peak_16_bit =
        job->is_fp8 ? max(accelerator->bf16_flops_per_s, accelerator->fp16_flops_per_s) : peak;
    double narrow_efficiency = job->settings.precision == MODEL_PRECISION_NVFP4
                                   ? tuned->fp4_efficiency
                                   : tuned->fp8_efficiency;
    double attention_share = job->framework->portable_attention ? tuned->portable_attention : 1;
    job->rates = (kernel_rates){
        .gemm_s_per_flop = max(slowdown / tuned->matmul_efficiency, 1) / peak_16_bit,
        .fp8_s_per_flop = max(slowdown / narrow_efficiency, 1) / peak,
        .attention_s_per_flop =
            slowdown / (peak_16_bit * tuned->attention_efficiency * attention_share),
        .s_per_byte = slowdown / (accelerator->memory_rate_bytes_per_s * tuned->memory_efficiency),
        .tail_outputs = tuned->wave_outputs / 2.0, /* the last wave is half empty, on average */
        .kernel_s = tuned->kernel_s * job->corrections[CAUSE_COMPUTE],
    };
}
