/* The reasons why a query may have no answer. */
#ifndef MODELS_REFUSAL_H
#define MODELS_REFUSAL_H

/* ROW(name, the MODEL_ERROR_ status that a caller gets, the reason in words) */
/* clang-format off */
#define REFUSALS(ROW) \
    ROW(TOO_FEW_NODES, PLACEMENT, "more ranks than the nodes hold") \
    ROW(TOO_MANY_NODES, PLACEMENT, "more nodes than ranks") \
    ROW(DOMAIN_TOO_FULL, PLACEMENT, "too few nodes to keep to ranks_per_domain") \
    ROW(NO_NETWORK, PLACEMENT, "the ranks span several domains, and the system has no network") \
    ROW(BEYOND_LAST_ACCELERATOR, PLACEMENT, "ranks x stride is beyond the last accelerator") \
    ROW(NO_TORUS, PLACEMENT, "a slice, axes and a twist need a torus, and the system has none") \
    ROW(SLICE_TOO_LARGE, PLACEMENT, "the pod cannot hold that slice") \
    ROW(AXES_WITHOUT_SLICE, PLACEMENT, "axes need the slice's shape") \
    ROW(AXES_MISMATCH, PLACEMENT, "ranks must be the chips along those axes times the slices") \
    ROW(AXES_OF_ONE_CHIP, PLACEMENT, "the slice is one chip long on those axes") \
    ROW(STRIDE_WITH_AXES, PLACEMENT, "axes already say which chips, so they take no stride") \
    ROW(CANNOT_TWIST, PLACEMENT, "a twist needs a pod that offers it, and whole cubes shaped k x k x 2k or k x 2k x 2k") \
    ROW(NOT_FOR_OP, UNSUPPORTED, "the algorithm does not do this operation") \
    ROW(OTHER_FORCED, UNSUPPORTED, "another is forced") \
    ROW(ALGORITHM_OFF, UNSUPPORTED, "the algorithm is switched off") \
    ROW(ONLY_ON_REQUEST, UNSUPPORTED, "the library uses it only when forced") \
    ROW(NO_SWITCH_REDUCTION, UNSUPPORTED, "it needs ranks that share a scale-up switch that reduces") \
    ROW(NO_NETWORK_REDUCTION, UNSUPPORTED, "across domains it needs a network that reduces, with sharp on") \
    ROW(DATATYPE, UNSUPPORTED, "switches cannot reduce 8-bit types") \
    ROW(TOO_MANY_SHARDS, UNSUPPORTED, "a domain has more ranks than the library's nvls_shard_ranks") \
    ROW(RING_FOR_FP8, UNSUPPORTED, "the library avoids reducing FP8 round so long a ring") \
    ROW(ONE_DOMAIN, UNSUPPORTED, "it needs ranks in several scale-up domains") \
    ROW(SEVERAL_DOMAINS, UNSUPPORTED, "it needs all ranks in one scale-up domain") \
    ROW(SEVERAL_RANKS_PER_DOMAIN, UNSUPPORTED, "it needs one rank in each scale-up domain") \
    ROW(NOT_ON_TORUS, UNSUPPORTED, "it needs ranks that share a torus") \
    ROW(PROTOCOL_OFF, UNSUPPORTED, "the protocol is switched off") \
    ROW(PROTOCOL_NOT_FOR_ALGORITHM, UNSUPPORTED, "the algorithm does not use this protocol") \
    ROW(PROTOCOL_NOT_FOR_LINK, UNSUPPORTED, "the protocol cannot cross a host link such as PCIe") \
    ROW(CAP_TOO_TIGHT, PLACEMENT, "max_nodes nodes hold fewer experts than top_k") \
    ROW(OTHER_KERNEL, UNSUPPORTED, "the algorithm belongs to another kernel") \
    ROW(KERNEL_HAS_NO_PROTOCOL, UNSUPPORTED, "only the library has protocols") \
    ROW(TOO_MANY_RANKS, UNSUPPORTED, "the group has more ranks than the kernel's max_ranks") \
    ROW(NO_PEER_ACCESS, UNSUPPORTED, "it needs every rank to reach each peer's memory directly") \
    ROW(PCIE_BEYOND_PAIR, UNSUPPORTED, "over a host link such as PCIe it takes only two ranks") \
    ROW(SEVERAL_NODES, UNSUPPORTED, "it needs all ranks in one node") \
    ROW(ONE_NODE, UNSUPPORTED, "it is for ranks in several nodes") \
    ROW(ONLY_A_PAIR, UNSUPPORTED, "a switch saves nothing for two ranks") \
    ROW(NO_CANDIDATE, UNSUPPORTED, "no algorithm and protocol that are switched on can run it")
/* clang-format on */

#define REFUSAL_NAME(name, status, reason) REFUSAL_##name,
typedef enum refusal {
    REFUSAL_NONE,
    REFUSALS(REFUSAL_NAME)
} refusal;

#endif
