/* Works out the system from a report. What its files do not show is chosen among the ordinary
 * builds for its GPU, as the one that fits the timings best. */
#ifndef MEASURE_FIND_SYSTEM_H
#define MEASURE_FIND_SYSTEM_H

#include "measure/check/builds.h"
#include "measure/check/clues.h"

typedef struct found_system {
    build chosen;
    build usual;                /* of its GPU, as far as the files allow */
    model_system *system;       /* of the chosen build */
    model_system *usual_system; /* NULL if the system is named */
    bool guesses_gpu;           /* from the timings alone */
    name_list found;            /* what the files show of the system and the settings */
    name_list assumed;          /* what they do not show */
} found_system;

/* Fails if the runs are of different GPUs. The facts point into the report. */
bool cluster_facts_find(cluster_facts *shown, const report *files, model_error *error);

/* Marks the timings with what it had to guess. The caller frees the result, after a failure too. */
bool system_find(report *files, override_list overrides, found_system *result, model_error *error);
void found_system_free(found_system *self);

#endif
