/* How a node's tiers differ from those of the system that its file will extend. */
#ifndef CALIBRATE_SYSTEM_PLAN_H
#define CALIBRATE_SYSTEM_PLAN_H

#include "measure/topology/nearest_preset.h"

/* What a job has shown of the NVLink domains that span its nodes. */
typedef struct domain_facts {
    int nodes;       /* the most that are in one domain; 0 if nothing is known */
    bool shows_edge; /* some node is outside that domain, or NVLink joins no nodes at all */
} domain_facts;

typedef struct system_plan {
    node_profile node;
    preset base; /* the system that the file extends */
    domain_facts domain;
    name_list assumed;
    int per_node;                        /* GPUs in a node, or MPI ranks if it has no GPUs */
    tier_summary tiers[MODEL_MAX_TIERS]; /* all tiers within the scale-up domain, changed or not */
    int tier_count;
    model_link gpu_slot; /* the link of the PCIe tiers */
} system_plan;

/* Fills in a plan whose `node`, `base` and `domain` are set. Returns the file's `tiers`: an object
 * of the keys that differ from the base's. */
json_t *plan_tiers(system_plan *plan, const node_facts *node);

#endif
