/* Places a group that is given only by its number of ranks. The ranks are spread evenly over the
 * nodes and over the fewest domains. A container is a node, a domain, a rack or a pod. */
#include "placement.h"

#include "models/arithmetic.h"

#include <limits.h>

static inline spread spread_evenly(int ranks, int count)
{
    if (count <= 1)
        return (spread){1, ranks, ranks};
    int fewest = (int)((unsigned)ranks / (unsigned)count);
    return (spread){count, fewest + (fewest * count < ranks), fewest};
}

/* How many containers of `size` items are touched by `count` items that are `step` apart. */
static inline int containers_touched(int count, int step, int size)
{
    if (step >= size)
        return count;
    int64_t last = (int64_t)(count - 1) * step;
    if (last < size)
        return 1;
    return 1 + (last <= UINT_MAX ? (int)((unsigned)last / (unsigned)size) : (int)(last / size));
}

/* A dimension of a device mesh is `stride` groups, side by side. Where the stride does not divide
 * the containers, the last group touches the most, and the others wait for it. */
static inline int containers_of_last_group(int ranks, int stride, int64_t size)
{
    int64_t span = (int64_t)ranks * stride;
    if (stride >= size)
        return ranks;
    if (span <= size)
        return 1;
    return span <= INT_MAX / 2 && size <= INT_MAX / 2 ? divide_up((int)span, (int)size)
                                                      : (int)((span + size - 1) / size);
}

static inline int fewest_nodes(const fabric *system, const model_query *query, int stride)
{
    if (!query->ranks_per_domain)
        return containers_of_last_group(query->ranks, stride, system->per_node);
    spread domains = spread_evenly(query->ranks, divide_up(query->ranks, query->ranks_per_domain));
    int full_domains = query->ranks - domains.fewest * domains.count;
    return full_domains * containers_touched(domains.most, stride, system->per_node) +
           (domains.count - full_domains) *
               containers_touched(domains.fewest, stride, system->per_node);
}

/* Spreads the ranks over domains of `size` accelerators, which are smaller than a node. A node's
 * ranks take its first accelerators. */
static inline spread spread_within_nodes(const placement *placed, int size)
{
    const spread *nodes = &placed->nodes;
    int full_nodes = placed->ranks - nodes->fewest * nodes->count;
    int in_full_node = containers_touched(nodes->most, placed->stride, size);
    int in_other_node = containers_touched(nodes->fewest, placed->stride, size);
    return (spread){
        .count = full_nodes * in_full_node + (nodes->count - full_nodes) * in_other_node,
        .most = min_int(nodes->most, divide_up(size, placed->stride)),
        .fewest = nodes->fewest / max_int(in_other_node, 1),
    };
}

/* How many containers of several nodes the group touches. A large stride also skips nodes. */
static inline int containers_of_nodes(const fabric *system, const placement *placed, int64_t size)
{
    return containers_of_last_group(placed->nodes.count, max_int(placed->stride, system->per_node),
                                    size);
}

/* Spreads the ranks over more domains, if the fullest holds more than ranks_per_domain. */
RARE static refusal cap_domains(const fabric *system, const model_query *query, placement *placed)
{
    spread *domains = &placed->tiers[system->scale_up_tiers - 1];
    if (domains->most <= query->ranks_per_domain)
        return REFUSAL_NONE;
    int count = divide_up(query->ranks, query->ranks_per_domain);
    if (count > placed->nodes.count)
        return REFUSAL_DOMAIN_TOO_FULL;
    *domains = spread_evenly(query->ranks, count);
    for (int tier = 0; tier < system->scale_up_tiers - 1; tier++)
        if (placed->tiers[tier].count < count)
            placed->tiers[tier] = *domains;
    return REFUSAL_NONE;
}

static inline refusal place_on_nodes(const fabric *system, const model_query *query,
                                     placement *placed)
{
    int nodes = query->nodes ? query->nodes : fewest_nodes(system, query, placed->stride);
    placed->nodes = spread_evenly(query->ranks, nodes);
    if ((int64_t)(placed->nodes.most - 1) * placed->stride >= system->per_node)
        return REFUSAL_TOO_FEW_NODES;
    for (int tier = 0; tier < system->scale_up_tiers; tier++) {
        int size = system->tiers[tier].size;
        placed->tiers[tier] =
            size == system->per_node ? placed->nodes
            : size < system->per_node
                ? spread_within_nodes(placed, size)
                : spread_evenly(query->ranks, containers_of_nodes(system, placed, size));
    }
    refusal refused = REFUSAL_NONE;
    if (query->ranks_per_domain && system->scale_up_tiers)
        refused = cap_domains(system, query, placed);
    if (system->scale_up_tiers > 0 && system->tiers[0].topology == TOPOLOGY_GRAPH &&
        placed->tiers[0].most > 1)
        placed->graph =
            graph_strided_capacity(&system->graph, 0, placed->stride, placed->tiers[0].most);
    return refused;
}

/* On each slice of a torus, the group is the chips along the query's axes. */
static refusal span_axes(const model_query *query, placement *placed)
{
    if (query->stride > 1)
        return REFUSAL_STRIDE_WITH_AXES;
    torus_span_axes(&placed->torus, query->axes);
    int members = shape_chips(placed->torus.length);
    if (members == 1 && query->ranks > 1)
        return REFUSAL_AXES_OF_ONE_CHIP;
    if (query->ranks_per_domain && members > query->ranks_per_domain)
        return REFUSAL_DOMAIN_TOO_FULL;
    int slices = query->ranks / members;
    if (slices * members != query->ranks || (query->nodes && query->nodes != slices))
        return REFUSAL_AXES_MISMATCH;
    placed->tiers[0] = spread_evenly(query->ranks, slices);
    /* Every chip of the slice belongs to such a group, and they share the hosts' NICs. */
    placed->stride = shape_chips(placed->torus.slice) / members;
    if (!query->siblings)
        placed->siblings = placed->stride;
    return REFUSAL_NONE;
}

