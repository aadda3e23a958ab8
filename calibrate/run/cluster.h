/* Which ranks share a node, which GPU each rank owns, and which nodes share an NVLink domain. Every
 * rank has a copy. */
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
    int domain;       /* the same on nodes that NVLink joins, and below the number of nodes */
    bool is_left_out; /* it was found to be broken or slow, so it takes no part in the timings */
} cluster_node;

typedef struct cluster {
    cluster_node *nodes;
    int node_count;
    int own_node;                   /* the index of this rank's node */
    int local_rank[RANK_SET_COUNT]; /* NO_LOCAL_RANK if this rank is not in that set */
    int own_gpu;                    /* this rank's CUDA device number */
    bool knows_domains;             /* NVML has shown them; otherwise each node is taken for one */
} cluster;

/* Slurm's name for this node, or else the host's. */
void own_node_name(char name[NODE_NAME_BYTES]);

cluster cluster_discover(team *world, const machine *here);
void cluster_free(cluster *self);

/* The number of ranks on this rank's node. */
int cluster_local_size(const cluster *self, rank_set kind);

/* False if the GPU is in exclusive-process mode and may belong to another rank of the node. */
bool cluster_may_use_gpu(const cluster *self, const machine *here, int gpu);

/* Puts the nodes of each domain together, and first the domains with most nodes in use. */
void cluster_order_by_domain(cluster *self);

/* The next five ignore nodes that are left out. A position is an index among the other nodes. */
int cluster_size(const cluster *self);
const cluster_node *cluster_node_at(const cluster *self, int position);
int cluster_own_position(const cluster *self);             /* -1 if this node is left out */
int cluster_min_ranks(const cluster *self, rank_set kind); /* on any one node */
int cluster_domain_size(const cluster *self, int domain);  /* its number of nodes */

/* Splits off the first rank of each node in `ranks`, in order of node. Others get NULL. */
team *cluster_node_leaders(const cluster *self, team *ranks);

/* The first `per_node` ranks on each of `nodes` nodes, which come evenly from the first `domains`
 * domains. If that is 0, they are the first nodes, whatever their domains. */
typedef struct group_shape {
    int nodes;
    int per_node;
    int domains;
} group_shape;

/* Splits off those ranks. Others get NULL. */
team *cluster_group(const cluster *self, team *world, rank_set kind, group_shape shape);

#endif
