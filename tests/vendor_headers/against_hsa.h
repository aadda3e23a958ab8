#include "assertions.h"
#include "probes/gpu_api.h"

#include <hsa/hsa_ext_amd.h>

SAME_VALUE(0, HSA_STATUS_SUCCESS)
SAME_SIZE(hsa_result, hsa_status_t)
#define hsa_result hsa_status_t
HSA_GPUDIRECT_FUNCTIONS(SAME_FUNCTION)
