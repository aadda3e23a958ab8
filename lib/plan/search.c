/* A branch-and-bound search. Its loops nest so that each intermediate result is computed once: cp
 * and pp (the stages), tp and ep (the mesh), the micro-batch and recomputation (the layers' costs),
 * and last vp, the schedule and the ZeRO stage. Two bounds prune it without changing the result: a
 * larger micro-batch needs no less memory and no more time for each token, and a step takes at
 * least its layers' time plus its bubble. */
#include "search.h"

#include "error.h"
#include "evaluate.h"
#include "models/training/schedules.h"
#include "rules.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_COMBINATIONS = 4000000,      /* of degrees and micro-batch: a search of several seconds */
    MAX_DIVISORS = 512,              /* no number up to 2^24 has more */
    MAX_SHORT_CHUNKS = END_SLOTS + 1 /* interleaving is tried only with nearly even chunks */
};

/* How far into the loops a layout came before it failed. The deepest failure explains the most. */
enum {
    DEPTH_SCHEDULE = 4, /* 1 to 3 are the loops over pp, tp and ep */
    DEPTH_SYSTEM        /* it keeps every rule, but the system cannot run one of its calls */
};

typedef struct choices {
    int count;
    int values[MAX_DIVISORS];
} choices;

typedef struct search {
    const training_job *job;
    const model_layout *given;
    bool ranks_variants; /* false keeps only the best layout for each tp, pp, cp and ep */
    ranking *found;
    bool out_of_memory;

    choices tp, pp, cp, ep, micro_batch; /* the values to try */
    stage_list *splits;                  /* for the current pp, one for each vp and placement */
    int split_count;
    device_mesh mesh;
    ranked_layout to_beat; /* the best with the current degrees, or the ranking's threshold */
    bool found_better;     /* `to_beat` is a layout with the current degrees */

    /* The layout that came nearest to being possible, in case none is. */
    model_layout failed;
    int failed_depth;
} search;

/* The given value, or else the divisors of `whole` in rising order. */
static void list_choices(choices *list, int given, int whole)
{
    list->values[0] = given;
    list->count = given > 0;
    if (given)
        return;
    for (int divisor = 1; divisor * divisor <= whole; divisor++)
        if (whole % divisor == 0)
            list->values[list->count++] = divisor;
    for (int i = list->count - 1; i >= 0; i--)
        if (list->values[i] * list->values[i] != whole)
            list->values[list->count++] = whole / list->values[i];
}

static size_t count_divisors(const choices *list, int whole)
{
    size_t count = 0;
    for (int i = 0; i < list->count; i++)
        count += whole % list->values[i] == 0;
    return count;
}

static void remember_failure(search *self, const model_layout *layout, int depth)
{
    if (depth > self->failed_depth) {
        self->failed = *layout;
        self->failed_depth = depth;
    }
}

