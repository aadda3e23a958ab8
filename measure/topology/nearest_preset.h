/* Finds the stock system that is most like a node. */
#ifndef MEASURE_NEAREST_PRESET_H
#define MEASURE_NEAREST_PRESET_H

#include "measure/support/names.h"
#include "measure/topology/node_profile.h"
#include "measure/topology/preset.h"

/* Returns its name, and adds those that fit as well to `ties`. */
const char *nearest_preset(const node_profile *node, name_list *ties);

/* Whether the preset's library profile is for the node's generation of GPUs, if that is shown. */
bool library_fits(const node_profile *node, const preset *candidate);
bool accelerator_fits(const node_profile *node, const preset *candidate);

/* nvidia-smi prints a switch and a full mesh alike. This is the reading that suits the preset. */
bool reads_as_mesh(const node_profile *node, const preset *candidate);

#endif
