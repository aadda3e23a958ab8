#include "fabric.h"

#include "link.h"
#include "models/arithmetic.h"

#include <string.h>

int tier_size(const tier_description *tier, int per_node)
{
    switch ((topology)tier->topology) {
    case TOPOLOGY_FAT_TREE:
        return 0;
    case TOPOLOGY_TORUS:
        return shape_chips(tier->torus.shape);
    case TOPOLOGY_GRAPH:
        return tier->matrix.size;
    case TOPOLOGY_SWITCH:
    case TOPOLOGY_MESH:
    case TOPOLOGY_TREE:
        break;
    }
    return tier->size ? tier->size : per_node;
}

/* What the slot behind a NIC, and other jobs' traffic, leave of the NIC's rate. */
static double network_path_efficiency(const tier_description *tier, int per_node)
{
    const network_description *network = &tier->network;
    double load = network->background_load;
    double efficiency = (1 - load) * (1 - tier->link.congestion_cost * load);
    if (network->bond > 1)
        efficiency *= max(network->bond_efficiency, 1.0 / network->bond);
    if (!tier->via.lanes)
        return efficiency;
    /* An accelerator with several NICs feeds them all through its one host link. */
    double slot_bytes_per_s = link_payload_rate_bytes_per_s(&tier->via) *
                              min(1, (double)per_node / network->nics) *
                              (network->through_root ? tier->via.root_efficiency : 1) *
                              (network->gpudirect ? 1 : tier->via.staging_efficiency);
    double nic_bytes_per_s = link_payload_rate_bytes_per_s(&tier->link) * network->bond;
    return min(efficiency, slot_bytes_per_s / nic_bytes_per_s);
}

/* One rank has too few channels to keep a path through the CPU busy. */
static double lone_rank_efficiency(const tier_description *tier)
{
    bool crosses_cpu = tier->network.through_root || !tier->network.gpudirect;
    return tier->via.lanes && crosses_cpu ? tier->via.transport.lone_efficiency : 1;
}

/* Mean wait of an M/D/1 queue, over its service time. */
static double queueing_scale(double load)
{
    return 1 + load / (2 * (1 - load));
}

static double hardware_step_s(const tier_description *tier)
{
    if (tier->topology != TOPOLOGY_FAT_TREE)
        return tier->link.latency_s + (tier->peer_access ? 0 : tier->link.staging_latency_s);
    return (tier->link.latency_s + tier->link.switch_latency_s) *
               queueing_scale(tier->network.background_load) +
           (tier->network.gpudirect ? 0 : tier->via.staging_latency_s);
}

static int widest_pair(const link_matrix *matrix)
{
    int links = 0;
    for (int from = 0; from < matrix->size; from++)
        for (int to = 0; to < from; to++)
            links = max_int(links, matrix->links[from][to]);
    return links;
}

static void build_links(fabric_tier *built, const tier_description *tier, int per_node)
{
    built->line_rate_bytes_per_s = link_line_rate_bytes_per_s(&tier->link);
    built->packet_efficiency = link_stream_efficiency(&tier->link);
    if (tier->topology == TOPOLOGY_FAT_TREE) {
        built->links = tier->network.nics;
        built->line_rate_bytes_per_s *= tier->network.bond;
        built->path_efficiency = network_path_efficiency(tier, per_node);
        built->lone_efficiency = lone_rank_efficiency(tier);
        built->hop_s = tier->link.switch_latency_s * queueing_scale(tier->network.background_load);
    } else {
        built->links = tier->topology == TOPOLOGY_GRAPH ? widest_pair(&tier->matrix) : tier->links;
        built->path_efficiency = tier->peer_access ? 1 : tier->link.staging_efficiency;
        built->hop_s = tier->link.latency_s;
    }
}

