/* Runs measure/ on benchmark logs. */
#include "objects.h"

#include "measure/check/check.h"
#include "measure/support/allocate.h"
#include "measure/timings/measurement_csv.h"

#include <locale.h>
#include <setjmp.h>

typedef json_t *log_task(const check_request *request, model_error *error);

typedef struct log_call {
    json_t *warnings;
    json_t *errors;
    jmp_buf out_of_memory;
} log_call;

static _Thread_local log_call *this_call;

/* measure/ would abort if a fatal notice returned. What it had allocated is lost. */
static void collect_notice(notice_level level, const char *message)
{
    if (level == NOTICE_FATAL)
        longjmp(this_call->out_of_memory, 1);
    json_array_append_new(level == NOTICE_WARNING ? this_call->warnings : this_call->errors,
                          json_text(message));
}

/* The module has its own copy of measure/, so this handler is no one else's. */
__attribute__((constructor)) static void collect_notices(void)
{
    notice_handler_set(collect_notice);
}

/* NULL if memory ran out. */
static char *run_task(log_task *task, const check_request *request, log_call *call)
{
    this_call = call;
    if (setjmp(call->out_of_memory) != 0)
        return NULL;
    model_error error;
    json_t *result = task(request, &error);
    if (!result)
        collect_notice(NOTICE_ERROR, error.message);
    json_t *reply = json_pack("{so?sOsO}", "result", result, "warnings", call->warnings, "errors",
                              call->errors);
    char *text = json_dumps(reply, JSON_COMPACT | JSON_REAL_PRECISION(OUTPUT_DIGITS));
    json_decref(reply);
    return text;
}

/* The commands run in the C locale; a Python program may have chosen a decimal comma. */
static PyObject *run_without_gil(log_task *task, const check_request *request)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return PyErr_NoMemory();
    PyThreadState *thread = PyEval_SaveThread();
    locale_t previous = uselocale(c_locale);
    log_call call = {.warnings = json_array(), .errors = json_array()};
    char *text = run_task(task, request, &call);
    this_call = NULL;
    json_decref(call.warnings);
    json_decref(call.errors);
    uselocale(previous);
    freelocale(c_locale);
    PyEval_RestoreThread(thread);
    PyObject *reply = text ? PyUnicode_FromString(text) : PyErr_NoMemory();
    free(text);
    return reply;
}

/* A row has the cells of measurement CSV that are not empty. */
static bool add_row(const measurement *row, void *rows, model_error *error)
{
    (void)error;
    json_t *cells = must_have(json_add_row(rows));
    for (int column = 0; column < COLUMN_COUNT; column++) {
        char buffer[FIELD_TEXT_BYTES];
        const char *text = column_format(column, row, buffer);
        if (!text[0])
            continue;
        json_t *cell = field_is_number(column_field(column))
                           ? json_loads(text, JSON_DECODE_ANY, NULL)
                           : json_text(text);
        json_object_set_new(cells, column_name(column), must_have(cell));
    }
    return true;
}

static json_t *import_task(const check_request *request, model_error *error)
{
    json_t *rows = json_array();
    if (import_measurements(request->paths, request->path_count, request->hints, add_row, rows,
                            error))
        return rows;
    json_decref(rows);
    return NULL;
}

static json_t *check_task(const check_request *request, model_error *error)
{
    check_result result;
    json_t *document = check_files(request, &result, error) ? check_json(&result) : NULL;
    check_result_free(&result);
    return document;
}

/* `paths` is a tuple of bytes, which keeps the names alive. */
static bool read_paths(PyObject *paths, char **names)
{
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(paths); i++)
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(paths, i), &names[i], NULL) < 0)
            return false;
    return names || PyErr_NoMemory();
}

PyObject *read_logs(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    check_request request = {0};
    PyObject *paths = NULL;
    PyObject *settings = NULL;
    predictor *system = NULL;
    if (!PyArg_ParseTuple(arguments, "O!(zzz)|O!zO!", &PyTuple_Type, &paths, &request.hints.op,
                          &request.hints.ranks, &request.hints.nodes, &PyTuple_Type, &settings,
                          &request.run, system_type, &system))
        return NULL;
    model_override *overrides = settings ? overrides_read(settings) : NULL;
    if (settings && !overrides)
        return NULL;
    request.overrides = overrides;
    request.override_count = settings ? (size_t)PyTuple_Size(settings) : 0;
    request.system = system ? system->system : NULL;
    request.path_count = (size_t)PyTuple_Size(paths);
    char **names = PyMem_Calloc(request.path_count, sizeof *names);
    request.paths = names;
    log_task *task = settings ? check_task : import_task;
    PyObject *reply = read_paths(paths, names) ? run_without_gil(task, &request) : NULL;
    PyMem_Free(names);
    PyMem_Free(overrides);
    return reply;
}
