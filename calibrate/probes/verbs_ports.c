#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dlinfo() */
#include "probes/verbs_ports.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "measure/topology/node_profile.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const uint32_t AMAZON_VENDOR_ID = 0x1d0f;

verbs_library verbs;
mlx5_library mlx5;

struct ibv_port_attr verbs_port_state(struct ibv_context *device, int port)
{
    struct ibv_port_attr state = {0};
    if (verbs.ibv_query_port(device, (uint8_t)port, (struct _compat_ibv_port_attr *)&state) != 0)
        return (struct ibv_port_attr){0};
    return state;
}

bool error_port_is_down(model_error *error, const found_port *port)
{
    return error_set(error, "the port %s is down; check %s", port->name,
                     port->facts.kind == PORT_KIND_INFINIBAND
                         ? "its cable and the subnet manager, with ibstat"
                         : "its cable and its interface, with `rdma link` and `ip link`");
}

/* ---- Discovery ---------------------------------------------------------------------------- */

static bool is_mlx5(struct ibv_context *device)
{
    return mlx5.mlx5dv_is_supported && mlx5.mlx5dv_is_supported(device->device);
}

/* How many ports the adapter can bond, whether or not it does; 0 if it does not say. */
static int max_bonded_ports(struct ibv_context *device)
{
    mlx5_capabilities found = {.comp_mask = MLX5_QUERY_LAG_PORTS};
    bool ok = is_mlx5(device) && mlx5.mlx5dv_query_device(device, &found) == 0 &&
              (found.comp_mask & MLX5_QUERY_LAG_PORTS);
    return ok ? found.num_lag_ports : 0;
}

/* The summed rate of the members that carry traffic, from the adapter or else from the port's
 * network interface; 0 if neither says. */
static double bond_bits_per_s(struct ibv_context *device, int port)
{
    uint64_t speed = 0;
    if (verbs.ibv_query_port_speed &&
        verbs.ibv_query_port_speed(device, (uint32_t)port, &speed) == 0)
        return 1e8 * (double)speed;
    sysfs_line interface =
        sysfs_text("%s/ports/%d/gid_attrs/ndevs/0", device->device->ibdev_path, port);
    return 1e6 * fmax(sysfs_number(sysfs_text("/sys/class/net/%s/speed", interface.text)), 0);
}

/* A bonded port shows the rate of one member. A standby member, or one that is down, does not
 * count. The ratio is rounded up, since the adapter caps the sum at the rate of its slot. */
static int bonded_ports(struct ibv_context *device, const port_facts *port)
{
    const double tolerance = 0.05;
    int max_ports = max_bonded_ports(device);
    bool is_named_bond = contains(port->device, "bond");
    if (port->kind != PORT_KIND_ETHERNET || (max_ports < 2 && !is_named_bond))
        return 1;
    double ratio = bond_bits_per_s(device, port->number) / port->rate_bits_per_s;
    if (ratio > tolerance && ratio <= NODE_MAX_BONDED_PORTS)
        return (int)ceil(ratio - tolerance);
    return is_named_bond && max_ports > 1 ? max_ports : 1;
}

/* With Data Direct, a ConnectX-8 reaches a GPU through a second PCIe function at the GPU's side. */
static void find_data_direct(struct ibv_context *device, found_port *port)
{
    char path[sizeof port->data_direct.path];
    if (!is_mlx5(device) || !mlx5.mlx5dv_get_data_direct_sysfs_path ||
        setting_up_to("NCCL_IB_DATA_DIRECT", 1, 1) == 0 ||
        mlx5.mlx5dv_get_data_direct_sysfs_path(device, path, sizeof path) != 0)
        return;
    port->data_direct = pci_location_at(path_in("/sys", path));
    if (port->data_direct.slot.lanes > 0)
        port->facts.slot = port->data_direct.slot;
}

bool port_has_data_direct_to(const found_port *port, const found_gpu *gpu)
{
    return pci_distance_between(&port->data_direct, &gpu->location) == PCI_SAME_SWITCH;
}

