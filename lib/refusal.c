#include "query.h"

#include "error.h"
#include "system.h"
#include "words.h"

#define REFUSAL_ENTRY(name, status, reason) [REFUSAL_##name] = {MODEL_ERROR_##status, (reason)},
const struct refusal_meaning refusals[] = {REFUSALS(REFUSAL_ENTRY)};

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
    model_status status = refusals[cause].status;
    error_set(error, "%.100s cannot run %s on %d ranks", model_system_name(system),
              op_words[query->op], query->ranks);
    if (query->nodes)
        error_append(error, " over %d node%s", query->nodes, query->nodes == 1 ? "" : "s");
    if (query->stride > 1)
        error_append(error, " at stride %d", query->stride);
    if (status == MODEL_ERROR_UNSUPPORTED && query->kernel)
        error_append(error, " in the %s kernel", kernel_words[query->kernel]);
    if (status == MODEL_ERROR_UNSUPPORTED && query->algorithm)
        error_append(error, " by %s", algorithm_words[query->algorithm]);
    if (status == MODEL_ERROR_UNSUPPORTED && query->protocol)
        error_append(error, " with %s", protocol_words[query->protocol]);
    error_append(error, ": %s", refusals[cause].reason);
    if (cause == REFUSAL_TOO_FEW_NODES || cause == REFUSAL_SLICE_TOO_LARGE)
        append_capacity(&system->model.fabric, query, error);
    return status;
}
