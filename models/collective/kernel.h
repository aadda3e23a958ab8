/* The kernels that engines and MoE layers run in place of the library, and their schemes. A
 * kernel's word is also its file in hwdb/kernels/, and a scheme's word starts its key there. */
#ifndef MODELS_COLLECTIVE_KERNEL_H
#define MODELS_COLLECTIVE_KERNEL_H

#include "operation.h"

/* ROW(public value, word, help, index) */
/* clang-format off */
#define ALL_REDUCE_SCHEMES(ROW) \
    ROW(MODEL_ALGORITHM_ONE_SHOT, "one_shot", "pull, push: every rank adds all its peers' buffers", SCHEME_ONE_SHOT) \
    ROW(MODEL_ALGORITHM_TWO_SHOT, "two_shot", "pull, push: each rank adds one shard, and all gather the sums", SCHEME_TWO_SHOT) \
    ROW(MODEL_ALGORITHM_MULTIMEM, "multimem", "pull, push: the switch adds each shard, and multicasts it", SCHEME_MULTIMEM) \
    ROW(MODEL_ALGORITHM_MULTICAST_ONE_SHOT, "multicast_one_shot", "push across hosts: every rank multicasts its buffer", SCHEME_MULTICAST_ONE_SHOT) \
    ROW(MODEL_ALGORITHM_MULTICAST_TWO_SHOT, "multicast_two_shot", "push across hosts: each rank adds one shard, and multicasts it", SCHEME_MULTICAST_TWO_SHOT)

/* The library has algorithms of these names too, which send the same. */
#define EXPERT_SCHEMES(ROW) \
    ROW(MODEL_ALGORITHM_FAN_OUT, "fan_out", "", SCHEME_FAN_OUT) \
    ROW(MODEL_ALGORITHM_DIRECT, "direct", "", SCHEME_DIRECT)

#define SCHEMES(ROW) ALL_REDUCE_SCHEMES(ROW) EXPERT_SCHEMES(ROW)

/* ROW(public value, word, help, its first scheme, its last) */
#define KERNELS(ROW) \
    ROW(MODEL_KERNEL_LIBRARY, "library", "the system's collective library, such as NCCL", 0, -1) \
    ROW(MODEL_KERNEL_PULL, "pull", "all_reduce that reads from peers, as in vLLM", SCHEME_ONE_SHOT, SCHEME_MULTIMEM) \
    ROW(MODEL_KERNEL_PUSH, "push", "all_reduce that writes to peers, as in TensorRT-LLM", SCHEME_ONE_SHOT, SCHEME_MULTICAST_TWO_SHOT) \
    ROW(MODEL_KERNEL_THROUGHPUT, "throughput", "dispatch and combine with one copy for each node, as in DeepEP", SCHEME_FAN_OUT, SCHEME_FAN_OUT) \
    ROW(MODEL_KERNEL_LOW_LATENCY, "low_latency", "dispatch and combine with one message for each expert", SCHEME_DIRECT, SCHEME_DIRECT)
/* clang-format on */

#define SCHEME_ID(value, word, help, id) id,
typedef enum scheme_id {
    SCHEMES(SCHEME_ID)
} scheme_id;

enum {
    SCHEME_COUNT = ROW_COUNT(SCHEMES),
    KERNEL_COUNT = ROW_COUNT(KERNELS) /* with the library */
};

#define SCHEME_ENTRY(value, ...) value,
static const model_algorithm scheme_names[SCHEME_COUNT] = {SCHEMES(SCHEME_ENTRY)};

static const struct {
    const char *word;
    const char *help;
    int first_scheme;
    int last_scheme;
} kernels[KERNEL_COUNT] = {KERNELS(ROW_AS_ENTRY)};

static inline bool kernel_routes_tokens(model_kernel kernel)
{
    return kernels[kernel].first_scheme >= SCHEME_FAN_OUT;
}

static inline bool kernel_does(model_kernel kernel, model_op op)
{
    return !kernel || (kernel_routes_tokens(kernel) ? routes_tokens(op) : op == MODEL_ALL_REDUCE);
}

#endif
