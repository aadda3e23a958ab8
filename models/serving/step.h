/* One forward pass of a batch through all the stages of a replica. */
#ifndef MODELS_SERVING_STEP_H
#define MODELS_SERVING_STEP_H

#include "pool.h"

typedef struct step_batch {
    double decodes;       /* requests that each get one token, over the whole replica */
    double prompt_tokens; /* on each rank that prefills */
    double prefill_ranks; /* those ranks, of the pool's `dp` */
} step_batch;

/* The requests that decode on the busiest rank. */
static inline double rank_decodes(const serving_pool *self, step_batch batch)
{
    return batch.decodes > self->dp ? batch.decodes / self->dp : batch.decodes > 0;
}

static inline double rank_tokens(const serving_pool *self, step_batch batch)
{
    return rank_decodes(self, batch) + batch.prompt_tokens;
}

static inline double replica_tokens(step_batch batch)
{
    return batch.decodes + batch.prompt_tokens * batch.prefill_ranks;
}

/* The time of a step whose collectives take `traffic_s`. */
double serving_step_s(const serving_pool *self, step_batch batch, double traffic_s);

#endif
