/* The ordinary ways to build a cluster of a GPU, each as a preset and settings. */
#ifndef MEASURE_BUILDS_H
#define MEASURE_BUILDS_H

#include "measure/check/sample_set.h"
#include "measure/topology/nearest_preset.h"

/* What all the files of a report show of its cluster. Zero is "not shown". */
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

typedef struct build {
    const char *preset;
    char settings[512]; /* "network.nics=4 network.link=ib-hdr ", as for --set */
    char label[256];    /* "4 x 200G"; "" if nothing was chosen */
    int departures;     /* the ways in which it differs from the usual build, weighed by rarity */
    double score;       /* how badly it fits the timings, with a penalty for each departure */
} build;

typedef struct override_list {
    const model_override *items;
    size_t count;
} override_list;

typedef struct build_search {
    cluster_facts shown;
    override_list overrides; /* the user's, which apply to every build */
    sample_span peaks;       /* of the measured curves */
    build *fitting;
    size_t fitting_count;
} build_search;

/* What the files show, with the rest as in the family's usual preset. */
build usual_build(const build_search *self, const gpu_family *family);

/* Adds to `fitting` each ordinary build of the family that agrees with the files and the peaks. */
void builds_try(build_search *self, const gpu_family *family, const char *usual_preset);

/* NULL on failure. */
model_system *build_open(const build *self, override_list overrides, model_error *error);

/* Adds a part to the label. */
PRINTF_LIKE(2) void build_label(build *self, const char *format, ...);

/* Whether any override's name has this ending, such as ".nics". */
bool overrides_have(override_list overrides, const char *ending);

#endif
