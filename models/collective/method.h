/* Which methods do which operations. */
#ifndef MODELS_METHOD_H
#define MODELS_METHOD_H

#include "description.h"

#define METHOD_BIT(name) (1U << METHOD_##name)

/* The methods that a library picks among by itself, a bit for each. */
static inline unsigned usual_methods_for_op(model_op op)
{
    const unsigned chains = METHOD_BIT(RING) | METHOD_BIT(HALVING_DOUBLING) | METHOD_BIT(TORUS);
    const unsigned shards =
        chains | METHOD_BIT(DIRECT) | METHOD_BIT(HIERARCHICAL) | METHOD_BIT(SHARP);
    switch (op) {
    case MODEL_ALL_REDUCE:
        return shards | METHOD_BIT(TREE) | METHOD_BIT(NVLS) | METHOD_BIT(NVLS_TREE);
    case MODEL_ALL_GATHER:
    case MODEL_REDUCE_SCATTER:
        return shards | METHOD_BIT(PAT);
    case MODEL_BROADCAST:
    case MODEL_REDUCE:
        return chains;
    case MODEL_ALLTOALL:
        return METHOD_BIT(EXCHANGE) | METHOD_BIT(FAN_OUT);
    case MODEL_GATHER:
    case MODEL_SCATTER:
        return METHOD_BIT(EXCHANGE);
    default:
        return METHOD_BIT(SEND) | METHOD_BIT(WIDE_SEND);
    }
}

static inline bool is_rooted(model_op op)
{
    return op == MODEL_BROADCAST || op == MODEL_REDUCE;
}

/* Those, and the ones that a query may force. */
static inline unsigned methods_for_op(model_op op)
{
    bool is_one_pass = op == MODEL_ALL_GATHER || op == MODEL_REDUCE_SCATTER;
    return usual_methods_for_op(op) | (is_one_pass ? METHOD_BIT(NVLS) : 0) |
           (is_rooted(op) ? METHOD_BIT(TREE) : 0);
}

static inline model_algorithm method_algorithm(method which)
{
    return which >= METHOD_EXCHANGE ? MODEL_ALGORITHM_DIRECT
                                    : (model_algorithm)(MODEL_ALGORITHM_RING + which);
}

#endif
