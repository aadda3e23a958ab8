/* The rules that make a layout possible, and what is tried for the fields that it leaves open. */
#include "plan.h"

#include "field_check.h"
#include "framework_rules.h"
#include "sized.h"

model_status layout_import(const model_layout *callers, model_layout *layout, model_error *error)
{
    *layout = (model_layout)MODEL_LAYOUT_INIT;
    model_status status =
        callers ? sized_import(layout, callers, "layout", "MODEL_LAYOUT_INIT", error) : MODEL_OK;
    if (layout->recompute_layers && !layout->recompute)
        layout->recompute = MODEL_RECOMPUTE_FULL;
    return status == MODEL_OK ? fields_check(layout_fields, layout, error) : status;
}

static bool check_tensor(const architecture *model, int tp, model_error *error)
{
    if (model->heads % tp)
        return error_set(error, "the %d attention heads are not divisible by tp %d", model->heads,
                         tp);
    if (model->kv_heads % tp && tp % model->kv_heads)
        return error_set(error, "the %d key-value heads are not divisible by tp %d, nor tp by them",
                         model->kv_heads, tp);
    if (model->mlp_width % tp)
        return error_set(error, "the MLP's width of %d is not divisible by tp %d", model->mlp_width,
                         tp);
    if (model->shared_width % tp)
        return error_set(error, "the shared experts' width of %d is not divisible by tp %d",
                         model->shared_width, tp);
    return true;
}

static bool check_sequence(const training_job *job, const model_layout *layout, model_error *error)
{
    int seq = job->settings.seq;
    int tp = layout->tp;
    int cp = layout->cp;
    if (cp > 1 && seq % (2 * cp))
        return error_set(
            error,
            "seq %d is not divisible by 2 x cp %d: each rank takes an early and a late "
            "piece",
            seq, cp);
    if (layout->sequence_parallel == MODEL_TOGGLE_ON && seq / cp % tp)
        return error_set(error,
                         "seq %d is not divisible by tp %d x cp %d, as sequence parallelism needs",
                         seq, tp, cp);
    if (job->model->linear.key_heads % (tp * cp))
        return error_set(error,
                         "linear attention's %d key heads are not divisible by tp %d x cp %d",
                         job->model->linear.key_heads, tp, cp);
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_ALLTOALL && job->model->heads / tp % cp)
        return error_set(
            error,
            "the %d attention heads are not divisible by tp %d x cp %d, as an all-to-all "
            "exchange needs",
            job->model->heads, tp, cp);
    return true;
}

/* An open schedule needs no more than 1F1B does. `filled` has the defaults for what is open. */
static bool check_pipeline(int layers, model_layout layout, const model_layout *filled,
                           model_error *error)
{
    if (schedule_is_open(layout.schedule))
        layout.schedule = MODEL_SCHEDULE_1F1B;
    const char *rule = schedule_broken_rule(&layout);
    if (rule)
        return error_set(error, "schedule %s cannot run pp %d with vp %d: %s",
                         schedule_row(layout.schedule)->word, filled->pp, max_int(layout.vp, 1),
                         rule);
    if ((int64_t)filled->pp * filled->vp > layers + END_SLOTS)
        return error_set(
            error,
            "pp %d x vp %d is more stages than the %d layers, the embedding and the loss "
            "can fill",
            filled->pp, filled->vp, layers);
    return true;
}

static bool check_experts(const training_job *job, const model_layout *layout, model_error *error)
{
    int experts = job->model->experts;
    int ep = layout->ep;
    int etp = layout->etp;
    int stage_gpus = job->settings.gpus / layout->pp;
    if ((ep > 1 || etp > 1) && !experts)
        return error_set(error, "%s %d needs experts, and the model is dense",
                         ep > 1 ? "ep" : "etp", ep > 1 ? ep : etp);
    if (experts % ep)
        return error_set(error, "the %d experts are not divisible by ep %d", experts, ep);
    if (job->model->expert_width % etp)
        return error_set(error, "an expert's width of %d is not divisible by etp %d",
                         job->model->expert_width, etp);
    if (stage_gpus % ep == 0 && stage_gpus / ep % etp == 0)
        return true;
    error_set(error, "a stage's %d GPUs (gpus %d / pp %d) are not divisible by ep %d", stage_gpus,
              job->settings.gpus, layout->pp, ep);
    if (etp > 1)
        error_append(error, " x etp %d", etp);
    return false;
}

static bool check_sharding_and_recompute(const training_job *job, const model_layout *layout,
                                         model_error *error)
{
    int data_ranks = job->settings.gpus / (layout->tp * layout->cp * layout->pp);
    if (data_ranks % layout->replicas)
        return error_set(error, "the %d data parallel ranks are not divisible by replicas %d",
                         data_ranks, layout->replicas);
    if (layout->replicas > 1 && layout->zero == MODEL_ZERO_REPLICATED)
        return error_set(error, "replicas %d are copies of sharded state, and zero 0 shards none",
                         layout->replicas);
    if (layout->recompute_layers && layout->recompute != MODEL_RECOMPUTE_FULL)
        return error_set(error, "recompute_layers %d needs recompute full",
                         layout->recompute_layers);
    return true;
}

