/* The search, the engines' rules and commands, evidence, and what is refused. */
#include "services.h"

static model_serving entry_of(const model_serving_plan *plan, size_t index,
                              model_deployment *layout)
{
    model_serving serving = MODEL_SERVING_INIT;
    ck_assert_int_eq(model_serving_plan_deployment(plan, index, layout, &serving), MODEL_OK);
    return serving;
}

static const serving_case searches[] = {
    {"dgx-h100", LLAMA_70B, SERVICE(8, 2000, 500, FP8, .max_tpot_s = 0.025, .max_ttft_s = 1),
     DEPLOYMENT()},
    {"gb200-nvl72", DEEPSEEK, SERVICE(72, 2000, 500, FP4, .max_tpot_s = 0.03), DEPLOYMENT(.pp = 1)},
    {"dgx-h200", LLAMA_70B, SERVICE(32, 8000, 500, .max_tpot_s = 0.02, .max_ttft_s = 3),
     DEPLOYMENT(.pools = MODEL_POOLS_SEPARATE)},
};

START_TEST(a_search_ranks_by_rate_at_the_most_load_that_meets_the_targets)
{
    serving_case asked = searches[_i];
    const model_serving_plan *plan = serving_plan_of(&asked);
    model_serving best = entry_of(plan, 0, &asked.deployment);
    ck_assert(best.fits && best.tied && best.target_miss == 0 && !best.broken_rule);
    ck_assert_double_le(best.tpot_s, asked.service.max_tpot_s);
    for (size_t i = 1; i < model_serving_plan_count(plan); i++) {
        model_serving other = entry_of(plan, i, NULL);
        ck_assert(other.target_miss > 0 ||
                  other.tokens_per_s <= entry_of(plan, i - 1, NULL).tokens_per_s);
    }
    asked.service.concurrency = best.concurrency;
    assert_close(serving_of(&asked).tokens_per_s, best.tokens_per_s);
    asked.service.concurrency += 1 + best.concurrency / 100;
    ck_assert(serving_of(&asked).target_miss > 0 || asked.service.concurrency > best.max_requests);
}
END_TEST

START_TEST(the_search_splits_the_pools_nearly_as_well_as_trying_every_split)
{
    serving_case asked = {"dgx-h200", LLAMA_70B,
                          SERVICE(64, 1000 << _i, 500, FP8, .max_tpot_s = 0.025, .max_ttft_s = 3),
                          DEPLOYMENT(.tp = 4, .pp = 1, .prefill_tp = 2, .prefill_pp = 1)};
    double searched = entry_of(serving_plan_of(&asked), 0, NULL).tokens_per_s;
    for (int replicas = 1; replicas <= 30; replicas++) {
        asked.deployment.prefill_replicas = replicas;
        ck_assert_double_le(serving_of(&asked).tokens_per_s, 1.02 * searched);
    }
}
END_TEST

START_TEST(longer_prompts_need_more_of_the_gpus_to_prefill)
{
    serving_case asked = {"dgx-h200", LLAMA_8B, SERVICE(2, 1000, 1000, .concurrency = 8),
                          DEPLOYMENT(.pools = MODEL_POOLS_SEPARATE)};
    double ratio = serving_of(&asked).balanced_ratio;
    asked.service.input_tokens *= 4;
    ck_assert(ratio > 0 && serving_of(&asked).balanced_ratio > 3 * ratio);
}
END_TEST

START_TEST(where_nothing_fits_the_nearest_miss_comes_first)
{
    serving_case asked = {"dgx-h100", LLAMA_405B, SERVICE(8, 1000, 1000), DEPLOYMENT()};
    const model_serving_plan *plan = serving_plan_of(&asked);
    model_serving nearest = entry_of(plan, 0, NULL);
    ck_assert(!nearest.fits && nearest.max_requests == 0 && nearest.tpot_s > 0);
    ck_assert_double_ge(entry_of(plan, 1, NULL).excess_bytes, nearest.excess_bytes);
    asked.service.memory_limit_bytes = 0.92 * 80 * GIB + nearest.excess_bytes + 1;
    ck_assert(entry_of(serving_plan_of(&asked), 0, NULL).fits);
}
END_TEST

