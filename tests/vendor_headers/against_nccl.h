#include "assertions.h"
#include "probes/gpu_api.h"

#include <nccl.h>

SAME_VALUE(NCCL_SUCCESS, ncclSuccess)
SAME_VALUE(NCCL_INVALID_USAGE, ncclInvalidUsage)
SAME_VALUE(NCCL_REMOTE_ERROR, ncclRemoteError)
SAME_VALUE(NCCL_FLOAT, ncclFloat)
SAME_VALUE(NCCL_SUM, ncclSum)

SAME_SIZE(nccl_result, ncclResult_t)
SAME_SIZE(nccl_datatype, ncclDataType_t)
SAME_SIZE(nccl_reduction, ncclRedOp_t)
SAME_SIZE(nccl_id, ncclUniqueId)
SAME_SIZE(nccl_comm, ncclComm_t)
#define nccl_result    ncclResult_t
#define nccl_datatype  ncclDataType_t
#define nccl_reduction ncclRedOp_t
#define nccl_id        ncclUniqueId
#define nccl_comm      ncclComm_t
#define gpu_stream     cudaStream_t
NCCL_FUNCTIONS(SAME_FUNCTION)
