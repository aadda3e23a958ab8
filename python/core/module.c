/* flitwise._core: the library's calls, for the Python package to wrap. */
#include "objects.h"

static PyObject *list_systems(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && model_stock_name(MODEL_PART_SYSTEM, i); i++)
        list_take(&list, PyUnicode_FromString(model_stock_name(MODEL_PART_SYSTEM, i)));
    return list;
}

static PyObject *list_words(PyObject *Py_UNUSED(module), PyObject *name)
{
    const field *spec = prediction_table;
    while (spec->name && PyUnicode_CompareWithASCIIString(name, spec->name) != 0)
        spec++;
    PyObject *list = PyList_New(0);
    for (int i = 0; list && spec->name && model_word(spec->vocabulary, i); i++)
        list_take(&list, text_value(model_word(spec->vocabulary, i)));
    return list;
}

static PyMethodDef functions[] = {
    {"systems", list_systems, METH_NOARGS, "The names of the stock systems."},
    {"words", list_words, METH_O, "The words that a field of a prediction may hold."},
    {"read_logs", read_logs, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "flitwise._core",
    .m_size = -1,
    .m_methods = functions,
};

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type)
{
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    prediction_add_attributes();
    PyTypeObject *group_type = NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && (!add_type(module, &system_spec, &system_type) ||
                   !add_type(module, &group_spec, &group_type) ||
                   !add_type(module, &prediction_spec, &prediction_type) ||
                   PyModule_AddFunctions(module, planning_functions) < 0 ||
                   PyModule_AddStringConstant(module, "version", model_version()) < 0))
        Py_CLEAR(module);
    return module;
}
