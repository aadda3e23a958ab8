#include "common/serving_run.h"

record_format serving_run_format(const serving_run *defaults, bool reads_times)
{
    static const input_field time_fields[] = {
        {"ttft_ms", offsetof(serving_run, ttft_s), .kind = INPUT_RATIO, .unit_s = 1e-3},
        {"tpot_ms", offsetof(serving_run, tpot_s), .kind = INPUT_RATIO, .unit_s = 1e-3},
        {"output_tokens_per_s", offsetof(serving_run, tokens_per_s), .kind = INPUT_RATIO,
         .minimum = 1e-9},
        {0},
    };
    return (record_format){.parts = {{run_fields, offsetof(serving_run, names)},
                                     {service_fields, offsetof(serving_run, service)},
                                     {deployment_fields, offsetof(serving_run, deployment)},
                                     {reads_times ? time_fields : NULL, 0}},
                           .defaults = defaults,
                           .record_bytes = sizeof *defaults};
}
