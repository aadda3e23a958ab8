/* Reads nccl-tests' "Rank 3 Group 0 Pid 77 on host device 3" lines. People often cut some out. */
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
    uint64_t device_hash; /* of the device's number and PCI address */
} listed_rank;

typedef struct rank_list {
    listed_rank *ranks;
    size_t count;
    bool ends_in_ellipsis;
} rank_list;

/* What the list says about rank 0's communicator. A field is 0 if the list does not say. */
typedef struct rank_summary {
    int ranks;         /* the highest rank listed, plus 1 */
    bool may_continue; /* the list ends in an ellipsis, so there may be more ranks */
    bool has_gaps;     /* some ranks below the highest are missing from the list */
    int nodes;         /* valid only if the list reaches the last rank */
    int siblings;      /* the number of communicators, under NCCL_TESTS_SPLIT */
    int stride;        /* the step between the ranks of rank 0's communicator */
} rank_summary;

bool nccl_read_rank(const char *text, listed_rank *rank);

/* Returns false if the list already holds NCCL_MAX_LISTED_RANKS. */
bool rank_list_add(rank_list *list, listed_rank rank);

/* Also sorts the list, and removes repeats and the ranks of other communicators. */
rank_summary rank_list_summarise(rank_list *list);

#endif
