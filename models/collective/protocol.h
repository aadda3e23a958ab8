/* NCCL's protocols, and the variants of them that are costed. */
#ifndef MODELS_COLLECTIVE_PROTOCOL_H
#define MODELS_COLLECTIVE_PROTOCOL_H

#include "models/enum_table.h"

#include <flitwise/model.h>

#define PROTOCOLS(ROW)                                                                             \
    ROW(MODEL_PROTOCOL_LL, "ll")                                                                   \
    ROW(MODEL_PROTOCOL_LL128, "ll128")                                                             \
    ROW(MODEL_PROTOCOL_SIMPLE, "simple")

/* A protocol's place in arrays and bit masks, which leave out MODEL_PROTOCOL_AUTO. */
typedef int protocol_index;
#define PROTOCOL_INDEX(protocol) ((int)(protocol)-1)

/* Each protocol is a variant, under its own index. One more variant is LL on a single channel,
 * which NCCL uses for the smallest messages. */
enum {
    PROTOCOL_LL = PROTOCOL_INDEX(MODEL_PROTOCOL_LL),
    PROTOCOL_SIMPLE = PROTOCOL_INDEX(MODEL_PROTOCOL_SIMPLE),
    PROTOCOL_COUNT = ROW_COUNT(PROTOCOLS),
    VARIANT_SINGLE_CHANNEL = PROTOCOL_COUNT,
    VARIANT_COUNT = PROTOCOL_COUNT + 1
};

static inline protocol_index variant_protocol(int variant)
{
    return variant == VARIANT_SINGLE_CHANNEL ? PROTOCOL_LL : variant;
}

static inline model_protocol variant_public_protocol(int variant)
{
    return (model_protocol)(variant_protocol(variant) + 1);
}

/* Turns a bit for each protocol into a bit for each of their variants. */
static inline unsigned variants_of(unsigned protocols)
{
    return protocols | (protocols >> PROTOCOL_LL & 1U) << VARIANT_SINGLE_CHANNEL;
}

#endif
