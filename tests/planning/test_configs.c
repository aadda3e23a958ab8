/* Reading config.json. Single quotes, as Python prints a dict, keep the texts here legible. */
#include "library/trial.h"
#include "plans.h"

#include <stdlib.h>
#include <string.h>

#define LLAMA_BUT_HEADS                                                                            \
    "'model_type': 'llama', 'num_hidden_layers': 32, 'hidden_size': 4096,\n"                       \
    "'intermediate_size': 14336, 'vocab_size': 128256"
#define LLAMA LLAMA_BUT_HEADS ", 'num_attention_heads': 32, 'num_key_value_heads': 8"
#define QWEN_MOE                                                                                   \
    "'model_type': 'qwen3_moe', 'num_hidden_layers': 94, 'hidden_size': 4096, 'head_dim': 128,"    \
    "'num_attention_heads': 64, 'num_key_value_heads': 4, 'vocab_size': 151936, 'num_experts': "   \
    "128"
#define QWEN_235B QWEN_MOE ", 'num_experts_per_tok': 8, 'moe_intermediate_size': 1536"
#define SMALL(type)                                                                                \
    "'model_type': '" type "', 'num_hidden_layers': 8, 'hidden_size': 1024, 'vocab_size': 1000,"   \
    "'intermediate_size': 4096, 'num_attention_heads': 16, 'num_key_value_heads': 4"
#define SMALL_MOE(type)                                                                            \
    SMALL(type) ", 'num_experts': 16, 'num_experts_per_tok': 4, 'moe_intermediate_size': 256"
#define LATENT                                                                                     \
    "'q_lora_rank': 64, 'kv_lora_rank': 64, 'qk_nope_head_dim': 64, 'qk_rope_head_dim': 32,"       \
    "'v_head_dim': 64, 'n_shared_experts': 1"
#define DELTA_NET                                                                                  \
    "'linear_num_key_heads': 16, 'linear_num_value_heads': 32, 'linear_key_head_dim': 128,"        \
    "'linear_value_head_dim': 128, 'linear_conv_kernel_dim': 4"
#define EIGHT(item) "[" item "," item "," item "," item "," item "," item "," item "," item "]"

static model_shape shape_of(const char *json)
{
    model_transformer *model = open_model(json);
    model_shape shape = MODEL_SHAPE_INIT;
    ck_assert_int_eq(model_transformer_shape(model, &shape), MODEL_OK);
    model_transformer_close(model);
    return shape;
}

enum {
    EXAMPLE_FILES = 4 /* the first rows below */
};

/* In billions, from each model's paper or model card. */
static const struct {
    const char *json;
    double parameters;
    double active; /* 0 for a dense model, or if the maker counts them in another way */
} published[] = {
    {LLAMA_8B, 8.03, 0},
    {LLAMA_70B, 70.6, 0},
    {LLAMA_405B, 405, 0},
    {DEEPSEEK, 671, 37},
    {GPT3, 175, 0},
    {MIXTRAL, 46.7, 12.9},
    {QWEN3_NEXT, 80, 0},
    {"{" QWEN_235B "}", 235, 22},
    {"{'model_type': 'gpt_oss', 'num_hidden_layers': 36, 'hidden_size': 2880, 'head_dim': 64,"
     "'intermediate_size': 2880, 'num_attention_heads': 64, 'num_key_value_heads': 8,"
     "'num_local_experts': 128, 'experts_per_token': 4, 'vocab_size': 201088}",
     116.83, 0},
    {"{'model_type': 'llama', 'num_hidden_layers': 16, 'hidden_size': 2048, 'vocab_size': 128256,"
     "'intermediate_size': 8192, 'num_attention_heads': 32, 'num_key_value_heads': 8,"
     "'tie_word_embeddings': true}",
     1.23, 0},
    {"{'model_type': 'deepseek_v2', 'num_hidden_layers': 27, 'hidden_size': 2048,"
     "'intermediate_size': 10944, 'num_attention_heads': 16, 'vocab_size': 102400,"
     "'q_lora_rank': null, 'kv_lora_rank': 512, 'qk_nope_head_dim': 128, 'qk_rope_head_dim': 64,"
     "'v_head_dim': 128, 'n_routed_experts': 64, 'n_shared_experts': 2, 'num_experts_per_tok': 6,"
     "'moe_intermediate_size': 1408, 'first_k_dense_replace': 1}",
     15.7, 0},
    {"{'model_type': 'llama4', 'text_config': {'model_type': 'llama4_text', 'hidden_size': 5120,"
     "'num_hidden_layers': 48, 'intermediate_size': 8192, 'intermediate_size_mlp': 16384,"
     "'num_attention_heads': 40, 'num_key_value_heads': 8, 'num_local_experts': 128,"
     "'num_experts_per_tok': 1, 'interleave_moe_layer_step': 2, 'vocab_size': 202048}}",
     400, 17},
    {"{'model_type': 'dbrx', 'd_model': 6144, 'n_heads': 48, 'n_layers': 40, 'vocab_size': 100352,"
     "'attn_config': {'kv_n_heads': 8},"
     "'ffn_config': {'ffn_hidden_size': 10752, 'moe_num_experts': 16, 'moe_top_k': 4}}",
     132, 36},
    {"{'model_type': 'gemma3', 'text_config': {'model_type': 'gemma3_text', 'hidden_size': 2560,"
     "'intermediate_size': 10240, 'num_hidden_layers': 34, 'sliding_window': 1024}}",
     3.88, 0},
};

