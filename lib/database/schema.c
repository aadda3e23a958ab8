#include "schema.h"

#include "models/arithmetic.h"
#include "plan/framework_rules.h"
#include "spelling.h"
#include "words.h"

const char *const flag_words[] = {"off", "on", "false", "true", "no", "yes", "0", "1", NULL};
const char *const topology_words[] = {"switch", "mesh", "tree", "graph", "torus", "fat-tree", NULL};
static const char *const algorithm_section_words[] = {ALGORITHMS(ROW_AS_WORD) NULL};
static const char *const role_words[] = {"peer", "host", "network", NULL};
static const char *const port_words[] = {"other", "infiniband", "ethernet", "efa", NULL};
static const char *const routing_words[] = {"adaptive", "static", NULL};
static const char *const library_kind_words[] = {"other", "nccl", "rccl", "hccl", "mpi", NULL};
static const char *const all_reduce_words[] = {"library", "pull", "push", NULL};
static const char *const use_words[] = {"off", "on", "on-request", NULL};

/* A type with its range. The ranges keep every prediction finite and positive. */
#define NUMBER(kind) FIELD_NUMBER, .quantity = MODEL_QUANTITY_##kind
#define SHARE        FIELD_NUMBER, .minimum = 1e-4, .maximum = 1
#define FRACTION     FIELD_NUMBER, .maximum = 1
#define SCALE        FIELD_NUMBER, .maximum = 1e3
#define RATIO        FIELD_NUMBER, .minimum = 1, .maximum = 1e3
#define TIME         NUMBER(TIME), .maximum = 10
#define RATE         NUMBER(RATE), .minimum = 1e3, .maximum = 1e16
#define FLOPS        NUMBER(FLOPS), .maximum = 1e21
#define PACKET       NUMBER(BYTES), .maximum = 1 << 24
#define COUNT(most)  FIELD_COUNT, .minimum = 1, .maximum = (most)
#define WORD(list)   FIELD_WORD, .words = (list)
#define FLAG         WORD(flag_words)
#define WORDS(list)  FIELD_WORDS, .words = (list)
#define ON(topology) (1U << TOPOLOGY_##topology)
#define NETWORK      .topologies = ON(FAT_TREE)

/* clang-format off */
/* One key: its name, its member of the struct SECTION, its type, then any members of `field`. */
#define ROW(name, member, ...) {.key = (name), .offset = offsetof(SECTION, member), .type = __VA_ARGS__}

/* The keys that every file of the database may have. */
#define ENTRY_ROWS                                                                                 \
    {.key = "format", .type = FIELD_FORMAT},                                                       \
    {.key = "extends", .type = FIELD_EXTENDS},                                                     \
    {.key = "name", .type = FIELD_TEXT, .help = "its name"},                                       \
    {.key = "title", .type = FIELD_TEXT, .help = "what it is, in a line", .synonym = "description"}, \
    {.key = "note", .type = FIELD_TEXT, .help = "anything else that a reader should know"}

#define SECTION system_description
static const field system_fields[] = {
    ENTRY_ROWS,
    {.key = "flitwise_version", .type = FIELD_TEXT, .help = "the release that wrote its calibration"},
    {.key = "verdict", .type = FIELD_TEXT, .help = "degraded, if it was calibrated on a faulty cluster"},
    ROW("per_node", per_node, COUNT(4096), .help = "accelerators in a host"),
    ROW("evidence.basis", evidence.basis, WORD(evidence_words), .help = "what stands behind its predictions"),
    ROW("evidence.ranks", evidence.ranks, COUNT(MODEL_MAX_RANKS), .help = "the most ranks measured"),
    ROW("evidence.nodes", evidence.nodes, COUNT(MODEL_MAX_RANKS), .help = "the most nodes measured"),
    ROW("evidence.least_nodes", evidence.least_nodes, COUNT(MODEL_MAX_RANKS), .fallback = 1, .help = "on fewer nodes, nothing like it was measured"),
    ROW("evidence.ops", evidence.ops, WORDS(op_words), .help = "the operations measured"),
    {.key = "evidence.timings", .type = FIELD_TEXT, .help = "what was timed, a line for each range of groups and sizes"},
    {0},
};
#undef SECTION

