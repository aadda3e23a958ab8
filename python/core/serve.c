#include "arguments.h"
#include "planning.h"
#include "results.h"
#include "system.h"

static const char runs_name[] = "flitwise.runs";

static const field serving_fields[] = {
    FIELD(model_serving, concurrency, INT),
    FIELD(model_serving, ttft_s, DOUBLE),
    FIELD(model_serving, tpot_s, DOUBLE),
    FIELD(model_serving, low_tpot_s, DOUBLE),
    FIELD(model_serving, high_tpot_s, DOUBLE),
    WORD(model_serving, evidence, EVIDENCE),
    FIELD(model_serving, tokens_per_s, DOUBLE),
    FIELD(model_serving, tokens_per_s_per_gpu, DOUBLE),
    FIELD(model_serving, million_tokens_cost, DOUBLE),
    FIELD(model_serving, running, DOUBLE),
    FIELD(model_serving, decode_s, DOUBLE),
    FIELD(model_serving, interruption_s, DOUBLE),
    FIELD(model_serving, traffic_s, EACH_DIMENSION),
    FIELD(model_serving, sent_bytes, EACH_DIMENSION),
    FIELD(model_serving, transfer_bytes, DOUBLE),
    FIELD(model_serving, transfer_s, DOUBLE),
    FIELD(model_serving, balanced_ratio, DOUBLE),
    FIELD(model_serving, max_requests, INT),
    FIELD(model_serving, weights_bytes, DOUBLE),
    FIELD(model_serving, buffers_bytes, DOUBLE),
    FIELD(model_serving, cache_bytes, DOUBLE),
    FIELD(model_serving, request_bytes, DOUBLE),
    FIELD(model_serving, excess_bytes, DOUBLE),
    FIELD(model_serving, fits, BOOL),
    FIELD(model_serving, target_miss, DOUBLE),
    FIELD(model_serving, tied, BOOL),
    FIELD(model_serving, idle_gpus, INT),
    FIELD(model_serving, broken_rule, TEXT),
    {0},
};

model_runs *runs_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, runs_name);
}

/* What both calls start with: (system, transformer, service, deployment, runs). */
typedef struct serving_arguments {
    const model_system *system;
    const model_transformer *model;
    model_service service;
    model_deployment deployment;
    model_runs *runs;
    double times[3]; /* of a measured run: TTFT, TPOT and tokens a second */
} serving_arguments;

static bool read_arguments(PyObject *arguments, serving_arguments *read)
{
    *read = (serving_arguments){.service = MODEL_SERVICE_INIT, .deployment = MODEL_DEPLOYMENT_INIT};
    system_object *owner = NULL;
    PyObject *model = NULL;
    PyObject *service = NULL;
    PyObject *deployment = NULL;
    PyObject *runs = NULL;
    if (!PyArg_ParseTuple(arguments, "O!OO!O!O|ddd", system_type, &owner, &model, &PyDict_Type,
                          &service, &PyDict_Type, &deployment, &runs, &read->times[0],
                          &read->times[1], &read->times[2]))
        return false;
    read->system = owner->system;
    read->model = transformer_of(model);
    read->runs = read->model ? runs_of(runs) : NULL;
    return read->runs && arguments_read(service_fields, service, &read->service) &&
           arguments_read(deployment_fields, deployment, &read->deployment);
}

static void close_runs(PyObject *capsule)
{
    model_runs_close(runs_of(capsule));
}

static PyObject *create_runs(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    model_runs *runs = model_runs_create();
    PyObject *capsule = runs ? PyCapsule_New(runs, runs_name, close_runs) : PyErr_NoMemory();
    if (!capsule)
        model_runs_close(runs);
    return capsule;
}

static PyObject *add_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    serving_arguments run;
    if (!read_arguments(arguments, &run))
        return NULL;
    model_error error;
    model_status status =
        model_runs_add_serving(run.runs, run.system, run.model, &run.service, &run.deployment,
                               run.times[0], run.times[1], run.times[2], &error);
    return status == MODEL_OK ? Py_NewRef(Py_None) : raise_status(status, &error);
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
        list_take(&calls, fields_dict(collective_fields, &call, NULL));
    return Py_BuildValue("NN", text_value(length ? line.message : NULL), calls);
}

/* Returns a list of (deployment, serving, decode phase, prefill phase), the best first. */
static PyObject *search(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    serving_arguments asked;
    if (!read_arguments(arguments, &asked))
        return NULL;
    asked.service.measured = asked.runs;
    model_serving_plan *plan = NULL;
    model_error error;
    PyThreadState *thread = PyEval_SaveThread();
    model_status status = model_serving_plan_search(asked.system, asked.model, &asked.service,
                                                    &asked.deployment, &plan, &error);
    PyEval_RestoreThread(thread);
    if (status != MODEL_OK)
        return raise_status(status, &error);
    PyObject *list = PyList_New(0);
    model_deployment layout = MODEL_DEPLOYMENT_INIT;
    model_serving serving = MODEL_SERVING_INIT;
    for (size_t i = 0;
         list && model_serving_plan_deployment(plan, i, &layout, &serving) == MODEL_OK; i++)
        list_take(&list, Py_BuildValue("NNNN", input_fields_dict(deployment_fields, &layout),
                                       fields_dict(serving_fields, &serving, NULL),
                                       describe_phase(plan, i, MODEL_PHASE_DECODE),
                                       describe_phase(plan, i, MODEL_PHASE_PREFILL)));
    model_serving_plan_close(plan);
    return list;
}

PyMethodDef serve_functions[] = {
    {"runs_create", create_runs, METH_NOARGS, NULL},
    {"runs_add_serving", add_run, METH_VARARGS, NULL},
    {"serve_search", search, METH_VARARGS, NULL},
    {0},
};
