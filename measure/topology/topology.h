/* Reads what nvidia-smi topo -m, NCCL's XML, ibstat and ibv_devinfo show of one node. */
#ifndef MEASURE_TOPOLOGY_H
#define MEASURE_TOPOLOGY_H

#include "measure/support/names.h"
#include "measure/topology/node_facts.h"

/* Adds to `node`, and to `sources` the name of each file that told something. Both start as
 * zeros. Paths are as for inputs_visit(). */
bool topology_read(char *const *paths, size_t count, node_facts *node, name_list *sources,
                   model_error *error);

/* Whether the file holds any of those outputs. */
bool topology_is_in(const input_file *input);

#endif
