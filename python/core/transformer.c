#include "planning.h"

#include "results.h"

static const char capsule_name[] = "flitwise.transformer";

static const field shape_fields[] = {
    FIELD(model_shape, model_type, TEXT),
    FIELD(model_shape, parameters, INT64),
    FIELD(model_shape, active_parameters, INT64),
    FIELD(model_shape, layers, INT),
    FIELD(model_shape, expert_layers, INT),
    FIELD(model_shape, hidden_size, INT),
    FIELD(model_shape, heads, INT),
    FIELD(model_shape, kv_heads, INT),
    FIELD(model_shape, vocabulary, INT),
    FIELD(model_shape, experts, INT),
    FIELD(model_shape, experts_per_token, INT),
    FIELD(model_shape, gated_mlp, BOOL),
    FIELD(model_shape, latent_attention, BOOL),
    FIELD(model_shape, tied_embeddings, BOOL),
    {0},
};

model_transformer *transformer_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, capsule_name);
}

static void close_transformer(PyObject *capsule)
{
    model_transformer_close(transformer_of(capsule));
}

/* Takes over the transformer. Returns (capsule, shape, notes). */
static PyObject *wrap_transformer(model_transformer *transformer)
{
    PyObject *capsule = PyCapsule_New(transformer, capsule_name, close_transformer);
    if (!capsule) {
        model_transformer_close(transformer);
        return NULL;
    }
    model_shape shape = MODEL_SHAPE_INIT;
    model_transformer_shape(transformer, &shape);
    PyObject *notes = PyList_New(0);
    for (size_t i = 0; notes && model_transformer_note(transformer, i); i++)
        list_take(&notes, text_value(model_transformer_note(transformer, i)));
    return Py_BuildValue("NNN", capsule, fields_dict(shape_fields, &shape, NULL), notes);
}

static PyObject *open_path(PyObject *Py_UNUSED(module), PyObject *path)
{
    PyObject *encoded = NULL;
    if (!PyUnicode_FSConverter(path, &encoded))
        return NULL;
    model_transformer *transformer = NULL;
    model_error error;
    model_status status = model_transformer_open(PyBytes_AsString(encoded), &transformer, &error);
    Py_DECREF(encoded);
    return status == MODEL_OK ? wrap_transformer(transformer) : raise_status(status, &error);
}

static PyObject *open_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *json = NULL;
    Py_ssize_t length_bytes = 0;
    if (!PyArg_ParseTuple(arguments, "s#", &json, &length_bytes))
        return NULL;
    model_transformer *transformer = NULL;
    model_error error;
    model_status status =
        model_transformer_open_text(json, (size_t)length_bytes, &transformer, &error);
    return status == MODEL_OK ? wrap_transformer(transformer) : raise_status(status, &error);
}

PyMethodDef transformer_functions[] = {
    {"transformer_open", open_path, METH_O, NULL},
    {"transformer_open_text", open_text, METH_VARARGS, NULL},
    {0},
};
