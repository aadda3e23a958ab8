#include "measure/import/device_matrix.h"

bool matrix_open(device_matrix *matrix, const text_line *line, const char *tool_text,
                 const char *numbers, timing_log *log)
{
    int devices = 0;
    for (word heading = next_word(&numbers); heading.length > 0; heading = next_word(&numbers)) {
        int64_t number = 0;
        if (!word_to_count(heading, &number) || number != devices++)
            return false;
    }
    if (devices == 0)
        return false;
    matrix->awaits_header = false;
    matrix->header_line = line->number;
    matrix->devices = matrix->rows_left = devices;
    table_open(&matrix->table, line, tool_text, (size_t)devices + 1, log);
    return true;
}

bool matrix_read_row(device_matrix *matrix, const text_line *line, table_row *row, timing_log *log)
{
    const char *text = line_prefix_skip(&matrix->table.prefix, line->text);
    int64_t first = 0;
    if (matrix->rows_left > 0 && line->number == matrix->header_line + 1 &&
        word_to_count(next_word(&text), &first) && first == matrix->devices)
        return input_fail(log->input, line->number,
                          "this matrix's lines are wrapped; save the output to a file");
    if (matrix->rows_left == 0 || !table_read_row(&matrix->table, line, row, log) ||
        row->key >= matrix->devices)
        return false;
    matrix->rows_left--;
    return true;
}

void matrix_close(void *matrix, void *log)
{
    device_matrix *self = matrix;
    if (self->rows_left > 0)
        input_warn(((timing_log *)log)->input, self->title_line,
                   "this matrix is cut off: %d of its rows are missing", self->rows_left);
    self->rows_left = 0;
}

measurement device_copy(int devices, long line, timing_log *log)
{
    measurement copy = MEASUREMENT_INIT;
    copy.layer = LAYER_CUDA;
    copy.query.op = (model_op)log_shown_or_flag(log, line, FACT_OP, MODEL_P2P);
    copy.query.ranks = devices > 2 ? devices : 2;
    copy.query.nodes = log_shown_or_flag(log, line, FACT_NODES, 1);
    return copy;
}
