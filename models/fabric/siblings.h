/* Sibling groups, laid out as along a dimension of a device mesh. `stride` of them interleave in a
 * block of ranks x stride accelerators, and the blocks follow one another. Where the blocks do not
 * line up with nodes, domains or racks, some groups straddle their edges and are slower. */
#ifndef MODELS_FABRIC_SIBLINGS_H
#define MODELS_FABRIC_SIBLINGS_H

#include "placement.h"

enum {
    MAX_SIBLING_STARTS = 256
};

/* Lists the first accelerator of enough siblings to show each way that one can lie, and returns how
 * many. It is one where they all lie alike. If there are too many ways, it lists those of the first
 * siblings, and of the ones at the first few edges of each kind of container. */
int sibling_starts(const fabric *system, const model_query *query,
                   int64_t starts[MAX_SIBLING_STARTS]);

#endif
