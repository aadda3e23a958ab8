/* Cache, weights and traffic against sums worked out by hand. */
#include "services.h"

#include <stdio.h>

#define ONE(gpus, ...) SERVICE(gpus, 900, 100, .concurrency = 1, __VA_ARGS__)
#define BF16           .weights = MODEL_WEIGHTS_BF16

static const struct {
    serving_case asked;
    double bytes; /* of a request of 1000 tokens, on one rank */
} caches[] = {
    {{"dgx-h200", LLAMA_70B, ONE(1, BF16), DEPLOYMENT()}, 1000 * 320 * 1024.0},
    {{"dgx-h200", LLAMA_70B, ONE(4, .kv_cache = MODEL_KV_CACHE_FP8), DEPLOYMENT()},
     1000 * 40 * 1024.0},
    /* Beyond its 8 KV heads the cache is copied, not split. */
    {{"dgx-h200", LLAMA_70B, ONE(16, BF16), DEPLOYMENT()}, 1000 * 40 * 1024.0},
    {{"dgx-h200", LLAMA_70B, ONE(8, BF16), DEPLOYMENT(.pp = 4)}, 1000 * 40 * 1024.0},
    {{"dgx-h200", DEEPSEEK, ONE(8, FP8), DEPLOYMENT()}, 1000 * 576 * 61 * 2.0},
    {{"dgx-h200", DEEPSEEK, ONE(8, FP8), DEPLOYMENT(WIDE(8))}, 1000 * 576 * 61 * 2.0},
    {{"dgx-h200", GPT_OSS, ONE(1, FP4), DEPLOYMENT()}, (1000 + 128) * 36 * 1024.0},
    {{"dgx-h200", QWEN3_NEXT, ONE(2, BF16), DEPLOYMENT()},
     12 * 1000 * 512 * 2.0 + 36 * (16 * 128 * 128 * 4.0 + 3 * 4096 * 2.0)},
};

START_TEST(a_rank_keeps_its_share_of_the_cache)
{
    assert_close(serving_of(&caches[_i].asked).request_bytes, caches[_i].bytes);
}
END_TEST

#define LLAMA_LAYER   (8192.0 * (2 * 8192 + 2 * 1024 + 3 * 28672))
#define LLAMA_NORMS   (2 * 2 * 8192.0)
#define LLAMA_TABLE   (2 * 8192.0 * 128256)
#define MIXTRAL_ATTN  (4096.0 * (2 * 4096 + 2 * 1024))
#define MIXTRAL_MLP   (3 * 4096.0 * 14336)
#define MIXTRAL_SMALL (32 * 2 * 4096.0 * (2 + 8)) /* norms and routers */
#define MIXTRAL_TABLE (2 * 4096.0 * 32000)

static const struct {
    serving_case asked;
    double bytes;
} weights[] = {
    {{"dgx-h200", LLAMA_70B, ONE(1, BF16), DEPLOYMENT()},
     80 * (2 * LLAMA_LAYER + LLAMA_NORMS) + 2 * LLAMA_TABLE},
    {{"dgx-h200", LLAMA_70B, ONE(4, FP8), DEPLOYMENT()},
     80 * (LLAMA_LAYER / 4 + LLAMA_NORMS) + LLAMA_TABLE / 2},
    {{"dgx-b200", LLAMA_70B, ONE(2, FP4), DEPLOYMENT(.pp = 2)},
     40 * (0.5625 * LLAMA_LAYER + LLAMA_NORMS) + LLAMA_TABLE},
    {{"amd-mi355x", MIXTRAL, ONE(1, FP4), DEPLOYMENT()},
     32 * (2 * MIXTRAL_ATTN + 0.53125 * 8 * MIXTRAL_MLP) + MIXTRAL_SMALL + 2 * MIXTRAL_TABLE},
    {{"dgx-h200", MIXTRAL, ONE(4, BF16), DEPLOYMENT(.ep = 2)},
     32 * 2 * (MIXTRAL_ATTN / 4 + 2 * MIXTRAL_MLP) + MIXTRAL_SMALL + MIXTRAL_TABLE / 2},
    {{"dgx-h200", MIXTRAL, ONE(4, BF16), DEPLOYMENT(WIDE(4))},
     32 * 2 * (MIXTRAL_ATTN + 2 * MIXTRAL_MLP) + MIXTRAL_SMALL + 2 * MIXTRAL_TABLE},
};

