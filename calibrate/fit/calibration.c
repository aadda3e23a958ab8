#include "fit/calibration.h"

#include "fit/earlier_calibration.h"
#include "fit/evidence_record.h"
#include "fit/information.h"
#include "fit/selection.h"
#include "fit/size_correction.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <stdlib.h>
#include <string.h>

typedef enum fit_stage {
    STAGE_LINKS,
    STAGE_LIBRARY,
    STAGE_KERNELS
} fit_stage;

enum {
    FOLD_COUNT = 4,
    MIN_TIMINGS_TO_SHOW_NOISE = 100
};

/* A fit with a lower mean error than this needs no correction. */
static const double NEGLIGIBLE_ERROR = 0.01;

/* The priors' standard deviations, in the logarithm of the value. A link is timed directly, so its
 * data sheet counts for little. */
static const double LINK_PRIOR_WIDTH = 4;
static const double COST_PRIOR_WIDTH = 0.7;
static const double SHARE_PRIOR_WIDTH = 0.3;

/* Whether it is a software or hardware cost that was fitted, as against the interval's widths. */
static bool is_fitted_cost(const model_parameter *parameter)
{
    return parameter->standing == MODEL_STANDING_FITTED && parameter->value > 0 &&
           !contains(parameter->name, "interval.");
}

static bool is_link_property(const model_system *system, const model_parameter *parameter)
{
    if (ends_with(parameter->name, ".bond_efficiency"))
        return bonded_ports_of(system) > 1;
    return parameter->value > 0 && (ends_with(parameter->name, ".link.latency") ||
                                    ends_with(parameter->name, ".link.efficiency"));
}

/* A common cost, unless it is a peer link's, for which `library.link_efficiency` does the same. */
static bool may_be_a_fault(const model_system *system, const char *name)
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
    bool is_guess =
        parameter->standing == MODEL_STANDING_ASSUMED && parameter->value > 0 &&
        (strcmp(parameter->origin, "default") != 0 || may_be_a_fault(system, parameter->name)) &&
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

static bool is_in_stage(fit_stage stage, const fit_block *block, const model_parameter *parameter)
{
    if (stage == STAGE_LINKS)
        return is_link_property(block->system, parameter);
    return stage == STAGE_LIBRARY ? is_software_cost(block->system, parameter)
                                  : is_cost_of_timed_kernel(parameter, block->samples);
}

/* Takes over the system that the stage starts from. */
static fit_problem pose_stage(fit_stage stage, model_system *start, sample_span samples)
{
    fit_problem problem = {0};
    fit_block *block = problem_add_block(&problem, start, samples);
    for (size_t i = 0; samples.count > 0 && i < model_system_parameter_count(start); i++) {
        model_parameter parameter = parameter_at(start, i);
        double width = parameter_is_share(&parameter) ? SHARE_PRIOR_WIDTH : COST_PRIOR_WIDTH;
        if (!parameter_is_override(&parameter) && is_in_stage(stage, block, &parameter))
            block_bind(block, parameter.name,
                       problem_add_constant(&problem, &parameter,
                                            stage == STAGE_LINKS ? LINK_PRIOR_WIDTH : width));
    }
    return problem;
}

/* Whether a correction over size would follow most of these timings. */
static bool are_mostly_sweeps(sample_span sorted)
{
    size_t swept = 0;
    for (sample_span curve = {0}; next_curve(sorted, &curve);)
        swept += curve.count >= MIN_MEASURED_KNOTS ? curve.count : 0;
    return 2 * swept > sorted.count;
}

/* From the causes that explain most to those that explain least: the number of NICs, other faults,
 * and the constants of single algorithms and protocols. */
static void fit_library(calibration *self, fit_problem *problem)
{
    if (problem->constant_count == 0)
        return;
    lock_constants_of_one_node(problem);
    self->nics = nic_count_fit(problem);
    faults_fit(problem);
    lock_untested_bandwidth(problem);
    lock_faint_constants(problem);
    selection_fit(problem);
    self->needs_correction =
        self->corrects && are_mostly_sweeps(problem->blocks->samples) && selection_shrink(problem);
}

static model_system *without_correction(const model_system *system)
{
    return system_must_derive(system, &(model_override){"library.correction", "off", 0}, 1);
}

/* Records a stage's constants, with what its timings tell about them. */
static void examine_stage(calibration *self, fit_stage stage, fit_problem *problem)
{
    if (self->is_fold || problem->constant_count == 0)
        return;
    selection_set_uncertainties(problem, stage == STAGE_LIBRARY ? &self->next_sweep : NULL);
    for (size_t i = 0; i < problem->constant_count; i++) {
        self->constants = grow(self->constants, self->constant_count, sizeof(constant));
        self->constants[self->constant_count++] = problem->constants[i];
    }
}

