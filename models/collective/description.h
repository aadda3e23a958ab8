/* A system as its files describe it: plain numbers in base units, already checked.
 * lib/database/schema.c gives the key, the range and the meaning of each field. */
#ifndef MODELS_COLLECTIVE_DESCRIPTION_H
#define MODELS_COLLECTIVE_DESCRIPTION_H

#include "algorithm.h"
#include "models/fabric/description.h"
#include "protocol.h"

/* ---- The collective library ---- */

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
    double max_rate_bytes_per_s; /* 0 for no limit */
    double ramp;
    double network_ramp;
    double overlap;
} protocol_description;

typedef struct algorithm_description {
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
} algorithm_description;

/* The smallest messages use LL on a single channel, which is slow but waits for no other. */
typedef struct single_channel_description {
    double rate_bytes_per_s; /* 0 if the library never does */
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
    int pays_transport; /* if not, it sees the links as bare hardware */
    double launch_s;
    double graph_launch_s;
    double link_efficiency;
    int channels;
    double channel_rate_bytes_per_s;
    double nvls_heads;
    protocol_description protocols[PROTOCOL_COUNT];
    algorithm_description algorithms[ALGORITHM_COUNT];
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
