/* How far to trust a step. Its error is the sum of each cause's share of the step times that
 * cause's own error, which all layouts of a job have in common, and of noise, which they do not. */
#include "job.h"

/* Of a normal distribution: its standard deviation over its mean absolute value, and its 90th and
 * 80th percentiles in standard deviations. */
static const double DEVIATION_PER_ERROR = 1.2533;
static const double PERCENTILE_90 = 1.2816;
static const double PERCENTILE_80 = 0.8416;

/* These are standard deviations, as multiples of the accelerator's. Published sweeps err several
 * times as much in traffic and in the host as in compute. The widths here are closer together, so
 * that a measured step of mostly compute corrects mostly compute. */
static const double WIDTHS[MAX_UNKNOWNS] = {
    [MODEL_DIMENSION_TP] = 1.5, [MODEL_DIMENSION_CP] = 1.5, [MODEL_DIMENSION_EP] = 1.5,
    [MODEL_DIMENSION_DP] = 1.5, [MODEL_DIMENSION_PP] = 1.5, [CAUSE_COMPUTE] = 1,
    [CAUSE_HOST] = 2,
};
static const double COMPUTE_NOISE = 0.2; /* of a layout that only computes */
static const double WAITING_NOISE = 1;   /* and more for the share that is traffic or the host */
static const double TWIN_NOISE = 0.2;    /* between two layouts whose shares are the same */

static double accelerator_deviation(const training_job *job)
{
    const training_description *tuned = &job->accelerator->training;
    return DEVIATION_PER_ERROR * (job->model->experts ? tuned->expert_error : tuned->dense_error);
}

/* The bubble is other ranks' time, so it is taken to have the same causes as the rest. */
static void find_shares(const model_step *step, double shares[MAX_UNKNOWNS])
{
    double busy_s = step->step_s - step->bubble_s;
    for (int dimension = 0; dimension < DIMENSIONS; dimension++)
        shares[dimension] = step->exposed_s[dimension] / busy_s;
    shares[CAUSE_COMPUTE] = (step->compute_s - step->host_s) / busy_s;
    shares[CAUSE_HOST] = step->host_s / busy_s;
}

posterior prior_errors(const training_job *job)
{
    return posterior_from_prior(WIDTHS, accelerator_deviation(job));
}

double layout_variance(const training_job *job, const model_step *step)
{
    double shares[MAX_UNKNOWNS] = {0};
    find_shares(step, shares);
    double noise = COMPUTE_NOISE + WAITING_NOISE * (1 - shares[CAUSE_COMPUTE]);
    return pow(accelerator_deviation(job) * noise, 2);
}

void step_uncertainty(const training_job *job, model_step *step)
{
    double shares[MAX_UNKNOWNS] = {0};
    find_shares(step, shares);
    double deviation = sqrt(posterior_variance(&job->errors, shares) + layout_variance(job, step));
    double reach = exp(PERCENTILE_90 * deviation);
    step->expected_error = deviation / DEVIATION_PER_ERROR;
    step->low_step_s = fmax(step->step_s / reach, step->step_s * fmin(step->mfu, 1)); /* the peak */
    step->high_step_s = step->step_s * reach;
    step->evidence = job->evidence;
    step->compute_correction = job->corrections[CAUSE_COMPUTE];
    step->host_correction = job->corrections[CAUSE_HOST];
    for (int dimension = 0; dimension < DIMENSIONS; dimension++)
        step->traffic_correction[dimension] = job->corrections[dimension];
}

bool steps_tie(const training_job *job, const model_step *best, const model_step *step)
{
    double shares[MAX_UNKNOWNS] = {0};
    double differences[MAX_UNKNOWNS] = {0};
    find_shares(best, shares);
    find_shares(step, differences);
    for (int cause = 0; cause < CAUSES; cause++)
        differences[cause] -= shares[cause];
    double noise = TWIN_NOISE * accelerator_deviation(job);
    double deviation = sqrt(posterior_variance(&job->errors, differences) + noise * noise);
    return log(step->step_s / best->step_s) <= PERCENTILE_80 * deviation;
}
