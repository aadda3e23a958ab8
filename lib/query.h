/* Checking a caller's query. */
#ifndef LIB_QUERY_H
#define LIB_QUERY_H

#include <flitwise/model.h>

static inline bool bytes_in_range(int64_t bytes)
{
    return (uint64_t)bytes - 1 < (uint64_t)MODEL_MAX_BYTES;
}

/* Copies a caller's query of any release's size into ours, and checks all but its `bytes`. */
model_status query_import(const model_query *callers, model_query *ours, model_error *error);

#endif
