/* A branch-and-bound search over the degrees: cp and pp, which give the stages, then tp and ep.
 * variants.c searches the other fields for each such set. It tries only layouts that the framework
 * would run, and waives the framework's rules only as far as the given fields force it to. */
#include "search.h"

#include "choices.h"
#include "error.h"
#include "evaluate.h"
#include "models/training/schedules.h"
#include "rules.h"
#include "variants.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_COMBINATIONS = 4000000,      /* of degrees and micro-batch: a search of several seconds */
    MAX_SHORT_CHUNKS = END_SLOTS + 1 /* interleaving is tried only with nearly even chunks */
};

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

/* Checks a layout whose later fields may still be open, and remembers a failure. */
static bool keeps_rules(search *self, const model_layout *layout)
{
    if (layout_check(self->job, layout, NULL) == MODEL_OK)
        return framework_runs(self, layout);
    remember_failure(self, layout, 1 + !!layout->tp + !!layout->ep);
    return false;
}

static void search_tp_and_ep(search *self, model_layout layout)
{
    for (int t = 0; t < self->tp.count; t++) {
        layout.tp = self->tp.values[t];
        layout.ep = self->given.ep;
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
    if (self->given.vp)
        return vp == self->given.vp;
    int chunks = layout->pp * vp;
    int slots = self->job->model->layers + head_slots(self->job, chunks);
    return vp == 1 || schedule_row(layout->schedule)->vp ||
           short_chunks(slots, chunks) <= MAX_SHORT_CHUNKS;
}

/* Adds one split for each placement that the schedules have with this vp. */
static void add_splits(search *self, model_layout layout, int vp)
{
    layout.vp = vp;
    unsigned by_placement[PLACEMENTS] = {0};
    FOR_EACH_IN (layout.schedule, schedules_to_try(self->job, &layout))
        if (!schedule_broken_rule(&layout) && tries_vp(self, &layout) &&
            framework_runs(self, &layout))
            by_placement[schedule_row(layout.schedule)->placement] |= 1U << layout.schedule;
    for (int placement = 0; placement < PLACEMENTS; placement++) {
        if (!by_placement[placement])
            continue;
        split_choice *added = &self->splits[self->split_count++];
        added->schedules = by_placement[placement];
        layout.schedule = (model_schedule)lowest_bit(added->schedules);
        stages_split(self->job, &layout, &added->stages);
    }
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
    search fresh = {.job = job, .given = *given, .found = found};
    fresh.is_given_in_full = layout_is_given_in_full(job, given);
    if (fresh.is_given_in_full)
        layout_default_options(&fresh.given);
    fresh.waived = framework_refusals(job, &fresh.given);
    if (given->schedule == MODEL_SCHEDULE_AUTO)
        fresh.waived |= missing_schedule_rule();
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
    model_layout layout = self->given;
    for (int i = 0; i < self->cp.count * self->pp.count; i++) {
        layout.cp = self->cp.values[i / self->pp.count];
        layout.pp = self->pp.values[i % self->pp.count];
        layout.tp = self->given.tp;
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
    model_layout layout = self->given;
    for (int c = 0; c < self->cp.count; c++) {
        layout.cp = self->cp.values[c];
        for (int p = 0; p < self->pp.count; p++) {
            layout.pp = self->pp.values[p];
            if (keeps_rules(self, &layout))
                search_pipeline(self, layout);
        }
    }
}

/* The framework runs nothing that keeps the given fields. So this waives all of its rules, and then
 * restores each one that still leaves a layout. */
static void waive_what_is_needed(search *self)
{
    rule_set broken_by_given = self->waived;
    self->found->capacity = 1;
    self->waived = ~0U;
    search_all(self);
    self->waived = self->broken | broken_by_given;
    int rule;
    FOR_EACH_IN (rule, self->found->count ? self->broken & ~broken_by_given : 0) {
        self->waived ^= 1U << rule;
        self->found->count = 0;
        search_all(self);
        if (self->found->count == 0)
            self->waived |= 1U << rule;
    }
    self->found->capacity = MODEL_MAX_LAYOUTS;
    self->found->count = 0;
}

static model_status explain_failure(const search *self, model_error *error)
{
    const model_layout *failed = &self->failed;
    evaluation unused;
    if (self->failed_depth == DEPTH_SYSTEM)
        return evaluate(self->job, failed, &unused, error);
    layout_check(self->job, failed, error);
    error_prefix(error, "no layout of %d GPUs keeps every rule; with tp %d, cp %d and pp %d, ",
                 self->job->settings.gpus, max_int(failed->tp, 1), failed->cp, failed->pp);
    return MODEL_ERROR_LAYOUT;
}

model_status search_layouts(const training_job *job, const model_layout *given, ranking *found,
                            model_error *error)
{
    model_status status = layout_check(job, given, error);
    if (status != MODEL_OK)
        return status;
    search self = start_search(job, given, found);
    status = check_size(&self, error);
    if (status != MODEL_OK)
        return status;
    found->capacity = MODEL_MAX_LAYOUTS;
    found->count = 0;
    search_all(&self);
    if (found->count == 0 && self.broken & ~self.waived) {
        waive_what_is_needed(&self);
        search_all(&self);
    }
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
    self.waived |= framework_refusals(job, start);
    search_all(&self);
    return self.out_of_memory ? NAN : found.layouts[0].step_s;
}