START_TEST(where_no_layout_meets_the_target_the_quickest_comes_first)
{
    serving_case asked = {"dgx-h100", LLAMA_70B, SERVICE(8, 1000, 1000, .max_tpot_s = 1e-3),
                          DEPLOYMENT()};
    model_deployment layout = MODEL_DEPLOYMENT_INIT;
    model_serving nearest = entry_of(serving_plan_of(&asked), 0, &layout);
    ck_assert(layout.tp == 8 && nearest.concurrency == 1 && !nearest.tied);
    assert_close(nearest.target_miss, nearest.tpot_s / 1e-3 - 1);
}
END_TEST

START_TEST(replicas_do_not_straddle_racks)
{
    serving_case asked = {"gb200-nvl72", DEEPSEEK, SERVICE(288, 1000, 1000, FP8),
                          DEPLOYMENT(WIDE(32))};
    ck_assert_int_eq(serving_of(&asked).idle_gpus, 4 * 8);
}
END_TEST

static const struct {
    serving_case asked;
    const char *rule;
} broken[] = {
    {{"dgx-h100", LLAMA_70B, SERVICE(6, 100, 100), DEPLOYMENT(.tp = 6)}, "attention heads"},
    {{"dgx-h100", LLAMA_70B, SERVICE(8, 100, 100), DEPLOYMENT(.tp = 8, .ep = 8)},
     "a model with experts"},
    {{"dgx-h100", MIXTRAL, SERVICE(8, 100, 100), DEPLOYMENT(.tp = 8, .ep = 2)}, "1 or tp"},
    {{"dgx-h100", MIXTRAL, SERVICE(16, 100, 100), DEPLOYMENT(WIDE(16))}, "exceed the experts"},
    {{"dgx-h200", DEEPSEEK, SERVICE(24, 100, 100, FP8, .engine = MODEL_ENGINE_SGLANG),
      DEPLOYMENT(WIDE(24))},
     "divide the experts"},
    {{"dgx-h200", DEEPSEEK, SERVICE(32, 100, 100, FP8), DEPLOYMENT(.tp = 32, .ep = 1)},
     "whole blocks"},
};

START_TEST(a_layout_that_the_engine_refuses_is_timed_with_its_rule)
{
    model_serving found = entry_of(serving_plan_of(&broken[_i].asked), 0, NULL);
    ck_assert(found.tpot_s > 0 && found.broken_rule);
    assert_mentions(found.broken_rule, broken[_i].rule);
}
END_TEST

static const struct {
    serving_case asked;
    const char *cause;
} refused[] = {
    {{"dgx-h100", LLAMA_8B, SERVICE(8, 0, 100), DEPLOYMENT()}, "input_tokens"},
    {{"dgx-h100", LLAMA_8B, SERVICE(8, 100, 100, .max_tpot_s = NAN), DEPLOYMENT()}, "max_tpot_s"},
    {{"dgx-h100", LLAMA_8B, SERVICE(8, 100, 100, .engine = (model_engine)9), DEPLOYMENT()},
     "unknown engine"},
    {{"dgx-h100", LLAMA_8B, SERVICE(8, 100, 100), DEPLOYMENT(.tp = 8, .pp = 2)}, "takes 16"},
    {{"dgx-h100", LLAMA_8B, SERVICE(64, 100, 100), DEPLOYMENT(.pp = 64)}, "32 layers"},
    {{"dgx-h100", MIXTRAL, SERVICE(8, 100, 100), DEPLOYMENT(.tp = 1, .ep = 8)}, "give both as 8"},
    {{"dgx-h100", LLAMA_8B, SERVICE(8, 100, 100), DEPLOYMENT(.tp = 8, .prefill_tp = 8)},
     "two pools"},
    {{"dgx-h100", LLAMA_8B, SERVICE(8, 100, 100),
      DEPLOYMENT(.pools = MODEL_POOLS_SHARED, .prefill_tp = 2)},
     "separate pools"},
    {{"dgx-h100", LLAMA_8B, SERVICE(8, 100, 100), {0}}, "MODEL_DEPLOYMENT_INIT"},
};

