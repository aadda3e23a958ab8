/* The closed forms of each schedule's time and memory, against running it pass by pass. */
#include "plans.h"
#include "simulation.h"

#include <stdio.h>

typedef struct pipeline {
    int layers;
    int vocabulary;
    int pp;
    int vp;
    int batches;
    model_schedule schedule;
    int seq; /* a long one makes the inputs' gradient the longest pass; 0 means 4096 */
    model_attention attention;
} pipeline;

/* A step with no traffic or optimiser to speak of. In FP8 its GEMMs take no time either. */
static model_step compute_only_step(pipeline shape, model_precision precision,
                                    model_recompute recompute)
{
    char json[256];
    snprintf(
        json, sizeof json,
        "{'model_type': 'llama', 'num_hidden_layers': %d, 'hidden_size': 8192, 'vocab_size': %d,"
        "'intermediate_size': 28672, 'num_attention_heads': 64, 'num_key_value_heads': 8}",
        shape.layers, shape.vocabulary);
    return step_of(
        &(scenario){"extends: dgx-h100\naccelerator: {bf16: 0.1 TFLOP/s, fp16: 0.1 TFLOP/s}\n"
                    "accelerator.training.speed_spread: 0",
                    json,
                    JOB(shape.pp, shape.batches, shape.seq ? shape.seq : 4096,
                        .precision = precision, .attention = shape.attention),
                    LAYOUT(.pp = shape.pp, .vp = shape.vp, .schedule = shape.schedule,
                           .recompute = recompute)});
}

static model_step plain_step(pipeline shape)
{
    return compute_only_step(shape, MODEL_PRECISION_BF16, MODEL_RECOMPUTE_NONE);
}

/* One micro-batch through this many layers, on one rank. */
static pipeline one_rank(pipeline shape, int layers)
{
    return (pipeline){
        layers, shape.vocabulary, 1, 1, 1, .seq = shape.seq, .attention = shape.attention};
}

/* Recomputation repeats the forward pass, and a third of the GEMMs make the weights' gradient. */
static void find_shares(pipeline shape, simulated_pipeline *simulated)
{
    pipeline layer = one_rank(shape, 1);
    layer.vocabulary = 1;
    model_step step = plain_step(layer);
    double repeated_s = compute_only_step(layer, MODEL_PRECISION_BF16, MODEL_RECOMPUTE_FULL).step_s;
    double no_gemm_s = compute_only_step(layer, MODEL_PRECISION_FP8, MODEL_RECOMPUTE_NONE).step_s;
    simulated->forward_share = repeated_s / step.step_s - 1;
    simulated->wgrad_share = (1 - no_gemm_s / step.step_s) / 3;
    layer.attention = MODEL_ATTENTION_FLASH;
    simulated->kept_share = plain_step(layer).activations_bytes / step.activations_bytes;
}

static simulated_step simulated_step_of(pipeline shape)
{
    simulated_pipeline simulated = {shape.schedule, shape.pp, shape.vp, .batches = shape.batches};
    find_shares(shape, &simulated);
    double one_s = plain_step(one_rank(shape, 1)).step_s;
    double layer_s = plain_step(one_rank(shape, 2)).step_s - one_s;
    int chunks = shape.pp * shape.vp;
    int max_layers = (shape.layers + chunks - 1) / chunks;
    for (int chunk = 0; chunk < chunks; chunk++)
        simulated.chunk_s[chunk] = max_layers * layer_s;
    for (int spare = 0; spare < max_layers * chunks - shape.layers; spare++)
        simulated.chunk_s[spare == 0 ? chunks - 1 : spare == 1 ? 0 : chunks - spare] -= layer_s;
    simulated.chunk_s[chunks - 1] += one_s - layer_s; /* the head */
    return simulate(&simulated);
}

#define EVEN(ranks, chunks, count, name, ...)                                                      \
    {                                                                                              \
        32, 1, ranks, chunks, count, .schedule = MODEL_SCHEDULE_##name, __VA_ARGS__                \
    }

