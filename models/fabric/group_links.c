#include "group_links.h"

#include "models/arithmetic.h"

static inline void set_uniform_load(level *built, double links)
{
    built->links = links;
    built->ring_load = built->exchange_load = built->root_load = built->pair_load = 1 / links;
}

/* In a full mesh each pair has links of its own, so k units use only k - 1 of their sets of links.
 * A ring is limited by the domain that holds the fewest, `fewest_units`; 0 if that is not known. */
static inline void load_mesh(level *built, int fewest_units)
{
    double pair_links = built->tier->links / max_int(built->tier->branches - 1, 1);
    set_uniform_load(built, pair_links * max_int(built->fanout - 1, 1));
    built->pair_load = 1 / pair_links;
    if (fewest_units > 1)
        built->ring_load = built->pair_load / (fewest_units - 1);
}

/* A branch has one uplink for all its ranks, and for those of sibling groups. */
static inline void load_tree(level *built, const placement *placed)
{
    const fabric_tier *tier = built->tier;
    int sharers = min_int(placed->siblings, tier->size / tier->branches / built->unit_ranks);
    built->links = tier->links * built->per_unit;
    built->root_load = built->pair_load = sharers / tier->links;
    built->ring_load = built->exchange_load = sharers / built->links;
}

/* Where the members' own links form no ring, it takes the host link, or else is relayed. */
RARE static void load_graph(level *built, const graph_capacity *capacity)
{
    const fabric_tier *tier = built->tier;
    built->links = capacity->links;
    built->ring_load = capacity->rings > 0      ? 1 / capacity->rings
                       : tier->detour_links > 0 ? 1 / tier->detour_links
                                                : capacity->neighbour_load;
    built->exchange_load = capacity->exchange_load;
    built->root_load = capacity->root_load;
    built->pair_load = capacity->neighbour_load;
    built->hops = capacity->hops;
    built->farthest_s = (capacity->hops - 1) * tier->hop_s;
    built->neighbour_s = capacity->rings > 0 ? 0 : built->farthest_s;
}

RARE static void load_torus(level *built, const placement *placed)
{
    const fabric_tier *tier = built->tier;
    torus_capacity capacity = torus_span_capacity(&placed->torus, placed->siblings);
    built->links = capacity.links * tier->links;
    built->ring_load = built->root_load = 1 / (capacity.rings * tier->links);
    built->exchange_load = max(built->ring_load, capacity.exchange_load * built->fanout /
                                                     ((built->fanout - 1) * tier->links));
    built->pair_load = capacity.neighbour_load / tier->links;
    built->hops = capacity.hops;
    built->farthest_s = (capacity.hops - 1) * tier->hop_s;
    built->neighbour_s = (capacity.neighbour_hops - 1) * tier->hop_s;
}

/* The NICs that `ranks` ranks of one node can use. A rank reaches only the NICs beside it, and
 * shares one with its neighbours if the node has fewer NICs than accelerators. */
static inline double reachable_nics(const fabric *system, const placement *placed, int nics,
                                    int ranks)
{
    int per_node = system->per_node;
    if (nics >= per_node)
        return nics == per_node ? ranks : (double)ranks * nics / per_node;
    int positions = min_int(per_node, ranks * min_int(placed->stride, per_node));
    return min_int(ranks, divide_up(positions * nics, per_node));
}

/* Raises the level's loads to those on the uplinks of racks and pods, where these are the narrower.
 * Uplinks are counted in NICs of the same rate. `node_sharers` groups share each node. */
RARE static void load_uplinks(level *built, const fabric *system, const placement *placed,
                              double nics_per_node, int node_sharers)
{
    int ranks = placed->ranks;
    for (int layer = 0; layer < SWITCH_LAYERS && placed->layers[layer].count > 1; layer++) {
        const switch_layer *switches = &system->layers[layer];
        double inside = placed->layers[layer].most;
        double nodes_used = max(1, inside / placed->nodes.most);
        double sharers = min((double)placed->siblings / node_sharers, switches->nodes / nodes_used);
        double uplinks = nics_per_node * max(switches->nodes, nodes_used) * switches->uplink_share /
                         max(sharers, 1);
        double leaving = inside * (ranks - inside) / (ranks - built->unit_ranks);
        built->ring_load = max(built->ring_load, 1 / (built->per_unit * uplinks));
        built->exchange_load = max(built->exchange_load, leaving / uplinks);
        built->pair_load = max(built->pair_load, 1 / uplinks);
        built->root_load = max(built->root_load, 1 / uplinks);
    }
}

