/* Running the searches that `flitwise plan` asks for. Every output format prints this result. */
#ifndef FLITWISE_CLI_PLAN_RESULT_H
#define FLITWISE_CLI_PLAN_RESULT_H

#include "plan_flags.h"

typedef struct planned_layout {
    const char *system_label;
    const model_plan *plan;
    size_t index;  /* in the plan, where 0 is the best */
    model_job job; /* with its defaults filled in */
    model_layout layout;
    model_step step;
    double scaling_efficiency; /* NaN if it does not fit */
    char *megatron_flags;
    char *settings; /* of the job's own framework */
} planned_layout;

/* The outcome of the search on one of the systems that are compared, with one count of GPUs. */
typedef struct system_plan {
    model_plan *plan;
    planned_layout *layouts; /* the best, up to --top of them; never none */
    size_t layout_count;
    size_t ties;             /* layouts that cannot be told from the best, which is one */
    model_upgrade *upgrades; /* the greatest saving first */
    size_t upgrade_count;
} system_plan;

typedef struct plan_result {
    model_transformer *model;
    model_shape shape;
    bool scales; /* --gpus was a list */
    system_case *cases;
    model_system *opened[MAX_CASES]; /* one for each case */
    system_plan *systems;            /* case by case, and for each in rising order of GPUs */
    size_t system_count;
} plan_result;

/* Free the result whether or not this succeeds. */
bool plan_result_compute(const plan_request *request, plan_result *result, model_error *error);
void plan_result_free(plan_result *result);

#endif