START_TEST(what_has_no_meaning_is_refused_with_its_cause)
{
    const model_serving_plan *plan = NULL;
    model_error error;
    ck_assert_int_ne(try_serving_plan(&refused[_i].asked, &plan, &error), MODEL_OK);
    assert_mentions(error.message, refused[_i].cause);
}
END_TEST

START_TEST(a_search_adds_no_load_that_would_only_queue)
{
    serving_case asked = {"dgx-h200", LLAMA_8B, SERVICE(8, 8000, 100),
                          DEPLOYMENT(.tp = 4, .pp = 1, .prefill_tp = 1, .prefill_replicas = 4)};
    model_serving found = entry_of(serving_plan_of(&asked), 0, &asked.deployment);
    asked.service.concurrency = found.max_requests;
    model_serving full = serving_of(&asked);
    ck_assert_double_ge(found.tokens_per_s, 0.989 * full.tokens_per_s);
    ck_assert_double_lt(found.ttft_s, full.ttft_s / 2);
}
END_TEST

static const struct {
    serving_case asked;
    model_phase phase;
    const char *command;
} commands[] = {
    {{"dgx-h100", LLAMA_70B,
      SERVICE(8, 100, 100, .concurrency = 64, .kv_cache = MODEL_KV_CACHE_FP8),
      DEPLOYMENT(.tp = 2, .pp = 2)},
     MODEL_PHASE_DECODE,
     "vllm serve \"$MODEL\" --tensor-parallel-size 2 --pipeline-parallel-size 2 --kv-cache-dtype "
     "fp8 --max-num-batched-tokens 8192 --max-num-seqs 32"},
    {{"dgx-h200", MIXTRAL, SERVICE(4, 100, 100, .concurrency = 64, .engine = MODEL_ENGINE_SGLANG),
      DEPLOYMENT(.tp = 4, .ep = 2, .attention_dp = ON)},
     MODEL_PHASE_DECODE,
     "--tp-size 4 --attn-dp-size 4 --ep-size 2 --chunked-prefill-size 32768 --max-running-requests "
     "64"},
    {{"dgx-h200", DEEPSEEK, SERVICE(64, 100, 100, FP8, .concurrency = 2048), DEPLOYMENT(WIDE(64))},
     MODEL_PHASE_DECODE,
     "--data-parallel-size 64 --enable-expert-parallel --all2all-backend deepep_low_latency "
     "--nnodes 8"},
    {{"dgx-h200", DEEPSEEK,
      SERVICE(128, 100, 100, FP8, .concurrency = 2048, .kv_cache = MODEL_KV_CACHE_FP8),
      DEPLOYMENT(.tp = 32, .pp = 2, .ep = 32, .attention_dp = ON, .replicas = 1, .prefill_tp = 8)},
     MODEL_PHASE_DECODE,
     "|| echo \"--headless\") --kv-cache-dtype fp8 --max-num-batched-tokens 8192 --max-num-seqs 64 "
     "--kv-transfer-config '{\"kv_connector\":\"NixlConnector\",\"kv_role\":\"kv_consumer\"}'"},
    {{"amd-mi300x", DEEPSEEK, SERVICE(64, 100, 100, FP8, .concurrency = 2048),
      DEPLOYMENT(WIDE(64))},
     MODEL_PHASE_DECODE,
     "--enable-expert-parallel --nnodes 8"},
    {{"extends: amd-mi300x\nengines.vllm.command.dispatch: --all2all-backend mori", DEEPSEEK,
      SERVICE(64, 100, 100, FP8, .concurrency = 2048), DEPLOYMENT(WIDE(64))},
     MODEL_PHASE_DECODE,
     "--enable-expert-parallel --all2all-backend mori --nnodes 8"},
    {{"dgx-h200", LLAMA_8B, SERVICE(1, 10, 10, .concurrency = 10000), DEPLOYMENT()},
     MODEL_PHASE_DECODE,
     "--max-num-batched-tokens 8192 --max-num-seqs 8192"},
    {{"dgx-h200", LLAMA_8B, SERVICE(3, 100, 100, .engine = MODEL_ENGINE_TRTLLM),
      DEPLOYMENT(.tp = 1, .prefill_tp = 2)},
     MODEL_PHASE_PREFILL,
     "--tp_size 2 --max_num_tokens 8192 --server_role context"},
};

