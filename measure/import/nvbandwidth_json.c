/* nvbandwidth --json. The JSON object is cut out of any surrounding text and given to Jansson. */
#include "measure/import/log_formats.h"

#include "measure/import/nvbandwidth_test.h"
#include "measure/support/allocate.h"
#include "measure/support/json_values.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define MAX_JSON_BYTES (1 << 20)

typedef struct json_state {
    char *text; /* NULL outside an object */
    size_t length;
    long first_line;
    long last_line;
    long depth; /* of open braces */
    line_prefix prefix;
} json_state;

static void add_matrix(const nvbandwidth_test *test, const json_t *matrix, long line,
                       timing_log *log)
{
    size_t devices = json_array_size(json_array_get(matrix, 0));
    for (size_t row = 0; row < json_array_size(matrix); row++) {
        const json_t *cells = json_array_get(matrix, row);
        if (json_array_size(cells) != devices || row >= devices) {
            input_fail(log->input, line, "a bandwidth_matrix is ragged, or has too many rows");
            return;
        }
        for (size_t column = 0; column < devices; column++) {
            const json_t *cell = json_array_get(cells, column);
            char number[32];
            snprintf(number, sizeof number, "%.9g", json_number_value(cell));
            const char *text = json_is_string(cell) ? json_string_value(cell) : number;
            nvbandwidth_add_cell(test, (matrix_position){(int)devices, (int)row, (int)column},
                                 (word){text, strlen(text)}, line, log);
        }
    }
}

static void add_test(const json_t *result, long line, timing_log *log)
{
    const char *status = json_text_at(result, "status");
    nvbandwidth_test test;
    if (strcmp(status, "Waived") == 0)
        return;
    if (status[0] != '\0' && strcmp(status, "Passed") != 0) {
        model_error reason;
        error_set(&reason, "%.80s did not pass", json_text_at(result, "name"));
        log_leave_out_table(log, line, reason.message);
    } else if (nvbandwidth_describe(json_text_at(result, "name"),
                                    json_text_at(result, "bandwidth_description"), line, &test,
                                    log)) {
        add_matrix(&test, json_object_get(result, "bandwidth_matrix"), line, log);
    }
}

static void parse_object(json_state *json, timing_log *log)
{
    json_error_t error;
    json_t *object = json_loadb(json->text, json->length, JSON_DISABLE_EOF_CHECK, &error);
    if (object == NULL)
        input_fail(log->input, json->first_line + error.line - 1,
                   "nvbandwidth's JSON is cut off or damaged: %s", error.text);
    const json_t *results = json_object_get(object, "testcases");
    for (size_t i = 0; i < json_array_size(results); i++)
        add_test(json_array_get(results, i), json->first_line, log);
    log->tables++;
    json_decref(object);
    free(json->text);
    json->text = NULL;
}

/* Blank lines are put back, so that Jansson's line numbers are the file's. */
static void append(json_state *json, const char *text, long line, timing_log *log)
{
    text += strspn(text, " ");
    size_t breaks = (size_t)(line - json->last_line);
    size_t length = strlen(text);
    if (breaks + length > MAX_JSON_BYTES - json->length) {
        input_fail(log->input, line, "nvbandwidth's JSON is longer than the limit of 1 MiB");
        return;
    }
    memset(json->text + json->length, '\n', breaks);
    memcpy(json->text + json->length + breaks, text, length);
    json->length += breaks + length;
    json->last_line = line;
    /* nvbandwidth's strings hold no braces. */
    for (const char *at = strpbrk(text, "{}"); at != NULL; at = strpbrk(at + 1, "{}")) {
        json->depth += *at == '{' ? 1 : -1;
        if (json->depth == 0) {
            parse_object(json, log);
            return;
        }
    }
}

static bool read_line(void *state, const text_line *line, void *log)
{
    static const char key[] = "\"nvbandwidth\"";
    json_state *json = state;
    if (json->text != NULL) {
        append(json, line_prefix_skip(&json->prefix, line->text), line->number, log);
        return true;
    }
    const char *tool_text = strstr(line->text, key);
    const char *value = tool_text != NULL ? tool_text + strlen(key) : "";
    value += strspn(value, " ");
    if (*value != ':')
        return false;
    *json = (json_state){.first_line = line->number, .last_line = line->number};
    json->text = must_have(malloc(MAX_JSON_BYTES));
    while (tool_text > line->text && strchr("{ ", tool_text[-1]) != NULL)
        tool_text--;
    line_prefix_learn(&json->prefix, line->text, tool_text);
    append(json, value + 1, line->number, log);
    return true;
}

static void finish(void *state, void *log)
{
    json_state *json = state;
    if (json->text != NULL)
        parse_object(json, log);
}

const text_format nvbandwidth_json_format = {"nvbandwidth", sizeof(json_state), read_line, finish};
