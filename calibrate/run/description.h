/* What a run found, in the terms of a system file. */
#ifndef CALIBRATE_DESCRIPTION_H
#define CALIBRATE_DESCRIPTION_H

#include "run/session.h"

typedef struct description {
    node_facts node; /* it is sent between ranks, so its `accelerator` is not set */
    char gpu_model[GPU_MODEL_BYTES];
    bool has_gpus;         /* that this run measures */
    bool asked_nvidia_smi; /* and was answered */
    int host_ranks;
} description;

/* Describes the first node that is not left out. All ranks call it together, and free the result.
 */
description *description_make(session *run);

/* Writes a system that extends the nearest preset: of the GPUs, or else of MPI on the hosts. */
bool description_write(FILE *out, const description *self, bool of_gpus, model_error *error);

#endif
