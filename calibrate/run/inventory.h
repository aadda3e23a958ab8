/* The nodes, GPUs and RDMA ports that a run found, for run.json and the printed tables. */
#ifndef CALIBRATE_INVENTORY_H
#define CALIBRATE_INVENTORY_H

#include "run/probe.h"

/* Lists in run.json every node, and the libraries, settings, GPUs and ports of the first in use.
 * Warns if the nodes differ. All ranks call it together. */
void inventory_record(session *run);

/* Prints those libraries, settings, GPUs and ports. */
void inventory_print(const session *run);

#endif
