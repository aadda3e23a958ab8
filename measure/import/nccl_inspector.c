/* Reads a record of NCCL's Inspector plugin: one call of a real job, as one rank saw it. */
#include "measure/import/json_logs.h"
#include "measure/import/timed_call.h"
#include "measure/support/json_values.h"

#include <string.h>

void read_inspector_record(json_t *record, long line, timing_log *log)
{
    const json_t *header = json_object_get(record, "header");
    const json_t *timing = json_object_get(record, "coll_perf");
    if (timing == NULL) {
        if (json_object_get(record, "p2p_perf") != NULL)
            log_leave_out_row(log, line, "a send or a receive does not show both of its ends");
        return;
    }
    if (strcmp(json_text_at(timing, "coll_timing_source"), "collective_cpu") == 0) {
        log_leave_out_row(log, line, reason_cpu_time);
        return;
    }
    timed_call call = {.op = json_text_at(timing, "coll"),
                       .ranks = json_number_at(header, "n_ranks"),
                       .nodes = json_number_at(header, "nnodes"),
                       .bytes = json_number_at(timing, "coll_msg_size_bytes"),
                       .time_us = {json_number_at(timing, "coll_exec_time_us"), 0.5},
                       .algorithm_gb_per_s = stored_rate(json_number_at(timing, "coll_algobw_gbs")),
                       .bus_gb_per_s = stored_rate(json_number_at(timing, "coll_busbw_gbs")),
                       .layer = LAYER_NCCL};
    if (call_is_of(&call, MODEL_ALL_GATHER) || call_is_of(&call, MODEL_REDUCE_SCATTER))
        call.bytes *= call.ranks;
    log_add_call(log, line, &call, "this record has lost its header");
}
