/* Models, jobs and layouts for the planner's tests. */
#ifndef TESTS_PLANNING_PLANS_H
#define TESTS_PLANNING_PLANS_H

#include "library/harness.h"

#define EXAMPLE_MODEL(name) SOURCE_FOLDER "/examples/plan/" name ".json"
#define LLAMA_8B            EXAMPLE_MODEL("llama3.1-8b")
#define LLAMA_70B           EXAMPLE_MODEL("llama3.1-70b")
#define LLAMA_405B          EXAMPLE_MODEL("llama3.1-405b")
#define DEEPSEEK            EXAMPLE_MODEL("deepseek-v3")

extern const char GPT3[];
extern const char MIXTRAL[];
extern const char QWEN3_NEXT[];

/* JOB(64, 128, 8192, .overlap = OFF) */
#define JOB(gpu_count, batch, ...)                                                                 \
    {                                                                                              \
        .size = sizeof(model_job), .gpus = (gpu_count), .global_batch = (batch),                   \
        .seq = __VA_ARGS__                                                                         \
    }
#define LAYOUT(...)                                                                                \
    {                                                                                              \
        .size = sizeof(model_layout), __VA_ARGS__                                                  \
    }
#define ON  MODEL_TOGGLE_ON
#define OFF MODEL_TOGGLE_OFF

/* A system as for try_open(), and a model's path or its JSON. */
typedef struct scenario {
    const char *system;
    const char *model;
    model_job job;
    model_layout layout;
} scenario;

model_status try_model(const char *path_or_json, model_transformer **model, model_error *error);
model_transformer *open_model(const char *path_or_json);

model_step step_on(const model_system *system, const model_transformer *model, const model_job *job,
                   const model_layout *layout);
model_step step_of(const scenario *asked);

/* The plan lasts until the next is made. */
model_status try_plan(const scenario *asked, const model_plan **plan, model_error *error);
const model_plan *plan_of(const scenario *asked);

/* A plan of the one layout that step_of() predicts. */
const model_plan *fixed_plan(const scenario *asked);

/* The call of that layout that has this purpose. */
model_collective call_of(const scenario *asked, const char *purpose);

#endif
