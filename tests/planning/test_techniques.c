/* What each of today's training techniques does to the time of a step. */
#include "plans.h"

static const double LLAMA_8B_WEIGHTS = 8030261248;

static double total_bytes(const scenario *asked, const char *purpose)
{
    model_collective call = call_of(asked, purpose);
    return (double)call.bytes * (double)call.count;
}

START_TEST(tensor_split_experts_gather_their_tokens)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(8, 8, 4096, .imbalance = 1),
                      LAYOUT(.ep = 4, .etp = 2)};
    model_collective gather = call_of(&asked, "gather experts' inputs");
    ck_assert(gather.ranks == 2 && gather.stride == 1 && gather.count == 2 * 32);
    ck_assert_int_eq(gather.bytes, 2 * 2 * 4096 * 4096 * 2); /* 2 k T h x etp */
    ck_assert_int_eq(call_of(&asked, "dispatch tokens").stride, 2);
    model_step split = step_of(&asked);
    asked.layout = (model_layout)LAYOUT(.ep = 8);
    assert_close(split.weights_bytes, step_of(&asked).weights_bytes);
}
END_TEST

START_TEST(real_routing_is_slower_unless_a_capacity_fixes_the_load)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(8, 8, 4096),
                      LAYOUT(.ep = 8, .dispatch = MODEL_DISPATCH_ALLTOALL)};
    model_step balanced = step_of(&asked);
    asked.job.routing = MODEL_ROUTING_REAL;
    ck_assert_double_gt(step_of(&asked).step_s, 1.1 * balanced.step_s);
    asked.job.capacity = 1.25;
    ck_assert_int_eq(call_of(&asked, "dispatch tokens").bytes, 5 * 2 * 4096 * 4096 / 2);
    double real_s = step_of(&asked).step_s;
    asked.job.routing = MODEL_ROUTING_BALANCED;
    assert_close(step_of(&asked).step_s, real_s);
}
END_TEST

START_TEST(expert_traffic_hides_only_behind_another_micro_batch)
{
    model_dimension ep = MODEL_DIMENSION_EP;
    scenario asked = {"dgx-h100", MIXTRAL, JOB(8, 256, 4096, .graphs = MODEL_GRAPHS_FULL),
                      LAYOUT(.ep = 8, .ep_overlap = ON)};
    model_step paired = step_of(&asked);
    ck_assert_double_lt(paired.exposed_s[ep], 0.8 * paired.traffic_s[ep]);
    asked.job.global_batch = 8;
    model_step alone = step_of(&asked);
    assert_close(alone.exposed_s[ep], alone.traffic_s[ep]);
}
END_TEST

START_TEST(a_compiled_pipeline_has_no_backward_pass_to_hide_expert_traffic_behind)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(32, 256, 4096, .framework = MODEL_FRAMEWORK_MAXTEXT),
                      LAYOUT(.pp = 4, .vp = 2, .ep = 8, .ep_overlap = ON)};
    model_step step = step_of(&asked);
    ck_assert_double_gt(step.traffic_s[MODEL_DIMENSION_EP], 0);
    assert_close(step.exposed_s[MODEL_DIMENSION_EP], step.traffic_s[MODEL_DIMENSION_EP]);
}
END_TEST

START_TEST(graphs_spare_the_host)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(8, 8, 256), LAYOUT(.ep = 8)};
    double eager_s = step_of(&asked).host_s;
    asked.job.graphs = MODEL_GRAPHS_PARTIAL;
    double partial_s = step_of(&asked).host_s;
    ck_assert(partial_s > 0 && partial_s < 0.7 * eager_s);
    asked.job.graphs = MODEL_GRAPHS_FULL;
    ck_assert_double_lt(step_of(&asked).host_s, 1e-9);
}
END_TEST

START_TEST(multi_token_prediction_adds_a_layer_and_a_head)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(8, 8, 8192), LAYOUT(.tp = 2)};
    int64_t scatters = call_of(&asked, "scatter activations").count;
    int64_t losses = call_of(&asked, "sum the loss").count;
    asked.job.mtp = 1;
    ck_assert_int_eq(call_of(&asked, "sum the loss").count, 2 * losses);
    /* In each of two micro-batches: the layer's four, the head's one and the projection's one. */
    ck_assert_int_eq(call_of(&asked, "scatter activations").count, scatters + 2 * 6);
}
END_TEST

