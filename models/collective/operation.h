/* The operations, and the data types that they work on: one row for each. */
#ifndef MODELS_COLLECTIVE_OPERATION_H
#define MODELS_COLLECTIVE_OPERATION_H

#include "models/enum_table.h"

#include <flitwise/model.h>

/* Who sends what to whom. Algorithms look only at this, so operations that mirror each other, such
 * as broadcast and reduce, cost the same. Each is a bit, so that an algorithm can list several. */
typedef enum traffic_pattern {
    PATTERN_TWO_PASSES = 1 << 0,  /* a reduce-scatter, and then an all-gather */
    PATTERN_ONE_PASS = 1 << 1,    /* either of those alone */
    PATTERN_ROOT_BUFFER = 1 << 2, /* the whole buffer, between a root and every other rank */
    PATTERN_ROOT_SHARDS = 1 << 3, /* one shard between a root and each other rank */
    PATTERN_ALL_PAIRS = 1 << 4,   /* one shard from every rank to each other rank */
    PATTERN_SHIFT = 1 << 5,       /* the whole buffer, from every rank to the next */
    PATTERN_ONE_PAIR = 1 << 6     /* the whole buffer, from one rank to another */
} traffic_pattern;

typedef struct operation {
    const char *word;
    const char *help;
    traffic_pattern pattern;
    bool reduces; /* it adds values, and does not only move them */
} operation;

/* clang-format off */
#define OPERATIONS(ROW) \
    ROW(MODEL_ALL_REDUCE, "all_reduce", "every rank gets the sum of all the buffers", PATTERN_TWO_PASSES, true) \
    ROW(MODEL_ALL_GATHER, "all_gather", "every rank gets every rank's shard", PATTERN_ONE_PASS, false) \
    ROW(MODEL_REDUCE_SCATTER, "reduce_scatter", "each rank gets one shard of the sum", PATTERN_ONE_PASS, true) \
    ROW(MODEL_ALLTOALL, "alltoall", "each rank sends a different shard to every rank", PATTERN_ALL_PAIRS, false) \
    ROW(MODEL_BROADCAST, "broadcast", "every rank gets the root's buffer", PATTERN_ROOT_BUFFER, false) \
    ROW(MODEL_REDUCE, "reduce", "the root gets the sum of all the buffers", PATTERN_ROOT_BUFFER, true) \
    ROW(MODEL_GATHER, "gather", "the root gets every rank's shard", PATTERN_ROOT_SHARDS, false) \
    ROW(MODEL_SCATTER, "scatter", "each rank gets one shard of the root's buffer", PATTERN_ROOT_SHARDS, false) \
    ROW(MODEL_SENDRECV, "sendrecv", "every rank sends its buffer to the next", PATTERN_SHIFT, false) \
    ROW(MODEL_P2P, "p2p", "one rank sends its buffer to another", PATTERN_ONE_PAIR, false) \
    ROW(MODEL_DISPATCH, "dispatch", "each rank sends its tokens to their experts", PATTERN_ALL_PAIRS, false) \
    ROW(MODEL_COMBINE, "combine", "each rank gets its tokens' results back from their experts", PATTERN_ALL_PAIRS, false)

#define DATATYPES(ROW) \
    ROW(MODEL_DATATYPE_BF16, "bf16", .element_bytes = 2, .reduces_in_switch = true) \
    ROW(MODEL_DATATYPE_FP16, "fp16", .element_bytes = 2, .reduces_in_switch = true) \
    ROW(MODEL_DATATYPE_FP32, "fp32", .element_bytes = 4, .reduces_in_switch = true) \
    ROW(MODEL_DATATYPE_FP64, "fp64", .element_bytes = 8, .reduces_in_switch = true) \
    ROW(MODEL_DATATYPE_FP8, "fp8", .element_bytes = 1, .reduces_in_switch = false) \
    ROW(MODEL_DATATYPE_INT8, "int8", .element_bytes = 1, .reduces_in_switch = false) \
    ROW(MODEL_DATATYPE_INT32, "int32", .element_bytes = 4, .reduces_in_switch = true) \
    ROW(MODEL_DATATYPE_INT64, "int64", .element_bytes = 8, .reduces_in_switch = true)
/* clang-format on */

enum {
    OP_COUNT = ROW_COUNT(OPERATIONS),
    DATATYPE_COUNT = ROW_COUNT(DATATYPES)
};

static const operation operations[OP_COUNT] = {OPERATIONS(ROW_AS_ENTRY)};

static const struct {
    const char *word;
    int element_bytes;
    bool reduces_in_switch; /* NVLS and SHARP can add values of this type */
} datatypes[DATATYPE_COUNT] = {DATATYPES(ROW_AS_ENTRY)};

static inline traffic_pattern pattern_of(model_op op)
{
    return operations[op].pattern;
}

/* Whether the operation is asked in tokens and experts. */
static inline bool routes_tokens(model_op op)
{
    return op == MODEL_DISPATCH || op == MODEL_COMBINE;
}

/* To a collective library, a dispatch or a combine is an all-to-all. */
static inline model_op library_op(model_op op)
{
    return routes_tokens(op) ? MODEL_ALLTOALL : op;
}

/* nccl-tests' ratio of bus bandwidth to algorithm bandwidth. `per_rank` is 1 / ranks. */
static inline double bus_factor(traffic_pattern pattern, double per_rank)
{
    switch (pattern) {
    case PATTERN_TWO_PASSES:
        return 2 * (1 - per_rank);
    case PATTERN_ONE_PASS:
    case PATTERN_ROOT_SHARDS:
    case PATTERN_ALL_PAIRS:
        return 1 - per_rank;
    case PATTERN_ROOT_BUFFER:
    case PATTERN_SHIFT:
    case PATTERN_ONE_PAIR:
        break;
    }
    return 1;
}

/* What a rank sends in a call. A dispatch kernel leaves out duplicates and forwards the rest, so
 * only its prediction tells its bytes. */
static inline double sent_bytes(const model_query *query, const model_prediction *prediction)
{
    if (query->kernel < MODEL_KERNEL_THROUGHPUT)
        return (double)query->bytes * bus_factor(pattern_of(query->op), 1.0 / query->ranks);
    double sum = 0;
    for (int tier = 0; tier < MODEL_MAX_TIERS; tier++)
        sum += prediction->tier_bytes[tier];
    return sum;
}

#endif
