#include "simulation.h"

#include <check.h>
#include <math.h>
#include <string.h>

enum {
    MAX_RANKS = 32,
    MAX_BATCHES = 64,
    MAX_PASSES = 1024
};

typedef enum pass_kind {
    FORWARD,
    INPUT_GRADIENT,
    WEIGHT_GRADIENT,
    KINDS
} pass_kind;

typedef struct pass {
    pass_kind kind;
    int chunk;
    bool is_fused; /* with the next pass: they start together and send their results together */
} pass;

typedef struct rank_state {
    pass order[MAX_PASSES];
    int count;
    int put_off[MAX_PASSES]; /* the chunks whose weight gradient is not in the order yet, oldest
                                first */
    int put_off_start, put_off_end;
    int next;
    double start_s, clock_s, held;
} rank_state;

typedef struct simulation {
    const simulated_pipeline *shape;
    rank_state ranks[MAX_RANKS];
    int done[KINDS][MAX_CHUNKS];
    double ends_s[KINDS][MAX_CHUNKS][MAX_BATCHES];
    double in_flight;
} simulation;

/* ---- Each schedule's order of passes on one rank -------------------------------------------- */

static void add(rank_state *rank, pass_kind kind, int chunk, bool is_fused)
{
    if (rank->count == MAX_PASSES)
        ck_abort_msg("too many passes");
    rank->order[rank->count++] = (pass){kind, chunk, is_fused};
}

static void forward(rank_state *rank, int chunk)
{
    add(rank, FORWARD, chunk, false);
}

static void backward(rank_state *rank, int chunk)
{
    add(rank, INPUT_GRADIENT, chunk, true);
    add(rank, WEIGHT_GRADIENT, chunk, false);
}

static void input_gradient(rank_state *rank, int chunk)
{
    add(rank, INPUT_GRADIENT, chunk, false);
    rank->put_off[rank->put_off_end++] = chunk;
}

/* Runs the oldest of the weights' gradients that were put off, until only `left` remain. */
static void weight_gradients(rank_state *rank, int left)
{
    while (rank->put_off_end - rank->put_off_start > left)
        add(rank, WEIGHT_GRADIENT, rank->put_off[rank->put_off_start++], false);
}

static void order_1f1b(rank_state *rank, int r, const simulated_pipeline *shape)
{
    int pp = shape->pp;
    int vp = shape->vp;
    int passes = shape->batches * vp;
    int warm_up = vp == 1 ? pp - r - 1 : 2 * (pp - r - 1) + (vp - 1) * pp;
    for (int forwards = 0, backwards = 0; backwards < passes;) {
        if (forwards < passes && forwards - backwards <= warm_up)
            forward(rank, forwards++ / pp % vp * pp + r);
        else
            backward(rank, (vp - 1 - backwards++ / pp % vp) * pp + r);
    }
}

/* The first rank spends its room on forward passes, and the last on weight gradients that it puts
 * off. */
static void order_zero_bubble(rank_state *rank, int r, const simulated_pipeline *shape,
                              int max_put_off)
{
    int last = shape->pp - 1;
    int room = shape->pp * (shape->schedule == MODEL_SCHEDULE_ZB_2P ? 2 : 1);
    int lead = 1 + (room - 1) * (last - r) / last;
    lead = lead < shape->batches ? lead : shape->batches;
    int put_off = (int)fmin((room - lead) / shape->kept_share, floor(1.0 * max_put_off * r / last));
    for (int i = 0; i < lead; i++)
        forward(rank, r);
    for (int i = 0; i < shape->batches; i++) {
        input_gradient(rank, r);
        weight_gradients(rank, put_off);
        if (i + lead < shape->batches)
            forward(rank, r);
    }
}

static void split_backward(rank_state *rank, int chunk)
{
    add(rank, INPUT_GRADIENT, chunk, false);
    add(rank, WEIGHT_GRADIENT, chunk, false);
}

static void order_zero_bubble_v(rank_state *rank, int r, const simulated_pipeline *shape)
{
    int pp = shape->pp;
    int late = 2 * pp - 1 - r;
    for (int i = 0; i < 2 * (pp - r) - 1; i++)
        forward(rank, r);
    for (int i = 0; i < shape->batches; i++) {
        if (i >= pp && i + pp - r - 1 < shape->batches)
            forward(rank, r);
        if (i >= pp)
            split_backward(rank, r);
        forward(rank, late);
        if (i < r)
            forward(rank, r);
        else
            split_backward(rank, late);
    }
    for (int i = 0; i < r; i++) {
        input_gradient(rank, r);
        input_gradient(rank, late);
    }
    for (int i = r; i < pp; i++)
        split_backward(rank, r);
}

static void pair(rank_state *rank, int forward_chunk, int backward_chunk, bool is_fused)
{
    add(rank, FORWARD, forward_chunk, is_fused);
    backward(rank, backward_chunk);
}

static void one_weight_gradient(rank_state *rank)
{
    weight_gradients(rank, rank->put_off_end - rank->put_off_start - 1);
}

/* A rank has `inner` ranks between it and the turn of the V, and `outer` ranks between it and the
 * end. Its `early` and `late` chunks each get `batches` micro-batches. */
