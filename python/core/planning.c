/* Models, measured runs, training plans and serving plans. Python holds the library's handles in
 * capsules that are named after their types. */
#include "objects.h"

#define HANDLE_IN(capsule, type) ((type *)PyCapsule_GetPointer(capsule, #type))

static void close_transformer(PyObject *capsule)
{
    model_transformer_close(HANDLE_IN(capsule, model_transformer));
}

static void close_runs(PyObject *capsule)
{
    model_runs_close(HANDLE_IN(capsule, model_runs));
}

static void close_plan(PyObject *capsule)
{
    model_plan_close(HANDLE_IN(capsule, model_plan));
}

static PyObject *open_transformer(PyObject *Py_UNUSED(module), PyObject *arguments,
                                  PyObject *keywords)
{
    static char *either[] = {"path", "json", NULL};
    const char *path = NULL;
    const char *json = NULL;
    Py_ssize_t json_bytes = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|yy#", either, &path, &json,
                                     &json_bytes))
        return NULL;
    model_transformer *model = NULL;
    model_error error;
    if (!succeeded(json ? model_transformer_open_text(json, (size_t)json_bytes, &model, &error)
                        : model_transformer_open(path, &model, &error),
                   &error))
        return NULL;
    model_shape shape = MODEL_SHAPE_INIT;
    model_transformer_shape(model, &shape);
    PyObject *notes = PyList_New(0);
    for (size_t i = 0; notes && model_transformer_note(model, i); i++)
        list_take(&notes, text_value(model_transformer_note(model, i)));
    PyObject *capsule = PyCapsule_New(model, "model_transformer", close_transformer);
    if (!capsule)
        model_transformer_close(model);
    return Py_BuildValue("NNN", capsule, capsule ? fields_dict(shape_table, &shape, NULL) : NULL,
                         notes);
}

static PyObject *create_runs(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    model_runs *runs = model_runs_create();
    PyObject *capsule = runs ? PyCapsule_New(runs, "model_runs", close_runs) : PyErr_NoMemory();
    if (!capsule)
        model_runs_close(runs);
    return capsule;
}

/* The arguments of a search, or of a measured run: (system, model, runs, keywords, *times).
 * Training reads the job and the layout, and serving the service and the deployment. */
typedef struct question {
    const model_system *system;
    const model_transformer *model;
    model_runs *runs;
    double times[3]; /* a run's step; or its TTFT, its TPOT and its tokens a second */
    model_job job;
    model_layout layout;
    model_service service;
    model_deployment deployment;
    model_error error;
} question;

static bool read_question(PyObject *arguments, question *asked)
{
    *asked = (question){.job = MODEL_JOB_INIT,
                        .layout = MODEL_LAYOUT_INIT,
                        .service = MODEL_SERVICE_INIT,
                        .deployment = MODEL_DEPLOYMENT_INIT};
    predictor *owner = NULL;
    PyObject *model = NULL;
    PyObject *runs = NULL;
    PyObject *keywords = NULL;
    if (!PyArg_ParseTuple(arguments, "O!OOO!|ddd", system_type, &owner, &model, &runs, &PyDict_Type,
                          &keywords, &asked->times[0], &asked->times[1], &asked->times[2]))
        return false;
    asked->system = owner->system;
    asked->model = HANDLE_IN(model, model_transformer);
    asked->runs = asked->model ? HANDLE_IN(runs, model_runs) : NULL;
    return asked->runs && arguments_read(job_fields, keywords, &asked->job) &&
           arguments_read(layout_fields, keywords, &asked->layout) &&
           arguments_read(service_fields, keywords, &asked->service) &&
           arguments_read(deployment_fields, keywords, &asked->deployment);
}

/* ---- Training ---- */

static PyObject *add_step(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    question run;
    if (!read_question(arguments, &run))
        return NULL;
    model_status status = model_runs_add_step(run.runs, run.system, run.model, &run.job,
                                              &run.layout, run.times[0], &run.error);
    return succeeded(status, &run.error) ? Py_NewRef(Py_None) : NULL;
}

/* Returns (plan, count, searched). The system, the model and the runs must outlive the plan. */
static PyObject *search_layouts(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    question asked;
    if (!read_question(arguments, &asked))
        return NULL;
    asked.job.measured = asked.runs;
    model_plan *plan = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    model_status status = model_plan_search(asked.system, asked.model, &asked.job, &asked.layout,
                                            &plan, &asked.error);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        succeeded(status, &asked.error) ? PyCapsule_New(plan, "model_plan", close_plan) : NULL;
    if (!capsule) {
        model_plan_close(plan);
        return NULL;
    }
    return Py_BuildValue("Nnn", capsule, (Py_ssize_t)model_plan_count(plan),
                         (Py_ssize_t)model_plan_searched(plan));
}

static PyObject *exported(size_t (*write)(const model_plan *, size_t, char *, size_t),
                          const model_plan *plan, size_t index)
{
    size_t capacity_bytes = write(plan, index, NULL, 0) + 1;
    char *text = PyMem_Malloc(capacity_bytes);
    if (!text)
        return PyErr_NoMemory();
    write(plan, index, text, capacity_bytes);
    PyObject *flags = text_value(text);
    PyMem_Free(text);
    return flags;
}

