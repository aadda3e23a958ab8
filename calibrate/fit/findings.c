#include "fit/findings.h"

#include "fit/parameter_text.h"
#include "fit/selection.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>

static const double LARGEST_CONFIRMING_UNCERTAINTY = 0.15;

static const double LEAST_SHOWING_LEVER = 0.4;

/* No cluster repeats itself more closely, whatever one sweep suggests. */
static const double NARROWEST_WIDTH = 0.01;

static double mean_error(const estimate_list *list)
{
    score *scores = estimates_score(list, (interval_widths){{0}});
    double error = score_overall(scores).mean_error;
    score_free(scores);
    return error;
}

/* Whether that width makes up much of some timing's interval. */
static bool shows_width(const estimate_list *list, int width)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].levers[width] >= LEAST_SHOWING_LEVER)
            return true;
    return false;
}

/* Returns whether to correct: where the physics misses only noise, a correction would copy it. */
static bool cross_validate(findings *self, bool corrects)
{
    validation unseen = calibration_cross_validate(self->base, self->timings, corrects);
    bool gains = mean_error(&unseen.calibrated) < mean_error(&unseen.physical);
    const estimate_list *kept = gains ? &unseen.calibrated : &unseen.physical;
    self->errors = (validated_errors){mean_error(&unseen.base), mean_error(&unseen.physical),
                                      mean_error(kept)};
    self->widths = estimates_fit_widths(kept);
    for (int width = 0; width < WIDTH_COUNT; width++)
        self->widths.of[width] = shows_width(kept, width)
                                     ? fmax(self->widths.of[width], NARROWEST_WIDTH)
                                     : parameter_named(self->base, width_names[width]).value;
    validation_free(&unseen);
    return gains;
}

static void add_constant(findings *self, const constant *which, double uncertainty)
{
    constant_fate fate = which->is_free ? FATE_MOVED
                         : !which->is_locked && uncertainty <= LARGEST_CONFIRMING_UNCERTAINTY
                             ? FATE_CONFIRMED
                             : FATE_UNIDENTIFIED;
    self->constants = grow(self->constants, self->constant_count, sizeof *self->constants);
    self->constants[self->constant_count++] =
        (constant_finding){which, fate, constant_value(which, which->prior),
                           constant_value(which, which->coordinate), uncertainty};
}

static void examine_stage(findings *self, int stage)
{
    fit_problem *problem = &self->fitted.stages[stage];
    if (problem->constant_count == 0)
        return;
    normal_equations information = selection_information(problem);
    double *uncertainties = selection_uncertainties(problem, &information);
    for (size_t i = 0; i < problem->constant_count; i++)
        add_constant(self, &problem->constants[i], uncertainties[i]);
    if (stage == STAGE_LIBRARY)
        self->next = advise(problem, &information);
    free(uncertainties);
    normal_equations_free(&information);
}

findings findings_create(const model_system *base, sample_set timings, bool corrects,
                         bool with_causes)
{
    findings self = {.base = base, .timings = timings};
    self.against_base = diagnose(base, timings, with_causes);
    bool correction_gains = cross_validate(&self, corrects);
    self.fitted = calibration_fit(base, timings, correction_gains);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        examine_stage(&self, stage);
    return self;
}

void findings_free(findings *self)
{
    diagnosis_free(&self->against_base);
    calibration_free(&self->fitted);
    free(self->constants);
}

static void print_advice(const findings *self, FILE *out)
{
    const model_query *sweep = &self->next.sweep;
    if (self->timings.collectives.count == 0)
        fputs("Measure next: any collective, since links say nothing of the library's costs.\n",
              out);
    else if (sweep->ranks > 0)
        fprintf(out, "Measure next: %s on %s over %s, from 1 KiB to 1 GiB.\n",
                model_word(MODEL_WORDS_OP, sweep->op), count_text(sweep->ranks, "rank").text,
                count_text(sweep->nodes, "node").text);
}

void findings_print_summary(const findings *self, FILE *out)
{
    fprintf(out, "Verdict against %s: ", model_system_name(self->base));
    verdict_print_sentence(&self->against_base.judged, out);
    if (contains(parameter_named(self->base, "note").text, ": degraded"))
        fputs("Verdict on the timings behind that base: degraded.\n", out);
    findings_print_gains(self, out);
}

void findings_print_gains(const findings *self, FILE *out)
{
    fprintf(out, "Mean error on timings left out of the fit: %s before, %s after",
            percent_text(self->errors.base).text, percent_text(self->errors.calibrated).text);
    if (self->fitted.correction)
        fprintf(out, " (%s without the correction)", percent_text(self->errors.physical).text);
    fputs(".\n", out);
    print_advice(self, out);
}
