#include "fit/nic_count.h"

#include "fit/losses.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

model_system *nic_count_derive(const nic_count *self, const model_system *system, int nics)
{
    model_system *derived = NULL;
    model_system_derive(system, &(model_override){self->name, NULL, nics}, 1, &derived, NULL);
    return derived;
}

/* The mean residual with that many NICs; NaN if the system cannot have them. */
static double residual_with(const nic_count *self, const fit_problem *problem, int nics,
                            bool fits_losses)
{
    model_system *system = nic_count_derive(self, problem->blocks->system, nics);
    if (!system)
        return NAN;
    fit_block block = *problem->blocks;
    block.system = system;
    fit_problem trial = problem_copy_constants(problem);
    trial.blocks = &block;
    double residual =
        fits_losses ? losses_fit(&trial) : samples_mean_residual(system, block.samples);
    free(trial.constants);
    model_system_close(system);
    return residual;
}

typedef struct count_fit {
    int nics;
    double residual;
} count_fit;

static count_fit best_lower_count(const nic_count *self, const fit_problem *problem,
                                  bool fits_losses)
{
    count_fit best = {0, INFINITY};
    for (int nics = 1; nics < self->stated; nics++) {
        double residual = residual_with(self, problem, nics, fits_losses);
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

nic_count nic_count_fit(const fit_problem *problem)
{
    const model_system *system = problem->blocks->system;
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
    if (self.is_proven)
        self.likely = fewer.nics;
    else if (alone.nics <= MAX_LIKELY_SHARE_OF_NICS * self.stated &&
             !is_clearly_lower(slower_residual, residual_with(&self, problem, alone.nics, true)))
        self.likely = alone.nics;
    return self;
}
