/* Links and tiers as a system's files describe them: plain numbers in base units, already checked.
 * lib/database/schema.c gives the key, the range and the meaning of each field. */
#ifndef MODELS_FABRIC_DESCRIPTION_H
#define MODELS_FABRIC_DESCRIPTION_H

#include <flitwise/model.h>

enum {
    GRAPH_MAX_SIZE = 16
};

/* ---- Links ---- */

typedef enum link_role {
    LINK_PEER,   /* between accelerators, such as NVLink */
    LINK_HOST,   /* through a host, such as PCIe */
    LINK_NETWORK /* between hosts */
} link_role;

/* What collective libraries lose on this kind of link, on top of the hardware's own costs. */
typedef struct transport_description {
    double payload_bytes; /* of the packets that they send; 0 for full ones */
    double efficiency;
    double lone_efficiency; /* of a node's only rank, when its traffic crosses the CPU */
    double base_s;
    double step_s;
    double flush_s;
    double posting_s;
    double message_s;
    double ramp;
} transport_description;

typedef struct link_description {
    int role;        /* a link_role */
    int port;        /* the kind of RDMA port that it is for; no prediction depends on it */
    int needs_proxy; /* only a CPU can post to this kind of NIC */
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
    double staging_rate_bytes_per_s; /* of the host memory that a domain shares; 0 for no limit */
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
    unsigned char links[GRAPH_MAX_SIZE][GRAPH_MAX_SIZE]; /* between each pair of accelerators */
} link_matrix;

typedef struct network_description {
    int nics;
    int bond;
    int devices_per_nic;
    double bond_efficiency;
    int gpudirect;
    int through_root;
    int rails;
    int rack_nodes; /* 0 if it follows from the switches' radix, as may pod_nodes */
    int pod_nodes;
    int rack_follows_nics;
    double oversubscription;
    double pod_oversubscription;
    int routing;
    double static_routing_efficiency;
    double background_load;
} network_description;

typedef struct torus_description {
    int shape[MODEL_MAX_AXES]; /* of the largest slice, shortest axis first; 1 for a missing axis */
    int cube; /* slices of whole cubes with this edge wrap; if 0, a full axis does */
    int twist;
} torus_description;

typedef struct tier_description {
    int topology;
    int size; /* accelerators in one domain; 0 for those of a node */
    double links;
    int reduction;
    int peer_access;
    link_description link;
    link_description via; /* the host link behind a NIC or beside a graph; no lanes if absent */
    link_matrix matrix;
    torus_description torus;
    network_description network;
} tier_description;

#endif
