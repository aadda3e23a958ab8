#include "rules.h"

#include "choices.h"
#include "error.h"
#include "models/arithmetic.h"
#include "models/training/schedules.h"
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

static model_status check_sequence(const training_job *job, const model_layout *layout,
                                   model_error *error)
{
    int seq = job->settings.seq;
    int tp = layout->tp;
    int cp = layout->cp;
    if (cp > 1 && seq % (2 * cp))
        return BROKEN("seq %d is not divisible by 2 x cp %d: each rank takes an early and a late "
                      "piece",
                      seq, cp);
    if (layout->sequence_parallel == MODEL_TOGGLE_ON && seq / cp % tp)
        return BROKEN("seq %d is not divisible by tp %d x cp %d, as sequence parallelism needs",
                      seq, tp, cp);
    if (job->model->linear.key_heads % (tp * cp))
        return BROKEN("linear attention's %d key heads are not divisible by tp %d x cp %d",
                      job->model->linear.key_heads, tp, cp);
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_ALLTOALL && job->model->heads / tp % cp)
        return BROKEN("the %d attention heads are not divisible by tp %d x cp %d, as an all-to-all "
                      "exchange needs",
                      job->model->heads, tp, cp);
    return MODEL_OK;
}

/* An open schedule needs no more than 1F1B does. */
static model_status check_schedule(model_layout layout, model_error *error)
{
    if (schedule_is_open(layout.schedule))
        layout.schedule = MODEL_SCHEDULE_1F1B;
    const char *rule = schedule_broken_rule(&layout);
    if (!rule)
        return MODEL_OK;
    return BROKEN("schedule %s cannot run pp %d with vp %d: %s",
                  schedule_row(layout.schedule)->word, max_int(layout.pp, 1), max_int(layout.vp, 1),
                  rule);
}

static model_status check_pipeline(int layers, const model_layout *layout, model_error *error)
{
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
    int etp = layout->etp;
    int stage_gpus = job->settings.gpus / layout->pp;
    if ((ep > 1 || etp > 1) && !experts)
        return BROKEN("%s %d needs experts, and the model is dense", ep > 1 ? "ep" : "etp",
                      ep > 1 ? ep : etp);
    if (experts % ep)
        return BROKEN("the %d experts are not divisible by ep %d", experts, ep);
    if (job->model->expert_width % etp)
        return BROKEN("an expert's width of %d is not divisible by etp %d",
                      job->model->expert_width, etp);
    if (stage_gpus % ep == 0 && stage_gpus / ep % etp == 0)
        return MODEL_OK;
    error_set(error, "a stage's %d GPUs (gpus %d / pp %d) are not divisible by ep %d", stage_gpus,
              job->settings.gpus, layout->pp, ep);
    if (etp > 1)
        error_append(error, " x etp %d", etp);
    return MODEL_ERROR_LAYOUT;
}

static model_status check_sharding_and_recompute(const training_job *job,
                                                 const model_layout *layout, model_error *error)
{
    int data_ranks = job->settings.gpus / (layout->tp * layout->cp * layout->pp);
    if (data_ranks % layout->replicas)
        return BROKEN("the %d data parallel ranks are not divisible by replicas %d", data_ranks,
                      layout->replicas);
    if (layout->replicas > 1 && layout->zero == MODEL_ZERO_REPLICATED)
        return BROKEN("replicas %d are copies of sharded state, and zero 0 shards none",
                      layout->replicas);
    if (layout->recompute_layers && layout->recompute != MODEL_RECOMPUTE_FULL)
        return BROKEN("recompute_layers %d needs recompute full", layout->recompute_layers);
    return MODEL_OK;
}

/* `fixes_dp` says that tp, cp and pp are all set, so that dp follows from them. */
static model_status check_batch(const training_job *job, const model_layout *layout, bool fixes_dp,
                                model_error *error)
{
    int gpus = job->settings.gpus;
    double replica = (double)layout->tp * layout->cp * layout->pp;
    if (replica > gpus || gpus % (int)replica)
        return BROKEN("the %d GPUs are not divisible by tp %d x cp %d x pp %d", gpus, layout->tp,
                      layout->cp, layout->pp);
    int rest = gpus / (int)replica;
    if (layout->dp && (fixes_dp ? rest != layout->dp : rest % layout->dp))
        return BROKEN("tp %d x cp %d x pp %d x dp %d does not make the %d GPUs", layout->tp,
                      layout->cp, layout->pp, layout->dp, gpus);
    int dp = fixes_dp ? rest : max_int(layout->dp, 1);
    if (job->settings.global_batch % ((int64_t)dp * layout->micro_batch) == 0)
        return MODEL_OK;
    if (dp == 1)
        return BROKEN("the global batch of %d is not divisible by micro-batch %d",
                      job->settings.global_batch, layout->micro_batch);
    return BROKEN("the global batch of %d is not divisible by dp %d x micro-batch %d",
                  job->settings.global_batch, dp, layout->micro_batch);
}

model_status layout_check(const training_job *job, const model_layout *layout, model_error *error)
{
    model_layout filled = *layout; /* a degree of 1 breaks none of the divisibility rules */
    layout_default_degrees(&filled);
    layout_default_options(&filled);
    model_status status = check_tensor(job->model, filled.tp, error);
    if (status == MODEL_OK)
        status = check_schedule(*layout, error);
    if (status == MODEL_OK)
        status = check_pipeline(job->model->layers, &filled, error);
    if (status == MODEL_OK)
        status = check_batch(job, &filled, layout->tp && layout->cp && layout->pp, error);
    if (status == MODEL_OK)
        status = check_sequence(job, &filled, error);
    if (status == MODEL_OK)
        status = check_sharding_and_recompute(job, &filled, error);
    return status == MODEL_OK ? check_experts(job, &filled, error) : status;
}
