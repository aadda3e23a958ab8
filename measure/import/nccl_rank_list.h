/* Reads nccl-tests' "Rank 3 Group 0 Pid 77 on host device 3" lines. People often cut some out. */
#ifndef MEASURE_NCCL_RANK_LIST_H
#define MEASURE_NCCL_RANK_LIST_H

#include "measure/text/line_words.h"

typedef struct listed_rank {
    int rank;
    int group;
    int device;
    uint64_t host_hash;
    uint64_t device_hash; /* of the device's number and PCI address */
} listed_rank;

typedef struct rank_list {
    listed_rank *entries;
    size_t count;
    bool may_continue; /* the list ends in an ellipsis, so there may be more ranks */

    /* What rank_list_summarise() finds about rank 0's communicator; 0 if the list does not say. */
    int ranks;     /* the highest rank listed, plus 1 */
    bool has_gaps; /* some ranks below the highest are missing from the list */
    int nodes;     /* valid only if the list reaches the last rank */
    int siblings;  /* the number of communicators, under NCCL_TESTS_SPLIT */
    int stride;    /* the step between the ranks of rank 0's communicator */
} rank_list;

bool nccl_read_rank(const char *text, listed_rank *rank);

/* Also sorts the entries, and removes repeats and the ranks of other communicators. */
void rank_list_summarise(rank_list *list);

#endif
