/* The bytes that a rank sends in each dimension, against closed forms, and where its groups sit.
 *
 * b sequences of s tokens, of h values of 2 bytes; L layers; m micro-batches. A ring sends
 * (n - 1) / n of the buffer to gather or to scatter, and twice that to all-reduce. */
#include "plans.h"

static const double LLAMA_8B_WEIGHTS = 8030261248;

static double sent(const scenario *asked, model_dimension dimension)
{
    return step_of(asked).sent_bytes[dimension];
}

/* Sizes are rounded up to whole bytes. */
#define assert_bytes(actual, expected) ck_assert_double_eq_tol((actual) / (expected), 1, 1e-6)

START_TEST(tensor_parallelism_reduces_four_times_a_layer)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(8, 6, 4096),
                      LAYOUT(.tp = 8, .micro_batch = 2, .sequence_parallel = OFF)};
    double tokens = 6 * 4096;
    double all_reduce = 2 * 7.0 / 8;
    double loss = 3 * tokens * 4 * all_reduce;
    /* The embedding reduces once on the way forward, and the head once on the way back. */
    assert_bytes(sent(&asked, MODEL_DIMENSION_TP),
                 (4 * 32 + 2) * tokens * 4096 * 2 * all_reduce + loss);
    asked.layout.recompute = MODEL_RECOMPUTE_FULL;
    assert_bytes(sent(&asked, MODEL_DIMENSION_TP),
                 (6 * 32 + 2) * tokens * 4096 * 2 * all_reduce + loss);
}
END_TEST

/* Korthikanti et al. (2022): four gathers and four scatters, and two more gathers since inputs are
 * kept in shards. */
START_TEST(sequence_parallelism_gathers_six_times_and_scatters_four)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(4, 3, 4096), LAYOUT(.tp = 4)};
    double values = 3.0 * 4096 * 4096 * 3 / 4;
    double loss = 3 * (3.0 * 4096) * 4 * 2 * 3 / 4;
    double gathers = 6 * 32 + 3;
    double scatters = 4 * 32 + 2;
    assert_bytes(sent(&asked, MODEL_DIMENSION_TP), (gathers + scatters) * 2 * values + loss);
    asked.job.precision = MODEL_PRECISION_FP8;
    assert_bytes(sent(&asked, MODEL_DIMENSION_TP), (gathers + 2 * scatters) * values + loss);
}
END_TEST

START_TEST(a_pipeline_sends_each_chunk_forward_and_back)
{
    int vp = _i;
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(16, 32, 4096), LAYOUT(.tp = 2, .pp = 4, .vp = vp)};
    /* On the last rank. Without interleaving the count is that of a rank in the middle. */
    assert_bytes(sent(&asked, MODEL_DIMENSION_PP), 2.0 * vp * 16 * 4096 * 4096 * 2 / 2);
}
END_TEST

START_TEST(tied_embeddings_are_summed_between_the_ends)
{
    scenario asked = {"dgx-h100", GPT3, JOB(64, 8, 2048), LAYOUT(.tp = 8, .pp = 8)};
    assert_bytes(sent(&asked, MODEL_DIMENSION_PP), (2.0 * 8 * 2048 * 2 + 50257 * 4) * 12288 / 8);
}
END_TEST

START_TEST(data_parallelism_moves_the_weights_by_its_stage)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(32, 32 * 5, 4096), LAYOUT(.dp = 32)};
    double share = LLAMA_8B_WEIGHTS * 31 / 32;
    asked.layout.zero = MODEL_ZERO_REPLICATED; /* FP32 gradients, all-reduced */
    assert_bytes(sent(&asked, MODEL_DIMENSION_DP), 2 * 4 * share);
    asked.layout.zero = MODEL_ZERO_OPTIMIZER; /* those scattered, and the weights gathered */
    assert_bytes(sent(&asked, MODEL_DIMENSION_DP), (4 + 2) * share);
    asked.layout.zero = MODEL_ZERO_FULL; /* two gathers and a scatter in each micro-batch */
    assert_bytes(sent(&asked, MODEL_DIMENSION_DP), 5 * 3 * 2 * share);
}
END_TEST

