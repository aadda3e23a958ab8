/* Reads what nvidia-smi topo -m, rocm-smi, NCCL's XML, ibstat and ibv_devinfo show of one node. */
#ifndef MEASURE_TOPOLOGY_H
#define MEASURE_TOPOLOGY_H

#include "measure/support/names.h"
#include "measure/topology/node_facts.h"

/* Reads files, folders or "-" into `node`, and lists in `sources` the files that held a topology.
 * Both start as all zeros. */
bool topology_read(char *const *paths, size_t count, node_facts *node, name_list *sources,
                   model_error *error);

/* Adds what one file shows to `node`, and returns whether it holds any of those outputs. */
bool topology_survey(input_file *input, node_facts *node);

/* Whether the file holds any of those outputs. */
bool topology_is_in(const input_file *input);

#endif
