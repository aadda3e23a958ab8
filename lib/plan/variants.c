/* The loops nest so that each intermediate result is computed once: etp (the mesh), the exchanges,
 * the micro-batch and recomputation (the layers' costs), vp and the schedule (the stages' times),
 * and last the sharding. Two bounds prune them without changing the result: a larger micro-batch
 * needs no less memory and no more time for each token, and a step takes at least its layers' time
 * plus its bubble. */
#include "variants.h"

#include "choices.h"
#include "models/training/step.h"
#include "rules.h"

#include <math.h>

void remember_failure(search *self, const model_layout *layout, int depth)
{
    if (depth > self->failed_depth) {
        self->failed = *layout;
        self->failed_depth = depth;
    }
}

bool framework_runs(search *self, const model_layout *layout)
{
    rule_set broken = framework_refusals(self->job, layout);
    self->broken |= broken;
    return !(broken & ~self->waived);
}

/* A slower layout could still win by fitting, so time prunes only once some layout fits. */
static bool cannot_win(const search *self, double lower_bound_s)
{
    return self->to_beat.excess_bytes == 0 && lower_bound_s > self->to_beat.step_s;
}

static bool fits_safely(const step_inputs *inputs)
{
    model_step step = MODEL_STEP_INIT;
    step_memory(inputs, &step);
    return step.fits && !step.tight;
}

/* Keeps the layout if it is among the best so far. Returns whether it fits in memory. */
static bool consider(search *self, const step_inputs *inputs, const pipeline_timing *timing)
{
    model_step step = MODEL_STEP_INIT;
    step_memory(inputs, &step);
    if (step.excess_bytes > self->to_beat.excess_bytes)
        return false;
    collective_totals totals;
    step_time(inputs, timing, &step, &totals);
    ranked_layout candidate = {*inputs->layout, step.excess_bytes, step.step_s};
    if (totals.calls.refused.ranks) {
        remember_failure(self, inputs->layout, DEPTH_SYSTEM);
    } else if (is_better(&candidate, &self->to_beat) && self->ranks_variants) {
        ranking_add_variant(self->found, &candidate);
        self->to_beat = ranking_threshold(self->found);
    } else if (is_better(&candidate, &self->to_beat)) {
        self->to_beat = candidate;
        self->found_better = true;
    }
    return step.fits;
}

/* Considers the fewest recomputed layers, short of all, with which the memory is not tight. It
 * finds them by bisection. */
static bool consider_partial(search *self, step_inputs inputs)
{
    model_layout layout = *inputs.layout;
    inputs.layout = &layout;
    int too_few = 0;
    int enough = divide_up(self->job->model->layers, layout.pp * layout.vp) - 1;
    layout.recompute_layers = enough;
    if (enough == 0 || !fits_safely(&inputs))
        return false;
    while (enough - too_few > 1) {
        layout.recompute_layers = (too_few + enough) / 2;
        if (fits_safely(&inputs))
            enough = layout.recompute_layers;
        else
            too_few = layout.recompute_layers;
    }
    layout.recompute_layers = enough;
    pipeline_timing timing = time_pipeline(&inputs);
    return consider(self, &inputs, &timing);
}

static bool consider_sharding(search *self, const step_inputs *inputs,
                              const pipeline_timing *timing)
{
    self->found->searched++;
    bool is_partial = inputs->layout->recompute_layers && !self->given.recompute_layers;
    return is_partial ? consider_partial(self, *inputs) : consider(self, inputs, timing);
}

/* Hybrid sharding halves the sharding group again and again, for as long as the state fits and the
 * group is larger than a scale-up domain. */
static void search_replicas(search *self, model_layout *layout, const step_inputs *inputs,
                            const pipeline_timing *timing)
{
    device_mesh whole = self->mesh;
    while (self->mesh.groups[GROUP_DATA].domains > 1) {
        layout->replicas *= 2;
        if (layout->dp % layout->replicas || !framework_runs(self, layout))
            break;
        mesh_place(self->job, layout, &self->mesh);
        if (!consider_sharding(self, inputs, timing))
            break;
    }
    layout->replicas = 1;
    self->mesh = whole;
}

/* Tries each ZeRO stage. Returns whether any fits in memory. */
static bool search_sharding(search *self, model_layout *layout, const step_inputs *inputs,
                            const pipeline_timing *timing)
{
    static const model_zero stages[] = {MODEL_ZERO_REPLICATED, MODEL_ZERO_OPTIMIZER,
                                        MODEL_ZERO_FULL, MODEL_ZERO_GRADIENTS};
    bool any_fits = false;
    for (size_t i = layout->replicas > 1; i < COUNT_OF(stages); i++) {
        layout->zero = stages[i];
        if ((self->given.zero && layout->zero != self->given.zero) ||
            !framework_runs(self, layout) || !consider_sharding(self, inputs, timing))
            continue;
        any_fits = true;
        if (layout->zero == MODEL_ZERO_FULL && !self->given.replicas)
            search_replicas(self, layout, inputs, timing);
    }
    layout->zero = self->given.zero;
    return any_fits;
}

