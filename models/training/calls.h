/* The collective calls of a training step. All calls with the same purpose have the same size, so
 * each purpose is predicted once. */
#ifndef MODELS_TRAINING_CALLS_H
#define MODELS_TRAINING_CALLS_H

#include "mesh.h"

typedef enum call_purpose {
    TP_GATHER,
    TP_SCATTER,
    TP_REDUCE,
    TP_LOSS,
    CP_RING,
    CP_QUERIES,
    CP_KEYS,
    CP_LINEAR,
    CP_GATHER,
    CP_SCATTER,
    ETP_GATHER,
    ETP_SCATTER,
    EP_DISPATCH,
    EP_COMBINE,
    LAYER_PURPOSES, /* counts those above, which happen inside a layer, the embedding or the head */
    DP_WEIGHTS = LAYER_PURPOSES,
    DP_GRADIENTS,
    DP_EXPERT_WEIGHTS,
    DP_EXPERT_GRADIENTS,
    DP_REPLICAS,
    PP_SEND,
    PP_GATHER,
    PP_TIED,
    PURPOSES
} call_purpose;

typedef struct purpose_row {
    const char *text;          /* what the plan calls this purpose */
    model_dimension dimension; /* the dimension that these calls' time is reported under */
    group_kind group;
} purpose_row;

extern const purpose_row purposes[PURPOSES];

/* What one or more calls cost a rank when nothing overlaps with them. */
typedef struct call_cost {
    double time_s;
    double sent_bytes;
} call_cost;

typedef struct predicted_call {
    model_op op;
    model_algorithm algorithm;
    int tier;      /* the tier that limits the call */
    int64_t bytes; /* 0 if the layout makes no such call */
    call_cost cost;
} predicted_call;

typedef struct call_table {
    const training_job *job;
    const device_mesh *mesh;
    predicted_call of[PURPOSES];
    model_query refused; /* the first query that the system cannot run; 0 ranks if there is none */
} call_table;

/* The collectives of a whole step, on the slowest pipeline rank. */
typedef struct collective_totals {
    call_table calls;
    double counts[PURPOSES];    /* calls in a step */
    double exposed_s[PURPOSES]; /* the time that they add to the step, after overlap */
} collective_totals;

/* The query for a call on the process group that serves this purpose. */
model_query call_query(const call_table *calls, call_purpose purpose, model_op op, double bytes);

/* These fill in a purpose's entry. It stays empty in a group of one, or if the system refuses. */
void predict_query(call_table *calls, call_purpose purpose, const model_query *query);
void predict_call(call_table *calls, call_purpose purpose, model_op op, double bytes);

static inline call_cost cost_times(call_cost one, double count)
{
    return (call_cost){count * one.time_s, count * one.sent_bytes};
}

static inline call_cost cost_sum(call_cost left, call_cost right)
{
    return (call_cost){left.time_s + right.time_s, left.sent_bytes + right.sent_bytes};
}

static inline call_cost total_cost(const collective_totals *totals, call_purpose purpose)
{
    return cost_times(totals->calls.of[purpose].cost, totals->counts[purpose]);
}

/* The time that calls add to a step when they can overlap with `compute_s` of compute. */
double exposed_time_s(const training_job *job, call_cost calls, double compute_s);

#endif
