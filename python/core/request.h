/* A query as Python asks it: perhaps by a shard's size, or by dimensions of a mesh. */
#ifndef FLITWISE_PYTHON_REQUEST_H
#define FLITWISE_PYTHON_REQUEST_H

#include "values.h"

/* Positions in request_fields, which begins with the rows of query_fields. */
enum {
    REQUEST_SHARD_BYTES = QUERY_FIELD_COUNT,
    REQUEST_MESH,
    REQUEST_DIMENSION,
    REQUEST_MAX_FIELDS = 64
};

extern const input_field request_fields[];

/* Raises TypeError, with the nearest name, if there is no such field. */
const input_field *request_field(PyObject *name);

typedef struct request {
    model_query query;
    int64_t shard_bytes;
    PyObject *mesh; /* borrowed, like `dimension` */
    PyObject *dimension;
    uint64_t given; /* a bit for each of request_fields that the caller gave */
} request;

static inline bool request_has(const request *self, int position)
{
    return self->given >> position & 1U;
}

/* These say whether the extension can read an argument by itself. Arrays, lists of ranks and other
 * packages' objects go through Python first. */
bool is_scalar(PyObject *value);
bool is_plain_value(const input_field *spec, PyObject *value);
bool request_has_plain_mesh(const request *self);

/* A value of None leaves the field at its default. */
bool request_set(request *self, const input_field *spec, PyObject *value);
bool request_set_all(request *self, PyObject *values);

/* Completes the query's group from the mesh, and checks that nothing is missing. */
bool request_resolve_group(request *self);

/* Sets the query's bytes from shard_bytes, if that was given. Call once the group is resolved. */
bool request_resolve_size(request *self);

/* The same for a prepared group, which checks nothing. Returns the bytes, or 0 on failure. */
int64_t request_checked_size(request *self, const model_system *system);

#endif
