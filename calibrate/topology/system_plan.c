#include "topology/system_plan.h"

#include "measure/text/line_words.h"
#include "measure/topology/nearest_preset.h"

#include <math.h>
#include <string.h>

void plan_assume(system_plan *plan, const char *format, ...)
{
    char text[1024];
    FORMAT_INTO(text, sizeof text, format);
    name_list_position(&plan->assumptions, text);
}

bool pcie_link_name(pcie_slot slot, char name[PRESET_NAME_BYTES])
{
    model_link link = MODEL_LINK_INIT;
    snprintf(name, PRESET_NAME_BYTES, "pcie%d", slot.generation);
    return model_link_find(name, &link, NULL) == MODEL_OK;
}

/* ---- Within a node ------------------------------------------------------------------------ */

#define MAX_GRAPH_GPUS  16
#define FULL_PCIE_LANES 16
#define DEFAULT_PCIE    ((pcie_slot){4, FULL_PCIE_LANES})
#define DEFAULT_NVLINK  "nvlink3" /* 25 GB/s per link, as in NVLink 2 and 4 */

static void add_pcie_tier(system_plan *plan, const char *name, int size, int lanes)
{
    const tier_summary *inner = plan->tier_count > 0 ? &plan->tiers[plan->tier_count - 1] : NULL;
    int inner_size = inner != NULL ? inner->size : 1;
    if (size <= inner_size)
        return;
    if (size % inner_size != 0 || plan->per_node % size != 0) {
        plan_assume(plan, "the GPUs are spread unevenly at the \"%s\" level, which is left out",
                    name);
        return;
    }
    bool shares_links = (inner != NULL && inner->is_pcie) || strcmp(name, "sockets") == 0;
    plan->tiers[plan->tier_count++] = (tier_summary){
        name, shares_links ? "tree" : "switch", plan->pcie_link, size, 1, lanes, true};
}

/* Sets `pcie_link` to the link of the GPUs' slots. Returns their lanes, or 0 for a full x16. */
static int choose_pcie_link(system_plan *plan)
{
    pcie_slot slot = plan->node->gpus->slot;
    if (!pcie_link_name(slot, plan->pcie_link)) {
        if (!pcie_link_name(plan->base->slot, plan->pcie_link))
            pcie_link_name(DEFAULT_PCIE, plan->pcie_link);
        plan_assume(plan, "the GPUs' slots are %s", plan->pcie_link);
    }
    return slot.lanes != FULL_PCIE_LANES ? slot.lanes : 0;
}

static void add_pcie_tiers(system_plan *plan)
{
    const gpu_facts *gpus = plan->node->gpus;
    if (gpus->count == (plan->tier_count > 0 ? plan->tiers[0].size : 1))
        return;
    int lanes = choose_pcie_link(plan);
    int per_socket = gpus->per_numa_node;
    if (2 * per_socket < gpus->count) {
        plan_assume(plan,
                    "there are 2 sockets, split into more NUMA nodes (as by NPS4 on an EPYC)");
        per_socket = gpus->count / 2;
    }
    add_pcie_tier(plan, "switch", gpus->per_pcie_switch, lanes);
    add_pcie_tier(plan, "root", per_socket, lanes);
    add_pcie_tier(plan, "sockets", gpus->count, lanes);
    if (!gpus->shows_peer_access)
        plan_assume(plan, "the GPUs have peer access over PCIe; if not, as on GeForce cards, set "
                          "peer_access: off in each tier");
}

