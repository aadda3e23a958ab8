#include "plans.h"

#include <string.h>

const char GPT3[] = "{'model_type': 'gpt2', 'n_layer': 96, 'n_embd': 12288, 'n_head': 96,"
                    " 'n_inner': null, 'n_positions': 2048, 'vocab_size': 50257}";
const char QWEN3_NEXT[] =
    "{'model_type': 'qwen3_next', 'num_hidden_layers': 48, 'hidden_size': 2048, 'head_dim': 256,"
    "'num_attention_heads': 16, 'num_key_value_heads': 2, 'vocab_size': 151936,"
    "'num_experts': 512, 'num_experts_per_tok': 10, 'moe_intermediate_size': 512,"
    "'linear_num_key_heads': 16, 'linear_num_value_heads': 32, 'linear_key_head_dim': 128,"
    "'linear_value_head_dim': 128, 'linear_conv_kernel_dim': 4}";
const char MIXTRAL[] =
    "{'model_type': 'mixtral', 'num_hidden_layers': 32, 'hidden_size': 4096,"
    " 'intermediate_size': 14336, 'num_attention_heads': 32, 'num_key_value_heads': 8,"
    " 'num_local_experts': 8, 'num_experts_per_tok': 2, 'vocab_size': 32000}";

model_status try_model(const char *path_or_json, model_transformer **model, model_error *error)
{
    return path_or_json[0] == '/'
               ? model_transformer_open(path_or_json, model, error)
               : model_transformer_open_text(path_or_json, strlen(path_or_json), model, error);
}

model_transformer *open_model(const char *path_or_json)
{
    model_transformer *model = NULL;
    model_error error;
    require(try_model(path_or_json, &model, &error) == MODEL_OK, "%s", error.message);
    return model;
}

model_step step_on(const model_system *system, const model_transformer *model, const model_job *job,
                   const model_layout *layout)
{
    model_step step = MODEL_STEP_INIT;
    model_error error;
    require(model_step_predict(system, model, job, layout, &step, &error) == MODEL_OK, "%s",
            error.message);
    return step;
}

model_step step_of(const scenario *asked)
{
    model_system *system = open_system(asked->system);
    model_transformer *model = open_model(asked->model);
    model_step step = step_on(system, model, &asked->job, &asked->layout);
    model_transformer_close(model);
    model_system_close(system);
    return step;
}

model_status try_plan(const scenario *asked, const model_plan **plan, model_error *error)
{
    static model_system *system;
    static model_transformer *model;
    static model_plan *last;
    model_plan_close(last);
    model_transformer_close(model);
    model_system_close(system);
    last = NULL;
    system = open_system(asked->system);
    model = open_model(asked->model);
    model_status status =
        model_plan_search(system, model, &asked->job, &asked->layout, &last, error);
    *plan = last;
    return status;
}

const model_plan *plan_of(const scenario *asked)
{
    const model_plan *plan = NULL;
    model_error error;
    require(try_plan(asked, &plan, &error) == MODEL_OK, "%s", error.message);
    return plan;
}

const model_plan *fixed_plan(const scenario *asked)
{
    scenario fixed = *asked;
    model_layout *layout = &fixed.layout;
    int *degrees[] = {&layout->tp, &layout->pp, &layout->vp,
                      &layout->cp, &layout->ep, &layout->micro_batch};
    for (int i = 0; i < COUNT_OF(degrees); i++)
        *degrees[i] += !*degrees[i];
    layout->zero = layout->zero ? layout->zero : MODEL_ZERO_OPTIMIZER;
    layout->recompute = layout->recompute ? layout->recompute : MODEL_RECOMPUTE_NONE;
    return plan_of(&fixed);
}

model_collective call_of(const scenario *asked, const char *purpose)
{
    const model_plan *plan = fixed_plan(asked);
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0; model_plan_collective(plan, 0, i, &call) == MODEL_OK; i++)
        if (strcmp(call.purpose, purpose) == 0)
            return call;
    ck_abort_msg("no call is to %s", purpose);
    return call;
}
