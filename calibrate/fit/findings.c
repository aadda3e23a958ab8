#include "fit/findings.h"

#include "fit/interval_fit.h"
#include "fit/selection.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A constant that did not move counts as confirmed if it is known to within this share. */
static const double MAX_CONFIRMING_UNCERTAINTY = 0.15;

static double mean_error(const held_out_list *list)
{
    score *scores = held_out_score(list, (interval_widths){{0}});
    double error = score_overall(scores).mean_error;
    score_free(scores);
    return error;
}

/* Sets the errors and the widths. Returns whether the correction over size lowers the error: where
 * the residuals are only noise, a correction would copy the noise. */
static bool cross_validate(findings *self, bool corrects)
{
    held_out_list unseen[VARIANT_COUNT] = {{0}};
    calibration_cross_validate(self->base, self->timings, corrects, unseen);
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        self->errors[variant] = mean_error(&unseen[variant]);
    bool gains = self->errors[VARIANT_FINAL] < self->errors[VARIANT_UNCORRECTED];
    int best = gains ? VARIANT_FINAL : VARIANT_UNCORRECTED;
    self->errors[VARIANT_FINAL] = self->errors[best];
    if (self->timings.collectives.count > 0)
        self->widths = interval_fit(&unseen[best], &(held_out_list){0}, (1U << WIDTH_REACH) - 1);
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        held_out_clear(&unseen[variant]);
    return gains;
}

static void add_constant(findings *self, const constant *which, double uncertainty)
{
    constant_fate fate = which->is_free ? FATE_MOVED
                         : !which->is_locked && uncertainty <= MAX_CONFIRMING_UNCERTAINTY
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
        self->next_sweep = advise_sweep(problem, &information);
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
    const model_query *sweep = &self->next_sweep;
    if (self->timings.collectives.count == 0)
        fputs("Measure next: any collective, since links say nothing of the library's costs.\n",
              out);
    else if (sweep->ranks > 0)
        fprintf(out, "Measure next: %s on %s over %s, from 1 KiB to 1 GiB.\n",
                model_word(MODEL_WORDS_OP, sweep->op), count_text(sweep->ranks, "rank").text,
                count_text(sweep->nodes, "node").text);
}

void findings_print_summary(const findings *self, bool with_verdict, FILE *out)
{
    if (with_verdict) {
        fprintf(out, "Verdict against %s: ", model_system_name(self->base));
        verdict_print_sentence(&self->against_base.judged, out);
        /* A calibrated base records its own verdict nowhere but in its note. */
        if (strstr(parameter_named(self->base, "note").text, ": degraded"))
            fputs("Verdict on the timings behind that base: degraded.\n", out);
    }
    fprintf(out, "Mean error on timings left out of the fit: %s before, %s after",
            percent_text(self->errors[VARIANT_BASE]).text,
            percent_text(self->errors[VARIANT_FINAL]).text);
    if (self->fitted.correction)
        fprintf(out, " (%s without the correction)",
                percent_text(self->errors[VARIANT_UNCORRECTED]).text);
    fputs(".\n", out);
    print_advice(self, out);
}
