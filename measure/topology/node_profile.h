/* A node's facts, reduced to what a system file can say. */
#ifndef MEASURE_NODE_PROFILE_H
#define MEASURE_NODE_PROFILE_H

#include "measure/topology/node_facts.h"

#define LINKS_IN_FULL_BRIDGE 12

typedef enum wiring {
    WIRING_NOT_SHOWN,
    WIRING_PCIE,      /* no direct links */
    WIRING_ISLANDS,   /* equal groups, each fully linked, as bridges make */
    WIRING_ALL_PAIRS, /* a switch or a full mesh */
    WIRING_GRAPH,     /* any other way that joins every GPU */
    WIRING_PARTIAL    /* links that join only some of the GPUs */
} wiring;

/* The ports that carry collectives: the active ones of one kind and rate, with the most in all. */
typedef struct network_profile {
    int nics;
    port_facts port; /* as they all are */
    int ports_down;
    int other_ports;
} network_profile;

typedef struct node_profile {
    const gpu_facts *gpus;
    wiring wiring;
    int island_gpus;
    int pair_links;      /* between two linked GPUs; the most, in a graph */
    int summed_links;    /* over one GPU's peers */
    const char *library; /* the stock profile for the GPUs' generation; NULL if that is not shown */
    network_profile network;
} node_profile;

/* `node` must outlive the profile. */
node_profile node_profile_of(const node_facts *node);

#endif
