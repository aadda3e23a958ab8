/* What a subset of the accelerators in a link matrix can do with its links. */
#ifndef MODELS_FABRIC_GRAPH_H
#define MODELS_FABRIC_GRAPH_H

#include "description.h"

/* A load is the bytes on the busiest single link. */
typedef struct graph_capacity {
    double rings;          /* one-link rings that run at once; 0 if the links form no ring */
    double links;          /* the links of a member, on average */
    double exchange_load;  /* when each member sends a byte, split among the others */
    double root_load;      /* when only the first member sends such a byte */
    double neighbour_load; /* when each member sends a byte to the next */
    int hops;              /* between the farthest members */
} graph_capacity;

enum {
    GRAPH_MAX_STRIDED_SUBSETS = 314 /* of two or more evenly spaced vertices, among 16 */
};
_Static_assert(GRAPH_MAX_SIZE == 16, "count the strided subsets again");

/* The capacity of each subset first, first + stride, first + 2 stride, ... */
typedef struct graph_table {
    unsigned short pair_index[GRAPH_MAX_SIZE][GRAPH_MAX_SIZE]; /* [first][stride] into `subsets` */
    graph_capacity subsets[GRAPH_MAX_STRIDED_SUBSETS]; /* each pair, then its longer subsets */
} graph_table;

/* `count` is at least 2, and all the members are vertices of the graph. */
static inline graph_capacity graph_strided_capacity(const graph_table *table, int first, int stride,
                                                    int count)
{
    return table->subsets[table->pair_index[first][stride] + count - 2];
}

/* A vertex that vertex 0 cannot reach; -1 if there is none. */
int graph_unreachable_vertex(const link_matrix *matrix);

/* `members` has a bit for each of at least two vertices. */
graph_capacity graph_subset_capacity(const link_matrix *matrix, unsigned members);

void graph_table_build(graph_table *table, const link_matrix *matrix);

#endif
