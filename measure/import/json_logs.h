/* The readers of the JSON objects that json_logs.c finds, each defined in its tool's file. Every
 * number in an object is a real. */
#ifndef MEASURE_JSON_LOGS_H
#define MEASURE_JSON_LOGS_H

#include "measure/import/timing_log.h"
#include "measure/support/json_values.h"

typedef void json_reader(json_t *object, timing_log *log);

json_reader read_nccl_tests_run, read_rccl_tests_record, read_inspector_record,
    read_nvbandwidth_run;

#endif
