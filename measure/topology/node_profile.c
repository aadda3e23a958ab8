#include "measure/topology/node_profile.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <sys/param.h>

/* A bit for the GPU and for each that it is linked to. */
static uint64_t neighbourhood(const gpu_facts *gpus, int gpu)
{
    uint64_t members = UINT64_C(1) << gpu;
    for (int peer = 0; peer < gpus->count; peer++)
        members |= gpus->links[gpu][peer] > 0 ? UINT64_C(1) << peer : 0;
    return members;
}

static bool is_connected(const gpu_facts *gpus)
{
    uint64_t reached = 1;
    for (uint64_t before = 0; reached != before;) {
        before = reached;
        for (int gpu = 0; gpu < gpus->count; gpu++)
            reached |= (before >> gpu & 1) != 0 ? neighbourhood(gpus, gpu) : 0;
    }
    return __builtin_popcountll(reached) == gpus->count;
}

static bool is_equal_islands(const node_profile *profile)
{
    const gpu_facts *gpus = profile->gpus;
    for (int gpu = 0; gpu < gpus->count; gpu++) {
        uint64_t island = neighbourhood(gpus, gpu);
        if (__builtin_popcountll(island) != profile->island_gpus)
            return false;
        for (int peer = 0; peer < gpus->count; peer++)
            if (gpus->links[gpu][peer] > 0 && (gpus->links[gpu][peer] != profile->pair_links ||
                                               neighbourhood(gpus, peer) != island))
                return false;
    }
    return true;
}

static void count_links(node_profile *profile)
{
    const gpu_facts *gpus = profile->gpus;
    for (int gpu = 0; gpu < gpus->count; gpu++) {
        int sum = 0;
        for (int peer = 0; peer < gpus->count; peer++) {
            sum += gpus->links[gpu][peer];
            profile->pair_links = MAX(profile->pair_links, gpus->links[gpu][peer]);
        }
        profile->summed_links = MAX(profile->summed_links, sum);
    }
    profile->island_gpus = __builtin_popcountll(neighbourhood(gpus, 0));
}

static wiring wiring_of(const node_profile *profile)
{
    const gpu_facts *gpus = profile->gpus;
    if (!gpus->shows_links)
        return WIRING_NOT_SHOWN;
    if (profile->pair_links == 0)
        return WIRING_PCIE;
    /* Two NVIDIA GPUs on their own are likelier a bridged pair than part of a larger board. */
    if (gpus->count == 2 && gpus->is_nvidia && profile->pair_links <= LINKS_IN_FULL_BRIDGE)
        return WIRING_ISLANDS;
    if (is_equal_islands(profile))
        return profile->island_gpus == gpus->count ? WIRING_ALL_PAIRS : WIRING_ISLANDS;
    return is_connected(gpus) ? WIRING_GRAPH : WIRING_PARTIAL;
}

static const char *library_of(const gpu_facts *gpus)
{
    static const struct {
        int first_compute_capability;
        const char *library;
    } generations[] = {{100, "nccl-blackwell"},
                       {90, "nccl-hopper"},
                       {80, "nccl-ampere"},
                       {70, "nccl-volta"},
                       {1, "nccl-pascal"}};
    if (gpus->amd_target[0] != '\0')
        return starts_with(gpus->amd_target, "gfx95") ? "rccl-cdna4" : "rccl";
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        if (gpus->compute_capability >= generations[i].first_compute_capability)
            return generations[i].library;
    return NULL;
}

bool ports_are_alike(const port_facts *first, const port_facts *second)
{
    return first->kind == second->kind && first->rate_bits_per_s == second->rate_bits_per_s &&
           first->bond == second->bond;
}

/* The ports' total rate. The +1 ranks unknown rates by count, and InfiniBand wins a tie. */
static double total_rate_score(const port_facts *port, int count)
{
    return count * (MAX(port->bond, 1) * port->rate_bits_per_s + 1) +
           (port->kind == PORT_KIND_INFINIBAND ? 0.5 : 0);
}

/* A hand-written XML file has unnamed ports. They are ignored if another tool named any, since they
 * would count twice. */
static network_profile network_of(const node_facts *node)
{
    network_profile network = {.is_connectx = node->has_connectx};
    const port_facts *end = node->ports + node->port_count;
    bool has_names = false;
    for (const port_facts *port = node->ports; port < end; port++)
        has_names |= port->device[0] != '\0';
    const port_facts *active[NODE_MAX_PORTS];
    int active_count = 0;
    for (const port_facts *port = node->ports; port < end; port++) {
        bool counts = port->device[0] != '\0' || !has_names;
        network.ports_down += counts && port->is_down;
        if (counts && !port->is_down)
            active[active_count++] = port;
    }
    for (int i = 0; i < active_count; i++) {
        int alike = 0;
        for (int j = 0; j < active_count; j++)
            alike += ports_are_alike(active[i], active[j]);
        if (total_rate_score(active[i], alike) > total_rate_score(&network.port, network.nics)) {
            network.nics = alike;
            network.port = *active[i];
        }
    }
    network.other_ports = active_count - network.nics;
    for (const port_facts *port = node->ports; port < end; port++)
        if (network.port.slot.generation == 0 && port->kind == network.port.kind)
            network.port.slot = port->slot;
    if (network.nics == 0)
        network.nics = node->gpus.nearby_nics;
    return network;
}

node_profile node_profile_of(const node_facts *node)
{
    node_profile profile = {
        .gpus = &node->gpus, .library = library_of(&node->gpus), .network = network_of(node)};
    if (profile.library != NULL)
        profile.generation = stock_text_of(MODEL_PART_LIBRARY, profile.library, "generation");
    count_links(&profile);
    profile.wiring = wiring_of(&profile);
    return profile;
}

/* Nodes have spare and storage ports too, but their fastest come in powers of two. */
bool node_has_odd_port(const node_facts *node, model_error *flaw)
{
    network_profile network = network_of(node);
    const port_facts *usual = &network.port;
    for (const port_facts *port = node->ports; port < node->ports + node->port_count; port++) {
        if (powerof2(network.nics) || port->kind != usual->kind ||
            (!port->is_down && port->rate_bits_per_s >= usual->rate_bits_per_s))
            continue;
        if (port->is_down)
            error_set(flaw, "%s is down", port->device);
        else
            error_set(flaw, "%s runs at %g Gb/s", port->device, port->rate_bits_per_s / 1e9);
        error_append(flaw, ", and %d other ports run at %g Gb/s", network.nics,
                     usual->rate_bits_per_s / 1e9);
        return true;
    }
    return false;
}

bool node_lacks_links(const node_facts *node, model_error *flaw)
{
    node_profile profile = {.gpus = &node->gpus};
    count_links(&profile);
    if (node->gpus.shows_links && node->gpus.count > 1 && profile.pair_links == 0)
        return !error_set(flaw, "only PCIe joins the GPUs, with no NVLink or xGMI");
    for (int gpu = 0; gpu < node->gpus.count; gpu++) {
        int links = 0;
        for (int peer = 0; peer < node->gpus.count; peer++)
            links = MAX(links, node->gpus.links[gpu][peer]);
        if (links < profile.pair_links)
            return !error_set(flaw, "GPU %d has %d links to a peer, where others have %d", gpu,
                              links, profile.pair_links);
    }
    return false;
}
