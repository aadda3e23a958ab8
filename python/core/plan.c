
#include "arguments.h"
#include "planning.h"
#include "results.h"
#include "system.h"

static const char capsule_name[] = "flitwise.plan";

static const field step_fields[] = {
    FIELD(model_step, step_s, DOUBLE),
    FIELD(model_step, low_step_s, DOUBLE),
    FIELD(model_step, high_step_s, DOUBLE),
    WORD(model_step, evidence, EVIDENCE),
    FIELD(model_step, compute_correction, DOUBLE),
    FIELD(model_step, host_correction, DOUBLE),
    FIELD(model_step, traffic_correction, EACH_DIMENSION),
    FIELD(model_step, expected_error, DOUBLE),
    FIELD(model_step, tokens_per_s, DOUBLE),
    FIELD(model_step, mfu, DOUBLE),
    FIELD(model_step, micro_batches, INT),
    FIELD(model_step, compute_s, DOUBLE),
    FIELD(model_step, optimizer_s, DOUBLE),
    FIELD(model_step, host_s, DOUBLE),
    FIELD(model_step, bubble_s, DOUBLE),
    FIELD(model_step, exposed_s, EACH_DIMENSION),
    FIELD(model_step, traffic_s, EACH_DIMENSION),
    FIELD(model_step, sent_bytes, EACH_DIMENSION),
    FIELD(model_step, memory_bytes, DOUBLE),
    FIELD(model_step, weights_bytes, DOUBLE),
    FIELD(model_step, gradients_bytes, DOUBLE),
    FIELD(model_step, optimizer_bytes, DOUBLE),
    FIELD(model_step, activations_bytes, DOUBLE),
    FIELD(model_step, memory_limit_bytes, DOUBLE),
    FIELD(model_step, excess_bytes, DOUBLE),
    FIELD(model_step, low_memory_bytes, DOUBLE),
    FIELD(model_step, high_memory_bytes, DOUBLE),
    FIELD(model_step, tight, BOOL),
    FIELD(model_step, train_days, DOUBLE),
    FIELD(model_step, train_cost, DOUBLE),
    FIELD(model_step, domains, INT),
    FIELD(model_step, idle_gpus, INT),
    FIELD(model_step, fits, BOOL),
    FIELD(model_step, tied, BOOL),
    {0},
};

const field collective_fields[] = {
    FIELD(model_collective, purpose, TEXT),
    WORD(model_collective, dimension, DIMENSION),
    WORD(model_collective, op, OP),
    WORD(model_collective, algorithm, ALGORITHM),
    FIELD(model_collective, ranks, INT),
    FIELD(model_collective, stride, INT),
    FIELD(model_collective, tier_name, TEXT),
    FIELD(model_collective, bytes, INT64),
    FIELD(model_collective, count, INT64),
    FIELD(model_collective, time_s, DOUBLE),
    FIELD(model_collective, total_s, DOUBLE),
    FIELD(model_collective, exposed_s, DOUBLE),
    {0},
};

static const field upgrade_fields[] = {
    FIELD(model_upgrade, name, CHARS),
    FIELD(model_upgrade, change, TEXT),
    FIELD(model_upgrade, step_s, DOUBLE),
    FIELD(model_upgrade, saving, DOUBLE),
    {0},
};

static void close_plan(PyObject *capsule)
{
    model_plan_close(PyCapsule_GetPointer(capsule, capsule_name));
    Py_XDECREF(PyCapsule_GetContext(capsule));
}

/* Takes over the plan. Returns (capsule, layouts ranked, layouts considered). */
static PyObject *wrap_plan(model_plan *plan, PyObject *kept_alive)
{
    PyObject *capsule = PyCapsule_New(plan, capsule_name, close_plan);
    if (!capsule) {
        model_plan_close(plan);
        return NULL;
    }
    PyCapsule_SetContext(capsule, Py_NewRef(kept_alive));
    return Py_BuildValue("Nnn", capsule, (Py_ssize_t)model_plan_count(plan),
                         (Py_ssize_t)model_plan_searched(plan));
}

