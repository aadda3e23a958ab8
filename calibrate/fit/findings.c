#include "fit/findings.h"

#include "fit/interval_fit.h"
#include "fit/selection.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_TIMINGS_TO_SHOW_NOISE = 100
};

/* A constant that did not move counts as confirmed if it is known to within this share. */
static const double MAX_CONFIRMING_UNCERTAINTY = 0.15;

/* A fit with a lower mean error than this needs no correction. */
static const double NEGLIGIBLE_ERROR = 0.01;

/* Errors closer than this count as equal. */
static const double MIN_ERROR_DIFFERENCE = 0.001;

static double mean_error(const held_out_list *list)
{
    score *scores = held_out_score(list, (interval_widths){{0}});
    double error = score_overall(scores).mean_error;
    score_free(scores);
    return error;
}

/* Where the residuals are only noise, a correction over size would copy the noise and so raise the
 * error. But a short sweep's real steps, which no neighbour foretells, do that too. */
static bool keeps_correction(const findings *self)
{
    double error = self->errors[VARIANT_UNCORRECTED];
    bool is_short = self->timings.collectives.count < MIN_TIMINGS_TO_SHOW_NOISE;
    return self->fitted.needs_correction || self->errors[VARIANT_FINAL] < error ||
           (is_short && error > NEGLIGIBLE_ERROR);
}

/* Sets the errors and the widths, and drops a correction that is of no use. */
static void cross_validate(findings *self, bool corrects)
{
    held_out_list unseen[VARIANT_COUNT] = {{0}};
    calibration_cross_validate(self->base, self->timings, corrects, unseen);
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        self->errors[variant] = mean_error(&unseen[variant]);
    int best = keeps_correction(self) ? VARIANT_FINAL : VARIANT_UNCORRECTED;
    if (best == VARIANT_UNCORRECTED)
        calibration_drop_correction(&self->fitted);
    self->errors[VARIANT_FINAL] = self->errors[best];
    for (int kernel = 0; self->timings.collectives.count > 0 && kernel < KERNEL_COUNT; kernel++) {
        held_out_list own = held_out_of_kernel(&unseen[best], kernel);
        self->widths[kernel] = interval_fit(&own, &(held_out_list){0}, (1U << WIDTH_REACH) - 1);
        free(own.items);
    }
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        held_out_clear(&unseen[variant]);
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
    self.fitted = calibration_fit(base, timings, corrects);
    cross_validate(&self, corrects);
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

bool findings_base_is_better(const findings *self)
{
    return self->errors[VARIANT_BASE] < self->errors[VARIANT_FINAL] - MIN_ERROR_DIFFERENCE;
}

static void print_nics(const nic_count *nics, FILE *out)
{
    if (nics->is_proven)
        fprintf(out, "The timings show %s in a node, not %d, so the calibration sets %s.\n",
                count_text(nics->likely, "NIC").text, nics->stated, nics->name);
    else if (nics->likely)
        fprintf(out,
                "The network is taken to be slow, but it may instead have %s in a node, not %d.\n",
                count_text(nics->likely, "NIC").text, nics->stated);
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
        fputc('\n', out);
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
    if (findings_base_is_better(self))
        fputs("The base predicts these timings better than this calibration does.\n", out);
    print_nics(&self->fitted.nics, out);
    print_advice(self, out);
}
