/* Bayesian linear regression in closed form, one observation at a time (a Kalman update). The
 * unknowns are the logarithms of factors by which parts of a prediction are wrong. */
#ifndef MODELS_POSTERIOR_H
#define MODELS_POSTERIOR_H

enum {
    MAX_UNKNOWNS = 8
};

/* A normal distribution. An unknown that is not used has no variance, and so stays at 0. */
typedef struct posterior {
    double mean[MAX_UNKNOWNS];
    double covariance[MAX_UNKNOWNS][MAX_UNKNOWNS];
} posterior;

/* Independent unknowns around 0, with these standard deviations times `scale`. */
static inline posterior posterior_from_prior(const double widths[MAX_UNKNOWNS], double scale)
{
    posterior prior = {.mean = {0}};
    for (int i = 0; i < MAX_UNKNOWNS; i++)
        prior.covariance[i][i] = widths[i] * widths[i] * scale * scale;
    return prior;
}

static inline double weighted_sum(const double weights[MAX_UNKNOWNS],
                                  const double values[MAX_UNKNOWNS])
{
    double sum = 0;
    for (int i = 0; i < MAX_UNKNOWNS; i++)
        sum += weights[i] * values[i];
    return sum;
}

/* The variance of the unknowns' sum with these weights. */
static inline double posterior_variance(const posterior *self, const double weights[MAX_UNKNOWNS])
{
    double variance = 0;
    for (int i = 0; i < MAX_UNKNOWNS; i++)
        variance += weights[i] * weighted_sum(weights, self->covariance[i]);
    return variance;
}

/* Learns that the unknowns' sum with these weights, plus noise, was `observed`. */
static inline void posterior_observe(posterior *self, const double weights[MAX_UNKNOWNS],
                                     double observed, double noise_variance)
{
    double shared[MAX_UNKNOWNS]; /* each unknown's covariance with the sum */
    for (int i = 0; i < MAX_UNKNOWNS; i++)
        shared[i] = weighted_sum(weights, self->covariance[i]);
    double variance = weighted_sum(weights, shared) + noise_variance;
    double surprise = observed - weighted_sum(weights, self->mean);
    for (int i = 0; i < MAX_UNKNOWNS; i++) {
        self->mean[i] += shared[i] * surprise / variance;
        for (int j = 0; j < MAX_UNKNOWNS; j++)
            self->covariance[i][j] -= shared[i] * shared[j] / variance;
    }
}

#endif
