/* Placement of a group whose accelerators are known, from a list or from a first one and a stride.
 * Both take the same path, so that one group has one answer however it is given. */
#include "placement.h"

#include "models/arithmetic.h"

#include <string.h>

/* The end of the run of members that share a container of `size` with the one at `start`. */
static inline int run_end(const member_set *members, int start, int64_t size)
{
    int64_t room = size - member_at(members, start) % size;
    if (!members->list) {
        int64_t end = start + (room + members->stride - 1) / members->stride;
        return end < members->count ? (int)end : members->count;
    }
    int end = start + 1;
    while (end < members->count && members->list[end] - members->list[start] < room)
        end++;
    return end;
}

static inline void add_containers(spread *containers, int count, int most, int fewest)
{
    containers->count += count;
    containers->most = max_int(containers->most, most);
    containers->fewest = min_int(containers->fewest, fewest);
}

/* Only the first and the last container are cut short. Those between differ by at most one. */
static inline spread spread_strided(const member_set *members, int64_t size)
{
    int64_t offset = members->first < size ? members->first : members->first % size;
    int64_t end = offset + (int64_t)(members->count - 1) * members->stride;
    if (end < size)
        return (spread){1, members->count, members->count};
    if (members->stride >= size)
        return (spread){members->count, 1, 1};
    int in_first = (int)((size - offset - 1) / members->stride) + 1;
    int in_last = (int)(end % size / members->stride) + 1;
    int between = (int)(end / size) - 1;
    int in_between = members->count - in_first - in_last;
    spread containers = {2, max_int(in_first, in_last), min_int(in_first, in_last)};
    if (between)
        add_containers(&containers, between, divide_up(in_between, between), in_between / between);
    return containers;
}

RARE static spread spread_listed(const member_set *members, int64_t size)
{
    spread containers = {.fewest = members->count};
    for (int start = 0, end; start < members->count; start = end) {
        end = run_end(members, start, size);
        add_containers(&containers, 1, end - start, end - start);
    }
    return containers;
}

static inline spread spread_over(const member_set *members, int64_t size)
{
    if (members->list && members->count == 2) /* as the ends of a p2p are */
        return members->list[0] / size == members->list[1] / size ? (spread){1, 2, 2}
                                                                  : (spread){2, 1, 1};
    return members->list ? spread_listed(members, size) : spread_strided(members, size);
}

/* A collective waits for its slowest domain. */
static void keep_worst(graph_capacity *worst, graph_capacity other)
{
    if (!worst->hops)
        *worst = other;
    worst->rings = min(worst->rings, other.rings);
    worst->exchange_load = max(worst->exchange_load, other.exchange_load);
    worst->root_load = max(worst->root_load, other.root_load);
    worst->neighbour_load = max(worst->neighbour_load, other.neighbour_load);
    worst->hops = max_int(worst->hops, other.hops);
}

RARE static graph_capacity worst_listed_capacity(const link_matrix *matrix,
                                                 const member_set *members)
{
    unsigned char seen[(1U << GRAPH_MAX_SIZE) / 8] = {0};
    graph_capacity worst = {0};
    for (int start = 0, end; start < members->count; start = end) {
        end = run_end(members, start, matrix->size);
        unsigned subset = 0;
        for (int i = start; i < end; i++)
            subset |= 1U << members->list[i] % matrix->size;
        if (end - start < 2 || seen[subset / 8] >> subset % 8 & 1U)
            continue;
        seen[subset / 8] |= (unsigned char)(1U << subset % 8);
        keep_worst(&worst, graph_subset_capacity(matrix, subset));
    }
    return worst;
}

/* The members' positions in a domain repeat every `stride` domains, so the rest are skipped. */
RARE static graph_capacity worst_strided_capacity(const fabric *system, const member_set *members)
{
    int size = system->tiers[0].size;
    int stride = members->stride;
    int last_start =
        members->count - 1 - (int)(member_at(members, members->count - 1) % size) / stride;
    graph_capacity worst = {0};
    for (int start = 0, domain = 0; stride < size && start < members->count; domain++) {
        int end = run_end(members, start, size);
        int first = (int)(member_at(members, start) % size);
        if (end - start > 1)
            keep_worst(&worst, graph_strided_capacity(&system->graph, first, stride, end - start));
        start = domain < stride ? end : max_int(end, last_start);
    }
    return worst;
}

/* Any two members are evenly spaced, so the table has them. */
static inline graph_capacity worst_capacity(const fabric *system, const member_set *members)
{
    const int *list = members->list;
    if (list && members->count == 2 && list[1] > list[0])
        return worst_strided_capacity(system, &(member_set){2, NULL, list[0], list[1] - list[0]});
    return list ? worst_listed_capacity(&system->tiers[0].described.matrix, members)
                : worst_strided_capacity(system, members);
}

/* Sets the span's length and spacing on one axis, as if the members were evenly spaced along it. */
static void span_axis(torus_span *span, int axis, int axis_stride, const member_set *members,
                      int start, int count)
{
    int length = span->slice[axis];
    bool used[TORUS_MAX_AXIS];
    memset(used, 0, (size_t)length);
    int lowest = length;
    int highest = 0;
    int distinct = 0;
    for (int i = start; i < start + count && i < members->count; i++) {
        int position = (int)(member_at(members, i) / axis_stride % length);
        distinct += !used[position];
        used[position] = true;
        lowest = min_int(lowest, position);
        highest = max_int(highest, position);
    }
    int extent = highest - lowest;
    if (distinct == 2 && has_bit(span->wrapped_axes, axis))
        extent = min_int(extent, length - extent);
    span->length[axis] = max_int(distinct, 1);
    span->spacing[axis] = distinct > 1 ? divide_up(extent, distinct - 1) : 1;
}

