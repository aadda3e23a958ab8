#include "fit/calibration.h"

#include "fit/locks.h"
#include "fit/losses.h"
#include "fit/parallel.h"
#include "fit/parameter_text.h"
#include "fit/selection.h"
#include "fit/shrinkage.h"
#include "fit/size_correction.h"
#include "fit/size_curve.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <stdlib.h>
#include <string.h>

enum {
    FOLD_COUNT = 4
};

/* The priors' standard deviations, in the logarithm of the value. A link is timed directly, so its
 * data sheet counts for little. */
static const double LINK_PRIOR_WIDTH = 4;
static const double COST_PRIOR_WIDTH = 0.7;
static const double SHARE_PRIOR_WIDTH = 0.3;

static bool is_link_property(const model_system *system, const model_parameter *parameter)
{
    if (ends_with(parameter->name, ".bond_efficiency"))
        return bonded_ports_of(system) > 1;
    return parameter->value > 0 && (ends_with(parameter->name, ".link.latency") ||
                                    ends_with(parameter->name, ".link.efficiency"));
}

/* A common cost, unless it is a peer link's, for which `library.link_efficiency` does the same. */
static bool is_needed_for_losses(const model_system *system, const char *name)
{
    const char *transport = strstr(name, "transport.");
    char role[128];
    snprintf(role, sizeof role, "%.*srole", transport ? (int)(transport - name) : 0, name);
    return is_common_cost(name) && strcmp(parameter_named(system, role).text, "peer") != 0;
}

/* The constants that collectives may move: those that were fitted before, any time, rate or
 * efficiency of the software that a file marks as assumed, and common costs that no file sets. */
static bool is_software_cost(const model_system *system, const model_parameter *parameter)
{
    bool is_software =
        starts_with(parameter->name, "library.") || contains(parameter->name, ".transport.");
    bool is_guess = parameter->standing == MODEL_STANDING_ASSUMED && parameter->value > 0 &&
                    (strcmp(parameter->origin, "default") != 0 ||
                     is_needed_for_losses(system, parameter->name)) &&
                    (ends_with(parameter->unit, "s") || parameter_is_share(parameter));
    bool is_own = is_fitted_cost(parameter) && !starts_with(parameter->name, "kernels.");
    return (is_own && !is_link_property(system, parameter)) || (is_software && is_guess);
}

static bool is_cost_of_timed_kernel(const model_parameter *parameter, sample_span samples)
{
    for (int kernel = 1; kernel < KERNEL_COUNT; kernel++)
        if (starts_with(parameter->name, kernel_parameter_name(kernel, "").text))
            return is_fitted_cost(parameter) && samples_of_kernel(samples, kernel).count > 0;
    return false;
}

static fit_problem *pose_stage(calibration *self, int stage, model_system *start,
                               sample_span samples)
{
    fit_problem *problem = &self->stages[stage];
    self->starts[stage] = start;
    fit_block *block = problem_add_block(problem, start, samples);
    for (size_t i = 0; samples.count > 0 && i < model_system_parameter_count(start); i++) {
        model_parameter parameter = parameter_at(start, i);
        double width = stage == STAGE_LINKS             ? LINK_PRIOR_WIDTH
                       : parameter_is_share(&parameter) ? SHARE_PRIOR_WIDTH
                                                        : COST_PRIOR_WIDTH;
        if (!parameter_is_override(&parameter) &&
            (stage == STAGE_LINKS     ? is_link_property(start, &parameter)
             : stage == STAGE_LIBRARY ? is_software_cost(start, &parameter)
                                      : is_cost_of_timed_kernel(&parameter, samples)))
            block_bind(block, parameter.name, problem_add_constant(problem, &parameter, width));
    }
    return problem;
}

/* Whether a correction over size would follow most of these timings. */
static bool are_mostly_sweeps(sample_span sorted)
{
    size_t swept = 0;
    for (size_t first = 0; first < sorted.count;) {
        sample_span curve = curve_at(sorted, first, false);
        swept += curve.count >= MIN_MEASURED_KNOTS ? curve.count : 0;
        first += curve.count;
    }
    return 2 * swept > sorted.count;
}

/* From the causes that explain most to those that explain least: the number of NICs, the losses,
 * and the constants of single algorithms and protocols. */
