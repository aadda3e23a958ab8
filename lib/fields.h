/* The fields of a query, a job, a layout, a service and a deployment: one row for each. The
 * library's range checks, the flags and their help, the CSV columns and Python's keywords all come
 * from these rows. A member of those structs that has no row stops the build. */
#ifndef LIB_FIELDS_H
#define LIB_FIELDS_H

#include <flitwise/model.h>
#include <float.h>

typedef enum input_kind {
    INPUT_WORD,   /* an enum, written as a word of its vocabulary */
    INPUT_COUNT,  /* an int */
    INPUT_RANK,   /* an int, in which 0 is the first rank and not the default */
    INPUT_BYTES,  /* an int64_t, written like "1GiB" */
    INPUT_MEMORY, /* a double, also written like "1GiB" */
    INPUT_RATIO,  /* a double */
    INPUT_TIME,   /* a double, written like "50ms" */
    INPUT_SLICE,  /* an int for each axis, written like "4x4x8" */
    INPUT_AXES,   /* a bit for each axis, written like "xy" */
    INPUT_SWITCH, /* a bool */
    INPUT_TEXT    /* a pointer to a string */
} input_kind;

typedef struct input_field {
    const char *name; /* as a column and a keyword; NULL after a table's last row */
    size_t offset;
    size_t size_bytes;
    input_kind kind;
    model_vocabulary vocabulary;
    const char *placeholder; /* stands for the value in a flag's help */
    double minimum;          /* 0 is valid too, as the default of a field that is not required */
    double maximum;
    const char *help;
    const char *default_text; /* what 0 means, for the help */
    const char *flag;         /* the flag's name; NULL if that is `name` with hyphens */
    double unit_s;            /* a ratio that is a time: the unit of a number that states none */
    const char *const *words; /* in place of a vocabulary: `maximum` + 1 words */
    bool takes_suffix;        /* a ratio that may be written like 300B or 15T */
    bool is_newer_than_batch; /* so a column of this name may be the user's own */
    bool is_required;
} input_field;

/* clang-format off */
#define AS_WORD(words, shown) INPUT_WORD, MODEL_WORDS_##words, .placeholder = (shown)
#define AS_COUNT    INPUT_COUNT, .placeholder = "N", 1, MODEL_MAX_RANKS
#define AS_RANK     INPUT_RANK, .placeholder = "RANK", 0, MODEL_MAX_RANKS - 1
#define AS_BYTES    INPUT_BYTES, .placeholder = "SIZE", 1, (double)MODEL_MAX_BYTES
#define AS_MEMORY   INPUT_MEMORY, .placeholder = "SIZE", 0, DBL_MAX
#define AS_RATIO    INPUT_RATIO, .placeholder = "RATIO", 1, DBL_MAX
#define AS_FACTOR   INPUT_RATIO, .placeholder = "RATIO", 0, 1024
#define AS_TOKENS   INPUT_RATIO, .placeholder = "N", 1, 1e20, .takes_suffix = true
#define AS_PRICE    INPUT_RATIO, .placeholder = "PRICE", 0, 1e9
#define AS_LAYERS   INPUT_COUNT, .placeholder = "N", 0, 512
#define AS_TIME     INPUT_TIME, .placeholder = "TIME", 0, DBL_MAX
#define AS_SLICE    INPUT_SLICE, .placeholder = "XxYxZ", 1, MODEL_MAX_RANKS
#define AS_AXES     INPUT_AXES, .placeholder = "AXES", 1, (1 << MODEL_MAX_AXES) - 1
#define AS_SWITCH   INPUT_SWITCH, .placeholder = ""
#define AS_LIST     INPUT_TEXT, .placeholder = "LIST"

/* ROW(NAME, member, kind and range, help, default_text, ...). The order is that of the columns in
 * measurement CSV, so a new row goes last. */
