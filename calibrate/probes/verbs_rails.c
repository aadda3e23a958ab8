#include "probes/verbs_rails.h"

#include "measure/support/allocate.h"
#include "measure/support/nccl_settings.h"
#include "measure/topology/node_profile.h"
#include "run/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool is_named(const found_port *port, const char *name)
{
    return strcmp(name, port->facts.device) == 0 || strcmp(name, name_of_port(port).text) == 0;
}

static bool error_unknown_device(const machine *here, const char *name, model_error *error)
{
    const char *devices[NODE_MAX_PORTS];
    for (int i = 0; i < here->port_count; i++)
        devices[i] = here->ports[i].facts.device;
    return error_unknown_word(error, "RDMA device", name, devices, (size_t)here->port_count);
}

static bool mark_named(const machine *here, const char *list, bool *is_chosen, model_error *error)
{
    char *names = must_have(strdup(list));
    bool ok = list[strspn(list, ", ")] || error_set(error, "--rdma-devices names no device");
    for (char *name = strtok(names, ", "); ok && name; name = strtok(NULL, ", ")) {
        const found_port *found = NULL;
        bool has_active = false;
        for (int i = 0; i < here->port_count; i++) {
            if (!is_named(&here->ports[i], name))
                continue;
            found = &here->ports[i];
            is_chosen[i] = !found->facts.is_down;
            has_active |= is_chosen[i];
        }
        ok = has_active ||
             (found ? error_port_is_down(error, found) : error_unknown_device(here, name, error));
    }
    free(names);
    return ok;
}

static bool is_open_to_nccl(const port_facts *port)
{
    return nccl_hca_allows(setting_text("NCCL_IB_HCA"), port->device, port->number);
}

static void mark_fastest(const machine *here, bool *is_chosen)
{
    node_facts node = {0};
    for (int i = 0; i < here->port_count; i++)
        if (is_open_to_nccl(&here->ports[i].facts))
            node.ports[node.port_count++] = here->ports[i].facts;
    port_facts fastest = node_profile_of(&node).network.port;
    for (int i = 0; i < here->port_count; i++) {
        const port_facts *port = &here->ports[i].facts;
        is_chosen[i] = !port->is_down && is_open_to_nccl(port) && ports_are_alike(port, &fastest);
    }
}

/* On one node, a port sends to another. */
static int min_rails(const session *run)
{
    return run->nodes.node_count > 1 ? 1 : 2;
}

static bool explain_too_few(const session *run, model_error *why_not)
{
    const machine *here = &run->here;
    int open_ports = 0;
    for (int i = 0; i < here->port_count; i++)
        open_ports += run->options->rdma_devices || is_open_to_nccl(&here->ports[i].facts);
    if (open_ports < here->port_count && open_ports < min_rails(run))
        return error_set(why_not,
                         "NCCL_IB_HCA leaves %d of the %d RDMA ports, which is too few; correct "
                         "it, or name ports with --rdma-devices",
                         open_ports, here->port_count);
    for (const found_port *port = here->ports; port < here->ports + here->port_count; port++)
        if (!port->supports_rc)
            return error_set(why_not,
                             "%s is neither InfiniBand nor RoCE; the nccl probe measures "
                             "such a network through its plugin",
                             port->facts.device);
    for (const found_port *port = here->ports; port < here->ports + here->port_count; port++)
        if (port->facts.is_down)
            return error_port_is_down(why_not, port);
    return error_set(why_not, "on one node it takes two ports of the same kind; name two with "
                              "--rdma-devices, or start it on two nodes");
}

static bool list_own_rails(session *run, model_error *why_not)
{
    const machine *here = &run->here;
    bool is_chosen[NODE_MAX_PORTS] = {0};
    if (!run->options->rdma_devices)
        mark_fastest(here, is_chosen);
    else if (!mark_named(here, run->options->rdma_devices, is_chosen, why_not))
        return false;
    for (int i = 0; i < here->port_count; i++)
        if (is_chosen[i] && here->ports[i].supports_rc)
            run->rail_ports[run->rail_count++] = i;
    return run->rail_count >= min_rails(run) || explain_too_few(run, why_not);
}