START_TEST(parameters_match_the_published_counts)
{
    model_shape shape = shape_of(published[_i].json);
    ck_assert_double_eq_tol((double)shape.parameters / 1e9 / published[_i].parameters, 1, 0.01);
    if (published[_i].active > 0) /* these are published to two digits */
        ck_assert_double_eq_tol((double)shape.active_parameters / 1e9 / published[_i].active, 1,
                                0.02);
}
END_TEST

static const char *const same_as_llama[] = {
    "{\"model_type\":\"llama\",\"num_hidden_layers\":32,\"hidden_size\":4096,\"vocab_size\":128256,"
    "\"intermediate_size\":14336,\"num_attention_heads\":32,\"num_key_value_heads\":8}",
    "{\"note\": \"\\ud83d\\uDE00 \\\\ \x7f \xc2\x9f\", " LLAMA "}",
    "\xef\xbb\xbf{\r\n\t" LLAMA ",\r\n}\r\n",
    "{" LLAMA ", 'tie_word_embeddings': False, 'head_dim': None, 'sliding_window': null}",
    "{" LLAMA_BUT_HEADS ", 'num_attention_heads': '32', 'num_key_value_heads': 8.0}",
    "{" LLAMA ", 'hidden_size': 4096, 'eos_token_id': [1, [2], {'hidden_size': 3}]}",
    "{'vision_config': {'hidden_size': 1280, 'a': {'b': {'c': {}}}}, 'hidden_size': 7,"
    " 'text_config': {" LLAMA "}}",
};

START_TEST(other_spellings_give_the_same_model)
{
    ck_assert_int_eq(shape_of(same_as_llama[_i]).parameters, 8030261248);
}
END_TEST

/* A file, and one that spells out the same model. */
static const char *const equivalent[][2] = {
    {"{" SMALL("qwen3_5_text") ", " DELTA_NET ", 'full_attention_interval': 9}",
     "{" SMALL("qwen3_5_text") ", " DELTA_NET ", 'layer_types': " EIGHT("'linear_attention'") "}"},
    {"{" SMALL("glm4") "}", "{" SMALL("llama") ", 'head_dim': 128}"},
    {"{" SMALL("llama") ", 'kv_channels': 128}", "{" SMALL("llama") ", 'head_dim': 128}"},
    {"{" SMALL("mistral") "}", "{" SMALL("llama") ", 'sliding_window': 4096}"},
    {"{" SMALL("mistral") ", 'sliding_window': null}", "{" SMALL("llama") "}"},
    {"{" SMALL("gemma2") "}", "{" SMALL("gemma2") ", 'sliding_window': 4096}"},
    {"{" SMALL("olmo3") "}",
     "{" SMALL("olmo2") ", 'sliding_window': 4096, 'sliding_window_pattern': 4}"},
    {"{" SMALL("exaone4") ", 'sliding_window_pattern': 'G', 'layer_types': " EIGHT(
         "'full_attention'") "}",
     "{" SMALL("olmo2") "}"},
    {"{" SMALL("llama") ", 'attn_type_list': " EIGHT("1") "}", "{" SMALL("llama") "}"},
    {"{" SMALL("llama") ", 'layer_types': " EIGHT("'indexed_attention'") "}",
     "{" SMALL("llama") "}"},
    {"{" SMALL("new") ", 'transformers_version': '4.50.0'}",
     "{" SMALL("llama") ", 'tie_word_embeddings': true}"},
    {"{" SMALL("new") "}", "{" SMALL("llama") "}"},
    {"{" SMALL_MOE("new") ", 'is_moe': false}", "{" SMALL("llama") "}"},
    {"{" SMALL("mpt") ", 'attn_config': {'attn_type': 'multiquery_attention'}}",
     "{" SMALL("mpt") ", 'multi_query': true}"},
    {"{" SMALL("mpt") ", 'attn_config': {'sliding_window_size': 512}}",
     "{" SMALL("mpt") ", 'sliding_window': 512}"},
    {"{" SMALL("mpt") ", 'attn_config': {'sliding_window_size': -1}}", "{" SMALL("mpt") "}"},
    {"{" SMALL("mpt") ", 'ffn_config': {'ffn_type': 'mptglu'}}",
     "{" SMALL("llama") ", 'tie_word_embeddings': true}"},
    {"{" SMALL("phi") "}", "{" SMALL("phi") ", 'resid_pdrop': 0}"},
    {"{" SMALL_MOE("qwen2_moe") "}",
     "{" SMALL_MOE("qwen2_moe") ", 'shared_expert_intermediate_size': 5632}"},
    {"{" SMALL_MOE("glm4_moe") "}",
     "{" SMALL_MOE("deepseek") ", 'n_shared_experts': 1, 'first_k_dense_replace': 1}"},
    {"{" SMALL_MOE("glm4_moe") ", 'num_shared_experts': 0, 'num_dense_layers': 0}",
     "{" SMALL_MOE("deepseek") "}"},
    {"{" SMALL_MOE("deepseek_v2") ", " LATENT ", 'mlp_layer_types': ['dense', 'dense', 'sparse',"
                                  "'sparse', 'sparse', 'sparse', 'sparse', 'sparse']}",
     "{" SMALL_MOE("deepseek_v2") ", " LATENT ", 'first_k_dense_replace': 2}"},
};