#define QUERY_FIELDS(ROW) \
    ROW(OP, op, AS_WORD(OP, "OP"), "the collective", NULL, .is_required = true) \
    ROW(RANKS, ranks, AS_COUNT, "how many accelerators take part", NULL, .is_required = true) \
    ROW(BYTES, bytes, AS_BYTES, "the size of the whole buffer, as in nccl-tests; 1G and 1GiB are 2^30, and 1GB is 10^9", NULL, .is_required = true) \
    ROW(NODES, nodes, AS_COUNT, "how many hosts or torus slices the ranks are spread over", "the fewest") \
    ROW(ALGORITHM, algorithm, AS_WORD(ALGORITHM, "NAME"), "force an algorithm", "the fastest") \
    ROW(PROTOCOL, protocol, AS_WORD(PROTOCOL, "NAME"), "force an NCCL protocol", "the fastest") \
    ROW(DATATYPE, datatype, AS_WORD(DATATYPE, "TYPE"), "the data type", "bf16") \
    ROW(LAUNCH, launch, AS_WORD(LAUNCH, "KIND"), "whether the call is replayed from a CUDA graph", "eager") \
    ROW(MAX_CHANNELS, max_channels, AS_COUNT, "a limit on the library's channels, or on a kernel's SMs", "no limit") \
    ROW(RANKS_PER_DOMAIN, ranks_per_domain, AS_COUNT, "the most ranks in one scale-up domain, such as an NVLink rack", "as many as fit") \
    ROW(STRIDE, stride, AS_COUNT, "use accelerators 0, N, 2N and so on", "spread evenly") \
    ROW(SIBLINGS, siblings, AS_COUNT, "how many such groups run at once and share the links", "the stride") \
    ROW(SOURCE, source, AS_RANK, "the sender of a p2p", "the first rank") \
    ROW(DESTINATION, destination, AS_RANK, "the receiver of a p2p", "the last rank") \
    ROW(SLICE, slice, AS_SLICE, "the shape of a torus slice", "the most compact") \
    ROW(AXES, axes, AS_AXES, "the axes of the slice that the group spans, such as xy", "all") \
    ROW(TWISTED, twisted, AS_SWITCH, "the slice is a twisted torus", NULL) \
    ROW(SKEW, skew, AS_RATIO, "for alltoall, dispatch and combine, the busiest rank's traffic over the mean", "1") \
    ROW(COPIES_PER_TOKEN, copies_per_token, AS_COUNT, "for fan_out, the router's top-k", "1") \
    ROW(DOMAINS_PER_TOKEN, domains_per_token, AS_COUNT, "for fan_out, the most domains that a token goes to", "no limit") \
    ROW(KERNEL, kernel, AS_WORD(KERNEL, "NAME"), "the implementation", "library", .is_newer_than_batch = true) \
    ROW(TOKENS, tokens, AS_COUNT, "for dispatch and combine, the tokens that each rank sends, in place of bytes", NULL, .is_newer_than_batch = true) \
    ROW(HIDDEN, hidden, AS_COUNT, "for dispatch and combine, the model's hidden size", NULL, .is_newer_than_batch = true) \
    ROW(EXPERTS, experts, AS_COUNT, "for dispatch and combine, the number of experts on all ranks together", NULL, .is_newer_than_batch = true) \
    ROW(TOP_K, top_k, AS_COUNT, "for dispatch and combine, the experts that each token goes to", NULL, .is_newer_than_batch = true) \
    ROW(MAX_NODES, max_nodes, AS_COUNT, "for dispatch and combine, the most nodes that a token goes to", "no limit", .is_newer_than_batch = true)

