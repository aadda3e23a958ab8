/* Adding a measured step to a set of runs. */
#include "corrections.h"
#include "error.h"
#include "evaluate.h"
#include "job.h"
#include "models/training/uncertainty.h"

#include <math.h>

enum {
    TANGENTS = 2,
    ROUNDS = 10
};

/* The step of the finite differences, in the logarithm of a cause. */
static const double DIFFERENCE = 0.02;

/* No published step is five times as slow as predicted, so one this slow has the wrong unit. */
static const double MAX_SLOWDOWN = 50;

/* The logarithm of the step with these errors; NaN if the system cannot run it. */
static double log_step(training_job *job, const posterior *errors, const model_layout *layout)
{
    model_step step;
    job_correct(job, errors);
    return predict_given(job, layout, &step, NULL) == MODEL_OK ? log(step.step_s) : NAN;
}

/* Overlap bends a step's dependence on its causes. So the tangent is taken again where this step
 * alone would put them. Later rounds keep its slopes, and move it until it meets the step. The
 * residual is that of the tangent at no correction. */
static void linearise(training_job *job, const model_layout *layout, double step_s,
                      run_residual *run)
{
    posterior errors = prior_errors(job);
    double gain = 1;
    double last_move = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double here = log_step(job, &errors, layout);
        for (int cause = 0; cause < CAUSES && round < TANGENTS; cause++) {
            posterior moved = errors;
            moved.mean[cause] += DIFFERENCE;
            run->slopes[cause] = (log_step(job, &moved, layout) - here) / DIFFERENCE;
        }
        double move = log(step_s) - here + weighted_sum(run->slopes, errors.mean) - run->residual;
        if (round >= TANGENTS && move * last_move < 0) /* it overshot */
            gain /= 2;
        run->residual += gain * move;
        last_move = move;
        errors = prior_errors(job);
        observe_step(&errors, run, 1);
    }
}

static model_status check_possible(const model_step *predicted, double step_s, model_error *error)
{
    if (!(step_s > 0) || isinf(step_s))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a measured step must be a time above 0");
    double peak_s = predicted->step_s * predicted->mfu;
    if (step_s < peak_s)
        return FAIL(
            error, MODEL_ERROR_ARGUMENT,
            "a step of %.3g s is impossibly quick: its arithmetic alone takes %.3g s at the "
            "accelerators' peak; check the batch, the GPUs and the precision",
            step_s, peak_s);
    if (step_s > MAX_SLOWDOWN * predicted->step_s)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a step of %.4g s is over %.0f times the %.3g s predicted; is it in seconds?",
                    step_s, MAX_SLOWDOWN, predicted->step_s);
    return MODEL_OK;
}

model_status model_runs_add_step(model_runs *runs, const model_system *system,
                                 const model_transformer *transformer, const model_job *job,
                                 const model_layout *layout, double step_s, model_error *error)
{
    if (!runs)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "the runs must come from model_runs_create()");
    training_job checked;
    model_status status = job_import(system, transformer, job, &checked, error);
    if (status != MODEL_OK)
        return status;
    posterior prior = prior_errors(&checked);
    job_correct(&checked, &prior); /* whatever the job's own `measured` says */
    model_step predicted;
    status = predict_given(&checked, layout, &predicted, error);
    if (status == MODEL_OK)
        status = check_possible(&predicted, step_s, error);
    if (status != MODEL_OK)
        return status;
    run_residual run = {.measure = MEASURE_STEP,
                        .context = job_context(&checked),
                        .layout_variance = layout_variance(&checked, &predicted)};
    linearise(&checked, layout, step_s, &run);
    return runs_add(runs, &run, error);
}
