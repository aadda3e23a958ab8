#include "serve_result.h"

#include "common/systems.h"

#include <stdlib.h>

bool serve_result_compute(const serve_request *request, serve_result *result, model_error *error)
{
    *result = (serve_result){0};
    const ranking_request *flags = &request->flags;
    if (model_transformer_open(flags->model, &result->model, error) != MODEL_OK)
        return false;
    size_t count = 0;
    result->cases = system_cases_list(&flags->systems, true, MAX_CASES, &count, error);
    for (size_t i = 0; result->cases && i < count; i++) {
        const system_case *asked = &result->cases[i];
        system_serving *found = &result->systems[result->system_count++];
        *found = (system_serving){asked->label, .service = MODEL_SERVICE_INIT};
        found->system = system_open_with(asked->system, &asked->settings, error);
        if (!found->system ||
            model_serving_plan_search(found->system, result->model, &request->service,
                                      &request->given, &found->plan, error) != MODEL_OK)
            return false;
        model_serving_plan_service(found->plan, &found->service);
        size_t ranked = model_serving_plan_count(found->plan);
        found->shown = flags->top < ranked ? flags->top : ranked;
    }
    return result->cases != NULL;
}

void serve_result_free(serve_result *result)
{
    for (size_t i = 0; i < result->system_count; i++) {
        model_serving_plan_close(result->systems[i].plan);
        model_system_close(result->systems[i].system);
    }
    free(result->cases);
    model_transformer_close(result->model);
}

served served_at(const system_serving *found, size_t index)
{
    served one = {MODEL_DEPLOYMENT_INIT, MODEL_SERVING_INIT};
    model_serving_plan_deployment(found->plan, index, &one.layout, &one.serving);
    return one;
}
