/* Lists the discovered hardware in run.json. */
#ifndef CALIBRATE_INVENTORY_H
#define CALIBRATE_INVENTORY_H

#include "run/session.h"

/* Adds every node, and the GPUs and ports that rank 0 sees. Warns if the nodes differ, in their
 * hardware or their NCCL_* settings. All ranks call it together. */
void inventory_record(session *run);

#endif
