/* A linear programme: maximise the sum of x[cycle], with the cycles through each pair of vertices
 * using no more than that pair's links. There are too many cycles to list, so the simplex method
 * asks for the cheapest one at the current prices of the edges (column generation). */
#include "ring_packing.h"

#include <math.h>
#include <string.h>

enum {
    MAX_EDGES = GRAPH_MAX_SIZE * (GRAPH_MAX_SIZE - 1) / 2,
    MAX_PIVOTS = 4 * MAX_EDGES,
    SEARCH_BUDGET = 14000 /* enough for every path through 8 vertices */
};
static const double TOLERANCE = 1e-9;

typedef struct programme {
    const link_matrix *matrix;
    int edges;
    unsigned char edge_between[GRAPH_MAX_SIZE][GRAPH_MAX_SIZE];
    double price[MAX_EDGES]; /* the dual variable of each edge */
    double basic_value[MAX_EDGES];
    double basis_inverse[MAX_EDGES][MAX_EDGES];
    double cycles; /* the objective: the sum of x[cycle] */
} programme;

typedef struct cycle_search {
    const programme *problem;
    int budget; /* how many more paths may be tried */
    int path[GRAPH_MAX_SIZE];
    int best_path[GRAPH_MAX_SIZE];
    double best_price;
} cycle_search;

static double edge_price(const programme *problem, int from, int to)
{
    if (!problem->matrix->links[from][to])
        return INFINITY;
    return problem->price[problem->edge_between[from][to]];
}

static int cheapest_neighbour(const programme *problem, int from, unsigned excluded)
{
    int cheapest = -1;
    double lowest = INFINITY;
    for (int to = 0; to < problem->matrix->size; to++) {
        if (!(excluded >> to & 1U) && edge_price(problem, from, to) < lowest) {
            cheapest = to;
            lowest = edge_price(problem, from, to);
        }
    }
    return cheapest;
}

// NOLINTNEXTLINE(misc-no-recursion): at most GRAPH_MAX_SIZE deep
static void extend_path(cycle_search *state, int length, unsigned visited, double price)
{
    const programme *problem = state->problem;
    int last = state->path[length - 1];
    if (price >= state->best_price || state->budget-- <= 0)
        return;
    if (length == problem->matrix->size) {
        double closed_price = price + edge_price(problem, last, 0);
        if (closed_price < state->best_price) {
            state->best_price = closed_price;
            memcpy(state->best_path, state->path, sizeof state->path);
        }
        return;
    }
    unsigned tried = visited;
    for (int next; (next = cheapest_neighbour(problem, last, tried)) >= 0; tried |= 1U << next) {
        state->path[length] = next;
        extend_path(state, length + 1, visited | 1U << next,
                    price + edge_price(problem, last, next));
    }
}

/* Fills `column` with a slack or a cycle that raises the objective. Returns its gain, or 0. */
static double entering_column(const programme *problem, double *column)
{
    memset(column, 0, (size_t)problem->edges * sizeof *column);
    for (int edge = 0; edge < problem->edges; edge++) {
        if (problem->price[edge] < -TOLERANCE) { /* leave some of this edge unused */
            column[edge] = 1;
            return -problem->price[edge];
        }
    }
    cycle_search state = {.problem = problem, .budget = SEARCH_BUDGET, .best_price = 1 - TOLERANCE};
    extend_path(&state, 1, 1, 0);
    if (state.best_price >= 1 - TOLERANCE)
        return 0;
    int size = problem->matrix->size;
    for (int i = 0; i < size; i++)
        column[problem->edge_between[state.best_path[i]][state.best_path[(i + 1) % size]]] = 1;
    return 1 - state.best_price;
}

/* The row that runs out first as the column enters; -1 if none does. */
static int leaving_row(const programme *problem, const double *column, double *direction)
{
    int leaving = -1;
    double tightest = INFINITY;
    for (int row = 0; row < problem->edges; row++) {
        direction[row] = 0;
        for (int edge = 0; edge < problem->edges; edge++)
            direction[row] += problem->basis_inverse[row][edge] * column[edge];
        if (direction[row] > TOLERANCE && problem->basic_value[row] / direction[row] < tightest) {
            tightest = problem->basic_value[row] / direction[row];
            leaving = row;
        }
    }
    return leaving;
}

static void pivot(programme *problem, int leaving, const double *direction, double gain)
{
    double *pivot_row = problem->basis_inverse[leaving];
    problem->basic_value[leaving] /= direction[leaving];
    problem->cycles += gain * problem->basic_value[leaving];
    for (int edge = 0; edge < problem->edges; edge++) {
        pivot_row[edge] /= direction[leaving];
        problem->price[edge] += gain * pivot_row[edge];
    }
    for (int row = 0; row < problem->edges; row++) {
        if (row == leaving)
            continue;
        problem->basic_value[row] -= direction[row] * problem->basic_value[leaving];
        for (int edge = 0; edge < problem->edges; edge++)
            problem->basis_inverse[row][edge] -= direction[row] * pivot_row[edge];
    }
}

static void start_programme(programme *problem, const link_matrix *matrix)
{
    problem->matrix = matrix;
    problem->edges = 0;
    problem->cycles = 0;
    for (int from = 0; from < matrix->size; from++) {
        for (int to = 0; to < from; to++) {
            if (!matrix->links[from][to])
                continue;
            int edge = problem->edges++;
            problem->edge_between[from][to] = problem->edge_between[to][from] = (unsigned char)edge;
            problem->price[edge] = 0;
            problem->basic_value[edge] = matrix->links[from][to];
            memset(problem->basis_inverse[edge], 0, sizeof problem->basis_inverse[edge]);
            problem->basis_inverse[edge][edge] = 1;
        }
    }
}

double pack_rings(const link_matrix *matrix)
{
    if (matrix->size <= 2)
        return matrix->size == 2 ? matrix->links[0][1] : 0;
    programme problem;
    start_programme(&problem, matrix);
    for (int pivots = 0; pivots < MAX_PIVOTS; pivots++) {
        double column[MAX_EDGES];
        double direction[MAX_EDGES];
        double gain = entering_column(&problem, column);
        int leaving = gain > 0 ? leaving_row(&problem, column, direction) : -1;
        if (leaving < 0)
            break;
        pivot(&problem, leaving, direction, gain);
    }
    return 2 * problem.cycles; /* a cycle carries a ring in each direction */
}
