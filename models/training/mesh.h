/* The device mesh: where each process group of a layout sits in the cluster. */
#ifndef MODELS_TRAINING_MESH_H
#define MODELS_TRAINING_MESH_H

#include "job.h"

typedef enum group_kind {
    GROUP_TENSOR,
    GROUP_CONTEXT,
    GROUP_EXPERT,
    GROUP_EXPERT_TENSOR,
    GROUP_DATA,        /* the ranks that share out the same dense weights: dp x cp / replicas */
    GROUP_EXPERT_DATA, /* the same for experts */
    GROUP_REPLICAS,    /* in hybrid sharding, the ranks that own the same shard */
    GROUP_PIPELINE,
    GROUP_EMBEDDING, /* the first and the last stage, which share a tied embedding */
    GROUP_KINDS
} group_kind;

/* All but `domains` become the fields of a model_query that have the same names. */
typedef struct mesh_group {
    int ranks;
    int stride;
    int siblings; /* groups of this kind, which all communicate at once */
    int nodes;    /* 0 if it follows from the stride */
    int ranks_per_domain;
    int domains; /* the scale-up (NVLink) domains that the group spans */
} mesh_group;

typedef struct device_mesh {
    mesh_group groups[GROUP_KINDS];
    int domains; /* as in model_step */
    int idle_gpus;
} device_mesh;

void mesh_place(const training_job *job, const model_layout *layout, device_mesh *mesh);

#endif