START_TEST(a_rank_keeps_its_share_of_the_weights)
{
    assert_close(serving_of(&weights[_i].asked).weights_bytes, weights[_i].bytes);
}
END_TEST

static const struct {
    const char *quantization;
    model_weights weights;
} checkpoints[] = {
    {"null", MODEL_WEIGHTS_BF16},
    {"{'quant_method': 'fp8', 'fmt': 'e4m3', 'weight_block_size': [128, 128]}", MODEL_WEIGHTS_FP8},
    {"{'quant_method': 'mxfp4'}", MODEL_WEIGHTS_FP4},
    {"{'quant_method': 'modelopt', 'kv_cache_scheme': {'num_bits': 8}, 'quant_algo': 'NVFP4'}",
     MODEL_WEIGHTS_FP4},
    {"{'quant_method': 'awq', 'group_size': 128, 'bits': 4}", MODEL_WEIGHTS_FP4},
    {"{'quant_method': 'compressed-tensors', 'format': 'float-quantized'}", MODEL_WEIGHTS_FP8},
    {"{'quant_method': 'gptq', 'bits': 3}", MODEL_WEIGHTS_AUTO},
};

START_TEST(the_weights_default_to_the_checkpoints_format)
{
    char config[1024];
    (void)snprintf(config, sizeof config, "{'quantization_config': %s, %s",
                   checkpoints[_i].quantization, MIXTRAL + 1);
    serving_case asked = {"dgx-h200", config, SERVICE(1, 100, 100), DEPLOYMENT()};
    const model_serving_plan *plan = NULL;
    model_error error;
    model_service service = MODEL_SERVICE_INIT;
    if (try_serving_plan(&asked, &plan, &error) == MODEL_OK)
        model_serving_plan_service(plan, &service);
    else
        assert_mentions(error.message, "give the weights as");
    ck_assert_int_eq(service.weights, checkpoints[_i].weights);
}
END_TEST

START_TEST(the_requests_that_fit_fill_what_weights_and_buffers_leave)
{
    serving_case asked = {"dgx-h200", DEEPSEEK, ONE(16, FP8, .memory_limit_bytes = 120e9),
                          DEPLOYMENT(WIDE(8))};
    model_serving found = serving_of(&asked);
    assert_close(found.cache_bytes, 120e9 - found.weights_bytes - found.buffers_bytes);
    ck_assert_int_eq(found.max_requests, 16 * (int)(found.cache_bytes / found.request_bytes));
}
END_TEST

START_TEST(tensor_ranks_sum_twice_a_layer_and_gather_the_logits)
{
    serving_case asked = {"dgx-h100", LLAMA_70B, SERVICE(4, 900, 100, .concurrency = 16),
                          DEPLOYMENT()};
    model_serving found = serving_of(&asked);
    assert_close(found.sent_bytes[MODEL_DIMENSION_TP],
                 161 * 1.5 * 16 * 8192 * 2 + 0.75 * 16 * 128256 * 2);
    ck_assert(found.sent_bytes[MODEL_DIMENSION_EP] == 0 &&
              found.sent_bytes[MODEL_DIMENSION_PP] == 0);
}
END_TEST

START_TEST(a_sum_costs_what_model_predict_gives_for_the_engines_kernel)
{
    serving_case asked = {"dgx-h100", LLAMA_70B,
                          SERVICE(8, 900, 100, .concurrency = 4, .engine = (model_engine)_i),
                          DEPLOYMENT(.tp = 8)};
    model_query query =
        QUERY(ALL_REDUCE, 8, INT64_C(4) * 8192 * 2, .launch = MODEL_LAUNCH_GRAPH,
              .kernel = _i == MODEL_ENGINE_TRTLLM ? MODEL_KERNEL_PUSH : MODEL_KERNEL_PULL);
    model_collective call = MODEL_COLLECTIVE_INIT;
    model_serving_plan_collective(serving_plan_of(&asked), 0, MODEL_PHASE_DECODE, 0, &call);
    assert_close(call.time_s, predict_on("dgx-h100", &query).time_s);
}
END_TEST

START_TEST(experts_among_tensor_ranks_add_no_traffic)
{
    serving_case split = {"dgx-h200", DEEPSEEK, SERVICE(8, 900, 100, FP8, .concurrency = 16),
                          DEPLOYMENT()};
    serving_case whole = split;
    whole.deployment.ep = 8;
    assert_close(serving_of(&whole).sent_bytes[MODEL_DIMENSION_TP],
                 serving_of(&split).sent_bytes[MODEL_DIMENSION_TP]);
    ck_assert(serving_of(&whole).sent_bytes[MODEL_DIMENSION_EP] == 0);
}
END_TEST

