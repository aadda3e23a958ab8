/* Finds the stock systems that are most like a node, by its GPU's name or by its topology. */
#ifndef MEASURE_NEAREST_PRESET_H
#define MEASURE_NEAREST_PRESET_H

#include "measure/topology/node_profile.h"

/* The presets that stand for the machines in which a GPU is found. */
typedef struct gpu_family {
    const char *patterns[4]; /* for fnmatch(), on the name that the driver gives */
    const char *presets[13]; /* the usual one first, and NULL after the last */
} gpu_family;

/* For a name that no family knows, for timings whose GPU is not named at all, and for those of
 * RDMA alone. */
extern const gpu_family other_cards, any_gpu, any_port;

/* NULL if no family knows the name. */
const gpu_family *family_of_gpu(const char *device_name);

/* The first family that has this preset; NULL if none does. */
const gpu_family *family_of_preset(const char *preset_name);

/* Returns the preset's name. `ties`, unless NULL, gets the others that match equally well. */
const char *nearest_preset(const node_profile *node, name_list *ties);

/* Whether the preset has the node's library profile, or its accelerator. True if unknown. */
bool library_fits(const node_profile *node, const preset *candidate);
bool accelerator_fits(const node_profile *node, const preset *candidate);

/* The `topology` and `links` of direct links that join all the node's GPUs. nvidia-smi prints an
 * NVSwitch and a full mesh alike, so the preset's links decide between the two. */
tier_summary direct_tier(const node_profile *node, const preset *candidate);

#endif
