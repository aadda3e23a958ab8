#include "topology/system_plan.h"

#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* False if the database has no link of that generation. */
static bool find_pcie_link(int generation, model_link *link)
{
    char name[16];
    snprintf(name, sizeof name, "pcie%d", generation);
    *link = (model_link)MODEL_LINK_INIT;
    return model_link_find(name, link, NULL) == MODEL_OK;
}

/* A link's name or, if its lanes differ, an object that extends it. */
static json_t *link_with_lanes(const char *name, int lanes)
{
    return lanes > 0 ? json_pack("{sssi}", "extends", name, "lanes", lanes) : json_string(name);
}

/* ---- Within a node ------------------------------------------------------------------------ */

#define MAX_GRAPH_GPUS  16
#define FULL_PCIE_LANES 16
#define DEFAULT_PCIE    4
#define DEFAULT_NVLINK  "nvlink3" /* 25 GB/s per link, as in NVLink 2 and 4 */

static void add_pcie_tier(system_plan *plan, const char *name, int size)
{
    const tier_summary *inner = plan->tier_count > 0 ? &plan->tiers[plan->tier_count - 1] : NULL;
    int inner_size = inner != NULL ? inner->size : 1;
    if (size <= inner_size)
        return;
    if (size % inner_size != 0 || plan->per_node % size != 0) {
        name_list_add(&plan->assumed,
                      "the GPUs are spread unevenly at the \"%s\" level, which is left out", name);
        return;
    }
    bool shares_links = (inner != NULL && inner->is_pcie) || strcmp(name, "sockets") == 0;
    int lanes = plan->node.gpus->slot.lanes;
    plan->tiers[plan->tier_count++] = (tier_summary){name,
                                                     shares_links ? "tree" : "switch",
                                                     plan->gpu_slot.name,
                                                     size,
                                                     .links = 1,
                                                     .lanes = lanes != FULL_PCIE_LANES ? lanes : 0,
                                                     .is_pcie = true};
}

static void add_pcie_tiers(system_plan *plan)
{
    const gpu_facts *gpus = plan->node.gpus;
    if (gpus->count == (plan->tier_count > 0 ? plan->tiers[0].size : 1))
        return;
    if (!find_pcie_link(gpus->slot.generation, &plan->gpu_slot)) {
        if (!find_pcie_link(plan->base.slot.generation, &plan->gpu_slot))
            find_pcie_link(DEFAULT_PCIE, &plan->gpu_slot);
        name_list_add(&plan->assumed, "the GPUs' slots are %s", plan->gpu_slot.name);
    }
    int per_socket = gpus->per_numa_node;
    if (2 * per_socket < gpus->count) {
        name_list_add(&plan->assumed,
                      "there are 2 sockets, split into more NUMA nodes (as by NPS4 on an EPYC)");
        per_socket = gpus->count / 2;
    }
    add_pcie_tier(plan, "switch", gpus->per_pcie_switch);
    add_pcie_tier(plan, "root", per_socket);
    add_pcie_tier(plan, "sockets", gpus->count);
    if (!gpus->shows_peer_access)
        name_list_add(&plan->assumed,
                      "the GPUs have peer access over PCIe; if not, as on GeForce cards, set "
                      "peer_access: off in each tier");
}

/* Adds the tier of PCIe cards that NVLink bridges join. */
static void add_bridges(system_plan *plan)
{
    const node_profile *node = &plan->node;
    const tier_summary *base_tier = &plan->base.tiers[0];
    bool matches_base = plan->base.tier_count > 1 && !base_tier->is_pcie &&
                        base_tier->size == node->island_gpus &&
                        node->summed_links == LINKS_IN_FULL_BRIDGE;
    tier_summary bridge = {"bridge", "mesh", DEFAULT_NVLINK, node->island_gpus,
                           .links = node->summed_links};
    plan->tiers[plan->tier_count++] = matches_base ? *base_tier : bridge;
    if (!matches_base)
        name_list_add(&plan->assumed, "each link of a bridge is %s", DEFAULT_NVLINK);
    for (int gpu = 1; gpu < node->gpus->count; gpu++)
        if (gpu % node->island_gpus != 0 && node->gpus->links[gpu][gpu - 1] == 0)
            name_list_add(&plan->assumed,
                          "ranks are ordered so that bridged GPUs are neighbours, which by "
                          "device number they are not");
}

