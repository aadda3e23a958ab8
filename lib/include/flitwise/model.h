/* Flitwise: the time of collective communication on GPU, TPU and NPU clusters.
 *
 * Units    Seconds, bytes and bytes per second. Every rate is one-way.
 * Errors   A function that can fail returns a model_status and leaves its outputs alone. Where it
 *          takes a model_error, which may be NULL, it also puts the cause there in words.
 * Threads  Systems, groups, transformers and plans give the same answers until they are closed, and
 *          threads may share them with no lock. Only a system's cache of groups is ever written,
 *          and that atomically.
 * Growth   A struct that starts with `size` may gain fields at its end. Start it from its _INIT
 *          macro, and it keeps working with later libraries. An input that sets a field which the
 *          library does not have gives MODEL_ERROR_UNSUPPORTED. Members named `reserved` fill what
 *          would be padding, and never get a meaning. Enums only gain values.
 * Strings  UTF-8. One that the library returns lives as long as the handle it came from.
 *
 * The library never prints, exits or depends on the locale.
 */
#ifndef FLITWISE_MODEL_H
#define FLITWISE_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#define MODEL_SIZED(type) (model_sized<type>())
#else
#define MODEL_SIZED(type)                                                                          \
    {                                                                                              \
        .size = sizeof(type)                                                                       \
    }
#endif

#if defined(__GNUC__)
#define MODEL_API __attribute__((visibility("default")))
#else
#define MODEL_API
#endif

#define MODEL_VERSION   "0.2.0"
#define MODEL_MAX_TIERS 6
#define MODEL_MAX_AXES  3
#define MODEL_MAX_MESH  16 /**< dimensions of a device mesh */
#define MODEL_MAX_RANKS (1 << 24)
#define MODEL_MAX_BYTES (INT64_C(1) << 50)

/** The version of the library in use, which may be later than MODEL_VERSION. */
MODEL_API const char *model_version(void);

/* ---- Errors ------------------------------------------------------------------------------- */

typedef enum model_status {
    MODEL_OK,
    MODEL_ERROR_ARGUMENT,    /**< a NULL pointer, an unknown word or a value out of range */
    MODEL_ERROR_NOT_FOUND,   /**< no such name, or a file that cannot be read */
    MODEL_ERROR_DESCRIPTION, /**< a system file, an override or a config.json is wrong */
    MODEL_ERROR_PLACEMENT,   /**< the group does not fit the system */
    MODEL_ERROR_UNSUPPORTED, /**< the system cannot run that algorithm or protocol here */
    MODEL_ERROR_MEMORY,
    MODEL_ERROR_LAYOUT /**< a layout breaks a rule, such as heads not divisible by tp */
} model_status;

typedef struct model_error {
    char message[1024]; /**< "file:line: cause", with the nearest valid word where there is one */
} model_error;

MODEL_API const char *model_status_message(model_status status);

/* ---- Systems ------------------------------------------------------------------------------ */

typedef struct model_system model_system;

/** Opens a system by name or by path. A path holds a slash or ends in .yaml or .yml. A name is
 *  sought in the folders of the FLITWISE_PATH variable, then in the stock database. */
MODEL_API model_status model_system_open(const char *name_or_path, model_system **system,
                                         model_error *error);

/** Opens a system from YAML in memory. */
MODEL_API model_status model_system_open_text(const char *yaml, size_t length_bytes,
                                              model_system **system, model_error *error);

/** Frees a system. NULL is allowed. */
MODEL_API void model_system_close(model_system *system);

/* ---- Queries ------------------------------------------------------------------------------ */

/** Sizes and bus bandwidth follow nccl-tests: `bytes` is the whole buffer. */
typedef enum model_op {
    MODEL_ALL_REDUCE,
    MODEL_ALL_GATHER,
    MODEL_REDUCE_SCATTER,
    MODEL_ALLTOALL,
    MODEL_BROADCAST,
    MODEL_REDUCE,
    MODEL_GATHER,
    MODEL_SCATTER,
    MODEL_SENDRECV, /**< every rank sends to the next */
    MODEL_P2P,      /**< one pair, one way */
    MODEL_DISPATCH, /**< every rank sends its tokens to their experts */
    MODEL_COMBINE   /**< the experts' results come back, and are added */
} model_op;

typedef enum model_algorithm {
    MODEL_ALGORITHM_AUTO, /**< the cheapest that is switched on */
    MODEL_ALGORITHM_RING,
    MODEL_ALGORITHM_TREE,
    MODEL_ALGORITHM_NVLS,      /**< reduction in the scale-up switch */
    MODEL_ALGORITHM_NVLS_TREE, /**< the same, and a tree between domains */
    MODEL_ALGORITHM_DIRECT,    /**< every rank straight to its peers */
    MODEL_ALGORITHM_HIERARCHICAL,
    MODEL_ALGORITHM_HALVING_DOUBLING,
    MODEL_ALGORITHM_PAT,   /**< parallel aggregated trees */
    MODEL_ALGORITHM_SHARP, /**< reduction in the network's switches */
    MODEL_ALGORITHM_TORUS,
    MODEL_ALGORITHM_FAN_OUT,  /**< DeepEP-style dispatch: a token crosses to each domain once */
    MODEL_ALGORITHM_ONE_SHOT, /**< this and the rest are for the pull and push kernels */
    MODEL_ALGORITHM_TWO_SHOT,
    MODEL_ALGORITHM_MULTIMEM,
    MODEL_ALGORITHM_MULTICAST_ONE_SHOT,
    MODEL_ALGORITHM_MULTICAST_TWO_SHOT
} model_algorithm;

/** The code that runs an operation. */
typedef enum model_kernel {
    MODEL_KERNEL_LIBRARY,    /**< the system's collective library, such as NCCL */
    MODEL_KERNEL_PULL,       /**< all-reduce as in vLLM, or the library where that is quicker */
    MODEL_KERNEL_PUSH,       /**< all-reduce as in TensorRT-LLM, likewise */
    MODEL_KERNEL_THROUGHPUT, /**< dispatch and combine, with one copy of a token for each node */
    MODEL_KERNEL_LOW_LATENCY /**< dispatch and combine, with one copy for each expert */
} model_kernel;

typedef enum model_protocol {
    MODEL_PROTOCOL_AUTO, /**< in a result: a kernel ran, and only the library has protocols */
    MODEL_PROTOCOL_LL,
    MODEL_PROTOCOL_LL128,
    MODEL_PROTOCOL_SIMPLE
} model_protocol;

