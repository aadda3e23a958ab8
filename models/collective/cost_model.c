#include "cost_model.h"

#include "models/arithmetic.h"
#include "models/fabric/link.h"

#include <math.h>

/* The share of a link's payload rate that is left for data under a protocol. */
static double protocol_efficiency(const library_description *library, const link_description *link,
                                  protocol_index index)
{
    const protocol_description *protocol = &library->protocols[index];
    double attained = link->role == LINK_PEER   ? library->link_efficiency * protocol->efficiency
                      : link->role == LINK_HOST ? protocol->host_efficiency
                                                : protocol->network_efficiency;
    return protocol->data_share * attained * link->transport.efficiency;
}

/* LL128 counts on 128-byte stores arriving whole, which a host link or a CPU does not promise. */
static unsigned allowed_protocols(const library_description *library, const tier_description *tier)
{
    bool crosses_host = tier->link.role == LINK_HOST ||
                        (tier->topology == TOPOLOGY_FAT_TREE && !tier->network.gpudirect);
    unsigned allowed = 0;
    for (protocol_index index = 0; index < PROTOCOL_COUNT; index++) {
        const protocol_description *protocol = &library->protocols[index];
        if ((!crosses_host || protocol->over_host_links) &&
            (!tier->network.through_root || protocol->through_root))
            allowed |= 1U << index;
    }
    return allowed;
}

/* LL on a single channel has no set-up, ramp or overlap, and a low rate of its own. */
static protocol_description variant_description(const library_description *library, int variant)
{
    protocol_description protocol = library->protocols[variant_protocol(variant)];
    if (variant != VARIANT_SINGLE_CHANNEL)
        return protocol;
    const single_channel_description *single = &library->single_channel;
    return (protocol_description){
        .use = single->rate_bytes_per_s > 0 ? protocol.use : USE_OFF,
        .step_s = protocol.step_s * single->step_scale,
        .transport_steps = single->transport_steps,
        .max_rate_bytes_per_s = single->rate_bytes_per_s,
    };
}

static double step_scale(const algorithm_description *scales, bool is_network, int variant)
{
    if (!is_network)
        return scales->step_scale;
    return scales->network_step_scale *
           (variant == PROTOCOL_SIMPLE ? scales->simple_step_scale : 1);
}

static void build_link_costs(tier_costs *built, const library_description *library,
                             const fabric_tier *tier, algorithm_id which)
{
    const link_description *link = &tier->described.link;
    const transport_description *transport = &link->transport;
    const algorithm_description *scales = &library->algorithms[which];
    bool is_network = link->role == LINK_NETWORK;
    double rate_bytes_per_s =
        tier_payload_rate_bytes_per_s(tier) * algorithm_efficiency(scales, (link_role)link->role);
    double ramp_scale = is_network ? scales->network_ramp_scale : scales->ramp_scale;
    link_costs *costs = &built->algorithms[which];
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        protocol_description protocol = variant_description(library, variant);
        double software_s = protocol.step_s + protocol.transport_steps * transport->step_s +
                            (protocol.flushes ? transport->flush_s : 0);
        double ramp =
            (is_network ? protocol.network_ramp : protocol.ramp) * ramp_scale * transport->ramp;
        costs->step_s[variant] =
            tier->step_s + software_s * step_scale(scales, is_network, variant);
        costs->link_s_per_byte[variant] =
            1 / (rate_bytes_per_s * built->protocol_efficiency[variant_protocol(variant)]);
        costs->base_s[variant] = protocol.base_s + scales->base_s + transport->base_s;
        costs->posting_s[variant] = protocol.transport_steps * transport->posting_s;
        costs->ramp_squared[variant] = ramp * ramp;
    }
}

/* The rate of the host link beside a graph of links, as a share of one of the graph's own links.
 * A ring takes the host link where the graph offers it no cycle. */
static double detour_links(const library_description *library, const fabric_tier *tier)
{
    const tier_description *described = &tier->described;
    if (tier->topology != TOPOLOGY_GRAPH || !described->via.lanes)
        return 0;
    double host_bytes_per_s = link_payload_rate_bytes_per_s(&described->via) *
                              protocol_efficiency(library, &described->via, PROTOCOL_SIMPLE);
    double link_bytes_per_s = tier_payload_rate_bytes_per_s(tier) *
                              protocol_efficiency(library, &described->link, PROTOCOL_SIMPLE);
    return min(1, host_bytes_per_s / link_bytes_per_s);
}