/* Adds the tier of direct GPU links. If its topology differs from the base's, it gets a new name,
 * so that it inherits none of the base tier's keys. */
static void add_direct_tier(system_plan *plan)
{
    const tier_summary *base_tier = &plan->base.tiers[0];
    tier_summary tier = direct_tier(&plan->node, &plan->base);
    bool base_has_tier = plan->base.tier_count > 0 && !base_tier->is_pcie;
    bool keeps_tier = base_has_tier && strcmp(base_tier->topology, tier.topology) == 0;
    tier.name = keeps_tier ? base_tier->name : tier.topology;
    tier.link = base_has_tier ? base_tier->link : DEFAULT_NVLINK;
    tier.size = plan->per_node;
    if (keeps_tier && plan->per_node == plan->base.per_node)
        tier.size = MAX(tier.size, base_tier->size);
    plan->tiers[plan->tier_count++] = tier;
    name_list_add(&plan->assumed, "the GPUs' links are %s, in a %s", tier.link, tier.topology);
}

/* A job shows only a lower bound of a domain's size. If it lies within one domain, the base's size
 * is the better guess. */
static void size_domain(system_plan *plan)
{
    tier_summary *tier = plan->tier_count > 0 ? &plan->tiers[plan->tier_count - 1] : NULL;
    int seen = plan->domain.nodes * plan->per_node;
    if (tier == NULL || tier->is_pcie || strcmp(tier->topology, "switch") != 0) {
        if (plan->domain.nodes > 1)
            name_list_add(&plan->assumed,
                          "the NVLinks between nodes go unused; name a --base that has them");
        return;
    }
    if (plan->domain.shows_edge || seen > tier->size)
        tier->size = seen;
    if (tier->size > plan->per_node && tier->size == seen)
        name_list_add(&plan->assumed,
                      "an NVLink domain has %d GPUs, the most that the job had in one; if it has "
                      "more, set %s.size",
                      seen, tier->name);
    else if (tier->size > plan->per_node)
        name_list_add(&plan->assumed, "the switches join %d GPUs over several nodes", tier->size);
}

static void plan_scale_up(system_plan *plan)
{
    const node_profile *node = &plan->node;
    plan->per_node = node->gpus->count > 0 ? node->gpus->count : plan->base.per_node;
    if (node->gpus->may_be_partial)
        name_list_add(&plan->assumed,
                      "the job that dumped the XML used all of the node's GPUs and NICs");
    bool fits_a_graph = node->wiring == WIRING_GRAPH && plan->per_node <= MAX_GRAPH_GPUS;
    if (node->wiring == WIRING_NOT_SHOWN && plan->per_node == plan->base.per_node) {
        plan->tier_count = plan->base.tier_count;
        memcpy(plan->tiers, plan->base.tiers, sizeof plan->tiers);
        name_list_add(&plan->assumed,
                      "a node's %d GPUs are wired as in the base; add the output of "
                      "nvidia-smi topo -m, or a dump by NCCL_TOPO_DUMP_FILE, to settle that",
                      plan->per_node);
    } else if (node->wiring == WIRING_ALL_PAIRS || fits_a_graph) {
        add_direct_tier(plan);
    } else {
        if (node->wiring == WIRING_ISLANDS)
            add_bridges(plan);
        else if (node->wiring == WIRING_NOT_SHOWN)
            name_list_add(&plan->assumed, "the GPUs have no direct links, since none is shown");
        else if (node->wiring != WIRING_PCIE)
            name_list_add(&plan->assumed,
                          "the GPUs' direct links go unused: no tier can describe them");
        add_pcie_tiers(plan);
    }
    size_domain(plan);
}

/* The base's tier of that name, or one whose `link` is "". */
static tier_summary base_tier_named(const preset *base, const char *name)
{
    for (int i = 0; i < base->tier_count; i++)
        if (strcmp(base->tiers[i].name, name) == 0)
            return base->tiers[i];
    return (tier_summary){.topology = "", .link = ""};
}

static json_t *link_matrix(const gpu_facts *gpus)
{
    json_t *rows = json_array();
    for (int from = 0; from < gpus->count; from++) {
        json_array_append_new(rows, json_array());
        for (int to = 0; to < gpus->count; to++)
            json_array_append_new(json_array_get(rows, from), json_integer(gpus->links[from][to]));
    }
    return rows;
}