typedef enum model_datatype {
    MODEL_DATATYPE_BF16,
    MODEL_DATATYPE_FP16,
    MODEL_DATATYPE_FP32,
    MODEL_DATATYPE_FP64,
    MODEL_DATATYPE_FP8,  /**< switches cannot reduce it */
    MODEL_DATATYPE_INT8, /**< nor this */
    MODEL_DATATYPE_INT32,
    MODEL_DATATYPE_INT64
} model_datatype;

typedef enum model_launch {
    MODEL_LAUNCH_EAGER,
    MODEL_LAUNCH_GRAPH
} model_launch;

/** One collective. Set `op`, `ranks` and `bytes`. Zero in any other field means its default, which
 *  follows the semicolon in its comment.
 *
 *  The ranks are spread evenly over the nodes and the fewest domains. But if `stride` is set, even
 *  to 1, and none of `nodes`, `ranks_per_domain` and `axes` is, the group is accelerators 0,
 *  stride, 2 x stride, ... Its siblings then lie as in a device mesh, and the slowest decides. */
typedef struct model_query {
    size_t size;
    model_op op;
    int ranks;
    int64_t bytes;

    int nodes;            /**< hosts to spread the ranks over, or slices of a torus; the fewest */
    int ranks_per_domain; /**< most ranks in one scale-up domain; as many as fit */
    int stride;           /**< accelerators from one rank to the next, as in a device mesh */
    int siblings;         /**< groups like this that run at once, this one included; `stride` */
    int source;           /**< the ends of a p2p, as ranks of the group; */
    int destination;      /**< when both are 0, the first and the last */

    int slice[MODEL_MAX_AXES]; /**< chips along each axis of a torus slice; the most compact */
    unsigned axes;             /**< the slice's axes that the group spans, bit 0 for x; all */
    bool twisted;              /**< the slice is a twisted torus */

    model_algorithm algorithm;
    model_protocol protocol;
    model_datatype datatype;
    model_launch launch;
    int max_channels; /**< a cap on the library's channels, or on a kernel's SMs; none */

    double skew;           /**< all-to-all: the busiest rank's traffic over the mean; 1 */
    int copies_per_token;  /**< fan-out: copies of each token in `bytes`, the router's top-k; 1 */
    int domains_per_token; /**< fan-out: most domains that a token may be routed to; any */

    model_kernel kernel;

    /* A dispatch or a combine needs `hidden`, `experts`, `top_k`, and `tokens` or `bytes`. */
    int tokens;    /**< that each rank sends; if this is set, `bytes` is ignored */
    int hidden;    /**< elements in a token, of `datatype` */
    int experts;   /**< over all the ranks */
    int top_k;     /**< experts for each token */
    int max_nodes; /**< most nodes that a token is routed to; any */
} model_query;
#define MODEL_QUERY_INIT MODEL_SIZED(model_query)

/** The size that a query asks about, which a prepared group takes. With `tokens` it is tokens x
 *  top_k x a token's bytes, in which 8-bit types have a 4-byte scale for every 128 elements.
 *  Otherwise it is `bytes`. 0 if out of range. */
MODEL_API int64_t model_query_bytes(const model_query *query);

/** Sets `ranks`, `stride` and `siblings` for the groups along some dimensions of a device mesh,
 *  which all run at once. `lengths` go from the outermost dimension to the innermost, as in PyTorch
 *  and JAX. Bit i of `spanned` picks dimension i, and those picked must be neighbours. */
MODEL_API model_status model_query_span_mesh(model_query *query, const int *lengths, size_t count,
                                             unsigned spanned, model_error *error);

/** A query's `bytes` for one rank's shard: the lesser of what the rank holds before and after. That
 *  is a gather's input, a scatter's output, and otherwise the whole buffer. 0 if out of range. */
MODEL_API int64_t model_whole_bytes(model_op op, int ranks, int64_t shard_bytes);

/* ---- Predictions -------------------------------------------------------------------------- */

typedef enum model_evidence {
    MODEL_EVIDENCE_SPECIFICATION, /**< data sheets alone */
    MODEL_EVIDENCE_EXTRAPOLATED,  /**< measurements of related hardware, operations or scales */
    MODEL_EVIDENCE_MEASURED /**< timings of this system, operation, scale, size and settings */
} model_evidence;

typedef struct model_prediction {
    size_t size;
    double time_s;    /**< latency_s + transfer_s; 0 for a group of one rank, like its bandwidths */
    double low_s;     /**< 80% of healthy clusters should fall between */
    double high_s;    /**< low_s and high_s; like the time, neither falls as bytes grow */
    double latency_s; /**< the part that does not grow with the size */
    double transfer_s; /**< the part that does */
    double algorithm_bandwidth_bytes_per_s;
    double bus_bandwidth_bytes_per_s;
    model_algorithm algorithm;
    model_protocol protocol;
    model_evidence evidence;
    int limiting_tier;                   /**< the busiest tier; -1 for a group of one rank */
    double tier_bytes[MODEL_MAX_TIERS];  /**< what a rank sends on each tier, on average */
    double tier_busy_s[MODEL_MAX_TIERS]; /**< how long each tier's busiest link is occupied */
    model_kernel kernel; /**< the one that ran: the library, where pull or push falls back to it */
    int reserved;
} model_prediction;
#define MODEL_PREDICTION_INIT MODEL_SIZED(model_prediction)

/** Predicts one collective, with no lock, allocation or I/O. It takes constant time, but longer for
 *  siblings that do not line up with the nodes, domains or axes, since each may then differ. A
 *  system caches the groups that it is asked about often, in memory set aside when it opened. The
 *  call that adds a group is slower and later ones are quicker, but no answer changes. */
MODEL_API model_status model_predict(const model_system *system, const model_query *query,
                                     model_prediction *prediction);

/** The same, for a search that has no use for the interval and would rather be quick. `low_s`,
 *  `high_s` and `evidence` are not to be read. */
MODEL_API model_status model_predict_without_interval(const model_system *system,
                                                      const model_query *query,
                                                      model_prediction *prediction);

/** Returns the status that model_predict() would, and puts its cause in words. */
MODEL_API model_status model_query_check(const model_system *system, const model_query *query,
                                         model_error *error);

/* ---- Prepared groups ---------------------------------------------------------------------- */

/** A group and an operation, resolved once to be asked for many sizes. */
typedef struct model_group model_group;

/** What costs O(ranks) to resolve. The arrays are read only while preparing. */
typedef struct model_members {
    size_t size;
    /** NULL, or `ranks` accelerator numbers, counted host by host (host x per_node + position),
     *  in place of the query's ranks_per_domain, stride and axes; `nodes`, if set, bounds them.
     *  On a torus they count through each slice, x fastest. Their order numbers the ranks for
     *  `traffic` and a p2p's ends. Otherwise neighbours are taken to be adjacent, and a root to be
     *  the worst placed. */
    const int *accelerators;
    /** NULL, or an all-to-all's `ranks` x `ranks` weights, a row for each sender. They are scaled
     *  so that the mean row sums to the size asked for. */
    const double *traffic;
} model_members;
#define MODEL_MEMBERS_INIT MODEL_SIZED(model_members)