/* Tries each vp and schedule. Returns false if it is certain that none of them fits in memory. */
static bool search_splits(search *self, model_layout layout, const part_costs *costs)
{
    layout.dispatch = costs->batch.dispatch;
    bool may_fit = false;
    for (int i = 0; i < self->split_count; i++) {
        const split_choice *split = &self->splits[i];
        layout.vp = split->stages.vp;
        step_inputs inputs = {self->job, &layout, costs, &split->stages};
        pipeline_timing timing = {.slowest = NULL};
        FOR_EACH_IN (layout.schedule, split->schedules) {
            if (!framework_runs(self, &layout))
                continue;
            if (!timing.slowest)
                timing = time_pipeline(&inputs);
            double work_s = timing.micro_batches * timing.slowest_s;
            bool is_pruned = cannot_win(self, work_s + bubble_s(&inputs, &timing, 0));
            self->found->searched += is_pruned;
            may_fit |= is_pruned || search_sharding(self, &layout, &inputs, &timing);
        }
    }
    return may_fit;
}

/* A lower bound on the step: its time if the stages were even and there were no bubble. */
static double even_work_s(const search *self, model_layout layout, const part_costs *costs)
{
    const split_choice *first = self->splits;
    layout.vp = first->stages.vp;
    layout.schedule = (model_schedule)lowest_bit(first->schedules);
    pipeline_timing timing =
        time_pipeline(&(step_inputs){self->job, &layout, costs, &first->stages});
    return timing.micro_batches * timing.all_ranks_s / layout.pp;
}

/* A lower bound on the step at any micro-batch size. The largest size is the most efficient, and
 * the margin allows for a calibrated link whose bandwidth dips at large sizes. */
static double min_work_s(const search *self, model_layout layout)
{
    static const double margin = 0.95;
    layout.micro_batch = self->job->settings.global_batch / layout.dp;
    layout.recompute = layout.recompute ? layout.recompute : MODEL_RECOMPUTE_NONE;
    part_costs costs;
    cost_parts(self->job, &layout, &self->mesh, &costs);
    return margin * even_work_s(self, layout, &costs);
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
    part_costs costs;
    bool is_costed = false;
    bool may_fit = false;
    for (size_t i = 0; i < (self->given.recompute ? 1 : COUNT_OF(kinds)); i++) {
        if (!self->given.recompute) {
            layout.recompute = kinds[i].what;
            layout.recompute_layers = kinds[i].layers;
        }
        if (!framework_runs(self, &layout))
            continue;
        if (is_costed)
            cost_layers(&layout, &costs);
        else
            cost_parts(self->job, &layout, &self->mesh, &costs);
        is_costed = true;
        bool is_pruned = cannot_win(self, even_work_s(self, layout, &costs));
        if (is_pruned && layout.recompute != MODEL_RECOMPUTE_SELECTIVE)
            return true; /* the kinds that follow are slower still */
        may_fit |= is_pruned || search_splits(self, layout, &costs);
    }
    return may_fit || !is_costed;
}

/* The least bubble of any schedule that is tried, in units of one micro-batch's time on a rank. */
static double min_bubble(const search *self, model_layout layout)
{
    double least = INFINITY;
    for (int i = 0; i < self->split_count; i++) {
        layout.vp = self->splits[i].stages.vp;
        FOR_EACH_IN (layout.schedule, self->splits[i].schedules)
            least = min(least, min_bubble_batches(&layout));
    }
    return least;
}

static void search_micro_batches(search *self, model_layout layout)
{
    double work_s = min_work_s(self, layout);
    int per_replica = self->job->settings.global_batch / layout.dp;
    double bubble_per_sequence = min_bubble(self, layout) / per_replica;
    for (int i = 0; i < self->micro_batch.count; i++) {
        layout.micro_batch = self->micro_batch.values[i];
        if (layout.micro_batch > per_replica ||
            cannot_win(self, work_s * (1 + bubble_per_sequence * layout.micro_batch)))
            break;
        if (per_replica % layout.micro_batch == 0 && !search_recomputation(self, layout))
            break;
    }
}

static void search_exchanges(search *self, model_layout layout)
{
    unsigned overlaps = 1U << (layout.ep_overlap ? layout.ep_overlap : MODEL_TOGGLE_OFF);
    if (!layout.ep_overlap && layout.ep > 1 && job_overlaps(self->job))
        overlaps |= 1U << MODEL_TOGGLE_ON;
    mesh_place(self->job, &layout, &self->mesh);
    FOR_EACH_IN (layout.cp_exchange,
                 cp_exchanges_to_try(self->job, &layout, !self->is_given_in_full)) {
        FOR_EACH_IN (layout.ep_overlap, overlaps)
            if (framework_runs(self, &layout))
                search_micro_batches(self, layout);
    }
}

void search_variants(search *self, model_layout layout)
{
    layout_complete(self->job, &layout);
    layout.replicas = max_int(layout.replicas, 1);
    self->to_beat = ranking_threshold(self->found);
    self->found_better = false;
    if (layout.etp) {
        search_exchanges(self, layout);
    } else {
        int most = self->job->model->experts ? layout.tp : 1;
        for (layout.etp = 1; layout.etp <= most; layout.etp++)
            if (most % layout.etp == 0 && layout_check(self->job, &layout, NULL) == MODEL_OK)
                search_exchanges(self, layout);
    }
    if (self->found_better)
        ranking_add(self->found, &self->to_beat);
}
