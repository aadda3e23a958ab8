/* The loops nest by what each choice changes: the pipeline's splits, then the mesh, then the costs
 * of the parts, and last what only sums those up. Two bounds prune them, and neither changes the
 * result: memory grows with the micro-batch, and a step takes at least its parts' time. */
#include "search.h"

#include "error.h"
#include "evaluate.h"
#include "job.h"
#include "models/arithmetic.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_DIVISORS = 512, /* of a number up to 2^24 */
    /* Interleaving is tried where the chunks come out even, or only the ends' and one more don't.
     */
    MOST_SPARE_SLOTS = END_SLOTS + 1
};

typedef struct choices {
    int count;
    int values[MAX_DIVISORS];
} choices;

typedef struct search {
    const training_job *job;
    const model_layout *given;
    search_scope scope;
    bool keeps_variants;
    ranking *found;
    size_t capacity;
    bool out_of_memory;

    choices tp, pp, cp, ep, micro_batch;
    stage_list *splits; /* of the pp in hand */
    int split_count;
    device_mesh mesh;
    ranked_layout best; /* of the degrees in hand; an infinite excess before the first */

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
    remember_failure(self, layout,
                     1 + !!layout->tp + !!layout->cp + !!layout->ep + !!layout->micro_batch);
    return false;
}

static void keep(search *self, const ranked_layout *weighed)
{
    ranking *found = self->found;
    if (found->count == self->capacity) {
        ranked_layout *grown = realloc(found->layouts, (2 * found->count + 64) * sizeof *grown);
        self->out_of_memory |= !grown;
        if (!grown)
            return;
        found->layouts = grown;
        self->capacity = 2 * found->count + 64;
    }
    found->layouts[found->count++] = *weighed;
}

static int compare_merit(const ranked_layout *left, const ranked_layout *right)
{
    if (left->excess_bytes != right->excess_bytes)
        return left->excess_bytes < right->excess_bytes ? -1 : 1;
    return (left->step_s > right->step_s) - (left->step_s < right->step_s);
}

/* Equal layouts go simplest first, so that the order is the same with any qsort(). */
static int compare_ranked(const void *left, const void *right)
{
    const model_layout *a = &((const ranked_layout *)left)->layout;
    const model_layout *b = &((const ranked_layout *)right)->layout;
    const int differences[] = {compare_merit(left, right),
                               a->pp - b->pp,
                               a->tp - b->tp,
                               a->cp - b->cp,
                               a->ep - b->ep,
                               a->micro_batch - b->micro_batch,
                               (int)a->recompute - (int)b->recompute,
                               a->vp - b->vp};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i];
    return (int)a->zero - (int)b->zero;
}

/* Returns by how much the layout misses the memory limit. */
static double weigh(search *self, const step_basis *basis)
{
    model_step step = MODEL_STEP_INIT;
    self->found->searched++;
    step_memory(basis, &step);
    if (step.excess_bytes > self->best.excess_bytes && !self->keeps_variants)
        return step.excess_bytes;
    ledger book;
    step_time(basis, &step, &book);
    if (book.calls.refused.ranks) {
        remember_failure(self, basis->layout, DIMENSIONS + 1);
        return step.excess_bytes;
    }
    ranked_layout weighed = {*basis->layout, step.excess_bytes, step.step_s};
    if (self->keeps_variants)
        keep(self, &weighed);
    else if (compare_merit(&weighed, &self->best) < 0)
        self->best = weighed;
    return step.excess_bytes;
}

/* Sharding among one rank changes nothing, and frameworks do not shard a pipeline's stages fully.
 */
static bool tries_zero(const search *self, const model_layout *layout)
{
    if (self->given->zero)
        return layout->zero == self->given->zero;
    if (layout->dp * layout->cp == 1 && layout->tp == layout->ep)
        return layout->zero == MODEL_ZERO_REPLICATED;
    return layout->zero != MODEL_ZERO_FULL || layout->pp == 1;
}

static double search_splits(search *self, model_layout layout, const part_costs *costs)
{
    double least_excess_bytes = INFINITY;
    bool fills_rounds = micro_batch_count(self->job, &layout) % layout.pp == 0;
    for (const stage_list *split = self->splits; split < self->splits + self->split_count;
         split++) {
        layout.vp = split->vp;
        if (layout.vp > 1 && !fills_rounds && !self->given->vp)
            break;
        step_basis basis = {self->job, &layout, costs, split};
        for (layout.zero = MODEL_ZERO_REPLICATED; layout.zero <= MODEL_ZERO_FULL; layout.zero++)
            if (tries_zero(self, &layout))
                least_excess_bytes = smaller(least_excess_bytes, weigh(self, &basis));
    }
    return least_excess_bytes;
}