static int fewest_slices(const model_query *query, int stride, int slice_chips)
{
    int members = divide_up(slice_chips, stride);
    return divide_up(query->ranks,
                     query->ranks_per_domain ? min_int(members, query->ranks_per_domain) : members);
}

/* On each slice of a torus, the group is every stride-th chip. */
static refusal span_stride(const model_query *query, placement *placed)
{
    int chips = shape_chips(placed->torus.slice);
    int slices = query->nodes ? query->nodes : fewest_slices(query, placed->stride, chips);
    placed->tiers[0] = spread_evenly(query->ranks, slices);
    int members = placed->tiers[0].most;
    if ((int64_t)(members - 1) * placed->stride >= chips)
        return REFUSAL_TOO_FEW_NODES;
    if (query->ranks_per_domain && members > query->ranks_per_domain)
        return REFUSAL_DOMAIN_TOO_FULL;
    torus_span_stride(&placed->torus, members, placed->stride);
    return REFUSAL_NONE;
}

__attribute__((flatten)) RARE static refusal
place_on_slices(const fabric *system, const model_query *query, placement *placed)
{
    const torus *pod = &system->torus;
    int slices = query->nodes ? query->nodes : fewest_slices(query, placed->stride, pod->chips);
    double chips = (double)divide_up(query->ranks, slices) * placed->stride;
    refusal refused = torus_choose_slice(pod, query, (int)min(chips, pod->chips), &placed->torus);
    if (!refused)
        refused = query->axes ? span_axes(query, placed) : span_stride(query, placed);
    if (refused)
        return refused;
    const spread *domains = &placed->tiers[0];
    int hosts =
        domains->count * containers_touched(domains->most, placed->stride, system->per_node);
    placed->nodes = spread_evenly(query->ranks, min_int(hosts, query->ranks));
    return REFUSAL_NONE;
}

/* A scale-up domain sits in one rack, so there are no more racks than domains. */
static inline void place_on_network(const fabric *system, int domains, placement *placed)
{
    placed->tiers[system->scale_up_tiers] = spread_evenly(placed->ranks, 1);
    for (int layer = 0; layer < SWITCH_LAYERS; layer++) {
        int count = containers_of_nodes(system, placed, layer_size(system, layer));
        placed->layers[layer] = spread_evenly(placed->ranks, min_int(count, domains));
    }
}

refusal place_by_count(const fabric *system, const model_query *query, placement *placed)
{
    if (query->nodes > query->ranks)
        return REFUSAL_TOO_MANY_NODES;
    placed->ranks = query->ranks;
    placed->stride = stride_of(query);
    placed->siblings = siblings_of(query);

    refusal refused = fabric_has_torus(system) ? place_on_slices(system, query, placed)
                      : names_a_slice(query)   ? REFUSAL_NO_TORUS
                                               : place_on_nodes(system, query, placed);
    if (refused)
        return refused;
    int scale_up_tiers = system->scale_up_tiers;
    int domains = scale_up_tiers ? placed->tiers[scale_up_tiers - 1].count : query->ranks;
    if (scale_up_tiers == system->tier_count)
        return domains > 1 ? REFUSAL_NO_NETWORK : REFUSAL_NONE;
    place_on_network(system, domains, placed);
    return REFUSAL_NONE;
}

/* The index of the container that holds `*item`, which then becomes the item's index within it. */
static int container_of(spread containers, int items, int *item)
{
    int full = items - containers.fewest * containers.count; /* the fuller ones come first */
    int in_full = full * containers.most;
    if (*item < in_full) {
        int index = *item / containers.most;
        *item %= containers.most;
        return index;
    }
    int index = full + (*item - in_full) / containers.fewest;
    *item = (*item - in_full) % containers.fewest;
    return index;
}

static int64_t chip_of(const placement *placed, int rank)
{
    const torus_span *span = &placed->torus;
    int64_t chip =
        (int64_t)container_of(placed->tiers[0], placed->ranks, &rank) * shape_chips(span->slice);
    for (int axis = 0, unit = 1; axis < MODEL_MAX_AXES; unit *= span->slice[axis++]) {
        chip += (int64_t)(rank % span->length[axis]) * span->spacing[axis] * unit;
        rank /= span->length[axis];
    }
    return chip;
}

static int64_t accelerator_of(const fabric *system, const placement *placed, int rank)
{
    int node = container_of(placed->nodes, placed->ranks, &rank);
    int64_t in_node = (int64_t)rank * placed->stride;
    int64_t node_stride = (int64_t)max_int(placed->stride / system->per_node, 1) * system->per_node;
    int outermost = system->scale_up_tiers - 1;
    if (outermost < 0 || node_stride >= system->tiers[outermost].size)
        return node * node_stride + in_node;
    spread domains = spread_evenly(placed->nodes.count, placed->tiers[outermost].count);
    int domain = container_of(domains, placed->nodes.count, &node);
    return (int64_t)domain * system->tiers[outermost].size + node * node_stride + in_node;
}

int placed_accelerator(const fabric *system, const placement *placed, int rank)
{
    int64_t accelerator =
        fabric_has_torus(system) ? chip_of(placed, rank) : accelerator_of(system, placed, rank);
    return accelerator <= INT_MAX ? (int)accelerator : -1;
}
