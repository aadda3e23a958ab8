/* What a subset of the accelerators in a link matrix can do with its links. */
#ifndef MODELS_FABRIC_GRAPH_H
#define MODELS_FABRIC_GRAPH_H

#include "description.h"

/* A load is the bytes on the busiest single link. */
typedef struct graph_capacity {
    double rings;          /* 0 if the subset's own links form no ring */
    double links;          /* that a member has, on average */
    double exchange_load;  /* when each member sends a byte, split among the others */
    double root_load;      /* when the first member alone does */
    double neighbour_load; /* when each member sends a byte to the next */
    int hops;              /* between the farthest members */
} graph_capacity;

/* Capacities of the subsets 0, stride, 2 stride, ..., by [stride][count]. */
typedef struct graph_table {
    graph_capacity strided[GRAPH_MAX_SIZE][GRAPH_MAX_SIZE + 1];
} graph_table;

/* A vertex that vertex 0 cannot reach; -1 if there is none. */
int graph_unreachable_vertex(const link_matrix *matrix);

/* `members` has a bit for each of at least two vertices. */
graph_capacity graph_subset_capacity(const link_matrix *matrix, unsigned members);

void graph_table_build(graph_table *table, const link_matrix *matrix);

#endif
