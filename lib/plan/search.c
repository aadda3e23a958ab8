/* A branch-and-bound search over the degrees: cp and pp, which give the stages, then tp and ep.
 * variants.c searches the other fields for each such set. It tries only layouts that the framework
 * would run, and waives the framework's rules only as far as the given fields force it to. */
#include "error.h"
#include "variants.h"

#include <stdlib.h>

enum {
    MAX_COMBINATIONS = 4000000,      /* of degrees and micro-batch: a search of several seconds */
    MAX_SHORT_CHUNKS = END_SLOTS + 1 /* interleaving is tried only with nearly even chunks */
};

/* Fills a list of zeros with the given value, or else the divisors of `whole` in rising order. */
static void list_choices(int list[MAX_CHOICES], int given, int whole)
{
    int count = 0;
    list[0] = given;
    for (int divisor = 1; !given && divisor * divisor <= whole; divisor++)
        if (whole % divisor == 0)
            list[count++] = divisor;
    for (int i = count - 1; i >= 0; i--)
        if (list[i] * list[i] != whole)
            list[count++] = whole / list[i];
}

static size_t count_divisors(const int *list, int whole)
{
    size_t count = 0;
    for (; *list; list++)
        count += whole % *list == 0;
    return count;
}

/* Checks a layout whose later fields may still be open. The deepest failure explains the most. */
static bool keeps_rules(search *self, const model_layout *layout)
{
    int depth = 1 + !!layout->tp + !!layout->ep;
    model_error *failure = depth > self->failed_depth ? &self->failure : NULL;
    if (layout_is_possible(self->job, layout, failure))
        return framework_runs(self, layout);
    self->failed_depth = max_int(self->failed_depth, depth);
    error_prefix(failure, "no layout of %d GPUs keeps every rule; with tp %d, cp %d and pp %d, ",
                 self->job->settings.gpus, max_int(layout->tp, 1), layout->cp, layout->pp);
    return false;
}

/* Adds one split for each placement that the schedules have with this vp. */
static void add_splits(search *self, model_layout layout)
{
    int chunks = layout.pp * layout.vp;
    int slots = self->job->model->layers + head_slots(self->job, chunks);
    bool is_tried =
        self->given.vp || layout.vp == 1 || short_chunks(slots, chunks) <= MAX_SHORT_CHUNKS;
    split_choice *by_placement[PLACEMENTS] = {NULL};
    FOR_EACH_IN (layout.schedule, schedules_to_try(self->job, &layout)) {
        const pipeline_schedule *schedule = schedule_row(layout.schedule);
        if (schedule_broken_rule(&layout) || !(is_tried || schedule->vp) ||
            !framework_runs(self, &layout))
            continue;
        split_choice **split = &by_placement[schedule->placement];
        if (!*split) {
            *split = &self->splits[self->split_count++];
            (*split)->schedules = 0;
            stages_split(self->job, &layout, &(*split)->stages);
        }
        (*split)->schedules |= 1U << layout.schedule;
        self->min_bubble_batches = min(self->min_bubble_batches, min_bubble_batches(&layout));
    }
}

static void search_pipeline(search *self, model_layout layout)
{
    if (!keeps_rules(self, &layout))
        return;
    self->split_count = 0;
    self->min_bubble_batches = INFINITY;
    for (layout.vp = 1; layout.pp * layout.vp <= self->job->model->layers + END_SLOTS; layout.vp++)
        if (!self->given.vp || layout.vp == self->given.vp)
            add_splits(self, layout);
    layout.vp = self->given.vp;
    for (const int *tp = self->tp; *tp && self->split_count; tp++) {
        layout.tp = *tp;
        layout.ep = self->given.ep;
        if (!keeps_rules(self, &layout))
            continue;
        for (const int *ep = self->ep; *ep; ep++) {
            layout.ep = *ep;
            if (keeps_rules(self, &layout))
                search_variants(self, layout);
        }
    }
}

/* Most good layouts have little cp, and the sooner they are found the more they prune. */
static void for_each_pipeline(search *self, void (*visit)(search *self, model_layout layout))
{
    model_layout layout = self->given;
    for (const int *cp = self->cp; *cp; cp++) {
        layout.cp = *cp;
        for (const int *pp = self->pp; *pp; pp++) {
            layout.pp = *pp;
            visit(self, layout);
        }
    }
}

/* Searches afresh for up to `capacity` layouts, and returns how many it found. */
static size_t rank_all(search *self, size_t capacity)
{
    self->found->capacity = capacity;
    self->found->count = self->found->searched = 0;
    for_each_pipeline(self, search_pipeline);
    return self->found->count;
}

