/* Finds the stock system that is most like a node. */
#ifndef MEASURE_NEAREST_PRESET_H
#define MEASURE_NEAREST_PRESET_H

#include "measure/support/names.h"
#include "measure/topology/node_profile.h"
#include "measure/topology/preset.h"

/* Returns the preset's name, and adds to `ties` the others that match equally well. */
const char *nearest_preset(const node_profile *node, name_list *ties);

/* Whether the preset has the node's library profile, or its accelerator. True if unknown. */
bool library_fits(const node_profile *node, const preset *candidate);
bool accelerator_fits(const node_profile *node, const preset *candidate);

/* nvidia-smi prints an NVSwitch and a full mesh alike, so the preset's links decide. */
bool reads_as_mesh(const node_profile *node, const preset *candidate);

#endif
