/* Sibling groups, laid out as along a dimension of a device mesh. `stride` of them interleave in a
 * block of ranks x stride accelerators, and the blocks follow one another. Where the blocks do not
 * line up with nodes, domains or racks, some groups straddle their edges and are slower. */
#ifndef MODELS_FABRIC_SIBLINGS_H
#define MODELS_FABRIC_SIBLINGS_H

#include "placement.h"

enum {
    MAX_SIBLING_STARTS = 256
};

/* Lists the first accelerators of enough siblings to cover every alignment with the nodes, domains
 * and racks, and returns their count: 1 if all are aligned alike. If there are too many alignments,
 * it lists the first siblings, and those at the first few boundaries of each size. */
int sibling_starts(const fabric *system, const model_query *query,
                   int64_t starts[MAX_SIBLING_STARTS]);

#endif