START_TEST(data_parallel_attention_gathers_tokens_for_split_experts)
{
    serving_case asked = {"dgx-h200", DEEPSEEK, SERVICE(8, 900, 100, FP8, .concurrency = 64),
                          DEPLOYMENT(.attention_dp = ON)};
    model_serving found = serving_of(&asked);
    assert_close(found.sent_bytes[MODEL_DIMENSION_EP], 58 * 2 * (7.0 / 8) * 64 * 7168 * 2);
    ck_assert(found.sent_bytes[MODEL_DIMENSION_TP] == 0);
}
END_TEST

START_TEST(wide_experts_get_k_copies_in_fp8_and_answer_in_bf16)
{
    serving_case asked = {"dgx-h200", DEEPSEEK, SERVICE(64, 900, 100, FP8, .concurrency = 64 * 32),
                          DEPLOYMENT(WIDE(64))};
    assert_close(serving_of(&asked).sent_bytes[MODEL_DIMENSION_EP],
                 58 * (63.0 / 64) * 32 * 8 * (7392 + 14336));
}
END_TEST

START_TEST(each_stage_sends_its_batch_on)
{
    serving_case asked = {"dgx-h100", LLAMA_70B, SERVICE(4, 900, 100, .concurrency = 32),
                          DEPLOYMENT(.pp = 4)};
    assert_close(serving_of(&asked).sent_bytes[MODEL_DIMENSION_PP], 3 * 2 * 8 * 8192 * 2.0);
    asked.service.engine = MODEL_ENGINE_TRTLLM; /* it adds the residual first */
    assert_close(serving_of(&asked).sent_bytes[MODEL_DIMENSION_PP], 3 * 8 * 8192 * 2.0);
}
END_TEST

START_TEST(a_cache_crosses_the_network_on_a_nic_for_each_rank)
{
    serving_case asked = {"dgx-h100", LLAMA_70B, SERVICE(16, 8192, 100, .concurrency = 8),
                          DEPLOYMENT(.tp = 8, .prefill_tp = 8)};
    model_serving found = serving_of(&asked);
    assert_close(found.transfer_bytes, 8192 * 320 * 1024.0);
    double line_rate_s = found.transfer_bytes / (8 * 50e9);
    ck_assert(found.transfer_s > line_rate_s && found.transfer_s < 1.4 * line_rate_s);
    asked.system = "gb200-nvl72";
    ck_assert_double_lt(serving_of(&asked).transfer_s, line_rate_s / 5);
}
END_TEST

START_TEST(the_price_of_a_million_tokens_follows_from_the_rate)
{
    serving_case asked = {"dgx-h100", LLAMA_8B, SERVICE(2, 900, 100, .concurrency = 8, .price = 3),
                          DEPLOYMENT()};
    model_serving found = serving_of(&asked);
    assert_close(found.tokens_per_s, 8 * 100 / (found.ttft_s + 99 * found.tpot_s));
    assert_close(found.million_tokens_cost, 2 * 3 * (1e6 / found.tokens_per_s / 3600));
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_of("serving closed forms", &tests);
    add_table_test(tests, a_rank_keeps_its_share_of_the_cache, caches);
    add_table_test(tests, a_rank_keeps_its_share_of_the_weights, weights);
    add_table_test(tests, the_weights_default_to_the_checkpoints_format, checkpoints);
    tcase_add_test(tests, the_requests_that_fit_fill_what_weights_and_buffers_leave);
    tcase_add_test(tests, tensor_ranks_sum_twice_a_layer_and_gather_the_logits);
    tcase_add_loop_test(tests, a_sum_costs_what_model_predict_gives_for_the_engines_kernel, 0,
                        MODEL_ENGINE_TRTLLM + 1);
    tcase_add_test(tests, experts_among_tensor_ranks_add_no_traffic);
    tcase_add_test(tests, data_parallel_attention_gathers_tokens_for_split_experts);
    tcase_add_test(tests, wide_experts_get_k_copies_in_fp8_and_answer_in_bf16);
    tcase_add_test(tests, each_stage_sends_its_batch_on);
    tcase_add_test(tests, a_cache_crosses_the_network_on_a_nic_for_each_rank);
    tcase_add_test(tests, the_price_of_a_million_tokens_follows_from_the_rate);
    return suite;
}
