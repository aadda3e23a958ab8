#include "fit/objective.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>

/* Rows of the Jacobian that are held at once. */
enum {
    CHUNK_SAMPLES = 2000
};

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

static double sample_cost(const fit_loss *loss, const model_system *system, const sample *item)
{
    return item->weight *
           (softened(loss, skewed(loss, log_ratio_of(system, item))) - loss->softness);
}

double samples_cost(const fit_loss *loss, const model_system *system, sample_span samples)
{
    double cost = 0;
    for (size_t i = 0; i < samples.count; i++)
        cost += sample_cost(loss, system, &samples.items[i]);
    return cost;
}

static double prior_cost(const fit_problem *problem, size_t index)
{
    double distance =
        problem->constants[index].is_free ? problem_prior_distance(problem, index) : 0;
    return problem->loss.prior_weight * distance * distance / 2;
}

double priors_cost(const fit_problem *problem)
{
    double cost = 0;
    for (size_t i = 0; i < problem->constant_count; i++)
        cost += prior_cost(problem, i);
    return cost;
}

size_t objective_residual_count(const fit_problem *problem)
{
    size_t count = problem->constant_count;
    for (size_t i = 0; i < problem->block_count; i++)
        count += problem->blocks[i].samples.count;
    return count;
}

void objective_residuals(const fit_problem *problem, double *residuals)
{
    for (size_t i = 0; i < problem->block_count; i++) {
        sample_span samples = problem->blocks[i].samples;
        model_system *system = block_derive(problem, &problem->blocks[i], NULL);
        for (size_t row = 0; row < samples.count; row++)
            *residuals++ =
                sqrt(2 * fmax(sample_cost(&problem->loss, system, &samples.items[row]), 0));
        model_system_close(system);
    }
    for (size_t i = 0; i < problem->constant_count; i++)
        *residuals++ = sqrt(2 * prior_cost(problem, i));
}

normal_equations normal_equations_create(const fit_problem *problem, bool all)
{
    normal_equations equations = {.constants = allocate(problem->constant_count, sizeof(size_t))};
    for (size_t i = 0; i < problem->constant_count; i++)
        if (all || problem->constants[i].is_free)
            equations.constants[equations.count++] = i;
    equations.hessian = must_have(gsl_matrix_calloc(equations.count, equations.count));
    equations.gradient = must_have(gsl_vector_calloc(equations.count));
    return equations;
}

void normal_equations_free(normal_equations *equations)
{
    free(equations->constants);
    gsl_matrix_free(equations->hessian);
    gsl_vector_free(equations->gradient);
}

/* equations->count if the constant is not among them. */
static size_t position_of(const normal_equations *equations, size_t index)
{
    size_t position = 0;
    while (position < equations->count && equations->constants[position] != index)
        position++;
    return position;
}

/* Some rows of the Jacobian, without the columns that are all zeros. */
typedef struct jacobian_chunk {
    const model_system *system;
    sample_span samples;
    double log_ratios[CHUNK_SAMPLES]; /* log(predicted / measured) */
    double scales[CHUNK_SAMPLES];     /* the root of each row's weight in J^T J */
    double residuals[CHUNK_SAMPLES];  /* each row's error, times the root of its weight */
    bool ends_segment[CHUNK_SAMPLES]; /* see find_segments() */
    double (*columns)[CHUNK_SAMPLES];
    size_t *positions; /* of each column in the equations */
    size_t column_count;
} jacobian_chunk;

/* Iteratively reweighted least squares: a row's weight falls as its error grows. */
static void weigh_rows(jacobian_chunk *chunk, const fit_loss *loss)
{
    for (size_t row = 0; row < chunk->samples.count; row++) {
        const sample *item = &chunk->samples.items[row];
        chunk->log_ratios[row] = log_ratio_of(chunk->system, item);
        double error = skewed(loss, chunk->log_ratios[row]);
        double root_weight = sqrt(item->weight / softened(loss, error));
        chunk->scales[row] = root_weight * (1 + loss->skew * error);
        chunk->residuals[row] = root_weight * error;
    }
}

/* A segment is consecutive, rising sizes of one query for which one candidate is the fastest. Two
 * candidates with the same algorithm and protocol are told apart by their latency. */
