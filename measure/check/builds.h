/* Works out the system from a report. What its files do not show is chosen among the ordinary ways
 * to build a cluster of its GPU, as the one that fits the timings best. */
#ifndef MEASURE_BUILDS_H
#define MEASURE_BUILDS_H

#include "measure/check/clues.h"

typedef struct build {
    const char *preset;
    char settings[512]; /* "network.nics=4 network.link=ib-hdr ", as for --set */
    char label[128];    /* "4 x 200G"; "" if nothing was chosen */
} build;

typedef struct found_system {
    build chosen;
    build usual; /* what the files show, with the rest as in the GPU's usual preset */
    bool knows_gpu;
    bool knows_nics;
} found_system;

typedef struct override_list {
    const model_override *items;
    size_t count;
} override_list;

/* The user's `overrides` apply to every build. Adds sentences to `found` and `assumed`, and marks
 * the timings as having a guessed system. */
bool system_find(report *files, override_list overrides, found_system *result, name_list *found,
                 name_list *assumed, model_error *error);

/* NULL on failure. */
model_system *build_open(const build *self, override_list overrides, model_error *error);

/* Whether any override has this last part, such as ".nics". */
bool overrides_have(override_list overrides, const char *ending);

#endif
