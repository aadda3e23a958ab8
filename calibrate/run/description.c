#include "run/description.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "measure/topology/preset.h"

#include <glob.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- For run.json --------------------------------------------------------------------------- */

/* Completes "A differs from B in ...", with a remedy; NULL if the node matches the first node. */
static const char *describe_mismatch(const session *run, const cluster_node *node)
{
    const cluster_node *first = run->nodes;
    if (memcmp(node->rank_count, first->rank_count, sizeof node->rank_count) != 0)
        return "its number of ranks or GPUs; the fewest are used on every node";
    if (strcmp(node->gpu_model, first->gpu_model) != 0)
        return "its model of GPU; measure each kind of node on its own";
    if (run->runs[PROBE_NCCL] && node->settings_hash != first->settings_hash)
        return "its NCCL_* settings; pass them to every rank, as with `mpirun -x NAME`";
    return NULL;
}

static void record_nodes(const session *run)
{
    const char *mismatch = NULL; /* only the first is reported */
    for (const cluster_node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        json_t *row = record_add("nodes");
        json_put_text(row, "node", node->name);
        json_put_integer(row, "ranks", node->rank_count[ALL_RANKS]);
        json_put_integer(row, "active_ports", node->active_ports);
        json_object_set_new(row, "nvlink_domain",
                            run->knows_domains ? json_integer(node->domain) : json_null());
        json_object_set_new(row, "left_out", json_boolean(node->is_left_out));
        if (mismatch || node->is_left_out)
            continue;
        mismatch = describe_mismatch(run, node);
        if (mismatch)
            record_warning("%s differs from %s in %s", node->name, run->nodes->name, mismatch);
    }
}

static void put_location(json_t *row, const pci_location *location)
{
    json_put_text(row, "pcie", NULL);
    if (location->slot.lanes > 0)
        json_put_formatted(row, "pcie", "Gen%d x%d", location->slot.generation,
                           location->slot.lanes);
    json_object_set_new(row, "numa_node",
                        location->numa_node >= 0 ? json_integer(location->numa_node) : json_null());
}

static void add_gpu(json_t *rows, const found_gpu *gpu, int number)
{
    json_t *row = json_add_row(rows);
    json_put_integer(row, "gpu", number);
    json_put_text(row, "model", gpu->model);
    json_put_text(row, "bus_id", gpu->bus_id);
    json_put_integer(row, "memory_bytes", gpu->memory_bytes);
    json_put_integer(row, "peers", __builtin_popcountll(gpu->peers));
    put_location(row, &gpu->location);
}

static void add_port(json_t *rows, const found_port *port)
{
    static const char *const kinds[] = {[PORT_KIND_INFINIBAND] = "InfiniBand",
                                        [PORT_KIND_ETHERNET] = "Ethernet",
                                        [PORT_KIND_EFA] = "EFA"};
    json_t *row = json_add_row(rows);
    json_put_text(row, "device", port->facts.device);
    json_put_integer(row, "port", port->facts.number);
    json_put_text(row, "state", port->facts.is_down ? "down" : "active");
    json_put_text(row, "link_layer", kinds[port->facts.kind]);
    json_put_number(row, "rate_bytes_per_s",
                    port->facts.rate_bits_per_s > 0 ? port->facts.rate_bits_per_s / 8 : NAN);
    json_put_integer(row, "bond", port->facts.bond);
    json_put_integer(row, "mtu_bytes", port->facts.mtu_bytes);
    put_location(row, &port->location);
}

/* This rank's part of run.json, as text that the caller frees. */
static char *own_inventory(const session *run)
{
    json_t *gpus = json_array();
    json_t *ports = json_array();
    for (int i = 0; i < run->here.gpu_count; i++)
        add_gpu(gpus, &run->here.gpus[i], i);
    for (int i = 0; i < run->here.port_count; i++)
        add_port(ports, &run->here.ports[i]);
    json_t *part = json_pack("{sO sO so so}", "versions", record_field("versions"), "settings",
                             all_settings(), "gpus", gpus, "ports", ports);
    char *text = must_have(json_dumps(part, 0));
    json_decref(part);
    return text;
}

/* Lists every node, and the libraries, settings, GPUs and ports of the first in use. */
static void record_inventory(session *run)
{
    char *text = is_lead(run) ? own_inventory(run) : NULL;
    size_t bytes = (size_t)team_max(run->world, text ? (double)strlen(text) + 1 : 0);
    text = text ? text : allocate(bytes, 1);
    team_broadcast(run->world, text, bytes, lead_rank(run));
    if (run->is_root) {
        record_nodes(run);
        json_object_update_new(record_document(), json_loads(text, 0, NULL));
    }
    free(text);
}

static void print_pairs(const char *title, json_t *pairs)
{
    const char *name = NULL;
    json_t *value = NULL;
    const char *separator = title;
    json_object_foreach(pairs, name, value)
    {
        fputs(separator, stdout);
        print_plain(stdout, name);
        putchar('=');
        print_plain(stdout, json_string_value(value));
        separator = ", ";
    }
    if (separator != title)
        putchar('\n');
}