#define JOB_FIELDS(ROW) \
    ROW(GPUS, gpus, AS_COUNT, "the number of accelerators in the job", NULL, .is_required = true) \
    ROW(GLOBAL_BATCH, global_batch, AS_COUNT, "the number of sequences in a step", NULL, .is_required = true) \
    ROW(SEQ, seq, AS_COUNT, "the sequence length in tokens, where 128k is 131072", NULL, .is_required = true) \
    ROW(WORKLOAD, workload, AS_WORD(WORKLOAD, "KIND"), "what the job does", "training") \
    ROW(PRECISION, precision, AS_WORD(PRECISION, "TYPE"), "the precision of the GEMMs", "bf16") \
    ROW(ATTENTION, attention, AS_WORD(ATTENTION, "KIND"), "the attention kernel", "flash") \
    ROW(OVERLAP, overlap, AS_WORD(TOGGLE, "STATE"), "overlap TP, DP and PP communication with compute", "on") \
    ROW(FP8_DISPATCH, fp8_dispatch, AS_WORD(TOGGLE, "STATE"), "send tokens to experts in FP8", "off") \
    ROW(IMBALANCE, imbalance, AS_RATIO, "the tokens of the busiest expert-parallel rank over the mean", "as with a random router") \
    ROW(ORDER, order, AS_LIST, "the order of the parallel dimensions, innermost first", "tp-cp-ep-dp-pp") \
    ROW(MEMORY_LIMIT, memory_limit_bytes, AS_MEMORY, "the memory that each accelerator may use", "all that is usable", .flag = "memory-limit") \
    ROW(FRAMEWORK, framework, AS_WORD(FRAMEWORK, "NAME"), "the training framework", "megatron, or maxtext on TPUs") \
    ROW(RECIPE, recipe, AS_WORD(RECIPE, "NAME"), "how FP8 or FP4 values are scaled", "tensorwise with fp8") \
    ROW(ROUTING, routing, AS_WORD(ROUTING, "KIND"), "whether tokens go to experts at random, or by the model's own router", "balanced") \
    ROW(CAPACITY, capacity, AS_FACTOR, "the capacity factor: an expert's tokens are dropped or padded to this times the mean", "dropless") \
    ROW(MTP, mtp, AS_LAYERS, "the number of multi-token prediction layers", "0") \
    ROW(GRAPHS, graphs, AS_WORD(GRAPHS, "WHAT"), "how much of a step CUDA graphs replay", "none") \
    ROW(OPTIMIZER_STATE, optimizer_state, AS_WORD(OPTIMIZER_STATE, "TYPE"), "the precision of the optimiser's state, where bf16 keeps no FP32 weights", "fp32") \
    ROW(GRADIENTS, gradients, AS_WORD(GRADIENTS, "TYPE"), "the precision in which gradients are reduced", "fp32, or bf16 with FSDP") \
    ROW(TRAIN_TOKENS, train_tokens, AS_TOKENS, "the tokens in the whole run, such as 15T, to show its length in days", "none", .is_newer_than_batch = true) \
    ROW(PRICE, price, AS_PRICE, "the price of one accelerator for an hour, to show the cost of the run", "none", .is_newer_than_batch = true)

