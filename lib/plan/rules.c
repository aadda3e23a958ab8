#include "rules.h"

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

/* Ulysses-style context parallelism gives each CP rank whole heads, by an all-to-all. */
static bool heads_divide_by_cp(const architecture *model, const model_layout *layout)
{
    return model->heads / layout->tp % layout->cp == 0;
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
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_ALLTOALL &&
        !heads_divide_by_cp(job->model, layout))
        return BROKEN("the %d attention heads are not divisible by tp %d x cp %d, as an all-to-all "
                      "exchange needs",
                      job->model->heads, tp, cp);
    return MODEL_OK;
}

/* With MODEL_SCHEDULE_AUTO, it is enough that one schedule can run the layout. */
static model_status check_schedule(model_layout layout, model_error *error)
{
    model_schedule asked = layout.schedule;
    layout.schedule = first_schedule(asked);
    const char *rule = schedule_broken_rule(&layout);
    while (rule && next_schedule(asked, &layout))
        rule = schedule_broken_rule(&layout);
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
    if (ep > 1 && !experts)
        return BROKEN("ep %d needs experts, and the model is dense", ep);
    if (experts % ep)
        return BROKEN("the %d experts are not divisible by ep %d", experts, ep);
    if (job->settings.gpus / layout->pp % ep)
        return BROKEN("a stage's %d GPUs (gpus %d / pp %d) are not divisible by ep %d",
                      job->settings.gpus / layout->pp, job->settings.gpus, layout->pp, ep);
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
    model_status status = check_tensor(job->model, filled.tp, error);
    if (status == MODEL_OK)
        status = check_schedule(*layout, error);
    if (status == MODEL_OK)
        status = check_pipeline(job->model->layers, &filled, error);
    if (status == MODEL_OK)
        status = check_batch(job, &filled, layout->tp && layout->cp && layout->pp, error);
    if (status == MODEL_OK)
        status = check_sequence(job, &filled, error);
    return status == MODEL_OK ? check_experts(job, &filled, error) : status;
}

void layout_default_degrees(model_layout *layout)
{
    if (!layout->vp)
        layout->vp = schedule_row(layout->schedule)->vp;
    int *const degrees[] = {&layout->tp, &layout->pp, &layout->vp,
                            &layout->cp, &layout->ep, &layout->micro_batch};
    for (size_t i = 0; i < COUNT_OF(degrees); i++)
        *degrees[i] = max_int(*degrees[i], 1);
}

bool layout_complete(const training_job *job, model_layout *layout)
{
    layout->dp = job->settings.gpus / (layout->tp * layout->cp * layout->pp);
    layout->etp = max_int(layout->etp, 1);
    layout->replicas = max_int(layout->replicas, 1);
    if (!layout->ep_overlap)
        layout->ep_overlap = MODEL_TOGGLE_OFF;
    if (layout->tp == 1)
        layout->sequence_parallel = MODEL_TOGGLE_OFF;
    else if (!layout->sequence_parallel)
        layout->sequence_parallel =
            job->settings.seq / layout->cp % layout->tp ? MODEL_TOGGLE_OFF : MODEL_TOGGLE_ON;
    bool is_open = !layout->cp_exchange;
    if (is_open)
        layout->cp_exchange = MODEL_CP_EXCHANGE_RING;
    return is_open && layout->cp > 1 && heads_divide_by_cp(job->model, layout);
}