/* Whether evenly spaced members fill a box in each slice, wherever in a mesh they start. */
static bool follows_axes(const torus_span *span, const member_set *members)
{
    int64_t stride = members->stride;
    int64_t block = stride * members->count;
    for (int axis = 0, chips = 1; !members->list && axis < MODEL_MAX_AXES; axis++) {
        chips *= span->slice[axis];
        if (!one_divides_other(stride, chips) || !one_divides_other(block, chips))
            return false;
    }
    return !members->list;
}

/* Sets the torus span from the slice with the most members, which stands for every slice. */
RARE static void span_fullest_slice(placement *placed, const member_set *members)
{
    torus_span *span = &placed->torus;
    int most = placed->tiers[0].most;
    if (follows_axes(span, members)) {
        torus_span_stride(span, most, members->stride);
        return;
    }
    int start = 0;
    for (int end; start < members->count; start = end) {
        end = run_end(members, start, shape_chips(span->slice));
        if (end - start == most)
            break;
    }
    for (int axis = 0, unit = 1; axis < MODEL_MAX_AXES; unit *= span->slice[axis++])
        span_axis(span, axis, unit, members, start, most);
    span->sparse = shape_chips(span->length) >= 2 * most;
}

/* The smallest distance between two members, up to `limit`. It decides how many NICs they reach. */
static int smallest_gap(const member_set *members, int limit)
{
    if (!members->list)
        return min_int(limit, members->stride);
    for (int i = 1; i < members->count; i++)
        limit = min_int(limit, members->list[i] - members->list[i - 1]);
    return limit;
}

/* Counts the members in each kind of container. On a torus, `placed` must have its slice. */
static refusal spread_members(const fabric *system, const member_set *members, placement *placed)
{
    int count = members->count;
    placed->ranks = count;
    placed->stride = smallest_gap(members, system->per_node);
    placed->nodes = spread_over(members, system->per_node);
    int domains = count;
    for (int tier = 0; tier < system->scale_up_tiers; tier++) {
        int size = placed_tier_size(system, placed, tier);
        placed->tiers[tier] = size == system->per_node ? placed->nodes : spread_over(members, size);
        domains = placed->tiers[tier].count;
    }
    if (system->tiers[0].topology == TOPOLOGY_GRAPH)
        placed->graph = worst_capacity(system, members);
    if (fabric_has_torus(system))
        span_fullest_slice(placed, members);
    if (system->scale_up_tiers == system->tier_count)
        return domains > 1 ? REFUSAL_NO_NETWORK : REFUSAL_NONE;

    placed->tiers[system->scale_up_tiers] = (spread){1, count, count};
    for (int layer = 0; layer < SWITCH_LAYERS; layer++) {
        placed->layers[layer] = spread_over(members, layer_size(system, layer));
        if (placed->layers[layer].count > domains)
            placed->layers[layer] = placed->tiers[system->scale_up_tiers - 1];
    }
    return REFUSAL_NONE;
}

/* A torus's slice must hold the group's siblings too. */
__attribute__((flatten)) RARE refusal place_members(const fabric *system, const model_query *query,
                                                    const member_set *members, placement *placed)
{
    placed->siblings = siblings_of(query);
    refusal refused = names_a_slice(query) ? REFUSAL_NO_TORUS : REFUSAL_NONE;
    if (fabric_has_torus(system)) {
        double chips = max((double)member_at(members, members->count - 1) + 1,
                           (double)members->count * placed->siblings);
        refused = torus_choose_slice(&system->torus, query, (int)min(chips, system->torus.chips),
                                     &placed->torus);
    }
    return refused ? refused : spread_members(system, members, placed);
}

refusal place_pair(const fabric *system, int first, int second, placement *placed)
{
    if (first < 0 || second < 0)
        return REFUSAL_BEYOND_LAST_ACCELERATOR;
    int ends[2] = {min_int(first, second), max_int(first, second)};
    return spread_members(system, &(member_set){.count = 2, .list = ends}, placed);
}

static bool spans_match(const torus_span *first, const torus_span *second)
{
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++)
        if (first->slice[axis] != second->slice[axis] ||
            first->length[axis] != second->length[axis] ||
            (first->length[axis] > 1 && first->spacing[axis] != second->spacing[axis]))
            return false;
    return first->sparse == second->sparse;
}

static bool capacities_match(const graph_capacity *first, const graph_capacity *second)
{
    return first->rings == second->rings && first->exchange_load == second->exchange_load &&
           first->root_load == second->root_load &&
           first->neighbour_load == second->neighbour_load && first->hops == second->hops;
}

/* Unless uplinks are narrow, racks and pods matter only by their count, which adds hops. */
static bool spans_no_fewer_switches(const fabric *system, const placement *first,
                                    const placement *second)
{
    if (system->blocking)
        return memcmp(first->layers, second->layers, sizeof first->layers) == 0;
    return first->layers[0].count >= second->layers[0].count &&
           first->layers[1].count >= second->layers[1].count;
}

bool is_placed_no_better(const fabric *system, const placement *first, const placement *second)
{
    bool has_network = system->scale_up_tiers < system->tier_count;
    if (memcmp(&first->nodes, &second->nodes, sizeof(spread)) != 0 ||
        memcmp(first->tiers, second->tiers, (size_t)system->tier_count * sizeof(spread)) != 0 ||
        (has_network && !spans_no_fewer_switches(system, first, second)))
        return false;
    if (fabric_has_torus(system))
        return spans_match(&first->torus, &second->torus);
    return system->tiers[0].topology != TOPOLOGY_GRAPH || first->tiers[0].most == 1 ||
           capacities_match(&first->graph, &second->graph);
}
