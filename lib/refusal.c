/* Refusals in words. */
#include "error.h"
#include "query.h"
#include "system.h"
#include "words.h"

const char *refusal_reason(refusal cause)
{
    static const char *const reasons[REFUSAL_COUNT] = {
        [REFUSAL_TOO_FEW_NODES] = "more ranks than the nodes hold",
        [REFUSAL_TOO_MANY_NODES] = "more nodes than ranks",
        [REFUSAL_DOMAIN_TOO_FULL] = "too few nodes to keep to ranks_per_domain",
        [REFUSAL_NO_NETWORK] = "the ranks span several domains, and the system has no network",
        [REFUSAL_BEYOND_LAST_ACCELERATOR] = "ranks x stride is beyond the last accelerator",
        [REFUSAL_NO_TORUS] = "a slice, axes and a twist need a torus, and the system has none",
        [REFUSAL_SLICE_TOO_LARGE] = "the pod cannot hold that slice",
        [REFUSAL_AXES_WITHOUT_SLICE] = "axes need the slice's shape",
        [REFUSAL_AXES_MISMATCH] = "ranks must be the chips along those axes times the slices",
        [REFUSAL_AXES_OF_ONE_CHIP] = "the slice is one chip long on those axes",
        [REFUSAL_STRIDE_WITH_AXES] = "axes already say which chips, so they take no stride",
        [REFUSAL_CANNOT_TWIST] =
            "a twist needs a pod that offers it, and whole cubes shaped k x k x 2k or k x 2k x 2k",
        [REFUSAL_NOT_FOR_OP] = "the algorithm does not do this operation",
        [REFUSAL_OTHER_FORCED] = "another is forced",
        [REFUSAL_ALGORITHM_OFF] = "the algorithm is switched off",
        [REFUSAL_ONLY_ON_REQUEST] = "the library uses it only when forced",
        [REFUSAL_NO_SWITCH_REDUCTION] = "it needs ranks that share a scale-up switch that reduces",
        [REFUSAL_NO_NETWORK_REDUCTION] =
            "across domains it needs a network that reduces, with sharp on",
        [REFUSAL_DATATYPE] = "switches cannot reduce 8-bit types",
        [REFUSAL_ONE_DOMAIN] = "it needs ranks in several scale-up domains",
        [REFUSAL_SEVERAL_DOMAINS] = "it needs all ranks in one scale-up domain",
        [REFUSAL_SEVERAL_RANKS_PER_DOMAIN] = "it needs one rank in each scale-up domain",
        [REFUSAL_NOT_ON_TORUS] = "it needs ranks that share a torus",
        [REFUSAL_PROTOCOL_OFF] = "the protocol is switched off",
        [REFUSAL_PROTOCOL_NOT_FOR_ALGORITHM] = "the algorithm does not use this protocol",
        [REFUSAL_PROTOCOL_NOT_FOR_LINK] = "the protocol cannot cross a host link such as PCIe",
        [REFUSAL_NO_CANDIDATE] = "no algorithm and protocol that are switched on can run it",
    };
    return reasons[cause];
}

static void append_shape(model_error *error, const int *shape)
{
    for (int axis = 0, written = 0; axis < MODEL_MAX_AXES; axis++)
        if (shape[axis] > 1)
            error_append(error, "%s%d", written++ ? "x" : "", shape[axis]);
}

static void append_capacity(const fabric *built, const model_query *query, model_error *error)
{
    if (!fabric_has_torus(built)) {
        error_append(error, " (a node has %d accelerators)", built->per_node);
        return;
    }
    error_append(error, " (a node here is a slice; the largest is ");
    append_shape(error, built->torus.pod.shape);
    if (query->slice[0] > 1 || query->slice[1] > 1 || query->slice[2] > 1) {
        error_append(error, ", and this one ");
        append_shape(error, query->slice);
    }
    error_append(error, ")");
}

model_status refuse(const model_system *system, const model_query *query, refusal cause,
                    model_error *error)
{
    if (!error)
        return refusal_status(cause);
    error_set(error, "%.100s cannot run %s on %d ranks", model_system_name(system),
              op_words[query->op], query->ranks);
    if (query->nodes)
        error_append(error, " over %d node%s", query->nodes, query->nodes == 1 ? "" : "s");
    if (query->stride > 1)
        error_append(error, " at stride %d", query->stride);
    if (cause >= REFUSAL_FIRST_UNSUPPORTED && query->algorithm)
        error_append(error, " by %s", algorithm_words[query->algorithm]);
    if (cause >= REFUSAL_FIRST_UNSUPPORTED && query->protocol)
        error_append(error, " with %s", protocol_words[query->protocol]);
    error_append(error, ": %s", refusal_reason(cause));
    if (cause == REFUSAL_TOO_FEW_NODES || cause == REFUSAL_SLICE_TOO_LARGE)
        append_capacity(&system->built, query, error);
    return refusal_status(cause);
}
