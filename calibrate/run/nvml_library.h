/* What NVML knows of a GPU and CUDA does not. */
#ifndef CALIBRATE_NVML_LIBRARY_H
#define CALIBRATE_NVML_LIBRARY_H

#include "run/machine.h"

/* Sets `has_c2c` and `fabric` of each GPU. They stay zero where NVML is missing or cannot say. */
void nvml_describe_gpus(machine *here);

#endif
