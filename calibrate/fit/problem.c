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

/* %g would write 1230 as 1.23e+03. */
static short_text rounded_text(double value, int digits, const char *suffix)
{
    short_text result;
    double place = value > 0 ? pow(10, floor(log10(value)) + 1 - digits) : 1;
    snprintf(result.text, sizeof result.text, "%.12g%s", round(value / place) * place, suffix);
    return result;
}

short_text parameter_text(double value, const char *unit, int digits)
{
    if (strcmp(unit, "s") == 0)
        return rounded_text(value * 1e6, digits, " us");
    if (strcmp(unit, "B/s") == 0)
        return rounded_text(value / 1e9, digits, " GB/s");
    if (strcmp(unit, "FLOP/s") == 0)
        return rounded_text(value / 1e12, digits, " TFLOP/s");
    return rounded_text(value, digits, strcmp(unit, "B") == 0 ? " B" : "");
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

void constant_hold(constant *which)
{
    which->is_free = false;
    which->coordinate = which->prior;
}

size_t problem_add_constant(fit_problem *problem, const model_parameter *parameter,
                            double prior_width)
{
    problem->constants = grow(problem->constants, problem->constant_count, sizeof(constant));
    constant *added = &problem->constants[problem->constant_count];
    *added = (constant){.minimum = parameter->minimum,
                        .maximum = parameter->maximum,
                        .parent = NO_CONSTANT,
                        .is_logit = problem->uses_logits && parameter_is_share(parameter)};
    snprintf(added->name, sizeof added->name, "%s", parameter->name);
    snprintf(added->unit, sizeof added->unit, "%s", parameter->unit);
    added->coordinate = added->prior = constant_coordinate(added, parameter->value);
    added->prior_width = prior_width * (added->is_logit ? SHARE_WIDTH_SCALE : 1);
    return problem->constant_count++;
}

fit_block *problem_add_block(fit_problem *problem, model_system *system, sample_span samples)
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
    for (size_t i = 0; i < problem->block_count; i++) {
        model_system_close(problem->blocks[i].system);
        free(problem->blocks[i].bindings);
    }
    trial_free(problem);
}

fit_problem trial_of(const fit_problem *problem)
{
    fit_problem trial = *problem;
    size_t bytes = problem->constant_count * sizeof(constant);
    trial.constants = memcpy(allocate(1, bytes), problem->constants, bytes);
    bytes = problem->block_count * sizeof(fit_block);
    trial.blocks = memcpy(allocate(1, bytes), problem->blocks, bytes);
    return trial;
}

void trial_free(fit_problem *trial)
{
    free(trial->constants);
    free(trial->blocks);
}

void problem_start_at_priors(fit_problem *problem)
{
    for (size_t i = 0; i < problem->constant_count; i++) {
        const constant *root = &problem->constants[i];
        while (root->is_free && root->parent != NO_CONSTANT)
            root = &problem->constants[root->parent];
        problem->constants[i].coordinate = root->is_free ? root->prior : root->coordinate;
    }
}

size_t problem_free_count(const fit_problem *problem)
{
    size_t count = 0;
    for (size_t i = 0; i < problem->constant_count; i++)
        count += problem->constants[i].is_free;
    return count;
}

model_system *block_derive(const fit_problem *problem, const fit_block *block, model_error *error)
{
    model_override *overrides = allocate(block->binding_count, sizeof *overrides);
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

double problem_mean_residual(const fit_problem *problem)
{
    model_system *system = block_derive(problem, problem->blocks, NULL);
    double residual = samples_mean_residual(system, problem->blocks->samples);
    model_system_close(system);
    return residual;
}
