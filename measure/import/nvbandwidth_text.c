/* nvbandwidth's text output. */
#include "measure/import/log_formats.h"

#include "measure/import/nvbandwidth_test.h"

#include <string.h>

typedef struct nvbandwidth_state {
    device_matrix matrix; /* first, for matrix_close() */
    char name[96];
    line_prefix prefix;
    nvbandwidth_test test;
} nvbandwidth_state;

/* Reads a line such as "Running host_to_device_memcpy_ce." */
static bool read_name(nvbandwidth_state *state, const char *text)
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

static bool read_description(nvbandwidth_state *state, const text_line *line, timing_log *log)
{
    const char *description = strstr(line->text, "memcpy ");
    if (description == NULL || !contains(description, "(GB/s)") || contains(description, "\""))
        return false;
    matrix_close(&state->matrix, log);
    state->matrix.title_line = line->number;
    line_prefix_learn(&state->prefix, line->text, description);
    state->matrix.awaits_header =
        nvbandwidth_describe(state->name, description, line->number, &state->test, log);
    return true;
}

static bool read_header(nvbandwidth_state *state, const text_line *line, timing_log *log)
{
    const char *numbers = line_prefix_skip(&state->prefix, line->text);
    if (!matrix_open(&state->matrix, line, numbers, numbers, log))
        return false;
    if (state->test.memory != MEMORY_DEVICE)
        state->matrix.rows_left = 1; /* the only row is the host's */
    return true;
}

static bool read_line(void *context, const text_line *line, void *log)
{
    nvbandwidth_state *state = context;
    table_row row;
    if (matrix_read_row(&state->matrix, line, &row, log)) {
        matrix_position position = {state->matrix.devices, (int)row.key, 0};
        for (; position.column < position.devices; position.column++)
            nvbandwidth_add_cell(&state->test, position, row.fields[position.column + 1],
                                 line->number, log);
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

const text_format nvbandwidth_text_format = {"nvbandwidth", sizeof(nvbandwidth_state), read_line,
                                             matrix_close};