/* What both calls start with: (system, transformer, job, layout, runs). */
typedef struct job_arguments {
    const model_system *system;
    const model_transformer *model;
    model_job job;
    model_layout layout;
    model_runs *runs;
    double step_s; /* of a measured run */
} job_arguments;

static bool read_job(PyObject *arguments, job_arguments *read)
{
    *read = (job_arguments){.job = MODEL_JOB_INIT, .layout = MODEL_LAYOUT_INIT};
    system_object *owner = NULL;
    PyObject *model = NULL;
    PyObject *job = NULL;
    PyObject *layout = NULL;
    PyObject *runs = NULL;
    if (!PyArg_ParseTuple(arguments, "O!OO!O!O|d", system_type, &owner, &model, &PyDict_Type, &job,
                          &PyDict_Type, &layout, &runs, &read->step_s))
        return false;
    read->system = owner->system;
    read->model = transformer_of(model);
    read->job.measured = read->runs = read->model ? runs_of(runs) : NULL;
    return read->runs && arguments_read(job_fields, job, &read->job) &&
           arguments_read(layout_fields, layout, &read->layout);
}

static PyObject *add_step(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    job_arguments run;
    if (!read_job(arguments, &run))
        return NULL;
    model_error error;
    model_status status = model_runs_add_step(run.runs, run.system, run.model, &run.job,
                                              &run.layout, run.step_s, &error);
    return status == MODEL_OK ? Py_NewRef(Py_None) : raise_status(status, &error);
}

static PyObject *search(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    job_arguments asked;
    if (!read_job(arguments, &asked))
        return NULL;
    model_plan *plan = NULL;
    model_error error;
    PyThreadState *thread = PyEval_SaveThread();
    model_status status =
        model_plan_search(asked.system, asked.model, &asked.job, &asked.layout, &plan, &error);
    PyEval_RestoreThread(thread);
    return status == MODEL_OK ? wrap_plan(plan, arguments) : raise_status(status, &error);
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
    const model_plan *plan = PyCapsule_GetPointer(capsule, capsule_name);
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
        list_take(&calls, fields_dict(collective_fields, &call, NULL));
    PyObject *texts = Py_BuildValue("{sN sN ss}", "megatron_flags",
                                    exported(model_plan_megatron_flags, plan, index), "settings",
                                    exported(model_plan_settings, plan, index), "environment",
                                    model_plan_environment(plan, index));
    return Py_BuildValue("NNNNN", input_fields_dict(layout_fields, &layout),
                         fields_dict(step_fields, &step, NULL), texts, notes, calls);
}

/* An upgrade that the system's limits forbid is left out. */
static PyObject *list_upgrades(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const model_plan *plan = PyCapsule_GetPointer(capsule, capsule_name);
    PyObject *list = plan ? PyList_New(0) : NULL;
    for (size_t i = 0; list && i < model_plan_upgrade_count(plan); i++) {
        model_upgrade upgrade = MODEL_UPGRADE_INIT;
        PyThreadState *thread = PyEval_SaveThread();
        model_status status = model_plan_upgrade(plan, i, &upgrade, NULL);
        PyEval_RestoreThread(thread);
        if (status == MODEL_OK)
            list_take(&list, fields_dict(upgrade_fields, &upgrade, NULL));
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
    const model_plan *plan = PyCapsule_GetPointer(capsules[0], capsule_name);
    const model_plan *baseline = plan ? PyCapsule_GetPointer(capsules[1], capsule_name) : NULL;
    return baseline ? PyFloat_FromDouble(model_plan_scaling_efficiency(plan, 0, baseline)) : NULL;
}

PyMethodDef plan_functions[] = {
    {"runs_add_step", add_step, METH_VARARGS, NULL},
    {"plan_search", search, METH_VARARGS, NULL},
    {"plan_layout", describe_layout, METH_VARARGS, NULL},
    {"plan_scaling_efficiency", scaling_efficiency, METH_VARARGS, NULL},
    {"plan_upgrades", list_upgrades, METH_O, NULL},
    {0},
};