/* Returns (layout, step, texts, notes, collectives) for the arguments (capsule, index). */
static PyObject *describe_layout(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule = NULL;
    Py_ssize_t position = 0;
    if (!PyArg_ParseTuple(arguments, "On", &capsule, &position))
        return NULL;
    const model_plan *plan = HANDLE_IN(capsule, model_plan);
    size_t index = (size_t)position;
    model_layout layout = MODEL_LAYOUT_INIT;
    model_step step = MODEL_STEP_INIT;
    if (model_plan_layout(plan, index, &layout, &step) != MODEL_OK)
        return plan ? PyErr_Format(PyExc_IndexError, "the plan has no such layout") : NULL;
    PyObject *notes = PyList_New(0);
    for (size_t i = 0; notes && model_plan_note(plan, index, i); i++)
        list_take(&notes, text_value(model_plan_note(plan, index, i)));
    PyObject *calls = PyList_New(0);
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0; calls && model_plan_collective(plan, index, i, &call) == MODEL_OK; i++)
        list_take(&calls, fields_dict(collective_table, &call, NULL));
    PyObject *texts = Py_BuildValue("{sN sN ss}", "megatron_flags",
                                    exported(model_plan_megatron_flags, plan, index), "settings",
                                    exported(model_plan_settings, plan, index), "environment",
                                    model_plan_environment(plan, index));
    return Py_BuildValue("NNNNN", fields_dict(layout_table, &layout, NULL),
                         fields_dict(step_table, &step, NULL), texts, notes, calls);
}

/* An upgrade that the system's limits forbid is left out. */
static PyObject *list_upgrades(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const model_plan *plan = HANDLE_IN(capsule, model_plan);
    PyObject *list = plan ? PyList_New(0) : NULL;
    for (size_t i = 0; list && i < model_plan_upgrade_count(plan); i++) {
        model_upgrade upgrade = MODEL_UPGRADE_INIT;
        PyThreadState *thread = PyEval_SaveThread();
        model_status status = model_plan_upgrade(plan, i, &upgrade, NULL);
        PyEval_RestoreThread(thread);
        if (status == MODEL_OK)
            list_take(&list, fields_dict(upgrade_table, &upgrade, NULL));
        else if (status == MODEL_ERROR_MEMORY)
            list_take(&list, PyErr_NoMemory());
    }
    return list;
}

static PyObject *scaling_efficiency(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsules[2];
    if (!PyArg_ParseTuple(arguments, "OO", &capsules[0], &capsules[1]))
        return NULL;
    const model_plan *plan = HANDLE_IN(capsules[0], model_plan);
    const model_plan *baseline = plan ? HANDLE_IN(capsules[1], model_plan) : NULL;
    return baseline ? PyFloat_FromDouble(model_plan_scaling_efficiency(plan, 0, baseline)) : NULL;
}

/* ---- Serving ---- */

static PyObject *add_serving(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    question run;
    if (!read_question(arguments, &run))
        return NULL;
    model_status status =
        model_runs_add_serving(run.runs, run.system, run.model, &run.service, &run.deployment,
                               run.times[0], run.times[1], run.times[2], &run.error);
    return succeeded(status, &run.error) ? Py_NewRef(Py_None) : NULL;
}

/* Returns (command, collectives). */
static PyObject *describe_phase(const model_serving_plan *plan, size_t index, model_phase phase)
{
    model_error line;
    size_t length =
        model_serving_plan_command(plan, index, phase, line.message, sizeof line.message);
    PyObject *calls = PyList_New(0);
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0;
         calls && model_serving_plan_collective(plan, index, phase, i, &call) == MODEL_OK; i++)
        list_take(&calls, fields_dict(collective_table, &call, NULL));
    return Py_BuildValue("NN", text_value(length ? line.message : NULL), calls);
}

/* Returns a list of (deployment, serving, decode phase, prefill phase), the best first. */
static PyObject *search_deployments(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    question asked;
    if (!read_question(arguments, &asked))
        return NULL;
    asked.service.measured = asked.runs;
    model_serving_plan *plan = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    model_status status = model_serving_plan_search(asked.system, asked.model, &asked.service,
                                                    &asked.deployment, &plan, &asked.error);
    PyEval_RestoreThread(thread);
    if (!succeeded(status, &asked.error))
        return NULL;
    PyObject *list = PyList_New(0);
    model_deployment layout = MODEL_DEPLOYMENT_INIT;
    model_serving serving = MODEL_SERVING_INIT;
    for (size_t i = 0;
         list && model_serving_plan_deployment(plan, i, &layout, &serving) == MODEL_OK; i++)
        list_take(&list, Py_BuildValue("NNNN", fields_dict(deployment_table, &layout, NULL),
                                       fields_dict(serving_table, &serving, NULL),
                                       describe_phase(plan, i, MODEL_PHASE_DECODE),
                                       describe_phase(plan, i, MODEL_PHASE_PREFILL)));
    model_serving_plan_close(plan);
    return list;
}

PyMethodDef planning_functions[] = {
    {"open_transformer", AS_METHOD(open_transformer), METH_VARARGS | METH_KEYWORDS, NULL},
    {"create_runs", create_runs, METH_NOARGS, NULL},
    {"add_step", add_step, METH_VARARGS, NULL},
    {"search_layouts", search_layouts, METH_VARARGS, NULL},
    {"describe_layout", describe_layout, METH_VARARGS, NULL},
    {"list_upgrades", list_upgrades, METH_O, NULL},
    {"scaling_efficiency", scaling_efficiency, METH_VARARGS, NULL},
    {"add_serving", add_serving, METH_VARARGS, NULL},
    {"search_deployments", search_deployments, METH_VARARGS, NULL},
    {0},
};
