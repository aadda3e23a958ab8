/* Parses nvbandwidth, whose text and JSON outputs hold the same matrices of copy rates. */
#include "measure/import/json_logs.h"
#include "measure/import/plain_table.h"

/* The tool does not print its buffer's size. This is the default of recent versions. */
#define BUFFER_BYTES (512 << 20)

typedef struct nvbandwidth_test {
    measurement_memory memory;
    measurement_mode mode;
    bool column_sends; /* the column's device is the source */
    double directions; /* 2 if a cell is the sum of both directions; otherwise 1 */
} nvbandwidth_test;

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
static bool describe_test(const char *name, const char *description, nvbandwidth_test *test,
                          timing_log *log)
{
    /* Newer versions print each direction of a two-way test, and then their total. */
    if (contains(description, "1 bandwidth") || contains(description, "2 bandwidth"))
        return false;
    test->memory = memory_of(name, description);
    /* A copy from a web page may have &lt; and &gt; in its arrows. */
    bool is_two_way = contains(description, "<->") || contains(description, "&lt;-&gt;");
    test->mode = is_two_way ? MODE_DUPLEX : MODE_STREAM;
    test->column_sends = contains(description, "<- ") || contains(description, "&lt;- ");
    test->directions = contains(description, "Total bandwidth") ? 2 : 1;
    if (test->memory != MEMORY_UNSTATED && contains(description, "(GB/s)"))
        return true;
    if (name[0] == '\0')
        return log_leave_out_table(log, "it has lost the line that names its test");
    return log_leave_out_table(log, "%.80s does not time one copy over one link", name);
}

static void add_cell(const nvbandwidth_test *test, int devices, int row, int column, word cell,
                     timing_log *log)
{
    bool between_devices = test->memory == MEMORY_DEVICE;
    printed_number gb_per_s;
    if (word_is(cell, "N/A") || (between_devices && row == column))
        return;
    if (!word_to_number(cell, &gb_per_s)) {
        log_leave_out_row(log, reason_cut_off);
    } else if (gb_per_s.value > 0) { /* older versions print 0 for N/A */
        measurement copy = {.mode = test->mode, .memory = test->memory};
        describe_copy(&copy, devices, log);
        copy.query.source = between_devices && !test->column_sends ? row : column;
        copy.query.destination = between_devices && test->column_sends ? row : column;
        log_add_row(log, &copy, BUFFER_BYTES,
                    test->directions * BUFFER_BYTES / (gb_per_s.value * 1e9));
    }
}

/* ---- Text ----------------------------------------------------------------------------------- */

typedef struct text_state {
    device_matrix matrix; /* first, for matrix_close() */
    char name[96];
    nvbandwidth_test test;
} text_state;

/* Reads a line such as "Running host_to_device_memcpy_ce." */
static bool read_name(text_state *state, const char *text, timing_log *log)
{
    const char *after = text_after(text, "Running ");
    word name = after != NULL ? next_word(&after) : whole_word("");
    if (memchr(name.start, '_', name.length) == NULL || name.start[name.length - 1] != '.')
        return false;
    word_copy((word){name.start, name.length - 1}, state->name, sizeof state->name);
    state->matrix.awaits_header = false;
    matrix_close(&state->matrix, log);
    return true;
}

static bool read_description(text_state *state, const text_line *line, timing_log *log)
{
    const char *description = strstr(line->text, "memcpy ");
    if (description == NULL || !contains(description, "(GB/s)") || contains(description, "\""))
        return false;
    matrix_close(&state->matrix, log);
    state->matrix.title_line = line->number;
    line_prefix_learn(&state->matrix.table.prefix, line->text, description);
    state->matrix.awaits_header = describe_test(state->name, description, &state->test, log);
    return true;
}

static bool read_line(void *context, const text_line *line, void *log)
{
    text_state *state = context;
    device_matrix *matrix = &state->matrix;
    const plain_table *table = &matrix->table;
    if (matrix_read_row(matrix, line, log)) {
        for (int i = 0; i < matrix->devices; i++)
            add_cell(&state->test, matrix->devices, (int)table->key, i, table->fields[i + 1], log);
        return true;
    }
    const char *numbers = line_prefix_skip(&table->prefix, line->text);
    if (matrix->awaits_header && matrix_open(matrix, line, numbers, numbers, log)) {
        if (state->test.memory != MEMORY_DEVICE)
            matrix->rows_left = 1; /* the only row is the host's */
        return true;
    }
    return !read_name(state, line->text, log) && read_description(state, line, log);
}

const text_format nvbandwidth_text_format = {"nvbandwidth", sizeof(text_state), read_line,
                                             matrix_close};

/* ---- JSON ----------------------------------------------------------------------------------- */

static void add_matrix(const nvbandwidth_test *test, const json_t *matrix, timing_log *log)
{
    size_t devices = json_array_size(json_array_get(matrix, 0));
    for (size_t row = 0; row < json_array_size(matrix); row++) {
        const json_t *cells = json_array_get(matrix, row);
        if (json_array_size(cells) != devices || row >= devices) {
            LOG_FAIL(log, "a bandwidth_matrix is ragged, or has too many rows");
            return;
        }
        for (size_t column = 0; column < devices; column++) {
            const json_t *cell = json_array_get(cells, column);
            char number[32];
            snprintf(number, sizeof number, "%.9g", json_number_value(cell));
            const char *text = json_is_string(cell) ? json_string_value(cell) : number;
            add_cell(test, (int)devices, (int)row, (int)column, whole_word(text), log);
        }
    }
}

void read_nvbandwidth_run(json_t *run, timing_log *log)
{
    const json_t *results = json_object_get(run, "testcases");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *name = json_text_at(result, "name");
        const char *status = json_text_at(result, "status");
        nvbandwidth_test test;
        if (strcmp(status, "Waived") == 0)
            continue;
        if (status[0] != '\0' && strcmp(status, "Passed") != 0)
            log_leave_out_table(log, "%.80s did not pass", name);
        else if (describe_test(name, json_text_at(result, "bandwidth_description"), &test, log))
            add_matrix(&test, json_object_get(result, "bandwidth_matrix"), log);
    }
}