/* Whether the degrees, the micro-batch, zero and recompute are given or have one possible value. */
static bool is_given_in_full(const training_job *job, const model_layout *layout)
{
    int degrees_given = !!layout->tp + !!layout->pp + !!layout->cp + !!layout->dp;
    double gpus_taken = (double)max_int(layout->tp, 1) * max_int(layout->pp, 1) *
                        max_int(layout->cp, 1) * max_int(layout->dp, 1);
    return (degrees_given >= 3 || gpus_taken == job->settings.gpus) &&
           (layout->vp || layout->pp <= 1 || schedule_row(layout->schedule)->vp) &&
           (layout->ep || !job->model->experts) && layout->micro_batch && layout->zero &&
           layout->recompute;
}

/* Returns a search to free(), or NULL if memory ran out. */
static search *start_search(const training_job *job, const model_layout *given, ranking *found)
{
    int max_splits = (job->model->layers + END_SLOTS) / max_int(given->pp, 1) + PLACEMENTS;
    search *self = malloc(sizeof *self + (size_t)max_splits * sizeof *self->splits);
    if (!self)
        return NULL;
    *self = (search){.job = job, .given = *given, .found = found, .status = MODEL_ERROR_LAYOUT};
    self->step.job = job;
    self->is_given_in_full = is_given_in_full(job, given);
    if (self->is_given_in_full)
        layout_default_options(&self->given);
    self->waived = framework_refusals(job, &self->given);
    if (given->schedule == MODEL_SCHEDULE_AUTO)
        self->waived |= missing_schedule_rule;
    list_choices(self->tp, given->tp, job->model->heads);
    list_choices(self->pp, given->pp, job->settings.gpus);
    list_choices(self->cp, given->cp, job->settings.gpus);
    list_choices(self->ep, given->ep, max_int(job->model->experts, 1));
    list_choices(self->micro_batch, given->micro_batch, job->settings.global_batch);
    return self;
}

/* Counts the ways in which tp, ep and the micro-batch can be chosen, once pp and cp are set. */
static void count_combinations(search *self, model_layout layout)
{
    if (!layout_is_possible(self->job, &layout, NULL))
        return;
    int stage_gpus = self->job->settings.gpus / layout.pp;
    for (const int *tp = self->tp; *tp; tp++) {
        layout.tp = *tp;
        if (!layout_is_possible(self->job, &layout, NULL))
            continue;
        int per_replica = self->job->settings.global_batch / (stage_gpus / layout.cp / layout.tp);
        self->combinations +=
            count_divisors(self->ep, stage_gpus) * count_divisors(self->micro_batch, per_replica);
    }
}

/* The framework runs nothing that keeps the given fields. So this waives all of its rules, and then
 * restores each one that still leaves a layout. */
static void waive_what_is_needed(search *self)
{
    rule_set broken_by_given = self->waived;
    self->waived = ~0U;
    bool is_possible = rank_all(self, 1);
    self->waived = self->broken | broken_by_given;
    int rule;
    FOR_EACH_IN (rule, is_possible ? self->broken & ~broken_by_given : 0) {
        self->waived ^= 1U << rule;
        if (!rank_all(self, 1))
            self->waived |= 1U << rule;
    }
}

model_status search_layouts(const training_job *job, const model_layout *given, ranking *found,
                            model_error *error)
{
    if (!layout_is_possible(job, given, error))
        return MODEL_ERROR_LAYOUT;
    search *self = start_search(job, given, found);
    if (!self)
        return FAIL_NO_MEMORY(error);
    for_each_pipeline(self, count_combinations);
    if (self->combinations > MAX_COMBINATIONS) {
        self->status = FAIL(&self->failure, MODEL_ERROR_UNSUPPORTED,
                            "tp, pp, cp, ep and the micro-batch can be chosen in %zu ways, and a "
                            "search takes at most %d; give one of them",
                            self->combinations, MAX_COMBINATIONS);
    } else if (!rank_all(self, MODEL_MAX_LAYOUTS) && self->broken & ~self->waived) {
        waive_what_is_needed(self);
        rank_all(self, MODEL_MAX_LAYOUTS);
    }
    if (found->count == 1) { /* Only one set of degrees is left, so rank its variants instead. */
        self->ranks_variants = true;
        rank_all(self, MODEL_MAX_LAYOUTS);
    }
    model_status status =
        found->count ? MODEL_OK : FAIL(error, self->status, "%s", self->failure.message);
    free(self);
    return status;
}

double search_best_s(const training_job *job, const model_layout *given, ranked_layout start)
{
    ranking found = {.best = {start}, .count = 1, .capacity = 1};
    search *self = start_search(job, given, &found);
    if (!self)
        return NAN;
    self->waived |= framework_refusals(job, &start.layout);
    for_each_pipeline(self, search_pipeline);
    free(self);
    return found.best[0].score.cost;
}