START_TEST(fsdp_gathers_an_interleaved_chunk_once_for_pp_micro_batches)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(32, 8 * 12, 4096),
                      LAYOUT(.pp = 4, .zero = MODEL_ZERO_FULL)};
    double plain_bytes = sent(&asked, MODEL_DIMENSION_DP);
    asked.layout.vp = 2;
    assert_bytes(sent(&asked, MODEL_DIMENSION_DP), plain_bytes / 4);
}
END_TEST

START_TEST(context_ranks_share_their_weights_too)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(32, 8, 4096), LAYOUT(.cp = 4)};
    assert_bytes(sent(&asked, MODEL_DIMENSION_DP), 6 * LLAMA_8B_WEIGHTS * 31 / 32);
}
END_TEST

START_TEST(experts_are_replicated_over_fewer_ranks)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(32, 32, 4096), LAYOUT(.ep = 8)};
    double expert = 32 * 3.0 * 4096 * 14336;
    double others = 46702792704 - 8 * expert;
    assert_bytes(sent(&asked, MODEL_DIMENSION_DP), 6 * (others * 31 / 32 + expert * 3 / 4));
}
END_TEST

START_TEST(context_parallelism_passes_keys_or_swaps_heads)
{
    scenario asked = {"dgx-h100", LLAMA_8B, JOB(8, 3, 32768),
                      LAYOUT(.tp = 2, .cp = 4, .cp_exchange = MODEL_CP_EXCHANGE_RING)};
    double head_bytes = 3 * 32 * (32768.0 / 4) * 128 * 2; /* of one head, in all layers */
    /* 4 keys and 4 values go 3 hops: forward, back, and as gradients. */
    assert_bytes(sent(&asked, MODEL_DIMENSION_CP), 8 * head_bytes * 3 * 3);
    /* 16 queries, 16 outputs, 4 keys and 4 values are swapped in each pass. */
    asked.layout.cp_exchange = MODEL_CP_EXCHANGE_ALLTOALL;
    assert_bytes(sent(&asked, MODEL_DIMENSION_CP), 2 * 40 * head_bytes * 3 / 4);
}
END_TEST

START_TEST(experts_get_k_copies_of_each_token_and_send_them_back)
{
    scenario asked = {"dgx-h100", DEEPSEEK, JOB(64, 64, 4096),
                      LAYOUT(.tp = 2, .ep = 32, .dispatch = MODEL_DISPATCH_ALLTOALL)};
    double values = 58 * (2 * 4096.0 / 2) * 8 * 7168 * 31 / 32;
    assert_bytes(sent(&asked, MODEL_DIMENSION_EP), 4 * 2 * values);
    asked.job.fp8_dispatch = ON; /* with an FP32 scale for each 128 values */
    assert_bytes(sent(&asked, MODEL_DIMENSION_EP), 2 * (2 + 1 + 4.0 / 128) * values);
}
END_TEST

/* A token's two experts of 8 are on one of 4 ranks once in 7 times. */
START_TEST(within_a_node_a_fan_out_sends_once_to_each_rank)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(8, 8, 4096),
                      LAYOUT(.ep = 4, .dispatch = MODEL_DISPATCH_FAN_OUT)};
    assert_bytes(sent(&asked, MODEL_DIMENSION_EP),
                 4 * 32 * 4096.0 * (2 - 1.0 / 7) * 4096 * 2 * 3 / 4);
}
END_TEST

/* DeepSeek-V3 keeps a token's 8 experts to 4 of 8 nodes. */
START_TEST(across_nodes_a_fan_out_is_what_model_predict_gives_for_the_routers_limit)
{
    scenario asked = {"hgx-h800", DEEPSEEK, JOB(64, 64, 4096, .imbalance = 1.25), LAYOUT(.ep = 64)};
    model_query query =
        QUERY(DISPATCH, 64, 0, .kernel = MODEL_KERNEL_THROUGHPUT, .skew = 1.25, .tokens = 4096,
              .hidden = 7168, .experts = 256, .top_k = 8, .max_nodes = 4);
    model_collective call = call_of(&asked, "dispatch tokens");
    ck_assert_int_eq(call.algorithm, MODEL_ALGORITHM_FAN_OUT);
    assert_close(call.time_s, predict_on("hgx-h800", &query).time_s);
    asked.layout.dispatch = MODEL_DISPATCH_ALLTOALL;
    ck_assert_double_gt(call_of(&asked, "dispatch tokens").time_s, 1.8 * call.time_s);
}
END_TEST

