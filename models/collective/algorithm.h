/* The algorithms: one row for each. A row's word is also the library's section of costs for it. */
#ifndef MODELS_COLLECTIVE_ALGORITHM_H
#define MODELS_COLLECTIVE_ALGORITHM_H

#include "operation.h"

enum {
    SHARDED = PATTERN_TWO_PASSES | PATTERN_ONE_PASS,
    SENDS = PATTERN_SHIFT | PATTERN_ONE_PAIR
};

/* ROW(public value, word, help, index, the function in algorithms/ that builds its schedule,
 *     the traffic patterns for which a library may pick it, those for which it must be forced)
 *
 * Of two algorithms that cost the same, the earlier wins. */
/* clang-format off */
#define PUBLIC_ALGORITHMS(ROW) \
    ROW(MODEL_ALGORITHM_RING, "ring", "shards pass from neighbour to neighbour", \
        ALGORITHM_RING, ring_schedule, SHARDED | PATTERN_ROOT_BUFFER, 0) \
    ROW(MODEL_ALGORITHM_TREE, "tree", "a chain in each domain, and two binary trees between them", \
        ALGORITHM_TREE, tree_schedule, PATTERN_TWO_PASSES, PATTERN_ROOT_BUFFER) \
    ROW(MODEL_ALGORITHM_NVLS, "nvls", "the scale-up switch reduces and multicasts", \
        ALGORITHM_NVLS, nvls_schedule, PATTERN_TWO_PASSES, PATTERN_ONE_PASS) \
    ROW(MODEL_ALGORITHM_NVLS_TREE, "nvls_tree", "nvls in each domain, and trees between them", \
        ALGORITHM_NVLS_TREE, nvls_tree_schedule, PATTERN_TWO_PASSES, 0) \
    ROW(MODEL_ALGORITHM_DIRECT, "direct", "every rank sends straight to its peers", \
        ALGORITHM_DIRECT, direct_schedule, SHARDED, 0) \
    ROW(MODEL_ALGORITHM_HIERARCHICAL, "hierarchical", "a ring on each tier in turn", \
        ALGORITHM_HIERARCHICAL, hierarchical_schedule, SHARDED, 0) \
    ROW(MODEL_ALGORITHM_HALVING_DOUBLING, "halving_doubling", "one partner at a time, at doubling distances", \
        ALGORITHM_HALVING_DOUBLING, halving_doubling_schedule, SHARDED | PATTERN_ROOT_BUFFER, 0) \
    ROW(MODEL_ALGORITHM_PAT, "pat", "parallel aggregated trees, with one rank in each domain", \
        ALGORITHM_PAT, pat_schedule, PATTERN_ONE_PASS, 0) \
    ROW(MODEL_ALGORITHM_SHARP, "sharp", "the network's switches reduce", \
        ALGORITHM_SHARP, sharp_schedule, SHARDED, 0) \
    ROW(MODEL_ALGORITHM_TORUS, "torus", "rings along all the axes of a torus at once", \
        ALGORITHM_TORUS, torus_schedule, SHARDED | PATTERN_ROOT_BUFFER, 0) \
    ROW(MODEL_ALGORITHM_FAN_OUT, "fan_out", "DeepEP-style dispatch: a token crosses to each domain once", \
        ALGORITHM_FAN_OUT, fan_out_schedule, PATTERN_ALL_PAIRS, 0)

/* These have costs of their own, but to a caller they are all "direct". */
#define DIRECT_ALGORITHMS(ROW) \
    ROW(MODEL_ALGORITHM_DIRECT, "exchange", "a batch of sends and receives", \
        ALGORITHM_EXCHANGE, exchange_schedule, PATTERN_ALL_PAIRS | PATTERN_ROOT_SHARDS, 0) \
    ROW(MODEL_ALGORITHM_DIRECT, "send", "a send to one peer, on that peer's share of the channels", \
        ALGORITHM_SEND, send_schedule, SENDS, 0) \
    ROW(MODEL_ALGORITHM_DIRECT, "wide_send", "a send that is large enough to get every channel", \
        ALGORITHM_WIDE_SEND, wide_send_schedule, SENDS, 0)
/* clang-format on */

#define ALGORITHMS(ROW) PUBLIC_ALGORITHMS(ROW) DIRECT_ALGORITHMS(ROW)

#define ALGORITHM_ID(value, word, help, id, ...) id,
typedef enum algorithm_id {
    ALGORITHMS(ALGORITHM_ID)
} algorithm_id;

enum {
    ALGORITHM_COUNT = ROW_COUNT(ALGORITHMS)
};
_Static_assert(ALGORITHM_COUNT <= 32, "a set of algorithms has a bit for each");

#define ALGORITHM_ENTRY(value, word, help, id, build, ...) {value, __VA_ARGS__},
static const struct {
    model_algorithm public_name;
    unsigned usual_patterns;
    unsigned forced_patterns;
} algorithms[ALGORITHM_COUNT] = {ALGORITHMS(ALGORITHM_ENTRY)};

/* Whether the algorithm can do the operation at all, if only when it is forced. */
static inline bool algorithm_does(algorithm_id which, model_op op)
{
    return (algorithms[which].usual_patterns | algorithms[which].forced_patterns) & pattern_of(op);
}

#endif