START_TEST(a_family_and_its_defaults_give_the_model_that_is_spelled_out)
{
    scenario implied = {"dgx-h100", equivalent[_i][0], JOB(1, 1, 65536), MODEL_LAYOUT_INIT};
    scenario spelled = implied;
    spelled.model = equivalent[_i][1];
    ck_assert_int_eq(shape_of(implied.model).parameters, shape_of(spelled.model).parameters);
    assert_close(step_of(&implied).step_s, step_of(&spelled).step_s);
}
END_TEST

static const char *const broken[][2] = {
    {"", "empty"},
    {"{" SMALL("mpt") ", 'ffn_config': {'ffn_type': 'mb_dmoe'}}", "ffn_config.ffn_type is"},
    {"[1, 2]", "one JSON object"},
    {"model_type: llama", "one JSON object"},
    {"```json\n{" LLAMA "}\n```", "Markdown fence"},
    {"{" LLAMA "} {}", "not valid JSON"},
    {"{" LLAMA, "last key read is num_key_value_heads"},
    {"{" LLAMA ", // a comment\n 'tie_word_embeddings': true}", "not valid JSON"},
    {"{" LLAMA ", tie_word_embeddings: true}", "straight quotes"},
    {"{'hidden_size': 8}", "model_type is missing"},
    {"{" LLAMA_BUT_HEADS "}", "num_attention_heads is missing"},
    {"{'text_config': {" LLAMA_BUT_HEADS "}}", "text_config.num_attention_heads is missing"},
    {"{" LLAMA_BUT_HEADS ", 'Num-Attention-Heads': 32}", "line 2 has \"Num-Attention-Heads\""},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': null}", "num_attention_heads is null"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': 0}",
     "text:2: num_attention_heads must be a whole"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': -32}", "num_attention_heads must be a number"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': 32.5}", "num_attention_heads must be a whole"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': '64/2'}",
     "num_attention_heads must be a number"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': 1e99}", "from 1 to 4096"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': [32, 16]}", "one value, not a list"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': 24}", "give head_dim"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': 32, 'num_key_value_heads': 5}",
     "num_key_value_heads is 5, which does not divide"},
    {"{" LLAMA ", 'hidden_size': 8192}", "hidden_size is 8192, but hidden_size on line 1 is 4096"},
    {"{" LLAMA ", 'tie_word_embeddings': 'maybe'}", "tie_word_embeddings must be true or false"},
    {"{" LLAMA ", 'num_experts_per_tok': 2}", "num_local_experts is missing"},
    {"{" LLAMA ", 'kv_lora_rank': 512}", "q_lora_rank is missing"},
    {"{" LLAMA ", 'layer_types': ['full_attention']}", "layer_types has 1 items for 32 layers"},
    {"{" LLAMA ", 'layer_types': ['mamba']}", "\"mamba\", a kind of layer"},
    {"{" SMALL("llama") ", 'layer_types': " EIGHT("'linear_attention'") "}",
     "linear_num_key_heads"},
    {"{" SMALL("llama") ", " DELTA_NET "}", "full_attention_interval"},
    {"{" LLAMA ", 'mamba_d_state': 16}", "mamba_d_state means state-space layers"},
    {"{'is_encoder_decoder': true, 'text_config': {" LLAMA "}}", "is_encoder_decoder means"},
    {"{" LLAMA ", 'attn_type_list': [0, 1]}", "attn_type_list has \"0\", a kind of layer"},
    {"{" LLAMA ", 'num_attention_heads_per_layer': [32, 64]}", "has \"64\", a kind of layer"},
    {"{" LLAMA ", 'per_layer_config': {'5': {'head_dim': 512}}}", "their own shape"},
    {"{" LLAMA ", 'hidden_size_per_layer_input': 256}", "an embedding for each layer"},
    {"{" LLAMA ", 'conv_L_cache': 3}", "convolutional or recurrent"},
    {"{" SMALL_MOE("deepseek_v3") ", " LATENT ", 'n_group': 2}",
     "topk_group is missing, and its default is 4, but n_group is 2"},
    {"{'model_type': 'bert'}", "not a decoder-only model"},
    {"{" QWEN_MOE ", 'moe_intermediate_size': 1536}", "num_experts_per_tok is missing"},
    {"{" QWEN_MOE ", 'num_experts_per_tok': 8}", "moe_intermediate_size is missing"},
    {"{" QWEN_MOE ", 'num_experts_per_tok': 200}", "there are 128 experts"},
    {"{" QWEN_235B ", 'n_group': 8}", "topk_group is missing"},
    {"{" QWEN_235B ", 'n_group': 4, 'topk_group': 8}", "topk_group is 8, but n_group is 4"},
    {"{" QWEN_235B ", 'mlp_only_layers': [0]}", "intermediate_size is missing"},
};

