#include "corrections.h"

#include "models/training/uncertainty.h"
#include "system.h"

/* How much the logarithm of a step varies from run to run. */
static const double REPEAT_DEVIATION = 0.01;

/* The least correlation of runs with one system, model and framework. */
static const double OWN_CORRELATION = 0.85;

run_context job_context(const training_job *job)
{
    return run_context_of(job->system, job->model, (int)job->settings.framework,
                          (int)job->settings.precision);
}

/* Several steps of a job never agree exactly with any one correction, so each is trusted less. */
void observe_step(posterior *errors, const run_residual *run, size_t count)
{
    double disagreement = run->layout_variance * (1 - 1.0 / (double)count);
    posterior_observe(errors, run->slopes, run->residual,
                      REPEAT_DEVIATION * REPEAT_DEVIATION + disagreement);
}

/* A job's errors are `correlation` times another job's, plus what that leaves of the prior. */
static void carry_over(posterior *errors, const posterior *prior, double correlation)
{
    double shared = correlation * correlation;
    for (int i = 0; i < CAUSES; i++) {
        errors->mean[i] *= correlation;
        for (int j = 0; j < CAUSES; j++)
            errors->covariance[i][j] =
                shared * errors->covariance[i][j] + (1 - shared) * prior->covariance[i][j];
    }
}

static model_evidence stock_evidence(const training_job *job)
{
    const provenance *efficiency =
        draft_provenance(&job->system->state, SECTION_ACCELERATOR, "training.matmul_efficiency");
    return efficiency->standing == MODEL_STANDING_TUNED ? MODEL_EVIDENCE_EXTRAPOLATED
                                                        : MODEL_EVIDENCE_SPECIFICATION;
}

void job_apply_measured(training_job *job)
{
    const model_runs *runs = job->settings.measured;
    posterior errors = prior_errors(job);
    job->evidence = stock_evidence(job);
    if (runs) {
        run_context context = job_context(job);
        run_estimate nearest = runs_estimate(runs, MEASURE_STEP, &context);
        posterior prior = errors;
        for (const run_residual *run = runs->residuals; run < runs->residuals + runs->count; run++)
            if (run->measure == MEASURE_STEP &&
                run_correlation(&context, &run->context) == nearest.correlation)
                observe_step(&errors, run, nearest.count);
        carry_over(&errors, &prior, nearest.correlation);
        if (nearest.correlation > OWN_CORRELATION)
            job->evidence = MODEL_EVIDENCE_MEASURED;
    }
    job_correct(job, &errors);
}
