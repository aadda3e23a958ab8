/* Which ranks share a node, and which GPU each rank owns. Every rank has a copy. */
#ifndef CALIBRATE_CLUSTER_H
#define CALIBRATE_CLUSTER_H

#include "run/machine.h"
#include "run/team.h"

enum {
    NODE_NAME_BYTES = 72,
    NO_LOCAL_RANK = -1
};

/* A node's ranks are counted and numbered in two ways. */
typedef enum rank_set {
    ALL_RANKS,
    GPU_RANKS, /* the ranks that own a GPU; of several that share one, only the lowest */
    RANK_SET_COUNT
} rank_set;

typedef struct cluster_node {
    char name[NODE_NAME_BYTES];
    int first_rank; /* the lowest MPI rank on it */
    int rank_count[RANK_SET_COUNT];
    bool is_left_out; /* it was found to be slow, so it takes no part in the timings */
} cluster_node;

typedef struct cluster {
    cluster_node *nodes;
    int node_count;
    int own_node;                   /* the index of this rank's node */
    int local_rank[RANK_SET_COUNT]; /* NO_LOCAL_RANK if this rank is not in that set */
    int own_gpu;                    /* this rank's CUDA device number */
} cluster;

/* Slurm's name for this node, or else the host's. */
void own_node_name(char name[NODE_NAME_BYTES]);

cluster cluster_discover(team *world, const machine *here);
void cluster_free(cluster *self);

/* The number of ranks on this rank's node. */
int cluster_local_size(const cluster *self, rank_set kind);

/* False if the GPU is in exclusive-process mode and may belong to another rank of the node. */
bool cluster_may_use_gpu(const cluster *self, const machine *here, int gpu);

/* The next four ignore nodes that are left out. A position is an index among the other nodes. */
int cluster_size(const cluster *self);
const cluster_node *cluster_node_at(const cluster *self, int position);
int cluster_own_position(const cluster *self);             /* -1 if this node is left out */
int cluster_min_ranks(const cluster *self, rank_set kind); /* on any one node */

/* Splits off the first rank of each node in `ranks`, in order of node. Others get NULL. */
team *cluster_node_leaders(const cluster *self, team *ranks);

/* Splits off the first `per_node` ranks of each of the first `nodes` nodes. Others get NULL. */
team *cluster_group(const cluster *self, team *world, rank_set kind, int nodes, int per_node);

#endif