static void fit_library(calibration *self, model_system *start, sample_span samples, bool corrects)
{
    fit_problem *problem = pose_stage(self, STAGE_LIBRARY, start, samples);
    if (problem->constant_count == 0)
        return;
    lock_constants_of_one_node(problem);
    self->nics = nic_count_fit(problem);
    if (self->nics.is_proven) {
        problem->blocks->system = self->starts[STAGE_LIBRARY] =
            must_have(nic_count_derive(&self->nics, start, self->nics.likely));
        model_system_close(start);
    }
    losses_fit(problem);
    lock_untested_bandwidth(problem);
    lock_faint_constants(problem);
    selection_fit(problem);
    self->needs_correction = corrects && are_mostly_sweeps(samples) && shrinkage_apply(problem);
}

static model_system *with_stage(const calibration *self, int stage, const model_system *system)
{
    fit_block block = *self->stages[stage].blocks;
    block.system = system;
    return must_have(block_derive(&self->stages[stage], &block, NULL));
}

/* NULL also switches off a correction that the system has from an earlier calibration. */
static model_system *with_correction(const model_system *system, const char *curves)
{
    const model_override overrides[] = {{"library.correction", curves ? "on" : "off", 0},
                                        {"library.correction.curves", curves, 0}};
    return system_must_derive(system, overrides, curves ? 2 : 1);
}

calibration calibration_fit(const model_system *base, sample_set timings, bool corrects)
{
    calibration self = {0};
    model_system *plain_base = with_correction(base, NULL);
    selection_fit(pose_stage(&self, STAGE_LINKS, system_without_software(base), timings.links));
    sample_span library = samples_of_kernel(timings.collectives, MODEL_KERNEL_LIBRARY);
    sample_span others = {library.items + library.count, timings.collectives.count - library.count};
    fit_library(&self, with_stage(&self, STAGE_LINKS, plain_base), library, corrects);
    model_system_close(plain_base);
    model_system *fitted = with_stage(&self, STAGE_LIBRARY, self.starts[STAGE_LIBRARY]);
    self.correction = corrects ? size_correction_fit(fitted, library) : NULL;
    selection_fit(
        pose_stage(&self, STAGE_KERNELS, with_correction(fitted, self.correction), others));
    self.uncorrected = with_stage(&self, STAGE_KERNELS, fitted);
    model_system_close(fitted);
    self.system = with_correction(self.uncorrected, self.correction);
    return self;
}

void calibration_drop_correction(calibration *self)
{
    free(self->correction);
    self->correction = NULL;
    model_system_close(self->system);
    self->system = with_correction(self->uncorrected, NULL);
}

void calibration_free(calibration *self)
{
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        problem_clear(&self->stages[stage]);
        model_system_close(self->starts[stage]);
    }
    model_system_close(self->uncorrected);
    model_system_close(self->system);
    free(self->correction);
}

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
    const model_system *base;
    sample_set timings;
    bool corrects;
    held_out_list by_fold[FOLD_COUNT][VARIANT_COUNT];
} cross_validation;

static void predict_fold(size_t fold, void *context)
{
    cross_validation *self = context;
    sample_set seen = sample_set_split(samples_of_fold(self->timings.all, fold, false));
    sample_set unseen = sample_set_split(samples_of_fold(self->timings.all, fold, true));
    calibration fitted = calibration_fit(self->base, seen, self->corrects);
    bool of_links = self->timings.collectives.count == 0;
    const model_system *systems[] = {[VARIANT_BASE] = self->base,
                                     [VARIANT_UNCORRECTED] = fitted.uncorrected,
                                     [VARIANT_FINAL] = fitted.system};
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        model_system *bare = of_links ? system_without_software(systems[variant]) : NULL;
        for (int kernel = 0; kernel < KERNEL_COUNT; kernel++)
            held_out_add(&self->by_fold[fold][variant], of_links ? bare : systems[variant], NULL,
                         samples_of_kernel(of_links ? unseen.links : unseen.collectives, kernel));
        model_system_close(bare);
    }
    calibration_free(&fitted);
    free(seen.all.items);
    free(unseen.all.items);
}

void calibration_cross_validate(const model_system *base, sample_set timings, bool corrects,
                                held_out_list unseen[VARIANT_COUNT])
{
    assign_folds(timings.all);
    cross_validation self = {.base = base, .timings = timings, .corrects = corrects};
    parallel_run(FOLD_COUNT, predict_fold, &self);
    for (size_t fold = 0; fold < FOLD_COUNT; fold++)
        for (int variant = 0; variant < VARIANT_COUNT; variant++)
            held_out_move(&unseen[variant], &self.by_fold[fold][variant]);
}
