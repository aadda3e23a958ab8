/* nvbandwidth's text output. */
#include "measure/import/log_formats.h"

#include "measure/import/nvbandwidth_test.h"

#include <string.h>

typedef struct nvbandwidth_state {
    char name[96];
    long description_line;
    bool awaits_header;
    line_prefix prefix;
    nvbandwidth_test test;
    device_matrix matrix;
} nvbandwidth_state;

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
    matrix_close(&state->matrix, state->description_line, log);
    state->description_line = line->number;
    line_prefix_learn(&state->prefix, line->text, description);
    state->awaits_header =
        nvbandwidth_describe(state->name, description, line->number, &state->test, log);
    return true;
}

static bool read_header(nvbandwidth_state *state, const text_line *line, timing_log *log)
{
    const char *numbers = line_prefix_skip(&state->prefix, line->text);
    if (!matrix_open(&state->matrix, line, numbers, numbers, log))
        return false;
    state->awaits_header = false;
    if (state->test.memory != MEMORY_DEVICE)
        state->matrix.rows_left = 1; /* the host's */
    return true;
}

static bool read_line(void *context, const text_line *line, void *log)
{
    nvbandwidth_state *state = context;
    table_row row;
    if (matrix_read_row(&state->matrix, line, &row, log)) {
        matrix_place place = {state->matrix.devices, (int)row.key, 0};
        for (; place.column < place.devices; place.column++)
            nvbandwidth_add_cell(&state->test, place, row.fields[place.column + 1], line->number,
                                 log);
        return true;
    }
    if (state->awaits_header && read_header(state, line, log))
        return true;
    if (read_name(state, line->text)) {
        state->awaits_header = false;
        matrix_close(&state->matrix, state->description_line, log);
        return false;
    }
    return read_description(state, line, log);
}

static void finish(void *context, void *log)
{
    nvbandwidth_state *state = context;
    matrix_close(&state->matrix, state->description_line, log);
}

const text_format nvbandwidth_text_format = {"nvbandwidth", sizeof(nvbandwidth_state), read_line,
                                             finish};
