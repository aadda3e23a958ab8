#include "fit/faults.h"

#include "fit/least_squares.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <math.h>
#include <string.h>

/* In the logarithm of the value. A fault can cost any factor. */
static const double FAULT_PRIOR_WIDTH = 4;

/* The cost is close to the sum of the absolute residuals. */
static const double SOFTNESS = 0.02;
static const double PRIOR_WEIGHT_PER_TIMING = 0.1;
static const double TOLERANCE = 0.01;

/* A constant is a fault if it changes the timings that depend on it by this many times the residual
 * that is left in them. */
static const double MIN_EFFECT_PER_RESIDUAL = 2;

/* Healthy groups of one cluster depart from the model's latency by up to this factor, each in its
 * own way. Their bandwidths agree closely. */
static const double MAX_USUAL_LATENCY_FACTOR = 2;

/* Fewer NICs are considered if they alone leave less than this share of the mean residual. */
static const double MAX_SUSPECT_SHARE = 0.8;

/* Two fits are told apart if one leaves less than this share of the other's mean residual, and the
 * difference is no mere rounding. */
static const double MAX_BETTER_SHARE = 0.6;
static const double MIN_DIFFERENCE = 0.005;

/* On full nodes, only fine points of the algorithms tell fewer NICs from slower ones. Those are
 * trusted only if the fit leaves less than this mean residual. */
static const double MAX_RESIDUAL_ON_FULL_NODES = 0.01;

/* A healthy network may be slower than its base by as much as a third of its NICs would cost. */
static const double MAX_LIKELY_SHARE_OF_NICS = 2.0 / 3;

bool is_common_cost(const char *name)
{
    return strcmp(name, "library.launch") == 0 || strcmp(name, "library.link_efficiency") == 0 ||
           ends_with(name, ".link.transport.efficiency") || ends_with(name, ".link.transport.step");
}

static void fit_common_costs(fit_problem *problem)
{
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        which->is_free = is_common_cost(which->name) && !which->is_locked;
        which->prior_width = FAULT_PRIOR_WIDTH;
    }
    sample_span samples = problem->blocks->samples;
    for (size_t i = 0; i < samples.count; i++)
        samples.items[i].weight = 1;
    problem->loss = (fit_loss){.softness = SOFTNESS,
                               .prior_weight = PRIOR_WEIGHT_PER_TIMING * (double)samples.count};
    least_squares_jump(problem); /* a link that limits nothing yet has no gradient */
    least_squares_solve(problem, TOLERANCE);
}

/* Compares the fit with and without a constant's move. Each timing counts by how much the move
 * changes it, so that the many which do not depend on the constant hide nothing. */
static bool is_fault(fit_problem *problem, constant *which)
{
    model_system *with = block_derive(problem, problem->blocks, NULL);
    which->is_free = false;
    model_system *without = block_derive(problem, problem->blocks, NULL);
    which->is_free = true;
    sample_span samples = problem->blocks->samples;
    double weights = 0;
    double effects = 0;
    double residuals = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        double residual = sample_residual(with, item);
        double effect = fabs(sample_residual(without, item) - residual);
        weights += effect;
        effects += effect * effect;
        residuals += effect * fmax(fabs(residual), SOFTNESS);
    }
    model_system_close(with);
    model_system_close(without);
    bool is_latency = strcmp(which->unit, "s") == 0;
    return effects > MIN_EFFECT_PER_RESIDUAL * residuals &&
           (!is_latency || effects > log(MAX_USUAL_LATENCY_FACTOR) * weights);
}

double faults_fit(fit_problem *problem)
{
    fit_problem trial = trial_of(problem);
    fit_common_costs(&trial);
    double residual = problem_mean_residual(&trial);
    for (size_t i = 0; i < trial.constant_count; i++) {
        constant *which = &trial.constants[i];
        constant *kept = &problem->constants[i];
        kept->coordinate = which->coordinate;
        kept->is_fault = which->is_free && is_fault(&trial, which);
        if (kept->is_fault)
            kept->prior_width = FAULT_PRIOR_WIDTH;
    }
    trial_free(&trial);
    return residual;
}

/* The mean residual with that many NICs; NaN if the system cannot have them. */
static double residual_with(const nic_count *self, const fit_problem *problem, int nics,
                            bool fits_faults)
{
    model_system *system = NULL;
    model_override count = {self->name, NULL, nics};
    if (model_system_derive(problem->blocks->system, &count, 1, &system, NULL) != MODEL_OK)
        return NAN;
    fit_problem trial = trial_of(problem);
    trial.blocks->system = system;
    double residual = fits_faults ? faults_fit(&trial) : problem_mean_residual(&trial);
    trial_free(&trial);
    model_system_close(system);
    return residual;
}

typedef struct count_fit {
    int nics;
    double residual;
} count_fit;

static count_fit best_lower_count(const nic_count *self, const fit_problem *problem,
                                  bool fits_faults)
{
    count_fit best = {0, INFINITY};
    for (int nics = 1; nics < self->stated; nics++) {
        double residual = residual_with(self, problem, nics, fits_faults);
        if (residual < best.residual)
            best = (count_fit){nics, residual};
    }
    return best;
}

static bool is_clearly_lower(double residual, double other)
{
    return residual < MAX_BETTER_SHARE * other && residual < other - MIN_DIFFERENCE;
}

static bool has_partly_filled_nodes(const fit_block *block)
{
    double per_node = parameter_named(block->system, "per_node").value;
    for (const sample *item = block->samples.items;
         item < block->samples.items + block->samples.count; item++)
        if (item->crosses_network && item->timing.query.ranks < per_node * item->nodes)
            return true;
    return false;
}

nic_count nic_count_fit(fit_problem *problem)
{
    model_system *system = problem->blocks->system;
    nic_count self = {0};
    snprintf(self.name, sizeof self.name, "tiers.%s.nics",
             tier_at(system, model_system_tier_count(system) - 1).name);
    model_parameter stated = parameter_named(system, self.name);
    if (isnan(stated.value) || parameter_is_override(&stated))
        return self;
    self.stated = (int)stated.value;
    count_fit alone = best_lower_count(&self, problem, false);
    if (alone.residual >= MAX_SUSPECT_SHARE * problem_mean_residual(problem))
        return self;
    count_fit fewer = best_lower_count(&self, problem, true);
    double slower_residual = residual_with(&self, problem, self.stated, true);
    self.is_proven =
        is_clearly_lower(fewer.residual, slower_residual) &&
        (has_partly_filled_nodes(problem->blocks) || fewer.residual < MAX_RESIDUAL_ON_FULL_NODES);
    if (self.is_proven) {
        self.likely = fewer.nics;
        problem->blocks->system =
            system_must_derive(system, &(model_override){self.name, NULL, fewer.nics}, 1);
        model_system_close(system);
    } else if (alone.nics <= MAX_LIKELY_SHARE_OF_NICS * self.stated &&
               !is_clearly_lower(slower_residual,
                                 residual_with(&self, problem, alone.nics, true))) {
        self.likely = alone.nics;
    }
    return self;
}