/* Returns whether a larger micro-batch could still do better. */
static bool search_recomputation(search *self, model_layout layout)
{
    bool has_room = false;
    for (model_recompute kind = MODEL_RECOMPUTE_NONE; kind <= MODEL_RECOMPUTE_FULL; kind++) {
        if (self->given->recompute && kind != self->given->recompute)
            continue;
        model_layout chosen = layout;
        chosen.recompute = kind;
        part_costs costs;
        parts_cost(self->job, &chosen, &self->mesh, &costs);
        chosen.cp_exchange = costs.cp_exchange;
        chosen.dispatch = costs.dispatch;
        step_basis basis = {self->job, &chosen, &costs, self->splits};
        if (!self->keeps_variants && self->best.excess_bytes == 0 &&
            step_floor_s(&basis) > self->best.step_s)
            return true; /* and more recomputation is slower still */
        has_room |= search_splits(self, chosen, &costs) == 0;
    }
    return has_room;
}

static void search_degrees(search *self, model_layout layout)
{
    model_layout open = layout;
    layout_complete(self->job, &layout);
    mesh_place(self->job, &layout, &self->mesh);
    if (self->scope == SEARCH_RANKING)
        self->best.excess_bytes = INFINITY;
    int per_replica = self->job->asked.global_batch / layout.dp;
    for (int i = 0; i < self->micro_batch.count; i++) {
        open.micro_batch = layout.micro_batch = self->micro_batch.values[i];
        if (layout.micro_batch > per_replica)
            break;
        if (keeps_rules(self, &open) && !search_recomputation(self, layout))
            break;
    }
    if (self->scope == SEARCH_RANKING && isfinite(self->best.excess_bytes))
        keep(self, &self->best);
}

static void search_stage(search *self, model_layout layout)
{
    for (int t = 0; t < self->tp.count; t++) {
        model_layout tensor = layout;
        tensor.tp = self->tp.values[t];
        for (int c = 0; c < self->cp.count && keeps_rules(self, &tensor); c++) {
            model_layout context = tensor;
            context.cp = self->cp.values[c];
            for (int e = 0; e < self->ep.count && keeps_rules(self, &context); e++) {
                model_layout whole = context;
                whole.ep = self->ep.values[e];
                if (keeps_rules(self, &whole))
                    search_degrees(self, whole);
            }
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

static void search_all(search *self)
{
    self->found->count = self->found->searched = 0;
    self->best.excess_bytes = INFINITY;
    for (int p = 0; p < self->pp.count; p++) {
        model_layout layout = *self->given;
        layout.pp = self->pp.values[p];
        if (keeps_rules(self, &layout))
            search_pipeline(self, layout);
    }
    if (self->scope == SEARCH_BEST && isfinite(self->best.excess_bytes))
        keep(self, &self->best);
}

static model_status explain_failure(const search *self, model_error *error)
{
    const model_layout *failed = &self->failed;
    evaluation unused;
    if (self->failed_depth > DIMENSIONS)
        return evaluate(self->job, failed, &unused, error);
    layout_check(self->job, failed, error);
    error_prepend(error, "no layout of %d GPUs keeps every rule; with tp %d, cp %d and pp %d, ",
                  self->job->asked.gpus, more(failed->tp, 1), more(failed->cp, 1), failed->pp);
    return MODEL_ERROR_LAYOUT;
}

model_status search_layouts(const training_job *job, const model_layout *given, search_scope scope,
                            ranking *found, model_error *error)
{
    *found = (ranking){.layouts = NULL};
    model_status status = layout_check(job, given, error);
    if (status != MODEL_OK)
        return status;
    search self = {.job = job, .given = given, .scope = scope, .found = found};
    list_choices(&self.tp, given->tp, job->model->heads);
    list_choices(&self.pp, given->pp, job->asked.gpus);
    list_choices(&self.cp, given->cp, job->asked.gpus);
    list_choices(&self.ep, given->ep, more(job->model->experts, 1));
    list_choices(&self.micro_batch, given->micro_batch, job->asked.global_batch);
    search_all(&self);
    if (found->count == 1 && scope == SEARCH_RANKING) {
        self.keeps_variants = true;
        search_all(&self);
    }
    if (self.out_of_memory)
        return FAIL_NO_MEMORY(error);
    if (found->count == 0)
        return explain_failure(&self, error);
    qsort(found->layouts, found->count, sizeof *found->layouts, compare_ranked);
    while (found->layouts[0].excess_bytes == 0 && found->layouts[found->count - 1].excess_bytes > 0)
        found->count--;
    return MODEL_OK;
}
