/* Writes a node's facts as a system file. */
#ifndef CALIBRATE_SYSTEM_FILE_H
#define CALIBRATE_SYSTEM_FILE_H

#include "common/names.h"
#include "topology/node_facts.h"

/* The file extends `base`, a name or a path, or for NULL the nearest stock system. It credits
 * `sources`, and is known to open. What was assumed goes into its note, and is warned of. */
bool system_file_write(FILE *out, const node_facts *node, const char *base,
                       const name_list *sources, model_error *error);

#endif
