#include "measure/topology/node_facts.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <string.h>

#define MIN_PORT_BITS_PER_S 1e6
#define MAX_PORT_BITS_PER_S 1e14

/* Takes the new value only if none is known yet. */
#define FILL_IF_UNKNOWN(known, shown) ((known) = (known) != 0 ? (known) : (shown))

static const char one_node_only[] = "pass the output of one node";

/* Tools number the GPUs differently, so two tools' links are compared only by their total. */
static int total_links(const gpu_facts *gpus)
{
    int total = 0;
    for (int from = 0; from < gpus->count; from++)
        for (int to = 0; to < gpus->count; to++)
            total += gpus->links[from][to];
    return total;
}

static bool has_symmetric_links(const gpu_facts *gpus)
{
    for (int from = 0; from < gpus->count; from++)
        for (int to = 0; to < from; to++)
            if (gpus->links[from][to] != gpus->links[to][from])
                return false;
    return true;
}

static void fill_in_gpus(gpu_facts *known, const gpu_facts *shown)
{
    if (known->count == shown->count) {
        if (!known->shows_links)
            memcpy(known->links, shown->links, sizeof known->links);
        known->shows_links |= shown->shows_links;
        known->links_are_direct |= shown->links_are_direct;
        known->may_be_partial &= shown->may_be_partial;
        FILL_IF_UNKNOWN(known->per_pcie_switch, shown->per_pcie_switch);
        FILL_IF_UNKNOWN(known->per_numa_node, shown->per_numa_node);
        FILL_IF_UNKNOWN(known->nearby_nics, shown->nearby_nics);
    }
    FILL_IF_UNKNOWN(known->slot.generation, shown->slot.generation);
    FILL_IF_UNKNOWN(known->slot.lanes, shown->slot.lanes);
    known->is_nvidia |= shown->is_nvidia;
    known->is_amd |= shown->is_amd;
    FILL_IF_UNKNOWN(known->compute_capability, shown->compute_capability);
    if (known->amd_target[0] == '\0')
        memcpy(known->amd_target, shown->amd_target, sizeof known->amd_target);
}

void survey_add_gpus(node_survey *survey, long line, const gpu_facts *gpus)
{
    gpu_facts *known = &survey->node->gpus;
    survey->found_any = true;
    if (!has_symmetric_links(gpus))
        input_fail(survey->input, line, "the links between these GPUs are not symmetric");
    else if (known->count == gpus->count && known->shows_links && gpus->shows_links &&
             total_links(known) != total_links(gpus))
        input_fail(survey->input, line, "these GPUs' links differ from those shown before; %s",
                   one_node_only);
    else if (known->count > 0 && known->count != gpus->count)
        input_warn(survey->input, line, "%d GPUs here and %d before; took the larger number",
                   gpus->count, known->count);
    gpu_facts other = gpus->count > known->count ? *known : *gpus;
    if (gpus->count > known->count)
        *known = *gpus;
    fill_in_gpus(known, &other);
}

/* ibstat rounds the rate down to whole Gb/s. */
static bool ports_differ(const port_facts *known, const port_facts *shown)
{
    bool both_rated = known->rate_bits_per_s > 0 && shown->rate_bits_per_s > 0;
    return known->is_down != shown->is_down ||
           (both_rated && fabs(known->rate_bits_per_s - shown->rate_bits_per_s) >= 1e9);
}

static port_facts *find_port(node_facts *node, const port_facts *port)
{
    for (int i = 0; i < node->port_count; i++)
        if (strcmp(node->ports[i].device, port->device) == 0 &&
            node->ports[i].number == port->number)
            return &node->ports[i];
    return NULL;
}

void survey_add_port(node_survey *survey, long line, const port_facts *port)
{
    node_facts *node = survey->node;
    port_facts *known = find_port(node, port);
    survey->found_any = true;
    double rate = port->rate_bits_per_s;
    if (rate != 0 && (rate < MIN_PORT_BITS_PER_S || rate > MAX_PORT_BITS_PER_S)) {
        input_fail(survey->input, line, "a port's rate of %g Gb/s is not from 0.001 to 100000",
                   rate / 1e9);
    } else if (known == NULL && node->port_count == NODE_MAX_PORTS) {
        input_fail(survey->input, line, "more than %d ports; %s", NODE_MAX_PORTS, one_node_only);
    } else if (known == NULL) {
        node->ports[node->port_count++] = *port;
    } else if (ports_differ(known, port)) {
        input_fail(survey->input, line, "port %d of %s had another state or rate before; %s",
                   port->number, port->device, one_node_only);
    } else {
        FILL_IF_UNKNOWN(known->kind, port->kind);
        FILL_IF_UNKNOWN(known->rate_bits_per_s, port->rate_bits_per_s);
        FILL_IF_UNKNOWN(known->mtu_bytes, port->mtu_bytes);
        FILL_IF_UNKNOWN(known->slot.generation, port->slot.generation);
        FILL_IF_UNKNOWN(known->slot.lanes, port->slot.lanes);
    }
}

/* The parsers, each defined in its tool's file. Their `target` is a node_survey. */
extern const text_format nvidia_smi_format, rocm_smi_format, nccl_xml_format, port_listing_format;

static const text_format *const formats[] = {&nvidia_smi_format, &rocm_smi_format, &nccl_xml_format,
                                             &port_listing_format};

bool topology_survey(input_file *input, node_facts *node)
{
    return formats_read(input, formats, COUNT_OF(formats), &(node_survey){input, .node = node});
}

bool topology_is_in(const input_file *input)
{
    input_file copy = *input;
    return topology_survey(&copy, &(node_facts){0});
}

static void survey_file(input_file *input, void *context)
{
    node_survey *survey = context;
    survey->input = input;
    survey->found_any = false;
    formats_read(input, formats, COUNT_OF(formats), survey);
    if (survey->found_any)
        name_list_position(survey->sources, input->name);
    else
        input_reject(input, "unknown format: no output of nvidia-smi topo -m (with its header), "
                            "rocm-smi --showtopo, ibstat or ibv_devinfo, and no NCCL topology XML");
}

bool topology_read(char *const *paths, size_t count, node_facts *node, name_list *sources,
                   model_error *error)
{
    if (count == 0)
        return error_set(error, "name a file, a folder of them, or - for standard input");
    return inputs_visit(paths, count, survey_file, &(node_survey){.node = node, .sources = sources},
                        error) &&
           (sources->count > 0 || error_set(error, "no file holds a topology"));
}
