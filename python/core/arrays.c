
#include "columns.h"
#include "prediction.h"
#include "system.h"

/* Predictions for arrays. Callers ask about few groups at many sizes, so each distinct group is
 * read once into a hash table, and is prepared when it has come up often enough to repay that. */
enum {
    SLOTS = 1 << 13,
    MAX_KNOWN_GROUPS = SLOTS / 4,
    ROWS_TO_REPAY_PREPARING = 32,
    BLOCK_ROWS = 512
};

typedef struct known_group {
    size_t first_row; /* later rows are compared with this one */
    size_t uses;
    model_group *prepared; /* NULL until the group has been used often enough */
    request asked;
} known_group;

typedef struct array_call {
    const system_object *owner;
    const group_object *given_group; /* NULL if a system was asked */
    request scalars;                 /* the arguments that are the same for every row */
    column_set columns;
    const field *wanted; /* the field of each prediction that is returned */
    int tier;            /* which tier, if that field has a value for each */

    uint16_t slots[SLOTS]; /* the hash table: an index into `known` plus 1, or 0 if empty */
    known_group *known;
    size_t known_count;
} array_call;

static bool read_group(const array_call *call, size_t row, known_group *group)
{
    *group = (known_group){.first_row = row, .asked = call->scalars};
    for (size_t i = 0; i < call->columns.key_count; i++)
        if (!column_read(&call->columns.keys[i], row, &group->asked))
            return false;
    if (!call->given_group)
        return request_resolve_group(&group->asked);
    group->prepared = call->given_group->group;
    return true;
}

static bool has_keys_of(const array_call *call, const known_group *group, size_t row)
{
    for (size_t i = 0; i < call->columns.key_count; i++)
        if (!cells_match(&call->columns.keys[i], row, group->first_row))
            return false;
    return true;
}

/* Once the table is full, its last entry serves each new group in turn. */
static known_group *group_of(array_call *call, size_t row, uint32_t hash)
{
    size_t slot = hash % SLOTS;
    for (; call->slots[slot]; slot = (slot + 1) % SLOTS) {
        known_group *group = &call->known[call->slots[slot] - 1];
        if (has_keys_of(call, group, row))
            return group;
    }
    known_group *group = &call->known[call->known_count];
    if (!read_group(call, row, group))
        return NULL;
    if (call->known_count < MAX_KNOWN_GROUPS)
        call->slots[slot] = (uint16_t)++call->known_count;
    return group;
}

/* The row's buffer size, read without Python. Returns 0 unless it is a number in range. */
static inline int64_t quick_size(const array_call *call, const known_group *group, size_t row)
{
    const column *sizes = &call->columns.sizes;
    int64_t bytes = group->asked.query.bytes;
    if (!sizes->spec)
        return bytes;
    if (sizes->type == 'U')
        return 0;
    if (sizes->type == 'f') {
        double number = *(const double *)column_cell(sizes, row);
        bool is_whole = number >= 1 && number <= 0x1p50 && number == (double)(int64_t)number;
        bytes = is_whole ? (int64_t)number : 0;
    } else {
        bytes = *(const int64_t *)column_cell(sizes, row);
    }
    if (sizes->spec == &request_fields[REQUEST_SHARD_BYTES])
        return model_whole_bytes(group->asked.query.op, group->asked.query.ranks, bytes);
    return bytes >= 1 && bytes <= MODEL_MAX_BYTES ? bytes : 0;
}

/* Reads the row's size as a single call would. Raises and returns 0 if it is wrong. */
static int64_t checked_size(const array_call *call, known_group *group, size_t row)
{
    request asked = group->asked;
    if ((call->columns.sizes.spec && !column_read(&call->columns.sizes, row, &asked)) ||
        !request_resolve_size(&asked))
        return 0;
    if (asked.query.bytes < 1 || asked.query.bytes > MODEL_MAX_BYTES) {
        raise_refusal(call->owner, &asked.query);
        return 0;
    }
    return group->asked.query.bytes = asked.query.bytes;
}

static double wanted_value(const array_call *call, const model_prediction *prediction)
{
    const void *source = (const char *)prediction + call->wanted->offset;
    if (call->wanted->kind == FIELD_WORD || call->wanted->kind == FIELD_TIER)
        return *(const int *)source;
    return ((const double *)source)[call->wanted->kind == FIELD_EACH_TIER ? call->tier : 0];
}

static bool predict_field(const array_call *call, known_group *group, int64_t bytes, double *value)
{
    model_query *query = &group->asked.query;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    query->bytes = bytes;
    if (group->prepared)
        model_group_predict(group->prepared, bytes, &prediction);
    else if (model_predict(call->owner->system, query, &prediction) != MODEL_OK)
        return raise_refusal(call->owner, query);
    if (!group->prepared && group->uses == ROWS_TO_REPAY_PREPARING)
        model_group_prepare(call->owner->system, query, NULL, &group->prepared, NULL);
    *value = wanted_value(call, &prediction);
    return true;
}

