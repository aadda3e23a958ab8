#include "fabric.h"

#include "link.h"
#include "models/arithmetic.h"
#include "models/collective/method.h"

#include <string.h>

int tier_size(const system_description *description, const tier_description *tier)
{
    switch (tier->topology) {
    case TOPOLOGY_FAT_TREE:
        return 0;
    case TOPOLOGY_TORUS:
        return shape_chips(tier->torus.shape);
    case TOPOLOGY_GRAPH:
        return tier->matrix.size;
    default:
        return tier->size ? tier->size : description->per_node;
    }
}

double method_efficiency(const system_description *description, int tier, method which)
{
    const method_description *costs = &description->library.methods[which];
    bool is_network = description->tiers[tier].link.role == LINK_NETWORK;
    return is_network ? costs->network_efficiency : costs->efficiency;
}

static double payload_rate_bytes_per_s(const link_description *link)
{
    return link_line_rate_bytes_per_s(link) * link_stream_efficiency(link);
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
    double slot_bytes_per_s = payload_rate_bytes_per_s(&tier->via) *
                              min(1, (double)per_node / network->nics) *
                              (network->through_root ? tier->via.root_efficiency : 1) *
                              (network->gpudirect ? 1 : tier->via.staging_efficiency);
    double nic_bytes_per_s = payload_rate_bytes_per_s(&tier->link) * network->bond;
    return min(efficiency, slot_bytes_per_s / nic_bytes_per_s);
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

static double protocol_efficiency(const library_description *library, const link_description *link,
                                  protocol_index index)
{
    const protocol_description *protocol = &library->protocols[index];
    double attained = link->role == LINK_PEER   ? library->link_efficiency * protocol->efficiency
                      : link->role == LINK_HOST ? protocol->host_efficiency
                                                : protocol->network_efficiency;
    return protocol->data_share * attained * link->transport.efficiency;
}

/* LL128 counts on 128-byte stores arriving whole, which a host link does not promise. */
static unsigned allowed_protocols(const library_description *library, const tier_description *tier)
{
    bool crosses_host = tier->link.role == LINK_HOST ||
                        (tier->topology == TOPOLOGY_FAT_TREE && !tier->network.gpudirect);
    unsigned allowed = 0;
    for (int protocol = 0; protocol < PROTOCOL_COUNT; protocol++)
        if (!crosses_host || library->protocols[protocol].over_host_links)
            allowed |= 1U << protocol;
    return allowed;
}

static protocol_description lane_description(const library_description *library, int lane)
{
    protocol_description protocol = library->protocols[lane_protocol(lane)];
    if (lane != LANE_SINGLE_CHANNEL)
        return protocol;
    const single_channel_description *single = &library->single_channel;
    return (protocol_description){
        .use = single->rate_bytes_per_s > 0 ? protocol.use : USE_OFF,
        .step_s = protocol.step_s * single->step_scale,
        .transport_steps = single->transport_steps,
        .max_rate_bytes_per_s = single->rate_bytes_per_s,
    };
}

static void build_tier_costs(fabric_tier *built, const system_description *description,
                             const tier_description *tier, method which)
{
    const transport_description *transport = &tier->link.transport;
    const method_description *scales = &description->library.methods[which];
    bool is_network = tier->link.role == LINK_NETWORK;
    double rate_bytes_per_s = built->line_rate_bytes_per_s * built->packet_efficiency *
                              built->path_efficiency *
                              method_efficiency(description, built->index, which);
    double step_scale = is_network ? scales->network_step_scale : scales->step_scale;
    double ramp_scale = is_network ? scales->network_ramp_scale : scales->ramp_scale;
    tier_costs *costs = &built->costs[which];
    for (int lane = 0; lane < LANES; lane++) {
        protocol_description protocol = lane_description(&description->library, lane);
        double software_s = protocol.step_s + protocol.transport_steps * transport->step_s +
                            (protocol.flushes ? transport->flush_s : 0);
        double ramp =
            (is_network ? protocol.network_ramp : protocol.ramp) * ramp_scale * transport->ramp;
        costs->step_s[lane] = hardware_step_s(tier) + software_s * step_scale;
        costs->link_s_per_byte[lane] =
            1 / (rate_bytes_per_s * built->protocol_efficiency[lane_protocol(lane)]);
        costs->base_s[lane] = protocol.base_s + scales->base_s + transport->base_s;
        costs->posting_s[lane] = protocol.transport_steps * transport->posting_s;
        costs->ramp_squared[lane] = ramp * ramp;
    }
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
        built->hop_s = tier->link.switch_latency_s * queueing_scale(tier->network.background_load);
    } else {
        built->links = tier->topology == TOPOLOGY_GRAPH ? widest_pair(&tier->matrix) : tier->links;
        built->path_efficiency = tier->peer_access ? 1 : tier->link.staging_efficiency;
        built->hop_s = tier->link.latency_s;
    }
}