/* Adds the tier of PCIe cards that NVLink bridges join. */
static void add_bridges(system_plan *plan)
{
    const node_profile *node = plan->node;
    const tier_summary *base_tier = &plan->base->tiers[0];
    bool matches_base = plan->base->tier_count > 1 && !base_tier->is_pcie &&
                        base_tier->size == node->island_gpus &&
                        node->summed_links == LINKS_IN_FULL_BRIDGE;
    tier_summary bridge = {"bridge",           "mesh", DEFAULT_NVLINK, node->island_gpus,
                           node->summed_links, 0,      false};
    plan->tiers[plan->tier_count++] = matches_base ? *base_tier : bridge;
    if (!matches_base)
        plan_assume(plan, "each link of a bridge is %s", DEFAULT_NVLINK);
    for (int gpu = 1; gpu < node->gpus->count; gpu++)
        if (gpu % node->island_gpus != 0 && node->gpus->links[gpu][gpu - 1] == 0)
            plan_assume(plan, "ranks are ordered so that bridged GPUs are neighbours, which by "
                              "device number they are not");
}

static const char *peer_topology(const system_plan *plan)
{
    if (plan->node->wiring == WIRING_GRAPH)
        return "graph";
    return reads_as_mesh(plan->node, plan->base) ? "mesh" : "switch";
}

/* Adds the tier of direct GPU links. If its topology differs from the base's, it gets a new name,
 * so that it inherits none of the base tier's keys. */
static void add_peer_tier(system_plan *plan)
{
    const node_profile *node = plan->node;
    const tier_summary *base_tier = &plan->base->tiers[0];
    bool base_has_tier = plan->base->tier_count > 0 && !base_tier->is_pcie;
    const char *topology = peer_topology(plan);
    bool keeps_tier = base_has_tier && strcmp(base_tier->topology, topology) == 0;
    tier_summary *tier = &plan->tiers[plan->tier_count++];
    *tier = (tier_summary){.name = keeps_tier ? base_tier->name : topology,
                           .topology = topology,
                           .link = base_has_tier ? base_tier->link : DEFAULT_NVLINK,
                           .size = plan->per_node,
                           .links = strcmp(topology, "switch") == 0 ? node->pair_links
                                                                    : node->summed_links};
    plan_assume(plan, "the GPUs' links are %s, in a %s", tier->link, topology);
    if (keeps_tier && plan->per_node == plan->base->per_node && base_tier->size > tier->size)
        tier->size = base_tier->size;
}

/* A job shows only a lower bound of a domain's size. If it lies within one domain, the base's size
 * is the better guess. */
static void size_domain(system_plan *plan)
{
    tier_summary *tier = plan->tier_count > 0 ? &plan->tiers[plan->tier_count - 1] : NULL;
    int seen = plan->domain.nodes * plan->per_node;
    if (tier == NULL || tier->is_pcie || strcmp(tier->topology, "switch") != 0) {
        if (plan->domain.nodes > 1)
            plan_assume(plan, "the NVLinks between nodes go unused; name a --base that has them");
        return;
    }
    if (plan->domain.shows_edge || seen > tier->size)
        tier->size = seen;
    if (tier->size > plan->per_node && tier->size == seen)
        plan_assume(plan,
                    "an NVLink domain has %d GPUs, the most that the job had in one; if it has "
                    "more, set %s.size",
                    seen, tier->name);
    else if (tier->size > plan->per_node)
        plan_assume(plan, "the switches join %d GPUs over several nodes", tier->size);
}

static void keep_base_tiers(system_plan *plan)
{
    plan->tier_count = plan->base->tier_count;
    memcpy(plan->tiers, plan->base->tiers, sizeof plan->tiers);
    plan_assume(plan,
                "a node's %d GPUs are wired as in the base; add the output of "
                "nvidia-smi topo -m, or a dump by NCCL_TOPO_DUMP_FILE, to settle that",
                plan->per_node);
}

