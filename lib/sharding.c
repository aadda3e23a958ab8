/* Queries in the terms of sharded arrays: device meshes, and one rank's shard. */
#include "error.h"
#include "models/collective/operation.h"
#include "query.h"
#include "sized.h"

/* 0 if a length or the product is out of range. */
static int count_devices(const int *lengths, size_t count)
{
    int devices = 1;
    for (size_t i = 0; devices && i < count; i++)
        devices =
            lengths[i] >= 1 && lengths[i] <= MODEL_MAX_RANKS / devices ? devices * lengths[i] : 0;
    return devices;
}

model_status model_query_span_mesh(model_query *query, const int *lengths, size_t count,
                                   unsigned spanned, model_error *error)
{
    if (!sized_is_valid(query) || query->size < offsetof(model_query, source) || !lengths)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a query and a mesh are needed");
    if (count > MODEL_MAX_MESH || !spanned || spanned >> count)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a group spans one or more of a mesh's dimensions, which are at most %d",
                    MODEL_MAX_MESH);
    int devices = count_devices(lengths, count);
    if (!devices)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a mesh's lengths must be at least 1, and multiply to at most 16777216");
    int ranks = 1;
    int stride = 1;
    int inside = 1; /* devices in the dimensions inside dimension i */
    for (size_t i = count; i-- > 0; inside *= lengths[i]) {
        if (!(spanned >> i & 1U) || lengths[i] == 1)
            continue;
        if (ranks == 1)
            stride = inside;
        if (ranks * stride != inside)
            return FAIL(error, MODEL_ERROR_PLACEMENT,
                        "those dimensions are not neighbours in the mesh, so the group has no "
                        "stride; give it as a rank list");
        ranks *= lengths[i];
    }
    query->ranks = ranks;
    query->stride = stride;
    query->siblings = devices / ranks;
    return MODEL_OK;
}

int64_t model_whole_bytes(model_op op, int ranks, int64_t shard_bytes)
{
    if ((unsigned)op >= OP_COUNT || ranks < 1 || !bytes_in_range(shard_bytes))
        return 0;
    bool is_split = pattern_of(op) & (PATTERN_ONE_PASS | PATTERN_ROOT_SHARDS);
    int shards = is_split ? ranks : 1;
    return (double)shard_bytes * shards <= (double)MODEL_MAX_BYTES ? shard_bytes * shards : 0;
}
