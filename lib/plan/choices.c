#include "choices.h"

#include "framework_rules.h"
#include "models/arithmetic.h"
#include "models/training/schedules.h"

bool layout_is_given_in_full(const training_job *job, const model_layout *layout)
{
    int degrees_given = !!layout->tp + !!layout->pp + !!layout->cp + !!layout->dp;
    double gpus_taken = (double)max_int(layout->tp, 1) * max_int(layout->pp, 1) *
                        max_int(layout->cp, 1) * max_int(layout->dp, 1);
    return (degrees_given >= 3 || gpus_taken == job->settings.gpus) &&
           (layout->vp || layout->pp <= 1 || schedule_row(layout->schedule)->vp) &&
           (layout->ep || !job->model->experts) && layout->micro_batch && layout->zero &&
           layout->recompute;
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
