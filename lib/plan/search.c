/* The loops nest by what each choice changes: the pipeline's splits, then the mesh, then the costs
 * of the parts, and last what only sums those up. They are pruned by bounds that leave the result
 * as it is: a larger micro-batch needs more memory and no more time for each token, and a step
 * takes at least its parts' time and its bubble. */
#include "search.h"

#include "error.h"
#include "evaluate.h"
#include "job.h"
#include "models/arithmetic.h"

#include <math.h>
#include <stdlib.h>

enum {
    REFUSED_DEPTH = 100,    /* of a layout that keeps every rule, but that the system cannot run */
    MOST_CHOICES = 4000000, /* of the degrees and the micro-batch: several seconds */
    MAX_DIVISORS = 512,     /* of a number up to 2^24 */
    /* Interleaving is tried only where the chunks come out nearly even. */
    MOST_SPARE_SLOTS = END_SLOTS + 1
};

typedef struct choices {
    int count;
    int values[MAX_DIVISORS];
} choices;

typedef struct search {
    const training_job *job;
    const model_layout *given;
    bool keeps_variants;
    ranking *found;
    bool out_of_memory;

    choices tp, pp, cp, ep, micro_batch;
    stage_list *splits; /* of the pp in hand */
    int split_count;
    device_mesh mesh;
    ranked_layout to_beat; /* the best of the degrees in hand, or else what would keep them out */
    bool has_beaten;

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

/* Each level of the loops sets one more field, so the deepest failure says the most. */
static bool keeps_rules(search *self, const model_layout *layout)
{
    if (layout_check(self->job, layout, NULL) == MODEL_OK)
        return true;
    remember_failure(self, layout, 1 + !!layout->tp + !!layout->ep);
    return false;
}

static bool is_second_exchange(const search *self, const model_layout *layout)
{
    return layout->cp_exchange == MODEL_CP_EXCHANGE_ALLTOALL && !self->given->cp_exchange;
}

/* Returns whether the layout fits. */
static bool weigh(search *self, const step_basis *basis, const pace *found)
{
    model_step step = MODEL_STEP_INIT;
    step_memory(basis, &step);
    if (step.excess_bytes > self->to_beat.excess_bytes)
        return false;
    ledger book;
    step_time(basis, found, &step, &book);
    ranked_layout weighed = {*basis->layout, step.excess_bytes, step.step_s};
    if (book.calls.refused.ranks) {
        remember_failure(self, basis->layout, REFUSED_DEPTH);
    } else if (is_better(&weighed, &self->to_beat) && self->keeps_variants) {
        ranking_add_variant(self->found, &weighed);
        self->to_beat = ranking_bar(self->found);
    } else if (is_better(&weighed, &self->to_beat)) {
        self->to_beat = weighed;
        self->has_beaten = true;
    }
    return step.fits;
}

/* Few frameworks shard a pipeline's stages fully. */
static bool tries_zero(const search *self, const model_layout *layout)
{
    if (self->given->zero)
        return layout->zero == self->given->zero;
    return layout->zero != MODEL_ZERO_FULL || layout->pp == 1;
}

static bool cannot_win(const search *self, double floor_s)
{
    return self->to_beat.excess_bytes == 0 && floor_s > self->to_beat.step_s;
}

/* Returns false if it is sure that none of them fits. */
static bool search_splits(search *self, model_layout layout, const part_costs *costs)
{
    layout.dispatch = costs->dispatch;
    bool may_fit = false;
    bool fills_rounds = micro_batch_count(self->job, &layout) % layout.pp == 0;
    for (const stage_list *split = self->splits; split < self->splits + self->split_count;
         split++) {
        layout.vp = split->vp;
        if (layout.vp > 1 && !fills_rounds && !self->given->vp)
            break;
        step_basis basis = {self->job, &layout, costs, split};
        pace found = find_pace(&basis);
        bool loses = cannot_win(self, step_floor_s(&basis, &found));
        for (layout.zero = MODEL_ZERO_REPLICATED; layout.zero <= MODEL_ZERO_FULL; layout.zero++) {
            if (tries_zero(self, &layout)) {
                self->found->searched += !is_second_exchange(self, &layout);
                may_fit |= loses || weigh(self, &basis, &found);
            }
        }
    }
    return may_fit;
}

/* The step if its parts were spread evenly over the pipeline, with no bubble. */
static double even_work_s(const search *self, const model_layout *layout, const part_costs *costs)
{
    pace found = find_pace(&(step_basis){self->job, layout, costs, self->splits});
    return found.batches * found.all_ranks_s / layout->pp;
}

/* The least of those over all micro-batches. A calibrated curve may have a slight knee. */
static double least_work_s(const search *self, model_layout layout)
{
    static const double knee_margin = 0.95;
    layout.micro_batch = self->job->asked.global_batch / layout.dp;
    layout.recompute = layout.recompute ? layout.recompute : MODEL_RECOMPUTE_NONE;
    part_costs costs;
    parts_cost(self->job, &layout, &self->mesh, &costs);
    return knee_margin * even_work_s(self, &layout, &costs);
}

/* Returns whether a larger micro-batch could still do better. */
static bool search_recomputation(search *self, model_layout layout)
{
    model_recompute given = layout.recompute;
    layout.recompute = given ? given : MODEL_RECOMPUTE_NONE;
    part_costs costs;
    parts_cost(self->job, &layout, &self->mesh, &costs);

    bool may_fit = false;
    while (!cannot_win(self, even_work_s(self, &layout, &costs))) {
        may_fit |= search_splits(self, layout, &costs);
        if (given || layout.recompute == MODEL_RECOMPUTE_FULL)
            return may_fit;
        layout.recompute++;
        parts_cost_again(self->job, &layout, &costs);
    }
    return true; /* more recomputation would be slower still */
}

static void search_micro_batches(search *self, model_layout layout)
{
    double work_s = least_work_s(self, layout);
    int per_replica = self->job->asked.global_batch / layout.dp;
    double bubble_per_sequence =
        (layout.pp - 1.0) / self->splits[self->split_count - 1].vp / per_replica;
    for (int i = 0; i < self->micro_batch.count; i++) {
        layout.micro_batch = self->micro_batch.values[i];
        if (layout.micro_batch > per_replica ||
            cannot_win(self, work_s * (1 + bubble_per_sequence * layout.micro_batch)))
            break;
        if (per_replica % layout.micro_batch == 0 && !search_recomputation(self, layout))
            break;
    }
}

static void search_degrees(search *self, model_layout layout)
{
    bool may_swap = layout_complete(self->job, &layout);
    mesh_place(self->job, &layout, &self->mesh);
    self->to_beat = ranking_bar(self->found);
    self->has_beaten = false;
    search_micro_batches(self, layout);
    layout.cp_exchange = MODEL_CP_EXCHANGE_ALLTOALL;
    if (may_swap)
        search_micro_batches(self, layout);
    if (self->has_beaten)
        ranking_add(self->found, &self->to_beat);
}

static void search_stage(search *self, model_layout layout)
{
    for (int t = 0; t < self->tp.count; t++) {
        layout.tp = self->tp.values[t];
        layout.ep = self->given->ep;
        if (!keeps_rules(self, &layout))
            continue;
        for (int e = 0; e < self->ep.count; e++) {
            layout.ep = self->ep.values[e];
            if (keeps_rules(self, &layout))
                search_degrees(self, layout);
        }
    }
}

static bool tries_vp(const search *self, int pp, int vp)
{
    if (self->given->vp)
        return vp == self->given->vp;
    return vp == 1 ||
           (pp > 1 && spare_slots(self->job->model->layers, pp * vp) <= MOST_SPARE_SLOTS);
}

static void search_pipeline(search *self, model_layout layout)
{
    int most_vp = (self->job->model->layers + END_SLOTS) / layout.pp;
    size_t count = 0;
    for (int vp = 1; vp <= most_vp; vp++)
        count += tries_vp(self, layout.pp, vp);
    self->splits = count ? malloc(count * sizeof *self->splits) : NULL;
    self->out_of_memory |= !self->splits;
    if (!self->splits)
        return;
    self->split_count = 0;
    for (int vp = 1; vp <= most_vp; vp++)
        if (tries_vp(self, layout.pp, vp))
            stages_split(self->job->model, layout.pp, vp, &self->splits[self->split_count++]);
    search_stage(self, layout);
    free(self->splits);
}

static search start_search(const training_job *job, const model_layout *given, ranking *found)
{
    search fresh = {.job = job, .given = given, .found = found};
    list_choices(&fresh.tp, given->tp, job->model->heads);
    list_choices(&fresh.pp, given->pp, job->asked.gpus);
    list_choices(&fresh.cp, given->cp, job->asked.gpus);
    list_choices(&fresh.ep, given->ep, max_int(job->model->experts, 1));
    list_choices(&fresh.micro_batch, given->micro_batch, job->asked.global_batch);
    return fresh;
}

/* The choices of ep and the micro-batch, once the other degrees are set. */
static size_t inner_choices(const search *self, model_layout layout)
{
    if (layout_check(self->job, &layout, NULL) != MODEL_OK)
        return 0;
    layout_complete(self->job, &layout);
    int stage_gpus = self->job->asked.gpus / layout.pp;
    int per_replica = self->job->asked.global_batch / layout.dp;
    return count_divisors(&self->ep, stage_gpus) * count_divisors(&self->micro_batch, per_replica);
}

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
    if (count <= MOST_CHOICES)
        return MODEL_OK;
    return FAIL(
        error, MODEL_ERROR_UNSUPPORTED,
        "tp, pp, cp, ep and the micro-batch can be chosen in %zu ways, and a search takes at "
        "most %d; give one of them",
        count, MOST_CHOICES);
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
    if (self->failed_depth == REFUSED_DEPTH)
        return evaluate(self->job, failed, &unused, error);
    layout_check(self->job, failed, error);
    error_prepend(error, "no layout of %d GPUs keeps every rule; with tp %d, cp %d and pp %d, ",
                  self->job->asked.gpus, max_int(failed->tp, 1), failed->cp, failed->pp);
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
    found->most = MODEL_MAX_LAYOUTS;
    found->count = 0;
    search_all(&self);
    if (found->count == 1) {
        self.keeps_variants = true;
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
    ranking found = {
        .layouts = {{*start, first.step.excess_bytes, first.step.step_s}}, .count = 1, .most = 1};
    search self = start_search(job, given, &found);
    search_all(&self);
    return self.out_of_memory ? NAN : found.layouts[0].step_s;
}
