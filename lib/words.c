#include "words.h"

#include "error.h"
#include "models/arithmetic.h"
#include "models/collective/algorithm.h"
#include "models/collective/kernel.h"
#include "models/collective/protocol.h"
#include "models/training/schedules.h"
#include "spelling.h"

/* The words of the public enums, as ROW(value, word). Tables with more columns are in models/. */
/* clang-format off */
#define ALGORITHM_WORDS(ROW) ROW(MODEL_ALGORITHM_AUTO, "auto", "the cheapest that is switched on") PUBLIC_ALGORITHMS(ROW) \
    ALL_REDUCE_SCHEMES(ROW)
#define PROTOCOL_WORDS(ROW) ROW(MODEL_PROTOCOL_AUTO, "auto") PROTOCOLS(ROW)
#define LAUNCH_WORDS(ROW) ROW(MODEL_LAUNCH_EAGER, "eager") ROW(MODEL_LAUNCH_GRAPH, "graph")
#define EVIDENCE_WORDS(ROW) \
    ROW(MODEL_EVIDENCE_SPECIFICATION, "specification", "data sheets alone, with no timings of this hardware") \
    ROW(MODEL_EVIDENCE_EXTRAPOLATED, "extrapolated", "from timings of related hardware, operations or scales") \
    ROW(MODEL_EVIDENCE_MEASURED, "measured", "timings of this system and operation, at this scale and size")
#define STANDING_WORDS(ROW) ROW(MODEL_STANDING_GIVEN, "given") ROW(MODEL_STANDING_PUBLISHED, "published") \
    ROW(MODEL_STANDING_DERIVED, "derived") ROW(MODEL_STANDING_FITTED, "fitted") \
    ROW(MODEL_STANDING_ASSUMED, "assumed") ROW(MODEL_STANDING_TUNED, "tuned")
#define PART_WORDS(ROW) ROW(MODEL_PART_SYSTEM, "system") ROW(MODEL_PART_LINK, "link") \
    ROW(MODEL_PART_ACCELERATOR, "accelerator") ROW(MODEL_PART_LIBRARY, "library") \
    ROW(MODEL_PART_FRAMEWORK, "framework") ROW(MODEL_PART_KERNEL, "kernel") ROW(MODEL_PART_ENGINE, "engine")
#define WORKLOAD_WORDS(ROW) ROW(MODEL_WORKLOAD_TRAINING, "training")
#define PRECISION_WORDS(ROW) ROW(MODEL_PRECISION_BF16, "bf16") ROW(MODEL_PRECISION_FP16, "fp16") \
    ROW(MODEL_PRECISION_FP8, "fp8") ROW(MODEL_PRECISION_NVFP4, "nvfp4")
#define FRAMEWORK_WORDS(ROW) ROW(MODEL_FRAMEWORK_AUTO, "auto") ROW(MODEL_FRAMEWORK_MEGATRON, "megatron") \
    ROW(MODEL_FRAMEWORK_TORCHTITAN, "torchtitan") ROW(MODEL_FRAMEWORK_MAXTEXT, "maxtext") \
    ROW(MODEL_FRAMEWORK_NANOTRON, "nanotron") ROW(MODEL_FRAMEWORK_OTHER, "other")
#define RECIPE_WORDS(ROW) ROW(MODEL_RECIPE_AUTO, "auto") ROW(MODEL_RECIPE_TENSORWISE, "tensorwise") \
    ROW(MODEL_RECIPE_BLOCKWISE, "blockwise") ROW(MODEL_RECIPE_MXFP8, "mxfp8") ROW(MODEL_RECIPE_NVFP4, "nvfp4")
#define ROUTING_WORDS(ROW) ROW(MODEL_ROUTING_BALANCED, "balanced") ROW(MODEL_ROUTING_REAL, "real")
#define GRAPHS_WORDS(ROW) ROW(MODEL_GRAPHS_NONE, "none") ROW(MODEL_GRAPHS_PARTIAL, "partial") ROW(MODEL_GRAPHS_FULL, "full")
#define OPTIMIZER_STATE_WORDS(ROW) ROW(MODEL_OPTIMIZER_STATE_FP32, "fp32") ROW(MODEL_OPTIMIZER_STATE_BF16, "bf16") \
    ROW(MODEL_OPTIMIZER_STATE_BF16_MOMENTS, "bf16_moments")