/* Checks a layout whose later fields may still be open, and remembers a failure. */
static bool keeps_rules(search *self, const model_layout *layout)
{
    if (layout_check(self->job, layout, NULL) == MODEL_OK)
        return true;
    remember_failure(self, layout, 1 + !!layout->tp + !!layout->ep);
    return false;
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

/* A slower layout could still win by fitting, so time prunes only once some layout fits. */
static bool cannot_win(const search *self, double lower_bound_s)
{
    return self->to_beat.excess_bytes == 0 && lower_bound_s > self->to_beat.step_s;
}

/* Tries each ZeRO stage. Returns false if it is certain that none of them fits in memory. */
static bool search_zero(search *self, model_layout *layout, const step_inputs *inputs,
                        const pipeline_timing *timing)
{
    static const model_zero stages[] = {MODEL_ZERO_REPLICATED, MODEL_ZERO_OPTIMIZER,
                                        MODEL_ZERO_FULL};
    /* Few frameworks combine FSDP with a pipeline, so that is tried only on request. */
    size_t count = self->given->zero ? 1 : COUNT_OF(stages) - (layout->pp > 1);
    bool is_pruned =
        cannot_win(self, timing->micro_batches * timing->slowest_s + bubble_s(inputs, timing, 0));
    /* A layout that is tried with both CP exchanges counts as one. */
    if (self->given->cp_exchange || layout->cp_exchange != MODEL_CP_EXCHANGE_ALLTOALL)
        self->found->searched += count;
    bool may_fit = is_pruned;
    for (size_t i = 0; i < count && !is_pruned; i++) {
        layout->zero = self->given->zero ? self->given->zero : stages[i];
        may_fit |= consider(self, inputs, timing);
    }
    return may_fit;
}

/* Why the search skips a layout with this schedule; NULL if it does not. */
static const char *schedule_objection(const search *self, const model_layout *layout)
{
    const char *rule = schedule_broken_rule(layout);
    if (rule || self->given->vp)
        return rule;
    return schedule_caveat(layout, micro_batch_count(self->job, layout));
}

/* Tries each vp and schedule. Returns false if it is certain that none of them fits in memory. */
static bool search_splits(search *self, model_layout layout, const part_costs *costs)
{
    layout.dispatch = costs->batch.dispatch;
    bool may_fit = false;
    for (int i = 0; i < self->split_count; i++) {
        layout.vp = self->splits[i].vp;
        step_inputs inputs = {self->job, &layout, costs, &self->splits[i]};
        pipeline_timing timing = {.slowest = NULL};
        layout.schedule = first_schedule(self->given->schedule);
        do {
            if (schedule_row(layout.schedule)->placement != inputs.split->placement)
                continue;
            if (schedule_objection(self, &layout)) {
                remember_failure(self, &layout, DEPTH_SCHEDULE);
                continue;
            }
            if (!timing.slowest)
                timing = time_pipeline(&inputs);
            may_fit |= search_zero(self, &layout, &inputs, &timing);
        } while (next_schedule(self->given->schedule, &layout));
    }
    return may_fit;
}

/* A lower bound on the step: its time if the stages were even and there were no bubble. */
static double even_work_s(const search *self, const model_layout *layout, const part_costs *costs)
{
    pipeline_timing timing = time_pipeline(&(step_inputs){self->job, layout, costs, self->splits});
    return timing.micro_batches * timing.all_ranks_s / layout->pp;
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
    return margin * even_work_s(self, &layout, &costs);
}

/* Tries no, selective and full recomputation. Returns whether a larger micro-batch could fit. */
static bool search_recomputation(search *self, model_layout layout)
{
    model_recompute given = layout.recompute;
    layout.recompute = given ? given : MODEL_RECOMPUTE_NONE;
    part_costs costs;
    cost_parts(self->job, &layout, &self->mesh, &costs);

    bool may_fit = false;
    while (!cannot_win(self, even_work_s(self, &layout, &costs))) {
        may_fit |= search_splits(self, layout, &costs);
        if (given || layout.recompute == MODEL_RECOMPUTE_FULL)
            return may_fit;
        layout.recompute++;
        cost_layers(&layout, &costs);
    }
    return true; /* more recomputation would be slower still */
}

/* The least bubble of any schedule that is tried, in units of one micro-batch's time on a rank. */
static double min_bubble(const search *self, model_layout layout)
{
    double least = INFINITY;
    layout.vp = self->splits[self->split_count - 1].vp;
    layout.schedule = first_schedule(self->given->schedule);
    do
        least = min(least, min_bubble_batches(&layout));
    while (next_schedule(self->given->schedule, &layout));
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

/* Searches the variants of one tp, pp, cp and ep, which are the choices of all other fields. */
static void search_variants(search *self, model_layout layout)
{
    bool tries_alltoall = layout_complete(self->job, &layout);
    mesh_place(self->job, &layout, &self->mesh);
    self->to_beat = ranking_threshold(self->found);
    self->found_better = false;
    search_micro_batches(self, layout);
    layout.cp_exchange = MODEL_CP_EXCHANGE_ALLTOALL;
    if (tries_alltoall)
        search_micro_batches(self, layout);
    if (self->found_better)
        ranking_add(self->found, &self->to_beat);
}

static void search_tp_and_ep(search *self, model_layout layout)
{
    for (int t = 0; t < self->tp.count; t++) {
        layout.tp = self->tp.values[t];
        layout.ep = self->given->ep;
        if (!keeps_rules(self, &layout))
            continue;
        for (int e = 0; e < self->ep.count; e++) {
            layout.ep = self->ep.values[e];
            if (keeps_rules(self, &layout))
                search_variants(self, layout);
        }
    }
}

static bool tries_vp(const search *self, const model_layout *layout)
{
    int vp = layout->vp;
    if (self->given->vp)
        return vp == self->given->vp;
    return vp == 1 || schedule_row(layout->schedule)->vp ||
           short_chunks(self->job->model->layers, layout->pp * vp) <= MAX_SHORT_CHUNKS;
}

/* Adds one split for each placement that the schedules have with this vp. */
static void add_splits(search *self, model_layout layout, int vp)
{
    bool is_added[PLACEMENTS] = {false};
    layout.vp = vp;
    layout.schedule = first_schedule(self->given->schedule);
    do {
        bool *added = &is_added[schedule_row(layout.schedule)->placement];
        if (!*added && !schedule_broken_rule(&layout) && tries_vp(self, &layout)) {
            stages_split(self->job, &layout, &self->splits[self->split_count++]);
            *added = true;
        }
    } while (next_schedule(self->given->schedule, &layout));
}

static void search_pipeline(search *self, model_layout layout)
{
    int max_vp = (self->job->model->layers + END_SLOTS) / layout.pp;
    self->splits = malloc((size_t)(max_vp + PLACEMENTS) * sizeof *self->splits);
    self->out_of_memory |= !self->splits;
    if (!self->splits)
        return;
    self->split_count = 0;
    for (int vp = 1; vp <= max_vp; vp++)
        add_splits(self, layout, vp);
    if (self->split_count)
        search_tp_and_ep(self, layout);
    free(self->splits);
}

static search start_search(const training_job *job, const model_layout *given, ranking *found)
{
    search fresh = {.job = job, .given = given, .found = found};
    list_choices(&fresh.tp, given->tp, job->model->heads);
    list_choices(&fresh.pp, given->pp, job->settings.gpus);
    list_choices(&fresh.cp, given->cp, job->settings.gpus);
    list_choices(&fresh.ep, given->ep, max_int(job->model->experts, 1));
    list_choices(&fresh.micro_batch, given->micro_batch, job->settings.global_batch);
    return fresh;
}

/* In how many ways ep and the micro-batch can be chosen, once tp, pp and cp are set. */
static size_t inner_choices(const search *self, model_layout layout)
{
    if (layout_check(self->job, &layout, NULL) != MODEL_OK)
        return 0;
    layout_complete(self->job, &layout);
    int stage_gpus = self->job->settings.gpus / layout.pp;
    int per_replica = self->job->settings.global_batch / layout.dp;
    return count_divisors(&self->ep, stage_gpus) * count_divisors(&self->micro_batch, per_replica);
}

/* Refuses a search that would take too long. */
static model_status check_size(const search *self, model_error *error)
{
    size_t count = 0;
    model_layout layout = *self->given;
    for (int i = 0; i < self->cp.count * self->pp.count; i++) {
        layout.cp = self->cp.values[i / self->pp.count];
        layout.pp = self->pp.values[i % self->pp.count];
        layout.tp = self->given->tp;
        if (layout_check(self->job, &layout, NULL) != MODEL_OK)
            continue;
        for (int t = 0; t < self->tp.count; t++) {
            layout.tp = self->tp.values[t];
            count += inner_choices(self, layout);
        }
    }
    if (count <= MAX_COMBINATIONS)
        return MODEL_OK;
    return FAIL(
        error, MODEL_ERROR_UNSUPPORTED,
        "tp, pp, cp, ep and the micro-batch can be chosen in %zu ways, and a search takes at "
        "most %d; give one of them",
        count, MAX_COMBINATIONS);
}

static void search_all(search *self)
{
    self->found->searched = 0;
    /* Most good layouts have little cp, and the sooner they are found the more they prune. */
    model_layout layout = *self->given;
    for (int c = 0; c < self->cp.count; c++) {
        layout.cp = self->cp.values[c];
        for (int p = 0; p < self->pp.count; p++) {
            layout.pp = self->pp.values[p];
            if (keeps_rules(self, &layout))
                search_pipeline(self, layout);
        }
    }
}

static model_status explain_failure(const search *self, model_error *error)
{
    const model_layout *failed = &self->failed;
    evaluation unused;
    if (self->failed_depth == DEPTH_SYSTEM)
        return evaluate(self->job, failed, &unused, error);
    if (layout_check(self->job, failed, error) == MODEL_OK)
        error_set(error, "%s", schedule_objection(self, failed));
    error_prepend(error, "no layout of %d GPUs keeps every rule; with tp %d, cp %d and pp %d, ",
                  self->job->settings.gpus, max_int(failed->tp, 1), failed->cp, failed->pp);
    return MODEL_ERROR_LAYOUT;
}

model_status search_layouts(const training_job *job, const model_layout *given, ranking *found,
                            model_error *error)
{
    search self = start_search(job, given, found);
    model_status status = layout_check(job, given, error);
    if (status == MODEL_OK)
        status = check_size(&self, error);
    if (status != MODEL_OK)
        return status;
    found->capacity = MODEL_MAX_LAYOUTS;
    found->count = 0;
    search_all(&self);
    if (found->count == 1) { /* Only one set of degrees is left, so rank its variants instead. */
        self.ranks_variants = true;
        found->count = 0;
        search_all(&self);
    }
    if (self.out_of_memory)
        return FAIL_NO_MEMORY(error);
    return found->count ? MODEL_OK : explain_failure(&self, error);
}

double search_best_s(const training_job *job, const model_layout *given, const model_layout *start)
{
    evaluation first;
    evaluate(job, start, &first, NULL);
    ranking found = {.layouts = {{*start, first.step.excess_bytes, first.step.step_s}},
                     .count = 1,
                     .capacity = 1};
    search self = start_search(job, given, &found);
    search_all(&self);
    return self.out_of_memory ? NAN : found.layouts[0].step_s;
}
