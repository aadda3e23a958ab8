/* One run of nccl-tests. Its rows wait here until the evidence says what they timed. */
#ifndef MEASURE_NCCL_TABLE_H
#define MEASURE_NCCL_TABLE_H

#include "measure/import/nccl_evidence.h"

typedef struct held_row held_row;

/* Starts as all zeros. */
typedef struct nccl_table {
    nccl_evidence evidence;
    measurement_layer layer;
    model_algorithm algorithm;
    model_protocol protocol;
    model_launch launch;
    const char *refusal; /* why the table is of no use; NULL if it is */

    long header_line; /* 0 until there is one */
    nccl_layout layout;
    bool has_rows;
    held_row *held;
    size_t held_count;
    bool is_settled;
    bool has_failed_rows;
    model_query query;
} nccl_table;

typedef enum nccl_verdict {
    NCCL_VERDICT_NONE,
    NCCL_VERDICT_OK,
    NCCL_VERDICT_FAILED
} nccl_verdict;

void nccl_table_add_row(nccl_table *table, const nccl_row *row, long line, timing_log *log);

/* Passes the rows on, and leaves the table all zeros. */
void nccl_table_close(nccl_table *table, nccl_verdict verdict, timing_log *log);

#endif