#define GRADIENTS_WORDS(ROW) ROW(MODEL_GRADIENTS_AUTO, "auto") ROW(MODEL_GRADIENTS_FP32, "fp32") ROW(MODEL_GRADIENTS_BF16, "bf16")
#define ATTENTION_WORDS(ROW) ROW(MODEL_ATTENTION_FLASH, "flash") ROW(MODEL_ATTENTION_PLAIN, "plain")
#define TOGGLE_WORDS(ROW) ROW(MODEL_TOGGLE_AUTO, "auto") ROW(MODEL_TOGGLE_OFF, "off") ROW(MODEL_TOGGLE_ON, "on")
#define ZERO_WORDS(ROW) ROW(MODEL_ZERO_AUTO, "auto") ROW(MODEL_ZERO_REPLICATED, "0") \
    ROW(MODEL_ZERO_OPTIMIZER, "1") ROW(MODEL_ZERO_FULL, "3") ROW(MODEL_ZERO_GRADIENTS, "2")
#define RECOMPUTE_WORDS(ROW) ROW(MODEL_RECOMPUTE_AUTO, "auto") ROW(MODEL_RECOMPUTE_NONE, "none") \
    ROW(MODEL_RECOMPUTE_SELECTIVE, "selective") ROW(MODEL_RECOMPUTE_FULL, "full")
#define CP_EXCHANGE_WORDS(ROW) ROW(MODEL_CP_EXCHANGE_AUTO, "auto") ROW(MODEL_CP_EXCHANGE_RING, "ring") \
    ROW(MODEL_CP_EXCHANGE_ALLTOALL, "alltoall") ROW(MODEL_CP_EXCHANGE_ALLGATHER, "allgather")
#define DISPATCH_WORDS(ROW) ROW(MODEL_DISPATCH_AUTO, "auto") ROW(MODEL_DISPATCH_ALLTOALL, "alltoall") \
    ROW(MODEL_DISPATCH_FAN_OUT, "fan_out")
#define ENGINE_WORDS(ROW) ROW(MODEL_ENGINE_VLLM, "vllm") ROW(MODEL_ENGINE_SGLANG, "sglang") ROW(MODEL_ENGINE_TRTLLM, "trtllm")
#define WEIGHTS_WORDS(ROW) ROW(MODEL_WEIGHTS_AUTO, "auto") ROW(MODEL_WEIGHTS_BF16, "bf16") \
    ROW(MODEL_WEIGHTS_FP8, "fp8") ROW(MODEL_WEIGHTS_FP4, "fp4")
#define KV_CACHE_WORDS(ROW) ROW(MODEL_KV_CACHE_BF16, "bf16") ROW(MODEL_KV_CACHE_FP8, "fp8")
#define POOLS_WORDS(ROW) ROW(MODEL_POOLS_AUTO, "auto") ROW(MODEL_POOLS_SHARED, "shared") \
    ROW(MODEL_POOLS_SEPARATE, "separate") ROW(MODEL_POOLS_BOTH, "both")
#define DIMENSION_WORDS(ROW) ROW(MODEL_DIMENSION_TP, "tp") ROW(MODEL_DIMENSION_CP, "cp") \
    ROW(MODEL_DIMENSION_EP, "ep") ROW(MODEL_DIMENSION_DP, "dp") ROW(MODEL_DIMENSION_PP, "pp")

/* ROW(value, the enum's name after "model_", what a message calls its words, their table) */
#define VOCABULARIES(ROW) \
    ROW(MODEL_WORDS_OP, op, "operation", OPERATIONS) \
    ROW(MODEL_WORDS_ALGORITHM, algorithm, "algorithm", ALGORITHM_WORDS) \
    ROW(MODEL_WORDS_KERNEL, kernel, "kernel", KERNELS) \
    ROW(MODEL_WORDS_PROTOCOL, protocol, "protocol", PROTOCOL_WORDS) \
    ROW(MODEL_WORDS_DATATYPE, datatype, "data type", DATATYPES) \
    ROW(MODEL_WORDS_LAUNCH, launch, "launch", LAUNCH_WORDS) \
    ROW(MODEL_WORDS_EVIDENCE, evidence, "evidence", EVIDENCE_WORDS) \
    ROW(MODEL_WORDS_STANDING, standing, "standing", STANDING_WORDS) \
    ROW(MODEL_WORDS_PART, part, "part", PART_WORDS) \
    ROW(MODEL_WORDS_WORKLOAD, workload, "workload", WORKLOAD_WORDS) \
    ROW(MODEL_WORDS_PRECISION, precision, "precision", PRECISION_WORDS) \
    ROW(MODEL_WORDS_ATTENTION, attention, "kind of attention", ATTENTION_WORDS) \
    ROW(MODEL_WORDS_TOGGLE, toggle, "setting", TOGGLE_WORDS) \
    ROW(MODEL_WORDS_ZERO, zero, "ZeRO stage", ZERO_WORDS) \
    ROW(MODEL_WORDS_RECOMPUTE, recompute, "recomputation", RECOMPUTE_WORDS) \
    ROW(MODEL_WORDS_CP_EXCHANGE, cp_exchange, "exchange", CP_EXCHANGE_WORDS) \
    ROW(MODEL_WORDS_DISPATCH, dispatch, "dispatch", DISPATCH_WORDS) \
    ROW(MODEL_WORDS_SCHEDULE, schedule, "schedule", SCHEDULES) \
    ROW(MODEL_WORDS_ENGINE, engine, "engine", ENGINE_WORDS) \
    ROW(MODEL_WORDS_WEIGHTS, weights, "format of weights", WEIGHTS_WORDS) \
    ROW(MODEL_WORDS_KV_CACHE, kv_cache, "format of the cache", KV_CACHE_WORDS) \
    ROW(MODEL_WORDS_POOLS, pools, "choice of pools", POOLS_WORDS) \
    ROW(MODEL_WORDS_DIMENSION, dimension, "dimension", DIMENSION_WORDS) \
    ROW(MODEL_WORDS_FRAMEWORK, framework, "framework", FRAMEWORK_WORDS) \
    ROW(MODEL_WORDS_RECIPE, recipe, "recipe", RECIPE_WORDS) \
    ROW(MODEL_WORDS_ROUTING, routing, "kind of routing", ROUTING_WORDS) \
    ROW(MODEL_WORDS_GRAPHS, graphs, "use of graphs", GRAPHS_WORDS) \
    ROW(MODEL_WORDS_OPTIMIZER_STATE, optimizer_state, "optimiser state", OPTIMIZER_STATE_WORDS) \
    ROW(MODEL_WORDS_GRADIENTS, gradients, "gradient type", GRADIENTS_WORDS)

