/* The presets that stand for the machines in which a GPU is found. */
#ifndef MEASURE_GPU_FAMILIES_H
#define MEASURE_GPU_FAMILIES_H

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

#endif
