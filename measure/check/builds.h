/* The ordinary ways to build a cluster of a GPU, each as a preset and settings. */
#ifndef MEASURE_BUILDS_H
#define MEASURE_BUILDS_H

#include "measure/check/cluster_facts.h"
#include "measure/check/gpu_families.h"

typedef struct build {
    const char *preset;
    char settings[512]; /* "network.nics=4 network.link=ib-hdr ", as for --set */
    char label[256];    /* "4 x 200G"; "" if nothing was chosen */
    int departures;     /* the ways in which it differs from the usual build, weighed by rarity */
    bool is_cloud;      /* it has a cloud's own kind of network, and the files show none */
} build;

typedef struct override_list {
    const model_override *items;
    size_t count;
} override_list;

typedef struct build_source {
    cluster_facts shown;
    override_list overrides; /* the user's, which apply to every build */
    /* `system` lasts only for the call. */
    void (*visit)(const build *what, const model_system *system, void *context);
    void *context;
} build_source;

/* What the files show, with the rest as in the family's usual preset. */
build usual_build(const build_source *self, const gpu_family *family);

/* Visits each ordinary build of the family that agrees with what the files show. */
void builds_visit(const build_source *self, const gpu_family *family, const char *usual_preset);

/* NULL on failure. */
model_system *build_open(const build *self, override_list overrides, model_error *error);

void build_label(build *self, const char *part);

/* Whether any override's name has this ending, such as ".nics". */
bool overrides_have(override_list overrides, const char *ending);

#endif
