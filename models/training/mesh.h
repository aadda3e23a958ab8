/* Where each dimension's groups sit, given the order of the dimensions. */
#ifndef MODELS_TRAINING_MESH_H
#define MODELS_TRAINING_MESH_H

#include "job.h"

typedef enum group_kind {
    GROUP_TENSOR,
    GROUP_CONTEXT,
    GROUP_EXPERT,
    GROUP_DATA,        /* the ranks with the same dense weights: dp x cp */
    GROUP_EXPERT_DATA, /* those with the same experts */
    GROUP_PIPELINE,
    GROUP_ENDS, /* the first and the last stage */
    GROUP_KINDS
} group_kind;

/* As in a model_query. */
typedef struct mesh_group {
    int ranks;
    int stride;
    int siblings;
    int nodes;
    int ranks_per_domain;
    int domains;
} mesh_group;

typedef struct device_mesh {
    mesh_group groups[GROUP_KINDS];
} device_mesh;

void mesh_place(const training_job *job, const model_layout *layout, device_mesh *mesh);

#endif
