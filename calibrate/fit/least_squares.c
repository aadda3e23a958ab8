#include "fit/least_squares.h"

#include "measure/support/allocate.h"

#include <gsl/gsl_multilarge_nlinear.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_ITERATIONS = 60,
    CHUNK_SAMPLES = 2000 /* the rows of the Jacobian that are held at once */
};

/* The step of the finite differences, in a constant's coordinate. It is wide enough to see past the
 * kinks where one algorithm takes over from another. */
static const double DIFFERENCE_STEP = 0.02;

/* Reweighting overstates the Hessian of an absolute error; halving it doubles the steps. */
static const double HESSIAN_SCALE = 0.5;

static const double JUMPS[] = {0.35, -0.35, 0.9, -0.9};
static const double MIN_JUMP_GAIN = 1e-4;

/* Stands in for a timing that a trial point cannot predict, so that the point is rejected. */
static const double UNPREDICTED_LOG_RATIO = 50;

/* log(predicted / measured) */
static double log_ratio_of(const model_system *system, const sample *item)
{
    double log_ratio = -sample_residual(system, item);
    return isnan(log_ratio) ? UNPREDICTED_LOG_RATIO : log_ratio;
}

static double skewed(const fit_loss *loss, double log_ratio)
{
    return loss->skew > 0 ? expm1(loss->skew * log_ratio) / loss->skew : log_ratio;
}

static double softened(const fit_loss *loss, double error)
{
    return sqrt(error * error + loss->softness * loss->softness);
}

static double samples_cost(const fit_loss *loss, const model_system *system, sample_span samples)
{
    double cost = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        double error = skewed(loss, log_ratio_of(system, item));
        cost += item->weight * (softened(loss, error) - loss->softness);
    }
    return cost;
}

/* How many prior widths a constant lies from its prior. */
static double prior_distance(const fit_problem *problem, const constant *which)
{
    double prior =
        which->parent == NO_CONSTANT ? which->prior : problem->constants[which->parent].coordinate;
    return (which->coordinate - prior) / which->prior_width;
}

static bool reads_constant(const fit_block *block, size_t index)
{
    for (size_t i = 0; i < block->binding_count; i++)
        if (block->bindings[i].constant == index)
            return true;
    return false;
}

/* The cost without the blocks that do not read that constant; for NO_CONSTANT, the whole cost. */
static double cost_around(const fit_problem *problem, size_t index)
{
    double cost = 0;
    for (const constant *which = problem->constants;
         which < problem->constants + problem->constant_count; which++)
        if (which->is_free)
            cost += problem->loss.prior_weight * pow(prior_distance(problem, which), 2) / 2;
    for (size_t i = 0; i < problem->block_count; i++) {
        if (index != NO_CONSTANT && !reads_constant(&problem->blocks[i], index))
            continue;
        model_system *system = block_derive(problem, &problem->blocks[i], NULL);
        cost += samples_cost(&problem->loss, system, problem->blocks[i].samples);
        model_system_close(system);
    }
    return cost;
}

double least_squares_cost(const fit_problem *problem)
{
    return cost_around(problem, NO_CONSTANT);
}

/* The cost's derivatives, by finite differences of `step`. */
typedef struct normal_equations {
    const fit_problem *problem;
    double step;
    gsl_matrix *hessian;
    double *gradient;
} normal_equations;

/* The derivatives of some samples' log ratios in one constant. */
typedef struct jacobian_column {
    size_t constant;
    double derivatives[CHUNK_SAMPLES];
} jacobian_column;

/* Some rows of the Jacobian, without the columns that are all zeros. */
typedef struct jacobian_chunk {
    sample_span samples;
    double log_ratios[CHUNK_SAMPLES];
    bool ends_segment[CHUNK_SAMPLES];
    jacobian_column *columns;
    size_t column_count;
} jacobian_chunk;

/* A segment is consecutive, rising sizes of one query for which one candidate is the fastest. Two
 * candidates with the same algorithm and protocol are told apart by their latency. */
static void predict_rows(jacobian_chunk *chunk, const model_system *system)
{
    model_prediction next = {.latency_s = NAN};
    for (size_t row = chunk->samples.count; row-- > 0;) {
        const sample *item = &chunk->samples.items[row];
        model_prediction prediction = sample_prediction(system, item);
        chunk->log_ratios[row] = log_ratio_of(system, item);
        chunk->ends_segment[row] = item->predict || prediction.algorithm != next.algorithm ||
                                   prediction.protocol != next.protocol ||
                                   prediction.latency_s != next.latency_s ||
                                   item[1].timing.query.bytes < item->timing.query.bytes ||
                                   !samples_share_curve(item, item + 1);
        next = prediction;
    }
}