#define SECTION accelerator_description
static const field accelerator_fields[] = {
    ENTRY_ROWS,
    {.key = "device_names", .type = FIELD_TEXT, .help = "what CUDA or HIP calls it, by which `calibrate run` knows it"},
    ROW("bf16", bf16_flops_per_s, FLOPS, .help = "dense BF16 peak; 0 if it has none"),
    ROW("fp16", fp16_flops_per_s, FLOPS, .help = "dense FP16 peak; 0 if it has none"),
    ROW("fp8", fp8_flops_per_s, FLOPS, .help = "dense FP8 peak; 0 if it has none"),
    ROW("fp4", fp4_flops_per_s, FLOPS, .help = "dense FP4 peak; 0 if it has none"),
    ROW("memory", memory_bytes, NUMBER(BYTES), .minimum = 1 << 20, .maximum = 1e15, .help = "its own memory"),
    ROW("memory_rate", memory_rate_bytes_per_s, RATE, .fallback = 1e12, .help = "the bandwidth of its own memory"),
    ROW("training.framework", training.framework, WORD(framework_words + 1), .help = "the framework of a job that names none"),
    ROW("training.matmul_efficiency", training.matmul_efficiency, SHARE, .fallback = 0.65, .help = "share of the 16-bit peak that a large GEMM sustains"),
    ROW("training.fp8_efficiency", training.fp8_efficiency, SHARE, .fallback = 0.6, .help = "share of the FP8 peak that a large GEMM sustains"),
    ROW("training.fp4_efficiency", training.fp4_efficiency, SHARE, .fallback = 0.4, .help = "share of the FP4 peak that a large GEMM sustains"),
    ROW("training.attention_efficiency", training.attention_efficiency, SHARE, .fallback = 0.5, .help = "share of the 16-bit peak that flash attention sustains on long sequences"),
    ROW("training.portable_attention", training.portable_attention, SHARE, .fallback = 1, .help = "share of attention_efficiency that a portable kernel, such as FlashAttention-2, attains"),
    ROW("training.memory_efficiency", training.memory_efficiency, SHARE, .fallback = 0.78, .help = "share of the memory rate that kernels sustain"),
    ROW("training.wave", training.wave_outputs, COUNT(1 << 30), .fallback = 1 << 20, .help = "outputs of a GEMM that it works on at once"),
    ROW("training.kernel", training.kernel_s, TIME, .fallback = 3e-6, .help = "the least that a kernel takes"),
    ROW("training.host", training.host_s, TIME, .fallback = 100e-6, .help = "the host's time to issue an operation; 0 if steps are compiled whole"),
    ROW("training.overlap_cost", training.overlap_cost, FIELD_NUMBER, .maximum = 100, .fallback = 1.8, .help = "bytes of memory traffic that compute loses for each byte sent beside it"),
    ROW("training.sharding_copies", training.sharding_copies, FIELD_NUMBER, .maximum = 100, .fallback = 7, .help = "times that FSDP copies a 16-bit weight whenever it is gathered and freed"),
    ROW("training.speed_spread", training.speed_spread, FRACTION, .fallback = 0.017, .help = "standard deviation of speed among accelerators; a job waits for its slowest"),
    ROW("training.router_spread", training.router_spread, FIELD_NUMBER, .maximum = 100, .fallback = 0.4, .help = "standard deviation of a real router's load among EP ranks, over the mean"),
    ROW("training.permutation_copies", training.permutation_copies, FIELD_NUMBER, .maximum = 100, .fallback = 1.4, .help = "copies of the tokens that one sort for their experts is worth"),
    ROW("training.expert_launches", training.expert_launches, FIELD_NUMBER, .maximum = 100, .fallback = 0.3, .help = "the host's work for each of a rank's experts in a forward pass, in launches"),
    ROW("training.graph_launches", training.graph_launches, SHARE, .fallback = 0.3, .help = "share of the host's work that remains in the parts that partial graphs replay"),
    ROW("training.ep_overlap_share", training.ep_overlap_share, SHARE, .fallback = 0.6, .help = "share of expert traffic that hides, of what another micro-batch's compute could cover"),
    ROW("training.forwarding_scale", training.forwarding_scale, SHARE, .fallback = 0.5, .help = "multiplies ep_overlap_share where DeepEP-style kernels forward tokens between domains"),
    ROW("training.usable_memory", training.usable_memory, SHARE, .fallback = 0.94, .help = "share of the memory that the runtime and fragmentation leave"),
    ROW("training.activation_error", training.activation_error, FRACTION, .fallback = 0.15, .help = "share by which activations may differ from their prediction; it marks layouts as tight"),
    ROW("training.error", training.dense_error, FRACTION, .fallback = 0.2, .help = "mean error of a dense model's step; closer layouts are ties"),
    ROW("training.expert_error", training.expert_error, FRACTION, .fallback = 0.25, .help = "mean error of the step of a mixture of experts"),
    ROW("serving.basis", serving.basis, WORD(evidence_words), .help = "what stands behind its predictions of serving"),
    ROW("serving.mxfp4", serving.mxfp4, FLAG, .help = "whether its FP4 checkpoints are MXFP4, and not NVFP4"),
    ROW("serving.host_scale", serving.host_scale, SCALE, .fallback = 1, .help = "scales an engine's `step` and `ranks` times"),
    ROW("serving.expert_kernel_scale", serving.expert_kernel_scale, SCALE, .fallback = 1, .help = "scales the fixed cost of a layer of experts"),
    {0},
};
#undef SECTION

