/* The loops nest so that each intermediate result is computed once: etp (the mesh), the exchanges,
 * the micro-batch and recomputation (the layers' costs), vp and the schedule (the stages' times),
 * and last the sharding. Two bounds prune them without changing the result: a larger micro-batch
 * needs no less memory and no more time for each token, and a step takes at least its layers' time
 * plus its bubble. */
#include "variants.h"

#include <string.h>

/* How deep a layout came if it keeps every rule, but the system cannot run one of its calls. */
static const int DEPTH_SYSTEM = 4;

bool framework_runs(search *self, const model_layout *layout)
{
    rule_set broken = framework_refusals(self->job, layout);
    self->broken |= broken;
    return !(broken & ~self->waived);
}

/* A slower layout could still win by fitting, so time prunes only once some layout fits. */
static bool cannot_win(const search *self, double lower_bound_s)
{
    return self->to_beat.excess_bytes == 0 && lower_bound_s > self->to_beat.cost;
}

/* Whether two layouts compete for one place in the ranking. */
static bool are_rivals(const search *self, const model_layout *one, const model_layout *other)
{
    if (!self->ranks_variants)
        return one->tp == other->tp && one->pp == other->pp && one->cp == other->cp &&
               one->ep == other->ep;
    return one->vp == other->vp && one->micro_batch == other->micro_batch &&
           one->zero == other->zero && one->recompute == other->recompute &&
           one->schedule == other->schedule;
}

static void rank(search *self, const ranked_layout *entry)
{
    ranking *found = self->found;
    for (size_t i = 0; i < found->count; i++) {
        if (!are_rivals(self, &entry->layout, &found->best[i].layout))
            continue;
        if (!is_better(entry->score, found->best[i].score))
            return;
        memmove(&found->best[i], &found->best[i + 1], (--found->count - i) * sizeof *entry);
        break;
    }
    ranking_add(found, entry);
    self->to_beat = self->ranks_variants ? ranking_threshold(found) : entry->score;
}

/* Keeps the step's layout if it is among the best so far. Returns whether it fits in memory. */
static bool consider(search *self)
{
    training_step *step = &self->step;
    step_memory(step);
    if (step->result.excess_bytes > self->to_beat.excess_bytes)
        return false;
    step_time(step);
    score found = {step->result.excess_bytes, 0, step->result.step_s};
    if (!step->refused && is_better(found, self->to_beat))
        rank(self, &(ranked_layout){found, .layout = step->layout});
    if (step->refused && self->failed_depth < DEPTH_SYSTEM) {
        self->failed_depth = DEPTH_SYSTEM;
        self->status = model_query_check(self->job->system, step->refused, &self->failure);
    }
    return step->result.fits;
}

static bool fits_safely(training_step *step, int recompute_layers)
{
    step->layout.recompute_layers = recompute_layers;
    step_memory(step);
    return step->result.fits && !step->result.tight;
}

/* Considers the fewest recomputed layers, short of all, with which the memory is not tight. It
 * finds them by bisection. */
static bool consider_partial(search *self)
{
    training_step *step = &self->step;
    int too_few = 0;
    int enough = divide_up(self->job->model->layers, step->layout.pp * step->layout.vp) - 1;
    if (enough == 0 || !fits_safely(step, enough))
        return false;
    while (enough - too_few > 1) {
        int middle = (too_few + enough) / 2;
        if (fits_safely(step, middle))
            enough = middle;
        else
            too_few = middle;
    }
    step->layout.recompute_layers = enough;
    step->timing = time_pipeline(step);
    return consider(self);
}

static bool consider_sharding(search *self, const model_layout *layout)
{
    if (!framework_runs(self, layout))
        return false;
    self->found->searched++;
    self->step.layout = *layout;
    bool is_partial = layout->recompute_layers && !self->given.recompute_layers;
    return is_partial ? consider_partial(self) : consider(self);
}

/* Hybrid sharding halves the sharding group again and again, for as long as the state fits and the
 * group is larger than a scale-up domain. */
static void search_replicas(search *self, model_layout layout)
{
    device_mesh *mesh = &self->step.mesh;
    device_mesh whole = *mesh;
    while (mesh->groups[GROUP_DATA].domains > 1 && layout.dp % (2 * layout.replicas) == 0) {
        layout.replicas *= 2;
        mesh_place(self->job, &layout, mesh);
        if (!consider_sharding(self, &layout))
            break;
    }
    *mesh = whole;
}

/* Tries each ZeRO stage. Returns whether any fits in memory. */
static bool search_sharding(search *self, model_layout layout)
{
    bool fits = false;
    model_zero first = layout.replicas > 1 ? MODEL_ZERO_OPTIMIZER : MODEL_ZERO_REPLICATED;
    for (layout.zero = first; layout.zero <= MODEL_ZERO_GRADIENTS; layout.zero++) {
        if ((self->given.zero && layout.zero != self->given.zero) ||
            !consider_sharding(self, &layout))
            continue;
        fits = true;
        if (layout.zero == MODEL_ZERO_FULL && !self->given.replicas)
            search_replicas(self, layout);
    }
    return fits;
}

