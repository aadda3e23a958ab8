/* Infers an nccl-tests table's operation, ranks and nodes. Logs often do not state them, so the
 * table's columns and its ratio of bus to algorithm bandwidth serve as evidence too. */
#ifndef MEASURE_NCCL_EVIDENCE_H
#define MEASURE_NCCL_EVIDENCE_H

#include "measure/import/nccl_rank_list.h"
#include "measure/import/nccl_row.h"
#include "measure/import/timing_log.h"

enum {
    NEVER_IN_PLACE_OPS = 1 << MODEL_ALLTOALL | 1 << MODEL_SENDRECV
};

/* Starts as all zeros. */
typedef struct nccl_evidence {
    /* From the text around the table. */
    unsigned ops_announced; /* named by "Collective test starting" */
    unsigned ops_mentioned; /* named elsewhere, such as in a command line */
    int ranks_per_process;  /* nThread x nGpus */
    int commanded_nodes;    /* by srun's -N or mpirun's list of hosts */
    int debug_ranks;        /* the number of ranks in NCCL_DEBUG=INFO lines */
    int debug_nodes;        /* the number of nodes in those lines */
    rank_list list;

    /* From the table's header and rows. */
    nccl_layout layout;
    long rows;
    nccl_reduction reduction;
    bool rooted;
    int64_t shards; /* size / (count x element size): the ranks, or 1; NOT_SHOWN if it varies */
    long in_place_passes;  /* rows that passed validation in place */
    long in_place_skips;   /* rows that were validated out of place, but not in place */
    double min_bus_factor; /* bounds on busbw / algbw */
    double max_bus_factor;

    model_error ambiguity; /* why all that is not enough, for the error message */
} nccl_evidence;

/* Whether a value in the #wrong or error column means that validation failed. */
bool nccl_check_fails(double check, const nccl_type *type, const nccl_layout *layout, int ranks);

/* Reads what a command line shows of the GPUs in a process and of the nodes. */
void nccl_evidence_add_command(nccl_evidence *evidence, const char *text);

/* Returns false, and ignores the row, if its size, time and bandwidth contradict each other. */
bool nccl_evidence_add_row(nccl_evidence *evidence, const nccl_row *row);

/* Fills in the query's operation and placement. If it cannot, it reports why and returns false. */
bool nccl_evidence_infer(nccl_evidence *evidence, model_query *query, timing_log *log);

#endif
