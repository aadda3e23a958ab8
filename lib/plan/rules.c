/* The rules that a layout must keep. A field that is open counts as 1, which breaks none. */
#include "job.h"

#include "error.h"
#include "models/arithmetic.h"
#include "models/training/stages.h"

#define BROKEN(...) FAIL(error, MODEL_ERROR_LAYOUT, __VA_ARGS__)

static model_status check_tensor(const architecture *model, int tp, model_error *error)
{
    if (model->heads % tp)
        return BROKEN("the %d attention heads are not divisible by tp %d", model->heads, tp);
    if (model->kv_heads % tp && tp % model->kv_heads)
        return BROKEN("the %d key-value heads are not divisible by tp %d, nor tp by them",
                      model->kv_heads, tp);
    if (model->mlp_width % tp)
        return BROKEN("the MLP's width of %d is not divisible by tp %d", model->mlp_width, tp);
    if (model->shared_width % tp)
        return BROKEN("the shared experts' width of %d is not divisible by tp %d",
                      model->shared_width, tp);
    return MODEL_OK;
}

/* An all-to-all gives each context rank whole heads. */
static bool can_swap_heads(const architecture *model, const model_layout *layout)
{
    return model->heads / layout->tp % layout->cp == 0;
}

static model_status check_sequence(const training_job *job, const model_layout *layout,
                                   model_error *error)
{
    int seq = job->asked.seq;
    int tp = layout->tp;
    int cp = layout->cp;
    if (cp > 1 && seq % (2 * cp))
        return BROKEN("seq %d is not divisible by 2 x cp %d: each rank takes an early and a late "
                      "piece",
                      seq, cp);
    if (layout->sequence_parallel == MODEL_TOGGLE_ON && seq / cp % tp)
        return BROKEN("seq %d is not divisible by tp %d x cp %d, as sequence parallelism needs",
                      seq, tp, cp);
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_ALLTOALL && !can_swap_heads(job->model, layout))
        return BROKEN("the %d attention heads are not divisible by tp %d x cp %d, as an all-to-all "
                      "exchange needs",
                      job->model->heads, tp, cp);
    return MODEL_OK;
}

static model_status check_pipeline(int layers, const model_layout *layout, bool pp_is_open,
                                   model_error *error)
{
    if (layout->vp > 1 && layout->pp == 1 && !pp_is_open)
        return BROKEN("vp %d interleaves a pipeline, so it needs pp above 1", layout->vp);
    if ((int64_t)layout->pp * layout->vp > layers + END_SLOTS)
        return BROKEN("pp %d x vp %d is more stages than the %d layers, the embedding and the loss "
                      "can fill",
                      layout->pp, layout->vp, layers);
    return MODEL_OK;
}

static model_status check_experts(const training_job *job, const model_layout *layout,
                                  model_error *error)
{
    int experts = job->model->experts;
    int ep = layout->ep;
    if (ep > 1 && !experts)
        return BROKEN("ep %d needs experts, and the model is dense", ep);
    if (experts % ep)
        return BROKEN("the %d experts are not divisible by ep %d", experts, ep);
    if (job->asked.gpus / layout->pp % ep)
        return BROKEN("a stage's %d GPUs (gpus %d / pp %d) are not divisible by ep %d",
                      job->asked.gpus / layout->pp, job->asked.gpus, layout->pp, ep);
    return MODEL_OK;
}

static model_status check_batch(const training_job *job, const model_layout *layout, bool is_placed,
                                model_error *error)
{
    int gpus = job->asked.gpus;
    double replica = (double)layout->tp * layout->cp * layout->pp;
    if (replica > gpus || gpus % (int)replica)
        return BROKEN("the %d GPUs are not divisible by tp %d x cp %d x pp %d", gpus, layout->tp,
                      layout->cp, layout->pp);
    int rest = gpus / (int)replica;
    if (layout->dp && (is_placed ? rest != layout->dp : rest % layout->dp))
        return BROKEN("tp %d x cp %d x pp %d x dp %d does not make the %d GPUs", layout->tp,
                      layout->cp, layout->pp, layout->dp, gpus);
    int dp = is_placed ? rest : max_int(layout->dp, 1);
    if (job->asked.global_batch % ((int64_t)dp * layout->micro_batch) == 0)
        return MODEL_OK;
    if (dp == 1)
        return BROKEN("the global batch of %d is not divisible by micro-batch %d",
                      job->asked.global_batch, layout->micro_batch);
    return BROKEN("the global batch of %d is not divisible by dp %d x micro-batch %d",
                  job->asked.global_batch, dp, layout->micro_batch);
}

model_status layout_check(const training_job *job, const model_layout *layout, model_error *error)
{
    model_layout least = *layout;
    layout_close_degrees(&least);
    model_status status = check_tensor(job->model, least.tp, error);
    if (status == MODEL_OK)
        status = check_pipeline(job->model->layers, &least, !layout->pp, error);
    if (status == MODEL_OK)
        status = check_batch(job, &least, layout->tp && layout->cp && layout->pp, error);
    if (status == MODEL_OK)
        status = check_sequence(job, &least, error);
    return status == MODEL_OK ? check_experts(job, &least, error) : status;
}

void layout_close_degrees(model_layout *layout)
{
    int *const degrees[] = {&layout->tp, &layout->pp, &layout->vp,
                            &layout->cp, &layout->ep, &layout->micro_batch};
    for (size_t i = 0; i < COUNT_OF(degrees); i++)
        *degrees[i] = max_int(*degrees[i], 1);
}

bool layout_complete(const training_job *job, model_layout *layout)
{
    layout->dp = job->asked.gpus / (layout->tp * layout->cp * layout->pp);
    if (layout->tp == 1)
        layout->sequence_parallel = MODEL_TOGGLE_OFF;
    else if (!layout->sequence_parallel)
        layout->sequence_parallel =
            job->asked.seq / layout->cp % layout->tp ? MODEL_TOGGLE_OFF : MODEL_TOGGLE_ON;
    bool is_open = !layout->cp_exchange;
    if (is_open)
        layout->cp_exchange = MODEL_CP_EXCHANGE_RING;
    return is_open && layout->cp > 1 && can_swap_heads(job->model, layout);
}
