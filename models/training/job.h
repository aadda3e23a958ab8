/* A checked job on a system: all that no layout changes. */
#ifndef MODELS_TRAINING_JOB_H
#define MODELS_TRAINING_JOB_H

#include "kernels.h"
#include "transformer.h"

enum {
    DIMENSIONS = MODEL_DIMENSION_PP + 1
};

typedef struct training_job {
    model_job asked; /* with its defaults filled in */
    model_dimension order[DIMENSIONS];
    const architecture *model;
    double flops_per_token;

    const model_system *system;
    model_status (*predict)(const model_system *, const model_query *, model_prediction *);
    const accelerator_description *accelerator;
    kernel_rates rates;
    int per_node;
    int per_domain; /* of the outermost scale-up tier */
    bool on_torus;
} training_job;

static inline bool job_overlaps(const training_job *job)
{
    return job->asked.overlap == MODEL_TOGGLE_ON;
}

static inline bool job_is_fp8(const training_job *job)
{
    return job->asked.precision == MODEL_PRECISION_FP8;
}

static inline int micro_batch_count(const training_job *job, const model_layout *layout)
{
    return job->asked.global_batch / layout->dp / layout->micro_batch;
}

#endif
