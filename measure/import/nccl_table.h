/* One table of nccl-tests. Its rows are held back until its operation and ranks can be inferred. */
#ifndef MEASURE_NCCL_TABLE_H
#define MEASURE_NCCL_TABLE_H

#include "measure/import/nccl_evidence.h"

typedef struct held_row held_row;

/* Starts as all zeros. */
typedef struct nccl_table {
    nccl_evidence evidence;
    measurement_layer layer;
    model_query query;           /* what all of its rows share */
    const char *unusable_reason; /* why the table cannot be used; NULL if it can */

    long header_line; /* 0 until a header has been read */
    nccl_layout layout;
    bool has_rows;
    held_row *held; /* the rows that wait for the inference */
    size_t held_count;
    bool is_inferred; /* the inference has run; `query.ranks` is 0 if it failed */
    bool has_failed_rows;
} nccl_table;

/* What the "Out of bounds values" line below the table says, if there is one. */
typedef enum nccl_footer {
    NCCL_FOOTER_MISSING,
    NCCL_FOOTER_TRIMMED, /* only the average bandwidth is left, which shows that the run ended */
    NCCL_FOOTER_OK,
    NCCL_FOOTER_FAILED
} nccl_footer;

void nccl_table_add_row(nccl_table *table, const nccl_row *row, long line, timing_log *log);

/* Passes the valid rows to the log, and resets the table to all zeros. */
void nccl_table_close(nccl_table *table, nccl_footer footer, timing_log *log);

#endif
