/* Works out an nccl-tests table's operation, ranks and nodes from all that its log shows. */
#ifndef MEASURE_NCCL_EVIDENCE_H
#define MEASURE_NCCL_EVIDENCE_H

#include "measure/import/nccl_rank_list.h"
#include "measure/import/nccl_row.h"
#include "measure/import/timing_log.h"

/* Starts as all zeros. */
typedef struct nccl_evidence {
    unsigned ops_announced; /* by "Collective test starting"; a bit for each */
    unsigned ops_mentioned; /* by a command line or the like */
    int ranks_per_process;
    int debug_ranks; /* from NCCL_DEBUG=INFO */
    int debug_nodes;
    rank_list listed;

    long rows;
    nccl_reduction reduction;
    bool rooted;
    int64_t shares; /* the size over the count's bytes: the ranks, or 1; NOT_SHOWN if it varies */
    long in_place_passes;
    long in_place_skips; /* rows checked out of place, and not in place */
    double min_bus_factor;
    double max_bus_factor;
} nccl_evidence;

/* Whether a check's value is a failure, for that many ranks. */
bool nccl_check_fails(double check, const nccl_type *type, const nccl_layout *layout, int ranks);

/* Returns false, and ignores the row, if its size, time and bandwidth contradict each other. */
bool nccl_evidence_add_row(nccl_evidence *evidence, const nccl_row *row, const nccl_layout *layout);

/* Fills in the query's operation and placement. Returns false, having failed the log or left the
 * table out, if it cannot. */
bool nccl_evidence_settle(nccl_evidence *evidence, const nccl_layout *layout, long line,
                          model_query *query, timing_log *log);

#endif
