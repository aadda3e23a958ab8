/* A query as Python asks it: perhaps by a shard's size, or by dimensions of a mesh. */
#ifndef FLITWISE_PYTHON_REQUEST_H
#define FLITWISE_PYTHON_REQUEST_H

#include "fields.h"

/* Positions in request_fields. The first three may be given without their names. */
enum {
    REQUEST_OP,
    REQUEST_RANKS,
    REQUEST_BYTES,
    REQUEST_SHARD_BYTES,
    REQUEST_MESH,
    REQUEST_DIMENSION,
    REQUEST_STRIDE,
    REQUEST_SIBLINGS,
    REQUEST_MAX_FIELDS = 32
};

extern const field request_fields[];

typedef struct request {
    model_query query;
    int64_t shard_bytes;
    PyObject *mesh; /* borrowed, like `dimension` */
    PyObject *dimension;
    uint32_t given; /* a bit for each of request_fields */
} request;
#define REQUEST_INIT                                                                               \
    {                                                                                              \
        .query = MODEL_QUERY_INIT                                                                  \
    }

static inline bool request_has(const request *self, int position)
{
    return self->given >> position & 1U;
}

/* Whether this field's value is an array of them. */
bool is_column(const field *spec, PyObject *value);

/* None leaves the default. */
bool request_set(request *self, const field *spec, PyObject *value);
bool request_set_all(request *self, PyObject *values);

/* Completes the query's group from the mesh, and checks that nothing is missing. */
bool request_resolve_group(request *self);

/* Completes its size likewise, once the group is known. */
bool request_resolve_size(request *self);

#endif