static found_port describe_port(struct ibv_context *device, uint32_t vendor, int number)
{
    struct ibv_port_attr state = verbs_port_state(device, number);
    const char *folder = device->device->ibdev_path;
    double gigabits_per_s = sysfs_number(sysfs_text("%s/ports/%d/rate", folder, number));
    port_kind kind =
        state.link_layer == IBV_LINK_LAYER_ETHERNET ? PORT_KIND_ETHERNET : PORT_KIND_INFINIBAND;
    found_port port = {
        .facts = {.number = number,
                  .is_down = state.state != IBV_PORT_ACTIVE,
                  .kind = vendor == AMAZON_VENDOR_ID ? PORT_KIND_EFA : kind,
                  .rate_bits_per_s = 1e9 * fmax(gigabits_per_s, 0),
                  .mtu_bytes = state.active_mtu >= IBV_MTU_256 ? 128 << state.active_mtu : 0},
        .location = pci_location_at(path_in(folder, "device")),
        .supports_rc = device->device->transport_type == IBV_TRANSPORT_IB,
        .device = device->device};
    snprintf(port.name, sizeof port.name, "%s:%d", device->device->name, number);
    port.facts.slot = port.location.slot;
    snprintf(port.facts.device, sizeof port.facts.device, "%s", device->device->name);
    port.facts.bond = bonded_ports(device, &port.facts);
    find_data_direct(device, &port);
    return port;
}

static void add_ports(machine *here, struct ibv_device *which, model_error *why_not)
{
    struct ibv_context *device = verbs.ibv_open_device(which);
    struct ibv_device_attr attributes = {0};
    if (!device || verbs.ibv_query_device(device, &attributes) != 0)
        error_set(why_not, "cannot open %s: %s; give the job or the container /dev/infiniband",
                  which->name, strerror(errno));
    for (int port = 1;
         device && port <= attributes.phys_port_cnt && here->port_count < NODE_MAX_PORTS; port++)
        here->ports[here->port_count++] = describe_port(device, attributes.vendor_id, port);
    if (device)
        verbs.ibv_close_device(device);
}

/* Identical nodes may name their devices differently, so ports are sorted by PCIe path first. */
static int by_location(const void *first, const void *second)
{
    const found_port *left = first;
    const found_port *right = second;
    int order = strcmp(left->location.path, right->location.path);
    return order != 0 ? order : strcmp(left->name, right->name);
}

/* The library's file name, after following symbolic links, shows its version. */
static void note_version(void *library)
{
    struct link_map *loaded = NULL;
    char path[PATH_MAX];
    if (dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 && realpath(loaded->l_name, path))
        json_put_text(record_field("versions"), "verbs", basename(path));
}

bool verbs_discover(session *run, model_error *why_not)
{
    void *library = library_load(
        "libibverbs.so.1", VERBS_FOLDER, &verbs,
        NAMES(VERBS_FUNCTIONS(HEADER_NAME) NEWER_VERBS_FUNCTIONS(OPTIONAL_NAME)), why_not);
    if (!library)
        return false;
    library_load("libmlx5.so.1", VERBS_FOLDER, &mlx5, NAMES(MLX5_FUNCTIONS(OPTIONAL_NAME)), NULL);
    note_version(library);
    machine *here = &run->here;
    error_set(why_not, "there is no RDMA device");
    static struct ibv_device **devices; /* never freed, since the ports point to them */
    devices = verbs.ibv_get_device_list(NULL);
    for (size_t i = 0; devices && devices[i]; i++)
        add_ports(here, devices[i], why_not);
    qsort(here->ports, (size_t)here->port_count, sizeof *here->ports, by_location);
    return here->port_count > 0;
}

/* ---- Choosing the rails ------------------------------------------------------------------- */

static bool is_named(const found_port *port, const char *name)
{
    return strcmp(name, port->facts.device) == 0 || strcmp(name, port->name) == 0;
}

/* Marks the active ports of one name from --rdma-devices. There must be one. */
static bool mark_named(const machine *here, const char *name, bool *is_chosen, model_error *error)
{
    const char *devices[NODE_MAX_PORTS];
    const found_port *found = NULL;
    bool has_active = false;
    for (int i = 0; i < here->port_count; i++) {
        devices[i] = here->ports[i].facts.device;
        if (!is_named(&here->ports[i], name))
            continue;
        found = &here->ports[i];
        is_chosen[i] = !found->facts.is_down;
        has_active |= is_chosen[i];
    }
    if (!found)
        return error_unknown_word(error, "RDMA device", name, devices, (size_t)here->port_count);
    return has_active || error_port_is_down(error, found);
}

