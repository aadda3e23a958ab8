/* Checking a caller's query, and saying why one was refused. */
#ifndef LIB_QUERY_H
#define LIB_QUERY_H

#include "models/fabric/refusal.h"

#include <flitwise/model.h>

static inline bool bytes_in_range(int64_t bytes)
{
    return (uint64_t)bytes - 1 < (uint64_t)MODEL_MAX_BYTES;
}

/* What is wrong with any field but `bytes`; NULL if nothing is. */
const char *query_fault(const model_query *query);

/* Copies a caller's query of any size into ours, and checks it. */
model_status query_import(const model_query *callers, model_query *ours, model_error *error);

static inline model_status refusal_status(refusal cause)
{
    return !cause                              ? MODEL_OK
           : cause < REFUSAL_FIRST_UNSUPPORTED ? MODEL_ERROR_PLACEMENT
                                               : MODEL_ERROR_UNSUPPORTED;
}

const char *refusal_reason(refusal cause);

/* The reason, with the query's and the system's figures. */
model_status refuse(const model_system *system, const model_query *query, refusal cause,
                    model_error *error);

#endif