#define SECTION engine_description
#define LAUNCH(name, text) {.key = "command." name, .type = FIELD_TEXT, .help = (text)}
static const field engine_fields[] = {
    ENTRY_ROWS,
    ROW("splits_experts", splits_experts, FLAG, .help = "whether ep may lie between 1 and tp"),
    ROW("uneven_experts", uneven_experts, FLAG, .help = "whether ep need not divide the experts"),
    ROW("fp8_block", fp8_block, COUNT(4096), .fallback = 1, .help = "an FP8 expert's width on a rank must be a multiple of this"),
    ROW("max_requests", max_requests, COUNT(1 << 20), .fallback = 1024, .help = "the most requests that a search puts in a rank's batch"),
    ROW("all_reduce", all_reduce, WORD(all_reduce_words), .help = "the kernel of its all-reduce"),
    ROW("stage_tensors", stage_tensors, COUNT(8), .fallback = 1, .help = "hidden states that a pipeline stage sends on; 2 with the residual"),
    ROW("mixes_prefill", mixes_prefill, FLAG, .help = "whether prompts share the decode steps; if not, decoding waits for them"),
    ROW("step_tokens", step_tokens, COUNT(1 << 20), .fallback = 8192, .help = "the most prompt tokens in a rank's step"),
    ROW("memory_share", memory_share, SHARE, .fallback = 0.9, .help = "share of the memory that it allocates"),
    ROW("reserved", reserved_bytes, NUMBER(BYTES), .maximum = 1e15, .help = "the memory that graphs and communication buffers take"),
    ROW("step", step_s, TIME, .help = "scheduling and sampling, once a step"),
    ROW("request", request_s, TIME, .help = "scheduling and sampling, for each request in a rank's batch"),
    ROW("ranks", ranks_s, TIME, .help = "what each doubling of a stage's ranks adds to a step, since they start it together"),
    ROW("kernel", kernel_s, TIME, .help = "the fixed cost of a kernel"),
    ROW("launch", launch_s, TIME, .help = "the host's time to launch a kernel, in a step that has a prompt"),
    ROW("frontend", frontend_s, TIME, .help = "a request's way through the server, before its first token"),
    ROW("queue_steps", queue_steps, SCALE, .help = "decode steps between a prompt's arrival and its first token, beside its own"),
    ROW("balance_steps", balance_steps, SCALE, .help = "with attention DP, steps that a prompt may be held for the other ranks to get one"),
    ROW("memory_efficiency", memory_efficiency, SHARE, .fallback = 1, .help = "share of the memory rate at which weights are read"),
    ROW("cache_efficiency", cache_efficiency, SHARE, .fallback = 1, .help = "the rate of reading the KV cache, as a share of that for weights"),
    ROW("expert_efficiency", expert_efficiency, SHARE, .fallback = 1, .help = "share of the accelerator's GEMM rate that the experts' grouped GEMMs attain"),
    ROW("expert_spread", expert_spread, FIELD_NUMBER, .maximum = 10, .help = "standard deviation of an expert's popularity, over the mean"),
    ROW("interval.gpus", measured_gpus, COUNT(MODEL_MAX_RANKS), .fallback = 1, .help = "the most accelerators in a measured run"),
    ROW("interval.spread", spread, FRACTION, .help = "ln(high / TPOT) and ln(TPOT / low), for what was measured"),
    ROW("interval.given", given_share, SHARE, .fallback = 1, .help = "the share of interval.spread left by a measured run of the same model and system"),
    ROW("interval.extrapolated", extrapolated_scale, RATIO, .fallback = 1, .help = "widens the interval for each level of evidence below measured"),
    LAUNCH("start", "its command; in this and the flags below, {} stands for a number"),
    LAUNCH("tp", "its flags for tp"),
    LAUNCH("attention_dp", "those that replace them, with data-parallel attention"),
    LAUNCH("pp", "for pp"),
    LAUNCH("ep", "for ep"),
    LAUNCH("dispatch", "for dispatch and combine kernels"),
    LAUNCH("prefill_dispatch", "the same in a replica that only prefills"),
    LAUNCH("nodes", "for a replica on several nodes"),
    LAUNCH("fp8_cache", "for an FP8 cache"),
    LAUNCH("step_tokens", "for the prompt tokens in a step"),
    LAUNCH("requests", "for the requests in a batch"),
    ROW("command.counts_all_ranks", counts_all_ranks, FLAG, .help = "whether those two count over all attention DP ranks"),
    LAUNCH("prefill", "for a replica that only prefills"),
    LAUNCH("decode", "for one that only decodes"),
    {0},
};
#undef SECTION

