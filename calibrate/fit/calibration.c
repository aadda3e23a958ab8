#include "fit/calibration.h"

#include "fit/information.h"
#include "fit/selection.h"
#include "fit/size_correction.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "models/collective/kernel.h"

#include <stdlib.h>
#include <string.h>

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

static bool is_in_stage(int stage, const fit_block *block, const model_parameter *parameter)
{
    if (stage == STAGE_LINKS)
        return is_link_property(block->system, parameter);
    return stage == STAGE_LIBRARY ? is_software_cost(block->system, parameter)
                                  : is_cost_of_timed_kernel(parameter, block->samples);
}

/* Takes over the system that the stage starts from. */
static fit_problem *pose_stage(calibration *self, int stage, model_system *start,
                               sample_span samples)
{
    fit_problem *problem = &self->stages[stage];
    fit_block *block = problem_add_block(problem, start, samples);
    for (size_t i = 0; samples.count > 0 && i < model_system_parameter_count(start); i++) {
        model_parameter parameter = parameter_at(start, i);
        double width = parameter_is_share(&parameter) ? SHARE_PRIOR_WIDTH : COST_PRIOR_WIDTH;
        if (!parameter_is_override(&parameter) && is_in_stage(stage, block, &parameter))
            block_bind(block, parameter.name,
                       problem_add_constant(problem, &parameter,
                                            stage == STAGE_LINKS ? LINK_PRIOR_WIDTH : width));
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

/* From the causes that explain most to those that explain least: the number of NICs, other faults,
 * and the constants of single algorithms and protocols. */
static void fit_library(calibration *self, fit_problem *problem, bool corrects)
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
        corrects && are_mostly_sweeps(problem->blocks->samples) && selection_shrink(problem);
}

model_system *system_without_correction(const model_system *system)
{
    return system_must_derive(system, &(model_override){"library.correction", "off", 0}, 1);
}

calibration calibration_fit(const model_system *base, sample_set timings, bool corrects)
{
    calibration self = {0};
    fit_problem *stage =
        pose_stage(&self, STAGE_LINKS, system_without_software(base), timings.links);
    selection_fit(stage);

    fit_block with_software = *stage->blocks;
    with_software.system = system_without_correction(base);
    sample_span library = samples_of_kernel(timings.collectives, MODEL_KERNEL_LIBRARY);
    stage = pose_stage(&self, STAGE_LIBRARY, must_have(block_derive(stage, &with_software, NULL)),
                       library);
    model_system_close(with_software.system);
    fit_library(&self, stage, corrects);

    model_system *fitted = must_have(block_derive(stage, stage->blocks, NULL));
    self.correction = corrects ? size_correction_fit(fitted, library) : NULL;
    const model_override correction[] = {{"library.correction", "on", 0},
                                         {"library.correction.curves", self.correction, 0}};
    sample_span others = {library.items + library.count, timings.collectives.count - library.count};
    stage = pose_stage(&self, STAGE_KERNELS,
                       system_must_derive(fitted, correction, self.correction ? 2 : 0), others);
    model_system_close(fitted);
    selection_fit(stage);
    self.system = must_have(block_derive(stage, stage->blocks, NULL));
    return self;
}

void calibration_free(calibration *self)
{
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        problem_clear(&self->stages[stage]);
    model_system_close(self->system);
    free(self->correction);
}
