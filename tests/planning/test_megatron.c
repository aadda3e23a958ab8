/* A layout's Megatron-LM flags and notes. */
#include "plans.h"

#include <string.h>

static const struct {
    scenario asked;
    const char *present;
    const char *absent;
} flags[] = {
    {{"dgx-h100", LLAMA_70B, JOB(64, 128, 8192),
      LAYOUT(.tp = 4, .pp = 4, .vp = 5, .cp = 2, .cp_exchange = MODEL_CP_EXCHANGE_RING)},
     "--tensor-model-parallel-size 4 --sequence-parallel --pipeline-model-parallel-size 4 "
     "--num-virtual-stages-per-pipeline-rank 5 --context-parallel-size 2 --cp-comm-type p2p "
     "--micro-batch-size 1 --global-batch-size 128 --seq-length 8192 --bf16 "
     "--use-distributed-optimizer --overlap-grad-reduce --overlap-param-gather --tp-comm-overlap",
     "expert"},
    {{"dgx-h100", LLAMA_405B, JOB(64, 64, 8192), LAYOUT(.tp = 8, .pp = 8, .vp = 8)},
     "--account-for-embedding-in-pipeline-split --account-for-loss-in-pipeline-split",
     "layout"},
    {{"dgx-h100", DEEPSEEK, JOB(256, 256, 4096), LAYOUT(.pp = 16, .ep = 16)},
     "--pipeline-model-parallel-layout 'Et*3|(t*4|)*13t*3|t*3L' --expert-model-parallel-size 16",
     "account"},
    {{"dgx-h100", DEEPSEEK, JOB(64, 64, 4096), LAYOUT(.ep = 64)},
     "flex --moe-flex-dispatcher-backend deepep --moe-router-dtype fp32",
     "alltoall"},
    {{"dgx-h100", DEEPSEEK, JOB(64, 64, 4096), LAYOUT(.ep = 1, .dispatch = MODEL_DISPATCH_FAN_OUT)},
     "--moe-token-dispatcher-type alltoall",
     "flex"},
    {{"dgx-h100", DEEPSEEK, JOB(64, 64, 4096, .overlap = OFF), LAYOUT(.ep = 64)},
     "--moe-token-dispatcher-type alltoall",
     "--overlap"},
    {{"dgx-h100", LLAMA_8B, JOB(16, 8, 4096), LAYOUT(.tp = 16)},
     "--sequence-parallel",
     "--tp-comm-overlap"},
    {{"dgx-h100", LLAMA_8B, JOB(8, 8, 4096, .precision = MODEL_PRECISION_FP8, .order = "tp-pp-dp"),
      LAYOUT(.recompute = MODEL_RECOMPUTE_FULL, .zero = MODEL_ZERO_REPLICATED)},
     "--use-tp-pp-dp-mapping --micro-batch-size 1 --global-batch-size 8 --seq-length 4096 --bf16 "
     "--fp8-format hybrid --fp8-recipe tensorwise --recompute-granularity full",
     "param-gather"},
    {{"dgx-h100", LLAMA_8B, JOB(8, 8, 4096), LAYOUT(.zero = MODEL_ZERO_FULL)},
     "--data-parallel-sharding-strategy optim_grads_params",
     "recompute"},
};

START_TEST(the_flags_say_what_the_layout_is)
{
    char text[1024];
    size_t length = model_plan_megatron_flags(fixed_plan(&flags[_i].asked), 0, text, sizeof text);
    ck_assert_uint_eq(length, strlen(text));
    assert_mentions(text, flags[_i].present);
    ck_assert_ptr_null(strstr(text, flags[_i].absent));
}
END_TEST

START_TEST(a_short_buffer_gets_the_start_and_the_whole_length)
{
    const model_plan *plan = fixed_plan(&flags[0].asked);
    char text[9];
    ck_assert_uint_eq(model_plan_megatron_flags(plan, 0, text, sizeof text),
                      strlen(flags[0].present));
    ck_assert_str_eq(text, "--tensor");
    ck_assert_ptr_null(model_plan_note(plan, 0, 0));
}
END_TEST

START_TEST(what_the_flags_cannot_say_is_noted)
{
    const model_plan *plan = fixed_plan(&(scenario){
        "dgx-h100", LLAMA_8B, JOB(4, 6, 4096, .order = "pp"), LAYOUT(.pp = 4, .vp = 2)});
    assert_mentions(model_plan_note(plan, 0, 1), "no flag for this order");
    assert_mentions(model_plan_note(plan, 0, 0), "not a multiple of pp");
    ck_assert_ptr_null(model_plan_note(plan, 0, 2));
}
END_TEST

START_TEST(experts_need_the_pipeline_outermost_unless_ep_matches_tp)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(16, 16, 4096, .order = "tp-pp-dp"),
                      LAYOUT(.tp = 2, .pp = 2, .ep = 4)};
    assert_mentions(model_plan_note(fixed_plan(&asked), 0, 0), "needs ep x etp to equal tp x cp");
    asked.layout.ep = 2;
    ck_assert_ptr_null(model_plan_note(fixed_plan(&asked), 0, 0));
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("megatron", &tests);
    add_table_test(tests, the_flags_say_what_the_layout_is, flags);
    tcase_add_test(tests, a_short_buffer_gets_the_start_and_the_whole_length);
    tcase_add_test(tests, what_the_flags_cannot_say_is_noted);
    tcase_add_test(tests, experts_need_the_pipeline_outermost_unless_ep_matches_tp);
    return suite;
}