#define SECTION framework_description
static const field framework_fields[] = {
    ENTRY_ROWS,
    ROW("schedules", schedules, WORDS(schedule_words), .help = "its pipeline schedules"),
    ROW("zero", zero_stages, WORDS(zero_words), .help = "its ZeRO stages"),
    ROW("recompute", recomputations, WORDS(recompute_words), .help = "what it can recompute"),
    ROW("cp_exchanges", cp_exchanges, WORDS(cp_exchange_words), .help = "how its context ranks can share keys and values"),
    ROW("dispatches", dispatches, WORDS(dispatch_words), .help = "how it can send tokens to experts"),
    ROW("refuses", refuses, WORDS(refusal_words), .help = "layouts that it will not run, which the search leaves out"),
    ROW("fp8_dispatch", fp8_dispatch, FLAG, .help = "whether an FP8 job sends tokens to experts in FP8, unless it says"),
    ROW("compiled", is_compiled, FLAG, .help = "whether it compiles whole steps, so that they never wait for the host"),
    ROW("balances_stages", balances_stages, FLAG, .help = "whether the last stage has fewer layers, to make up for the head"),
    ROW("reshards_stages", reshards_stages, FLAG, .fallback = 1, .help = "whether FSDP in a pipeline gathers the weights for each pass, and not once a step"),
    ROW("prefetches_experts", prefetches_experts, FLAG, .fallback = 1, .help = "whether FSDP's traffic for experts runs beside compute"),
    ROW("host_scale", host_scale, FIELD_NUMBER, .maximum = 100, .fallback = 1, .help = "multiplies the host's time to issue an operation"),
    ROW("portable_attention", portable_attention, FLAG, .help = "whether its flash attention is a portable kernel, and not the accelerator's own"),
    ROW("elementwise_scale", elementwise_scale, FIELD_NUMBER, .minimum = 0.1, .maximum = 100, .fallback = 1, .help = "multiplies the memory traffic of norms, activations, casts and the loss"),
    ROW("full_share", full_share, SHARE, .fallback = 1, .help = "share of a layer's forward pass that full recomputation repeats"),
    ROW("selective_share", selective_share, FRACTION, .help = "share of a layer's forward pass that selective recomputation repeats, beyond norms and activations"),
    ROW("one_hot_share", one_hot_share, FRACTION, .help = "share that it pays of the GEMMs that dispatch to a capacity by one-hot matrices"),
    ROW("network_wait", network_wait_s, TIME, .help = "what a TP call between scale-up domains waits for each of its ranks"),
    {0},
};
#undef SECTION

/* The library and each kernel have an interval of their own. */
#define INTERVAL_ROWS \
    ROW("interval.latency", interval.own.latency, SCALE, .help = "high / time - 1, when latency is all of the time"), \
    ROW("interval.transfer", interval.own.transfer, SCALE, .help = "high / time - 1, when transfer is all of it"), \
    ROW("interval.network", interval.own.network, SCALE, .help = "added to interval.latency across a network"), \
    ROW("interval.low", interval.own.low, SCALE, .fallback = 1, .help = "time / low - 1, as a multiple of high / time - 1"), \
    ROW("interval.network_low", interval.own.network_low, SCALE, .fallback = 1, .help = "the share of interval.network that the low end has too"), \
    ROW("interval.base.latency", interval.base.latency, SCALE, .help = "in a calibration, its base's interval.latency, which holds far from the timings"), \
    ROW("interval.base.transfer", interval.base.transfer, SCALE, .help = "in a calibration, its base's interval.transfer"), \
    ROW("interval.base.network", interval.base.network, SCALE, .help = "in a calibration, its base's interval.network"), \
    ROW("interval.base.low", interval.base.low, SCALE, .fallback = 1, .help = "in a calibration, its base's interval.low"), \
    ROW("interval.base.network_low", interval.base.network_low, SCALE, .fallback = 1, .help = "in a calibration, its base's interval.network_low"), \
    ROW("interval.reach", interval.reach, RATIO, .fallback = 1, .help = "the factor beyond the ranks or nodes timed at which the interval is widest"), \
    ROW("interval.extrapolated", interval.extrapolated_scale, RATIO, .fallback = 1, .help = "widens the interval far from what was timed"), \
    ROW("interval.specification", interval.specification_scale, RATIO, .fallback = 1, .help = "widens the interval where nothing was measured")

#define SCHEME_ROW(value, word, text, id) \
    ROW(word ".steps", steps[id], SCALE, .help = "flags that pass one after another in this scheme, if the kernel has it"),