static void plan_scale_up(system_plan *plan)
{
    const node_profile *node = plan->node;
    plan->per_node = node->gpus->count > 0 ? node->gpus->count : plan->base->per_node;
    if (node->gpus->may_be_partial)
        plan_assume(plan, "the job that dumped the XML used all of the node's GPUs and NICs");
    bool fits_a_graph = node->wiring == WIRING_GRAPH && plan->per_node <= MAX_GRAPH_GPUS;
    if (node->wiring == WIRING_NOT_SHOWN && plan->per_node == plan->base->per_node) {
        keep_base_tiers(plan);
    } else if (node->wiring == WIRING_ALL_PAIRS || fits_a_graph) {
        add_peer_tier(plan);
    } else {
        if (node->wiring == WIRING_ISLANDS)
            add_bridges(plan);
        else if (node->wiring == WIRING_NOT_SHOWN)
            plan_assume(plan, "the GPUs have no direct links, since none is shown");
        else if (node->wiring != WIRING_PCIE)
            plan_assume(plan, "the GPUs' direct links go unused: no tier can describe them");
        add_pcie_tiers(plan);
    }
}

/* ---- Between nodes ------------------------------------------------------------------------ */

#define RATE_TOLERANCE 0.02

/* Up to FDR, InfiniBand's nominal rates include the overhead of 8b/10b or 64b/66b encoding. */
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

/* The stock link of that kind whose rate is nearest. The base's own link wins a tie. */
static model_link nearest_link(const preset *base, port_kind kind, double rate_bits_per_s)
{
    model_link best = base->network_link;
    bool is_of_kind = base->network_port == kind;
    const char *name = NULL;
    for (size_t i = 0; (name = model_stock_name(MODEL_PART_LINK, i)) != NULL; i++) {
        model_link link = MODEL_LINK_INIT;
        if (kind == PORT_KIND_UNKNOWN || port_kind_of_link(name) != kind ||
            model_link_find(name, &link, NULL) != MODEL_OK)
            continue;
        if (!is_of_kind || rate_mismatch(&link, rate_bits_per_s) + RATE_TOLERANCE <
                               rate_mismatch(&best, rate_bits_per_s))
            best = link;
        is_of_kind = true;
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
    if (rate_mismatch(&link, rate_bits_per_s) > RATE_TOLERANCE)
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
        base->network_reduces &&
        (port->kind == PORT_KIND_UNKNOWN ? base->network_port : port->kind) != PORT_KIND_INFINIBAND;
}

static void plan_bond(system_plan *plan)
{
    const port_facts *port = &plan->node->network.port;
    if (port->bond > 1)
        plan->network.bond = port->bond;
    else if (port->bond == 0 && contains(port->device, "bond"))
        plan_assume(plan,
                    "%s carries only the rate shown, which is one member's; if it bonds two active "
                    "ports, set bond: 2",
                    port->device);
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
    plan_bond(plan);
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

static void plan_network(system_plan *plan)
{
    if (plan->base->network == NULL) {
        plan_assume(plan, "there is no network, as in the base");
        return;
    }
    plan_nics(plan);
    plan_link(plan);
    plan_slot(plan);
    plan->network.drops_gpudirect = plan->node->gpus->lacks_gpudirect;
    plan_assume(plan, "%srails, oversubscription and routing are as in the base",
                plan->network.drops_gpudirect ? "" : "GPUDirect, ");
}

/* A node without GPUs has one tier, of processes that share memory. */
static void plan_host(system_plan *plan, const node_facts *node)
{
    const preset *base = plan->base;
    plan->per_node = node->host_ranks;
    plan->tier_count = 1;
    plan->tiers[0] = base->tiers[0];
    plan->tiers[0].size = plan->per_node;
    if (plan->node->network.nics > 0) {
        plan_nics(plan);
        plan_link(plan);
        return;
    }
    plan_assume(plan, "nodes are joined by TCP on one interface");
    plan->network.rate_bits_per_s = node->sockets_bits_per_s;
    if (node->sockets_bits_per_s > 0)
        snprintf(plan->network.link, sizeof plan->network.link, "%s", base->network_link.name);
}

void plan_system(system_plan *plan, const node_facts *node)
{
    if (node->host_ranks > 0) {
        plan_host(plan, node);
    } else {
        plan_scale_up(plan);
        size_domain(plan);
        plan_network(plan);
    }
}
