/* A least-squares problem: the constants to fit, the systems that read them, and those systems'
 * timings. A calibration's problems have one system, and those of a database have many. */
#ifndef CALIBRATE_PROBLEM_H
#define CALIBRATE_PROBLEM_H

#include "measure/check/samples.h"
#include "measure/support/units.h"

#define NO_CONSTANT SIZE_MAX

/* A model parameter to fit. The solver moves its coordinate: the logarithm of its value, so that a
 * step means much the same for every constant, or the logit of an efficiency, so that it stays
 * below 1. */
typedef struct constant {
    char name[128];
    char unit[8];
    double minimum;
    double maximum;
    double coordinate;
    double prior;       /* the prior's mean, as a coordinate; unused if it has a parent */
    size_t parent;      /* the constant whose value is its prior, or NO_CONSTANT */
    double prior_width; /* one standard deviation of the coordinate */
    double uncertainty; /* the same after a calibration */
    bool is_logit;
    bool is_fault;  /* it alone explains a large error, so it may move by any factor */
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
    model_system *system;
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

/* Starts as all zeros but for its settings. It owns the systems, but not the samples. */
typedef struct fit_problem {
    constant *constants;
    size_t constant_count;
    fit_block *blocks;
    size_t block_count;
    fit_loss loss;
    bool uses_logits; /* as the coordinates of efficiencies */
} fit_problem;

/* Whether it is a fraction from 0 to 1, such as an efficiency. */
bool parameter_is_share(const model_parameter *parameter);

/* A value in a model_parameter's unit, to that many significant digits: "4.12 us", "350 GB/s". */
short_text parameter_text(double value, const char *unit, int digits);

double constant_coordinate(const constant *which, double value);
double constant_value(const constant *which, double coordinate);

/* Puts it back at its prior, and stops fitting it. */
void constant_hold(constant *which);

/* Adds a constant, held at `parameter`'s value, which is also its prior. Returns its index. */
size_t problem_add_constant(fit_problem *problem, const model_parameter *parameter,
                            double prior_width);

/* The block moves when another is added. */
fit_block *problem_add_block(fit_problem *problem, model_system *system, sample_span samples);
void block_bind(fit_block *block, const char *parameter, size_t index);
void problem_clear(fit_problem *problem);

/* A copy for a trial, whose constants and blocks may change. It borrows the systems. */
fit_problem trial_of(const fit_problem *problem);
void trial_free(fit_problem *trial);

/* Puts each free constant at its prior: that of its furthest free ancestor, or the value of the
 * first ancestor that is held. */
void problem_start_at_priors(fit_problem *problem);

size_t problem_free_count(const fit_problem *problem);

/* A block's system with the free constants' values. NULL on failure; `error` may be NULL. */
model_system *block_derive(const fit_problem *problem, const fit_block *block, model_error *error);

/* The mean of |log(measured / predicted)| over the first block's samples. */
double problem_mean_residual(const fit_problem *problem);

#endif
