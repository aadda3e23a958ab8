/* Runs a pipeline schedule pass by pass, in the order that its authors give. */
#ifndef TESTS_PLANNING_SIMULATION_H
#define TESTS_PLANNING_SIMULATION_H

#include <flitwise/model.h>

enum {
    MAX_CHUNKS = 128
};

typedef struct simulated_pipeline {
    model_schedule schedule;
    int pp;
    int vp;
    int batches;
    double chunk_s[MAX_CHUNKS]; /* all passes of one micro-batch */
    double forward_share;
    double wgrad_share;
    double kept_share; /* of the activations: those that stay until the weights' gradient */
} simulated_pipeline;

typedef struct simulated_step {
    double step_s;    /* the longest time from a rank's first pass to the end of its last */
    double in_flight; /* the most activations on a rank, in micro-batches of 1/pp of the model */
} simulated_step;

simulated_step simulate(const simulated_pipeline *shape);

#endif
