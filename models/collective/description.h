/* A system as its files describe it: plain numbers in base units, already checked.
 * lib/database/schema.c gives the key, the range and the meaning of each field. */
#ifndef MODELS_COLLECTIVE_DESCRIPTION_H
#define MODELS_COLLECTIVE_DESCRIPTION_H

#include "algorithm.h"
#include "kernel.h"
#include "models/fabric/description.h"
#include "protocol.h"

/* ---- The collective library ---- */

typedef enum availability {
    USE_OFF,
    USE_ON,
    USE_ON_REQUEST
} availability;

typedef struct protocol_description {
    int use;                /* an availability */
    int over_host_links;    /* whether it may cross PCIe */
    int through_root;       /* whether it may reach a NIC through a CPU */
    double data_share;      /* data, as against flags, in what it sends */
    double base_s;          /* setup, once a call */
    double step_s;          /* synchronisation in each step */
    double transport_steps; /* times that a step pays the link's transport cost */
    int flushes;            /* whether a step waits for its bytes to land */
    double efficiency;      /* share of the rate attained on peer links, such as NVLink */
    double host_efficiency;
    double network_efficiency;
    double max_rate_bytes_per_s; /* 0 for no limit */
    double ramp;                 /* how slowly the rate nears its peak as the size grows */
    double network_ramp;
    double overlap; /* how much latency and transfer hide of each other */
} protocol_description;

typedef struct algorithm_description {
    int use;                    /* an availability */
    unsigned protocols;         /* a bit for each protocol_index */
    unsigned network_protocols; /* those that it picks across a network */
    double base_s;              /* setup, once a call */
    double step_scale;          /* each scale multiplies the protocol's figure of that name */
    double network_step_scale;
    double simple_step_scale; /* multiplies network_step_scale for Simple */
    double efficiency;
    double network_efficiency;
    double rate_scale;
    double copy_cost;        /* copying a rank's own share, relative to sending it */
    double message_s;        /* for each peer that it addresses */
    double queued_message_s; /* for each peer that must wait for a channel */
    double overlap;          /* a floor for the protocol's overlap */
    double ramp_scale;
    double network_ramp_scale;
} algorithm_description;

/* The smallest messages use LL on a single channel, which is slow but waits for no other. */
typedef struct single_channel_description {
    double rate_bytes_per_s; /* 0 if the library never does */
    double step_scale;
    double transport_steps;
} single_channel_description;

typedef struct interval_widths {
    double latency;
    double transfer;
    double network;
    double low;
    double network_low;
} interval_widths;

typedef struct interval_description {
    interval_widths own;
    interval_widths base; /* of the system that was calibrated; unset on any other */
    double reach;
    double extrapolated_scale;
    double specification_scale;
} interval_description;

typedef struct library_description {
    int kind;           /* which library it is; no prediction depends on it */
    int pays_transport; /* if not, it sees the links as bare hardware */
    double launch_s;
    double graph_launch_s;
    double link_efficiency;
    int channels;
    double channel_rate_bytes_per_s;
    double tree_rate_bytes_per_s; /* of one tree through a rank; 0 for no limit */
    int balanced_trees;           /* whether every domain sends equally in a double tree */
    int fp8_ring_ranks;           /* on more ranks, a ring is the last choice for an FP8 sum */
    int nvls_shard_ranks; /* the most ranks of a domain that NVLS gathers or scatters among */
    double nvls_heads;    /* the most ranks of a domain that share the reducing in NVLS */
    protocol_description protocols[PROTOCOL_COUNT];
    algorithm_description algorithms[ALGORITHM_COUNT];
    single_channel_description single_channel;
    interval_description interval;
    int drives_nics;  /* whether kernels on its accelerators can post to a NIC themselves */
    int is_corrected; /* by the curves of a calibration, if it has any */
} library_description;

/* ---- Training frameworks ---- */

enum {
    FRAMEWORK_COUNT = MODEL_FRAMEWORK_OTHER /* every model_framework after AUTO */
};

typedef struct framework_description {
    /* What it has, as a bit for each value of the public enum. */
    unsigned schedules;
    unsigned zero_stages;
    unsigned recomputations;
    unsigned cp_exchanges;
    unsigned dispatches;
    unsigned refuses; /* a bit for each rule in lib/plan/framework_rules.c */
    int fp8_dispatch; /* whether an FP8 job sends tokens to their experts in FP8, by default */

    int is_compiled;        /* whole steps are, so the host launches nothing */
    int portable_attention; /* its flash attention is not written for the accelerator */
    int balances_stages;    /* the last stage has fewer layers, to make up for the head */
    int reshards_stages;    /* in a pipeline, FSDP frees the weights after each pass */
    int prefetches_experts; /* FSDP's traffic for experts runs beside compute */
    double host_scale;      /* these two multiply the accelerator's times */
    double elementwise_scale;
    double full_share;      /* of a layer's forward pass: what full recomputation repeats */
    double selective_share; /* and what selective recomputation repeats, beyond the cheap parts */
    double one_hot_share;   /* of the FLOPs of dispatching to a capacity by one-hot GEMMs */
    double network_wait_s;  /* for each rank of a TP call between domains */
} framework_description;

