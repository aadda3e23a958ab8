#include "runs.h"

#include "error.h"
#include "models/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RESIDUALS = 20000
};

model_runs *model_runs_create(void)
{
    return calloc(1, sizeof(model_runs));
}

void model_runs_close(model_runs *runs)
{
    if (runs)
        free(runs->residuals);
    free(runs);
}

run_context run_context_of(const model_system *system, const architecture *model, int software,
                           int precision)
{
    run_context context = {"", model->layers, model->hidden, model->experts, software, precision};
    (void)snprintf(context.system, sizeof context.system, "%s", model_system_name(system));
    return context;
}

model_status runs_add(model_runs *runs, const run_residual *run, model_error *error)
{
    if (runs->count == MAX_RESIDUALS)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "more than %d times are measured", MAX_RESIDUALS);
    if (runs->count == runs->capacity) {
        size_t capacity = 2 * runs->capacity + 4;
        run_residual *grown = realloc(runs->residuals, capacity * sizeof *grown);
        if (!grown)
            return FAIL_NO_MEMORY(error);
        runs->residuals = grown;
        runs->capacity = capacity;
    }
    runs->residuals[runs->count++] = *run;
    return MODEL_OK;
}

double run_correlation(const run_context *one, const run_context *other)
{
    bool same_model = one->layers == other->layers && one->hidden == other->hidden &&
                      one->experts == other->experts;
    double shared = 0.3 + 0.3 * same_model + 0.3 * (strcmp(one->system, other->system) == 0) +
                    0.1 * (one->precision == other->precision);
    return one->software == other->software ? shared : 0.4 * shared;
}

run_estimate runs_estimate(const model_runs *runs, run_measure measure, const run_context *context)
{
    run_estimate found = {0};
    for (size_t i = 0; runs && i < runs->count; i++) {
        const run_residual *run = &runs->residuals[i];
        double likeness = run->measure == measure ? run_correlation(context, &run->context) : -1;
        if (likeness < found.correlation)
            continue;
        found.count = likeness > found.correlation ? 1 : found.count + 1;
        found.correlation = likeness;
        found.residual += (run->residual - found.residual) / (double)found.count;
        int *most = &found.most_gpus[run->has_separate_pools];
        *most = likeness > 0.99 ? max_int(*most, run->gpus) : 0;
    }
    return found;
}