/* `tiers` are those of the whole system, of which this builds the one at `index`. */
static void build_tier(fabric *system, const tier_description *tiers, int index,
                       bool with_transport)
{
    fabric_tier *built = &system->tiers[index];
    tier_description *tier = &built->described;
    *tier = tiers[index];
    if (!with_transport)
        tier->link.transport = tier->via.transport =
            (transport_description){.efficiency = 1, .lone_efficiency = 1, .ramp = 1};
    built->index = index;
    built->topology = (topology)tier->topology;
    built->size = tier_size(tier, system->per_node);
    built->branches = built->size / (index ? max_int(system->tiers[index - 1].size, 1) : 1);
    built->reduction = tier->reduction;
    built->carries_outer =
        index + 1 < system->tier_count && tiers[index + 1].topology == TOPOLOGY_TREE;
    built->carries_network = tier->topology == TOPOLOGY_SWITCH && tier->link.role == LINK_HOST;
    built->step_s = hardware_step_s(tier);
    bool is_staged = tier->topology == TOPOLOGY_SWITCH && !tier->peer_access;
    built->staging_s_per_byte = is_staged ? s_per_byte_at(tier->link.staging_rate_bytes_per_s) : 0;
    build_links(built, tier, system->per_node);
    built->line_s_per_byte = 1 / built->line_rate_bytes_per_s;
}

/* Half of a leaf's ports face down, and a pod has as many leaves as a spine has ports down. With
 * rails, each of a node's NICs has a leaf of its own. Without, a node is given a port for each
 * accelerator, so that losing NICs does not move it to a larger rack. */
static void build_switch_layers(fabric *built, const tier_description *tier)
{
    const network_description *network = &tier->network;
    int ports_down = max_int(tier->link.radix / 2, 1);
    int node_ports = network->rack_follows_nics ? network->nics : built->per_node;
    int rack_nodes = network->rails ? ports_down : max_int(ports_down / node_ports, 1);
    int domain_nodes =
        built->scale_up_tiers && !fabric_has_torus(built)
            ? max_int(built->tiers[built->scale_up_tiers - 1].size / built->per_node, 1)
            : 1;
    rack_nodes = max_int(rack_nodes / domain_nodes, 1) * domain_nodes; /* whole scale-up domains */
    if (network->rack_nodes)
        rack_nodes = network->rack_nodes;
    int pod_nodes = (int)min((double)rack_nodes * ports_down, MODEL_MAX_RANKS);
    if (network->pod_nodes)
        pod_nodes = network->pod_nodes;
    double share = network->routing == ROUTING_STATIC ? network->static_routing_efficiency : 1;
    share /= network->oversubscription;
    built->layers[0] = (switch_layer){min_int(rack_nodes, pod_nodes), share};
    built->layers[1] = (switch_layer){pod_nodes, share / network->pod_oversubscription};
    built->blocking = built->layers[1].uplink_share < 1;
    built->rails = network->rails;
}

/* Packing rings into a graph is slow, so that is copied from `similar` if its graph is the same. */
static void build_innermost_tables(fabric *built, const fabric *similar)
{
    const tier_description *tier = &built->tiers[0].described;
    if (tier->topology == TOPOLOGY_TORUS)
        torus_build(&built->torus, &tier->torus);
    if (tier->topology != TOPOLOGY_GRAPH)
        return;
    const tier_description *known = similar ? &similar->tiers[0].described : NULL;
    if (known && known->topology == TOPOLOGY_GRAPH && known->matrix.size == tier->matrix.size &&
        memcmp(known->matrix.links, tier->matrix.links, sizeof tier->matrix.links) == 0)
        built->graph = similar->graph;
    else
        graph_table_build(&built->graph, &tier->matrix);
}

void fabric_build(fabric *built, const tier_description *tiers, int tier_count, int per_node,
                  bool with_transport, const fabric *similar)
{
    const tier_description *outermost = &tiers[tier_count - 1];
    bool has_network = outermost->topology == TOPOLOGY_FAT_TREE;
    built->per_node = per_node;
    built->tier_count = tier_count;
    built->scale_up_tiers = tier_count - has_network;
    for (int index = 0; index < tier_count; index++)
        build_tier(built, tiers, index, with_transport);
    if (has_network)
        build_switch_layers(built, outermost);
    build_innermost_tables(built, similar);
}