/* `fixes_dp` says that tp, cp and pp are all set, so that dp follows from them. */
static bool check_batch(const training_job *job, const model_layout *layout, bool fixes_dp,
                        model_error *error)
{
    int gpus = job->settings.gpus;
    double replica = (double)layout->tp * layout->cp * layout->pp;
    if (replica > gpus || gpus % (int)replica)
        return error_set(error, "the %d GPUs are not divisible by tp %d x cp %d x pp %d", gpus,
                         layout->tp, layout->cp, layout->pp);
    int rest = gpus / (int)replica;
    if (layout->dp && (fixes_dp ? rest != layout->dp : rest % layout->dp))
        return error_set(error, "tp %d x cp %d x pp %d x dp %d does not make the %d GPUs",
                         layout->tp, layout->cp, layout->pp, layout->dp, gpus);
    int dp = fixes_dp ? rest : max_int(layout->dp, 1);
    if (job->settings.global_batch % ((int64_t)dp * layout->micro_batch) == 0)
        return true;
    if (dp == 1)
        return error_set(error, "the global batch of %d is not divisible by micro-batch %d",
                         job->settings.global_batch, layout->micro_batch);
    return error_set(error, "the global batch of %d is not divisible by dp %d x micro-batch %d",
                     job->settings.global_batch, dp, layout->micro_batch);
}

bool layout_is_possible(const training_job *job, const model_layout *layout, model_error *error)
{
    model_layout filled = *layout; /* a degree of 1 breaks none of the divisibility rules */
    layout_default_degrees(&filled);
    layout_default_options(&filled);
    return check_tensor(job->model, filled.tp, error) &&
           check_pipeline(job->model->layers, *layout, &filled, error) &&
           check_batch(job, &filled, layout->tp && layout->cp && layout->pp, error) &&
           check_sequence(job, &filled, error) &&
           check_sharding_and_recompute(job, &filled, error) && check_experts(job, &filled, error);
}

void layout_default_options(model_layout *layout)
{
    layout->etp = max_int(layout->etp, 1);
    layout->replicas = max_int(layout->replicas, 1);
    if (layout->schedule == MODEL_SCHEDULE_SUPPORTED)
        layout->schedule = MODEL_SCHEDULE_1F1B;
    if (!layout->ep_overlap)
        layout->ep_overlap =
            is_dualpipe(layout->schedule) && layout->ep > 1 ? MODEL_TOGGLE_ON : MODEL_TOGGLE_OFF;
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

void layout_complete(const training_job *job, model_layout *layout)
{
    layout->dp = job->settings.gpus / (layout->tp * layout->cp * layout->pp);
    if (layout->tp == 1)
        layout->sequence_parallel = MODEL_TOGGLE_OFF;
    else if (!layout->sequence_parallel)
        layout->sequence_parallel =
            job->settings.seq / layout->cp % layout->tp ? MODEL_TOGGLE_OFF : MODEL_TOGGLE_ON;
    if (!layout->dispatch && !has_bit(job->framework->dispatches, MODEL_DISPATCH_FAN_OUT))
        layout->dispatch = MODEL_DISPATCH_ALLTOALL;
}

unsigned schedules_to_try(const training_job *job, const model_layout *layout)
{
    if (!schedule_is_open(layout->schedule))
        return 1U << layout->schedule;
    unsigned tried = 1U << MODEL_SCHEDULE_1F1B; /* without a pipeline, all schedules are alike */
    for (model_schedule schedule = 0; layout->pp != 1 && schedule_row(schedule); schedule++)
        if (!schedule_is_open(schedule) && (layout->schedule == MODEL_SCHEDULE_AUTO ||
                                            has_bit(job->framework->schedules, schedule)))
            tried |= 1U << schedule;
    return tried;
}

unsigned cp_exchanges_to_try(const training_job *job, const model_layout *layout, bool tries_all)
{
    if (layout->cp_exchange || layout->cp == 1)
        return 1U << (layout->cp_exchange ? layout->cp_exchange : MODEL_CP_EXCHANGE_RING);
    bool has_ring = has_bit(job->framework->cp_exchanges, MODEL_CP_EXCHANGE_RING);
    unsigned usual = 1U << (has_ring ? MODEL_CP_EXCHANGE_RING : MODEL_CP_EXCHANGE_ALLGATHER);
    unsigned possible = usual;
    if (job->model->heads / layout->tp % layout->cp == 0)
        possible |= 1U << MODEL_CP_EXCHANGE_ALLTOALL;
    if (tries_all)
        possible |= 1U << MODEL_CP_EXCHANGE_ALLGATHER;
    rule_set already_broken = framework_refusals(job, layout);
    model_layout trial = *layout;
    unsigned accepted = 0;
    FOR_EACH_IN (trial.cp_exchange, possible)
        if (framework_refusals(job, &trial) == already_broken)
            accepted |= 1U << trial.cp_exchange;
    return accepted ? accepted : usual;
}
