#include "graph.h"

#include "models/arithmetic.h"
#include "ring_packing.h"

enum {
    UNREACHED = GRAPH_MAX_SIZE
};

typedef struct edge_loads {
    double bytes[GRAPH_MAX_SIZE][GRAPH_MAX_SIZE];
} edge_loads;

static void hops_to(const link_matrix *matrix, int target, int *hops)
{
    int queue[GRAPH_MAX_SIZE] = {target};
    for (int vertex = 0; vertex < GRAPH_MAX_SIZE; vertex++)
        hops[vertex] = vertex == target ? 0 : UNREACHED;
    for (int head = 0, tail = 1; head < tail; head++) {
        for (int next = 0; next < matrix->size; next++) {
            if (matrix->links[queue[head]][next] && hops[next] == UNREACHED) {
                hops[next] = hops[queue[head]] + 1;
                queue[tail++] = next;
            }
        }
    }
}

int graph_unreachable_vertex(const link_matrix *matrix)
{
    int hops[GRAPH_MAX_SIZE];
    hops_to(matrix, 0, hops);
    for (int vertex = 0; vertex < matrix->size; vertex++)
        if (hops[vertex] == UNREACHED)
            return vertex;
    return -1;
}

/* Passes a vertex's bytes to its neighbours one hop nearer, in proportion to the links. */
static void forward(const link_matrix *matrix, const int *hops, int from, double *pending_bytes,
                    edge_loads *loads)
{
    int links = 0;
    for (int to = 0; to < matrix->size; to++)
        links += hops[to] < hops[from] ? matrix->links[from][to] : 0;
    for (int to = 0; to < matrix->size; to++) {
        if (hops[to] < hops[from] && matrix->links[from][to]) {
            loads->bytes[from][to] += pending_bytes[from] / links;
            pending_bytes[to] += pending_bytes[from] * matrix->links[from][to] / links;
        }
    }
}

/* Routes `bytes` from each of `senders` to `target` by shortest paths. Returns the most hops. */
static int route(const link_matrix *matrix, unsigned senders, int target, double bytes,
                 edge_loads *loads)
{
    int hops[GRAPH_MAX_SIZE];
    double pending_bytes[GRAPH_MAX_SIZE] = {0};
    int farthest = 0;
    hops_to(matrix, target, hops);
    for (int vertex = 0; vertex < matrix->size; vertex++) {
        if (has_bit(senders, vertex)) {
            pending_bytes[vertex] = bytes;
            farthest = max_int(farthest, hops[vertex]);
        }
    }
    for (int distance = farthest; distance > 0; distance--)
        for (int vertex = 0; vertex < matrix->size; vertex++)
            if (hops[vertex] == distance)
                forward(matrix, hops, vertex, pending_bytes, loads);
    return farthest;
}

static double busiest(const edge_loads *loads)
{
    double most_bytes = 0;
    for (int from = 0; from < GRAPH_MAX_SIZE; from++)
        for (int to = 0; to < GRAPH_MAX_SIZE; to++)
            most_bytes = max(most_bytes, loads->bytes[from][to]);
    return most_bytes;
}

static link_matrix submatrix(const link_matrix *matrix, const int *vertices, int count)
{
    link_matrix subset = {.size = count};
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++)
            subset.links[from][to] = matrix->links[vertices[from]][vertices[to]];
    return subset;
}

graph_capacity graph_subset_capacity(const link_matrix *matrix, unsigned members)
{
    int vertices[GRAPH_MAX_SIZE] = {0};
    int count = 0;
    for (int vertex = 0; vertex < matrix->size; vertex++)
        if (has_bit(members, vertex))
            vertices[count++] = vertex;

    link_matrix subset = submatrix(matrix, vertices, count);
    graph_capacity capacity = {.rings = pack_rings(&subset)};
    edge_loads exchange = {0};
    edge_loads neighbours = {0};
    for (int i = 0; i < count; i++) {
        int hops = route(matrix, members, vertices[i], 1.0 / (count - 1), &exchange);
        capacity.hops = max_int(capacity.hops, hops);
        if (i == 0)
            capacity.root_load = busiest(&exchange);
        route(matrix, 1U << vertices[i], vertices[(i + 1) % count], 1, &neighbours);
        for (int other = 0; other < matrix->size; other++)
            capacity.links += (double)matrix->links[vertices[i]][other] / count;
    }
    capacity.exchange_load = busiest(&exchange);
    capacity.neighbour_load = busiest(&neighbours);
    return capacity;
}

void graph_table_build(graph_table *table, const link_matrix *matrix)
{
    unsigned short count = 0;
    for (int first = 0; first < matrix->size; first++) {
        for (int stride = 1; first + stride < matrix->size; stride++) {
            unsigned members = 1U << first;
            table->pair_index[first][stride] = count;
            for (int last = first + stride; last < matrix->size; last += stride) {
                members |= 1U << last;
                table->subsets[count++] = graph_subset_capacity(matrix, members);
            }
        }
    }
}
