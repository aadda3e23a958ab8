#include "families.h"

#include "config.h"
#include "models/arithmetic.h"

enum {
    GPT = PLAIN_MLP | BIASES | DROPOUT
};

static const family families[] = {
    {"llama mistral ministral phi3 olmo granite glm glm4 internlm2 stablelm", 0, 0, 0},
    {"olmo2", QK_NORM, 0, 0},
    {"qwen2 qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text", WINDOW_ON_REQUEST, 0, 0},
    {"qwen3 qwen3_vl_text", QK_NORM | WINDOW_ON_REQUEST, 128, 0},
    {"cohere", TIED, 0, 0},
    {"cohere2", TIED, 0, 4},
    {"gemma", TIED, 256, 0},
    {"gemma2", TIED, 256, 2},
    {"gemma3 gemma3_text", TIED | QK_NORM, 256, 6},

    {"mixtral phimoe granitemoe dbrx", EXPERTS, 0, 0},
    {"olmoe", EXPERTS | QK_NORM, 0, 0},
    {"gpt_oss", EXPERTS | BIASES, 64, 2},
    {"llama4 llama4_text", EXPERTS | SHARED_EXPERT, 128, 4},
    {"qwen2_moe", EXPERTS | NARROW_EXPERTS | WINDOW_ON_REQUEST, 0, 0},
    {"qwen3_moe qwen3_vl_moe_text", EXPERTS | NARROW_EXPERTS | QK_NORM | WINDOW_ON_REQUEST, 0, 0},
    {"deepseek glm4_moe", EXPERTS | NARROW_EXPERTS, 0, 0},
    {"deepseek_v2 deepseek_v3 kimi_k2", EXPERTS | NARROW_EXPERTS | LATENT, 0, 0},

    {"gpt_neox phi", GPT, 0, 0},
    {"gptj", GPT | FOURFOLD_MLP, 0, 0},
    {"gpt2", GPT | TIED | LEARNED_POSITIONS | FOURFOLD_MLP, 0, 0},
    {"gpt_bigcode", GPT | TIED | LEARNED_POSITIONS | FOURFOLD_MLP | MULTI_QUERY, 0, 0},
    {"opt", GPT | TIED | LEARNED_POSITIONS, 0, 0},
    {"bloom", GPT | TIED | FOURFOLD_MLP, 0, 0},
    {"starcoder2", GPT | TIED, 0, 0},
    {"falcon", PLAIN_MLP | TIED | FOURFOLD_MLP | MULTI_QUERY, 0, 0},
    {"mpt", PLAIN_MLP | TIED | FOURFOLD_MLP, 0, 0},
    {"nemotron", PLAIN_MLP, 0, 0},
};

const family *family_find(const char *model_type)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (is_among(model_type, families[i].model_types))
            return &families[i];
    return NULL;
}
