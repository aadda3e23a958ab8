/* One training step of one layout: all that is worked out on the way to its time and memory. */
#ifndef MODELS_TRAINING_STEP_H
#define MODELS_TRAINING_STEP_H

#include "schedules.h"

/* The process groups of the device mesh. */
typedef enum group_kind {
    GROUP_TENSOR,
    GROUP_CONTEXT,
    GROUP_EXPERT,
    GROUP_EXPERT_TENSOR,
    GROUP_DATA,        /* the ranks that share out the same dense weights: dp x cp / replicas */
    GROUP_EXPERT_DATA, /* the same for experts */
    GROUP_REPLICAS,    /* in hybrid sharding, the ranks that own the same shard */
    GROUP_PIPELINE,
    GROUP_EMBEDDING, /* the first and the last stage, which share a tied embedding */
    GROUP_KINDS
} group_kind;

/* All but `domains` become the fields of a model_query that have the same names. */
typedef struct mesh_group {
    int ranks;
    int stride;
    int siblings; /* groups of this kind, which all communicate at once */
    int nodes;    /* 0 if it follows from the stride */
    int ranks_per_domain;
    int domains; /* the scale-up (NVLink) domains that the group spans */
} mesh_group;

typedef struct device_mesh {
    mesh_group groups[GROUP_KINDS];
    int domains; /* as in model_step */
    int idle_gpus;
} device_mesh;

/* All calls with the same purpose have the same size, so each purpose is predicted once. */
/* clang-format off */
#define CALL_PURPOSES(ROW) \
    ROW(TP_GATHER, "gather activations", MODEL_DIMENSION_TP, GROUP_TENSOR) \
    ROW(TP_SCATTER, "scatter activations", MODEL_DIMENSION_TP, GROUP_TENSOR) \
    ROW(TP_REDUCE, "sum activations", MODEL_DIMENSION_TP, GROUP_TENSOR) \
    ROW(TP_LOSS, "sum the loss", MODEL_DIMENSION_TP, GROUP_TENSOR) \
    ROW(CP_RING, "pass keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT) \
    ROW(CP_QUERIES, "swap queries and outputs", MODEL_DIMENSION_CP, GROUP_CONTEXT) \
    ROW(CP_KEYS, "swap keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT) \
    ROW(CP_LINEAR, "swap linear attention's heads", MODEL_DIMENSION_CP, GROUP_CONTEXT) \
    ROW(CP_GATHER, "gather keys and values", MODEL_DIMENSION_CP, GROUP_CONTEXT) \
    ROW(CP_SCATTER, "sum keys' and values' gradients", MODEL_DIMENSION_CP, GROUP_CONTEXT) \
    ROW(ETP_GATHER, "gather experts' inputs", MODEL_DIMENSION_TP, GROUP_EXPERT_TENSOR) \
    ROW(ETP_SCATTER, "scatter experts' outputs", MODEL_DIMENSION_TP, GROUP_EXPERT_TENSOR) \
    ROW(EP_DISPATCH, "dispatch tokens", MODEL_DIMENSION_EP, GROUP_EXPERT) \
    ROW(EP_COMBINE, "combine tokens", MODEL_DIMENSION_EP, GROUP_EXPERT) \
    ROW(DP_WEIGHTS, "gather weights", MODEL_DIMENSION_DP, GROUP_DATA) \
    ROW(DP_GRADIENTS, "sum gradients", MODEL_DIMENSION_DP, GROUP_DATA) \
    ROW(DP_EXPERT_WEIGHTS, "gather experts' weights", MODEL_DIMENSION_DP, GROUP_EXPERT_DATA) \
    ROW(DP_EXPERT_GRADIENTS, "sum experts' gradients", MODEL_DIMENSION_DP, GROUP_EXPERT_DATA) \
    ROW(DP_REPLICAS, "sum replicas' gradients", MODEL_DIMENSION_DP, GROUP_REPLICAS) \
    ROW(PP_SEND, "send to the next stage", MODEL_DIMENSION_PP, GROUP_PIPELINE) \
    ROW(PP_GATHER, "gather what was sent", MODEL_DIMENSION_PP, GROUP_TENSOR) \
    ROW(PP_TIED, "sum tied embeddings", MODEL_DIMENSION_PP, GROUP_EMBEDDING)
#define PURPOSE_NAME(name, ...) name,
/* clang-format on */

typedef enum call_purpose {
    CALL_PURPOSES(PURPOSE_NAME) PURPOSES,
    LAYER_PURPOSES = DP_WEIGHTS /* those before it happen in a layer, the embedding or the head */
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

/* ---- The calculation, in order ------------------------------------------------------------ */

void mesh_place(const training_job *job, const model_layout *layout, device_mesh *mesh);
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

/* ---- What its files share ----------------------------------------------------------------- */

/* Fills in a purpose's call. It stays empty in a group of one, or if the system refuses it. */
void predict_call(training_step *step, call_purpose purpose, model_op op, double bytes);

/* Sets the step's tokens, its dispatch, and all calls but those of DP. */
void predict_part_calls(training_step *step);

/* The forward time of sorting a layer's tokens for their experts, with the step's dispatch. */
double token_permutation_s(const training_step *step);

/* Adds the work of a kind of layer, the embedding or the head to an empty `sum`. */
void add_part(work *sum, const training_step *step, int kind);

/* Also adds FSDP's buffer copies to the step's compute. Returns the time for which the calls and
 * the copies hold up each micro-batch on each rank. */
double add_data_parallel_calls(training_step *step);

/* The time that calls add to a step when they can overlap with `compute_s` of compute. */
double exposed_time_s(const training_job *job, call_cost calls, double compute_s);

/* The weights that one rank of the stage computes with, before any ZeRO sharding. */
weight_count stage_weights(const training_step *step, const pipeline_stage *stage);

/* How many of a rank's `weights` it owns the optimiser state of. */
double owned_weights(const training_step *step, weight_count weights);

static inline call_cost cost_times(call_cost one, double count)
{
    return (call_cost){count * one.time_s, count * one.sent_bytes};
}

/* What is recomputed beyond a few cheap operations. Each is a share of a stage's layers. */
typedef struct recomputation {
    double dropped;     /* of their saved activations */
    double in_backward; /* of their forward work: what each one's backward pass repeats */
    double in_forward;  /* the same where only some layers do, counted as more forward passes */
} recomputation;

/* `layers` is the number on a rank. Only the recomputation of some layers depends on it. */
static inline recomputation recomputation_of(const training_step *step, int layers)
{
    const framework_description *framework = step->job->framework;
    if (step->layout.recompute == MODEL_RECOMPUTE_SELECTIVE)
        return (recomputation){framework->selective_share, framework->selective_share, 0};
    if (step->layout.recompute != MODEL_RECOMPUTE_FULL)
        return (recomputation){0, 0, 0};
    if (!step->layout.recompute_layers)
        return (recomputation){1, framework->full_share, 0};
    double repeated = (double)step->layout.recompute_layers * step->layout.vp;
    double share = min(repeated / max_int(layers, 1), 1);
    return (recomputation){share, 0, share * framework->full_share};
}

/* With interleaving, a rank runs a group of this many micro-batches through one of its chunks
 * before it turns to the next chunk. */
static inline int micro_batch_group(const training_step *step)
{
    return step->layout.vp > 1 ? min_int(step->timing.micro_batches, step->layout.pp) : 1;
}

#endif
