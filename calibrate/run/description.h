/* The hardware that a run discovered, for run.json and for the base system file. */
#ifndef CALIBRATE_DESCRIPTION_H
#define CALIBRATE_DESCRIPTION_H

#include "run/session.h"

/* One node. */
typedef struct description {
    node_facts node; /* is broadcast, so its `accelerator` pointer stays NULL */
    char gpu_model[GPU_MODEL_BYTES];
    bool has_gpus;                /* and some probe of this run uses them */
    bool has_nvidia_smi_topology; /* `nvidia-smi topo -m` listed all of the GPUs */
    int host_ranks;               /* ranks per node, in a system of MPI on host memory */
} description;

/* Describes the first node in use. All ranks call it together, and each frees its copy. */
description *description_make(session *run);

/* An output_writer for a description. It writes a system that extends the nearest preset: of the
 * GPUs if `has_gpus` is set, and otherwise of MPI on host memory. */
bool description_write(FILE *out, void *found, model_error *error);

/* Lists in run.json every node, and the GPUs and ports that rank 0 sees. Warns if the nodes differ,
 * in their hardware or their NCCL_* settings. All ranks call it together. */
void inventory_record(session *run);

#endif