START_TEST(a_broken_config_names_its_fault)
{
    model_transformer *model = NULL;
    model_error error;
    ck_assert_int_eq(try_model(broken[_i][0], &model, &error), MODEL_ERROR_DESCRIPTION);
    ck_assert_ptr_null(model);
    assert_mentions(error.message, broken[_i][1]);
    ck_assert_int_eq(try_model(broken[_i][0], &model, NULL), MODEL_ERROR_DESCRIPTION);
}
END_TEST

static const char *const noted[][2] = {
    {"{" LLAMA ", 'num_nextn_predict_layers': 1}", "multi-token prediction"},
    {"{" LLAMA ", 'quantization_config': {'bits': 4}}", "quantization_config"},
    {"{" LLAMA ", 'tie_word_embedings': true, 'rope_theta': 1e4}",
     "not modelled: tie_word_embedings"},
    {"{" LLAMA_BUT_HEADS ", 'num_attention_heads': 32}", "num_key_value_heads is missing"},
    {"{" SMALL("mistral") "}", "missing, so set as transformers would: sliding_window 4096"},
    {"{" SMALL_MOE("deepseek_v3") ", " LATENT ", 'first_k_dense_replace': 1}",
     "n_group 8, topk_group 4"},
    {"{" SMALL("cohere") "}", "parallel blocks"},
    {"{" SMALL("gpt_neox") ", 'use_parallel_residual': true}", "parallel blocks"},
    {"{" LLAMA ", 'word_embed_proj_dim': 512}", "as if it were hidden_size wide"},
    {"{" LLAMA ", 'ffn_dim_multiplier': 1.3}", "not modelled: ffn_dim_multiplier"},
    {"{" SMALL("mpt") ", 'attn_config': {'attn_impl': 'flash', 'alibi': true, 'kv_dim': 64}}",
     "not modelled: attn_config.kv_dim"},
    {"{" SMALL("mpt") ", 'ffn_config': {'ffn_act_fn': {'name': 'silu'}, 'mlp_rank': 8}}",
     "not modelled: ffn_config.mlp_rank"},
    {"{'vision_config': {}, 'text_config': {" LLAMA "}}", "only the language model"},
    {"{'model_type': 'new', 'n_layer': 2, 'd_model': 64, 'n_head': 4, 'n_inner': 256,"
     "'vocab_size': 10, 'hidden_act': 'gelu'}",
     "\"new\" is not known"},
};

