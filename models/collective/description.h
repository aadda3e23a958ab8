/* A system as its files describe it: plain numbers in base units, already checked. */
#ifndef MODELS_DESCRIPTION_H
#define MODELS_DESCRIPTION_H

#include <flitwise/model.h>

enum {
    GRAPH_MAX_SIZE = 16
};

/* ---- Links ---- */

typedef enum link_role {
    LINK_PEER,
    LINK_HOST,
    LINK_NETWORK
} link_role;

/* What collective libraries lose on this kind of link, on top of the hardware's own costs. */
typedef struct transport_description {
    double payload_bytes; /* 0: full packets */
    double efficiency;
    double base_s;
    double step_s;
    double flush_s;
    double posting_s;
    double message_s;
    double ramp;
} transport_description;

typedef struct link_description {
    int role; /* a link_role */
    int lanes;
    double signalling_bytes_per_s;
    double encoding;
    double max_payload_bytes;
    double largest_mtu_bytes;
    double header_bytes;
    double flit_bytes;
    double frame_bytes;
    double frame_payload_bytes;
    double efficiency;
    double latency_s;
    double switch_latency_s;
    int radix;
    double congestion_cost;
    double root_efficiency;
    double staging_efficiency;
    double staging_latency_s;
    transport_description transport;
} link_description;

/* ---- Tiers ---- */

typedef enum topology {
    TOPOLOGY_SWITCH,
    TOPOLOGY_MESH,
    TOPOLOGY_TREE,
    TOPOLOGY_GRAPH,
    TOPOLOGY_TORUS,
    TOPOLOGY_FAT_TREE
} topology;

typedef enum routing {
    ROUTING_ADAPTIVE,
    ROUTING_STATIC
} routing;

typedef struct link_matrix {
    int size;
    unsigned char links[GRAPH_MAX_SIZE][GRAPH_MAX_SIZE];
} link_matrix;

typedef struct network_description {
    int nics;
    int bond;
    double bond_efficiency;
    int gpudirect;
    int through_root;
    int rails;
    int rack_nodes; /* 0: from the switches' radix */
    int pod_nodes;
    double oversubscription;
    double pod_oversubscription;
    int routing;
    double static_routing_efficiency;
    double background_load;
} network_description;

typedef struct torus_description {
    int shape[MODEL_MAX_AXES]; /* of the largest slice, shortest axis first; 1 for a missing axis */
    int cube;                  /* 0: an axis wraps when it is as long as the pod's */
    int twist;
} torus_description;

typedef struct tier_description {
    int topology;
    int size; /* 0: a node */
    double links;
    int reduction;
    int peer_access;
    link_description link;
    link_description via; /* the host link behind a NIC or beside a graph; no lanes if absent */
    link_matrix matrix;
    torus_description torus;
    network_description network;
} tier_description;

/* ---- The collective library ---- */

typedef enum protocol_index {
    PROTOCOL_LL,
    PROTOCOL_LL128,
    PROTOCOL_SIMPLE,
    PROTOCOL_COUNT
} protocol_index;

/* An algorithm with its own costs. The last three are all "direct" to a caller. */
typedef enum method {
    METHOD_RING,
    METHOD_TREE,
    METHOD_NVLS,
    METHOD_NVLS_TREE,
    METHOD_DIRECT,
    METHOD_HIERARCHICAL,
    METHOD_HALVING_DOUBLING,
    METHOD_PAT,
    METHOD_SHARP,
    METHOD_TORUS,
    METHOD_FAN_OUT,
    METHOD_EXCHANGE,  /* a batch of sends and receives: all-to-all, gather, scatter */
    METHOD_SEND,      /* one peer each way: sendrecv, p2p */
    METHOD_WIDE_SEND, /* the same, once the message is large enough to get every channel */
    METHOD_COUNT
} method;

typedef enum availability {
    USE_OFF,
    USE_ON,
    USE_ON_REQUEST
} availability;

typedef struct protocol_description {
    int use; /* an availability */
    int over_host_links;
    double data_share;
    double base_s;
    double step_s;
    double transport_steps;
    int flushes;
    double efficiency;
    double host_efficiency;
    double network_efficiency;
    double max_rate_bytes_per_s; /* 0: no limit */
    double ramp;
    double network_ramp;
    double overlap;
} protocol_description;

typedef struct method_description {
    int use;
    unsigned protocols; /* a bit for each protocol_index */
    double base_s;
    double step_scale;
    double network_step_scale;
    double efficiency;
    double network_efficiency;
    double rate_scale;
    double copy_cost;
    double message_s;
    double queued_message_s;

    double overlap;
    double ramp_scale;
    double network_ramp_scale;
} method_description;

/* The smallest messages use LL on a single channel, which is slow but waits for no other. */
typedef struct single_channel_description {
    double rate_bytes_per_s; /* 0: the library never does */
    double step_scale;
    double transport_steps;
} single_channel_description;

typedef struct interval_description {
    double latency_width;
    double transfer_width;
    double network_width;
    double extrapolated_scale;
    double specification_scale;
} interval_description;

typedef struct library_description {
    int kind;           /* which library it is; no prediction depends on it */
    int pays_transport; /* false: it sees the links as bare hardware */
    double launch_s;
    double graph_launch_s;
    double link_efficiency;
    int channels;
    double channel_rate_bytes_per_s;
    double nvls_heads;
    protocol_description protocols[PROTOCOL_COUNT];
    method_description methods[METHOD_COUNT];
    single_channel_description single_channel;
    interval_description interval;
    int is_corrected; /* by the curves of a calibration, if it has any */
} library_description;

/* ---- The system ---- */

/* What a training framework attains on an accelerator. */
typedef struct training_description {
    double matmul_efficiency;
    double fp8_efficiency;
    double attention_efficiency;
    double memory_efficiency;
    int wave_outputs;
    double kernel_s;
    double host_s;
    double overlap_cost;
    double sharding_copies;
    double speed_spread;
    double usable_memory;
    double dense_error;
    double expert_error;
} training_description;

typedef struct accelerator_description {
    double bf16_flops_per_s;
    double fp16_flops_per_s;
    double fp8_flops_per_s;
    double memory_bytes;
    double memory_rate_bytes_per_s;
    training_description training;
} accelerator_description;

typedef struct evidence_description {
    int basis; /* a model_evidence */
    int ranks;
    int nodes;
    int least_nodes;
    unsigned ops; /* a bit for each model_op */
} evidence_description;

typedef struct system_description {
    int per_node;
    evidence_description evidence;
    accelerator_description accelerator;
    library_description library;
    int tier_count;
    tier_description tiers[MODEL_MAX_TIERS];
} system_description;

#endif