#define LAYOUT_FIELDS(ROW) \
    ROW(TP, tp, AS_COUNT, "tensor parallel degree", "searched") \
    ROW(PP, pp, AS_COUNT, "pipeline parallel degree", "searched") \
    ROW(VP, vp, AS_COUNT, "virtual stages on each pipeline rank", "searched") \
    ROW(CP, cp, AS_COUNT, "context parallel degree", "searched") \
    ROW(EP, ep, AS_COUNT, "expert parallel degree", "searched") \
    ROW(DP, dp, AS_COUNT, "data parallel degree", "gpus / (tp x cp x pp)") \
    ROW(ZERO, zero, AS_WORD(ZERO, "STAGE"), "the ZeRO stage, where 1 shards the optimiser, 2 also the gradients, and 3 is FSDP", "searched") \
    ROW(MICRO_BATCH, micro_batch, AS_COUNT, "the number of sequences in a micro-batch", "searched") \
    ROW(RECOMPUTE, recompute, AS_WORD(RECOMPUTE, "WHAT"), "which activations are recomputed", "searched") \
    ROW(SEQUENCE_PARALLEL, sequence_parallel, AS_WORD(TOGGLE, "STATE"), "split activations along the sequence between the tp ranks", "on where tp is above 1") \
    ROW(CP_EXCHANGE, cp_exchange, AS_WORD(CP_EXCHANGE, "KIND"), "how context-parallel ranks exchange keys and values", "the fastest") \
    ROW(DISPATCH, dispatch, AS_WORD(DISPATCH, "KIND"), "how tokens reach their experts, where fan_out is as in DeepEP", "the fastest") \
    ROW(SCHEDULE, schedule, AS_WORD(SCHEDULE, "NAME"), "the pipeline schedule", "supported") \
    ROW(ETP, etp, AS_COUNT, "tensor parallel degree of the experts", "searched, or 1 if you give the whole layout") \
    ROW(REPLICAS, replicas, AS_COUNT, "for hybrid sharding (HSDP), the copies of the sharded state", "searched, or 1 if you give the whole layout") \
    ROW(EP_OVERLAP, ep_overlap, AS_WORD(TOGGLE, "STATE"), "overlap expert communication with another micro-batch", "searched, or off if you give the whole layout") \
    ROW(RECOMPUTE_LAYERS, recompute_layers, AS_LAYERS, "with --recompute full, how many layers of each virtual stage are recomputed", "searched, or all if you give the whole layout")

#define SERVICE_FIELDS(ROW) \
    ROW(GPUS, gpus, AS_COUNT, "the number of accelerators to serve on", NULL, .is_required = true) \
    ROW(INPUT_TOKENS, input_tokens, AS_COUNT, "the mean length of a prompt, where 8k is 8192", NULL, .is_required = true) \
    ROW(OUTPUT_TOKENS, output_tokens, AS_COUNT, "the mean length of an answer", NULL, .is_required = true) \
    ROW(CONCURRENCY, concurrency, AS_COUNT, "the requests in flight, over all replicas", "the most that meet the targets") \
    ROW(ENGINE, engine, AS_WORD(ENGINE, "NAME"), "the inference engine", "vllm") \
    ROW(WEIGHTS, weights, AS_WORD(WEIGHTS, "TYPE"), "the format of the weights", "the checkpoint's") \
    ROW(KV_CACHE, kv_cache, AS_WORD(KV_CACHE, "TYPE"), "the format of the KV cache", "bf16") \
    ROW(MAX_TTFT, max_ttft_s, AS_TIME, "the target for the mean time to the first token, such as 2s", "none", .flag = "max-ttft") \
    ROW(MAX_TPOT, max_tpot_s, AS_TIME, "the target for the mean time per output token, such as 50ms", "none", .flag = "max-tpot") \
    ROW(PRICE, price, AS_PRICE, "the price of one accelerator for an hour, to show the cost of tokens", "none") \
    ROW(REQUESTS_PER_CLIENT, requests_per_client, AS_COUNT, "how many requests each client sends in turn, when all start at once", "10") \
    ROW(MEMORY_LIMIT, memory_limit_bytes, AS_MEMORY, "the memory that each accelerator may use", "the engine's usual share", .flag = "memory-limit")