/** Prepares `query`, whose `bytes` and `tokens` are ignored. `members` may be NULL. The system must
 *  stay open until the group is closed. */
MODEL_API model_status model_group_prepare(const model_system *system, const model_query *query,
                                           const model_members *members, model_group **group,
                                           model_error *error);

/** The time alone, for inner loops. NaN unless 1 <= bytes <= MODEL_MAX_BYTES. On a calibrated
 *  system it may differ from model_group_predict()'s by rounding. */
MODEL_API double model_group_time_s(const model_group *group, int64_t bytes);

MODEL_API model_status model_group_predict(const model_group *group, int64_t bytes,
                                           model_prediction *prediction);

/** Says in a line which timings are nearest to this group and size. As snprintf() does, it returns
 *  the whole length, and `text` may be NULL if `capacity_bytes` is 0. Returns 0 for a bad size. */
MODEL_API size_t model_group_nearest_evidence(const model_group *group, int64_t bytes, char *text,
                                              size_t capacity_bytes);

/** Frees a group. NULL is allowed. */
MODEL_API void model_group_close(model_group *group);

/* ---- Explanations ------------------------------------------------------------------------- */

/** One algorithm with one protocol, at one size.
 *
 *  time_s = launch_s + steps_s + wire_s + kernel_s + ramp_s + correction_s. On the limiting tier,
 *  line_rate x the four efficiencies x sharing = attained_rate, and
 *  wire_s = bytes x traffic_factor / attained_rate. */
typedef struct model_candidate {
    size_t size;
    model_algorithm algorithm;
    model_protocol protocol;
    const char *refusal; /**< NULL, or why it cannot run; then the fields below are zero */
    bool chosen;

    double time_s;
    double launch_s; /**< starting the call */
    double steps_s;  /**< the latency of its steps and messages */
    double wire_s;   /**< moving the bytes at the attained rate */
    double kernel_s; /**< local copies, kernels slower than the links, other tiers' phases */
    double ramp_s;   /**< filling pipelines and channels; negative where steps hide transfer */

    int limiting_tier;
    double links;                 /**< links of that tier in use, for each rank */
    double line_rate_bytes_per_s; /**< of those links together, net of encoding */
    double packet_efficiency;     /**< payload over bytes on the wire */
    double path_efficiency;       /**< a NIC's slot, staging through the host, background load */
    double protocol_efficiency;   /**< the share that the library and protocol attain */
    double algorithm_efficiency;
    double sharing; /**< what sibling groups, uplinks and uneven load leave of those links */
    double attained_rate_bytes_per_s;
    double traffic_factor; /**< bytes that a rank sends on that tier, for each byte of the size */

    double correction_s; /**< what a calibration adds or takes away; 0 on a stock system */

    bool lacks_ring; /**< the limiting tier is a graph, whose links form no ring of these ranks */
    bool uses_via;   /**< so it takes that tier's host link, which `links` and the rates describe */
    char reserved[6];

    model_kernel kernel; /**< whose algorithm it is */
    int reserved_2;
} model_candidate;
#define MODEL_CANDIDATE_INIT MODEL_SIZED(model_candidate)

/** How many candidates the operation has, whether or not they can run. */
MODEL_API size_t model_group_candidate_count(const model_group *group);

MODEL_API model_status model_group_candidate(const model_group *group, size_t index, int64_t bytes,
                                             model_candidate *candidate);

/** Where the ranks sit. Of siblings that lie differently, it is the slowest at large sizes. */
typedef struct model_placement {
    size_t size;
    int nodes;
    int ranks_per_node; /**< on the fullest */
    int domains;        /**< scale-up domains */
    int siblings;
    int slice[MODEL_MAX_AXES]; /**< zeros without a torus */
    unsigned wrapped_axes;
} model_placement;
#define MODEL_PLACEMENT_INIT MODEL_SIZED(model_placement)

MODEL_API model_status model_group_placement(const model_group *group, model_placement *placement);

/* ---- Looking inside a system -------------------------------------------------------------- */

/** A link's rate and packet format. */
typedef struct model_link {
    size_t size;
    char name[64];
    double line_rate_bytes_per_s; /**< lanes x signalling x encoding */
    double latency_s;
    double max_payload_bytes; /**< 0 where no packet format is known */
    double header_bytes;
    double flit_bytes;
    double fixed_efficiency; /**< the share left by losses that do not depend on the payload */
} model_link;
#define MODEL_LINK_INIT MODEL_SIZED(model_link)

/** Payload over bytes on the wire, for one message of that size. */
MODEL_API double model_link_efficiency(const model_link *link, double message_bytes);

typedef struct model_tier {
    size_t size;
    const char *name;
    const char *topology;
    int accelerators;             /**< in one domain of this tier; 0 for the network */
    double links_per_accelerator; /**< a fraction where accelerators share them */
} model_tier;
#define MODEL_TIER_INIT MODEL_SIZED(model_tier)

MODEL_API const char *model_system_name(const model_system *system);

/** Tiers are numbered from the innermost. */
MODEL_API int model_system_tier_count(const model_system *system);

/** Describes a tier and its link. Either output may be NULL. */
MODEL_API model_status model_system_tier(const model_system *system, int index, model_tier *tier,
                                         model_link *link);

/* ---- Parameters --------------------------------------------------------------------------- */

typedef enum model_standing {
    MODEL_STANDING_GIVEN, /**< by a user's file or an override that names no standing */
    MODEL_STANDING_PUBLISHED,
    MODEL_STANDING_DERIVED,
    MODEL_STANDING_FITTED, /**< to timings of collectives */
    MODEL_STANDING_ASSUMED,
    MODEL_STANDING_TUNED /**< fitted to training steps; no timing of a collective can move it */
} model_standing;

typedef struct model_parameter {
    size_t size;
    char name[128];   /**< such as "tiers.network.link.max_payload" */
    const char *help; /**< what it means, in a line */
    const char *text; /**< as written, such as "4 KiB"; "" if it was set as a number */
    double value;     /**< in `unit`; NaN for a name, a word or a list */
    const char *unit; /**< "s", "B", "B/s", "FLOP/s" or "" */
    double minimum;
    double maximum;
    model_standing standing;
    const char *source;
    const char *origin;     /**< where it was set: "links/roce", a path, "override" or "default" */
    const char *origin_key; /**< its key there */
    double prior;           /**< without measurements: its `prior`, or the value it replaced */
    const char *prior_origin; /**< where the replaced value was set; "" if it states a prior */
#if UINTPTR_MAX == UINT32_MAX
    int reserved;
#endif
} model_parameter;
#define MODEL_PARAMETER_INIT MODEL_SIZED(model_parameter)

