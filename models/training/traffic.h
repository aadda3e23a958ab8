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

typedef struct transfer {
    model_op op;
    model_algorithm algorithm;
    int tier;
    int64_t bytes; /* 0 if the layout has no such call */
    double time_s;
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

/* Sets a purpose's transfer, which is empty in a group of one. False if the system refuses. */
bool traffic_try(traffic *calls, purpose why, const model_query *query);

/* The same, but a refusal is kept. */
void traffic_ask(traffic *calls, purpose why, const model_query *query);
void traffic_add(traffic *calls, purpose why, model_op op, double bytes);

/* What `traffic_s` adds when it may run beside `window_s` of compute, which it slows. */
double exposed_beside(const training_job *job, double traffic_s, double window_s);

#endif
