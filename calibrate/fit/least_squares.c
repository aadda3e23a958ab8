#include "fit/least_squares.h"

#include "measure/support/allocate.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_multilarge_nlinear.h>
#include <stdlib.h>

enum {
    MAX_ITERATIONS = 60
};

static const double JUMPS[] = {0.35, -0.35, 0.9, -0.9};
static const double MIN_JUMP_GAIN = 1e-4;

/* Iterative reweighting overstates the Hessian of an absolute error; halving it doubles the steps.
 */
static const double HESSIAN_SCALE = 0.5;

typedef struct solver {
    fit_problem *problem;
    normal_equations equations;
    double difference_step;
} solver;

static void move_to(solver *self, const gsl_vector *point)
{
    for (size_t i = 0; i < self->equations.count; i++)
        self->problem->constants[self->equations.constants[i]].coordinate =
            gsl_vector_get(point, i);
}

static int evaluate(const gsl_vector *point, void *context, gsl_vector *residuals)
{
    solver *self = context;
    move_to(self, point);
    objective_residuals(self->problem, residuals->data);
    return GSL_SUCCESS;
}

/* Plain Levenberg-Marquardt asks only for J^T f and J^T J, and for both at once. */
static int differentiate(CBLAS_TRANSPOSE_t transpose, const gsl_vector *point,
                         const gsl_vector *residuals, void *context, gsl_vector *gradient,
                         gsl_matrix *hessian)
{
    (void)residuals;
    solver *self = context;
    if (transpose != CblasTrans || !gradient || !hessian)
        return GSL_EUNIMPL;
    move_to(self, point);
    self->difference_step = -self->difference_step; /* look to both sides of a kink in turn */
    normal_equations_fill(&self->equations, self->problem, self->difference_step);
    gsl_vector_memcpy(gradient, self->equations.gradient);
    gsl_matrix_memcpy(hessian, self->equations.hessian);
    return gsl_matrix_scale(hessian, HESSIAN_SCALE);
}

static double cost_of(const gsl_multilarge_nlinear_workspace *workspace)
{
    double norm = gsl_blas_dnrm2(gsl_multilarge_nlinear_residual(workspace));
    return norm * norm / 2;
}

/* One small gain may be a kink's doing, so it takes two in a row to stop. */
static double iterate(gsl_multilarge_nlinear_workspace *workspace, double tolerance)
{
    double cost = cost_of(workspace);
    for (int done = 0, small_gains = 0; done < MAX_ITERATIONS && small_gains < 2; done++) {
        if (gsl_multilarge_nlinear_iterate(workspace) != GSL_SUCCESS)
            break;
        double gain = cost - cost_of(workspace);
        cost -= gain;
        small_gains = gain < tolerance * cost ? small_gains + 1 : 0;
    }
    return cost;
}

double least_squares_solve(fit_problem *problem, double tolerance)
{
    solver self = {problem, normal_equations_create(problem, false), DIFFERENCE_STEP};
    gsl_multilarge_nlinear_fdf function = {.f = evaluate,
                                           .df = differentiate,
                                           .n = objective_residual_count(problem),
                                           .p = self.equations.count,
                                           .params = &self};
    gsl_multilarge_nlinear_parameters settings = gsl_multilarge_nlinear_default_parameters();
    settings.scale = gsl_multilarge_nlinear_scale_levenberg;
    settings.solver = gsl_multilarge_nlinear_solver_mcholesky;
    gsl_multilarge_nlinear_workspace *workspace = must_have(gsl_multilarge_nlinear_alloc(
        gsl_multilarge_nlinear_trust, &settings, function.n, function.p));
    gsl_vector *start = must_have(gsl_vector_alloc(function.p));
    for (size_t i = 0; i < function.p; i++)
        gsl_vector_set(start, i, problem->constants[self.equations.constants[i]].coordinate);

    gsl_multilarge_nlinear_init(start, &function, workspace);
    double cost = iterate(workspace, tolerance);
    move_to(&self, gsl_multilarge_nlinear_position(workspace));

    gsl_vector_free(start);
    gsl_multilarge_nlinear_free(workspace);
    normal_equations_free(&self.equations);
    return cost;
}

/* A block's system at some point, and its samples' cost there. */
typedef struct block_state {
    model_system *system; /* NULL for a block that a jump does not touch */
    double cost;
} block_state;

/* The block's state once the constant at `index` has its new coordinate. */
static block_state jumped_state(const fit_problem *problem, const fit_block *block,
                                block_state from, size_t index)
{
    const constant *which = &problem->constants[index];
    model_override overrides[2 * MODEL_MAX_TIERS]; /* at most each tier's link and via */
    size_t count = 0;
    for (size_t i = 0; i < block->binding_count && count < COUNT_OF(overrides); i++)
        if (block->bindings[i].constant == index)
            overrides[count++] = (model_override){block->bindings[i].name, NULL,
                                                  constant_value(which, which->coordinate)};
    block_state jumped = {NULL, from.cost};
    if (count > 0) {
        model_system_derive(from.system, overrides, count, &jumped.system, NULL);
        jumped.cost = samples_cost(&problem->loss, jumped.system, block->samples);
    }
    return jumped;
}

static void try_jump(fit_problem *problem, block_state *states, size_t index, double jump)
{
    block_state *jumped = allocate(problem->block_count, sizeof *jumped);
    double gain = priors_cost(problem);
    problem->constants[index].coordinate += jump;
    gain -= priors_cost(problem);
    for (size_t i = 0; i < problem->block_count; i++) {
        jumped[i] = jumped_state(problem, &problem->blocks[i], states[i], index);
        gain += states[i].cost - jumped[i].cost;
    }
    bool keeps = gain > MIN_JUMP_GAIN;
    if (!keeps)
        problem->constants[index].coordinate -= jump;
    for (size_t i = 0; i < problem->block_count; i++) {
        bool replaces = keeps && jumped[i].system;
        model_system_close(replaces ? states[i].system : jumped[i].system);
        if (replaces)
            states[i] = jumped[i];
    }
    free(jumped);
}

void least_squares_jump(fit_problem *problem)
{
    block_state *states = allocate(problem->block_count, sizeof *states);
    for (size_t i = 0; i < problem->block_count; i++) {
        states[i].system = block_derive(problem, &problem->blocks[i], NULL);
        states[i].cost = samples_cost(&problem->loss, states[i].system, problem->blocks[i].samples);
    }
    for (size_t index = 0; index < problem->constant_count; index++)
        for (size_t i = 0; problem->constants[index].is_free && i < COUNT_OF(JUMPS); i++)
            try_jump(problem, states, index, JUMPS[i]);
    for (size_t i = 0; i < problem->block_count; i++)
        model_system_close(states[i].system);
    free(states);
}
