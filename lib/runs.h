/* A user's own measured runs, kept as their residuals, and what they imply for another run. */
#ifndef LIB_RUNS_H
#define LIB_RUNS_H

#include "models/posterior.h"
#include "models/transformer/architecture.h"

#include <flitwise/model.h>

/* What two runs may have in common, which makes their residuals alike. */
typedef struct run_context {
    char system[128];
    int layers;
    int hidden;
    int experts;
    int software;  /* the engine or the framework */
    int precision; /* of the weights or the GEMMs */
} run_context;

typedef enum run_measure {
    MEASURE_TPOT,
    MEASURE_TTFT,
    MEASURE_STEP
} run_measure;

typedef struct run_residual {
    run_measure measure;
    run_context context;
    double residual; /* ln(measured / predicted) */
    int gpus;
    bool has_separate_pools;
    double slopes[MAX_UNKNOWNS]; /* of a step's logarithm, in that of each of its causes */
    double layout_variance;      /* of its residual, beyond what those causes explain */
} run_residual;

struct model_runs {
    run_residual *residuals;
    size_t count;
    size_t capacity;
};

typedef struct run_estimate {
    double residual;    /* the mean over the runs that are most alike */
    double correlation; /* of theirs with this run's; 0 if there are none */
    int most_gpus[2];   /* by has_separate_pools, among runs of this very context; else 0 */
    size_t count;       /* of the runs that are most alike */
} run_estimate;

run_context run_context_of(const model_system *system, const architecture *model, int software,
                           int precision);

/* The assumed share of a residual that carries over. Most of it comes from the software's release
 * and settings, which act differently on each system and each model. */
double run_correlation(const run_context *one, const run_context *other);

model_status runs_add(model_runs *runs, const run_residual *run, model_error *error);

/* `runs` may be NULL. */
run_estimate runs_estimate(const model_runs *runs, run_measure measure, const run_context *context);

#endif