MODEL_API size_t model_system_parameter_count(const model_system *system);

MODEL_API model_status model_system_parameter(const model_system *system, size_t index,
                                              model_parameter *parameter);

/** Finds a parameter by name. "tiers." may be left off, here and in overrides. */
MODEL_API model_status model_system_find_parameter(const model_system *system, const char *name,
                                                   model_parameter *parameter, model_error *error);

/** True if the user set this parameter, in a file or an override, and it changes no answer on this
 *  system. Then `warning`, which may be NULL, names it and says why. Each such parameter takes a
 *  few milliseconds to find, and the others far less. */
MODEL_API bool model_system_parameter_warning(const model_system *system, size_t index,
                                              model_error *warning);

typedef struct model_override {
    const char *name; /**< a parameter; "library" and a tier's "link" swap the whole part */
    const char *text; /**< as in a system file, such as "800 Gb/s"; NULL to use `value` */
    double value;     /**< in the parameter's unit */
} model_override;

/** Makes a new system with some parameters changed. Either system may be closed first. */
MODEL_API model_status model_system_derive(const model_system *base,
                                           const model_override *overrides, size_t count,
                                           model_system **derived, model_error *error);

/* ---- The stock database ------------------------------------------------------------------- */

typedef enum model_part {
    MODEL_PART_SYSTEM,
    MODEL_PART_LINK,
    MODEL_PART_ACCELERATOR,
    MODEL_PART_LIBRARY,
    MODEL_PART_FRAMEWORK,
    MODEL_PART_KERNEL,
    MODEL_PART_ENGINE
} model_part;

/** The name of a stock entry, in alphabetical order; NULL past the last. */
MODEL_API const char *model_stock_name(model_part part, size_t index);

/** `parameter` and its strings last only for the call. */
typedef void model_parameter_visitor(const model_parameter *parameter, void *context);

/** Calls `visit` for each parameter of an entry, found as model_system_open() finds systems. */
MODEL_API model_status model_part_visit(model_part part, const char *name_or_path,
                                        model_parameter_visitor *visit, void *context,
                                        model_error *error);

MODEL_API model_status model_link_find(const char *name_or_path, model_link *link,
                                       model_error *error);

/* ---- Transformers ------------------------------------------------------------------------- */

/** The shape of a decoder-only language model. */
typedef struct model_transformer model_transformer;

/** Reads a Hugging Face config.json, given its path or its folder's. */
MODEL_API model_status model_transformer_open(const char *path, model_transformer **transformer,
                                              model_error *error);

MODEL_API model_status model_transformer_open_text(const char *json, size_t length_bytes,
                                                   model_transformer **transformer,
                                                   model_error *error);

/** Frees a transformer. NULL is allowed. */
MODEL_API void model_transformer_close(model_transformer *transformer);

typedef struct model_shape {
    size_t size;
    const char *model_type;
    int64_t parameters;
    int64_t active_parameters; /**< all but the experts that a token is not routed to */
    int layers;
    int expert_layers; /**< those with routed experts */
    int hidden_size;
    int heads;
    int kv_heads;
    int vocabulary;
    int experts; /**< routed ones in a layer; 0 in a dense model */
    int experts_per_token;
    bool gated_mlp;
    bool latent_attention;
    bool tied_embeddings;
    char reserved[5];
} model_shape;
#define MODEL_SHAPE_INIT MODEL_SIZED(model_shape)

MODEL_API model_status model_transformer_shape(const model_transformer *transformer,
                                               model_shape *shape);

/** Something that the file asks for and the model leaves out or assumes; NULL past the last. */
MODEL_API const char *model_transformer_note(const model_transformer *transformer, size_t index);

/* ---- Jobs, layouts and steps -------------------------------------------------------------- */

#define MODEL_MAX_DIMENSIONS 8

typedef enum model_dimension {
    MODEL_DIMENSION_TP, /**< tensor */
    MODEL_DIMENSION_CP, /**< context */
    MODEL_DIMENSION_EP, /**< expert */
    MODEL_DIMENSION_DP, /**< data */
    MODEL_DIMENSION_PP  /**< pipeline */
} model_dimension;

typedef enum model_workload {
    MODEL_WORKLOAD_TRAINING
} model_workload;

/** Each is an entry of hwdb/frameworks, and a system's parameters `frameworks.NAME.*`. */
typedef enum model_framework {
    MODEL_FRAMEWORK_AUTO, /**< the accelerator's usual one: MaxText on TPUs, else Megatron-LM */
    MODEL_FRAMEWORK_MEGATRON,
    MODEL_FRAMEWORK_TORCHTITAN,
    MODEL_FRAMEWORK_MAXTEXT,
    MODEL_FRAMEWORK_NANOTRON,
    MODEL_FRAMEWORK_OTHER /**< has every technique, and no constants of its own */
} model_framework;

typedef enum model_precision {
    MODEL_PRECISION_BF16,
    MODEL_PRECISION_FP16,
    MODEL_PRECISION_FP8,  /**< in the layers' GEMMs; the rest stays in 16 bits */
    MODEL_PRECISION_NVFP4 /**< the same, in 4 bits */
} model_precision;

/** How FP8 or FP4 values are scaled. */
typedef enum model_recipe {
    MODEL_RECIPE_AUTO,       /**< tensorwise in FP8, and nvfp4 in NVFP4; none in 16 bits */
    MODEL_RECIPE_TENSORWISE, /**< one scale for a tensor */
    MODEL_RECIPE_BLOCKWISE,  /**< one for 128 activations, or 128 x 128 weights */
    MODEL_RECIPE_MXFP8,      /**< one for 32 values */
    MODEL_RECIPE_NVFP4       /**< one for 16 values */
} model_recipe;

typedef enum model_routing {
    MODEL_ROUTING_BALANCED, /**< a random router, as in benchmarks that force balance */
    MODEL_ROUTING_REAL      /**< the model's own router, which favours some experts */
} model_routing;

/** What is replayed as CUDA graphs, with no work for the host. */
typedef enum model_graphs {
    MODEL_GRAPHS_NONE,
    MODEL_GRAPHS_PARTIAL, /**< all of a layer but its dispatch and its experts */
    MODEL_GRAPHS_FULL     /**< all forward and backward passes */
} model_graphs;

