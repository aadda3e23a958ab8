#include "run/description.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "measure/topology/preset.h"
#include "measure/topology/topology.h"
#include "run/domains.h"
#include "run/settings.h"

#include <glob.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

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
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(answer));
    name_list sources = {0};
    model_error ignored;
    bool ok = topology_read((char *[]){path}, 1, node, &sources, &ignored);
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

/* False if KFD hides the GPUs, or this rank sees too few of them to know their links. */
static bool copy_xgmi_links(gpu_facts *gpus, const machine *here, int count)
{
    gpus->count = here->gpu_count;
    gpus->shows_links = gpus->links_are_direct = true;
    gpus->per_pcie_switch = count_gpus_within(here, PCI_SAME_SWITCH);
    gpus->per_numa_node = count_gpus_within(here, PCI_SAME_NUMA_NODE);
    for (int i = 0; i < here->gpu_count; i++) {
        memcpy(gpus->links[i], here->gpus[i].xgmi_links, sizeof gpus->links[i]);
        gpus->shows_links &= here->gpus[i].amd_target[0] != '\0';
    }
    return gpus->shows_links && gpus->count >= count;
}

static void describe_gpus(description *self, const session *run)
{
    const machine *here = &run->here;
    gpu_facts *gpus = &self->node.gpus;
    int count = (int)fmax(here->gpu_count, cluster_local_size(&run->nodes, GPU_RANKS));
    bool is_amd = here->vendor->is_amd;
    memcpy(self->gpu_model, here->gpus->model, sizeof self->gpu_model);
    self->knows_gpu_links = is_amd ? copy_xgmi_links(gpus, here, count)
                                   : ask_nvidia_smi(&self->node) && gpus->count >= count;
    if (!self->knows_gpu_links && is_on_a_board(self->gpu_model))
        *gpus = (gpu_facts){0};
    else if (!self->knows_gpu_links)
        *gpus = (gpu_facts){count, .shows_links = true,
                            .per_pcie_switch = count_gpus_within(here, PCI_SAME_SWITCH),
                            .per_numa_node = count_gpus_within(here, PCI_SAME_NUMA_NODE)};
    gpus->shows_links &= gpus->count > 1; /* a single GPU says nothing about its board */
    gpus->is_nvidia = !is_amd;
    gpus->is_amd = is_amd;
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
        *strrchr(devices.gl_pathv[i], '/') = '\0';
        fastest = fmax(fastest, 1e6 * sysfs_number(devices.gl_pathv[i], "speed"));
    }
    globfree(&devices);
    return fastest;
}

/* NCCL_IB_HCA steers NCCL's own verbs transport, but not MPI or the plugin for EFA. */
static bool is_port_in_use(const description *self, const port_facts *port)
{
    return !self->has_gpus || port->kind == PORT_KIND_EFA ||
           nccl_hca_allows(setting_text("NCCL_IB_HCA"), port->device, port->number);
}

static domain_facts describe_domains(const session *run)
{
    const cluster *nodes = &run->nodes;
    int largest = cluster_domain_size(nodes, cluster_node_at(nodes, 0)->domain);
    bool shows_edge = largest < cluster_size(nodes) || !domain_may_span_nodes(run);
    return nodes->knows_domains ? (domain_facts){largest, shows_edge} : (domain_facts){0};
}

static void describe_node(description *self, const session *run)
{
    const machine *here = &run->here;
    self->has_gpus = here->gpu_count > 0 &&
                     (run->runs[PROBE_CUDA] || run->runs[PROBE_NCCL] || run->runs[PROBE_VERBS]);
    if (self->has_gpus)
        describe_gpus(self, run);
    self->gpus_in_use = (int)fmax(here->gpu_count, cluster_min_ranks(&run->nodes, GPU_RANKS));
    self->facts.domain = describe_domains(run);
    for (int i = 0; i < here->port_count; i++)
        if (is_port_in_use(self, &here->ports[i].facts))
            self->node.ports[self->node.port_count++] = here->ports[i].facts;
    self->hides_all_ports = here->port_count > 0 && self->node.port_count == 0;
    /* On a single host, the system should allow a rank for each processor. */
    bool is_alone = run->nodes.node_count == 1;
    double ranks = fmax(cluster_min_ranks(&run->nodes, ALL_RANKS), 2);
    self->host_ranks = (int)fmax(ranks, is_alone ? (double)sysconf(_SC_NPROCESSORS_ONLN) : 0);
    self->node.sockets_bits_per_s = is_alone ? 0 : fastest_interface_bits_per_s();
}

static void warn_of_assumptions(const description *self, const session *run)
{
    int used = self->gpus_in_use;
    if (!self->knows_gpu_links && used > 1)
        record_warning(run->results,
                       "%s does not show the node's GPUs, so their links are "
                       "assumed; read the note in " BASE_FILE ", or name a system with --base",
                       self->node.gpus.is_nvidia ? "`nvidia-smi topo -m`" : "/sys/class/kfd");
    if (self->node.gpus.count > used)
        record_warning(run->results,
                       "only %d of the node's %d GPUs are visible, and are taken to be its first",
                       used, self->node.gpus.count);
    if (!accelerator_of_device(self->gpu_model))
        record_warning(run->results,
                       "the database has no %s, so the system keeps its preset's compute figures",
                       self->gpu_model);
    if (self->hides_all_ports)
        record_warning(run->results, "NCCL_IB_HCA leaves none of the node's RDMA ports, so NCCL "
                                     "may use sockets, which the base does not describe");
}

/* The least memory of any GPU on the nodes in use. */
static int64_t min_memory_bytes(const session *run)
{
    double min_bytes = (double)MODEL_MAX_BYTES;
    for (int i = 0; cluster_own_position(&run->nodes) >= 0 && i < run->here.gpu_count; i++)
        min_bytes = fmin(min_bytes, (double)run->here.gpus[i].memory_bytes);
    return (int64_t)-team_max(run->world, -min_bytes);
}

description *description_make(session *run)
{
    int describer = cluster_node_at(&run->nodes, 0)->first_rank;
    description *self = allocate(1, sizeof *self);
    if (run->world->rank == describer)
        describe_node(self, run);
    team_sleeping_barrier(run->world);
    team_broadcast(run->world, self, sizeof *self, describer);
    self->facts.device_name = self->gpu_model;
    self->facts.memory_bytes = min_memory_bytes(run);
    self->facts.settings = &run->library_settings;
    if (self->has_gpus && !run->options->base)
        warn_of_assumptions(self, run);
    return self;
}

bool description_write(FILE *out, void *found, model_error *error)
{
    const description *self = found;
    node_facts node = self->node;
    node.gpus.accelerator = accelerator_of_device(self->gpu_model);
    if (!self->has_gpus) {
        node.gpus = (gpu_facts){0};
        node.host_ranks = self->host_ranks;
    }
    name_list sources = {0};
    name_list_position(&sources, RECORD_FILE);
    bool ok = system_file_write(
        out, &(system_request){&node, NULL, &sources, true, self->has_gpus ? &self->facts : NULL},
        error);
    name_list_clear(&sources);
    return ok;
}
