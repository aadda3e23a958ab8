/* The tiers within a node. */
#include "topology/system_plan.h"

#include "measure/topology/nearest_preset.h"

#include <string.h>

#define MAX_GRAPH_GPUS  16
#define FULL_PCIE_LANES 16
#define USUAL_PCIE      ((pcie_slot){4, FULL_PCIE_LANES})
#define USUAL_NVLINK    "nvlink3" /* 25 GB/s, like the generations on either side */

static void add_pcie_tier(system_plan *plan, const char *name, int size, int lanes)
{
    const tier_outline *inner = plan->tier_count > 0 ? &plan->tiers[plan->tier_count - 1] : NULL;
    int inner_size = inner != NULL ? inner->size : 1;
    if (size <= inner_size)
        return;
    if (size % inner_size != 0 || plan->per_node % size != 0) {
        plan_assume(plan, "the GPUs are spread unevenly at the \"%s\" level, which is left out",
                    name);
        return;
    }
    bool shares_links = (inner != NULL && inner->is_pcie) || strcmp(name, "sockets") == 0;
    plan->tiers[plan->tier_count++] = (tier_outline){
        name, shares_links ? "tree" : "switch", plan->pcie_link, size, 1, lanes, true};
}

/* Returns the lanes, or 0 for a full slot. */
static int choose_pcie_link(system_plan *plan)
{
    pcie_slot slot = plan->node->gpus->slot;
    if (!pcie_link_name(slot, plan->pcie_link)) {
        if (!pcie_link_name(plan->base->slot, plan->pcie_link))
            pcie_link_name(USUAL_PCIE, plan->pcie_link);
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

static void add_bridges(system_plan *plan)
{
    const node_profile *node = plan->node;
    const tier_outline *stock = &plan->base->tiers[0];
    bool is_stock = plan->base->tier_count > 1 && !stock->is_pcie &&
                    stock->size == node->island_gpus && node->summed_links == LINKS_IN_FULL_BRIDGE;
    tier_outline bridge = {"bridge",           "mesh", USUAL_NVLINK, node->island_gpus,
                           node->summed_links, 0,      false};
    plan->tiers[plan->tier_count++] = is_stock ? *stock : bridge;
    if (!is_stock)
        plan_assume(plan, "each link of a bridge is %s", USUAL_NVLINK);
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

/* A tier of another topology gets a new name, so that it inherits none of the old one's keys. */
static void add_peer_tier(system_plan *plan)
{
    const node_profile *node = plan->node;
    const tier_outline *stock = &plan->base->tiers[0];
    bool has_stock = plan->base->tier_count > 0 && !stock->is_pcie;
    const char *topology = peer_topology(plan);
    bool keeps_tier = has_stock && strcmp(stock->topology, topology) == 0;
    tier_outline *tier = &plan->tiers[plan->tier_count++];
    *tier = (tier_outline){.name = keeps_tier ? stock->name : topology,
                           .topology = topology,
                           .link = has_stock ? stock->link : USUAL_NVLINK,
                           .size = plan->per_node,
                           .links = strcmp(topology, "switch") == 0 ? node->pair_links
                                                                    : node->summed_links};
    plan_assume(plan, "the GPUs' links are %s, in a %s", tier->link, topology);
    if (keeps_tier && plan->per_node == plan->base->per_node && stock->size > tier->size) {
        tier->size = stock->size;
        plan_assume(plan, "the switches join %d GPUs over several nodes", tier->size);
    }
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

void plan_scale_up(system_plan *plan)
{
    const node_profile *node = plan->node;
    plan->per_node = node->gpus->count > 0 ? node->gpus->count : plan->base->per_node;
    if (node->gpus->of_one_job)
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
