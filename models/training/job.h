/* A checked training job on a system: everything that is the same for all of its layouts. */
#ifndef MODELS_TRAINING_JOB_H
#define MODELS_TRAINING_JOB_H

#include "models/collective/description.h"
#include "models/posterior.h"
#include "models/transformer/roofline.h"

enum {
    DIMENSIONS = 5 /* tp, cp, ep, dp and pp */
};

/* What a step's time is spent on: each dimension's traffic, and these. */
enum {
    CAUSE_COMPUTE = DIMENSIONS,
    CAUSE_HOST,
    CAUSES
};

/* What a way of scaling FP8 or FP4 values costs, in bytes for each value. */
typedef struct scaling_recipe {
    double value_bytes;  /* of a GEMM's input, as it is saved, with its share of the scales */
    double cast_bytes;   /* the memory traffic of casting it, by rows and by columns */
    double weight_bytes; /* of a weight in a data-parallel all-gather */
} scaling_recipe;

typedef struct training_job {
    model_job settings;                       /* the caller's, with the defaults filled in */
    model_dimension order[DIMENSIONS];        /* innermost first */
    char order_text[sizeof "tp-cp-ep-dp-pp"]; /* `settings.order` points here */
    const architecture *model;
    const model_system *system;
    model_status (*predict)(const model_system *, const model_query *, model_prediction *);
    const accelerator_description *accelerator;
    const framework_description *framework;
    int per_node;   /* accelerators in a node */
    int per_domain; /* accelerators in the largest scale-up (NVLink) domain */
    bool on_torus;

    /* job_prepare() works these out from the members above. */
    double flops_per_token; /* forward and backward, with nothing recomputed */
    bool overlaps;
    bool is_fp8; /* the layers' GEMMs are in FP8 or narrower */
    scaling_recipe recipe;
    int gradient_bytes; /* of each gradient, in the buffer that sums the micro-batches */

    posterior errors;           /* of each cause: ln(its real time / its time in the stock model) */
    double corrections[CAUSES]; /* exp() of their means, which multiply those times */
    model_evidence evidence;
    kernel_rates rates; /* of the slowest accelerator, for which the others wait */
    double launch_s;    /* the host's time to launch a kernel that no partial graph holds */
} training_job;

void job_prepare(training_job *job);

/* Returns 0 if the accelerator lacks the job's precision. */
double peak_flops_per_s(const training_job *job);

/* Sets the job's errors, and the corrections and the rates that follow from them. */
void job_correct(training_job *job, const posterior *errors);

/* The causes' errors before any step of the user's has been measured. */
posterior prior_errors(const training_job *job);

/* The variance of ln(measured / predicted) that is peculiar to a layout with this step. */
double layout_variance(const training_job *job, const model_step *step);

/* Sets the step's interval, expected error, evidence and corrections, from its times. */
void step_uncertainty(const training_job *job, model_step *step);

/* Whether `step` has at least one chance in five of really being quicker than `best`. */
bool steps_tie(const training_job *job, const model_step *best, const model_step *step);

static inline bool is_fsdp(model_zero zero)
{
    return zero == MODEL_ZERO_GRADIENTS || zero == MODEL_ZERO_FULL;
}

/* The ZeRO stage whose traffic and memory the layout has. In a pipeline, some frameworks' FSDP
 * keeps a stage's weights and gradients whole for the step, as a distributed optimiser does. */
static inline model_zero zero_in_effect(const training_job *job, const model_layout *layout)
{
    bool stays_whole = is_fsdp(layout->zero) && layout->pp > 1 && !job->framework->reshards_stages;
    return stays_whole ? MODEL_ZERO_OPTIMIZER : layout->zero;
}

static inline bool reduces_in_16_bits(const training_job *job, const model_layout *layout)
{
    bool is_zero_3 = zero_in_effect(job, layout) == MODEL_ZERO_FULL;
    return (is_zero_3 && !job->settings.gradients) || job->gradient_bytes == 2;
}

static inline int micro_batch_count(const training_job *job, const model_layout *layout)
{
    return job->settings.global_batch / layout->dp / layout->micro_batch;
}

#endif
