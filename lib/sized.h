/* Public structs begin with their size, so that a caller built against an earlier or a later
 * header still works: fields that one side lacks are zero or are left alone. */
#ifndef LIB_SIZED_H
#define LIB_SIZED_H

#include "error.h"

#include <string.h>

/* No struct will ever be this large, so a larger `size` means that it was not initialised. */
enum {
    SIZED_MAX_BYTES = 4096
};

static inline size_t sized_bytes(const void *callers)
{
    return *(const size_t *)callers;
}

static inline bool sized_is_valid(const void *callers)
{
    return callers && sized_bytes(callers) > sizeof(size_t) &&
           sized_bytes(callers) <= SIZED_MAX_BYTES;
}

/* Copies the fields that both structs have, except `size`. */
static inline void sized_copy(void *to, const void *from)
{
    size_t shared_bytes = sized_bytes(to) < sized_bytes(from) ? sized_bytes(to) : sized_bytes(from);
    memcpy((size_t *)to + 1, (const size_t *)from + 1, shared_bytes - sizeof(size_t));
}

/* Copies a caller's input into `ours`, which starts from its _INIT macro. A field that only the
 * caller has must be zero, or the answer would ignore part of the question. */
static inline model_status sized_import(void *ours, const void *callers, const char *noun,
                                        const char *init_macro, model_error *error)
{
    if (!sized_is_valid(callers))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a %s must start from %s", noun, init_macro);
    for (size_t i = sized_bytes(ours); i < sized_bytes(callers); i++)
        if (((const char *)callers)[i])
            return FAIL(error, MODEL_ERROR_UNSUPPORTED,
                        "the %s sets a field that Flitwise " MODEL_VERSION " does not have", noun);
    sized_copy(ours, callers);
    return MODEL_OK;
}

#endif