typedef enum model_optimizer_state {
    MODEL_OPTIMIZER_STATE_FP32,        /**< an FP32 copy of the weights, and FP32 moments */
    MODEL_OPTIMIZER_STATE_BF16,        /**< 16-bit moments, and no FP32 copy */
    MODEL_OPTIMIZER_STATE_BF16_MOMENTS /**< 16-bit moments beside an FP32 copy */
} model_optimizer_state;

/** The type in which gradients are summed and reduced. */
typedef enum model_gradients {
    MODEL_GRADIENTS_AUTO, /**< FP32, but 16 bits with 16-bit state and in FSDP's reductions */
    MODEL_GRADIENTS_FP32,
    MODEL_GRADIENTS_BF16
} model_gradients;

typedef enum model_attention {
    MODEL_ATTENTION_FLASH,
    MODEL_ATTENTION_PLAIN /**< unfused: it writes its scores to memory */
} model_attention;

typedef enum model_toggle {
    MODEL_TOGGLE_AUTO,
    MODEL_TOGGLE_OFF,
    MODEL_TOGGLE_ON
} model_toggle;

/** A user's own runs, which correct the predictions of others like them. Threads may share it once
 *  all have been added. It needs none of their systems or transformers to stay open. */
typedef struct model_runs model_runs;

/** What is to be run; none of it is searched. Set `gpus`, `global_batch` and `seq`. Zero in any
 *  other field means its default, which follows the semicolon in its comment. */
typedef struct model_job {
    size_t size;
    model_workload workload;
    int gpus;
    int global_batch; /**< sequences in a step */
    int seq;          /**< tokens in a sequence */
    model_precision precision;
    model_attention attention;
    model_toggle overlap;      /**< TP, DP and PP traffic runs beside compute; on */
    model_toggle fp8_dispatch; /**< tokens go to their experts in FP8; off */
    const char *order;         /**< the dimensions, innermost first; "tp-cp-ep-dp-pp" */
    double imbalance;          /**< the busiest EP rank's tokens over the mean; a random router's */
    double memory_limit_bytes; /**< what a rank may allocate; the accelerator's usable memory */
    double capacity; /**< each expert is cut or padded to this times the mean tokens; dropless */
    model_framework framework;
    model_recipe recipe;
    model_routing routing;
    int mtp; /**< multi-token prediction layers, extra to the model's own; none */
    model_graphs graphs;
    model_optimizer_state optimizer_state;
    model_gradients gradients;
    int reserved;
    double train_tokens; /**< in the whole run, for a step's `train_days`; none */
    double price;        /**< of a GPU for an hour, in any currency, for `train_cost`; none */
    const model_runs *measured; /**< steps from model_runs_add_step(), which correct it; none */
#if UINTPTR_MAX == UINT32_MAX
    int reserved_after_measured;
#endif
} model_job;
#define MODEL_JOB_INIT MODEL_SIZED(model_job)

/** The words are ZeRO's stages: "0", "1", "3" and "2". */
typedef enum model_zero {
    MODEL_ZERO_AUTO,
    MODEL_ZERO_REPLICATED,
    MODEL_ZERO_OPTIMIZER, /**< a distributed optimiser */
    MODEL_ZERO_FULL,      /**< FSDP: weights and gradients are sharded too */
    MODEL_ZERO_GRADIENTS  /**< ZeRO-2: the optimiser and gradients are sharded, but not weights */
} model_zero;

typedef enum model_recompute {
    MODEL_RECOMPUTE_AUTO,
    MODEL_RECOMPUTE_NONE,
    MODEL_RECOMPUTE_SELECTIVE, /**< plain attention's scores; with flash, norms and the like */
    MODEL_RECOMPUTE_FULL
} model_recompute;

typedef enum model_cp_exchange {
    MODEL_CP_EXCHANGE_AUTO, /**< the quicker */
    MODEL_CP_EXCHANGE_RING,
    MODEL_CP_EXCHANGE_ALLTOALL,
    MODEL_CP_EXCHANGE_ALLGATHER /**< of keys and values */
} model_cp_exchange;

typedef enum model_dispatch {
    MODEL_DISPATCH_AUTO, /**< the quicker if the job overlaps; otherwise an all-to-all */
    MODEL_DISPATCH_ALLTOALL,
    /** As in DeepEP: a token is sent once to each NVLink domain that it is routed to or, within one
     *  domain, once to each rank. */
    MODEL_DISPATCH_FAN_OUT
} model_dispatch;

/** Zero is 1F1B, so the schedule is searched only on request. */
typedef enum model_schedule {
    MODEL_SCHEDULE_1F1B, /**< the default; interleaved when vp is above 1 */
    MODEL_SCHEDULE_AUTO, /**< tries every schedule; a plan's layouts name the one that was chosen */
    MODEL_SCHEDULE_ZB_1P,      /**< zero-bubble, in the memory of 1F1B */
    MODEL_SCHEDULE_ZB_2P,      /**< zero-bubble, in twice that */
    MODEL_SCHEDULE_ZB_V,       /**< zero-bubble, with two chunks on a rank: vp is 2 */
    MODEL_SCHEDULE_DUALPIPE,   /**< fed from both ends, so a rank holds two stages' weights */
    MODEL_SCHEDULE_DUALPIPE_V, /**< DualPipe with two chunks on a rank, and no copy: vp is 2 */
    MODEL_SCHEDULE_SUPPORTED   /**< a search tries those that the framework has; elsewhere 1F1B */
} model_schedule;

/** How a job is spread: gpus = tp x cp x dp x pp. For the experts, ep x etp divides
 *  gpus / pp. model_plan_search() searches each field from `tp` to `recompute` that is zero.
 *  model_step_predict() takes 1, a distributed optimiser and no recomputation for them. */
typedef struct model_layout {
    size_t size;
    int tp;
    int pp;
    int vp; /**< virtual stages on each pipeline rank */
    int cp;
    int ep;
    int dp; /**< follows from the others */
    int micro_batch;
    model_zero zero;
    model_recompute recompute;
    model_toggle sequence_parallel; /**< on if tp is above 1 and divides a rank's tokens */
    model_cp_exchange cp_exchange;
    model_dispatch dispatch;
    model_schedule schedule;
    int reserved;
    int etp;      /**< tensor parallel degree of the experts; 1 */
    int replicas; /**< hybrid sharding: copies of the sharded state, which divide dp; 1 */
    model_toggle ep_overlap; /**< expert traffic hides behind another micro-batch; off */
    int recompute_layers;    /**< full recomputation repeats this many of a chunk's layers; all */
} model_layout;
#define MODEL_LAYOUT_INIT MODEL_SIZED(model_layout)

