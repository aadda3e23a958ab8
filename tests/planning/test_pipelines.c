/* The closed form of a pipeline's time, against simulating Megatron-LM's schedule pass by pass. */
#include "plans.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_CHUNKS = 128,
    MAX_BATCHES = 64
};

typedef struct pipeline {
    int layers;
    int vocabulary;
    int pp;
    int vp;
    int batches;
    double tolerance;
} pipeline;

typedef struct simulation {
    const pipeline *shape;
    double chunk_s[MAX_CHUNKS];                /* both passes */
    double ends_s[2][MAX_CHUNKS][MAX_BATCHES]; /* forward and backward; 0 until it has run */
    double clock_s[MAX_CHUNKS];
    int done[2][MAX_CHUNKS];
} simulation;

/* Runs a rank's next pass, unless it must wait for a neighbour. */
static bool advance(simulation *state, int rank)
{
    int pp = state->shape->pp;
    int vp = state->shape->vp;
    int passes = state->shape->batches * vp;
    int warm_up = vp == 1 ? pp - rank - 1 : 2 * (pp - rank - 1) + (vp - 1) * pp;
    if (state->done[1][rank] == passes)
        return false;
    bool back =
        state->done[0][rank] == passes || state->done[0][rank] - state->done[1][rank] > warm_up;
    int turn = state->done[back][rank];
    int batch = turn / (pp * vp) * pp + turn % pp;
    int chunk = (back ? vp - 1 - turn / pp % vp : turn / pp % vp) * pp + rank;
    bool is_start = chunk == (back ? pp * vp - 1 : 0);
    double ready_s = is_start ? 0 : state->ends_s[back][back ? chunk + 1 : chunk - 1][batch];
    if (!is_start && ready_s == 0)
        return false;
    state->clock_s[rank] =
        fmax(state->clock_s[rank], ready_s) + state->chunk_s[chunk] * (1 + back) / 3;
    state->ends_s[back][chunk][batch] = state->clock_s[rank];
    state->done[back][rank]++;
    return true;
}

static double simulated_s(simulation *state)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < state->shape->pp; rank++)
            moved |= advance(state, rank);
    }
    ck_assert_int_eq(state->done[1][0], state->shape->batches * state->shape->vp);
    return state->clock_s[0];
}

/* A step with no traffic or optimiser to speak of. */
static model_step compute_only_step(pipeline shape)
{
    char json[256];
    snprintf(
        json, sizeof json,
        "{'model_type': 'llama', 'num_hidden_layers': %d, 'hidden_size': 8192, 'vocab_size': %d,"
        "'intermediate_size': 28672, 'num_attention_heads': 64, 'num_key_value_heads': 8}",
        shape.layers, shape.vocabulary);
    return step_of(&(scenario){"extends: dgx-h100\naccelerator: {bf16: 0.1 TFLOP/s}\n"
                               "accelerator.training.speed_spread: 0",
                               json, JOB(shape.pp, shape.batches, 4096),
                               LAYOUT(.pp = shape.pp, .vp = shape.vp)});
}

static const pipeline pipelines[] = {
    /* Even stages, where the bubble is (p - 1) / (v m) of the work. */
    {32, 1, 8, 1, 1, 1e-3},
    {32, 1, 8, 1, 24, 1e-3},
    {32, 1, 8, 4, 8, 1e-3},
    {48, 1, 4, 3, 32, 1e-3},
    /* A head as heavy as 1.2 layers, with and without a slot of its own. */
    {80, 128256, 8, 1, 32, 0.01},
    {80, 128256, 4, 5, 16, 0.02},
    {126, 128256, 8, 8, 32, 0.02},
    {94, 128256, 32, 3, 64, 0.02},
    {61, 128256, 16, 1, 64, 0.02},
    {61, 128256, 8, 4, 32, 0.02},
    /* A head as heavy as 4 layers. */
    {30, 430000, 4, 8, 16, 0.02},
};

START_TEST(the_closed_form_matches_the_schedule)
{
    const pipeline *shape = &pipelines[_i];
    double one_s = compute_only_step((pipeline){1, shape->vocabulary, 1, 1, 1, 0}).step_s;
    double layer_s = compute_only_step((pipeline){2, shape->vocabulary, 1, 1, 1, 0}).step_s - one_s;
    static simulation state;
    memset(&state, 0, sizeof state);
    state.shape = shape;
    int chunks = shape->pp * shape->vp;
    int max_layers = (shape->layers + chunks - 1) / chunks;
    for (int chunk = 0; chunk < chunks; chunk++)
        state.chunk_s[chunk] = max_layers * layer_s;
    for (int spare = 0; spare < max_layers * chunks - shape->layers; spare++)
        state.chunk_s[spare == 0 ? chunks - 1 : spare == 1 ? 0 : chunks - spare] -= layer_s;
    state.chunk_s[0] += 1e-9 * layer_s; /* the embedding */
    state.chunk_s[chunks - 1] += one_s - layer_s;
    ck_assert_double_eq_tol(compute_only_step(*shape).step_s / simulated_s(&state), 1,
                            shape->tolerance);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pipelines", &tests);
    add_table_test(tests, the_closed_form_matches_the_schedule, pipelines);
    return suite;
}
