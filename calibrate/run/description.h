/* The hardware that a run discovered, as the system file that its fit starts from. */
#ifndef CALIBRATE_DESCRIPTION_H
#define CALIBRATE_DESCRIPTION_H

#include "run/probe.h"
#include "topology/system_file.h"

/* The hardware of one node, which stands for all nodes of the run. */
typedef struct description {
    node_facts node;      /* copied between ranks, so its `accelerator` pointer stays NULL */
    bool has_gpus;        /* the node has GPUs, and a probe of this run uses them */
    bool knows_gpu_links; /* `nvidia-smi topo -m` or KFD listed all of the GPUs */
    bool hides_all_ports; /* the node has RDMA ports, but NCCL_IB_HCA leaves none */
    int gpus_in_use;      /* on one node */
    run_facts facts;      /* of the whole job; its pointers are set after the copy */
} description;

/* Describes the first node in use, and gives every rank that node's NCCL_* choices. All ranks call
 * it together. */
description describe_hardware(session *run);

/* An output_writer; `found` is a description. It writes a system file that extends the nearest
 * stock system: one with GPUs if `has_gpus` is set, and otherwise one for MPI on host memory. */
bool description_write(FILE *out, void *found, model_error *error);

#endif
