/* One training step of one layout: all that is worked out on the way to its time and memory. */
#ifndef MODELS_TRAINING_STEP_H
#define MODELS_TRAINING_STEP_H

#include "mesh.h"
#include "models/arithmetic.h"
#include "models/transformer/totals.h"
#include "schedules.h"

/* All calls with the same purpose have the same size, so each purpose is predicted once. */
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

typedef struct training_call {
    double bytes;     /* 0 if the layout makes no such call, or the system refuses it */
    call_cost cost;   /* of one, with the job's correction */
    double count;     /* in a step, on the slowest pipeline rank */
    double exposed_s; /* the time that they add to the step, after overlap */
    model_query query;
    model_prediction prediction;
} training_call;

enum {
    FORWARD,
    BACKWARD,
    PASSES
};

typedef struct pass_work {
    double compute_s;
    double launches;              /* the kernels and collectives that the host launches */
    double dynamic_launches;      /* those that partial graphs leave out, as routing sizes them */
    double calls[LAYER_PURPOSES]; /* how many collectives of each purpose */
    double exposed_s[LAYER_PURPOSES]; /* the time of those calls that overlap does not hide */
} pass_work;

/* The compute, communication and activation memory of some operations, for one micro-batch. */
typedef struct work {
    pass_work passes[PASSES];
    double wgrad_s;       /* the part of the backward pass that makes the weights' gradients */
    double score_bytes;   /* the part of saved_bytes that is unfused attention's scores */
    double saved_bytes;   /* activations that are kept for the backward pass */
    double working_bytes; /* what only the running layer holds: recomputed values and buffers */
} work;

/* A kind of layer, the embedding or the head. */
typedef struct part_cost {
    work work;
    double pass_s[PASSES]; /* compute, exposed communication and waiting for the host */
    double host_s[PASSES]; /* the last of those */
    double hidden_ep_s;    /* what a micro-batch adds to those if no other hides its EP traffic */
    weight_count weights;  /* on one rank */
} part_cost;

/* The stages' times and weights, before PP and DP communication. */
typedef struct pipeline_timing {
    int micro_batches;
    const pipeline_stage *slowest;
    double slowest_s;               /* one micro-batch's two passes on a rank of that stage */
    double all_ranks_s;             /* the same, summed over all pp ranks */
    const pipeline_stage *heaviest; /* the stage with the most weights on a rank */
    weight_count heaviest_weights;
} pipeline_timing;

/* Each group of members is set by the function named above it, and needs those before it. A search
 * that changes a field of the layout runs only the functions that depend on that field. */
typedef struct training_step {
    const training_job *job;
    model_layout layout;
    device_mesh mesh;        /* from mesh_place() */
    const stage_list *split; /* from stages_split() */

    /* cost_parts(), for a micro-batch on one rank. No vp, schedule or ZeRO stage changes these. */
    double tokens;           /* in the tensor-parallel GEMMs */
    double norm_tokens;      /* in norms and residuals; 1/tp of them with sequence parallelism */
    double routed_tokens;    /* the copies of tokens that the busiest EP rank's experts receive */
    model_dispatch dispatch; /* the layout's or, if that is open, the one that was chosen */
    training_call calls[PURPOSES];       /* step_time() adds those of DP, and the totals */
    const model_query *refused;          /* the first of them that the system cannot run, or NULL */
    const model_query *refused_in_parts; /* the same, without those of DP */
    part_cost parts[PART_KINDS];         /* zero for a kind that the model lacks */

    pipeline_timing timing; /* from time_pipeline(). No ZeRO stage changes it. */
    model_step result;      /* step_memory(), and then step_time() */
} training_step;

void cost_parts(training_step *step);

/* Updates the parts after a change to the layout's recomputation alone, which alters no call. */
void cost_layers(training_step *step);

pipeline_timing time_pipeline(const training_step *step);

/* The slowest rank's idle time in a step, when communication holds each micro-batch up for a
 * further `delay_s` on every rank. */
double bubble_s(const training_step *step, double delay_s);

/* Clears the result, and sets its memory fields for the rank that needs the most. */
void step_memory(training_step *step);

void step_time(training_step *step);

#endif
