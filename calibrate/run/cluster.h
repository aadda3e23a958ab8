/* Which ranks share a node, and which of them have a GPU to themselves. Every rank has a copy. */
#ifndef CALIBRATE_CLUSTER_H
#define CALIBRATE_CLUSTER_H

#include "run/machine.h"
#include "run/team.h"

enum {
    NODE_NAME_BYTES = 72,
    NO_SEAT = -1
};

/* What a node's ranks are numbered by. */
typedef enum seating {
    SEAT_PROCESS,
    SEAT_GPU,
    SEATING_COUNT
} seating;

typedef struct cluster_node {
    char name[NODE_NAME_BYTES];
    int first_rank;
    int seats[SEATING_COUNT];
    bool is_left_out; /* as slow */
} cluster_node;

typedef struct cluster {
    cluster_node *nodes;
    int node_count;
    int own_node;
    int own_seat[SEATING_COUNT];
    int own_gpu; /* as CUDA numbers it in this process */
} cluster;

/* Slurm's name for this node, or else the host's. */
void own_node_name(char name[NODE_NAME_BYTES]);

cluster cluster_survey(team *world, const machine *here);
void cluster_free(cluster *self);

/* Whether this process may work on that GPU, which it may not if another has it exclusively. */
bool cluster_lends_gpu(const cluster *self, const machine *here, int gpu);

/* From here on, nodes that are left out do not count. */
int cluster_size(const cluster *self);
const cluster_node *cluster_node_at(const cluster *self, int position);
int cluster_own_position(const cluster *self); /* -1 if this node is left out */
int cluster_fewest_seats(const cluster *self, seating kind);

/* The first `per_node` seats of the first `nodes` nodes; NULL on other ranks. */
team *cluster_group(const cluster *self, team *world, seating kind, int nodes, int per_node);

#endif