static bool same_matrix(const gpu_facts *gpus, const char *matrix)
{
    for (int cell = 0; cell < gpus->count * gpus->count; cell++) {
        char *end = NULL;
        if (strtol(matrix, &end, 10) != gpus->links[cell / gpus->count][cell % gpus->count])
            return false;
        matrix = end + strspn(end, ",; ");
    }
    return true;
}

/* A tier's keys; NULL if it is as in the base. The link is named only if it differs, since naming
 * it again would drop a base's fitted values. */
static json_t *tier_keys(const system_plan *plan, const tier_summary *tier)
{
    const gpu_facts *gpus = plan->node.gpus;
    tier_summary old = base_tier_named(&plan->base, tier->name);
    const char *old_matrix = tier_parameter(plan->base.system, tier->name, "matrix").text;
    bool is_graph = strcmp(tier->topology, "graph") == 0;
    bool lacks_peer_access = tier->is_pcie && gpus->shows_peer_access && !gpus->has_peer_access;
    bool has_old_link = strcmp(old.link, tier->link) == 0 && tier->lanes == 0;
    bool is_wired_alike = has_old_link && old.links == tier->links &&
                          strcmp(old.topology, tier->topology) == 0 &&
                          (!is_graph || same_matrix(gpus, old_matrix));
    if (!lacks_peer_access && plan->per_node == plan->base.per_node && old.size == tier->size &&
        (is_wired_alike || plan->node.wiring == WIRING_NOT_SHOWN))
        return NULL;
    return json_pack("{ss so* so* so* so* ss*}", "topology", tier->topology, "link",
                     has_old_link ? NULL : link_with_lanes(tier->link, tier->lanes), "matrix",
                     is_graph ? link_matrix(gpus) : NULL, "size",
                     is_graph ? NULL : json_integer(tier->size), "links",
                     is_graph || tier->is_pcie ? NULL : json_sprintf("%g", tier->links),
                     "peer_access", lacks_peer_access ? "off" : NULL);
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

/* The MTU, if it is known to be below the link's; else NULL. */
static json_t *plan_mtu(system_plan *plan, const model_link *link)
{
    int mtu_bytes = plan->node.network.port.mtu_bytes;
    if (mtu_bytes >= 256 && mtu_bytes <= 4096 && powerof2(mtu_bytes))
        return mtu_bytes < link->max_payload_bytes ? json_sprintf("%d B", mtu_bytes) : NULL;
    if (link->max_payload_bytes > 0)
        name_list_add(&plan->assumed, "the MTU is %.0f B; ibv_devinfo shows it",
                      link->max_payload_bytes);
    return NULL;
}

/* The network's link, with a rate unless that is 0 and an MTU unless NULL. NULL if the base's. */
static json_t *network_link(const preset *base, const char *name, double bits_per_s, json_t *mtu)
{
    json_t *rate = bits_per_s > 0 ? json_sprintf("%.4g Gb/s", bits_per_s / 1e9) : NULL;
    if (rate || mtu)
        return json_pack("{ss so* so*}", "extends", name, "rate", rate, "max_payload", mtu);
    return strcmp(name, base->network_link.name) != 0 ? json_string(name) : NULL;
}

static json_t *plan_link(system_plan *plan)
{
    const port_facts *port = &plan->node.network.port;
    double shown_bits_per_s = data_rate_bits_per_s(port);
    double bits_per_s = shown_bits_per_s > 0 ? shown_bits_per_s : plan->base.nic_bits_per_s;
    model_link link = nearest_link(&plan->base, port->kind, bits_per_s);
    if (shown_bits_per_s == 0 || port->kind == PORT_KIND_UNKNOWN)
        name_list_add(&plan->assumed,
                      "the network's links are %s; ibstat or ibv_devinfo -v shows them", link.name);
    else if (port->kind == PORT_KIND_ETHERNET)
        name_list_add(&plan->assumed, "the Ethernet ports carry RoCE v2");
    bool has_odd_rate = rate_mismatch(&link, bits_per_s) > RATE_TOLERANCE;
    return network_link(&plan->base, link.name, has_odd_rate ? shown_bits_per_s : 0,
                        plan_mtu(plan, &link));
}

static int plan_nics(system_plan *plan)
{
    const network_profile *network = &plan->node.network;
    int nics = network->nics;
    if (nics == 0) {
        nics = howmany(plan->base.nics * plan->per_node, plan->base.per_node);
        name_list_add(&plan->assumed, "NICs in a node: %d, since no active port is shown", nics);
    } else if (network->port.number == 0) {
        name_list_add(&plan->assumed, "NICs in a node: %d, those nearest to the GPUs", nics);
    }
    if (network->other_ports > 0)
        name_list_add(&plan->assumed,
                      "active ports of another kind or rate (%d) carry no collectives",
                      network->other_ports);
    if (network->ports_down > 0)
        name_list_add(&plan->assumed, "ports that are down (%d) are meant to be",
                      network->ports_down);
    if (network->port.bond == 0 && contains(network->port.device, "bond"))
        name_list_add(
            &plan->assumed,
            "%s carries only the rate shown, which is one member's; if it bonds two active "
            "ports, set bond: 2",
            network->port.device);
    return nics;
}

/* The NICs' PCIe slot; NULL if it is the base's. */
static json_t *plan_slot(system_plan *plan)
{
    pcie_slot slot = plan->node.network.port.slot;
    model_link link;
    if (slot.lanes == 0 || !find_pcie_link(slot.generation, &link))
        name_list_add(&plan->assumed, "each NIC's slot is as in the base");
    else if (slot.generation != plan->base.slot.generation || slot.lanes != plan->base.slot.lanes)
        return link_with_lanes(link.name, slot.lanes);
    return NULL;
}

/* The keys of the network that differ from the base's. */
static json_t *plan_network(system_plan *plan, const node_facts *node)
{
    const preset *base = &plan->base;
    const port_facts *port = &plan->node.network.port;
    bool has_gpus = node->host_ranks == 0;
    if (!has_gpus && plan->node.network.nics == 0) {
        name_list_add(&plan->assumed, "nodes are joined by TCP on one interface");
        return json_pack(
            "{so*}", "link",
            network_link(base, base->network_link.name, node->sockets_bits_per_s, NULL));
    }
    if (base->network == NULL) {
        name_list_add(&plan->assumed, "there is no network, as in the base");
        return NULL;
    }
    int nics = plan_nics(plan);
    json_t *link = plan_link(plan);
    json_t *slot = has_gpus ? plan_slot(plan) : NULL;
    if (has_gpus)
        name_list_add(&plan->assumed, "%srails, oversubscription and routing are as in the base",
                      node->gpus.lacks_gpudirect ? "" : "GPUDirect, ");
    /* Only InfiniBand switches reduce, with SHARP. */
    bool loses_reduction = preset_has(base, base->network, "reduction") &&
                           (port->kind ? port->kind : base->network_port) != PORT_KIND_INFINIBAND;
    return json_pack("{so* so* so* so* ss* ss*}", "link", link, "nics",
                     nics != base->nics ? json_integer(nics) : NULL, "bond",
                     port->bond > 1 ? json_integer(port->bond) : NULL, "via", slot, "gpudirect",
                     node->gpus.lacks_gpudirect ? "off" : NULL, "reduction",
                     loses_reduction ? "off" : NULL);
}

/* Takes `keys`, and adds them as a tier unless there are none. */
static void add_tier(json_t *tiers, const char *name, json_t *keys)
{
    if (json_object_size(keys) > 0)
        json_object_set(tiers, name, keys);
    json_decref(keys);
}

json_t *plan_tiers(system_plan *plan, const node_facts *node)
{
    if (node->host_ranks > 0) { /* its one tier is of processes that share memory */
        plan->tiers[plan->tier_count++] = plan->base.tiers[0];
        plan->tiers[0].size = plan->per_node = node->host_ranks;
    } else {
        plan_scale_up(plan);
    }
    json_t *tiers = json_object();
    for (int i = 0; i < plan->base.tier_count; i++)
        json_object_set_new(tiers, plan->base.tiers[i].name, json_string("none"));
    for (const tier_summary *tier = plan->tiers; tier < plan->tiers + plan->tier_count; tier++) {
        json_object_del(tiers, tier->name);
        add_tier(tiers, tier->name, tier_keys(plan, tier));
    }
    add_tier(tiers, plan->base.network, plan_network(plan, node));
    return tiers;
}
