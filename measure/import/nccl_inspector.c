/* Reads a record of NCCL's Inspector plugin: one call of a real job, as one rank saw it. */
#include "measure/import/json_logs.h"

void read_inspector_record(json_t *record, timing_log *log)
{
    const json_t *header = json_object_get(record, "header");
    const json_t *timing = json_object_get(record, "coll_perf");
    timed_call call = {
        .op = op_named(json_text_at(timing, "coll")),
        .ranks = json_number_at(header, "n_ranks"),
        .nodes = json_number_at(header, "nnodes"),
        .bytes = json_number_at(timing, "coll_msg_size_bytes"),
        .time_us = {json_number_at(timing, "coll_exec_time_us"), 0.5},
        .algorithm_gb_per_s = {json_number_at(timing, "coll_algobw_gbs"), TWO_DECIMALS},
        .bus_gb_per_s = {json_number_at(timing, "coll_busbw_gbs"), TWO_DECIMALS},
        .layer = LAYER_NCCL};
    if (call.op == MODEL_ALL_GATHER || call.op == MODEL_REDUCE_SCATTER)
        call.bytes *= call.ranks;
    if (strcmp(json_text_at(timing, "coll_timing_source"), "collective_cpu") == 0)
        log_leave_out_row(log, reason_cpu_time);
    else if (timing != NULL)
        log_add_call(log, &call, "this record has lost its header");
    else if (json_object_get(record, "p2p_perf") != NULL)
        log_leave_out_row(log, "the Inspector does not show both ends of a send or a receive");
}