START_TEST(the_command_has_the_engines_own_flags)
{
    char text[512];
    const model_serving_plan *plan = serving_plan_of(&commands[_i].asked);
    size_t length = model_serving_plan_command(plan, 0, commands[_i].phase, text, sizeof text);
    assert_mentions(text, commands[_i].command);
    ck_assert_uint_eq(model_serving_plan_command(plan, 0, commands[_i].phase, NULL, 0), length);
}
END_TEST

static const struct {
    serving_case asked;
    model_evidence evidence;
} evidences[] = {
    {{"dgx-h100", LLAMA_70B, SERVICE(8, 100, 100), DEPLOYMENT()}, MODEL_EVIDENCE_MEASURED},
    {{"dgx-h100", LLAMA_70B, SERVICE(16, 100, 100), DEPLOYMENT()}, MODEL_EVIDENCE_EXTRAPOLATED},
    {{"dgx-h100", LLAMA_70B, SERVICE(8, 100, 100), DEPLOYMENT(.prefill_tp = 4)},
     MODEL_EVIDENCE_EXTRAPOLATED},
    {{"gb200-nvl72", LLAMA_70B, SERVICE(4, 100, 100), DEPLOYMENT()}, MODEL_EVIDENCE_EXTRAPOLATED},
    {{"gaudi3", LLAMA_70B, SERVICE(8, 100, 100), DEPLOYMENT()}, MODEL_EVIDENCE_SPECIFICATION},
};

START_TEST(what_no_run_resembles_is_said_so_and_has_a_wider_interval)
{
    model_serving measured = serving_of(&evidences[0].asked);
    model_serving found = serving_of(&evidences[_i].asked);
    ck_assert_int_eq(found.evidence, evidences[_i].evidence);
    ck_assert(_i == 0 ||
              found.high_tpot_s / found.tpot_s > 1.01 * measured.high_tpot_s / measured.tpot_s);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_of("serving search", &tests);
    add_table_test(tests, a_search_ranks_by_rate_at_the_most_load_that_meets_the_targets, searches);
    tcase_add_loop_test(tests, the_search_splits_the_pools_nearly_as_well_as_trying_every_split, 0,
                        4);
    tcase_add_test(tests, longer_prompts_need_more_of_the_gpus_to_prefill);
    tcase_add_test(tests, where_nothing_fits_the_nearest_miss_comes_first);
    tcase_add_test(tests, where_no_layout_meets_the_target_the_quickest_comes_first);
    tcase_add_test(tests, a_search_adds_no_load_that_would_only_queue);
    tcase_add_test(tests, replicas_do_not_straddle_racks);
    add_table_test(tests, a_layout_that_the_engine_refuses_is_timed_with_its_rule, broken);
    add_table_test(tests, what_has_no_meaning_is_refused_with_its_cause, refused);
    add_table_test(tests, the_command_has_the_engines_own_flags, commands);
    add_table_test(tests, what_no_run_resembles_is_said_so_and_has_a_wider_interval, evidences);
    return suite;
}