/** step_s = compute_s + bubble_s + the sum of exposed_s, on the slowest pipeline rank.
 *  memory_bytes = weights + gradients + optimizer + activations, on the fullest rank. */
typedef struct model_step {
    size_t size;
    double step_s;
    double expected_error; /**< the mean relative error to expect of step_s */
    double tokens_per_s;
    double mfu; /**< causal attention, no recomputation, over the peak of the job's precision */
    int micro_batches;

    double compute_s;
    double optimizer_s; /**< the part of compute_s that updates the weights */
    double host_s;      /**< the part of compute_s spent waiting for the host to launch work */
    double bubble_s;
    double exposed_s[MODEL_MAX_DIMENSIONS];  /**< by model_dimension: what overlap does not hide */
    double traffic_s[MODEL_MAX_DIMENSIONS];  /**< the same traffic if none were hidden */
    double sent_bytes[MODEL_MAX_DIMENSIONS]; /**< by a rank: size x count x model_bus_factor() */

    double memory_bytes; /**< the peak allocation */
    double weights_bytes;
    double gradients_bytes;
    double optimizer_bytes;
    double activations_bytes;
    double memory_limit_bytes;
    double excess_bytes; /**< by how much it misses the limit; 0 if it fits */
    bool fits;
    bool tied; /**< in a plan: it fits, and may well be as quick as the best, or is the best */
    char reserved[6];

    int domains;   /**< the scale-up domains that it takes at least, such as an NVL72's racks */
    int idle_gpus; /**< accelerators that it leaves out of those, if it needs extra ones; else 0 */

    double low_step_s; /**< an 80% interval for step_s */
    double high_step_s;
    model_evidence evidence; /**< measured only with the job's own measured steps */
    int reserved_after_evidence;

    double low_memory_bytes; /**< a likely range for memory_bytes */
    double high_memory_bytes;
    bool tight; /**< it fits, but would not at the top of that range */
    char reserved_after_tight[7];

    double train_days; /**< for the job's `train_tokens`, with no failures or checkpoints; else 0 */
    double train_cost; /**< of its GPUs for that time, at the job's `price` */

    /** The factors by which the job's measured steps have changed these times; 1 without any. */
    double compute_correction;
    double host_correction;
    double traffic_correction[MODEL_MAX_DIMENSIONS];
} model_step;
#define MODEL_STEP_INIT MODEL_SIZED(model_step)

/** Predicts one layout, whether or not it fits, with no lock, allocation or I/O. With
 *  MODEL_SCHEDULE_AUTO it gives the quickest schedule that fits, or else the nearest miss. */
MODEL_API model_status model_step_predict(const model_system *system,
                                          const model_transformer *transformer,
                                          const model_job *job, const model_layout *layout,
                                          model_step *step, model_error *error);

/** A rule of the job's framework that the layout breaks; NULL past the last, or if
 *  model_step_predict() would fail. Such a layout is still timed, as releases and forks vary. */
MODEL_API const char *model_step_note(const model_system *system,
                                      const model_transformer *transformer, const model_job *job,
                                      const model_layout *layout, size_t which);

/* ---- Plans -------------------------------------------------------------------------------- */

#define MODEL_MAX_LAYOUTS 100 /**< in a plan; a later library may rank more */

/** Layouts, ranked. */
typedef struct model_plan model_plan;

/** Searches what `given`, which may be NULL, leaves open. The plan has the quickest layout that
 *  fits for each tp, pp, cp and ep, quickest first, up to MODEL_MAX_LAYOUTS. If only one such set
 *  is possible, it has each of its variants that fits. When nothing fits it has the nearest misses,
 *  nearest first. So it is never empty, and a layout given in full is always its first. The system
 *  and the transformer must stay open until the plan is closed. */
MODEL_API model_status model_plan_search(const model_system *system,
                                         const model_transformer *transformer, const model_job *job,
                                         const model_layout *given, model_plan **plan,
                                         model_error *error);

/** Frees a plan. NULL is allowed. */
MODEL_API void model_plan_close(model_plan *plan);

MODEL_API size_t model_plan_count(const model_plan *plan);

/** How many layouts the search considered. */
MODEL_API size_t model_plan_searched(const model_plan *plan);

/** The job, with its defaults filled in but for `imbalance`, which depends on the layout. */
MODEL_API model_status model_plan_job(const model_plan *plan, model_job *job);

/** A layout, with nothing left open, and its step. Either output may be NULL. */
MODEL_API model_status model_plan_layout(const model_plan *plan, size_t index, model_layout *layout,
                                         model_step *step);

/** A layout's tokens a second for each GPU, over those of `baseline`'s best layout, which is
 *  usually the same job on fewer GPUs. NaN if either does not fit, or for a bad index. */
MODEL_API double model_plan_scaling_efficiency(const model_plan *plan, size_t index,
                                               const model_plan *baseline);

/** One kind of call that a rank makes during a step. */
typedef struct model_collective {
    size_t size;
    const char *purpose; /**< such as "gather activations" */
    model_dimension dimension;
    model_op op;
    model_algorithm algorithm;
    int ranks;
    int stride;
    int tier; /**< the tier that limits the call */
    const char *tier_name;
    int64_t bytes;    /**< of one call, as in a model_query */
    int64_t count;    /**< calls in a step */
    double time_s;    /**< of one call */
    double total_s;   /**< of them all */
    double exposed_s; /**< what they add to the step */
} model_collective;
#define MODEL_COLLECTIVE_INIT MODEL_SIZED(model_collective)

MODEL_API size_t model_plan_collective_count(const model_plan *plan, size_t index);

MODEL_API model_status model_plan_collective(const model_plan *plan, size_t index, size_t which,
                                             model_collective *call);

/** Writes a layout's Megatron-LM flags, quoted for a shell. As snprintf() does, it returns their
 *  whole length, and `text` may be NULL if `capacity_bytes` is 0. Returns 0 for a bad index. */
MODEL_API size_t model_plan_megatron_flags(const model_plan *plan, size_t index, char *text,
                                           size_t capacity_bytes);

/** The same for the job's own framework: Megatron-LM's flags, lines of a torchtitan recipe, or
 *  MaxText's arguments. For other frameworks it writes nothing. */
MODEL_API size_t model_plan_settings(const model_plan *plan, size_t index, char *text,
                                     size_t capacity_bytes);

/** The variables that those settings need, as in "A=1 B=2"; NULL for a bad index. */
MODEL_API const char *model_plan_environment(const model_plan *plan, size_t index);

/** Something to know before running a layout, such as a rule of its framework that it breaks, or
 *  what the settings cannot express; NULL past the last. */
MODEL_API const char *model_plan_note(const model_plan *plan, size_t index, size_t which);