static double derivative_at(const jacobian_chunk *chunk, const model_system *moved, size_t row,
                            double step)
{
    return (log_ratio_of(moved, &chunk->samples.items[row]) - chunk->log_ratios[row]) / step;
}

/* Fills a column of the Jacobian, and returns whether any of it is not zero. A constant that
 * changes neither end of a segment changes nothing between them, which saves most of a fit's
 * predictions. */
static bool fill_column(const jacobian_chunk *chunk, const model_system *moved, double step,
                        double *column)
{
    bool has_effect = false;
    for (size_t first = 0, last = 0; first < chunk->samples.count; first = ++last) {
        while (!chunk->ends_segment[last])
            last++;
        column[first] = derivative_at(chunk, moved, first, step);
        column[last] = last > first ? derivative_at(chunk, moved, last, step) : column[first];
        bool moves = column[first] != 0 || column[last] != 0;
        for (size_t row = first + 1; row < last; row++)
            column[row] = moves ? derivative_at(chunk, moved, row, step) : 0;
        has_effect |= moves;
    }
    return has_effect;
}

/* Iteratively reweighted least squares: a row's weight falls as its error grows. A row has few
 * derivatives that are not zero, so this beats a dense product. */
static void add_products(normal_equations *equations, const jacobian_chunk *chunk)
{
    const fit_loss *loss = &equations->problem->loss;
    double *derivatives = allocate(chunk->column_count, sizeof *derivatives);
    size_t *constants = allocate(chunk->column_count, sizeof *constants);
    for (size_t row = 0; row < chunk->samples.count; row++) {
        double error = skewed(loss, chunk->log_ratios[row]);
        double weight = chunk->samples.items[row].weight / softened(loss, error);
        size_t count = 0;
        for (size_t i = 0; i < chunk->column_count; i++) {
            derivatives[count] = chunk->columns[i].derivatives[row] * (1 + loss->skew * error);
            constants[count] = chunk->columns[i].constant;
            count += derivatives[count] != 0;
        }
        for (size_t i = 0; i < count; i++) {
            double *hessian_row = gsl_matrix_ptr(equations->hessian, constants[i], 0);
            double weighted = weight * derivatives[i];
            equations->gradient[constants[i]] += weighted * error;
            for (size_t j = 0; j < count; j++)
                hessian_row[constants[j]] += weighted * derivatives[j];
        }
    }
    free(constants);
    free(derivatives);
}

/* `system` is the block's, at the constants' present values. */
static void add_chunk(normal_equations *equations, const fit_block *block,
                      const model_system *system, sample_span samples)
{
    jacobian_column *columns = must_have(malloc((block->binding_count + 1) * sizeof *columns));
    jacobian_chunk chunk = {samples, .columns = columns};
    predict_rows(&chunk, system);
    for (size_t i = 0; i < block->binding_count; i++) {
        jacobian_column *column = &columns[chunk.column_count];
        column->constant = block->bindings[i].constant;
        const constant *which = &equations->problem->constants[column->constant];
        model_override stepped = {block->bindings[i].name, NULL,
                                  constant_value(which, which->coordinate + equations->step)};
        model_system *moved = NULL;
        if (which->is_free && model_system_derive(system, &stepped, 1, &moved, NULL) == MODEL_OK)
            chunk.column_count += fill_column(&chunk, moved, equations->step, column->derivatives);
        model_system_close(moved);
    }
    add_products(equations, &chunk);
    free(columns);
}

static void add_prior(normal_equations *equations, size_t index)
{
    const constant *which = &equations->problem->constants[index];
    double weight = equations->problem->loss.prior_weight / which->prior_width;
    double slope = weight * prior_distance(equations->problem, which);
    double curvature = weight / which->prior_width;
    equations->gradient[index] += slope;
    *gsl_matrix_ptr(equations->hessian, index, index) += curvature;
    if (which->parent == NO_CONSTANT)
        return;
    equations->gradient[which->parent] -= slope;
    *gsl_matrix_ptr(equations->hessian, which->parent, which->parent) += curvature;
    *gsl_matrix_ptr(equations->hessian, which->parent, index) -= curvature;
    *gsl_matrix_ptr(equations->hessian, index, which->parent) -= curvature;
}