static bool mark_listed(const machine *here, const char *list, bool *is_chosen, model_error *error)
{
    char *names = must_have(strdup(list));
    bool ok = list[strspn(list, ", ")] || error_set(error, "--rdma-devices names no device");
    for (char *name = strtok(names, ", "); ok && name; name = strtok(NULL, ", "))
        ok = mark_named(here, name, is_chosen, error);
    free(names);
    return ok;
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
    return run->node_count > 1 ? 1 : 2;
}

static bool explain_too_few(const session *run, model_error *why_not)
{
    const machine *here = &run->here;
    int open_ports = 0;
    for (int i = 0; i < here->port_count; i++)
        open_ports += run->options.rdma_devices || is_open_to_nccl(&here->ports[i].facts);
    if (open_ports < here->port_count && open_ports < min_rails(run))
        return error_set(why_not,
                         "NCCL_IB_HCA allows %d of the %d RDMA ports, which is too few; correct "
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
    return error_set(why_not, "on one node it needs two ports of the same kind; name two with "
                              "--rdma-devices, or start it on two nodes");
}

static bool list_own_rails(session *run, model_error *why_not)
{
    const machine *here = &run->here;
    bool is_chosen[NODE_MAX_PORTS] = {0};
    if (!run->options.rdma_devices)
        mark_fastest(here, is_chosen);
    else if (!mark_listed(here, run->options.rdma_devices, is_chosen, why_not))
        return false;
    for (int i = 0; i < here->port_count; i++)
        if (is_chosen[i] && here->ports[i].supports_rc)
            run->rails[run->rail_count++] = &here->ports[i];
    return run->rail_count >= min_rails(run) || explain_too_few(run, why_not);
}

/* Gives each rail the same number on all nodes. A node with a down or slow port has chosen fewer
 * rails, so it matches its ports by name to those of the node with the most rails. */
static void align_rails(session *run)
{
    team *world = run->world;
    int max_rails = (int)team_max(world, run->rail_count);
    int reference_rank = (int)team_max(world, run->rail_count == max_rails ? world->rank : 0);
    char names[NODE_MAX_PORTS][PORT_NAME_BYTES] = {""};
    for (int rail = 0; rail < run->rail_count; rail++)
        memcpy(names[rail], run->rails[rail]->name, sizeof *names);
    team_broadcast(world, names, (size_t)max_rails * sizeof *names, reference_rank);
    for (int rail = 0; run->rail_count < max_rails && rail < max_rails; rail++) {
        run->rails[rail] = NULL;
        for (int i = 0; i < run->here.port_count; i++)
            if (is_named(&run->here.ports[i], names[rail]))
                run->rails[rail] = &run->here.ports[i];
    }
    run->rail_count = max_rails;
}

bool rails_choose(session *run, model_error *why_not)
{
    bool has_own = !is_in_use(run) || list_own_rails(run, why_not);
    align_rails(run);
    /* With three nodes or more, a node whose ports are down is reported and left out later. */
    bool others_suffice = run->node_count > 2 && run->rail_count > 0 && !run->options.rdma_devices;
    return has_own || others_suffice;
}

/* GPUDirect through the CPU's root complex is often far slower than the port, so the GPU must share
 * the port's PCIe switch. The same NUMA node will do if the GPU reaches its CPU by C2C, as on
 * Grace, or where sysfs hides the switches. */
static pci_distance max_gpudirect_distance(const session *run, const found_port *port,
                                           const found_gpu *gpu)
{
    /* A GPU that this process cannot see may be the port's true neighbour. */
    bool sees_all = run->here.gpu_count >= local_size(run, GPU_RANKS);
    bool uses_c2c = gpu->has_c2c && setting_up_to("NCCL_NET_GDR_C2C", 1, 1);
    return uses_c2c || (sees_all && !pci_shows_bridges(&port->location)) ? PCI_SAME_NUMA_NODE
                                                                         : PCI_SAME_SWITCH;
}

int nearest_gpu(const session *run, const found_port *port, int uses[NODE_MAX_GPUS])
{
    const machine *here = &run->here;
    int best = ON_HOST;
    int best_cost = INT_MAX;
    for (int gpu = 0; gpu < here->gpu_count; gpu++) {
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
    if (best == ON_HOST || !may_use_gpu(run, best))
        return ON_HOST;
    uses[best]++;
    return best;
}
