#include "config.h"

#include "models/arithmetic.h"

#include <stdio.h>
#include <string.h>

enum {
    GPT = PLAIN_MLP | BIASES,
    FINE_MOE = EXPERTS | NARROW_EXPERTS /* many narrow experts, as in DeepSeekMoE */
};

#define WINDOW_4096 "sliding_window=4096"
#define QWEN_WINDOW WINDOW_4096 " max_window_layers=28"

static const family families[] = {
    {"llama phi3 olmo granite internlm2 stablelm bitnet", 0, 0, 0, ""},
    {"mistral ministral", 0, 0, 0, WINDOW_4096},
    {"glm glm4 ministral3 seed_oss internlm3", 0, 128, 0, ""},
    {"olmo2", QK_NORM, 0, 0, ""},
    {"olmo3 exaone4", QK_NORM, 0, 4, WINDOW_4096},
    {"smollm3", TIED | WINDOW_ON_REQUEST, 0, 0, ""},
    {"ernie4_5", TIED, 128, 0, ""},
    {"qwen2 qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text", WINDOW_ON_REQUEST, 0, 0,
     QWEN_WINDOW},
    {"qwen3 qwen3_vl_text", QK_NORM | WINDOW_ON_REQUEST, 128, 0, QWEN_WINDOW},
    {"qwen3_5 qwen3_5_text", QK_NORM | OUTPUT_GATE, 256, 0, "full_attention_interval=4"},
    {"cohere", TIED | PARALLEL_BLOCKS, 0, 0, ""},
    {"cohere2", TIED | PARALLEL_BLOCKS, 0, 4, WINDOW_4096},
    {"gemma", TIED, 256, 0, ""},
    {"gemma2 vaultgemma", TIED, 256, 2, WINDOW_4096},
    /* Gemma 3's multimodal configs leave out any size that equals these defaults. */
    {"gemma3 gemma3_text", TIED | QK_NORM, 256, 6,
     WINDOW_4096 " vocab_size=262208 num_attention_heads=8 num_key_value_heads=4"},

    {"mixtral phimoe granitemoe granitemoeshared dbrx", EXPERTS, 0, 0, ""},
    {"olmoe flex_olmo", EXPERTS | QK_NORM, 0, 0, ""},
    {"minimax_m2", EXPERTS | QK_NORM, 128, 0, ""},
    {"gpt_oss", EXPERTS | BIASES | SINKS | MXFP4, 64, 2, "sliding_window=128"},
    {"llama4 llama4_text", EXPERTS | SHARED_EXPERT | QK_NORM, 128, 4, "attention_chunk_size=8192"},
    {"qwen2_moe", FINE_MOE | WINDOW_ON_REQUEST, 0, 0, "shared_expert_intermediate_size=5632"},
    {"qwen3_moe qwen3_vl_moe_text", FINE_MOE | QK_NORM | WINDOW_ON_REQUEST, 0, 0, ""},
    {"qwen3_next qwen3_5_moe qwen3_5_moe_text", FINE_MOE | QK_NORM | OUTPUT_GATE, 256, 0,
     "full_attention_interval=4 shared_expert_intermediate_size=512"},
    {"ernie4_5_moe", FINE_MOE | TIED, 0, 0, "moe_num_shared_experts=2 moe_layer_start_index=1"},
    {"glm4_moe", FINE_MOE, 0, 0, "n_shared_experts=1 first_k_dense_replace=1"},
    {"glm4_moe_lite", FINE_MOE | LATENT, 0, 0, "first_k_dense_replace=1"},
    {"deepseek", FINE_MOE, 0, 0, ""},
    {"deepseek_v2 kimi_k2 glm_moe_dsa", FINE_MOE | LATENT, 0, 0, ""},
    {"deepseek_v3 deepseek_v32", FINE_MOE | LATENT, 0, 0, "n_group=8 topk_group=4"},

    {"gpt_neox", GPT | DROPOUT, 0, 0, ""}, /* also the usual stand-in for Megatron-LM's GPTs */
    {"phi", GPT | PARALLEL_BLOCKS, 0, 0, ""},
    {"gptj codegen", GPT | PARALLEL_BLOCKS | FOURFOLD_MLP, 0, 0, ""},
    {"gpt2", GPT | DROPOUT | TIED | LEARNED_POSITIONS | FOURFOLD_MLP, 0, 0, ""},
    {"gpt_bigcode", GPT | DROPOUT | TIED | LEARNED_POSITIONS | FOURFOLD_MLP | MULTI_QUERY, 0, 0,
     ""},
    {"opt", GPT | DROPOUT | TIED | LEARNED_POSITIONS, 0, 0, ""},
    {"bloom", GPT | TIED | FOURFOLD_MLP, 0, 0, ""},
    {"starcoder2", GPT | TIED, 0, 0, "num_key_value_heads=2"},
    {"falcon", PLAIN_MLP | TIED | FOURFOLD_MLP | MULTI_QUERY | PARALLEL_BLOCKS, 0, 0, ""},
    {"mpt", PLAIN_MLP | TIED | FOURFOLD_MLP, 0, 0, ""},
    {"nemotron arcee", PLAIN_MLP, 0, 0, ""},
    {"apertus", PLAIN_MLP | QK_NORM, 0, 0, ""},
};

static family find_family(config *file, const char *model_type)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (is_among(model_type, families[i].model_types))
            return families[i];
    const char *activation = config_text(file, "hidden_act hidden_activation", "silu");
    bool gated = strstr(activation, "glu") || is_among(activation, "silu swish");
    error_set(config_note(file),
              "model_type \"%s\" is not known: its layers are taken to be Llama's, with a %s MLP",
              model_type, gated ? "gated" : "plain");
    /* When transformers saves a config, it omits tie_word_embeddings only if that is true. */
    bool tied = !*file->scope && config_value(file, "transformers_version");
    return (family){"", gated ? 0 : PLAIN_MLP, 0, 0, tied ? "tie_word_embeddings=true" : ""};
}

/* The defaults go last, where config_find() takes one only if the file lacks the key. */
void choose_family(config *file)
{
    if (!*file->transformer->model_type)
        config_missing(file, "model_type");
    file->family = find_family(file, file->transformer->model_type);
    char key[128];
    char value[64];
    char *name = stpcpy(key, file->scope);
    const char *rest = file->family.defaults;
    for (int used; sscanf(rest, " %63[^=]=%63s%n", name, value, &used) == 2; rest += used)
        config_add(file, key, value, CONFIG_SCALAR, 0);
}