#define SECTION kernel_description
static const field kernel_fields[] = {
    ENTRY_ROWS,
    ROW("max_ranks", max_ranks, COUNT(MODEL_MAX_RANKS), .fallback = MODEL_MAX_RANKS, .help = "the largest group that it takes"),
    ROW("base", base_s, TIME, .help = "starting a call, in a graph"),
    ROW("eager", eager_s, TIME, .help = "what a call outside a graph adds"),
    SCHEMES(SCHEME_ROW)
    ROW("peer_steps", peer_steps, SCALE, .help = "all-reduce: steps for each peer that it addresses"),
    ROW("expert_steps", expert_steps, SCALE, .help = "dispatch, combine: steps for each expert's count or flag"),
    ROW("network_base", network_base_s, TIME, .help = "dispatch, combine: what a call across a network adds"),
    ROW("network_steps", network_steps, SCALE, .help = "dispatch, combine: trips across the network, one after another"),
    ROW("dispatch_element", dispatch_element_s, TIME, .help = "latency for each element of a token, which one warp packs"),
    ROW("combine_element", combine_element_s, TIME, .help = "latency for each element of a token, when results are added up"),
    ROW("efficiency", efficiency, SHARE, .fallback = 1, .help = "share of the payload rate that it attains within a domain"),
    ROW("mesh_efficiency", mesh_efficiency, SHARE, .help = "share of the payload rate that it attains on a full mesh; `efficiency` if unset"),
    ROW("multimem_efficiency", multimem_efficiency, SHARE, .fallback = 1, .help = "share of the payload rate that it attains when the switch adds"),
    ROW("network_efficiency", network_efficiency, SHARE, .fallback = 1, .help = "share of the payload rate that it attains on a network"),
    ROW("ramp", ramp, SCALE, .help = "time to fill its pipeline, as a multiple of sqrt(latency x transfer time)"),
    ROW("sms", sms, COUNT(4096), .fallback = 1, .help = "SMs that it uses when not capped"),
    ROW("sm_rate", sm_rate_bytes_per_s, RATE, .help = "the most that one SM moves; no limit if unset"),
    ROW("sm_window", sm_window_bytes, PACKET, .help = "what one SM loads in each step; no limit if unset"),
    ROW("token_steps", token_steps, SCALE, .help = "dispatch, combine: steps that an SM spends on each token"),
    ROW("proxy_window", proxy_window, FIELD_NUMBER, .minimum = 1, .maximum = 1e6, .fallback = 1e6, .help = "copies of tokens that a CPU proxy keeps in flight"),
    INTERVAL_ROWS,
    {.key = "timed", .type = FIELD_TEXT, .help = "what was timed, a line for each system and range of groups and sizes"},
    {0},
};
#undef SECTION

#define SECTION library_description
static const field library_fields[] = {
    ENTRY_ROWS,
    ROW("kind", kind, WORD(library_kind_words), .help = "which library it is, and so whose timings describe it", .is_label = true),
    {.key = "generation", .type = FIELD_TEXT, .help = "the generation of GPUs that it is for, by which `calibrate topology` chooses it"},
    ROW("pays_transport", pays_transport, FLAG, .fallback = 1, .help = "whether each link's transport costs apply"),
    ROW("launch", launch_s, TIME, .help = "starting a call"),
    ROW("graph_launch", graph_launch_s, TIME, .help = "starting a call that is captured in a graph"),
    ROW("link_efficiency", link_efficiency, SHARE, .fallback = 1, .help = "share of a peer link's payload rate that its kernels attain"),
    ROW("channels", channels, COUNT(1024), .fallback = 1, .help = "channels that it uses when not capped"),
    ROW("channel_rate", channel_rate_bytes_per_s, RATE, .fallback = 1e16, .help = "the most that one channel moves"),
    ROW("tree_rate", tree_rate_bytes_per_s, RATE, .help = "the most that one tree moves through a rank; a network has a tree for each NIC; no limit if unset"),
    ROW("balanced_trees", balanced_trees, FLAG, .fallback = 1, .help = "whether every domain sends equally in a double tree; if not, the busiest sets the rate"),
    ROW("fp8_ring_ranks", fp8_ring_ranks, COUNT(MODEL_MAX_RANKS), .fallback = MODEL_MAX_RANKS, .help = "on more ranks, a ring is its last choice for reducing FP8"),
    ROW("nvls_shard_ranks", nvls_shard_ranks, COUNT(MODEL_MAX_RANKS), .fallback = MODEL_MAX_RANKS, .help = "most ranks of a domain in an all-gather or a reduce-scatter by NVLS"),
    ROW("nvls_heads", nvls_heads, FIELD_NUMBER, .minimum = 1, .maximum = MODEL_MAX_RANKS, .fallback = MODEL_MAX_RANKS, .help = "most ranks of a domain that share NVLS's reducing and its NICs"),
    ROW("single_channel.rate", single_channel.rate_bytes_per_s, RATE, .help = "LL's max_rate on a single channel; never used if unset"),
    ROW("single_channel.step_scale", single_channel.step_scale, SCALE, .fallback = 1, .help = "scales LL's step on a single channel"),
    ROW("single_channel.transport_steps", single_channel.transport_steps, SCALE, .fallback = 1, .help = "LL's transport_steps on a single channel"),
    INTERVAL_ROWS,
    ROW("drives_nics", drives_nics, FLAG, .fallback = 1, .help = "whether kernels on its accelerators post to a NIC themselves; if not, dispatch and combine use a CPU proxy"),
    ROW("correction", is_corrected, FLAG, .fallback = 1, .help = "whether a calibration's correction over size applies"),
    {.key = "correction.curves", .type = FIELD_TEXT, .help = "a calibration's correction over size, a line for each group measured"},
    {0},
};
#undef SECTION

