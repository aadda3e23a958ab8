/* A system, described in the terms in which a node is compared with it. */
#ifndef MEASURE_PRESET_H
#define MEASURE_PRESET_H

#include "measure/topology/node_facts.h"

#define PRESET_NAME_BYTES 64

/* Its strings live as long as the system that it describes or changes. */
typedef struct tier_outline {
    const char *name;
    const char *topology;
    const char *link;
    int size;
    double links; /* of one accelerator */
    int lanes;    /* 0 leaves the link as it is */
    bool is_pcie;
} tier_outline;

typedef struct preset {
    model_system *system;
    int per_node;
    const char *accelerator;
    const char *library;
    tier_outline tiers[MODEL_MAX_TIERS]; /* within the scale-up domain */
    int tier_count;
    const char *matrix; /* of the innermost tier; "" unless it is a graph */

    const char *network; /* the tier's name; NULL if there is none */
    int nics;
    model_link network_link;
    bool network_reduces;
    pcie_slot slot; /* of a NIC, or else of a GPU */
} preset;

bool preset_open(const char *name_or_path, preset *opened, model_error *error);
void preset_close(preset *opened);

/* By the names of the stock links: "ib-ndr", "roce-400g", "efa-v2". */
port_kind port_kind_of_link(const char *name);

#endif
