/* The parsers of timings, one in each file. Their `target` is a timing_log. */
#ifndef MEASURE_LOG_FORMATS_H
#define MEASURE_LOG_FORMATS_H

#include "measure/import/timing_log.h"
#include "measure/text/text_format.h"

extern const text_format nccl_tests_format;
extern const text_format hccl_test_format;
extern const text_format osu_format;
extern const text_format perftest_format;
extern const text_format nvbandwidth_text_format;
extern const text_format nvbandwidth_json_format;
extern const text_format p2p_bandwidth_latency_format;
extern const text_format measurement_csv_format;

#endif
