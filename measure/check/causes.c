#include "measure/check/causes.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_BYTES = 128,
    MOST_TIMINGS = 1000, /* more are thinned evenly */
    HALVINGS = 4,
    STEPS_PER_OCTAVE = 6,
    OCTAVES = 10
};

/* A value that can be anything fits by luck more often than one of a few, and must fit better. */
static const double FREE_DIAL_HANDICAP = 1.15;
static const double LARGEST_MISFIT_LEFT = 0.8;

/* A definite fault that leaves less than this of the misfit is taken to be there. */
static const double CONVINCING_MISFIT_LEFT = 0.5;

/* One fault in one place. */
typedef struct hypothesis {
    const fault *what;
    char prefix[NAME_BYTES / 2];
    const model_system *healthy;
    sample_span samples;
    char dial_names[MAX_FAULT_DIALS][NAME_BYTES];
    model_override dials[MAX_FAULT_DIALS];
    model_parameter starts[MAX_FAULT_DIALS];
    size_t dial_count;
} hypothesis;

/* NaN if the system cannot run them all. */
static double misfit_of(const model_system *system, sample_span samples)
{
    model_system *bare = NULL;
    double sum = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        if (sample_is_link(item) && !bare)
            bare = system_without_software(system);
        sum += fabs(sample_excess(sample_is_link(item) ? bare : system, item));
    }
    model_system_close(bare);
    return sum / (double)samples.count;
}

static double misfit_with_dials(const hypothesis *self, const model_system *faulty)
{
    model_system *dialled = NULL;
    if (model_system_derive(faulty, self->dials, self->dial_count, &dialled, NULL) != MODEL_OK)
        return NAN;
    double misfit = misfit_of(dialled, self->samples);
    model_system_close(dialled);
    return misfit;
}

/* The value at a dial's step, counted from 0; NaN past the last. */
static double dial_value(dial_kind kind, double start, int step)
{
    if (kind == DIAL_FEWER)
        return step + 1 < start ? step + 1 : NAN;
    if (kind == DIAL_HALVED)
        return step < HALVINGS ? ldexp(start, -1 - step) : NAN;
    double octaves = (double)step / STEPS_PER_OCTAVE;
    return octaves <= OCTAVES ? start * exp2(kind == DIAL_RAISED ? octaves : -octaves) : NAN;
}

/* Leaves the dial at its best value, and returns the misfit there. */
static double turn_dial(hypothesis *self, const model_system *faulty, size_t index)
{
    double *value = &self->dials[index].value;
    double best_value = *value;
    double best = INFINITY;
    for (int step = 0;; step++) {
        *value = dial_value(self->what->dials[index].kind, self->starts[index].value, step);
        if (isnan(*value))
            break;
        double misfit = misfit_with_dials(self, faulty);
        if (misfit < best) {
            best = misfit;
            best_value = *value;
        }
    }
    *value = best_value;
    return best;
}

/* NULL if the system cannot have this fault. */
static model_system *with_settings(const hypothesis *self)
{
    char names[MAX_FAULT_SETTINGS][NAME_BYTES];
    model_override settings[MAX_FAULT_SETTINGS];
    size_t count = 0;
    for (; count < MAX_FAULT_SETTINGS && self->what->settings[count].name; count++) {
        snprintf(names[count], NAME_BYTES, "%s%s", self->prefix, self->what->settings[count].name);
        settings[count] = (model_override){names[count], self->what->settings[count].text, 0};
    }
    model_system *faulty = NULL;
    model_system_derive(self->healthy, settings, count, &faulty, NULL);
    return faulty;
}

static bool find_dials(hypothesis *self, const model_system *faulty)
{
    for (size_t i = 0; i < MAX_FAULT_DIALS && self->what->dials[i].name; i++) {
        snprintf(self->dial_names[i], NAME_BYTES, "%s%s", self->prefix, self->what->dials[i].name);
        self->starts[i] = (model_parameter)MODEL_PARAMETER_INIT;
        if (model_system_find_parameter(faulty, self->dial_names[i], &self->starts[i], NULL) !=
            MODEL_OK)
            return false;
        self->dials[self->dial_count++] =
            (model_override){self->dial_names[i], NULL, self->starts[i].value};
    }
    return true;
}

static cause describe(const hypothesis *self, double misfit)
{
    cause found = {self->what, "", misfit, misfit};
    if (self->dial_count > 0 && self->dials[0].value != self->starts[0].value) {
        const model_parameter *start = &self->starts[0];
        snprintf(found.detail, sizeof found.detail, "%s %s, not %s", self->dial_names[0],
                 quantity_text(self->dials[0].value, start->unit).text,
                 quantity_text(start->value, start->unit).text);
    }
    for (size_t i = 0; i < self->dial_count; i++)
        found.rank *= self->what->dials[i].kind >= DIAL_LOWERED ? FREE_DIAL_HANDICAP : 1;
    return found;
}

