#include "services.h"

const char GPT_OSS[] =
    "{'model_type': 'gpt_oss', 'num_hidden_layers': 36, 'hidden_size': 2880,"
    "'intermediate_size': 2880, 'num_attention_heads': 64, 'num_key_value_heads': 8,"
    "'vocab_size': 201088, 'num_local_experts': 128, 'num_experts_per_tok': 4}";

model_serving serving_on(const model_system *system, const model_transformer *model,
                         const model_service *service, const model_deployment *deployment)
{
    model_serving serving = MODEL_SERVING_INIT;
    model_error error;
    require(model_serving_predict(system, model, service, deployment, &serving, &error) == MODEL_OK,
            "%s", error.message);
    return serving;
}

model_serving serving_of(const serving_case *asked)
{
    model_system *system = open_system(asked->system);
    model_transformer *model = open_model(asked->model);
    model_serving serving = serving_on(system, model, &asked->service, &asked->deployment);
    model_transformer_close(model);
    model_system_close(system);
    return serving;
}

model_status try_serving_plan(const serving_case *asked, const model_serving_plan **plan,
                              model_error *error)
{
    static model_system *system;
    static model_transformer *model;
    static model_serving_plan *last;
    model_serving_plan_close(last);
    model_transformer_close(model);
    model_system_close(system);
    last = NULL;
    system = open_system(asked->system);
    model = open_model(asked->model);
    model_status status =
        model_serving_plan_search(system, model, &asked->service, &asked->deployment, &last, error);
    *plan = last;
    return status;
}

const model_serving_plan *serving_plan_of(const serving_case *asked)
{
    const model_serving_plan *plan = NULL;
    model_error error;
    require(try_serving_plan(asked, &plan, &error) == MODEL_OK, "%s", error.message);
    return plan;
}
