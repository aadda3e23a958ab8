/* What a mixture of experts' router sends, and where. */
#ifndef MODELS_COLLECTIVE_ROUTING_H
#define MODELS_COLLECTIVE_ROUTING_H

#include "operation.h"

enum {
    MAX_TOP_K = 512,
    ELEMENTS_PER_SCALE = 128,
    SCALE_BYTES = 4
};

/* An 8-bit token carries an FP32 scale for each block of elements. */
static inline int64_t token_bytes(model_datatype datatype, int hidden)
{
    int64_t element_bytes = datatypes[datatype].element_bytes;
    int64_t scales =
        element_bytes == 1 ? (hidden + ELEMENTS_PER_SCALE - 1) / ELEMENTS_PER_SCALE : 0;
    return element_bytes * hidden + SCALE_BYTES * scales;
}

/* How many ranks and scale-up domains a token reaches, its own included, on average. Each is
 * divided by the top-k, and so is the share of the size that is left without duplicates. */
typedef struct token_reach {
    double rank_share;
    double domain_share;
} token_reach;

/* The experts are spread evenly over the query's ranks, and over its `nodes` and `domains`. */
token_reach routing_reach(const model_query *query, int nodes, int domains);

#endif