#define SECTION protocol_description
static const field protocol_fields[] = {
    ROW("use", use, WORD(use_words), .help = "on, off, or only when a query forces it"),
    ROW("over_host_links", over_host_links, FLAG, .fallback = 1, .help = "whether it may cross a host link such as PCIe"),
    ROW("through_root", through_root, FLAG, .fallback = 1, .help = "whether it may reach a NIC through a CPU"),
    ROW("data_share", data_share, SHARE, .fallback = 1, .help = "data, as against flags, in what it sends"),
    ROW("base", base_s, TIME, .help = "setting it up, once a call"),
    ROW("step", step_s, TIME, .help = "its synchronisation in each step"),
    ROW("transport_steps", transport_steps, SCALE, .fallback = 1, .help = "times that a step pays a link's transport.step"),
    ROW("efficiency", efficiency, SHARE, .fallback = 1, .help = "share that it attains on peer links"),
    ROW("flushes", flushes, FLAG, .help = "whether a step pays a link's transport.flush"),
    ROW("host_efficiency", host_efficiency, SHARE, .fallback = 1, .help = "share that it attains on host links"),
    ROW("network_efficiency", network_efficiency, SHARE, .fallback = 1, .help = "share that it attains on a network"),
    ROW("max_rate", max_rate_bytes_per_s, RATE, .help = "the most that a rank's kernel moves with it; no limit if unset"),
    ROW("ramp", ramp, SCALE, .help = "time to fill pipelines within a domain, as a multiple of sqrt(latency x transfer time)"),
    ROW("network_ramp", network_ramp, SCALE, .help = "time to fill pipelines across a network, as a multiple of sqrt(latency x transfer time)"),
    ROW("overlap", overlap, FRACTION, .help = "share of the shorter of latency and transfer time that hides behind the other"),
    {0},
};
#undef SECTION

#define SECTION algorithm_description
static const field algorithm_fields[] = {
    ROW("use", use, WORD(use_words), .fallback = USE_ON_REQUEST, .help = "on, off, or only when a query forces it"),
    ROW("protocols", protocols, WORDS(protocol_words + 1), .fallback = (1 << PROTOCOL_COUNT) - 1, .help = "the protocols that it can use"),
    ROW("network_protocols", network_protocols, WORDS(protocol_words + 1), .fallback = (1 << PROTOCOL_COUNT) - 1, .help = "of those, the ones that it picks across a network, if any is on"),
    ROW("base", base_s, TIME, .help = "setting it up, once a call"),
    ROW("step_scale", step_scale, SCALE, .fallback = 1, .help = "scales the software cost of its steps within a domain"),
    ROW("network_step_scale", network_step_scale, SCALE, .fallback = 1, .help = "scales the software cost of its steps across a network"),
    ROW("simple_step_scale", simple_step_scale, SCALE, .fallback = 1, .help = "multiplies network_step_scale for the Simple protocol"),
    ROW("efficiency", efficiency, SHARE, .fallback = 1, .help = "share that it attains within a domain"),
    ROW("network_efficiency", network_efficiency, SHARE, .fallback = 1, .help = "share that it attains on a network"),
    ROW("copy_cost", copy_cost, SCALE, .help = "ring, exchange, direct: copying a rank's own share, against sending it"),
    ROW("message", message_s, TIME, .help = "exchange, direct, pat, fan_out: each peer that it addresses"),
    ROW("queued_message", queued_message_s, TIME, .help = "exchange: each peer that must wait for a channel"),
    ROW("overlap", overlap, FRACTION, .help = "raises each protocol's overlap to this"),
    ROW("rate_scale", rate_scale, FIELD_NUMBER, .minimum = 1e-3, .maximum = 1e3, .fallback = 1, .help = "scales each protocol's max_rate"),
    ROW("ramp_scale", ramp_scale, SCALE, .fallback = 1, .help = "scales each protocol's ramp"),
    ROW("network_ramp_scale", network_ramp_scale, SCALE, .fallback = 1, .help = "scales each protocol's network_ramp"),
    {0},
};
#undef SECTION

