/* Placement on a list of accelerators. */
#include "placement.h"

#include "models/arithmetic.h"

/* The end of the run of accelerators that share a container with the one at `start`. */
static int run_end(const int *accelerators, int count, int start, int64_t size)
{
    int end = start + 1;
    while (end < count && accelerators[end] / size == accelerators[start] / size)
        end++;
    return end;
}

static spread spread_over(const int *accelerators, int count, int64_t size)
{
    spread containers = {.fewest = count};
    for (int start = 0, end; start < count; start = end) {
        end = run_end(accelerators, count, start, size);
        containers.count++;
        containers.most = max_int(containers.most, end - start);
        containers.fewest = min_int(containers.fewest, end - start);
    }
    return containers;
}

/* A collective waits for its slowest domain. */
static void keep_worst(graph_capacity *worst, graph_capacity other)
{
    worst->rings = min(worst->rings, other.rings);
    worst->exchange_load = max(worst->exchange_load, other.exchange_load);
    worst->root_load = max(worst->root_load, other.root_load);
    worst->neighbour_load = max(worst->neighbour_load, other.neighbour_load);
    worst->hops = max_int(worst->hops, other.hops);
}

static graph_capacity worst_graph_capacity(const link_matrix *matrix, const int *accelerators,
                                           int count)
{
    unsigned char seen[(1U << GRAPH_MAX_SIZE) / 8] = {0};
    graph_capacity worst = {0};
    for (int start = 0, end; start < count; start = end) {
        end = run_end(accelerators, count, start, matrix->size);
        unsigned members = 0;
        for (int i = start; i < end; i++)
            members |= 1U << accelerators[i] % matrix->size;
        if (end - start < 2 || seen[members / 8] >> members % 8 & 1U)
            continue;
        seen[members / 8] |= (unsigned char)(1U << members % 8);
        graph_capacity capacity = graph_subset_capacity(matrix, members);
        if (!worst.hops)
            worst = capacity;
        keep_worst(&worst, capacity);
    }
    return worst;
}

/* Takes the members to be evenly spaced between the extremes that they reach on an axis. */
static void span_axis(torus_span *span, int axis, int unit, const int *chips, int count)
{
    int length = span->slice[axis];
    bool used[TORUS_MAX_AXIS] = {false};
    int lowest = length;
    int highest = 0;
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        int position = chips[i] / unit % length;
        distinct += !used[position];
        used[position] = true;
        lowest = min_int(lowest, position);
        highest = max_int(highest, position);
    }
    int extent = highest - lowest;
    if (distinct == 2 && (span->wrapped_axes >> axis & 1U))
        extent = min_int(extent, length - extent);
    span->length[axis] = max_int(distinct, 1);
    span->spacing[axis] = distinct > 1 ? divide_up(extent, distinct - 1) : 1;
}

/* Every slice is taken to be used as the fullest is. */
static void span_fullest_slice(placement *placed, const int *chips, int count)
{
    int slice_chips = shape_chips(placed->torus.slice);
    int start = 0;
    for (int end;
         (end = run_end(chips, count, start, slice_chips)) - start < placed->tiers[0].most;)
        start = end;
    for (int axis = 0, unit = 1; axis < MODEL_MAX_AXES; unit *= placed->torus.slice[axis++])
        span_axis(&placed->torus, axis, unit, chips + start, placed->tiers[0].most);
    placed->torus.sparse = shape_chips(placed->torus.length) >= 2 * placed->tiers[0].most;
}

/* The closest that two ranks are, which says how many NICs they can reach. */
static int smallest_gap(const int *accelerators, int count, int limit)
{
    for (int i = 1; i < count; i++)
        limit = min_int(limit, accelerators[i] - accelerators[i - 1]);
    return limit;
}

/* On a torus, `placed` already has its slice. */
static refusal spread_list(const fabric *system, const int *accelerators, int count,
                           placement *placed)
{
    placed->ranks = count;
    placed->stride = smallest_gap(accelerators, count, system->per_node);

    placed->nodes = spread_over(accelerators, count, system->per_node);
    int domains = count;
    for (int tier = 0; tier < system->scale_up_tiers; tier++) {
        placed->tiers[tier] =
            spread_over(accelerators, count, placed_tier_size(system, placed, tier));
        domains = placed->tiers[tier].count;
    }
    if (system->tiers[0].topology == TOPOLOGY_GRAPH)
        placed->graph =
            worst_graph_capacity(&system->tiers[0].described.matrix, accelerators, count);
    if (fabric_has_torus(system))
        span_fullest_slice(placed, accelerators, count);
    if (system->scale_up_tiers == system->tier_count)
        return domains > 1 ? REFUSAL_NO_NETWORK : REFUSAL_NONE;

    placed->tiers[system->scale_up_tiers] = (spread){1, count, count};
    for (int layer = 0; layer < SWITCH_LAYERS; layer++) {
        int64_t size = (int64_t)system->layers[layer].nodes * system->per_node;
        placed->layers[layer] = spread_over(accelerators, count, size);
        if (placed->layers[layer].count > domains)
            placed->layers[layer] = placed->tiers[system->scale_up_tiers - 1];
    }
    return REFUSAL_NONE;
}

refusal place_by_list(const fabric *system, const model_query *query, const int *accelerators,
                      int count, placement *placed)
{
    placed->siblings = max_int(query->siblings, 1);
    refusal refused = names_a_slice(query) ? REFUSAL_NO_TORUS : REFUSAL_NONE;
    if (fabric_has_torus(system))
        refused =
            torus_choose_slice(&system->torus, query, accelerators[count - 1] + 1, &placed->torus);
    return refused ? refused : spread_list(system, accelerators, count, placed);
}

refusal place_pair(const fabric *system, int first, int second, placement *placed)
{
    if (first < 0 || second < 0)
        return REFUSAL_BEYOND_LAST_ACCELERATOR;
    int ends[2] = {min_int(first, second), max_int(first, second)};
    return spread_list(system, ends, 2, placed);
}
