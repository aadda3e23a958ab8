/* Compute, overlap and memory, against closed forms and against each other. */
#include "plans.h"

static const double LLAMA_8B_WEIGHTS = 8030261248;

/* Nothing but arithmetic takes time, and that runs at the peak. */
static const char IDEAL[] =
    "extends: dgx-h100\n"
    "accelerator: {memory_rate: 5000 TB/s, training: {matmul_efficiency: 1, fp8_efficiency: 1,"
    " attention_efficiency: 1, wave: 1, kernel: 0 us, host: 0 us, speed_spread: 0}}";

START_TEST(an_ideal_accelerator_does_six_flops_for_each_weight_and_token)
{
    scenario asked = {IDEAL, LLAMA_8B, JOB(1, 4, 8192), MODEL_LAYOUT_INIT};
    double head = 128256.0 * 4096;
    double layers = LLAMA_8B_WEIGHTS - 2 * head;
    double scores = 32 * 8192.0 * 4096; /* causal: half of two GEMMs */
    double s_per_multiply_add = 2 * 4 * 8192 / 989e12;
    model_step step = step_of(&asked);
    ck_assert_double_eq_tol(step.step_s / (3 * (layers + head) + 3.5 * scores) / s_per_multiply_add,
                            1, 0.015);
    ck_assert_double_eq_tol(
        step.mfu * step.step_s / (3 * (layers + head + scores)) / s_per_multiply_add, 1, 1e-3);
    assert_close(step.tokens_per_s, 4 * 8192 / step.step_s);

    asked.layout.recompute = MODEL_RECOMPUTE_FULL;
    ck_assert_double_eq_tol(
        (step_of(&asked).step_s - step.step_s) / (layers + scores) / s_per_multiply_add, 1, 0.015);
    asked.layout.recompute = MODEL_RECOMPUTE_NONE;
    asked.job.precision = MODEL_PRECISION_FP8; /* only the layers' GEMMs are twice as quick */
    ck_assert_double_eq_tol(
        (step.step_s - step_of(&asked).step_s) / (1.5 * layers) / s_per_multiply_add, 1, 0.015);
}
END_TEST

/* Of Qwen3-Next's 48 layers, only the 12 with full attention cost more for each token as the
 * sequence grows. */
START_TEST(linear_attention_costs_the_same_at_any_length)
{
    scenario asked = {IDEAL, QWEN3_NEXT, JOB(1, 8, 8192), LAYOUT(.micro_batch = 8)};
    model_step brief = step_of(&asked);
    asked.job = (model_job)JOB(1, 1, 65536);
    asked.layout.micro_batch = 1;
    model_step lengthy = step_of(&asked);
    double more_scores = 65536.0 * (65536 - 8192) / 2 * 16 * 12;
    ck_assert_double_eq_tol((lengthy.mfu * lengthy.step_s - brief.mfu * brief.step_s) * 989e12 /
                                (6 * more_scores * 2 * 256),
                            1, 1e-6);
    ck_assert_double_eq_tol((lengthy.step_s - brief.step_s) * 989e12 / (7 * more_scores * 2 * 256),
                            1, 0.15);
    assert_close(lengthy.activations_bytes, brief.activations_bytes);
}
END_TEST

START_TEST(linear_attention_swaps_heads_even_in_a_ring)
{
    scenario asked = {"dgx-h100", QWEN3_NEXT, JOB(8, 1, 8192),
                      LAYOUT(.tp = 2, .cp = 4, .cp_exchange = MODEL_CP_EXCHANGE_RING)};
    model_collective swap = call_of(&asked, "swap linear attention's heads");
    ck_assert_int_eq(swap.op, MODEL_ALLTOALL);
    ck_assert_int_eq(swap.count, 36 * 4);
    ck_assert_int_eq(swap.bytes, 2048 * (2 * 2048 + 3 * 4096 + 2 * 32) / 2);
}
END_TEST

START_TEST(small_gemms_are_less_efficient)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(1, 64, 128), LAYOUT(.micro_batch = 1)};
    double small_mfu = step_of(&asked).mfu;
    asked.layout.micro_batch = 64;
    ck_assert_double_gt(step_of(&asked).mfu, 3 * small_mfu);
}
END_TEST