void description_print(const session *run)
{
    static const table_column gpu_columns[] = {
        {"gpu", "GPU", STYLE_NUMBER},         {"model", "model", STYLE_TEXT},
        {"bus_id", "PCI bus ID", STYLE_TEXT}, {"memory_bytes", "memory", STYLE_BYTES},
        {"pcie", "PCIe", STYLE_TEXT},         {"numa_node", "NUMA node", STYLE_NUMBER},
        {"peers", "peer GPUs", STYLE_NUMBER}};
    static const table_column port_columns[] = {
        {"device", "device", STYLE_TEXT},         {"port", "port", STYLE_NUMBER},
        {"state", "state", STYLE_TEXT},           {"link_layer", "link layer", STYLE_TEXT},
        {"rate_bytes_per_s", "rate", STYLE_RATE}, {"bond", "bonded ports", STYLE_NUMBER},
        {"mtu_bytes", "MTU", STYLE_BYTES},        {"pcie", "PCIe", STYLE_TEXT},
        {"numa_node", "NUMA node", STYLE_NUMBER}};
    json_t *gpus = record_field("gpus");
    json_t *ports = record_field("ports");
    printf("%s on %s. Rank %d sees %s and %s.\n", count_text(run->world_size, "rank").text,
           count_text(run->node_count, "node").text, lead_rank(run),
           count_text((double)json_array_size(gpus), "GPU").text,
           count_text((double)json_array_size(ports), "RDMA port").text);
    print_pairs("Versions: ", record_field("versions"));
    print_pairs("Settings: ", record_field("settings"));
    print_section("GPUs", gpu_columns, COUNT_OF(gpu_columns), json_incref(gpus));
    print_section("RDMA ports", port_columns, COUNT_OF(port_columns), json_incref(ports));
}

/* ---- For the base system -------------------------------------------------------------------- */

/* Then the preset knows its NVLinks. One that the database lacks may say so in its name. */
static bool is_on_a_board(const char *device_name)
{
    const char *accelerator = accelerator_of_device(device_name);
    return accelerator ? accelerator_is_on_a_board(accelerator) : contains(device_name, "SXM");
}

/* The CUDA Runtime does not report NVLinks, so they are read from nvidia-smi. */
static bool ask_nvidia_smi(node_facts *node)
{
    FILE *answer = popen("nvidia-smi topo -m 2>/dev/null", "r");
    if (!answer)
        return false;
    char *path = (char *)lasting_text("/dev/fd/%d", fileno(answer));
    name_list sources = {0};
    bool ok = topology_read(&path, 1, node, &sources, &(model_error){0});
    name_list_clear(&sources);
    pclose(answer);
    return ok;
}

/* The number of GPUs, GPU 0 included, that are within `distance` of GPU 0 on PCIe. */
static int count_gpus_within(const machine *here, pci_distance distance)
{
    int count = 1;
    for (int i = 1; i < here->gpu_count; i++)
        count += pci_distance_between(&here->gpus->location, &here->gpus[i].location) <= distance;
    return count;
}

static gpu_facts gpus_on_pcie(const machine *here, int count)
{
    return (gpu_facts){count, .shows_links = true,
                       .per_pcie_switch = count_gpus_within(here, PCI_SAME_SWITCH),
                       .per_numa_node = count_gpus_within(here, PCI_SAME_NUMA_NODE)};
}

/* False if KFD hides the GPUs. */
static bool copy_xgmi_links(gpu_facts *gpus, const machine *here)
{
    *gpus = gpus_on_pcie(here, here->gpu_count);
    gpus->links_are_direct = true;
    for (int i = 0; i < here->gpu_count; i++) {
        memcpy(gpus->links[i], here->gpus[i].xgmi_links, sizeof gpus->links[i]);
        gpus->shows_links &= here->gpus[i].amd_target[0] != '\0';
    }
    return gpus->shows_links;
}

static void describe_gpus(description *self, const session *run)
{
    const machine *here = &run->here;
    gpu_facts *gpus = &self->node.gpus;
    int count = (int)fmax(here->gpu_count, local_size(run, GPU_RANKS));
    bool shows_links =
        here->has_amd_gpus ? copy_xgmi_links(gpus, here) : ask_nvidia_smi(&self->node);
    self->knows_gpu_links = shows_links && gpus->count >= count;
    if (!self->knows_gpu_links)
        *gpus = is_on_a_board(here->gpus->model) ? (gpu_facts){0} : gpus_on_pcie(here, count);
    gpus->shows_links &= gpus->count > 1; /* a single GPU says nothing about its board */
    gpus->is_nvidia = !here->has_amd_gpus;
    gpus->is_amd = here->has_amd_gpus;
    memcpy(gpus->amd_target, here->gpus->amd_target, sizeof gpus->amd_target);
    gpus->lacks_gpudirect = here->gpus->lacks_gpudirect;
    gpus->compute_capability = here->gpus->compute_capability;
    gpus->slot = here->gpus->location.slot;
    gpus->shows_peer_access = here->gpu_count > 1;
    for (int i = 0; i < here->gpu_count; i++)
        gpus->has_peer_access |= here->gpus[i].peers != 0;
}