static void build_tier_costs(tier_costs *built, const library_description *library,
                             const fabric_tier *tier)
{
    built->variants = variants_of(allowed_protocols(library, &tier->described));
    for (int protocol = 0; protocol < PROTOCOL_COUNT; protocol++)
        built->protocol_efficiency[protocol] =
            protocol_efficiency(library, &tier->described.link, protocol);
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        build_link_costs(built, library, tier, which);
}

double kernel_efficiency(const kernel_description *kernel, const fabric_tier *tier,
                         bool is_multimem)
{
    if (tier->topology == TOPOLOGY_FAT_TREE)
        return kernel->network_efficiency;
    if (tier->topology == TOPOLOGY_MESH && kernel->mesh_efficiency > 0)
        return kernel->mesh_efficiency;
    return is_multimem ? kernel->multimem_efficiency : kernel->efficiency;
}

static void build_kernel_links(tier_costs *built, const kernel_description *described,
                               const fabric_tier *tier)
{
    double rate_bytes_per_s =
        tier_payload_rate_bytes_per_s(tier) * tier->described.link.transport.efficiency;
    for (int kernel = 1; kernel < KERNEL_COUNT; kernel++)
        for (int is_multimem = 0; is_multimem < 2; is_multimem++)
            built->kernel_link_s_per_byte[kernel][is_multimem] =
                1 /
                (rate_bytes_per_s * kernel_efficiency(&described[kernel - 1], tier, is_multimem));
}

static void build_algorithm_costs(algorithm_costs *built, const library_description *library,
                                  algorithm_id which)
{
    const algorithm_description *scales = &library->algorithms[which];
    unsigned usual = 0;
    unsigned forceable = 0;
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        protocol_description protocol = variant_description(library, variant);
        unsigned bit = variants_of(scales->protocols) & 1U << variant;
        built->kernel_s_per_byte[variant] =
            s_per_byte_at(protocol.max_rate_bytes_per_s * scales->rate_scale);
        built->overlap[variant] = max(protocol.overlap, scales->overlap);
        usual |= protocol.use == USE_ON ? bit : 0;
        forceable |= protocol.use != USE_OFF ? bit : 0;
    }
    unsigned preferred = usual & variants_of(scales->network_protocols);
    built->variants[0][MODEL_PROTOCOL_AUTO] = usual;
    built->variants[1][MODEL_PROTOCOL_AUTO] = preferred ? preferred : usual;
    for (int forced = 1; forced <= PROTOCOL_COUNT; forced++)
        built->variants[0][forced] = built->variants[1][forced] =
            forceable & variants_of(1U << PROTOCOL_INDEX(forced));
}

static unsigned usual_algorithms(const library_description *library, model_op op)
{
    unsigned usual = 0;
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        if (library->algorithms[which].use == USE_ON &&
            (algorithms[which].usual_patterns & pattern_of(op)))
            usual |= 1U << which;
    return usual;
}

static void build_launch(double (*built)[VARIANT_COUNT], double launch_s)
{
    for (unsigned variants = 0; variants < 1U << VARIANT_COUNT; variants++)
        for (int variant = 0; variant < VARIANT_COUNT; variant++)
            built[variants][variant] = has_bit(variants, variant) ? launch_s : INFINITY;
}

void cost_model_build(cost_model *built, const system_description *description,
                      const cost_model *similar)
{
    const library_description *library = &description->library;
    built->description = description;
    fabric_build(&built->fabric, description->tiers, description->tier_count, description->per_node,
                 library->pays_transport, similar ? &similar->fabric : NULL);
    build_launch(built->launch_s[MODEL_LAUNCH_EAGER], library->launch_s);
    build_launch(built->launch_s[MODEL_LAUNCH_GRAPH], library->graph_launch_s);
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++)
        for (int has_network = 0; has_network < 2; has_network++)
            built->intervals[kernel][has_network] = interval_limits_of(
                kernel ? &description->kernels[kernel - 1].interval : &library->interval,
                built->bases[kernel], has_network);
    for (int op = 0; op < OP_COUNT; op++)
        built->usual_algorithms[op] = usual_algorithms(library, op);
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        build_algorithm_costs(&built->algorithms[which], library, which);
    for (int index = 0; index < description->tier_count; index++) {
        fabric_tier *tier = &built->fabric.tiers[index];
        tier->detour_links = detour_links(library, tier);
        build_tier_costs(&built->tiers[index], library, tier);
        build_kernel_links(&built->tiers[index], description->kernels, tier);
    }
}
