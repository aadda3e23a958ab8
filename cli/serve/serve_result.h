/* Running the searches that `flitwise serve` asks for. Every output format prints this result. */
#ifndef FLITWISE_CLI_SERVE_RESULT_H
#define FLITWISE_CLI_SERVE_RESULT_H

#include "ranking/request.h"

typedef struct serve_request {
    ranking_request flags;
    model_service service;
    model_deployment given;
} serve_request;

/* The outcome of the search on one of the systems that are compared. */
typedef struct system_serving {
    const char *label;
    model_system *system;
    model_serving_plan *plan;
    model_service service; /* with its defaults filled in */
    size_t shown;          /* deployments, up to --top of them; never none */
} system_serving;

typedef struct serve_result {
    model_transformer *model;
    system_case *cases;
    system_serving systems[MAX_CASES];
    size_t system_count;
} serve_result;

typedef struct served {
    model_deployment layout;
    model_serving serving;
} served;

/* Free the result whether or not this succeeds. */
bool serve_result_compute(const serve_request *request, serve_result *result, model_error *error);
void serve_result_free(serve_result *result);

served served_at(const system_serving *found, size_t index);

#endif