/* Gives each rail the same number on all nodes. A node with a down or slow port has chosen fewer
 * rails, so it matches its ports by name to those of the node with the most rails. */
static void align_rails(session *run)
{
    team *world = run->world;
    int max_rails = (int)team_max(world, run->rail_count);
    int reference_rank = (int)team_max(world, run->rail_count == max_rails ? world->rank : 0);
    port_name *names = allocate((size_t)max_rails + 1, sizeof *names);
    for (int rail = 0; rail < run->rail_count; rail++)
        names[rail] = name_of_port(rail_port(run, rail));
    team_broadcast(world, names, (size_t)max_rails * sizeof *names, reference_rank);
    for (int rail = 0; run->rail_count < max_rails && rail < max_rails; rail++) {
        run->rail_ports[rail] = -1;
        for (int i = 0; i < run->here.port_count; i++)
            if (is_named(&run->here.ports[i], names[rail].text))
                run->rail_ports[rail] = i;
    }
    run->rail_count = max_rails;
    free(names);
}

bool rails_choose(session *run, model_error *why_not)
{
    bool has_own = cluster_own_position(&run->nodes) < 0 || list_own_rails(run, why_not);
    align_rails(run);
    /* With three nodes or more, a node whose ports are down is reported and left out later. */
    bool others_suffice =
        run->nodes.node_count > 2 && run->rail_count > 0 && !run->options->rdma_devices;
    return has_own || others_suffice;
}

const found_port *rail_port(const session *run, int rail)
{
    return run->rail_ports[rail] >= 0 ? &run->here.ports[run->rail_ports[rail]] : NULL;
}

int next_rail_in_use(const session *run, int rail)
{
    while (rail < run->rail_count && run->is_rail_left_out[rail])
        rail++;
    return rail;
}

/* GPUDirect through the CPU's root complex is often far slower than the port, so the GPU must share
 * the port's PCIe switch. The same NUMA node will do if the GPU reaches its CPU by C2C, as on
 * Grace, or where sysfs hides the switches. */
static pci_distance max_gpudirect_distance(const session *run, const found_port *port,
                                           const found_gpu *gpu)
{
    /* A GPU that this process cannot see may be the port's true neighbour. */
    bool sees_all = run->here.gpu_count >= cluster_local_size(&run->nodes, GPU_RANKS);
    bool uses_c2c = gpu->has_c2c && nccl_setting("NCCL_NET_GDR_C2C", 1, 1);
    return uses_c2c || (sees_all && !pci_shows_bridges(&port->location)) ? PCI_SAME_NUMA_NODE
                                                                         : PCI_SAME_SWITCH;
}

/* The GPU nearest to the port, or NO_GPU. Ties go to the GPU with the fewest `uses` so far. */
static int nearest_gpu(const session *run, const found_port *port, int *uses)
{
    const machine *here = &run->here;
    int best = NO_GPU;
    int best_cost = INT_MAX;
    for (int gpu = 0; port && gpu < here->gpu_count; gpu++) {
        const found_gpu *found = &here->gpus[gpu];
        pci_distance distance = port_has_data_direct_to(port, found)
                                    ? PCI_SAME_SWITCH
                                    : pci_distance_between(&port->location, &found->location);
        int cost = (int)distance * 2 * NODE_MAX_PORTS + uses[gpu];
        if (cost < best_cost && !found->lacks_gpudirect &&
            distance <= max_gpudirect_distance(run, port, found)) {
            best = gpu;
            best_cost = cost;
        }
    }
    if (best == NO_GPU || !cluster_may_use_gpu(&run->nodes, here, best))
        return NO_GPU;
    uses[best]++;
    return best;
}

void routes_add_gpus(const session *run, rdma_route *routes, int count)
{
    for (int side = 0; side < 2; side++) {
        int uses[NODE_MAX_GPUS] = {0};
        for (int i = 0; i < count; i++)
            routes[i].gpus[side] = nearest_gpu(run, routes[i].ports[side], uses);
    }
}