static bool predict_row(array_call *call, size_t row, uint32_t hash, double *value)
{
    known_group *group = group_of(call, row, hash);
    if (!group)
        return false;
    int64_t bytes = group->uses++ ? quick_size(call, group, row) : 0;
    if (!bytes)
        bytes = checked_size(call, group, row);
    return bytes && predict_field(call, group, bytes, value);
}

static bool name_row_in_exception(size_t row)
{
    PyObject *class = NULL;
    PyObject *cause = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&class, &cause, &traceback);
    PyErr_Format(class, "element %zu: %S", row, cause);
    Py_XDECREF(class);
    Py_XDECREF(cause);
    Py_XDECREF(traceback);
    return false;
}

/* For each row, its group if that is prepared and stands in the first slot tried; else NULL. */
static void find_prepared(const array_call *call, size_t first_row, size_t count,
                          const uint32_t *hashes, const known_group **groups)
{
    for (size_t i = 0; i < count; i++) {
        size_t number = call->slots[hashes[i] % SLOTS];
        groups[i] = number && call->known[number - 1].prepared ? &call->known[number - 1] : NULL;
    }
    for (size_t key = 0; key < call->columns.key_count; key++) {
        const column keys = call->columns.keys[key];
        for (size_t i = 0; i < count; i++)
            if (groups[i] && !cells_match(&keys, first_row + i, groups[i]->first_row))
                groups[i] = NULL;
    }
}

/* A short loop for each step over many rows is twice as fast as all the steps for each row. */
static bool predict_block(array_call *call, size_t first_row, size_t count, double *values)
{
    uint32_t hashes[BLOCK_ROWS];
    const known_group *groups[BLOCK_ROWS];
    int64_t sizes[BLOCK_ROWS];
    columns_hash(&call->columns, first_row, count, hashes);
    find_prepared(call, first_row, count, hashes, groups);
    bool wants_time = call->wanted->offset == offsetof(model_prediction, time_s);
    for (size_t i = 0; i < count; i++)
        sizes[i] = groups[i] && wants_time ? quick_size(call, groups[i], first_row + i) : 0;
    for (size_t i = 0; i < count; i++) {
        if (sizes[i])
            values[i] = model_group_time_s(groups[i]->prepared, sizes[i]);
        else if (!predict_row(call, first_row + i, hashes[i], &values[i]))
            return name_row_in_exception(first_row + i);
    }
    return true;
}

static bool predict_rows(array_call *call, double *values, size_t row_count)
{
    for (size_t row = 0; row < row_count; row += BLOCK_ROWS)
        if (PyErr_CheckSignals() < 0 ||
            !predict_block(call, row, Py_MIN(row_count - row, BLOCK_ROWS), values + row))
            return false;
    return true;
}

static bool choose_subject(array_call *call, PyObject *subject)
{
    if (PyObject_TypeCheck(subject, group_type)) {
        call->given_group = (group_object *)subject;
        call->owner = call->given_group->owner;
        call->scalars.query = call->given_group->query;
        return true;
    }
    call->owner = (system_object *)subject;
    return PyObject_TypeCheck(subject, system_type) ||
           PyErr_Format(PyExc_TypeError, "a system or a group is needed");
}

static bool run_call(array_call *call, PyObject *arrays, PyObject *out)
{
    size_t row_count = (size_t)PyByteArray_Size(out) / sizeof(double);
    call->known = PyMem_New(known_group, Py_MIN(row_count, MAX_KNOWN_GROUPS) + 1);
    if (!call->known)
        return PyErr_NoMemory();
    bool is_done = columns_borrow(&call->columns, arrays, row_count) &&
                   predict_rows(call, (double *)PyByteArray_AsString(out), row_count);
    for (size_t i = 0; !call->given_group && i < call->known_count; i++)
        model_group_close(call->known[i].prepared);
    PyMem_Free(call->known);
    return is_done;
}

PyObject *predict_columns(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *subject = NULL;
    PyObject *scalars = NULL;
    PyObject *arrays = NULL;
    const char *wanted = NULL;
    PyObject *out = NULL;
    array_call call = {.scalars = REQUEST_INIT};
    if (!PyArg_ParseTuple(arguments, "OO!O!siY", &subject, &PyDict_Type, &scalars, &PyDict_Type,
                          &arrays, &wanted, &call.tier, &out))
        return NULL;
    call.tier = Py_MAX(0, Py_MIN(call.tier, MODEL_MAX_TIERS - 1));
    call.wanted = prediction_field(wanted);
    bool is_done = call.wanted && choose_subject(&call, subject) &&
                   request_set_all(&call.scalars, scalars) && run_call(&call, arrays, out);
    return is_done ? Py_NewRef(Py_None) : NULL;
}