/* The speed of the fastest physical network interface; 0 if none states one. */
static double fastest_interface_bits_per_s(void)
{
    glob_t devices = {0};
    double fastest = 0;
    glob("/sys/class/net/*/device", 0, NULL, &devices);
    for (size_t i = 0; i < devices.gl_pathc; i++) {
        const char *interface = dirname(devices.gl_pathv[i]);
        fastest = fmax(fastest, 1e6 * sysfs_number(sysfs_text("%s/speed", interface)));
    }
    globfree(&devices);
    return fastest;
}

static void describe_node(description *self, const session *run)
{
    self->has_gpus = run->here.gpu_count > 0 &&
                     (run->runs[PROBE_CUDA] || run->runs[PROBE_NCCL] || run->runs[PROBE_VERBS]);
    if (self->has_gpus)
        describe_gpus(self, run);
    self->gpus_in_use = (int)fmax(run->here.gpu_count, min_ranks_per_node(run, GPU_RANKS));
    int largest_domain = run->nodes->domain_size;
    bool shows_edge = largest_domain < nodes_in_use(run) || !run->has_joined_fabric;
    if (run->knows_domains)
        self->facts.domain = (domain_facts){largest_domain, shows_edge};
    for (int i = 0; i < run->here.port_count; i++) {
        /* NCCL_IB_HCA steers NCCL's own verbs transport, but not MPI or the plugin for EFA. */
        const port_facts *port = &run->here.ports[i].facts;
        if (!self->has_gpus || port->kind == PORT_KIND_EFA || is_open_to_nccl(port))
            self->node.ports[self->node.port_count++] = *port;
    }
    self->hides_all_ports = run->here.port_count > 0 && self->node.port_count == 0;
    /* On a single host, the system should allow a rank for each processor. */
    bool is_alone = run->node_count == 1;
    double ranks = fmax(min_ranks_per_node(run, ALL_RANKS), 2);
    self->node.host_ranks = (int)fmax(ranks, is_alone ? (double)sysconf(_SC_NPROCESSORS_ONLN) : 0);
    self->node.sockets_bits_per_s = is_alone ? 0 : fastest_interface_bits_per_s();
}

static void warn_of_assumptions(const description *self)
{
    int used = self->gpus_in_use;
    if (!self->knows_gpu_links && used > 1)
        record_warning(
            "%s does not show the node's GPUs, so their links are assumed; read the note "
            "in " BASE_FILE ", or name a system with --base",
            self->node.gpus.is_nvidia ? "`nvidia-smi topo -m`" : "/sys/class/kfd");
    if (self->node.gpus.count > used)
        record_warning("only %d of the node's %d GPUs are visible, and are taken to be its first",
                       used, self->node.gpus.count);
    if (!accelerator_of_device(self->facts.device_name))
        record_warning("the database has no %s, so compute times are those of the nearest preset",
                       self->facts.device_name);
    if (self->hides_all_ports)
        record_warning("NCCL_IB_HCA allows none of the node's RDMA ports, so NCCL may use TCP "
                       "sockets, which " BASE_FILE " does not describe");
}

description describe_hardware(session *run)
{
    watchdog_stage(STAGE_SETTING_UP, "describing the machine");
    record_inventory(run);
    /* The lead rank's settings stand for all, since rank 0 may be on a node that is left out. */
    team_broadcast(run->world, &run->choices, sizeof run->choices, lead_rank(run));
    if (run->runs[PROBE_NCCL])
        choices_as_settings(&run->choices, &run->library_settings);
    description self = {0};
    if (is_lead(run))
        describe_node(&self, run);
    team_sleeping_barrier(run->world);
    team_broadcast(run->world, &self, sizeof self, lead_rank(run));
    double memory_bytes = (double)MODEL_MAX_BYTES;
    for (int i = 0; i < run->here.gpu_count; i++)
        memory_bytes = fmin(memory_bytes, (double)run->here.gpus[i].memory_bytes);
    self.facts.memory_bytes = (int64_t)min_in_use(run, memory_bytes);
    self.facts.device_name = run->nodes->gpu_model;
    self.facts.settings = &run->library_settings;
    if (self.has_gpus && !run->options.base)
        warn_of_assumptions(&self);
    return self;
}

bool description_write(FILE *out, void *found, model_error *error)
{
    const description *self = found;
    node_facts node = self->node;
    node.gpus.accelerator = accelerator_of_device(self->facts.device_name);
    if (self->has_gpus)
        node.host_ranks = 0;
    else
        node.gpus = (gpu_facts){0};
    name_list sources = {0};
    name_list_position(&sources, RECORD_FILE);
    bool ok = system_file_write(
        out, &(system_request){&node, NULL, &sources, true, self->has_gpus ? &self->facts : NULL},
        error);
    name_list_clear(&sources);
    return ok || error_append(error, "; name a system with --base");
}
