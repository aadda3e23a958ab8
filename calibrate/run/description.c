#include "run/description.h"

#include "measure/text/line_words.h"
#include "measure/topology/preset.h"

#include <glob.h>
#include <libgen.h>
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