/** What one better link would give, with the search run again. */
typedef struct model_upgrade {
    size_t size;
    char name[128];     /**< "nvlink", "network", "network.via" or "network.oversubscription" */
    const char *change; /**< such as "twice the rate" */
    int tier;
    double step_s;
    double saving; /**< the share of the best layout's step that it saves */
} model_upgrade;
#define MODEL_UPGRADE_INIT MODEL_SIZED(model_upgrade)

MODEL_API size_t model_plan_upgrade_count(const model_plan *plan);

/** Each call costs a search. */
MODEL_API model_status model_plan_upgrade(const model_plan *plan, size_t which,
                                          model_upgrade *upgrade, model_error *error);

/* ---- Measured runs ------------------------------------------------------------------------ */

/** Makes an empty set of runs. NULL if memory ran out. */
MODEL_API model_runs *model_runs_create(void);

/** Frees them. NULL is allowed. */
MODEL_API void model_runs_close(model_runs *runs);

/** Adds a measured step of a layout, which is read as in model_step_predict(). A step that is
 *  quicker than the accelerators' peak allows is MODEL_ERROR_ARGUMENT. */
MODEL_API model_status model_runs_add_step(model_runs *runs, const model_system *system,
                                           const model_transformer *transformer,
                                           const model_job *job, const model_layout *layout,
                                           double step_s, model_error *error);

/* ---- Serving ------------------------------------------------------------------------------ */

/** Each is an entry of hwdb/engines, and a system's parameters `engines.NAME.*`. */
typedef enum model_engine {
    MODEL_ENGINE_VLLM,
    MODEL_ENGINE_SGLANG,
    MODEL_ENGINE_TRTLLM
} model_engine;

typedef enum model_weights {
    MODEL_WEIGHTS_AUTO, /**< what the config's quantization_config names, or else BF16 */
    MODEL_WEIGHTS_BF16,
    MODEL_WEIGHTS_FP8,
    MODEL_WEIGHTS_FP4 /**< NVFP4 or MXFP4; a mixture of experts keeps its attention in BF16 */
} model_weights;

typedef enum model_kv_cache {
    MODEL_KV_CACHE_BF16,
    MODEL_KV_CACHE_FP8
} model_kv_cache;

/** What is to be served. Set `gpus`, `input_tokens` and `output_tokens`. Zero in any other field
 *  means its default, which follows the semicolon in its comment. */
typedef struct model_service {
    size_t size;
    const model_runs *measured; /**< your own runs, which correct the answer; none */
    int gpus;
    int input_tokens; /**< of a request, on average, like output_tokens */
    int output_tokens;
    int concurrency; /**< requests in flight in all; the most that fit and meet the targets */
    model_engine engine;
    model_weights weights;
    model_kv_cache kv_cache;
    int requests_per_client;   /**< the clients start at once, which lifts the mean TTFT; 10 */
    double max_ttft_s;         /**< the target for the mean time to the first token; none */
    double max_tpot_s;         /**< and for the mean time for each later token; none */
    double price;              /**< of one accelerator for an hour, in any currency; none */
    double memory_limit_bytes; /**< what a rank may allocate; the engine's share of the memory */
} model_service;
#define MODEL_SERVICE_INIT MODEL_SIZED(model_service)

typedef enum model_pools {
    MODEL_POOLS_AUTO, /**< separate if a `prefill_` field is set; otherwise shared */
    MODEL_POOLS_SHARED,
    MODEL_POOLS_SEPARATE, /**< some replicas only prefill, and send each cache to the others */
    MODEL_POOLS_BOTH      /**< a search tries each */
} model_pools;

/** How a service is spread. A replica has tp x pp accelerators. With separate pools, the fields
 *  before `pools` describe the one that decodes. A search tries each field that is zero. */
typedef struct model_deployment {
    size_t size;
    int tp;
    int pp;
    int ep; /**< the experts are dealt to `ep` sets of the `tp` ranks, and split within a set */
    model_toggle attention_dp; /**< each of the `tp` ranks has all of attention, and own requests */
    int replicas;
    model_pools pools;
    int prefill_tp;
    int prefill_pp;
    int prefill_ep;
    model_toggle prefill_attention_dp;
    int prefill_replicas;
    int reserved;
} model_deployment;
#define MODEL_DEPLOYMENT_INIT MODEL_SIZED(model_deployment)

/** A deployment at one load. Times are means, and rates are of output tokens.
 *  tpot_s = decode_s + interruption_s + the sum of traffic_s. */
typedef struct model_serving {
    size_t size;
    const char *broken_rule; /**< NULL, or why the engine would refuse the layout */
    double ttft_s;           /**< queueing included */
    double tpot_s;
    double low_tpot_s; /**< 80% of real deployments should fall between this and high_tpot_s */
    double high_tpot_s;
    double tokens_per_s;
    double tokens_per_s_per_gpu; /**< over all the service's `gpus`, idle ones too */
    double million_tokens_cost;  /**< 0 without a price */
    double running;              /**< requests that decode at once, in all replicas */
    int concurrency;
    int max_requests; /**< that the caches of all replicas hold, at their full length */
    int idle_gpus;
    model_evidence evidence;

    double decode_s;       /**< a decode step, without its collectives */
    double interruption_s; /**< what other requests' prefills add, without theirs */
    double traffic_s[MODEL_MAX_DIMENSIONS];  /**< by model_dimension: the collectives of both */
    double sent_bytes[MODEL_MAX_DIMENSIONS]; /**< in a decode step, counted as in model_step */

    double transfer_bytes; /**< with separate pools: one request's cache, as it is sent */
    double transfer_s;
    double balanced_ratio; /**< prefill GPUs that would just feed one decode GPU at this load */

    /* On the fullest rank of the pool that decodes, unless only the other does not fit. */
    double weights_bytes;
    double buffers_bytes; /**< activations, graphs and the runtime */
    double cache_bytes;   /**< what the limit leaves for the KV cache */
    double request_bytes; /**< the cache of one request at its full length */
    double excess_bytes;  /**< by how much the weights, buffers and one request miss the limit */

    double target_miss; /**< the worse of ttft_s and tpot_s over its target, less 1; 0 if met */
    bool fits;
    bool tied; /**< in a plan: it is as good as the best, within the model's error */
    char reserved[6];
} model_serving;
#define MODEL_SERVING_INIT MODEL_SIZED(model_serving)

/** Predicts one deployment, whether or not it fits, with no lock, allocation or I/O. Where a field
 *  is zero, pp and ep are 1, attention is not data-parallel, tp takes all the accelerators that are
 *  left, and there are as many replicas as fit. A prefill pool is one replica like the others. */