static void order_dualpipe(rank_state *rank, int inner, int outer, int early, int late, int batches)
{
    for (int i = 0; i < 2 * inner; i++)
        forward(rank, early);
    for (int i = 0; i <= outer; i++) {
        forward(rank, early);
        forward(rank, late);
    }
    for (int i = 0; i < inner; i++) {
        split_backward(rank, late);
        forward(rank, late);
    }
    for (int i = 0; i < batches - 2 * inner - outer - 1; i++) {
        pair(rank, early, late, i > 0 || inner > 0);
        pair(rank, late, early, true);
    }
    for (int i = 0; i < inner; i++) {
        backward(rank, late);
        pair(rank, late, early, true);
    }
    for (int i = 0; i < 2 * (outer + 1); i++)
        (i <= outer ? backward : input_gradient)(rank, i % 2 ? early : late);
    for (int i = 0; i < inner; i++) {
        one_weight_gradient(rank);
        input_gradient(rank, early);
    }
}

/* DualPipe's second pipeline has the chunks from pp on, which run from the last rank to the first.
 */
static void order_passes(rank_state *rank, int r, const simulated_pipeline *shape, int max_put_off)
{
    int pp = shape->pp;
    int mirror = 2 * pp - 1 - r;
    if (shape->schedule == MODEL_SCHEDULE_1F1B)
        order_1f1b(rank, r, shape);
    else if (shape->schedule == MODEL_SCHEDULE_ZB_V)
        order_zero_bubble_v(rank, r, shape);
    else if (shape->schedule == MODEL_SCHEDULE_DUALPIPE_V)
        order_dualpipe(rank, pp - 1 - r, r, r, mirror, shape->batches);
    else if (shape->schedule == MODEL_SCHEDULE_DUALPIPE && r < pp / 2)
        order_dualpipe(rank, pp / 2 - 1 - r, r, r, mirror, shape->batches / 2);
    else if (shape->schedule == MODEL_SCHEDULE_DUALPIPE)
        order_dualpipe(rank, r - pp / 2, pp - 1 - r, mirror, r, shape->batches / 2);
    else
        order_zero_bubble(rank, r, shape, max_put_off);
    weight_gradients(rank, 0);
}

/* ---- Running the passes --------------------------------------------------------------------- */

/* When the neighbour's result that a pass needs arrives; infinite if that has not run yet. */
static double ready_s(const simulation *state, pass next)
{
    int chunks = state->shape->pp * state->shape->vp;
    int batch = state->done[next.kind][next.chunk];
    if (next.kind == WEIGHT_GRADIENT ||
        next.chunk % chunks == (next.kind == FORWARD ? 0 : chunks - 1))
        return 0;
    int neighbour = next.chunk + (next.kind == FORWARD ? -1 : 1);
    return batch < state->done[next.kind][neighbour] ? state->ends_s[next.kind][neighbour][batch]
                                                     : INFINITY;
}

static void run_pass(simulation *state, rank_state *rank, pass next)
{
    const simulated_pipeline *shape = state->shape;
    const double time_shares[KINDS] = {
        shape->forward_share, 1 - shape->forward_share - shape->wgrad_share, shape->wgrad_share};
    const double activations[KINDS] = {1, shape->kept_share - 1, -shape->kept_share};
    rank->clock_s += time_shares[next.kind] * shape->chunk_s[next.chunk % (shape->pp * shape->vp)];
    rank->held += activations[next.kind] / shape->vp;
    state->in_flight = fmax(state->in_flight, rank->held);
}

/* Runs a rank's next pass and those fused with it, unless they must wait for a neighbour. */
static bool advance(simulation *state, rank_state *rank)
{
    if (rank->next == rank->count)
        return false;
    const pass *first = &rank->order[rank->next];
    const pass *end = first;
    double start_s = rank->clock_s;
    do
        start_s = fmax(start_s, ready_s(state, *end));
    while (end++->is_fused);
    if (isinf(start_s))
        return false;
    rank->start_s = rank->next ? rank->start_s : start_s;
    rank->clock_s = start_s;
    for (const pass *each = first; each < end; each++, rank->next++)
        run_pass(state, rank, *each);
    for (const pass *each = first; each < end; each++)
        state->ends_s[each->kind][each->chunk][state->done[each->kind][each->chunk]++] =
            rank->clock_s;
    return true;
}

static simulated_step simulate_order(const simulated_pipeline *shape, int max_put_off)
{
    static simulation state;
    memset(&state, 0, sizeof state);
    state.shape = shape;
    for (int r = 0; r < shape->pp; r++)
        order_passes(&state.ranks[r], r, shape, max_put_off);
    for (bool moved = true; moved;) {
        moved = false;
        for (int r = 0; r < shape->pp; r++)
            moved |= advance(&state, &state.ranks[r]);
    }
    simulated_step step = {0, state.in_flight};
    for (const rank_state *rank = state.ranks; rank < state.ranks + shape->pp; rank++) {
        ck_assert_int_eq(rank->next, KINDS * shape->batches * shape->vp);
        step.step_s = fmax(step.step_s, rank->clock_s - rank->start_s);
    }
    return step;
}

/* Like the zero-bubble scheduler, this searches for how far to put off the weights' gradients. */
simulated_step simulate(const simulated_pipeline *shape)
{
    bool searches =
        shape->schedule == MODEL_SCHEDULE_ZB_1P || shape->schedule == MODEL_SCHEDULE_ZB_2P;
    simulated_step best = simulate_order(shape, 0);
    for (int put_off = 1; searches && put_off < shape->batches; put_off++) {
        simulated_step step = simulate_order(shape, put_off);
        best = step.step_s < best.step_s ? step : best;
    }
    return best;
}
