/* What each technique does to the peak memory, against closed forms. */
#include "plans.h"

static const double LLAMA_8B_WEIGHTS = 8030261248;
static const double LLAMA_8B_LAYER = 218112000;
static const double LLAMA_8B_HEAD = (128256.0 + 1) * 4096;

/* Bytes for each weight, on 8 data-parallel ranks. */
static const struct {
    model_job job;
    model_layout layout;
    double weights, gradients, optimizer;
} states[] = {
    {JOB(8, 8, 128), MODEL_LAYOUT_INIT, 2, 4, 12.0 / 8},
    {JOB(8, 8, 128, .gradients = MODEL_GRADIENTS_BF16), MODEL_LAYOUT_INIT, 2, 2, 12.0 / 8},
    {JOB(8, 8, 128, .optimizer_state = MODEL_OPTIMIZER_STATE_BF16_MOMENTS), MODEL_LAYOUT_INIT, 2, 4,
     8.0 / 8},
    {JOB(8, 8, 128, .optimizer_state = MODEL_OPTIMIZER_STATE_BF16), MODEL_LAYOUT_INIT, 2, 2,
     4.0 / 8},
    {JOB(8, 8, 128), LAYOUT(.zero = MODEL_ZERO_GRADIENTS), 2, 4.0 / 8, 12.0 / 8},
    {JOB(8, 8, 128), LAYOUT(.zero = MODEL_ZERO_GRADIENTS, .replicas = 2), 2, 4.0 / 4, 12.0 / 4},
    {JOB(8, 8, 128, .precision = MODEL_PRECISION_FP8), LAYOUT(.zero = MODEL_ZERO_REPLICATED), 4, 4,
     12},
    {JOB(8, 8, 128, .precision = MODEL_PRECISION_NVFP4), MODEL_LAYOUT_INIT, 1.125, 4, 12.0 / 8},
};

START_TEST(the_state_has_its_bytes_for_each_weight)
{
    model_step step = step_of(&(scenario){"dgx-b200", LLAMA_8B, states[_i].job, states[_i].layout});
    double buffer_bytes = 2 * (LLAMA_8B_LAYER + LLAMA_8B_HEAD);
    assert_close(step.weights_bytes, states[_i].weights * LLAMA_8B_WEIGHTS);
    assert_close(step.gradients_bytes, states[_i].gradients * LLAMA_8B_WEIGHTS + buffer_bytes);
    assert_close(step.optimizer_bytes, states[_i].optimizer * LLAMA_8B_WEIGHTS);
}
END_TEST

static double activations_recomputing(int layers, int vp)
{
    return step_of(&(scenario){"dgx-h100", LLAMA_70B, JOB(4, 4, 8192),
                               LAYOUT(.pp = 4, .vp = vp, .recompute = MODEL_RECOMPUTE_FULL,
                                      .recompute_layers = layers)})
        .activations_bytes;
}

/* The first rank holds four micro-batches. A layer saves two norms' inputs and outputs, Q, K, V,
 * attention's output and log-sum-exp, and three values for each of the MLP's columns. */
START_TEST(each_recomputed_layer_saves_only_its_input)
{
    double layer_bytes = 8192 * (2.0 * (4 * 8192 + 10240 + 8192 + 3 * 28672) + 4 * 64);
    double dropped_bytes = layer_bytes - 2.0 * 8192 * 8192;
    assert_close(activations_recomputing(1, 1) - activations_recomputing(4, 1),
                 4 * 3 * dropped_bytes);
    assert_close(activations_recomputing(20, 1), activations_recomputing(0, 1));
    assert_close(activations_recomputing(99, 1), activations_recomputing(0, 1));
    assert_close(activations_recomputing(2, 2), activations_recomputing(4, 1));
}
END_TEST

static double expert_activations(model_job job, int ep)
{
    return step_of(&(scenario){"dgx-b200", DEEPSEEK, job,
                               LAYOUT(.ep = ep, .zero = MODEL_ZERO_FULL,
                                      .recompute = MODEL_RECOMPUTE_FULL,
                                      .dispatch = MODEL_DISPATCH_ALLTOALL)})
        .activations_bytes;
}

