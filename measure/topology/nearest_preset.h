/* Finds the stock system that is most like a node. */
#ifndef MEASURE_NEAREST_PRESET_H
#define MEASURE_NEAREST_PRESET_H

#include "measure/topology/node_profile.h"

/* Returns the preset's name, and adds to `ties`, unless NULL, the others that match equally well.
 */
const char *nearest_preset(const node_profile *node, name_list *ties);

/* Whether the preset has the node's library profile, or its accelerator. True if unknown. */
bool library_fits(const node_profile *node, const preset *candidate);
bool accelerator_fits(const node_profile *node, const preset *candidate);

/* The `topology` and `links` of direct links that join all the node's GPUs. nvidia-smi prints an
 * NVSwitch and a full mesh alike, so the preset's links decide between the two. */
tier_summary direct_tier(const node_profile *node, const preset *candidate);

#endif