/* ---- Kernels that run in place of the library ---- */

/* A step is the time for a flag to reach a peer: the link's latency, and LL's `step`. */
typedef struct kernel_description {
    int max_ranks;
    double base_s;
    double eager_s;
    double steps[SCHEME_COUNT];
    double peer_steps;
    double expert_steps;
    double network_base_s;
    double network_steps;
    double dispatch_element_s;
    double combine_element_s;
    double efficiency;
    double mesh_efficiency; /* 0 if it is `efficiency` */
    double multimem_efficiency;
    double network_efficiency;
    double ramp;
    int sms;
    double sm_rate_bytes_per_s; /* this and the next are 0 for no limit */
    double sm_window_bytes;
    double token_steps;
    double proxy_window;
    interval_description interval;
} kernel_description;

/* ---- Inference engines ---- */

enum {
    ENGINE_COUNT = MODEL_ENGINE_TRTLLM + 1
};

typedef struct engine_description {
    int splits_experts; /* whether ep may lie between 1 and tp */
    int uneven_experts; /* whether ep need not divide the experts */
    int fp8_block;      /* an FP8 expert's width on a rank is a multiple of this */
    int max_requests;   /* the most that a search runs in one batch */

    int all_reduce;    /* a model_kernel */
    int stage_tensors; /* hidden states that a pipeline stage sends on */
    int mixes_prefill; /* whether prompts share the decode steps */
    int step_tokens;   /* the most prompt tokens in a rank's step */
    double memory_share;
    double reserved_bytes;

    double step_s;    /* the host's and the sampler's time in each step */
    double request_s; /* the same for each request in it */
    double ranks_s;   /* and for each doubling of the ranks that must start it together */
    double kernel_s;
    double launch_s; /* of a kernel outside a graph */
    double frontend_s;
    double queue_steps;
    double balance_steps;
    double memory_efficiency;
    double cache_efficiency;
    double expert_efficiency;
    double expert_spread;

    int measured_gpus;
    double spread; /* ln(high / TPOT), where it was measured */
    double extrapolated_scale;
    double given_share;   /* of spread, once a user has measured one run of the service */
    int counts_all_ranks; /* in its flags for the size of a batch */
} engine_description;

/* ---- The system ---- */

/* What a training framework attains on an accelerator. */
typedef struct training_description {
    int framework; /* the usual one, as an index into a system's `frameworks` */
    double matmul_efficiency;
    double fp8_efficiency;
    double fp4_efficiency;
    double attention_efficiency;
    double portable_attention; /* the share of that which a portable kernel attains */
    double memory_efficiency;
    int wave_outputs;          /* outputs of a GEMM that are computed at once */
    double kernel_s;           /* the least that a kernel takes */
    double host_s;             /* the host's time to issue an operation */
    double overlap_cost;       /* memory traffic that compute loses for each byte sent beside it */
    double sharding_copies;    /* times that FSDP copies a weight whenever it gathers it */
    double speed_spread;       /* standard deviation of speed among accelerators */
    double router_spread;      /* a real router's standard deviation of load, among ranks */
    double permutation_copies; /* how often each sort of tokens for their experts copies them */
    double expert_launches;    /* the host's work for each of a rank's experts, in launches */
    double graph_launches;     /* the share of launches that partial graphs leave */
    double ep_overlap_share;   /* of the EP traffic that could hide behind another micro-batch */
    double forwarding_scale;   /* multiplies ep_overlap_share if DeepEP crosses domains */
    double activation_error;   /* how far the activations may exceed their prediction, as a share */
    double usable_memory;      /* share left by the runtime and fragmentation */
    double dense_error;        /* mean relative error of a predicted step */
    double expert_error;       /* the same for a mixture of experts */
} training_description;

/* What sets an accelerator apart, for every inference engine. */
typedef struct serving_description {
    int basis; /* a model_evidence */
    int mxfp4; /* whether its FP4 has a scale for 32 weights, and not for 16 */
    double expert_kernel_scale;
    double host_scale;
} serving_description;

typedef struct accelerator_description {
    double bf16_flops_per_s;
    double fp16_flops_per_s;
    double fp8_flops_per_s;
    double fp4_flops_per_s;
    double memory_bytes;
    double memory_rate_bytes_per_s;
    training_description training;
    serving_description serving;
} accelerator_description;

typedef struct evidence_description {
    int basis; /* a model_evidence */
    int ranks; /* the most that were measured, like `nodes` */
    int nodes;
    int least_nodes; /* the fewest that were measured */
    unsigned ops;    /* a bit for each model_op */
} evidence_description;

typedef struct system_description {
    int per_node; /* accelerators in a node */
    evidence_description evidence;
    accelerator_description accelerator;
    framework_description frameworks[FRAMEWORK_COUNT];
    kernel_description kernels[KERNEL_COUNT - 1]; /* in the order of model_kernel */
    engine_description engines[ENGINE_COUNT];
    library_description library;
    int tier_count;
    tier_description tiers[MODEL_MAX_TIERS];
} system_description;

#endif
