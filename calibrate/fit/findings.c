#include "fit/findings.h"

#include "fit/evidence_record.h"
#include "fit/information.h"
#include "fit/selection.h"
#include "measure/support/allocate.h"

#include <regex.h>
#include <stdlib.h>

enum {
    FOLD_COUNT = 4,
    MIN_TIMINGS_TO_SHOW_NOISE = 100
};

/* A fit with a lower mean error than this needs no correction. */
static const double NEGLIGIBLE_ERROR = 0.01;

/* Errors closer than this count as equal. */
static const double MIN_ERROR_DIFFERENCE = 0.001;

/* Repeats of a size share a fold, and neighbouring curves leave out different sizes. */
static void assign_folds(sample_span sorted)
{
    size_t curves = 0;
    size_t sizes = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        sample *item = &sorted.items[i];
        if (i > 0 && !samples_share_curve(item, item - 1)) {
            curves++;
            sizes = 0;
        } else if (i > 0 && item->timing.query.bytes != item[-1].timing.query.bytes) {
            sizes = item->timing.query.bytes > item[-1].timing.query.bytes ? sizes + 1 : 0;
        }
        item->fold = (curves + sizes) % FOLD_COUNT;
    }
}

typedef struct cross_validation {
    const findings *found;
    bool corrects;
    held_out_list unseen[VARIANT_COUNT]; /* for each kernel, a part for each fold */
} cross_validation;

/* Link timings are predicted only if there are no collectives. */
static void predict_fold(size_t fold, void *context)
{
    cross_validation *self = context;
    sample_set all = self->found->timings;
    sample_set seen = sample_set_split(samples_of_fold(all.all, fold, false));
    calibration fitted = calibration_fit(self->found->base, seen, self->corrects);
    model_system *uncorrected = system_without_correction(fitted.system);
    const model_system *systems[VARIANT_COUNT] = {self->found->base, uncorrected, fitted.system};
    bool of_links = all.collectives.count == 0;
    for (size_t kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        sample_span own = samples_of_kernel(of_links ? all.links : all.collectives, kernel);
        for (int variant = 0; own.count > 0 && variant < VARIANT_COUNT; variant++)
            self->unseen[variant].parts[kernel * FOLD_COUNT + fold] =
                (held_out){of_links ? system_without_software(systems[variant])
                                    : system_must_derive(systems[variant], NULL, 0),
                           samples_of_fold(own, fold, true)};
    }
    model_system_close(uncorrected);
    calibration_free(&fitted);
    free(seen.all.items);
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

/* The interval is fitted for timings that count as measured. */
static interval_widths measured_widths(held_out_list unseen)
{
    for (held_out *part = unseen.parts; part < unseen.parts + unseen.count; part++) {
        evidence_record own = evidence_record_of(part->system, part->samples);
        if (part->samples.count > 0)
            held_out_set_evidence(part, &own);
        free(own.timings);
    }
    return interval_fit(unseen, (held_out_list){unseen.parts, 0}, (1U << WIDTH_REACH) - 1);
}

/* Leaves out every fourth size of each curve in turn. Sets the errors and the widths, and drops a
 * correction that is of no use. */
static void cross_validate(findings *self, bool corrects)
{
    assign_folds(self->timings.all);
    cross_validation folds = {self, .corrects = corrects};
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        folds.unseen[variant] = held_out_create((size_t)KERNEL_COUNT * FOLD_COUNT);
    for_each_fold(FOLD_COUNT, predict_fold, &folds);
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        score *scores = held_out_score(folds.unseen[variant], (interval_widths){{0}});
        self->errors[variant] = score_overall(scores).mean_error;
        score_free(scores);
    }
    int best = keeps_correction(self) ? VARIANT_FINAL : VARIANT_UNCORRECTED;
    if (best == VARIANT_UNCORRECTED) {
        model_system *corrected = self->fitted.system;
        self->fitted.system = system_without_correction(corrected);
        model_system_close(corrected);
        free(self->fitted.correction);
        self->fitted.correction = NULL;
    }
    self->errors[VARIANT_FINAL] = self->errors[best];
    for (size_t kernel = 0; self->timings.collectives.count > 0 && kernel < KERNEL_COUNT; kernel++)
        self->widths[kernel] = measured_widths(
            (held_out_list){&folds.unseen[best].parts[kernel * FOLD_COUNT], FOLD_COUNT});
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        held_out_free(folds.unseen[variant]);
}

static void examine_stage(findings *self, int stage)
{
    fit_problem *problem = &self->fitted.stages[stage];
    if (problem->constant_count == 0)
        return;
    selection_weigh_for_information(problem);
    gsl_matrix *information = information_of(problem, problem->blocks->samples, problem->loss);
    if (stage == STAGE_LIBRARY)
        self->next_sweep = advise_sweep(problem, information);
    selection_set_uncertainties(problem, information);
    gsl_matrix_free(information);
    for (size_t i = 0; i < problem->constant_count; i++) {
        self->constants = grow(self->constants, self->constant_count, sizeof(constant));
        self->constants[self->constant_count++] = problem->constants[i];
    }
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

/* A calibration, from any release, keeps its verdict and its own base's in lines of its note. */
static bool rests_on_degraded_timings(const model_system *base)
{
    regex_t line;
    if (regcomp(&line, "^Verdict (against [^:]+|on the timings behind that base): degraded",
                REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        must_have(NULL);
    bool is_found = regexec(&line, parameter_named(base, "note").text, 0, NULL, 0) == 0;
    regfree(&line);
    return is_found;
}

void findings_print_summary(const findings *self, bool with_verdict, FILE *out)
{
    if (with_verdict) {
        fprintf(out, "Verdict against %s: ", model_system_name(self->base));
        verdict_print_sentence(&self->against_base.judged, out);
        fputc('\n', out);
        if (rests_on_degraded_timings(self->base))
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