START_TEST(overlap_hides_traffic_at_a_cost)
{
    scenario asked = {"dgx-h100", LLAMA_70B, JOB(128, 256, 8192),
                      LAYOUT(.tp = 4, .pp = 4, .vp = 5, .sequence_parallel = OFF)};
    model_step hidden = step_of(&asked);
    asked.job.overlap = OFF;
    model_step exposed = step_of(&asked);
    static const model_dimension hiding[] = {MODEL_DIMENSION_TP, MODEL_DIMENSION_DP,
                                             MODEL_DIMENSION_PP};
    for (int i = 0; i < COUNT_OF(hiding); i++) {
        assert_close(exposed.exposed_s[hiding[i]], exposed.traffic_s[hiding[i]]);
        ck_assert_double_lt(hidden.exposed_s[hiding[i]], 0.9 * hidden.traffic_s[hiding[i]]);
        ck_assert_double_gt(hidden.exposed_s[hiding[i]], 0.05 * hidden.traffic_s[hiding[i]]);
    }
}
END_TEST

/* Halving the network's rate adds only to the sends of the 4 x (1 - 1/5) micro-batches that fill
 * and drain the pipeline. */
START_TEST(a_slow_link_costs_nothing_more_while_it_stays_hidden)
{
    scenario asked = {"extends: dgx-h100\ntiers.network.via.lanes: 2", LLAMA_70B, JOB(32, 64, 8192),
                      LAYOUT(.tp = 8, .pp = 4, .vp = 5)};
    model_step quick = step_of(&asked);
    asked.system = "extends: dgx-h100\ntiers.network.via.lanes: 1";
    model_step slow = step_of(&asked);
    model_dimension pp = MODEL_DIMENSION_PP;
    ck_assert_double_gt(slow.traffic_s[pp], 1.5 * quick.traffic_s[pp]);
    assert_close(slow.exposed_s[pp] - quick.exposed_s[pp],
                 (slow.traffic_s[pp] - quick.traffic_s[pp]) * 4 * (1 - 1.0 / 5) / 64);
}
END_TEST

START_TEST(imbalance_slows_the_experts_and_their_traffic)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(8, 64, 4096, .imbalance = 1), LAYOUT(.ep = 8)};
    model_step even = step_of(&asked);
    asked.job.imbalance = 2;
    model_step skewed = step_of(&asked);
    ck_assert_double_gt(skewed.compute_s, 1.5 * even.compute_s);
    ck_assert_double_gt(skewed.exposed_s[MODEL_DIMENSION_EP],
                        1.5 * even.exposed_s[MODEL_DIMENSION_EP]);
    ck_assert_double_gt(skewed.activations_bytes, 1.5 * even.activations_bytes);
}
END_TEST

/* Rajbhandari et al. (2019), with gradients in FP32. A few layers' buffers come on top. */
START_TEST(sharding_divides_the_state)
{
    static const double bytes_per_weight[] = {18, 6 + 12.0 / 16, 18.0 / 16};
    scenario asked = {"dgx-h100", LLAMA_405B, JOB(16, 16, 4096),
                      LAYOUT(.zero = (model_zero)(MODEL_ZERO_REPLICATED + _i))};
    model_step step = step_of(&asked);
    double state_bytes = step.weights_bytes + step.gradients_bytes + step.optimizer_bytes;
    double buffer_bytes = state_bytes - bytes_per_weight[_i] * 405853388800;
    ck_assert(buffer_bytes >= 0 && buffer_bytes < 2 * (5 * 3.2e9));
    assert_close(step.memory_bytes, state_bytes + step.activations_bytes);
}
END_TEST

/* Korthikanti et al. (2022), table 2: a layer keeps this many times s b h bytes, at t = 8. */
#define SCORES (5.0 * 96 * 2048 / 12288)
static const struct {
    model_toggle sequence_parallel;
    model_recompute recompute;
    double kept;
} activations[] = {
    {OFF, MODEL_RECOMPUTE_NONE, 10 + 24.0 / 8 + SCORES / 8},
    {ON, MODEL_RECOMPUTE_NONE, 34.0 / 8 + SCORES / 8},
    {OFF, MODEL_RECOMPUTE_SELECTIVE, 10 + 24.0 / 8},
    {ON, MODEL_RECOMPUTE_SELECTIVE, 34.0 / 8},
    {OFF, MODEL_RECOMPUTE_FULL, 2},
};