/* Tries each vp and schedule. Returns false if it is certain that none of them fits in memory. */
static bool search_splits(search *self, model_layout layout)
{
    training_step *step = &self->step;
    layout.dispatch = step->dispatch;
    bool may_fit = false;
    for (const split_choice *split = self->splits; split < self->splits + self->split_count;
         split++) {
        layout.vp = split->stages.vp;
        step->split = &split->stages;
        pipeline_timing timing = {.slowest = NULL}; /* which the split's schedules share */
        FOR_EACH_IN (layout.schedule, split->schedules) {
            if (!framework_runs(self, &layout))
                continue;
            step->layout = layout;
            if (!timing.slowest)
                timing = time_pipeline(step);
            step->timing = timing;
            bool is_pruned =
                cannot_win(self, timing.micro_batches * timing.slowest_s + bubble_s(step, 0));
            self->found->searched += is_pruned;
            may_fit |= is_pruned || search_sharding(self, layout);
        }
    }
    return may_fit;
}

/* A lower bound on the step: its time if the stages were even and there were no bubble. */
static double even_work_s(search *self)
{
    self->step.split = &self->splits[0].stages;
    self->step.layout.vp = self->step.split->vp;
    pipeline_timing timing = time_pipeline(&self->step);
    return timing.micro_batches * timing.all_ranks_s / self->step.layout.pp;
}

/* Tries each kind of recomputation. Returns whether a larger micro-batch could fit. */
static bool search_recomputation(search *self, model_layout layout)
{
    /* One layer stands for any number short of all, which consider_partial() then chooses. */
    static const struct {
        model_recompute what;
        int layers;
    } kinds[] = {{MODEL_RECOMPUTE_NONE, 0},
                 {MODEL_RECOMPUTE_SELECTIVE, 0},
                 {MODEL_RECOMPUTE_FULL, 1},
                 {MODEL_RECOMPUTE_FULL, 0}};
    bool is_costed = false;
    bool may_fit = false;
    for (size_t i = 0; i < (self->given.recompute ? 1 : COUNT_OF(kinds)); i++) {
        if (!self->given.recompute) {
            layout.recompute = kinds[i].what;
            layout.recompute_layers = kinds[i].layers;
        }
        if (!framework_runs(self, &layout))
            continue;
        self->step.layout = layout;
        if (is_costed)
            cost_layers(&self->step);
        else
            cost_parts(&self->step);
        is_costed = true;
        bool is_pruned = cannot_win(self, even_work_s(self));
        if (is_pruned && layout.recompute != MODEL_RECOMPUTE_SELECTIVE)
            return true; /* the kinds that follow are slower still */
        may_fit |= is_pruned || search_splits(self, layout);
    }
    return may_fit || !is_costed;
}

/* The largest size is the most efficient, so its work is a lower bound for all of them. The margin
 * allows for a calibrated link whose bandwidth dips at large sizes. */
static void search_micro_batches(search *self, model_layout layout)
{
    const double margin = 0.95;
    int per_replica = self->job->settings.global_batch / layout.dp;
    self->step.layout = layout;
    self->step.layout.micro_batch = per_replica;
    cost_parts(&self->step);
    double work_s = margin * even_work_s(self);
    double bubble_per_sequence = self->min_bubble_batches / per_replica;
    for (const int *size = self->micro_batch; *size && *size <= per_replica; size++) {
        layout.micro_batch = *size;
        if (cannot_win(self, work_s * (1 + bubble_per_sequence * *size)))
            break;
        if (per_replica % layout.micro_batch == 0 && !search_recomputation(self, layout))
            break;
    }
}

void search_variants(search *self, model_layout layout)
{
    const training_job *job = self->job;
    layout_complete(job, &layout);
    layout.replicas = max_int(layout.replicas, 1);
    self->to_beat = ranking_threshold(self->found);
    unsigned overlaps = 1U << (layout.ep_overlap ? layout.ep_overlap : MODEL_TOGGLE_OFF);
    if (!layout.ep_overlap && layout.ep > 1 && job->overlaps)
        overlaps |= 1U << MODEL_TOGGLE_ON;
    /* etp is the one that is given, or else each divisor of tp. */
    int most = layout.etp ? layout.etp : layout.tp;
    for (layout.etp = max_int(layout.etp, 1); layout.etp <= most; layout.etp++) {
        if (most % layout.etp || !layout_is_possible(job, &layout, NULL))
            continue;
        mesh_place(job, &layout, &self->step.mesh);
        model_layout trial = layout;
        FOR_EACH_IN (trial.cp_exchange, cp_exchanges_to_try(job, &layout, !self->is_given_in_full))
            FOR_EACH_IN (trial.ep_overlap, overlaps)
                if (framework_runs(self, &trial))
                    search_micro_batches(self, trial);
    }
}
