#include "measure/import/nvbandwidth_test.h"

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

bool nvbandwidth_describe(const char *name, const char *description, long line,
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

void nvbandwidth_add_cell(const nvbandwidth_test *test, matrix_position position, word cell,
                          long line, timing_log *log)
{
    bool between_devices = test->memory == MEMORY_DEVICE;
    printed_number gb_per_s;
    if (word_is(cell, "N/A") || (between_devices && position.row == position.column))
        return;
    if (!word_to_number(cell, &gb_per_s)) {
        log_leave_out_row(log, line, reason_cut_off);
        return;
    }
    if (gb_per_s.value == 0) /* older versions' N/A */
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
