/* A least-squares problem: the constants to fit, the systems that read them, and those systems'
 * timings. */
#ifndef CALIBRATE_PROBLEM_H
#define CALIBRATE_PROBLEM_H

#include "measure/check/samples.h"

#define NO_PARENT SIZE_MAX

/* A model parameter to fit. The solver moves its coordinate: the logarithm of its value, so that a
 * step means much the same for every constant, or the logit of an efficiency, so that it stays
 * below 1. */
typedef struct constant {
    char name[128];
    const char *unit;
    double minimum;
    double maximum;
    double coordinate;
    double prior;       /* the prior's mean, as a coordinate; unused if it has a parent */
    size_t parent;      /* the constant whose value is its prior */
    double prior_width; /* one standard deviation of the coordinate */
    bool is_logit;
    bool is_loss;   /* it alone explains a large error, so it may move by any factor */
    bool is_locked; /* a calibration may not free it */
    bool is_free;   /* being fitted; otherwise it is held at the systems' own value */
} constant;

/* A system's parameter that is one of the constants. */
typedef struct binding {
    char name[128];
    size_t constant;
} binding;

/* One system, with its timings and the constants that it reads. */
typedef struct fit_block {
    const model_system *system;
    binding *bindings;
    size_t binding_count;
    sample_span samples;
} fit_block;

/* A pseudo-Huber loss. With r = log(predicted / measured) and e = (exp(skew r) - 1) / skew, a
 * timing costs weight x (sqrt(e^2 + softness^2) - softness), so an outlier pulls no harder than a
 * small error. A constant that is d standard deviations from its prior costs prior_weight x d^2
 * / 2. */
typedef struct fit_loss {
    double softness;
    double skew;
    double prior_weight;
} fit_loss;

/* Starts as all zeros but for its settings. It owns neither the systems nor the samples. */
typedef struct fit_problem {
    constant *constants;
    size_t constant_count;
    fit_block *blocks;
    size_t block_count;
    fit_loss loss;
    bool uses_logits; /* as the coordinates of efficiencies */
} fit_problem;

/* Adds a constant, held at `parameter`'s value, which is also its prior. Returns its index. */
size_t problem_add_constant(fit_problem *problem, const model_parameter *parameter,
                            double prior_width);

/* The block moves when another is added. */
fit_block *problem_add_block(fit_problem *problem, const model_system *system, sample_span samples);
void block_bind(fit_block *block, const char *parameter, size_t index);

void problem_clear(fit_problem *problem);

/* The same problem with constants of its own, which are all that the caller frees. */
fit_problem problem_copy_constants(const fit_problem *problem);

/* The same problem without a fold's samples. It shares the constants, so a fit of it moves the
 * problem's own. */
fit_problem problem_without_fold(const fit_problem *problem, size_t fold);
void problem_free_fold(fit_problem *training);

bool problem_has_free_constant(const fit_problem *problem);

/* The mean of |log(measured / predicted)| over the first block's samples. */
double problem_mean_residual(const fit_problem *problem);

/* Whether it is a fraction from 0 to 1, such as an efficiency. */
bool parameter_is_share(const model_parameter *parameter);
double constant_coordinate(const constant *which, double value);
double constant_value(const constant *which, double coordinate);

/* How many prior widths a constant lies from its prior. */
double problem_prior_distance(const fit_problem *problem, size_t index);

/* A block's system with the free constants' values. NULL on failure; `error` may be NULL. */
model_system *block_derive(const fit_problem *problem, const fit_block *block, model_error *error);

#endif