#define SECTION tier_description
static const field tier_fields[] = {
    ROW("topology", topology, WORD(topology_words), .help = "how its links are wired"),
    ROW("size", size, COUNT(MODEL_MAX_RANKS), .topologies = ON(SWITCH) | ON(MESH) | ON(TREE), .help = "accelerators in one domain; a node's if unset"),
    ROW("links", links, FIELD_NUMBER, .minimum = 1e-3, .maximum = 1e4, .fallback = 1, .topologies = ON(SWITCH) | ON(MESH) | ON(TREE) | ON(TORUS), .help = "of an accelerator; of a branch in a tree; to a neighbour in a torus"),
    ROW("reduction", reduction, FLAG, .topologies = ON(SWITCH) | ON(FAT_TREE), .help = "whether its switches can reduce and multicast"),
    ROW("peer_access", peer_access, FLAG, .fallback = 1, .topologies = ON(SWITCH) | ON(TREE), .help = "if off, data is staged through host memory"),
    ROW("matrix", matrix, FIELD_MATRIX, .topologies = ON(GRAPH), .help = "links between each pair of accelerators"),
    ROW("shape", torus.shape, FIELD_SHAPE, .topologies = ON(TORUS), .help = "the largest slice"),
    ROW("cube", torus.cube, FIELD_COUNT, .maximum = 16, .topologies = ON(TORUS), .help = "slices of whole cubes with this edge wrap; if 0, a full-length axis does"),
    ROW("twist", torus.twist, FLAG, .topologies = ON(TORUS), .help = "whether it offers twisted tori"),
    ROW("nics", network.nics, COUNT(4096), .fallback = 1, NETWORK, .help = "NICs in a node"),
    ROW("bond", network.bond, COUNT(16), .fallback = 1, NETWORK, .help = "ports of `link` bonded into each NIC"),
    ROW("devices_per_nic", network.devices_per_nic, COUNT(16), .fallback = 1, NETWORK, .help = "RDMA devices that share each NIC's rate, of which a benchmark times one", .is_label = true),
    ROW("bond_efficiency", network.bond_efficiency, SHARE, .fallback = 0.9, NETWORK, .help = "what hashing flows onto a bond's ports leaves"),
    ROW("gpudirect", network.gpudirect, FLAG, .fallback = 1, NETWORK, .help = "if off, a NIC works from host memory"),
    ROW("through_root", network.through_root, FLAG, NETWORK, .help = "whether a NIC reaches its accelerator through a CPU, and not a switch"),
    ROW("rails", network.rails, FLAG, NETWORK, .help = "whether each of a node's NICs has a leaf switch of its own"),
    ROW("rack", network.rack_nodes, COUNT(MODEL_MAX_RANKS), NETWORK, .help = "nodes under the same leaves; from the radix if unset"),
    ROW("rack_follows_nics", network.rack_follows_nics, FLAG, NETWORK, .help = "without rails or `rack`: whether a node takes a leaf port for each NIC, and not for each accelerator"),
    ROW("pod", network.pod_nodes, COUNT(MODEL_MAX_RANKS), NETWORK, .help = "nodes under the same spines; from the radix if unset"),
    ROW("oversubscription", network.oversubscription, RATIO, .fallback = 1, NETWORK, .help = "a leaf's rate down over its rate up"),
    ROW("pod_oversubscription", network.pod_oversubscription, RATIO, .fallback = 1, NETWORK, .help = "a spine's rate down over its rate up"),
    ROW("routing", network.routing, WORD(routing_words), NETWORK, .help = "how flows are spread over uplinks"),
    /* As many flows as uplinks, hashed at random, use 1 - 1/e of them. */
    ROW("static_routing_efficiency", network.static_routing_efficiency, SHARE, .fallback = 0.632, NETWORK, .help = "what collisions leave of the uplinks"),
    ROW("background_load", network.background_load, FIELD_NUMBER, .maximum = 0.95, NETWORK, .help = "share of the network that other jobs use"),
    {0},
};
#undef SECTION

#define SECTION link_description
static const field link_fields[] = {
    ENTRY_ROWS,
    ROW("role", role, WORD(role_words), .help = "between accelerators, through a host, or between hosts"),
    ROW("port", port, WORD(port_words), .help = "the kind of RDMA port for which `calibrate topology` chooses it", .is_label = true),
    ROW("needs_proxy", needs_proxy, FLAG, .help = "whether only a CPU can post to such a NIC, which slows dispatch and combine"),
    ROW("lanes", lanes, COUNT(1024), .fallback = 1, .help = "lanes each way", .synonym = "width"),
    ROW("signalling", signalling_bytes_per_s, RATE, .help = "of one lane, before encoding", .synonym = "signaling"),
    ROW("encoding", encoding, SHARE, .fallback = 1, .help = "what line coding and error correction leave"),
    {.key = "rate", .type = FIELD_LINK_RATE, .quantity = MODEL_QUANTITY_RATE, .minimum = 1e3, .maximum = 1e16, .help = "one way, net of encoding"},
    ROW("max_payload", max_payload_bytes, PACKET, .help = "the most payload in a packet; 0 if no format is known", .synonym = "mtu"),
    ROW("largest_mtu", largest_mtu_bytes, PACKET, .help = "if set, max_payload is a power of two up to this"),
    ROW("header", header_bytes, PACKET, .help = "all that a packet adds to its payload"),
    ROW("flit", flit_bytes, PACKET, .minimum = 1, .fallback = 1, .help = "a payload is padded to a multiple of this"),
    ROW("frame", frame_bytes, PACKET, .help = "fixed frames that packets are packed into; 0 if none"),
    ROW("frame_payload", frame_payload_bytes, PACKET, .help = "the part of a frame that holds packets"),
    ROW("efficiency", efficiency, SHARE, .fallback = 1, .help = "what losses that are not in the packet format leave"),
    ROW("latency", latency_s, TIME, .help = "of one hop, in hardware"),
    ROW("switch_latency", switch_latency_s, TIME, .help = "of each network switch crossed"),
    ROW("radix", radix, COUNT(4096), .fallback = 64, .help = "ports of a network switch"),
    ROW("congestion_cost", congestion_cost, FRACTION, .help = "further share lost for each share of background load"),
    ROW("root_efficiency", root_efficiency, SHARE, .fallback = 1, .help = "what is left when a CPU forwards a NIC's traffic over it"),
    ROW("staging.efficiency", staging_efficiency, SHARE, .fallback = 1, .help = "what staging through host memory leaves"),
    ROW("staging.latency", staging_latency_s, TIME, .help = "what staging through host memory adds to a step"),
    ROW("staging.rate", staging_rate_bytes_per_s, RATE, .help = "what host memory forwards for all the accelerators in a domain of a switch tier; no limit if unset"),
    ROW("transport.payload", transport.payload_bytes, PACKET, .help = "the payload that kernels send, if less than the most"),
    ROW("transport.efficiency", transport.efficiency, SHARE, .fallback = 1, .help = "share that collective libraries attain on it"),
    ROW("transport.lone_efficiency", transport.lone_efficiency, SHARE, .fallback = 1, .help = "as a NIC's `via`: what a node's only rank attains when its traffic crosses the CPU"),
    ROW("transport.step", transport.step_s, TIME, .help = "a library's cost for each step over it"),
    ROW("transport.base", transport.base_s, TIME, .help = "a library's cost for a call that goes out this far"),
    ROW("transport.flush", transport.flush_s, TIME, .help = "a library's cost for making sure that a step's bytes have landed"),
    ROW("transport.posting", transport.posting_s, TIME, .help = "what a ring that crosses it adds to each step within a domain"),
    ROW("transport.message", transport.message_s, TIME, .help = "a library's cost for each peer of a direct exchange"),
    ROW("transport.ramp", transport.ramp, SCALE, .fallback = 1, .help = "scales a library's ramp over it"),
    {0},
};
#undef SECTION