START_TEST(what_is_left_out_is_named)
{
    model_transformer *model = open_model(noted[_i][0]);
    ck_assert_ptr_nonnull(model_transformer_note(model, 0));
    assert_mentions(model_transformer_note(model, 0), noted[_i][1]);
    ck_assert_ptr_null(model_transformer_note(model, 1));
    model_transformer_close(model);
}
END_TEST

START_TEST(dense_layers_are_found_by_each_rule)
{
    ck_assert_int_eq(shape_of(DEEPSEEK).expert_layers, 58);
#define WITH_DENSE "{" QWEN_235B ", 'intermediate_size': 64, "
    ck_assert_int_eq(shape_of(WITH_DENSE "'mlp_only_layers': [0, 5, 93]}").expert_layers, 91);
    ck_assert_int_eq(shape_of(WITH_DENSE "'decoder_sparse_step': 3}").expert_layers, 31);
    ck_assert_int_eq(shape_of(WITH_DENSE "'moe_layer_freq': 3}").expert_layers, 32);
    ck_assert_int_eq(shape_of(WITH_DENSE "'moe_layers': [1, 2]}").expert_layers, 2);
    ck_assert_int_eq(shape_of(WITH_DENSE "'moe_layer_end_index': 9}").expert_layers, 10);
    ck_assert_int_eq(shape_of(WITH_DENSE "'moe_layer_end_index': -1}").expert_layers, 94);
}
END_TEST

START_TEST(a_window_saves_time_unless_it_is_switched_off)
{
    scenario asked = {"dgx-h100", "{" LLAMA "}", JOB(1, 1, 65536), MODEL_LAYOUT_INIT};
    double whole_s = step_of(&asked).step_s;
    asked.model = "{" LLAMA ", 'sliding_window': 4096}";
    ck_assert_double_lt(step_of(&asked).step_s, 0.7 * whole_s);
    asked.model = "{" LLAMA ", 'sliding_window': 4096, 'use_sliding_window': false}";
    assert_close(step_of(&asked).step_s, whole_s);
}
END_TEST

START_TEST(files_past_a_limit_or_absent_are_refused)
{
    model_transformer *model = NULL;
    model_error error;
    size_t length_bytes = 9 << 20;
    char *json = malloc(length_bytes);
    ck_assert_ptr_nonnull(json);
    memset(json, '[', length_bytes);
    *stpcpy(json, "{'a':") = ' ';
    model_transformer_open_text(json, length_bytes, &model, &error);
    assert_mentions(error.message, "limit of 8 MiB");
    model_transformer_open_text(json, 1 << 20, &model, &error);
    assert_mentions(error.message, "more than 32 deep");
    free(json);
    ck_assert_int_eq(try_model(SOURCE_FOLDER "/docs", &model, &error), MODEL_ERROR_NOT_FOUND);
    assert_mentions(error.message, "docs/config.json");
}
END_TEST

START_TEST(a_damaged_config_is_refused_or_can_be_planned)
{
    static const char letters[] = "{}[]:,'\" 0123456789-.e*&#\n\\";
    const char *json = published[_i].json;
    random_start(_i);
    model_system *system = open_system("dgx-h100");
    model_job job = JOB(8, 8, 1024);
    for (int round = 0; round < 500; round++) {
        char damaged[1024];
        int length = (int)(stpcpy(damaged, json) - damaged);
        for (int left = random_int(1, 3); left > 0; left--)
            damaged[random_int(1, length - 1)] = letters[random_int(0, COUNT_OF(letters) - 2)];
        model_transformer *model = NULL;
        model_error error;
        if (try_model(damaged, &model, &error) == MODEL_OK)
            require(isfinite(step_on(system, model, &job, NULL).step_s), "%s", damaged);
        else
            require(strncmp(error.message, "text:", 5) == 0, "%s", error.message);
        model_transformer_close(model);
    }
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("configs", &tests);
    add_table_test(tests, parameters_match_the_published_counts, published);
    add_table_test(tests, other_spellings_give_the_same_model, same_as_llama);
    add_table_test(tests, a_family_and_its_defaults_give_the_model_that_is_spelled_out, equivalent);
    add_table_test(tests, a_broken_config_names_its_fault, broken);
    add_table_test(tests, what_is_left_out_is_named, noted);
    tcase_add_test(tests, dense_layers_are_found_by_each_rule);
    tcase_add_test(tests, a_window_saves_time_unless_it_is_switched_off);
    tcase_add_test(tests, files_past_a_limit_or_absent_are_refused);
    tcase_add_loop_test(tests, a_damaged_config_is_refused_or_can_be_planned, EXAMPLE_FILES,
                        COUNT_OF(published));
    return suite;
}
