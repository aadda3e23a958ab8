/* How a node differs from the system that its file will extend, and what had to be assumed. */
#ifndef CALIBRATE_SYSTEM_PLAN_H
#define CALIBRATE_SYSTEM_PLAN_H

#include "measure/support/names.h"
#include "measure/topology/node_profile.h"
#include "measure/topology/preset.h"

/* The network settings that differ from the base. Zero or "" keeps the base's value. */
typedef struct network_changes {
    char link[PRESET_NAME_BYTES];
    double rate_bits_per_s;
    int mtu_bytes;
    int nics;
    int bond;
    pcie_slot slot;
    bool drops_gpudirect;
    bool drops_reduction; /* the base has SHARP, and this network does not */
} network_changes;

/* What a job has shown of the NVLink domains that span its nodes. */
typedef struct domain_facts {
    int nodes;       /* the most that are in one domain; 0 if nothing is known */
    bool shows_edge; /* some node is outside that domain, or NVLink joins no nodes at all */
} domain_facts;

typedef struct system_plan {
    const node_profile *node;
    const preset *base; /* the system that the file extends */
    domain_facts domain;
    int per_node;                        /* GPUs in a node, or MPI ranks if it has no GPUs */
    tier_summary tiers[MODEL_MAX_TIERS]; /* all tiers within the scale-up domain, changed or not */
    int tier_count;
    char pcie_link[PRESET_NAME_BYTES]; /* storage for the link name of the PCIe tiers */
    network_changes network;
    name_list assumptions;
} system_plan;

/* Adds a line to the list of assumptions. */
PRINTF_LIKE(2) void plan_assume(system_plan *plan, const char *format, ...);

/* Whether the stock database has a link for that slot; its name goes to `name`. */
bool pcie_link_name(pcie_slot slot, char name[PRESET_NAME_BYTES]);

/* Fills in the rest of a plan whose `node`, `base` and `domain` are set. */
void plan_system(system_plan *plan, const node_facts *node);

#endif