// NOLINTBEGIN(bugprone-macro-parentheses): these build declarations
#define WORD_ENTRY(value, ...) [value] = ROW_AS_WORD(value, __VA_ARGS__)
#define HELP_ENTRY(value, word, ...) WORD_ENTRY(value, __VA_ARGS__)
#define DEFINE_WORDS(value, name, what, TABLE) REQUIRE_EVERY_ROW(model_##name, TABLE) \
    const char *const name##_words[ROW_COUNT(TABLE) + 1] = {TABLE(WORD_ENTRY)};
#define VOCABULARY_ENTRY(value, name, what, TABLE) [value] = {what, name##_words, ROW_COUNT(TABLE)},
// NOLINTEND(bugprone-macro-parentheses)

REQUIRE_EVERY_ROW(model_vocabulary, VOCABULARIES)
VOCABULARIES(DEFINE_WORDS)
/* clang-format on */

static const struct {
    const char *what;
    const char *const *words;
    unsigned count;
} vocabularies[] = {VOCABULARIES(VOCABULARY_ENTRY)};

/* The vocabularies whose rows have a line of help after the word. */
static const char *const *const helps[COUNT_OF(vocabularies)] = {
    [MODEL_WORDS_OP] = (const char *const[]){OPERATIONS(HELP_ENTRY)},
    [MODEL_WORDS_ALGORITHM] = (const char *const[]){ALGORITHM_WORDS(HELP_ENTRY)},
    [MODEL_WORDS_KERNEL] = (const char *const[]){KERNELS(HELP_ENTRY)},
    [MODEL_WORDS_EVIDENCE] = (const char *const[]){EVIDENCE_WORDS(HELP_ENTRY)},
    [MODEL_WORDS_SCHEDULE] = (const char *const[]){SCHEDULES(HELP_ENTRY)},
};

