/* Leaves out nodes that cannot take part, so that one of them does not end the whole run. All ranks
 * call these together. */
#ifndef CALIBRATE_BAD_NODES_H
#define CALIBRATE_BAD_NODES_H

#include "run/session.h"

/* Names and leaves out each node on which a rank `has_failed`, with that rank's `why`. It does
 * nothing unless `min_nodes` would remain. */
void leave_out_if_failed(session *run, bool has_failed, int min_nodes, const model_error *why);

/* A node that lacks a GPU that most have would otherwise cost every node one. */
void leave_out_if_short_of_gpus(session *run);

#endif
