/* The collectives of a step: one size and one time for each purpose. */
#ifndef MODELS_TRAINING_TRAFFIC_H
#define MODELS_TRAINING_TRAFFIC_H

#include "mesh.h"

typedef enum purpose {
    TP_GATHER,
    TP_SCATTER,
    TP_REDUCE,
    TP_LOSS,
    CP_RING,
    CP_QUERIES,
    CP_KEYS,
    EP_DISPATCH,
    EP_COMBINE,
    LAYER_PURPOSES, /* those above happen within a layer, the embedding or the head */
    DP_WEIGHTS = LAYER_PURPOSES,
    DP_GRADIENTS,
    DP_EXPERT_WEIGHTS,
    DP_EXPERT_GRADIENTS,
    PP_SEND,
    PP_GATHER,
    PP_TIED,
    PURPOSES
} purpose;

/* What some calls take on one rank, if nothing hides them. */
typedef struct load {
    double time_s;
    double sent_bytes;
} load;

typedef struct transfer {
    model_op op;
    model_algorithm algorithm;
    int tier;
    int64_t bytes; /* 0 if the layout has no such call */
    load each;
} transfer;

typedef struct traffic {
    const training_job *job;
    const device_mesh *mesh;
    transfer transfers[PURPOSES];
    model_query refused; /* the first that the system cannot run; 0 ranks if there is none */
} traffic;

const char *purpose_text(purpose why);
model_dimension purpose_dimension(purpose why);
group_kind purpose_group(purpose why);

/* A query for a purpose's group. */
model_query traffic_query(const traffic *calls, purpose why, model_op op, double bytes);

/* These set a purpose's transfer, which is empty in a group of one or if the system refuses. */
void traffic_ask(traffic *calls, purpose why, const model_query *query);
void traffic_add(traffic *calls, purpose why, model_op op, double bytes);

static inline load load_times(load one, double count)
{
    return (load){count * one.time_s, count * one.sent_bytes};
}

static inline load load_sum(load left, load right)
{
    return (load){left.time_s + right.time_s, left.sent_bytes + right.sent_bytes};
}

/* What `calls` add when they may run beside `window_s` of compute, which they slow. */
double exposed_beside(const training_job *job, load calls, double window_s);

#endif