/* The caller frees the Hessian and the gradient. */
static normal_equations normal_equations_of(const fit_problem *problem, double step)
{
    size_t count = problem->constant_count;
    normal_equations equations = {problem, step, must_have(gsl_matrix_calloc(count, count)),
                                  allocate(count, sizeof(double))};
    for (size_t i = 0; i < problem->block_count; i++) {
        const fit_block *block = &problem->blocks[i];
        model_system *system = block_derive(problem, block, NULL);
        for (size_t first = 0; first < block->samples.count; first += CHUNK_SAMPLES) {
            size_t rows = (size_t)fmin((double)(block->samples.count - first), CHUNK_SAMPLES);
            add_chunk(&equations, block, system, (sample_span){block->samples.items + first, rows});
        }
        model_system_close(system);
    }
    for (size_t i = 0; i < count; i++)
        if (problem->constants[i].is_free)
            add_prior(&equations, i);
    return equations;
}

gsl_matrix *least_squares_hessian(const fit_problem *problem)
{
    /* The step is downward, since an efficiency may be 1. */
    normal_equations equations = normal_equations_of(problem, -DIFFERENCE_STEP);
    free(equations.gradient);
    return equations.hessian;
}

/* GSL sees only the free constants. */
typedef struct solver {
    fit_problem *problem;
    size_t *free_constants;
    double difference_step;
} solver;

static void move_to(solver *self, const gsl_vector *point)
{
    for (size_t i = 0; i < point->size; i++)
        self->problem->constants[self->free_constants[i]].coordinate = gsl_vector_get(point, i);
}

/* Given J^T f and J^T J, GSL needs only the norm of the residuals f. So one stands for all. */
static int evaluate(const gsl_vector *point, void *context, gsl_vector *residuals)
{
    solver *self = context;
    move_to(self, point);
    gsl_vector_set_zero(residuals);
    gsl_vector_set(residuals, 0, sqrt(2 * fmax(least_squares_cost(self->problem), 0)));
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
    normal_equations equations = normal_equations_of(self->problem, self->difference_step);
    for (size_t i = 0; i < point->size; i++) {
        const double *row = gsl_matrix_ptr(equations.hessian, self->free_constants[i], 0);
        gsl_vector_set(gradient, i, equations.gradient[self->free_constants[i]]);
        for (size_t j = 0; j < point->size; j++)
            gsl_matrix_set(hessian, i, j, HESSIAN_SCALE * row[self->free_constants[j]]);
    }
    gsl_matrix_free(equations.hessian);
    free(equations.gradient);
    return GSL_SUCCESS;
}

/* One small gain may be a kink's doing, so it takes two in a row to stop. */
static void iterate(gsl_multilarge_nlinear_workspace *workspace, double tolerance)
{
    const double *norm = gsl_multilarge_nlinear_residual(workspace)->data;
    for (int done = 0, small_gains = 0; done < MAX_ITERATIONS && small_gains < 2; done++) {
        double before = *norm;
        if (gsl_multilarge_nlinear_iterate(workspace) != GSL_SUCCESS)
            break;
        small_gains = pow(before / *norm, 2) < 1 + tolerance ? small_gains + 1 : 0;
    }
}

void least_squares_solve(fit_problem *problem, double tolerance)
{
    size_t count = problem_free_count(problem);
    if (count == 0)
        return;
    solver self = {problem, allocate(count, sizeof(size_t)), DIFFERENCE_STEP};
    gsl_vector *start = must_have(gsl_vector_alloc(count));
    for (size_t i = 0, found = 0; found < count; i++) {
        self.free_constants[found] = i;
        gsl_vector_set(start, found, problem->constants[i].coordinate);
        found += problem->constants[i].is_free;
    }
    gsl_multilarge_nlinear_fdf function = {
        .f = evaluate, .df = differentiate, .n = count, .p = count, .params = &self};
    gsl_multilarge_nlinear_parameters settings = gsl_multilarge_nlinear_default_parameters();
    settings.scale = gsl_multilarge_nlinear_scale_levenberg;
    settings.solver = gsl_multilarge_nlinear_solver_mcholesky;
    gsl_multilarge_nlinear_workspace *workspace = must_have(
        gsl_multilarge_nlinear_alloc(gsl_multilarge_nlinear_trust, &settings, count, count));
    gsl_multilarge_nlinear_init(start, &function, workspace);
    iterate(workspace, tolerance);
    move_to(&self, gsl_multilarge_nlinear_position(workspace));
    gsl_multilarge_nlinear_free(workspace);
    gsl_vector_free(start);
    free(self.free_constants);
}

void least_squares_jump(fit_problem *problem)
{
    for (size_t index = 0; index < problem->constant_count; index++) {
        constant *which = &problem->constants[index];
        double cost = which->is_free ? cost_around(problem, index) : 0;
        for (size_t i = 0; which->is_free && i < COUNT_OF(JUMPS); i++) {
            which->coordinate += JUMPS[i];
            double jumped = cost_around(problem, index);
            if (jumped < cost - MIN_JUMP_GAIN)
                cost = jumped;
            else
                which->coordinate -= JUMPS[i];
        }
    }
}
