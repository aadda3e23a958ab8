/* A system's tiers of links, with their rates and latencies worked out from the description.
 * A "domain" of a tier is the accelerators that its links join: a node's, for NVLink in a DGX. */
#ifndef MODELS_FABRIC_FABRIC_H
#define MODELS_FABRIC_FABRIC_H

#include "description.h"
#include "graph.h"
#include "torus.h"

typedef struct fabric_tier {
    int index;
    topology topology;
    int size;             /* accelerators in a domain; 0 for the network */
    int branches;         /* domains of the next tier in, within one domain of this tier */
    double links;         /* of a rank, a tree's branch or a graph's widest pair; NICs of a node */
    bool reduction;       /* its switches can reduce and multicast */
    bool carries_outer;   /* the next tier's traffic crosses this tier's links too */
    bool carries_network; /* they are the ranks' host links, which also lead to the NICs */
    double step_s;        /* the hardware's latency from a rank to its neighbour */
    double hop_s;         /* what each further link or switch on a path adds */
    double detour_links;  /* a graph's host link, measured in the graph's links; 0 if none */

    double line_rate_bytes_per_s;
    double line_s_per_byte;
    double packet_efficiency;  /* payload over bytes on the wire */
    double path_efficiency;    /* what a NIC's slot, staging and background load leave */
    double lone_efficiency;    /* what the only rank of a node attains of its NICs */
    double staging_s_per_byte; /* of the host memory that a domain shares; 0 if that is no limit */
    tier_description described;
} fabric_tier;

/* A network has two layers of switches with uplinks: those of racks, and those of pods. */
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
    bool rails;         /* each of a node's NICs has a leaf switch of its own */
    switch_layer layers[SWITCH_LAYERS];
    fabric_tier tiers[MODEL_MAX_TIERS];
    union { /* of the innermost tier */
        graph_table graph;
        torus torus;
    };
} fabric;

/* Without `with_transport` the links are bare hardware, on which libraries lose nothing.
 * `similar`, if not NULL, may save repeating work. */
void fabric_build(fabric *built, const tier_description *tiers, int tier_count, int per_node,
                  bool with_transport, const fabric *similar);

/* Accelerators in one domain of a tier; 0 for the network. */
int tier_size(const tier_description *tier, int per_node);

/* What one link of a tier carries before the library's own losses. */
static inline double tier_payload_rate_bytes_per_s(const fabric_tier *tier)
{
    return tier->line_rate_bytes_per_s * tier->packet_efficiency * tier->path_efficiency;
}

/* The accelerators in one rack (layer 0) or one pod (layer 1). */
static inline int64_t layer_size(const fabric *system, int layer)
{
    return (int64_t)system->layers[layer].nodes * system->per_node;
}

static inline bool fabric_has_torus(const fabric *system)
{
    return system->tiers[0].topology == TOPOLOGY_TORUS;
}

#endif