MODEL_API model_status model_serving_predict(const model_system *system,
                                             const model_transformer *transformer,
                                             const model_service *service,
                                             const model_deployment *deployment,
                                             model_serving *serving, model_error *error);

/** Adds a run of a deployment, as model_serving_predict() takes it, with its concurrency. Pass 0
 *  for what was not measured. `tokens_per_s` is used only where there is no `tpot_s`. */
MODEL_API model_status model_runs_add_serving(model_runs *runs, const model_system *system,
                                              const model_transformer *transformer,
                                              const model_service *service,
                                              const model_deployment *deployment, double ttft_s,
                                              double tpot_s, double tokens_per_s,
                                              model_error *error);

/** Deployments, ranked. */
typedef struct model_serving_plan model_serving_plan;

/** Searches what `given`, which may be NULL, leaves open, and keeps up to MODEL_MAX_LAYOUTS. Those
 *  that meet the targets come first, by tokens_per_s, and then the nearest misses. Those that do
 *  not fit are listed only if none does, so the plan is never empty. The system and the transformer
 *  must stay open until the plan is closed. */
MODEL_API model_status model_serving_plan_search(const model_system *system,
                                                 const model_transformer *transformer,
                                                 const model_service *service,
                                                 const model_deployment *given,
                                                 model_serving_plan **plan, model_error *error);

/** Frees a plan. NULL is allowed. */
MODEL_API void model_serving_plan_close(model_serving_plan *plan);

MODEL_API size_t model_serving_plan_count(const model_serving_plan *plan);

/** How many deployments the search considered. */
MODEL_API size_t model_serving_plan_searched(const model_serving_plan *plan);

/** The service, with its defaults filled in but for `concurrency`. */
MODEL_API model_status model_serving_plan_service(const model_serving_plan *plan,
                                                  model_service *service);

/** A deployment, with nothing left open, and its prediction. Either output may be NULL. */
MODEL_API model_status model_serving_plan_deployment(const model_serving_plan *plan, size_t index,
                                                     model_deployment *deployment,
                                                     model_serving *serving);

typedef enum model_phase {
    MODEL_PHASE_DECODE,
    MODEL_PHASE_PREFILL
} model_phase;

/** A kind of call in one step of a phase; MODEL_ERROR_ARGUMENT past the last. With separate pools,
 *  prefill ends with the transfer of a cache, as `count` streams at once, in dimension DP. */
MODEL_API model_status model_serving_plan_collective(const model_serving_plan *plan, size_t index,
                                                     model_phase phase, size_t which,
                                                     model_collective *call);

/** Writes the shell command that starts one replica of the phase's pool, with the checkpoint as
 *  "$MODEL". As snprintf() does, it returns the whole length, and `text` may be NULL if
 *  `capacity_bytes` is 0. Returns 0 for a bad index, or for prefill if it has no pool. */
MODEL_API size_t model_serving_plan_command(const model_serving_plan *plan, size_t index,
                                            model_phase phase, char *text, size_t capacity_bytes);

/* ---- Words and quantities ----------------------------------------------------------------- */

/** The enums that have words: "all_reduce", "nvls_tree", "ll128", "fp8", "graph", ... */
typedef enum model_vocabulary {
    MODEL_WORDS_OP,
    MODEL_WORDS_ALGORITHM,
    MODEL_WORDS_PROTOCOL,
    MODEL_WORDS_DATATYPE,
    MODEL_WORDS_LAUNCH,
    MODEL_WORDS_EVIDENCE,
    MODEL_WORDS_STANDING,
    MODEL_WORDS_PART,
    MODEL_WORDS_WORKLOAD,
    MODEL_WORDS_PRECISION,
    MODEL_WORDS_ATTENTION,
    MODEL_WORDS_TOGGLE,
    MODEL_WORDS_ZERO,
    MODEL_WORDS_RECOMPUTE,
    MODEL_WORDS_CP_EXCHANGE,
    MODEL_WORDS_DISPATCH,
    MODEL_WORDS_SCHEDULE,
    MODEL_WORDS_DIMENSION,
    MODEL_WORDS_FRAMEWORK,
    MODEL_WORDS_RECIPE,
    MODEL_WORDS_ROUTING,
    MODEL_WORDS_GRAPHS,
    MODEL_WORDS_OPTIMIZER_STATE,
    MODEL_WORDS_GRADIENTS,
    MODEL_WORDS_KERNEL,
    MODEL_WORDS_ENGINE,
    MODEL_WORDS_WEIGHTS,
    MODEL_WORDS_KV_CACHE,
    MODEL_WORDS_POOLS
} model_vocabulary;

/** The word for an enum's value; NULL past the last. */
MODEL_API const char *model_word(model_vocabulary vocabulary, int value);

/** What an operation, an algorithm, a schedule or an evidence level is, in a line; else NULL. */
MODEL_API const char *model_word_help(model_vocabulary vocabulary, int value);

/** Case, spaces, hyphens and underscores do not matter: "AllReduce" is "all_reduce". */
MODEL_API model_status model_parse_word(model_vocabulary vocabulary, const char *text, int *value,
                                        model_error *error);

/** The one of `words` that `text` is most likely a slip for; NULL if none is close. */
MODEL_API const char *model_nearest_word(const char *text, const char *const *words, size_t count);

typedef enum model_quantity {
    MODEL_QUANTITY_NUMBER, /**< "0.5", "50%", "128/130" */
    MODEL_QUANTITY_BYTES,  /**< "512", "1GiB" and "1G" (2^30), "1 GB" (10^9) */
    MODEL_QUANTITY_TIME,   /**< "1.2 us"; the unit is required */
    MODEL_QUANTITY_RATE,   /**< "50 GB/s", "400Gbps", "32 GT/s"; the unit is required */
    MODEL_QUANTITY_FLOPS   /**< "989 TFLOP/s"; the unit is required */
} model_quantity;

/** Reads a finite quantity that is not negative, in bytes, seconds, bytes/s or FLOP/s. */
MODEL_API model_status model_parse_quantity(model_quantity quantity, const char *text,
                                            double *value, model_error *error);

/** Reads a query's size, from 1 to MODEL_MAX_BYTES. "0.1 GiB" is rounded, and "1.5" refused. */
MODEL_API model_status model_parse_bytes(const char *text, int64_t *bytes, model_error *error);

/** nccl-tests' ratio of bus bandwidth to algorithm bandwidth. */
MODEL_API double model_bus_factor(model_op op, int ranks);

#ifdef __cplusplus
}

template <typename Struct> inline Struct model_sized()
{
    Struct value = {};
    value.size = sizeof value;
    return value;
}
#endif

#endif