/* Clears the problem, and returns its system with the fitted constants. */
static model_system *finish_stage(fit_problem *problem)
{
    model_system *fitted = must_have(block_derive(problem, problem->blocks, NULL));
    problem_clear(problem);
    return fitted;
}

static sample_span with_earlier(sample_span timed, sample_span earlier)
{
    size_t count = timed.count + earlier.count;
    sample_span both = {allocate(count + 1, sizeof(sample)), count};
    for (size_t i = 0; i < count; i++)
        both.items[i] = i < timed.count ? timed.items[i] : earlier.items[i - timed.count];
    if (earlier.count > 0)
        samples_sort_by_curve(both);
    return both;
}

static void fit_stages(calibration *self)
{
    fit_problem problem =
        pose_stage(STAGE_LINKS, system_without_software(self->base), self->timings.links);
    selection_fit(&problem);
    examine_stage(self, STAGE_LINKS, &problem);
    model_system_close(problem.blocks->system); /* the links' constants go on the whole base */
    problem.blocks->system = without_correction(self->base);

    sample_span collectives = self->timings.collectives;
    sample_span library = samples_of_kernel(collectives, MODEL_KERNEL_LIBRARY);
    self->library = with_earlier(library, self->earlier);
    problem = pose_stage(STAGE_LIBRARY, finish_stage(&problem), self->library);
    fit_library(self, &problem);
    examine_stage(self, STAGE_LIBRARY, &problem);

    model_system *fitted = finish_stage(&problem);
    self->correction = self->corrects ? size_correction_fit(fitted, self->library) : NULL;
    const model_override correction[] = {{"library.correction", "on", 0},
                                         {"library.correction.curves", self->correction, 0}};
    model_system *corrected = system_must_derive(fitted, correction, self->correction ? 2 : 0);
    model_system_close(fitted);

    sample_span others = {library.items + library.count, collectives.count - library.count};
    problem = pose_stage(STAGE_KERNELS, corrected, others);
    selection_fit(&problem);
    examine_stage(self, STAGE_KERNELS, &problem);
    self->system = finish_stage(&problem);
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
    const calibration *whole;
    held_out_list unseen[VARIANT_COUNT]; /* for each kernel, a part for each fold */
} cross_validation;

/* Link timings are predicted only if there are no collectives. */
static void predict_fold(size_t fold, void *context)
{
    cross_validation *self = context;
    sample_set all = self->whole->timings;
    sample_set seen = sample_set_split(samples_of_fold(all.all, fold, false));
    calibration fitted = {self->whole->base, seen, self->whole->corrects, self->whole->earlier,
                          .is_fold = true};
    fit_stages(&fitted);
    model_system *uncorrected = without_correction(fitted.system);
    const model_system *systems[VARIANT_COUNT] = {fitted.base, uncorrected, fitted.system};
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
static bool keeps_correction(const calibration *self)
{
    double error = self->errors[VARIANT_UNCORRECTED];
    bool is_short = self->timings.collectives.count < MIN_TIMINGS_TO_SHOW_NOISE;
    return self->needs_correction || self->earlier.count > 0 ||
           self->errors[VARIANT_FINAL] < error || (is_short && error > NEGLIGIBLE_ERROR);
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
static void cross_validate(calibration *self)
{
    assign_folds(self->timings.all);
    cross_validation folds = {.whole = self};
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
        model_system *corrected = self->system;
        self->system = without_correction(corrected);
        model_system_close(corrected);
        free(self->correction);
        self->correction = NULL;
    }
    self->errors[VARIANT_FINAL] = self->errors[best];
    for (size_t kernel = 0; self->timings.collectives.count > 0 && kernel < KERNEL_COUNT; kernel++)
        self->widths[kernel] = measured_widths(
            (held_out_list){&folds.unseen[best].parts[kernel * FOLD_COUNT], FOLD_COUNT});
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        held_out_free(folds.unseen[variant]);
}

void calibration_run(calibration *self, bool with_causes)
{
    self->against_base = diagnose(self->base, self->timings, with_causes);
    /* After a fault, what was measured earlier no longer holds. */
    if (self->corrects && self->against_base.health != HEALTH_DEGRADED)
        self->earlier = earlier_timings(
            self->base, samples_of_kernel(self->timings.collectives, MODEL_KERNEL_LIBRARY));
    fit_stages(self);
    cross_validate(self);
}

void calibration_free(calibration *self)
{
    verdict_free(&self->against_base);
    model_system_close(self->system);
    free(self->correction);
    free(self->constants);
    free(self->library.items);
    if (!self->is_fold)
        free(self->earlier.items);
}
