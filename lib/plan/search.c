/* A branch-and-bound search over a layout's open fields. It tries only layouts that the framework
 * would run, and waives the framework's rules only as far as the given fields force it to.
 *
 * The loops nest so that each intermediate result is computed once: cp and pp (the stages), tp, ep
 * and etp (the mesh), the exchanges, the micro-batch and recomputation (the layers' costs), vp and
 * the schedule (the stages' times), and last the sharding. The innermost loop comes first below.
 *
 * Two bounds prune them without changing the result: a larger micro-batch needs no less memory and
 * no more time for each token, and a step takes at least its layers' time plus its bubble. */
#include "error.h"
#include "framework_rules.h"
#include "plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHOICES = 512,                /* no number up to 2^24 has as many divisors */
    MAX_COMBINATIONS = 4000000,       /* of degrees and micro-batch: a search of several seconds */
    MAX_SHORT_CHUNKS = END_SLOTS + 1, /* interleaving is tried only with nearly even chunks */
    DEPTH_SYSTEM = 4 /* of a layout that keeps every rule, but has a call that the system refuses */
};

/* One way to deal the layers out to the pipeline's ranks, and the schedules that go with it. */
typedef struct split_choice {
    stage_list stages;
    unsigned schedules;
} split_choice;

typedef struct search {
    const training_job *job;
    model_layout given;
    bool is_given_in_full; /* the caller means one layout, so other fields take their defaults */
    bool ranks_variants;   /* false keeps only the best layout for each tp, pp, cp and ep */
    ranking *found;
    score to_beat;   /* the ranking's threshold, or the best with the current degrees */
    rule_set waived; /* the framework's rules that a layout may break */
    rule_set broken; /* those that any layout so far has broken */

    /* In case no layout is possible: why the one that came furthest into the loops was not. */
    int failed_depth;
    model_status status;
    model_error failure;

    /* The values to try. Each list ends with 0. */
    int tp[MAX_CHOICES], pp[MAX_CHOICES], cp[MAX_CHOICES], ep[MAX_CHOICES];
    int micro_batch[MAX_CHOICES];
    size_t combinations; /* of those that keep the rules */
    training_step step;
    double min_bubble_batches; /* the least of any schedule of any of the splits */
    int split_count;
    split_choice splits[]; /* for the current pp */
} search;

/* Whether the layout, whose later fields may be open, breaks only rules that are waived. */
static bool framework_runs(search *self, const model_layout *layout)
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

/* Ranks the best choice of all other fields for a checked layout's tp, pp, cp and ep. */
static void search_variants(search *self, model_layout layout)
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
