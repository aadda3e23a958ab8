/* Services and deployments for the tests of serving. */
#ifndef TESTS_SERVING_SERVICES_H
#define TESTS_SERVING_SERVICES_H

#include "planning/plans.h"

extern const char GPT_OSS[];

/* SERVICE(8, 1024, 256, .concurrency = 16) */
#define SERVICE(gpu_count, input, ...)                                                             \
    {                                                                                              \
        .size = sizeof(model_service), .gpus = (gpu_count), .input_tokens = (input),               \
        .output_tokens = __VA_ARGS__                                                               \
    }
#define DEPLOYMENT(...)                                                                            \
    {                                                                                              \
        .size = sizeof(model_deployment), __VA_ARGS__                                              \
    }
#define FP8       .weights = MODEL_WEIGHTS_FP8
#define FP4       .weights = MODEL_WEIGHTS_FP4
#define WIDE(tp_) .tp = (tp_), .pp = 1, .ep = (tp_), .attention_dp = ON

/* A system as for try_open(), and a model's path or its JSON. */
typedef struct serving_case {
    const char *system;
    const char *model;
    model_service service;
    model_deployment deployment;
} serving_case;

model_serving serving_on(const model_system *system, const model_transformer *model,
                         const model_service *service, const model_deployment *deployment);
model_serving serving_of(const serving_case *asked);

/* The plan lasts until the next is made. */
model_status try_serving_plan(const serving_case *asked, const model_serving_plan **plan,
                              model_error *error);
const model_serving_plan *serving_plan_of(const serving_case *asked);

#endif
