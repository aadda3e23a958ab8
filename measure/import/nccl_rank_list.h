/* The "Rank 3 Group 0 Pid 77 on host device 3" lines, which people often shorten. */
#ifndef MEASURE_NCCL_RANK_LIST_H
#define MEASURE_NCCL_RANK_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NCCL_MAX_LISTED_RANKS (1 << 18)

typedef struct listed_rank {
    int rank;
    int group;
    int device;
    uint64_t host_hash;
    uint64_t device_hash; /* of its number and bus address */
} listed_rank;

typedef struct rank_list {
    listed_rank *ranks;
    size_t count;
    bool ends_in_ellipsis;
} rank_list;

/* What a list says about rank 0's group. Zero stands for "it does not say". */
typedef struct rank_summary {
    int ranks;      /* up to the last one listed, so there may be more */
    bool may_go_on; /* it ends in an ellipsis */
    bool has_gaps;
    int nodes; /* if `ranks` is all of them */
    int siblings;
    int stride;
} rank_summary;

bool nccl_read_rank(const char *text, listed_rank *rank);

/* Returns false past NCCL_MAX_LISTED_RANKS. */
bool rank_list_add(rank_list *list, listed_rank rank);

/* Reorders the list. */
rank_summary rank_list_summarise(rank_list *list);

#endif