static const pipeline even_pipelines[] = {
    EVEN(8, 1, 1, 1F1B, ),
    EVEN(8, 1, 24, 1F1B, ),
    EVEN(8, 4, 8, 1F1B, ),
    EVEN(4, 2, 32, 1F1B, ),
    EVEN(8, 1, 1, ZB_1P, ),
    EVEN(8, 1, 5, ZB_1P, ),
    EVEN(8, 1, 24, ZB_1P, ),
    EVEN(16, 1, 16, ZB_1P, .seq = 65536),
    EVEN(8, 1, 24, ZB_1P, .attention = MODEL_ATTENTION_PLAIN),
    EVEN(8, 1, 8, ZB_2P, ),
    EVEN(8, 1, 24, ZB_2P, ),
    EVEN(16, 1, 48, ZB_2P, .seq = 65536),
    EVEN(8, 1, 64, ZB_2P, .seq = 32768, .attention = MODEL_ATTENTION_PLAIN),
    EVEN(8, 2, 16, ZB_V, ),
    EVEN(16, 2, 48, ZB_V, .seq = 65536),
    EVEN(2, 1, 4, DUALPIPE, ),
    EVEN(8, 1, 20, DUALPIPE, ),
    EVEN(16, 1, 32, DUALPIPE, .seq = 65536),
    EVEN(4, 2, 10, DUALPIPE_V, ),
    EVEN(8, 2, 32, DUALPIPE_V, .seq = 65536),
};

START_TEST(the_bubble_and_the_memory_match_the_schedule)
{
    pipeline shape = even_pipelines[_i];
    model_step step = plain_step(shape);
    simulated_step simulated = simulated_step_of(shape);
    model_step share = plain_step(one_rank(shape, shape.layers / shape.pp));
    double simulated_bubble_s = simulated.step_s - shape.batches * share.step_s;
    ck_assert_double_eq_tol(step.bubble_s, simulated_bubble_s, 0.03 * shape.pp * share.step_s);
    double share_bytes =
        plain_step(one_rank(shape, 2 * shape.layers / shape.pp)).activations_bytes -
        share.activations_bytes;
    ck_assert_double_eq_tol(step.activations_bytes / share_bytes, simulated.in_flight, 0.1);
}
END_TEST

#define UNEVEN(depth, words, ranks, chunks, count, name)                                           \
    {                                                                                              \
        depth, words, ranks, chunks, count, .schedule = MODEL_SCHEDULE_##name                      \
    }

static const pipeline uneven_pipelines[] = {
    /* A head as heavy as 1.2 layers, with and without a slot of its own. */
    UNEVEN(80, 128256, 8, 1, 32, 1F1B),
    UNEVEN(80, 128256, 4, 5, 16, 1F1B),
    UNEVEN(126, 128256, 8, 8, 32, 1F1B),
    UNEVEN(94, 128256, 32, 3, 64, 1F1B),
    UNEVEN(61, 128256, 16, 1, 64, 1F1B),
    UNEVEN(61, 128256, 8, 4, 32, 1F1B),
    UNEVEN(62, 128256, 16, 1, 64, ZB_1P),
    UNEVEN(80, 128256, 8, 1, 32, ZB_2P),
    UNEVEN(62, 128256, 8, 2, 32, ZB_V),
    UNEVEN(61, 128256, 16, 1, 64, DUALPIPE),
    UNEVEN(80, 128256, 8, 2, 32, DUALPIPE_V),
    /* A head as heavy as 4 layers. */
    UNEVEN(30, 430000, 4, 8, 16, 1F1B),
};

START_TEST(uneven_stages_match_the_schedule)
{
    pipeline shape = uneven_pipelines[_i];
    /* In DualPipe the slowest rank fills some of its bubble, which the closed form leaves out. */
    double tolerance = shape.schedule == MODEL_SCHEDULE_DUALPIPE_V ? 0.05 : 0.01;
    ck_assert_double_eq_tol(plain_step(shape).step_s / simulated_step_of(shape).step_s, 1,
                            tolerance);
}
END_TEST

START_TEST(dualpipe_holds_twice_the_weights)
{
    pipeline shape = EVEN(8, 1, 16, 1F1B, );
    double weights_bytes = plain_step(shape).weights_bytes;
    shape.schedule = MODEL_SCHEDULE_DUALPIPE;
    ck_assert_double_eq_tol(plain_step(shape).weights_bytes / weights_bytes, 2, 1e-3);
    shape = (pipeline)EVEN(8, 2, 16, DUALPIPE_V, );
    ck_assert_double_eq_tol(plain_step(shape).weights_bytes / weights_bytes, 1, 1e-3);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pipelines", &tests);
    add_table_test(tests, the_bubble_and_the_memory_match_the_schedule, even_pipelines);
    add_table_test(tests, uneven_stages_match_the_schedule, uneven_pipelines);
    tcase_add_test(tests, dualpipe_holds_twice_the_weights);
    return suite;
}