_Static_assert(COUNT_OF(kernel_fields) <= MAX_SECTION_FIELDS, "the longest section fits");

#define HELD_IN(member, type) offsetof(system_description, member), sizeof(type)
#define IN_TIER(member) (SECTION_TIERS + (member))

/* In the order of their sections. */
static const section_kind kinds[] = {
    {"system",      SECTION_SYSTEM,       MODEL_PART_SYSTEM,      system_fields,      0, 0, NULL, NULL, NULL},
    {"accelerator", SECTION_ACCELERATOR,  MODEL_PART_ACCELERATOR, accelerator_fields, HELD_IN(accelerator, accelerator_description), "accelerator", NULL, NULL},
    {"framework",   SECTION_FRAMEWORKS,   MODEL_PART_FRAMEWORK,   framework_fields,   HELD_IN(frameworks, framework_description), "frameworks", framework_words + 1, NULL},
    {"kernel",      SECTION_KERNELS,      MODEL_PART_KERNEL,      kernel_fields,      HELD_IN(kernels, kernel_description), "kernels", kernel_words + 1, NULL},
    {"engine",      SECTION_ENGINES,      MODEL_PART_ENGINE,      engine_fields,      HELD_IN(engines, engine_description), "engines", engine_words, NULL},
    {"library",     SECTION_LIBRARY,      MODEL_PART_LIBRARY,     library_fields,     HELD_IN(library, library_description), "library", NULL, NULL},
    {"protocol",    SECTION_PROTOCOLS,    MODEL_PART_LIBRARY,     protocol_fields,    HELD_IN(library.protocols, protocol_description), "library", protocol_words + 1, NULL},
    {"algorithm",   SECTION_ALGORITHMS,   MODEL_PART_LIBRARY,     algorithm_fields,   HELD_IN(library.algorithms, algorithm_description), "library", algorithm_section_words, NULL},
    {"tier",        IN_TIER(TIER_ITSELF), MODEL_PART_SYSTEM,      tier_fields,        HELD_IN(tiers, tier_description), "tiers", NULL, NULL},
    {"link",        IN_TIER(TIER_LINK),   MODEL_PART_LINK,        link_fields,        HELD_IN(tiers[0].link, tier_description), "tiers", NULL, "link"},
    {"link",        IN_TIER(TIER_VIA),    MODEL_PART_LINK,        link_fields,        HELD_IN(tiers[0].via, tier_description), "tiers", NULL, "via"},
};
/* clang-format on */

const section_kind *kind_of(int section)
{
    int like = section < SECTION_TIERS ? section : IN_TIER(section_member(section));
    const section_kind *kind = &kinds[COUNT_OF(kinds) - 1];
    while (kind->first_section > like)
        kind--;
    return kind;
}

int part_section(model_part part)
{
    const section_kind *kind = kinds;
    while (kind->part != part)
        kind++;
    return kind->first_section;
}

int find_library_section(const char *word)
{
    for (int section = SECTION_PROTOCOLS; section < SECTION_TIERS; section++)
        if (same_word(word, section_word(section)))
            return section;
    return -1;
}

int find_field(int section, const char *key)
{
    const field *fields = kind_of(section)->fields;
    char initial = ascii_lower(*skip_separators(key)); /* rules out most keys quickly */
    for (int i = 0; fields[i].key; i++)
        if ((initial == fields[i].key[0] && same_word(key, fields[i].key)) ||
            (fields[i].synonym && same_word(key, fields[i].synonym)))
            return i;
    return -1;
}
