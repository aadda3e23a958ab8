#include "common/training_run.h"

record_format training_run_format(const training_run *defaults, bool reads_step)
{
    static const input_field timing_fields[] = {
        {"step_s", offsetof(training_run, step_s), .kind = INPUT_RATIO, .unit_s = 1},
        {0},
    };
    return (record_format){.parts = {{run_fields, offsetof(training_run, names)},
                                     {job_fields, offsetof(training_run, job)},
                                     {layout_fields, offsetof(training_run, layout)},
                                     {reads_step ? timing_fields : NULL, 0}},
                           .defaults = defaults,
                           .record_bytes = sizeof *defaults};
}
