/* flitwise._core: the library's calls, for the Python package to wrap. */
#include "arrays.h"
#include "fields.h"
#include "group.h"
#include "plan.h"
#include "prediction.h"
#include "transformer.h"

static PyObject *list_systems(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && model_stock_name(MODEL_PART_SYSTEM, i); i++)
        list_take(&list, PyUnicode_FromString(model_stock_name(MODEL_PART_SYSTEM, i)));
    return list;
}

static PyObject *list_words(PyObject *Py_UNUSED(module), PyObject *name)
{
    const field *spec = field_named(prediction_fields, name);
    PyObject *list = spec ? PyList_New(0) : NULL;
    for (int i = 0; list && model_word(spec->vocabulary, i); i++)
        list_take(&list, PyUnicode_FromString(model_word(spec->vocabulary, i)));
    return list;
}

static PyMethodDef functions[] = {
    {"systems", list_systems, METH_NOARGS, "The names of the stock systems."},
    {"words", list_words, METH_O, "The words that a field of a prediction may hold."},
    {"predict_columns", predict_columns, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "flitwise._core",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    prediction_type_complete();
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        (PyModule_AddType(module, &system_type) < 0 || PyModule_AddType(module, &group_type) < 0 ||
         PyModule_AddType(module, &prediction_type) < 0 ||
         PyModule_AddFunctions(module, transformer_functions) < 0 ||
         PyModule_AddFunctions(module, plan_functions) < 0 ||
         PyModule_AddStringConstant(module, "version", model_version()) < 0))
        Py_CLEAR(module);
    return module;
}
