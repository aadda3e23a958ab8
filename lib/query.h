/* Checks and resolves a caller's query, and says why it is refused or what backs its answer. */
#ifndef LIB_QUERY_H
#define LIB_QUERY_H

#include "models/collective/collective.h"

static inline bool bytes_in_range(int64_t bytes)
{
    return (uint64_t)bytes - 1 < (uint64_t)MODEL_MAX_BYTES;
}

/* Copies a caller's query of any release's size into ours, and checks all but its `bytes`. */
model_status query_import(const model_query *callers, model_query *ours, model_error *error);

/* Indexed by the refusal. The reason for REFUSAL_NONE is NULL. */
extern const struct refusal_meaning {
    model_status status;
    const char *reason;
} refusals[];

/* Returns the status, and puts the reason in `error` with the query's and the system's figures. */
model_status refuse(const model_system *system, const model_query *query, refusal cause,
                    model_error *error);

/* Resolves a collective whose ranks or traffic are given one by one. `query` must outlive `call`.
 * Without a rank list, `first` picks one of distinct_siblings(). */
model_status resolve_members(collective *call, const model_system *system, const model_query *query,
                             const model_members *members, int64_t first, model_error *error);

/* `evidence` is that of the prediction. Returns the whole length, as snprintf() does. */
size_t describe_nearest_evidence(const collective *call, model_evidence evidence, char *text,
                                 size_t capacity_bytes);

#endif
