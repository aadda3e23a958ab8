#include "fit/problem.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A share of 1 has no logit, and one very near it could never be moved away. */
static const double MAX_STARTING_SHARE = 0.998;

/* A share's logit moves further than its logarithm for the same effect. */
static const double SHARE_WIDTH_SCALE = 1.5;

bool parameter_is_share(const model_parameter *parameter)
{
    return parameter->maximum == 1 && parameter->unit[0] == '\0';
}

double constant_coordinate(const constant *which, double value)
{
    if (!which->is_logit)
        return log(value);
    double share = fmin(value, MAX_STARTING_SHARE);
    return log(share / (1 - share));
}

double constant_value(const constant *which, double coordinate)
{
    double value = which->is_logit ? 1 / (1 + exp(-coordinate)) : exp(coordinate);
    if (strcmp(which->unit, "B") == 0)
        value = round(value);
    return fmin(fmax(value, which->minimum), which->maximum);
}

size_t problem_add_constant(fit_problem *problem, const model_parameter *parameter,
                            double prior_width)
{
    problem->constants = grow(problem->constants, problem->constant_count, sizeof(constant));
    constant *added = &problem->constants[problem->constant_count];
    *added = (constant){.unit = parameter->unit,
                        .minimum = parameter->minimum,
                        .maximum = parameter->maximum,
                        .parent = NO_PARENT,
                        .is_logit = problem->uses_logits && parameter_is_share(parameter)};
    snprintf(added->name, sizeof added->name, "%s", parameter->name);
    added->coordinate = added->prior = constant_coordinate(added, parameter->value);
    added->prior_width = prior_width * (added->is_logit ? SHARE_WIDTH_SCALE : 1);
    return problem->constant_count++;
}

fit_block *problem_add_block(fit_problem *problem, const model_system *system, sample_span samples)
{
    problem->blocks = grow(problem->blocks, problem->block_count, sizeof(fit_block));
    fit_block *added = &problem->blocks[problem->block_count++];
    *added = (fit_block){.system = system, .samples = samples};
    return added;
}

void block_bind(fit_block *block, const char *parameter, size_t index)
{
    block->bindings = grow(block->bindings, block->binding_count, sizeof(binding));
    binding *added = &block->bindings[block->binding_count++];
    snprintf(added->name, sizeof added->name, "%s", parameter);
    added->constant = index;
}

void problem_clear(fit_problem *problem)
{
    for (size_t i = 0; i < problem->block_count; i++)
        free(problem->blocks[i].bindings);
    free(problem->blocks);
    free(problem->constants);
    *problem = (fit_problem){0};
}

fit_problem problem_copy_constants(const fit_problem *problem)
{
    fit_problem copy = *problem;
    copy.constants = allocate(problem->constant_count + 1, sizeof(constant));
    for (size_t i = 0; i < problem->constant_count; i++)
        copy.constants[i] = problem->constants[i];
    return copy;
}

fit_problem problem_without_fold(const fit_problem *problem, size_t fold)
{
    fit_problem training = *problem;
    training.blocks = allocate(problem->block_count, sizeof(fit_block));
    for (size_t i = 0; i < training.block_count; i++) {
        training.blocks[i] = problem->blocks[i];
        training.blocks[i].samples = samples_of_fold(problem->blocks[i].samples, fold, false);
    }
    return training;
}

void problem_free_fold(fit_problem *training)
{
    for (size_t i = 0; i < training->block_count; i++)
        free(training->blocks[i].samples.items);
    free(training->blocks);
}

bool problem_has_free_constant(const fit_problem *problem)
{
    for (size_t i = 0; i < problem->constant_count; i++)
        if (problem->constants[i].is_free)
            return true;
    return false;
}

double problem_mean_residual(const fit_problem *problem)
{
    model_system *system = block_derive(problem, problem->blocks, NULL);
    double residual = samples_mean_residual(system, problem->blocks->samples);
    model_system_close(system);
    return residual;
}

double problem_prior_distance(const fit_problem *problem, size_t index)
{
    const constant *which = &problem->constants[index];
    double prior =
        which->parent == NO_PARENT ? which->prior : problem->constants[which->parent].coordinate;
    return (which->coordinate - prior) / which->prior_width;
}

model_system *block_derive(const fit_problem *problem, const fit_block *block, model_error *error)
{
    model_override *overrides = allocate(block->binding_count + 1, sizeof *overrides);
    size_t count = 0;
    for (size_t i = 0; i < block->binding_count; i++) {
        const constant *bound = &problem->constants[block->bindings[i].constant];
        if (bound->is_free)
            overrides[count++] = (model_override){block->bindings[i].name, NULL,
                                                  constant_value(bound, bound->coordinate)};
    }
    model_system *derived = NULL;
    model_system_derive(block->system, overrides, count, &derived, error);
    free(overrides);
    return derived;
}