/* What NCCL, MPI, PyTorch, JAX and NumPy call the same things. */
static const struct {
    model_vocabulary vocabulary;
    int value;
    const char *words[8]; /* ending with NULL */
} synonyms[] = {
    {MODEL_WORDS_OP,
     MODEL_ALLTOALL,
     {"all2all", "all_to_all_single", "shard_dim_alltoall", "ragged_all_to_all"}},
    {MODEL_WORDS_OP, MODEL_BROADCAST, {"bcast", "pbroadcast"}},
    {MODEL_WORDS_OP,
     MODEL_ALL_GATHER,
     {"all_gather_into_tensor", "all_gather_tensor", "all_gather_single",
      "all_gather_into_tensor_coalesced", "all_gather_into_tensor_out"}},
    {MODEL_WORDS_OP,
     MODEL_REDUCE_SCATTER,
     {"reduce_scatter_tensor", "reduce_scatter_single", "reduce_scatter_tensor_coalesced",
      "reduce_scatter_tensor_out", "psum_scatter"}},
    {MODEL_WORDS_OP, MODEL_ALL_REDUCE, {"all_reduce_coalesced", "psum", "pmean", "pmax", "pmin"}},
    {MODEL_WORDS_OP,
     MODEL_SENDRECV,
     {"batch_isend_irecv", "permute_tensor", "ppermute", "collective_permute"}},
    {MODEL_WORDS_OP, MODEL_P2P, {"send", "recv", "isend", "irecv"}},
    {MODEL_WORDS_ALGORITHM, MODEL_ALGORITHM_SHARP, {"collnet", "collnet_direct", "collnet_chain"}},
    {MODEL_WORDS_DATATYPE, MODEL_DATATYPE_BF16, {"bfloat16"}},
    {MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP16, {"half", "float16"}},
    {MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP32, {"float", "float32"}},
    {MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP64, {"double", "float64"}},
    {MODEL_WORDS_DATATYPE,
     MODEL_DATATYPE_FP8,
     {"f8e4m3", "f8e5m2", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz",
      "float8_e4m3"}},
    {MODEL_WORDS_DATATYPE, MODEL_DATATYPE_INT8, {"uint8", "bool"}},
    {MODEL_WORDS_DATATYPE, MODEL_DATATYPE_INT32, {"uint32"}},
    {MODEL_WORDS_DATATYPE, MODEL_DATATYPE_INT64, {"uint64", "long"}},
    {MODEL_WORDS_PRECISION, MODEL_PRECISION_BF16, {"bfloat16"}},
    {MODEL_WORDS_PRECISION, MODEL_PRECISION_FP16, {"float16"}},
    {MODEL_WORDS_PRECISION, MODEL_PRECISION_NVFP4, {"fp4"}},
    {MODEL_WORDS_RECIPE, MODEL_RECIPE_TENSORWISE, {"delayed"}},
    {MODEL_WORDS_ENGINE, MODEL_ENGINE_TRTLLM, {"tensorrt_llm"}},
    {MODEL_WORDS_WEIGHTS, MODEL_WEIGHTS_BF16, {"fp16", "bfloat16"}},
    {MODEL_WORDS_WEIGHTS, MODEL_WEIGHTS_FP4, {"nvfp4", "mxfp4"}},
    {MODEL_WORDS_KV_CACHE, MODEL_KV_CACHE_BF16, {"fp16", "bfloat16", "auto"}},
    {MODEL_WORDS_KV_CACHE, MODEL_KV_CACHE_FP8, {"fp8_e4m3", "fp8_e5m2"}},
    {MODEL_WORDS_POOLS, MODEL_POOLS_SEPARATE, {"disaggregated"}},
    {MODEL_WORDS_TOGGLE, MODEL_TOGGLE_ON, {"true", "yes", "1"}},
    {MODEL_WORDS_TOGGLE, MODEL_TOGGLE_OFF, {"false", "no", "0"}},
    {MODEL_WORDS_ZERO, MODEL_ZERO_FULL, {"fsdp"}},
    {MODEL_WORDS_CP_EXCHANGE, MODEL_CP_EXCHANGE_RING, {"p2p"}},
    {MODEL_WORDS_CP_EXCHANGE, MODEL_CP_EXCHANGE_ALLTOALL, {"a2a", "ulysses"}},
    {MODEL_WORDS_FRAMEWORK, MODEL_FRAMEWORK_MEGATRON, {"megatron_lm", "nemo"}},
    {MODEL_WORDS_DISPATCH, MODEL_DISPATCH_FAN_OUT, {"deepep", "hybridep"}},
};

const char *model_word(model_vocabulary vocabulary, int value)
{
    bool exists = (unsigned)vocabulary < COUNT_OF(vocabularies) &&
                  (unsigned)value < vocabularies[vocabulary].count;
    return exists ? vocabularies[vocabulary].words[value] : NULL;
}

const char *model_word_help(model_vocabulary vocabulary, int value)
{
    return model_word(vocabulary, value) && helps[vocabulary] ? helps[vocabulary][value] : NULL;
}

/* The value that `text` is a synonym of, or -1. */
static int find_synonym(model_vocabulary vocabulary, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (synonyms[i].vocabulary == vocabulary && word_index(text, synonyms[i].words) >= 0)
            return synonyms[i].value;
    return -1;
}

model_status model_parse_word(model_vocabulary vocabulary, const char *text, int *value,
                              model_error *error)
{
    if ((unsigned)vocabulary >= COUNT_OF(vocabularies) || !text || !value)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a vocabulary, a text and an output are needed");
    int found = find_synonym(vocabulary, text);
    if (found < 0)
        found =
            find_word(text, vocabularies[vocabulary].words, vocabularies[vocabulary].what, error);
    if (found < 0)
        return MODEL_ERROR_ARGUMENT;
    *value = found;
    return MODEL_OK;
}
