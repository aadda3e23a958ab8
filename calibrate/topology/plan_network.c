/* The tier between nodes. */
#include "topology/system_plan.h"

#include <math.h>
#include <string.h>

#define SAME_RATE_SHARE 0.02

/* Up to FDR, InfiniBand's nominal rates count the line code too. */
static double data_rate_bits_per_s(const port_facts *port)
{
    double rate = port->rate_bits_per_s;
    if (port->kind != PORT_KIND_INFINIBAND)
        return rate;
    if (rate == 56e9)
        return rate * 64 / 66;
    return rate <= 40e9 && rate != 25e9 ? rate * 8 / 10 : rate;
}

static double rate_mismatch(const model_link *link, double rate_bits_per_s)
{
    return fabs(log(8 * link->line_rate_bytes_per_s / rate_bits_per_s));
}

/* The base's own link wins a tie. */
static model_link nearest_link(const preset *base, port_kind kind, double rate_bits_per_s)
{
    model_link best = base->network_link;
    const char *name = NULL;
    for (size_t i = 0; (name = model_stock_name(MODEL_PART_LINK, i)) != NULL; i++) {
        model_link link = MODEL_LINK_INIT;
        if (kind == PORT_KIND_UNKNOWN || port_kind_of_link(name) != kind ||
            model_link_find(name, &link, NULL) != MODEL_OK)
            continue;
        if (port_kind_of_link(best.name) != kind ||
            rate_mismatch(&link, rate_bits_per_s) + SAME_RATE_SHARE <
                rate_mismatch(&best, rate_bits_per_s))
            best = link;
    }
    return best;
}

static void plan_mtu(system_plan *plan, const model_link *link)
{
    int mtu_bytes = plan->node->network.port.mtu_bytes;
    bool is_rdma_mtu = mtu_bytes >= 256 && mtu_bytes <= 4096 && (mtu_bytes & (mtu_bytes - 1)) == 0;
    if (!is_rdma_mtu && link->max_payload_bytes > 0)
        plan_assume(plan, "the MTU is %.0f B; ibv_devinfo shows it", link->max_payload_bytes);
    else if (is_rdma_mtu && mtu_bytes < link->max_payload_bytes)
        plan->network.mtu_bytes = mtu_bytes;
}

static void plan_link(system_plan *plan)
{
    const port_facts *port = &plan->node->network.port;
    const preset *base = plan->base;
    double shown_bits_per_s = data_rate_bits_per_s(port);
    double rate_bits_per_s =
        shown_bits_per_s > 0 ? shown_bits_per_s : 8 * base->network_link.line_rate_bytes_per_s;
    model_link link = nearest_link(base, port->kind, rate_bits_per_s);
    if (rate_mismatch(&link, rate_bits_per_s) > SAME_RATE_SHARE)
        plan->network.rate_bits_per_s = shown_bits_per_s;
    if (shown_bits_per_s == 0 || port->kind == PORT_KIND_UNKNOWN)
        plan_assume(plan, "the network's links are %s; ibstat or ibv_devinfo -v shows them",
                    link.name);
    else if (port->kind == PORT_KIND_ETHERNET)
        plan_assume(plan, "the Ethernet ports carry RoCE v2");
    plan_mtu(plan, &link);
    if (strcmp(link.name, base->network_link.name) != 0 || plan->network.rate_bits_per_s > 0 ||
        plan->network.mtu_bytes > 0)
        snprintf(plan->network.link, sizeof plan->network.link, "%s", link.name);
    plan->network.drops_reduction =
        base->network_reduces && port_kind_of_link(link.name) != PORT_KIND_INFINIBAND;
}

static void plan_nics(system_plan *plan)
{
    const network_profile *network = &plan->node->network;
    const preset *base = plan->base;
    int nics = network->nics;
    if (nics == 0) {
        nics = (base->nics * plan->per_node + base->per_node - 1) / base->per_node;
        plan_assume(plan, "NICs in a node: %d, since no active port is shown", nics);
    } else if (network->port.number == 0) {
        plan_assume(plan, "NICs in a node: %d, those nearest to the GPUs", nics);
    }
    if (network->other_ports > 0)
        plan_assume(plan, "active ports of another kind or rate (%d) carry no collectives",
                    network->other_ports);
    if (network->ports_down > 0)
        plan_assume(plan, "ports that are down (%d) are meant to be", network->ports_down);
    plan->network.nics = nics != base->nics ? nics : 0;
}

static void plan_slot(system_plan *plan)
{
    pcie_slot slot = plan->node->network.port.slot;
    char name[PRESET_NAME_BYTES];
    if (slot.lanes == 0 || !pcie_link_name(slot, name))
        plan_assume(plan, "each NIC's slot is as in the base");
    else if (slot.generation != plan->base->slot.generation || slot.lanes != plan->base->slot.lanes)
        plan->network.slot = slot;
}

void plan_ports(system_plan *plan)
{
    plan_nics(plan);
    plan_link(plan);
}

void plan_network(system_plan *plan)
{
    if (plan->base->network == NULL) {
        plan_assume(plan, "there is no network, as in the base");
        return;
    }
    plan_ports(plan);
    plan_slot(plan);
    plan_assume(plan, "GPUDirect, rails, oversubscription and routing are as in the base");
}
