/* A problem's cost as a sum of squares, and its derivatives. */
#ifndef CALIBRATE_OBJECTIVE_H
#define CALIBRATE_OBJECTIVE_H

#include "fit/problem.h"

#include <gsl/gsl_matrix.h>

/* There is a residual for each sample, and then one for each constant's prior. */
size_t objective_residual_count(const fit_problem *problem);

/* The cost is half the sum of their squares. */
void objective_residuals(const fit_problem *problem, double *residuals);

/* The cost of a block's samples on a system. */
double samples_cost(const fit_loss *loss, const model_system *system, sample_span samples);
double priors_cost(const fit_problem *problem);

/* The Gauss-Newton approximation of the cost at the present coordinates, over some constants. */
typedef struct normal_equations {
    size_t count;
    size_t *constants;   /* their indices */
    gsl_matrix *hessian; /* J^T J, with the rows weighted as the loss weights them here */
    gsl_vector *gradient;
} normal_equations;

/* Over the free constants, or with `all` over every one. There must be at least one. */
normal_equations normal_equations_create(const fit_problem *problem, bool all);
void normal_equations_free(normal_equations *equations);

/* The Jacobian J is taken by finite differences of `step` in each coordinate. */
void normal_equations_fill(normal_equations *equations, const fit_problem *problem, double step);

#endif