/* A ring leaves a unit through all the NICs beside its ranks, so the emptiest unit limits it. */
static inline void load_network(level *built, const fabric *system, const placement *placed,
                                const spread *units)
{
    const fabric_tier *tier = built->tier;
    int nics = (int)tier->links;
    int node_ranks = placed->nodes.most;
    int sharers =
        placed->siblings > 1 ? min_int(placed->siblings, system->per_node / node_ranks) : 1;
    double owned = reachable_nics(system, placed, nics, node_ranks);
    double node_nics = sharers > 1 ? min(owned, tier->links / sharers) : owned;
    double own_nics = reachable_nics(system, placed, nics, 1);

    built->links = owned / node_ranks;
    double attained = node_ranks == 1 ? tier->lone_efficiency : 1;
    built->exchange_load = built->ring_load = node_ranks / (node_nics * attained);
    if (units->fewest != units->most)
        built->ring_load /= built->per_unit * units->fewest;
    built->root_load = built->pair_load = 1 / min(own_nics, node_nics);

    int racks = placed->layers[0].count;
    if (racks == 1)
        return;
    /* Leaving a rack or a pod adds two switches. */
    int pods = placed->layers[1].count;
    built->farthest_s = (pods > 1 ? 4 : 2) * tier->hop_s;
    built->neighbour_s = 2 * tier->hop_s * (racks + pods - 2) / (built->fanout - 1);
    if (system->blocking)
        load_uplinks(built, system, placed, system->rails ? node_nics : tier->links / sharers,
                     sharers);
}

static inline void load_links(level *built, const fabric *system, const placement *placed,
                              const spread *units, const spread *domains)
{
    built->hops = 1;
    built->neighbour_s = built->farthest_s = 0;
    if (built->fanout == 1 && built->tier->topology != TOPOLOGY_TREE) {
        set_uniform_load(built, built->tier->links); /* only passed through */
        return;
    }
    switch (built->tier->topology) {
    case TOPOLOGY_SWITCH:
        set_uniform_load(built, built->tier->links);
        break;
    case TOPOLOGY_MESH:
        load_mesh(built, units->most == 1 ? domains->fewest : 0);
        break;
    case TOPOLOGY_TREE:
        load_tree(built, placed);
        break;
    case TOPOLOGY_GRAPH:
        load_graph(built, &placed->graph);
        break;
    case TOPOLOGY_TORUS:
        load_torus(built, placed);
        break;
    case TOPOLOGY_FAT_TREE:
        load_network(built, system, placed, units);
        break;
    }
}

/* Without peer access, the ranks of a domain and of its sibling groups share one host memory. */
static inline double staging_s_per_byte(const fabric_tier *tier, const placement *placed,
                                        const spread *domains)
{
    if (tier->staging_s_per_byte == 0)
        return 0;
    return min((double)domains->most * placed->siblings, tier->size) * tier->staging_s_per_byte;
}

/* Whether traffic to a tier farther out crosses this tier's links. */
static inline bool is_passed_through(const fabric *system, const placement *placed, int tier)
{
    for (; system->tiers[tier].carries_outer; tier++)
        if (placed->tiers[tier + 1].count < placed->tiers[tier].count)
            return true;
    return false;
}

void group_links_build(const fabric *system, const placement *placed, group_links *built)
{
    double per_rank = 1.0 / placed->ranks;
    built->ranks = placed->ranks;
    built->per_rank = per_rank;
    built->sent_share = 1 - per_rank;
    built->kept_share = per_rank;
    built->level_count = 0;
    built->has_network = built->has_passing_traffic = false;
    spread units = {placed->ranks, 1, 1};
    for (int tier = 0; units.count > 1; units = placed->tiers[tier++]) {
        const spread *domains = &placed->tiers[tier];
        if (domains->count == units.count && !is_passed_through(system, placed, tier))
            continue;
        level *next = &built->levels[built->level_count++];
        bool closes_ring = domains->count == 1;
        next->tier = &system->tiers[tier];
        next->unit_ranks = units.most;
        next->fanout = closes_ring       ? units.count
                       : units.most == 1 ? domains->most
                                         : divide_up(units.count, domains->count);
        next->peers = domains->most - units.most;
        next->ring_steps = units.count - domains->count;
        next->per_unit = units.count * per_rank;
        next->ring_share = (next->ring_steps + closes_ring) * per_rank;
        next->peer_share = (domains->most - (closes_ring ? units.fewest : units.most)) * per_rank;
        next->staging_s_per_byte = staging_s_per_byte(next->tier, placed, domains);
        load_links(next, system, placed, &units, domains);
        built->has_passing_traffic |= next->tier->carries_outer | next->tier->carries_network;
        built->has_network = next->tier->topology == TOPOLOGY_FAT_TREE;
    }
}