static void test_hypothesis(hypothesis *self, cause_list *list)
{
    model_system *faulty = with_settings(self);
    double misfit = faulty && find_dials(self, faulty) ? misfit_with_dials(self, faulty) : NAN;
    /* Two dials depend on each other, so each is turned twice. */
    for (size_t turn = 0; isfinite(misfit) && turn < self->dial_count * self->dial_count; turn++)
        misfit = turn_dial(self, faulty, turn % self->dial_count);
    if (misfit < LARGEST_MISFIT_LEFT * list->misfit_without) {
        list->items = grow(list->items, list->count, sizeof *list->items);
        list->items[list->count++] = describe(self, misfit);
    }
    model_system_close(faulty);
}

static bool is_definite(const fault *what)
{
    return what->dials[0].kind < DIAL_LOWERED && what->dials[1].kind < DIAL_LOWERED;
}

static bool could_show(const fault *what, sample_span samples)
{
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        bool swaps_link = what->dials[0].kind != DIAL_NONE; /* then no RDMA ran at all */
        if (!sample_is_link(item) || (item->timing.memory == MEMORY_DEVICE && !swaps_link))
            return true;
    }
    return !what->spares_verbs;
}

static void test_fault(const model_system *system, const fault *what, sample_span samples,
                       cause_list *list)
{
    if (!could_show(what, samples))
        return;
    if (what->place == PLACE_SYSTEM)
        test_hypothesis(&(hypothesis){what, .healthy = system, .samples = samples}, list);
    for (int index = 0; index < model_system_tier_count(system); index++) {
        model_tier tier = MODEL_TIER_INIT;
        model_system_tier(system, index, &tier, NULL);
        hypothesis here = {what, .healthy = system, .samples = samples};
        snprintf(here.prefix, sizeof here.prefix, "%s.", tier.name);
        if (what->place == (tier.accelerators ? PLACE_SCALE_UP : PLACE_NETWORK))
            test_hypothesis(&here, list);
    }
}

/* A sweep here is one pass of a run over all its queries. */
static bool marks_sweep(json_t *marked, const curve_verdict *curve, bool adds)
{
    char key[1024];
    const sample *first = curve->samples.items;
    snprintf(key, sizeof key, "%zu %s", first->sweep, first->timing.run);
    if (adds)
        json_object_set_nocheck(marked, key, json_true());
    return json_object_get(marked, key) != NULL;
}

/* Of the sweeps with a degraded curve or, if none has one, with a slow one. The caller frees them.
 */
static sample_span samples_in_doubt(const verdict *judged)
{
    const curve_verdict *end = judged->curves + judged->curve_count;
    json_t *marked = json_object();
    for (const curve_verdict *curve = judged->curves; curve < end; curve++)
        marks_sweep(marked, curve,
                    judged->health == HEALTH_DEGRADED ? curve->health == HEALTH_DEGRADED
                                                      : curve->is_slow);
    sample_span kept = {0};
    for (const curve_verdict *curve = judged->curves; curve < end; curve++) {
        size_t count = marks_sweep(marked, curve, false) ? curve->samples.count : 0;
        for (size_t i = 0; i < count; i++) {
            kept.items = grow(kept.items, kept.count, sizeof(sample));
            kept.items[kept.count++] = curve->samples.items[i];
        }
    }
    json_decref(marked);
    for (size_t i = 0; kept.count > MOST_TIMINGS && i < MOST_TIMINGS; i++)
        kept.items[i] = kept.items[i * kept.count / MOST_TIMINGS];
    kept.count = kept.count > MOST_TIMINGS ? MOST_TIMINGS : kept.count;
    return kept;
}

static int by_rank(const void *first, const void *second)
{
    const cause *left = first;
    const cause *right = second;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return (left->what > right->what) - (left->what < right->what);
}

static cause_list rank_faults(const model_system *system, const verdict *judged, bool only_definite)
{
    cause_list list = {0};
    if (!verdict_has_slow_curve(judged))
        return list;
    sample_span samples = samples_in_doubt(judged);
    list.misfit_without = misfit_of(system, samples);
    for (const fault *what = known_faults; what->key; what++)
        if (!only_definite || is_definite(what))
            test_fault(system, what, samples, &list);
    if (list.count > 0)
        qsort(list.items, list.count, sizeof *list.items, by_rank);
    free(samples.items);
    return list;
}

static bool has_convincing_cause(const cause_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (is_definite(list->items[i].what))
            return list->items[i].misfit < CONVINCING_MISFIT_LEFT * list->misfit_without;
    return false;
}

verdict diagnose(const model_system *system, evidence timings, cause_list *causes)
{
    verdict judged = verdict_reach(system, timings);
    bool is_open = judged.health != HEALTH_DEGRADED;
    cause_list ranked = causes || is_open ? rank_faults(system, &judged, !causes) : (cause_list){0};
    bool is_convincing = is_open && has_convincing_cause(&ranked);
    for (size_t i = 0; is_convincing && i < judged.curve_count; i++)
        if (judged.curves[i].is_slow)
            judged.health = judged.curves[i].health = HEALTH_DEGRADED;
    if (causes)
        *causes = ranked;
    else
        free(ranked.items);
    return judged;
}