static void find_segments(jacobian_chunk *chunk)
{
    model_prediction next = {.latency_s = NAN};
    for (size_t row = chunk->samples.count; row-- > 0;) {
        const sample *item = &chunk->samples.items[row];
        model_prediction prediction = sample_prediction(chunk->system, item);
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
    return chunk->scales[row] *
           (log_ratio_of(moved, &chunk->samples.items[row]) - chunk->log_ratios[row]) / step;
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

static void add_column(jacobian_chunk *chunk, model_override stepped, double step, size_t position)
{
    model_system *moved = NULL;
    if (model_system_derive(chunk->system, &stepped, 1, &moved, NULL) == MODEL_OK &&
        fill_column(chunk, moved, step, chunk->columns[chunk->column_count]))
        chunk->positions[chunk->column_count++] = position;
    model_system_close(moved);
}

/* A row has few derivatives that are not zero, so this beats a dense product. */
static void add_products(normal_equations *equations, const jacobian_chunk *chunk)
{
    double *derivatives = allocate(chunk->column_count + 1, sizeof *derivatives);
    size_t *positions = allocate(chunk->column_count + 1, sizeof *positions);
    for (size_t row = 0; row < chunk->samples.count; row++) {
        size_t count = 0;
        for (size_t i = 0; i < chunk->column_count; i++) {
            derivatives[count] = chunk->columns[i][row];
            positions[count] = chunk->positions[i];
            count += derivatives[count] != 0;
        }
        for (size_t i = 0; i < count; i++) {
            double *hessian_row = gsl_matrix_ptr(equations->hessian, positions[i], 0);
            equations->gradient->data[positions[i]] += derivatives[i] * chunk->residuals[row];
            for (size_t j = 0; j < count; j++)
                hessian_row[positions[j]] += derivatives[i] * derivatives[j];
        }
    }
    free(positions);
    free(derivatives);
}

static void add_chunk(normal_equations *equations, const fit_problem *problem,
                      const fit_block *block, jacobian_chunk *chunk, double step)
{
    weigh_rows(chunk, &problem->loss);
    find_segments(chunk);
    chunk->column_count = 0;
    for (size_t i = 0; i < block->binding_count; i++) {
        const binding *bound = &block->bindings[i];
        const constant *which = &problem->constants[bound->constant];
        model_override stepped = {bound->name, NULL,
                                  constant_value(which, which->coordinate + step)};
        size_t position = position_of(equations, bound->constant);
        if (position < equations->count)
            add_column(chunk, stepped, step, position);
    }
    add_products(equations, chunk);
}

static void add_block(normal_equations *equations, const fit_problem *problem,
                      const fit_block *block, double step)
{
    model_system *system = block_derive(problem, block, NULL);
    jacobian_chunk *chunk = must_have(malloc(sizeof *chunk));
    chunk->system = system;
    chunk->columns = must_have(malloc((block->binding_count + 1) * sizeof *chunk->columns));
    chunk->positions = allocate(block->binding_count + 1, sizeof(size_t));
    for (size_t first = 0; first < block->samples.count; first += CHUNK_SAMPLES) {
        size_t left = block->samples.count - first;
        chunk->samples = (sample_span){block->samples.items + first,
                                       left < CHUNK_SAMPLES ? left : CHUNK_SAMPLES};
        add_chunk(equations, problem, block, chunk, step);
    }
    free(chunk->positions);
    free(chunk->columns);
    free(chunk);
    model_system_close(system);
}

static void add_prior(normal_equations *equations, const fit_problem *problem, size_t position)
{
    size_t index = equations->constants[position];
    const constant *which = &problem->constants[index];
    double weight = problem->loss.prior_weight / which->prior_width;
    double derivative = weight * problem_prior_distance(problem, index);
    double hessian = weight / which->prior_width;
    *gsl_vector_ptr(equations->gradient, position) += derivative;
    *gsl_matrix_ptr(equations->hessian, position, position) += hessian;
    size_t parent = position_of(equations, which->parent);
    if (parent == equations->count)
        return;
    *gsl_vector_ptr(equations->gradient, parent) -= derivative;
    *gsl_matrix_ptr(equations->hessian, parent, parent) += hessian;
    *gsl_matrix_ptr(equations->hessian, parent, position) -= hessian;
    *gsl_matrix_ptr(equations->hessian, position, parent) -= hessian;
}

void normal_equations_fill(normal_equations *equations, const fit_problem *problem, double step)
{
    gsl_matrix_set_zero(equations->hessian);
    gsl_vector_set_zero(equations->gradient);
    for (size_t i = 0; i < problem->block_count; i++)
        add_block(equations, problem, &problem->blocks[i], step);
    for (size_t position = 0; position < equations->count; position++)
        add_prior(equations, problem, position);
}