START_TEST(each_recipe_gathers_weights_in_its_own_width)
{
    static const double weight_bytes[] = {2, 1, 1, 2, 0.5};
    scenario asked = {"gb200-nvl72", LLAMA_8B, JOB(8, 8, 8192), MODEL_LAYOUT_INIT};
    double bf16_s = step_of(&asked).step_s;
    asked.job.recipe = (model_recipe)_i;
    asked.job.precision = _i == MODEL_RECIPE_NVFP4 ? MODEL_PRECISION_NVFP4 : MODEL_PRECISION_FP8;
    ck_assert_double_eq_tol(total_bytes(&asked, "gather weights") / LLAMA_8B_WEIGHTS,
                            weight_bytes[_i], 1e-3);
    ck_assert_double_lt(step_of(&asked).step_s, 0.9 * bf16_s);
}
END_TEST

START_TEST(zero_2_reduces_in_every_micro_batch_but_gathers_once)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(8, 32, 8192), LAYOUT(.zero = MODEL_ZERO_GRADIENTS)};
    ck_assert_double_eq_tol(total_bytes(&asked, "gather weights") / LLAMA_8B_WEIGHTS, 2, 1e-3);
    ck_assert_double_eq_tol(total_bytes(&asked, "sum gradients") / LLAMA_8B_WEIGHTS, 4 * 4, 1e-3);
    asked.job.gradients = MODEL_GRADIENTS_BF16;
    ck_assert_double_eq_tol(total_bytes(&asked, "sum gradients") / LLAMA_8B_WEIGHTS, 4 * 2, 1e-3);
}
END_TEST

START_TEST(hybrid_sharding_sends_only_shards_between_nodes)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(32, 32, 8192, .gradients = MODEL_GRADIENTS_FP32),
                      LAYOUT(.zero = MODEL_ZERO_FULL, .replicas = 4)};
    ck_assert_str_eq(call_of(&asked, "gather weights").tier_name, "nvlink");
    model_collective sum = call_of(&asked, "sum replicas' gradients");
    ck_assert(sum.op == MODEL_ALL_REDUCE && sum.ranks == 4 && sum.stride == 8);
    ck_assert_double_eq_tol(total_bytes(&asked, "sum replicas' gradients") / LLAMA_8B_WEIGHTS,
                            4.0 / 8, 1e-3);
}
END_TEST

START_TEST(an_all_gather_exchange_gathers_twice_and_scatters_once)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(4, 1, 8192),
                      LAYOUT(.cp = 4, .cp_exchange = MODEL_CP_EXCHANGE_ALLGATHER)};
    model_collective gather = call_of(&asked, "gather keys and values");
    ck_assert_int_eq(gather.bytes, 8192 * 8 * 256 * 2);
    ck_assert_int_eq(gather.count, 2 * 32);
    ck_assert_int_eq(call_of(&asked, "sum keys' and values' gradients").count, 32);
}
END_TEST

START_TEST(recomputing_a_quarter_of_the_layers_costs_a_quarter)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(8, 8, 8192, .graphs = MODEL_GRAPHS_FULL),
                      MODEL_LAYOUT_INIT};
    double none_s = step_of(&asked).compute_s;
    asked.layout.recompute = MODEL_RECOMPUTE_FULL;
    double full_s = step_of(&asked).compute_s;
    asked.layout.recompute_layers = 8;
    assert_close(step_of(&asked).compute_s - none_s, (full_s - none_s) / 4);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("techniques", &tests);
    tcase_add_test(tests, tensor_split_experts_gather_their_tokens);
    tcase_add_test(tests, real_routing_is_slower_unless_a_capacity_fixes_the_load);
    tcase_add_test(tests, expert_traffic_hides_only_behind_another_micro_batch);
    tcase_add_test(tests, graphs_spare_the_host);
    tcase_add_test(tests, multi_token_prediction_adds_a_layer_and_a_head);
    tcase_add_loop_test(tests, each_recipe_gathers_weights_in_its_own_width,
                        MODEL_RECIPE_TENSORWISE, MODEL_RECIPE_NVFP4 + 1);
    tcase_add_test(tests, zero_2_reduces_in_every_micro_batch_but_gathers_once);
    tcase_add_test(tests, hybrid_sharding_sends_only_shards_between_nodes);
    tcase_add_test(tests, an_all_gather_exchange_gathers_twice_and_scatters_once);
    tcase_add_test(tests, recomputing_a_quarter_of_the_layers_costs_a_quarter);
    tcase_add_test(tests, a_compiled_pipeline_has_no_backward_pass_to_hide_expert_traffic_behind);
    return suite;
}
