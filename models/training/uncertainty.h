/* How far to trust a step. Its error is the sum of each cause's share of the step times that
 * cause's own error, which all layouts of a job have in common, and of noise, which they do not. */
#ifndef MODELS_TRAINING_UNCERTAINTY_H
#define MODELS_TRAINING_UNCERTAINTY_H

#include "job.h"

/* The causes' errors before any step of the user's has been measured. */
posterior prior_errors(const training_job *job);

/* The variance of ln(measured / predicted) that is peculiar to a layout with this step. */
double layout_variance(const training_job *job, const model_step *step);

/* Sets the step's interval, expected error, evidence and corrections, from its times. */
void step_uncertainty(const training_job *job, model_step *step);

/* Whether `step` has at least one chance in five of really being quicker than `best`. */
bool steps_tie(const training_job *job, const model_step *best, const model_step *step);

#endif
