/* Summarises a node's GPUs and ports in the terms of a system file. */
#ifndef MEASURE_NODE_PROFILE_H
#define MEASURE_NODE_PROFILE_H

#include "measure/topology/preset.h"

#define LINKS_IN_FULL_BRIDGE 12 /* NVLinks between two PCIe cards with all bridges fitted */

typedef enum wiring {
    WIRING_NOT_SHOWN,
    WIRING_PCIE,      /* no direct links */
    WIRING_ISLANDS,   /* equal groups, each fully linked inside, as NVLink bridges make */
    WIRING_ALL_PAIRS, /* a switch or a full mesh */
    WIRING_GRAPH,     /* any other way that joins every GPU */
    WIRING_PARTIAL    /* links that join only some of the GPUs */
} wiring;

/* The ports that carry collectives: the active ones of the kind and rate with most bandwidth. */
typedef struct network_profile {
    int nics;
    port_facts port; /* one of them */
    bool is_connectx;
    int ports_down;
    int other_ports; /* active, but of another kind or rate */
} network_profile;

typedef struct node_profile {
    const gpu_facts *gpus;
    wiring wiring;
    int island_gpus;       /* GPU 0 and the GPUs linked to it */
    int pair_links;        /* the most links between any two GPUs */
    int summed_links;      /* the most links of one GPU, summed over its peers */
    const char *library;   /* the library profile for the GPUs' generation; NULL if unknown */
    stock_text generation; /* that profile's */
    network_profile network;
} node_profile;

/* Whether two ports have the same kind, rate and number of bonded members. */
bool ports_are_alike(const port_facts *first, const port_facts *second);

/* `node` must outlive the profile. */
node_profile node_profile_of(const node_facts *node);

/* Whether a port is down or slow, and its peers are too few without it; `flaw` names it. */
bool node_has_odd_port(const node_facts *node, model_error *flaw);

/* Whether a GPU has fewer direct links than another, or none has any; `flaw` says which. */
bool node_lacks_links(const node_facts *node, model_error *flaw);

#endif
