/* Works out the system from a report. What its files do not show is chosen among the ordinary
 * builds for its GPU, as the one that fits the timings best. */
#ifndef MEASURE_FIND_SYSTEM_H
#define MEASURE_FIND_SYSTEM_H

#include "measure/check/builds.h"
#include "measure/check/clues.h"

typedef struct found_system {
    build chosen;
    build usual;
    bool knows_gpu;
} found_system;

/* Fails if the runs are of different GPUs. The facts point into the report. */
bool cluster_facts_find(cluster_facts *shown, const report *files, model_error *error);

/* Adds sentences to `found` and `assumed`, and marks the timings as having a guessed system. */
bool system_find(report *files, override_list overrides, found_system *result, name_list *found,
                 name_list *assumed, model_error *error);

#endif