static const struct {
    const char *order;
    const char *purpose;
    int stride;
    const char *tier;
} placements[] = {
    {NULL, "gather activations", 1, "nvlink"},
    {NULL, "dispatch tokens", 1, "nvlink"},
    {NULL, "sum experts' gradients", 8, "network"},
    {NULL, "send to the next stage", 32, "network"},
    {"dp-tp-pp", "gather activations", 8, "network"},
    {"dp", "sum gradients", 1, "nvlink"},
    {"pp", "send to the next stage", 1, "nvlink"},
    {"pp", "gather activations", 2, "nvlink"},
    {"tp,pp,dp", "send to the next stage", 4, "nvlink"},
    {"tp-cp-dp-ep-pp", "dispatch tokens", 4, "network"},
    {"tp-cp-dp-ep-pp", "sum experts' gradients", 1, "nvlink"},
};

START_TEST(the_order_places_each_group)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(64, 64, 4096, .order = placements[_i].order),
                      LAYOUT(.tp = 4, .pp = 2, .ep = 8)};
    model_collective call = call_of(&asked, placements[_i].purpose);
    ck_assert_int_eq(call.stride, placements[_i].stride);
    ck_assert_str_eq(call.tier_name, placements[_i].tier);
}
END_TEST

START_TEST(sibling_groups_share_the_nics)
{
    const char *system = "extends: dgx-h100\ntiers: {network: {nics: 1, rails: false}}";
    scenario asked = {system, LLAMA_8B, JOB(64, 8, 4096, .overlap = OFF), LAYOUT(.tp = 8)};
    model_collective call = call_of(&asked, "sum gradients");
    model_query shared = QUERY(REDUCE_SCATTER, 8, call.bytes, .stride = 8, .siblings = 8);
    model_query alone = QUERY(REDUCE_SCATTER, 8, call.bytes, .stride = 8, .siblings = 1);
    assert_close(call.time_s, predict_on(system, &shared).time_s);
    ck_assert_double_gt(call.time_s, 6 * predict_on(system, &alone).time_s);
}
END_TEST

START_TEST(a_group_that_straddles_nodes_uses_the_network)
{
    scenario asked = {"dgx-h100", GPT3, JOB(24, 4, 2046), LAYOUT(.tp = 6)};
    ck_assert_str_eq(call_of(&asked, "gather activations").tier_name, "network");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("traffic", &tests);
    tcase_add_test(tests, tensor_parallelism_reduces_four_times_a_layer);
    tcase_add_test(tests, sequence_parallelism_gathers_six_times_and_scatters_four);
    tcase_add_loop_test(tests, a_pipeline_sends_each_chunk_forward_and_back, 1, 3);
    tcase_add_test(tests, tied_embeddings_are_summed_between_the_ends);
    tcase_add_test(tests, data_parallelism_moves_the_weights_by_its_stage);
    tcase_add_test(tests, fsdp_gathers_an_interleaved_chunk_once_for_pp_micro_batches);
    tcase_add_test(tests, context_ranks_share_their_weights_too);
    tcase_add_test(tests, experts_are_replicated_over_fewer_ranks);
    tcase_add_test(tests, context_parallelism_passes_keys_or_swaps_heads);
    tcase_add_test(tests, experts_get_k_copies_of_each_token_and_send_them_back);
    tcase_add_test(tests, within_a_node_a_fan_out_sends_once_to_each_rank);
    tcase_add_test(tests, across_nodes_a_fan_out_is_what_model_predict_gives_for_the_routers_limit);
    add_table_test(tests, the_order_places_each_group, placements);
    tcase_add_test(tests, sibling_groups_share_the_nics);
    tcase_add_test(tests, a_group_that_straddles_nodes_uses_the_network);
    return suite;
}
