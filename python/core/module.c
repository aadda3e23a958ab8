/* flitwise._core: the library's calls, for the Python package to wrap. */
#include "arguments.h"
#include "columns.h"
#include "logs.h"
#include "planning.h"
#include "prediction.h"
#include "system.h"

static PyObject *list_systems(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && model_stock_name(MODEL_PART_SYSTEM, i); i++)
        list_take(&list, PyUnicode_FromString(model_stock_name(MODEL_PART_SYSTEM, i)));
    return list;
}

static PyObject *list_words(PyObject *Py_UNUSED(module), PyObject *name)
{
    const char *text = text_of(name, "a field's name");
    const field *spec = text ? prediction_field(text) : NULL;
    PyObject *list = spec ? PyList_New(0) : NULL;
    for (int i = 0; list && model_word(spec->vocabulary, i); i++)
        list_take(&list, PyUnicode_FromString(model_word(spec->vocabulary, i)));
    return list;
}

/* For each optional field: its name, its flag's placeholder, its help, and what None means. */
static PyObject *describe_keywords(const input_field *table)
{
    PyObject *list = PyList_New(0);
    for (const input_field *spec = table; list && spec->name; spec++)
        if (!spec->is_required)
            list_take(&list, Py_BuildValue("ssss", spec->name, spec->placeholder, spec->help,
                                           spec->default_text));
    return list;
}

static PyObject *list_keywords(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    return Py_BuildValue("{sNsNsNsNsN}", "query", describe_keywords(query_fields), "job",
                         describe_keywords(job_fields), "layout", describe_keywords(layout_fields),
                         "service", describe_keywords(service_fields), "deployment",
                         describe_keywords(deployment_fields));
}

static PyMethodDef functions[] = {
    {"systems", list_systems, METH_NOARGS, "The names of the stock systems."},
    {"words", list_words, METH_O, "The words that a field of a prediction may hold."},
    {"keywords", list_keywords, METH_NOARGS, "The optional fields of each kind of input."},
    {"predict_columns", predict_columns, METH_VARARGS, NULL},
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
    prediction_type_add_attributes();
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        (!add_type(module, &system_spec, &system_type) ||
         !add_type(module, &group_spec, &group_type) ||
         !add_type(module, &prediction_spec, &prediction_type) ||
         PyModule_AddFunctions(module, transformer_functions) < 0 ||
         PyModule_AddFunctions(module, plan_functions) < 0 || logs_add_functions(module) < 0 ||
         PyModule_AddFunctions(module, serve_functions) < 0 ||
         PyModule_AddStringConstant(module, "version", model_version()) < 0))
        Py_CLEAR(module);
    return module;
}
