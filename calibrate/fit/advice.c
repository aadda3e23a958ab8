#include "fit/advice.h"

#include "fit/least_squares.h"
#include "measure/support/allocate.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

/* A sweep from 1 KiB to 1 GiB, in steps of four. */
enum {
    SWEEP_SIZES = 11,
    FIRST_SIZE_BYTES = 1 << 10
};

/* Overwrites the matrix. */
static double log_determinant(gsl_matrix *matrix)
{
    gsl_linalg_cholesky_decomp1(matrix);
    double sum = 0;
    for (size_t i = 0; i < matrix->size1; i++)
        sum += 2 * log(gsl_matrix_get(matrix, i, i));
    return sum;
}

/* The log determinant of the information matrix, had `count` sizes of the sweep been measured too
 * and come out as predicted. NaN if the system cannot run the sweep. */
static double log_determinant_after(const fit_problem *problem, const normal_equations *information,
                                    model_query sweep, size_t count)
{
    fit_block block = *problem->blocks;
    model_system *system = block_derive(problem, &block, NULL);
    sample samples[SWEEP_SIZES];
    for (size_t i = 0; i < SWEEP_SIZES; i++) {
        sweep.bytes = (int64_t)FIRST_SIZE_BYTES << 2 * i;
        samples[i] = (sample){.timing.query = sweep, .weight = block.samples.items->weight};
        samples[i].timing.time_s = sample_time_s(system, &samples[i]);
    }
    model_system_close(system);
    if (count > 0 && isnan(samples->timing.time_s))
        return NAN;
    block.samples = (sample_span){samples, count};
    fit_problem imagined = *problem;
    imagined.blocks = &block;
    imagined.loss.prior_weight = 0; /* `information` has the priors already */
    normal_equations added = normal_equations_create(&imagined, true);
    normal_equations_fill(&added, &imagined, -DIFFERENCE_STEP);
    gsl_matrix_add(added.hessian, information->hessian);
    double result = log_determinant(added.hessian);
    normal_equations_free(&added);
    return result;
}

static bool was_swept(sample_span samples, model_query sweep)
{
    size_t count = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++)
        count += item->timing.query.op == sweep.op && item->timing.query.ranks == sweep.ranks &&
                 item->nodes == sweep.nodes;
    return count >= SWEEP_SIZES;
}

model_query advise_sweep(const fit_problem *problem, const normal_equations *information)
{
    static const model_op ops[] = {MODEL_ALL_REDUCE, MODEL_ALL_GATHER, MODEL_ALLTOALL,
                                   MODEL_SENDRECV};
    sample_span samples = problem->blocks->samples;
    double per_node = parameter_named(problem->blocks->system, "per_node").value;
    int most_nodes = 1;
    for (size_t i = 0; i < samples.count; i++)
        most_nodes = samples.items[i].nodes > most_nodes ? samples.items[i].nodes : most_nodes;
    const int node_counts[] = {1, 2, 4 * most_nodes};

    model_query best = MODEL_QUERY_INIT;
    double most_information = log_determinant_after(problem, information, best, 0);
    for (size_t i = 0; i < COUNT_OF(ops) * COUNT_OF(node_counts); i++) {
        int nodes = node_counts[i / COUNT_OF(ops)];
        int ranks = (int)fmin(nodes * per_node, MODEL_MAX_RANKS);
        model_query sweep = {sizeof sweep, ops[i % COUNT_OF(ops)], ranks, .nodes = nodes};
        if (was_swept(samples, sweep))
            continue;
        double after = log_determinant_after(problem, information, sweep, SWEEP_SIZES);
        if (after > most_information) {
            most_information = after;
            best = sweep;
        }
    }
    return best;
}
