#include "fit/information.h"

#include "measure/support/allocate.h"
#include "models/collective/operation.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>

enum {
    TRIAL_SIZES = 12, /* from 8 B, in steps of eight */
    SWEEP_SIZES = 11  /* from 1 KiB to 1 GiB, in steps of four */
};

/* As if a constant set a third of one timing, or a seventh of five. */
static const double MIN_SQUARED_SENSITIVITY = 0.1;

gsl_matrix *information_of(const fit_problem *problem, sample_span samples, fit_loss loss)
{
    fit_problem trial = trial_of(problem);
    trial.blocks->samples = samples;
    trial.loss = loss;
    for (size_t i = 0; i < trial.constant_count; i++)
        trial.constants[i].is_free = true;
    gsl_matrix *information = least_squares_hessian(&trial);
    trial_free(&trial);
    return information;
}

/* Locks a constant if the sum over some samples of (d log time / d log constant)^2 lies strictly
 * between `above` and `below`. */
typedef struct lock_rule {
    double above;
    double below;
    bool spares_faults;
} lock_rule;

static void lock_if(fit_problem *problem, sample_span samples, lock_rule rule)
{
    /* With so soft a loss, and weights to match, the residuals do not change the rows' weights. */
    const fit_loss soft = {.softness = 1e4};
    for (size_t i = 0; i < samples.count; i++)
        samples.items[i].weight = soft.softness;
    gsl_matrix *information = information_of(problem, samples, soft);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        double sum = gsl_matrix_get(information, i, i);
        if (sum > rule.above && sum < rule.below && !(rule.spares_faults && which->is_fault)) {
            constant_hold(which);
            which->is_locked = true;
            which->is_fault = false;
        }
    }
    gsl_matrix_free(information);
}

/* They are found by trying every operation and size, on two ranks and on a full node. */
void lock_constants_of_one_node(fit_problem *problem)
{
    sample_span samples = problem->blocks->samples;
    for (size_t i = 0; i < samples.count; i++)
        if (!samples.items[i].crosses_network)
            return;
    size_t count = (size_t)OP_COUNT * TRIAL_SIZES * 2;
    sample *trials = allocate(count, sizeof *trials);
    int per_node = (int)parameter_named(problem->blocks->system, "per_node").value;
    for (size_t i = 0; i < count; i++) {
        model_query query = {sizeof query, (model_op)(i / 2 / TRIAL_SIZES), i % 2 ? per_node : 2,
                             .bytes = INT64_C(8) << 3 * (i / 2 % TRIAL_SIZES), .nodes = 1};
        trials[i] = (sample){.timing = {.query = query, .time_s = 1}};
    }
    lock_if(problem, (sample_span){trials, count}, (lock_rule){.above = 0, .below = INFINITY});
    free(trials);
}

/* One that no timing depends on stays free, since its algorithm may yet become the cheapest. */
void lock_faint_constants(fit_problem *problem)
{
    lock_if(problem, problem->blocks->samples,
            (lock_rule){.above = 0, .below = MIN_SQUARED_SENSITIVITY, .spares_faults = true});
}

void lock_untested_bandwidth(fit_problem *problem)
{
    /* The faults count, since a very slow link reaches its bandwidth at small sizes. */
    for (size_t i = 0; i < problem->constant_count; i++)
        problem->constants[i].is_free = problem->constants[i].is_fault;
    model_system *with_faults = must_have(block_derive(problem, problem->blocks, NULL));
    sample_span samples = problem->blocks->samples;
    bool is_tested = false;
    for (size_t i = 0; i < samples.count && !is_tested; i++)
        is_tested = sample_shows_bandwidth(with_faults, &samples.items[i]);
    model_system_close(with_faults);
    if (is_tested)
        return;
    sample_span largest = samples_copy(samples);
    for (size_t i = 0; i < largest.count; i++)
        largest.items[i].timing.query.bytes = MODEL_MAX_BYTES;
    lock_if(problem, largest, (lock_rule){.above = MIN_SQUARED_SENSITIVITY, .below = INFINITY});
    free(largest.items);
}

/* The log determinant of the information, had `count` sizes of the sweep been measured too and come
 * out as predicted. NaN if the system cannot run the sweep. */
static double log_determinant_after(const fit_problem *problem, const gsl_matrix *information,
                                    model_query sweep, size_t count)
{
    model_system *system = block_derive(problem, problem->blocks, NULL);
    sample samples[SWEEP_SIZES];
    for (size_t i = 0; i < SWEEP_SIZES; i++) {
        sweep.bytes = INT64_C(1024) << 2 * i;
        samples[i] =
            (sample){.timing.query = sweep, .weight = problem->blocks->samples.items->weight};
        samples[i].timing.time_s = sample_time_s(system, &samples[i]);
    }
    model_system_close(system);
    if (count > 0 && isnan(samples->timing.time_s))
        return NAN;
    fit_loss without_priors = {.softness = problem->loss.softness}; /* `information` has them */
    gsl_matrix *total = information_of(problem, (sample_span){samples, count}, without_priors);
    gsl_matrix_add(total, information);
    gsl_linalg_cholesky_decomp1(total);
    double sum = 0;
    for (size_t i = 0; i < total->size1; i++)
        sum += 2 * log(gsl_matrix_get(total, i, i));
    gsl_matrix_free(total);
    return sum;
}

static bool was_swept(sample_span samples, model_query sweep)
{
    size_t count = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++)
        count += item->timing.query.op == sweep.op && item->timing.query.ranks == sweep.ranks &&
                 item->nodes == sweep.nodes;
    return count >= SWEEP_SIZES;
}

model_query advise_sweep(const fit_problem *problem, const gsl_matrix *information)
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
