#include "measure/topology/topology.h"

#include "measure/support/allocate.h"

#include <stdlib.h>

/* The parsers, each defined in its tool's file. Their `target` is a node_survey. */
extern const text_format nvidia_smi_format, rocm_smi_format, nccl_xml_format, ibstat_format,
    ibv_devinfo_format;

static const text_format *const formats[] = {&nvidia_smi_format, &rocm_smi_format, &nccl_xml_format,
                                             &ibstat_format, &ibv_devinfo_format};

typedef struct topology_job {
    node_facts *node;
    name_list *sources;
} topology_job;

static void survey_file(input_file *input, void *context)
{
    topology_job *job = context;
    node_survey survey = {.input = input, .node = job->node};
    formats_read(input, formats, COUNT_OF(formats), &survey);
    if (survey.found_any)
        name_list_position(job->sources, input->name);
    else
        input_reject(input, "unknown format: no output of nvidia-smi topo -m (with its header), "
                            "rocm-smi --showtopo, ibstat or ibv_devinfo, and no NCCL topology XML");
}

bool topology_read(char *const *paths, size_t count, node_facts *node, name_list *sources,
                   model_error *error)
{
    topology_job job = {node, sources};
    if (count == 0)
        return error_set(error, "name a file, a folder of them, or - for standard input");
    return inputs_visit(paths, count, survey_file, &job, error) &&
           (sources->count > 0 || error_set(error, "no file holds a topology"));
}

bool topology_survey(input_file *input, node_facts *node)
{
    node_survey survey = {.input = input, .node = node};
    return formats_read(input, formats, COUNT_OF(formats), &survey) != NULL;
}

bool topology_is_in(const input_file *input)
{
    input_file copy = *input;
    node_facts *node = allocate(1, sizeof *node);
    bool recognised = topology_survey(&copy, node);
    free(node);
    return recognised;
}