START_TEST(the_first_stage_keeps_the_published_activations)
{
    scenario asked = {"dgx-a100", GPT3, JOB(64, 64, 2048, .attention = MODEL_ATTENTION_PLAIN),
                      LAYOUT(.tp = 8, .pp = 8, .recompute = activations[_i].recompute,
                             .sequence_parallel = activations[_i].sequence_parallel)};
    double layer_bytes = activations[_i].kept * 2048 * 12288;
    double recomputed_bytes = step_of(&asked).activations_bytes - 96 * layer_bytes;
    ck_assert(recomputed_bytes > -1 && recomputed_bytes <= activations[0].kept * 2048 * 12288 + 1);

    /* Interleaving holds 1 + (p - 1) / (p v) times as much. */
    asked.layout.vp = 3;
    assert_close(step_of(&asked).activations_bytes,
                 96 * layer_bytes * (1 + 7.0 / 24) + recomputed_bytes);
}
END_TEST

START_TEST(a_calibration_changes_the_step)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(8, 8, 4096, .overlap = OFF), LAYOUT(.tp = 8)};
    model_step stock = step_of(&asked);
    asked.system = "extends: dgx-h100\nlibrary.correction.curves: |\n"
                   "  all_gather ranks=8 nodes=1 scale=1 from=1048576 3 3 3 3 3 3 3 3\n";
    model_step slow = step_of(&asked);
    ck_assert_double_gt(slow.traffic_s[MODEL_DIMENSION_TP],
                        1.5 * stock.traffic_s[MODEL_DIMENSION_TP]);
    model_query gather = QUERY(ALL_GATHER, 8, 4096 * 4096 * 2);
    assert_close(call_of(&asked, "gather activations").time_s,
                 predict_on(asked.system, &gather).time_s);
}
END_TEST

START_TEST(structs_may_be_older_or_newer)
{
    model_system *system = open_system("dgx-h100");
    model_transformer *model = open_model(LLAMA_8B);
    struct {
        model_job job;
        int later;
    } newer = {JOB(8, 8, 4096), 0};
    newer.job.size = sizeof newer;
    model_step older = {.size = offsetof(model_step, mfu), .mfu = -1};
    ck_assert_int_eq(model_step_predict(system, model, &newer.job, NULL, &older, NULL), MODEL_OK);
    ck_assert(older.step_s > 0 && older.mfu == -1);
    newer.later = 1;
    ck_assert_int_eq(model_step_predict(system, model, &newer.job, NULL, &older, NULL),
                     MODEL_ERROR_UNSUPPORTED);
    ck_assert_int_eq(model_step_predict(system, model, NULL, NULL, &older, NULL),
                     MODEL_ERROR_ARGUMENT);
    ck_assert_int_eq(model_step_predict(NULL, model, &newer.job, NULL, &older, NULL),
                     MODEL_ERROR_ARGUMENT);
    model_transformer_close(model);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("steps", &tests);
    tcase_add_test(tests, an_ideal_accelerator_does_six_flops_for_each_weight_and_token);
    tcase_add_test(tests, linear_attention_costs_the_same_at_any_length);
    tcase_add_test(tests, linear_attention_swaps_heads_even_in_a_ring);
    tcase_add_test(tests, small_gemms_are_less_efficient);
    tcase_add_test(tests, overlap_hides_traffic_at_a_cost);
    tcase_add_test(tests, a_slow_link_costs_nothing_more_while_it_stays_hidden);
    tcase_add_test(tests, imbalance_slows_the_experts_and_their_traffic);
    tcase_add_loop_test(tests, sharding_divides_the_state, 0, 3);
    add_table_test(tests, the_first_stage_keeps_the_published_activations, activations);
    tcase_add_test(tests, a_calibration_changes_the_step);
    tcase_add_test(tests, structs_may_be_older_or_newer);
    return suite;
}