/* A rank with only 4 of the experts cannot receive a token more than 4 times. */
START_TEST(fixed_shapes_hold_the_worst_case_of_routing)
{
    model_job job = JOB(64, 64, 4096, .framework = MODEL_FRAMEWORK_MAXTEXT);
    double row_bytes = 2.0 * (6 * 7168 + 2 * 3 * 2048);
    assert_close(expert_activations(job, 16) - expert_activations(job, 8),
                 8 * 4096 * 8 * row_bytes);
    assert_close(expert_activations(job, 64), expert_activations(job, 32));
    job.capacity = 1.25;
    assert_close(expert_activations(job, 16), expert_activations(job, 8));
}
END_TEST

static double pipeline_activations(model_framework framework, int micro_batches)
{
    return step_of(&(scenario){"dgx-h100", LLAMA_70B,
                               JOB(4, micro_batches, 8192, .framework = framework),
                               LAYOUT(.pp = 4, .recompute = MODEL_RECOMPUTE_FULL)})
        .activations_bytes;
}

/* Each of a rank's 20 layers saves its input. */
START_TEST(a_compiled_pipeline_holds_every_micro_batch)
{
    assert_close(pipeline_activations(MODEL_FRAMEWORK_MAXTEXT, 32) -
                     pipeline_activations(MODEL_FRAMEWORK_MAXTEXT, 8),
                 24 * 20 * 2.0 * 8192 * 8192);
    assert_close(pipeline_activations(MODEL_FRAMEWORK_MEGATRON, 32),
                 pipeline_activations(MODEL_FRAMEWORK_MEGATRON, 8));
}
END_TEST

START_TEST(ep_overlap_holds_one_more_chunk)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(32, 256, 4096),
                      LAYOUT(.pp = 4, .vp = 2, .ep = 8, .ep_overlap = OFF)};
    double without_bytes = step_of(&asked).activations_bytes;
    asked.layout.ep_overlap = ON;
    /* 11 chunks of 4 layers become 12, and one layer more. */
    ck_assert_double_eq_tol(step_of(&asked).activations_bytes / without_bytes, 49.0 / 44, 0.005);
}
END_TEST

START_TEST(torchtitans_fsdp_holds_a_pipeline_stage_whole)
{
    scenario asked = {"dgx-h100", LLAMA_70B,
                      JOB(64, 64, 4096, .framework = MODEL_FRAMEWORK_TORCHTITAN),
                      LAYOUT(.pp = 4, .zero = MODEL_ZERO_FULL)};
    ck_assert_double_gt(step_of(&asked).weights_bytes, 2 * 70e9 / 4);
    ck_assert_double_gt(step_of(&asked).gradients_bytes, 4 * 70e9 / 4);
    asked.layout.pp = 1;
    ck_assert_double_lt(step_of(&asked).weights_bytes, 2 * 70e9 / 16);
}
END_TEST

START_TEST(a_layout_is_tight_if_it_fits_but_its_range_does_not)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(8, 8, 4096), MODEL_LAYOUT_INIT};
    model_step step = step_of(&asked);
    assert_close(step.high_memory_bytes, step.memory_bytes + 0.15 * step.activations_bytes);
    ck_assert(step.low_memory_bytes < step.memory_bytes);
    const double limits_bytes[] = {step.memory_bytes - 1, step.memory_bytes,
                                   step.high_memory_bytes};
    for (int i = 0; i < 3; i++) {
        asked.job.memory_limit_bytes = limits_bytes[i];
        ck_assert_int_eq(step_of(&asked).fits, i > 0);
        ck_assert_int_eq(step_of(&asked).tight, i == 1);
    }
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("memory", &tests);
    add_table_test(tests, the_state_has_its_bytes_for_each_weight, states);
    tcase_add_test(tests, each_recomputed_layer_saves_only_its_input);
    tcase_add_test(tests, fixed_shapes_hold_the_worst_case_of_routing);
    tcase_add_test(tests, a_compiled_pipeline_holds_every_micro_batch);
    tcase_add_test(tests, ep_overlap_holds_one_more_chunk);
    tcase_add_test(tests, torchtitans_fsdp_holds_a_pipeline_stage_whole);
    tcase_add_test(tests, a_layout_is_tight_if_it_fits_but_its_range_does_not);
    return suite;
}