#define DEPLOYMENT_FIELDS(ROW) \
    ROW(TP, tp, AS_COUNT, "tensor parallel degree", "searched") \
    ROW(PP, pp, AS_COUNT, "pipeline parallel degree", "searched") \
    ROW(EP, ep, AS_COUNT, "expert parallel degree, within the tp ranks", "searched") \
    ROW(ATTENTION_DP, attention_dp, AS_WORD(TOGGLE, "STATE"), "data-parallel attention, in which the tp ranks split the requests and not the heads", "searched") \
    ROW(REPLICAS, replicas, AS_COUNT, "the copies of the model, each on tp x pp accelerators", "as many as fit") \
    ROW(POOLS, pools, AS_WORD(POOLS, "KIND"), "whether prefill is disaggregated, with replicas of its own", "shared") \
    ROW(PREFILL_TP, prefill_tp, AS_COUNT, "the tp of a separate prefill pool", "searched") \
    ROW(PREFILL_PP, prefill_pp, AS_COUNT, "the pp of a separate prefill pool", "searched") \
    ROW(PREFILL_EP, prefill_ep, AS_COUNT, "the ep of a separate prefill pool", "searched") \
    ROW(PREFILL_ATTENTION_DP, prefill_attention_dp, AS_WORD(TOGGLE, "STATE"), "data-parallel attention in a separate prefill pool", "searched") \
    ROW(PREFILL_REPLICAS, prefill_replicas, AS_COUNT, "the replicas of a separate prefill pool", "searched")

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): these build declarations
#define MEMBER_BYTES(type, member) sizeof(((type *)0)->member)
#define INPUT_ROW(type, member, kind, what, ...) \
    {#member, offsetof(type, member), MEMBER_BYTES(type, member), kind, .help = what, __VA_ARGS__},
#define SPREAD(...) __VA_ARGS__
#define QUERY_ROW(NAME, member, kind, ...)  INPUT_ROW(model_query, member, SPREAD(kind), __VA_ARGS__)
#define JOB_ROW(NAME, member, kind, ...)    INPUT_ROW(model_job, member, SPREAD(kind), __VA_ARGS__)
#define LAYOUT_ROW(NAME, member, kind, ...) INPUT_ROW(model_layout, member, SPREAD(kind), __VA_ARGS__)
#define QUERY_BYTES(NAME, member, ...)      +MEMBER_BYTES(model_query, member)
#define JOB_BYTES(NAME, member, ...)        +MEMBER_BYTES(model_job, member)
#define LAYOUT_BYTES(NAME, member, ...)     +MEMBER_BYTES(model_layout, member)
#define SERVICE_ROW(NAME, member, kind, ...)    INPUT_ROW(model_service, member, SPREAD(kind), __VA_ARGS__)
#define DEPLOYMENT_ROW(NAME, member, kind, ...) INPUT_ROW(model_deployment, member, SPREAD(kind), __VA_ARGS__)
#define SERVICE_BYTES(NAME, member, ...)    +MEMBER_BYTES(model_service, member)
#define DEPLOYMENT_BYTES(NAME, member, ...) +MEMBER_BYTES(model_deployment, member)
#define QUERY_POSITION(NAME, ...)           QUERY_FIELD_##NAME,
/* clang-format on */

static const input_field query_fields[] = {QUERY_FIELDS(QUERY_ROW){0}};
static const input_field job_fields[] = {JOB_FIELDS(JOB_ROW){0}};
static const input_field layout_fields[] = {LAYOUT_FIELDS(LAYOUT_ROW){0}};
static const input_field service_fields[] = {SERVICE_FIELDS(SERVICE_ROW){0}};
static const input_field deployment_fields[] = {DEPLOYMENT_FIELDS(DEPLOYMENT_ROW){0}};

/* The positions in query_fields. */
enum {
    QUERY_FIELDS(QUERY_POSITION) QUERY_FIELD_COUNT
};

/* The numbers are the bytes that need no row: `size`, `measured`, padding and reserved members. */
_Static_assert(8 + 3 QUERY_FIELDS(QUERY_BYTES) >= sizeof(model_query), "a query field has no row");
_Static_assert(8 + 12 JOB_FIELDS(JOB_BYTES) >= sizeof(model_job), "a job field has no row");
_Static_assert(8 + 4 LAYOUT_FIELDS(LAYOUT_BYTES) >= sizeof(model_layout),
               "a layout field has no row");
_Static_assert(8 + 8 SERVICE_FIELDS(SERVICE_BYTES) >= sizeof(model_service),
               "a service field has no row");
_Static_assert(8 + 4 DEPLOYMENT_FIELDS(DEPLOYMENT_BYTES) >= sizeof(model_deployment),
               "a deployment field has no row");
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

#endif
