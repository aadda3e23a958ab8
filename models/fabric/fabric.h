/* A description with everything that does not depend on the query worked out. Immutable. */
#ifndef MODELS_FABRIC_H
#define MODELS_FABRIC_H

#include "graph.h"
#include "models/collective/description.h"
#include "torus.h"

/* A method is costed in four lanes side by side: each protocol, and LL on a single channel. */
enum {
    LANE_SINGLE_CHANNEL = PROTOCOL_COUNT,
    LANES,
    OP_COUNT = MODEL_P2P + 1
};

static inline protocol_index lane_protocol(int lane)
{
    return lane == LANE_SINGLE_CHANNEL ? PROTOCOL_LL : (protocol_index)lane;
}

/* From a bit for each protocol to a bit for each lane. */
static inline unsigned lanes_of(unsigned protocols)
{
    return protocols | (protocols >> PROTOCOL_LL & 1U) << LANE_SINGLE_CHANNEL;
}

/* One method on one tier, by lane. */
typedef struct tier_costs {
    double step_s[LANES];
    double link_s_per_byte[LANES];
    /* When this is the group's outermost tier: */
    double base_s[LANES];
    double posting_s[LANES];
    double ramp_squared[LANES];
} tier_costs;

/* One method on any tier, by lane. */
typedef struct method_costs {
    double kernel_s_per_byte[LANES];
    double overlap[LANES];
    unsigned lanes; /* a bit for each that is switched on */
    unsigned forceable_lanes;
} method_costs;

typedef struct fabric_tier {
    int index;
    topology topology;
    int size;     /* accelerators in a domain; 0 for the network */
    int branches; /* domains of the tier within, in one of this tier */
    double links; /* of a rank, a tree's branch or a graph's widest pair; NICs of a node */
    bool reduction;
    bool carries_outer;   /* the next tier's traffic crosses this tier's links too */
    bool carries_network; /* they are the ranks' host links, which also lead to the NICs */
    unsigned lanes;       /* that its links allow */
    double hop_s;
    double message_s;
    double detour_links; /* a graph's host link, measured in the graph's links; 0 if none */

    double line_rate_bytes_per_s;
    double line_s_per_byte;
    double packet_efficiency;
    double path_efficiency;
    double protocol_efficiency[PROTOCOL_COUNT];
    tier_costs costs[METHOD_COUNT];
} fabric_tier;

/* Racks, then pods. */
enum {
    SWITCH_LAYERS = 2
};

typedef struct switch_layer {
    int nodes;           /* below one group of switches */
    double uplink_share; /* their uplinks' rate over their NICs' */
} switch_layer;

typedef struct fabric {
    int per_node;
    int tier_count;
    int scale_up_tiers; /* all but the network */
    bool blocking;      /* some uplinks are slower than the NICs below them */
    bool rails;
    switch_layer layers[SWITCH_LAYERS];
    unsigned automatic_methods[OP_COUNT]; /* a bit for each that is tried when none is forced */
    const system_description *description;
    method_costs methods[METHOD_COUNT];
    fabric_tier tiers[MODEL_MAX_TIERS];
    union { /* of the innermost tier */
        graph_table graph;
        torus torus;
    };
} fabric;

/* `description` must outlive the fabric. `similar`, if not NULL, may save repeating work. */
void fabric_build(fabric *built, const system_description *description, const fabric *similar);

/* Accelerators in one domain of a tier; 0 for the network. */
int tier_size(const system_description *description, const tier_description *tier);

/* The share of a tier's rate that a method attains, beyond its protocol's. */
double method_efficiency(const system_description *description, int tier, method which);

static inline bool fabric_has_torus(const fabric *system)
{
    return system->tiers[0].topology == TOPOLOGY_TORUS;
}

#endif
