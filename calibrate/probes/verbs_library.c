#include "probes/verbs_library.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "run/settings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    AMAZON_VENDOR_ID = 0x1d0f
};

verbs_library verbs;

struct ibv_context *verbs_open_device(const char *name)
{
    struct ibv_device **devices = verbs.ibv_get_device_list(NULL);
    struct ibv_context *opened = NULL;
    int cause = ENODEV;
    for (size_t i = 0; devices && devices[i]; i++) {
        if (strcmp(devices[i]->name, name) == 0) {
            opened = verbs.ibv_open_device(devices[i]);
            cause = errno;
        }
    }
    if (devices)
        verbs.ibv_free_device_list(devices);
    errno = cause;
    return opened;
}

struct ibv_port_attr verbs_port_state(struct ibv_context *device, int port)
{
    struct ibv_port_attr state = {0};
    if (verbs.ibv_query_port(device, (uint8_t)port, (struct _compat_ibv_port_attr *)&state) != 0)
        return (struct ibv_port_attr){0};
    return state;
}

int nccl_setting(const char *name, int max, int otherwise)
{
    long long value = setting_number(name);
    return value >= 0 && value <= max ? (int)value : otherwise;
}

port_name name_of_port(const found_port *port)
{
    port_name name;
    snprintf(name.text, sizeof name.text, "%s:%d", port->facts.device, port->facts.number);
    return name;
}

bool error_port_is_down(model_error *error, const found_port *port)
{
    return error_set(error, "the port %s is down; check %s", name_of_port(port).text,
                     port->facts.kind == PORT_KIND_INFINIBAND
                         ? "its cable and the subnet manager, with ibstat"
                         : "its cable and its interface, with `rdma link` and `ip link`");
}

static bool is_mlx5(struct ibv_context *device)
{
    return verbs.mlx5dv_is_supported && verbs.mlx5dv_is_supported(device->device);
}

/* How many ports the adapter can bond, whether or not it does; 0 if it does not say. */
static int max_bonded_ports(struct ibv_context *device)
{
    mlx5_capabilities found = {.comp_mask = MLX5_QUERY_LAG_PORTS};
    bool ok = is_mlx5(device) && verbs.mlx5dv_query_device(device, &found) == 0 &&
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
    char file[48];
    snprintf(file, sizeof file, "ports/%d/gid_attrs/ndevs/0", port);
    sysfs_line interface = sysfs_text(device->device->ibdev_path, file);
    return 1e6 * fmax(sysfs_number(path_in("/sys/class/net", interface.text).text, "speed"), 0);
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
    if (!is_mlx5(device) || !verbs.mlx5dv_get_data_direct_sysfs_path ||
        nccl_setting("NCCL_IB_DATA_DIRECT", 1, 1) == 0 ||
        verbs.mlx5dv_get_data_direct_sysfs_path(device, path, sizeof path) != 0)
        return;
    port->data_direct = pci_location_at(path_in("/sys", path).text);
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
    char rate_file[32];
    snprintf(rate_file, sizeof rate_file, "ports/%d/rate", number);
    found_port port = {
        .facts = {.number = number,
                  .is_down = state.state != IBV_PORT_ACTIVE,
                  .kind = vendor == AMAZON_VENDOR_ID                    ? PORT_KIND_EFA
                          : state.link_layer == IBV_LINK_LAYER_ETHERNET ? PORT_KIND_ETHERNET
                                                                        : PORT_KIND_INFINIBAND,
                  .rate_bits_per_s = 1e9 * fmax(sysfs_number(folder, rate_file), 0),
                  .mtu_bytes = state.active_mtu >= IBV_MTU_256 ? 128 << state.active_mtu : 0},
        .location = pci_location_at(path_in(folder, "device").text),
        .supports_rc = device->device->transport_type == IBV_TRANSPORT_IB};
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
    return order != 0 ? order : strcmp(name_of_port(left).text, name_of_port(right).text);
}

static void find_optional_functions(void *verbs_handle)
{
#define OPTIONAL_ENTRY(result, name, parameters) {#name, &verbs.name},
    const library_function of_verbs[] = {NEWER_VERBS_FUNCTIONS(OPTIONAL_ENTRY)};
    const library_function of_mlx5[] = {MLX5_FUNCTIONS(OPTIONAL_ENTRY)};
    model_error ignored;
    library_find_optional(verbs_handle, of_verbs, COUNT_OF(of_verbs));
    library_find_optional(library_load("libmlx5.so.1", VERBS_FOLDER, NULL, 0, &ignored), of_mlx5,
                          COUNT_OF(of_mlx5));
}

bool verbs_discover(session *run, model_error *why_not)
{
#define ENTRY(name) {TEXT_OF(name), &verbs.name},
    const library_function functions[] = {VERBS_FUNCTIONS(ENTRY)};
    void *library =
        library_load("libibverbs.so.1", VERBS_FOLDER, functions, COUNT_OF(functions), why_not);
    if (!library)
        return false;
    find_optional_functions(library);
    machine *here = &run->here;
    error_set(why_not, "there is no RDMA device");
    struct ibv_device **devices = verbs.ibv_get_device_list(NULL);
    for (size_t i = 0; devices && devices[i]; i++)
        add_ports(here, devices[i], why_not);
    if (devices)
        verbs.ibv_free_device_list(devices);
    qsort(here->ports, (size_t)here->port_count, sizeof *here->ports, by_location);
    json_put_text(run->versions, "verbs", library_file_name(library).text);
    return here->port_count > 0;
}