static double detour_links(const fabric_tier *built, const tier_description *tier,
                           const library_description *library)
{
    if (tier->topology != TOPOLOGY_GRAPH || !tier->via.lanes)
        return 0;
    double host_bytes_per_s = payload_rate_bytes_per_s(&tier->via) *
                              protocol_efficiency(library, &tier->via, PROTOCOL_SIMPLE);
    double link_bytes_per_s = built->line_rate_bytes_per_s * built->packet_efficiency *
                              built->path_efficiency * built->protocol_efficiency[PROTOCOL_SIMPLE];
    return min(1, host_bytes_per_s / link_bytes_per_s);
}

static void build_tier(fabric_tier *built, const system_description *description, int index)
{
    const library_description *library = &description->library;
    const tier_description *described = &description->tiers[index];
    tier_description as_used = *described;
    if (!library->pays_transport)
        as_used.link.transport = as_used.via.transport =
            (transport_description){.efficiency = 1, .ramp = 1};
    const tier_description *tier = &as_used;
    built->index = index;
    built->topology = (topology)tier->topology;
    built->size = tier_size(description, tier);
    built->branches = built->size / (index ? max_int(tier_size(description, described - 1), 1) : 1);
    built->reduction = tier->reduction;
    built->carries_outer =
        index + 1 < description->tier_count && described[1].topology == TOPOLOGY_TREE;
    built->carries_network = tier->topology == TOPOLOGY_SWITCH && tier->link.role == LINK_HOST;
    built->lanes = lanes_of(allowed_protocols(library, tier));
    built->message_s = tier->link.transport.message_s;
    build_links(built, tier, description->per_node);
    built->line_s_per_byte = 1 / built->line_rate_bytes_per_s;
    for (int protocol = 0; protocol < PROTOCOL_COUNT; protocol++)
        built->protocol_efficiency[protocol] = protocol_efficiency(library, &tier->link, protocol);
    built->detour_links = detour_links(built, tier, library);
    for (int which = 0; which < METHOD_COUNT; which++)
        build_tier_costs(built, description, tier, which);
}

static double reciprocal_or_zero(double rate)
{
    return rate > 0 ? 1 / rate : 0;
}

static void build_method_costs(method_costs *built, const library_description *library,
                               method which)
{
    const method_description *scales = &library->methods[which];
    built->lanes = built->forceable_lanes = 0;
    for (int lane = 0; lane < LANES; lane++) {
        protocol_description protocol = lane_description(library, lane);
        unsigned bit = lanes_of(scales->protocols) & 1U << lane;
        built->kernel_s_per_byte[lane] =
            reciprocal_or_zero(protocol.max_rate_bytes_per_s * scales->rate_scale);
        built->overlap[lane] = max(protocol.overlap, scales->overlap);
        built->lanes |= protocol.use == USE_ON ? bit : 0;
        built->forceable_lanes |= protocol.use != USE_OFF ? bit : 0;
    }
}

static void build_automatic_methods(fabric *built, const library_description *library)
{
    unsigned switched_on = 0;
    for (int which = 0; which < METHOD_COUNT; which++)
        switched_on |= library->methods[which].use == USE_ON ? 1U << which : 0;
    for (int op = 0; op < OP_COUNT; op++)
        built->automatic_methods[op] = switched_on & usual_methods_for_op((model_op)op);
}

/* Half of a leaf's ports face down, and a pod has as many leaves as a spine has ports down. With
 * rails, each of a node's NICs has a leaf of its own. */
static void build_switch_layers(fabric *built, const tier_description *tier)
{
    const network_description *network = &tier->network;
    int ports_down = max_int(tier->link.radix / 2, 1);
    int rack_nodes = network->rails ? ports_down : max_int(ports_down / network->nics, 1);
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

static void build_innermost_tables(fabric *built, const fabric *similar)
{
    const tier_description *tier = &built->description->tiers[0];
    if (tier->topology == TOPOLOGY_TORUS)
        torus_build(&built->torus, &tier->torus);
    if (tier->topology != TOPOLOGY_GRAPH)
        return;
    const tier_description *known = similar ? &similar->description->tiers[0] : NULL;
    if (known && known->topology == TOPOLOGY_GRAPH && known->matrix.size == tier->matrix.size &&
        memcmp(known->matrix.links, tier->matrix.links, sizeof tier->matrix.links) == 0)
        built->graph = similar->graph;
    else
        graph_table_build(&built->graph, &tier->matrix);
}

void fabric_build(fabric *built, const system_description *description, const fabric *similar)
{
    const tier_description *outermost = &description->tiers[description->tier_count - 1];
    bool has_network = outermost->topology == TOPOLOGY_FAT_TREE;
    built->description = description;
    built->per_node = description->per_node;
    built->tier_count = description->tier_count;
    built->scale_up_tiers = description->tier_count - has_network;
    build_automatic_methods(built, &description->library);
    for (int which = 0; which < METHOD_COUNT; which++)
        build_method_costs(&built->methods[which], &description->library, which);
    for (int index = 0; index < description->tier_count; index++)
        build_tier(&built->tiers[index], description, index);
    if (has_network)
        build_switch_layers(built, outermost);
    build_innermost_tables(built, similar);
}
