/* Parses nvbandwidth, whose text and JSON outputs hold the same matrices of copy rates. */
#include "measure/import/device_matrix.h"
#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "measure/text/json_block.h"

#include <stdlib.h>
#include <string.h>

typedef struct nvbandwidth_test {
    measurement_memory memory;
    measurement_mode mode;
    bool column_sends;    /* the column's device is the source */
    bool sums_directions; /* a cell is the sum of both directions */
} nvbandwidth_test;

typedef struct matrix_position {
    int devices;
    int row;
    int column;
} matrix_position;

/* The tool does not print its buffer's size. This is the default of recent versions. */
#define BUFFER_BYTES (512 << 20)

static measurement_memory memory_of(const char *name, const char *description)
{
    if (starts_with(name, "host_to_device_"))
        return MEMORY_HOST_TO_DEVICE;
    if (starts_with(name, "device_to_host_"))
        return MEMORY_DEVICE_TO_HOST;
    bool between_devices =
        contains(description, "GPU(row)") && contains(description, "GPU(column)");
    if (between_devices && (name[0] == '\0' || starts_with(name, "device_to_device_")))
        return MEMORY_DEVICE;
    return MEMORY_UNSTATED;
}

/* Fills in `test` from a test's name, or "" if that is missing, and the line that describes its
 * matrix. Returns false for a test that does not time one copy over one link. */
static bool describe_test(const char *name, const char *description, long line,
                          nvbandwidth_test *test, timing_log *log)
{
    /* Newer versions print each direction of a two-way test, and then their total. */
    if (contains(description, "1 bandwidth") || contains(description, "2 bandwidth"))
        return false;
    *test = (nvbandwidth_test){
        .memory = memory_of(name, description),
        .mode = contains(description, "<->") ? MODE_DUPLEX : MODE_STREAM,
        .column_sends = contains(description, "<- "),
        .sums_directions = contains(description, "Total bandwidth"),
    };
    if (test->memory != MEMORY_UNSTATED && contains(description, "(GB/s)"))
        return true;
    model_error reason;
    if (name[0] != '\0')
        error_set(&reason, "%.80s does not time one copy over one link", name);
    else
        error_set(&reason, "it has lost the line that names its test");
    log_leave_out_table(log, line, reason.message);
    return false;
}

static void add_cell(const nvbandwidth_test *test, matrix_position position, word cell, long line,
                     timing_log *log)
{
    bool between_devices = test->memory == MEMORY_DEVICE;
    printed_number gb_per_s;
    if (word_is(cell, "N/A") || (between_devices && position.row == position.column))
        return;
    if (!word_to_number(cell, &gb_per_s)) {
        log_leave_out_row(log, line, reason_cut_off);
        return;
    }
    if (gb_per_s.value == 0) /* older versions print 0 for N/A */
        return;
    measurement copy = device_copy(position.devices, line, log);
    copy.memory = test->memory;
    copy.mode = test->mode;
    copy.query.source = between_devices && !test->column_sends ? position.row : position.column;
    copy.query.destination = between_devices && test->column_sends ? position.row : position.column;
    copy.query.bytes = BUFFER_BYTES;
    copy.time_s = (test->sums_directions ? 2.0 : 1.0) * BUFFER_BYTES / (gb_per_s.value * 1e9);
    log_add_row(log, line, copy);
}

/* ---- Text ----------------------------------------------------------------------------------- */

typedef struct text_state {
    device_matrix matrix; /* first, for matrix_close() */
    char name[96];
    line_prefix prefix;
    nvbandwidth_test test;
} text_state;

/* Reads a line such as "Running host_to_device_memcpy_ce." */
static bool read_name(text_state *state, const char *text)
{
    const char *after = text_after(text, "Running ");
    if (after == NULL)
        return false;
    word name = next_word(&after);
    if (name.length == 0 || name.start[name.length - 1] != '.' ||
        memchr(name.start, '_', name.length) == NULL)
        return false;
    name.length--;
    word_copy(name, state->name, sizeof state->name);
    return true;
}

static bool read_description(text_state *state, const text_line *line, timing_log *log)
{
    const char *description = strstr(line->text, "memcpy ");
    if (description == NULL || !contains(description, "(GB/s)") || contains(description, "\""))
        return false;
    matrix_close(&state->matrix, log);
    state->matrix.title_line = line->number;
    line_prefix_learn(&state->prefix, line->text, description);
    state->matrix.awaits_header =
        describe_test(state->name, description, line->number, &state->test, log);
    return true;
}

static bool read_header(text_state *state, const text_line *line, timing_log *log)
{
    const char *numbers = line_prefix_skip(&state->prefix, line->text);
    if (!matrix_open(&state->matrix, line, numbers, numbers, log))
        return false;
    if (state->test.memory != MEMORY_DEVICE)
        state->matrix.rows_left = 1; /* the only row is the host's */
    return true;
}

static bool read_text_line(void *context, const text_line *line, void *log)
{
    text_state *state = context;
    table_row row;
    if (matrix_read_row(&state->matrix, line, &row, log)) {
        matrix_position position = {state->matrix.devices, (int)row.key, 0};
        for (; position.column < position.devices; position.column++)
            add_cell(&state->test, position, row.fields[position.column + 1], line->number, log);
        return true;
    }
    if (state->matrix.awaits_header && read_header(state, line, log))
        return true;
    if (read_name(state, line->text)) {
        state->matrix.awaits_header = false;
        matrix_close(&state->matrix, log);
        return false;
    }
    return read_description(state, line, log);
}

const text_format nvbandwidth_text_format = {"nvbandwidth", sizeof(text_state), read_text_line,
                                             matrix_close};

/* ---- JSON, which is cut out of any surrounding text and given to Jansson -------------------- */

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
            add_cell(test, (matrix_position){(int)devices, (int)row, (int)column},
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
    } else if (describe_test(json_text_at(result, "name"),
                             json_text_at(result, "bandwidth_description"), line, &test, log)) {
        add_matrix(&test, json_object_get(result, "bandwidth_matrix"), line, log);
    }
}

static void end_object(void *block, void *target)
{
    json_block *json = block;
    timing_log *log = target;
    if (json->text == NULL)
        return;
    json_t *object = json_block_parse(json, "nvbandwidth's", log->input);
    const json_t *results = json_object_get(object, "testcases");
    for (size_t i = 0; i < json_array_size(results); i++)
        add_test(json_array_get(results, i), json->first_line, log);
    log->tables++;
    json_decref(object);
    json_block_close(json);
}

/* The text after the key "nvbandwidth" and its colon; NULL if the line has none. */
static const char *open_object(json_block *json, const text_line *line)
{
    static const char key[] = "\"nvbandwidth\"";
    const char *tool_text = strstr(line->text, key);
    const char *value = tool_text != NULL ? tool_text + strlen(key) : "";
    value += strspn(value, " ");
    if (*value != ':')
        return NULL;
    while (tool_text > line->text && strchr("{ ", tool_text[-1]) != NULL)
        tool_text--;
    line_prefix_learn(&json->prefix, line->text, tool_text);
    json_block_open(json, line->number);
    return value + 1;
}

static bool read_json_line(void *state, const text_line *line, void *log)
{
    json_block *json = state;
    const char *text =
        json->text != NULL ? line_prefix_skip(&json->prefix, line->text) : open_object(json, line);
    if (text != NULL && json_block_add(json, text, line->number) != NULL)
        end_object(json, log);
    return text != NULL;
}

const text_format nvbandwidth_json_format = {"nvbandwidth", sizeof(json_block), read_json_line,
                                             end_object};
