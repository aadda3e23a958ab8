/* What all the files of a report show of its cluster. */
#ifndef MEASURE_CLUSTER_FACTS_H
#define MEASURE_CLUSTER_FACTS_H

#include "measure/check/clues.h"
#include "measure/topology/node_profile.h"

/* Zero is "not shown". */
typedef struct cluster_facts {
    const char *gpu;
    node_profile node;
    int ranks_per_node; /* the most in any run */
    bool spans_nodes;
    bool times_only_ports;
    int nics;
    bool knows_all_nics; /* the count is the node's, and not what one run was allowed */
    double nic_bits_per_s;
    port_kind kind;
} cluster_facts;

/* Fails if the runs are of different GPUs. The facts point into the report. */
bool cluster_facts_find(cluster_facts *shown, const report *files, model_error *error);

/* Adds a sentence for each fact. */
void cluster_facts_describe(const cluster_facts *shown, name_list *found);

#endif
