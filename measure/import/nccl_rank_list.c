#include "measure/import/nccl_rank_list.h"

#include <stdlib.h>

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

bool nccl_read_rank(const char *text, listed_rank *rank)
{
    const char *entry = strstr(text, "Rank ");
    const char *host = entry != NULL ? text_after(entry, " on ") : NULL;
    const char *device = host != NULL ? strstr(host, " device ") : NULL;
    if (device == NULL || !(contains(entry, " Pid ") || contains(device, " [")))
        return false;
    rank->rank = count_after(entry, "Rank ");
    rank->group = count_after(entry, " Group ");
    rank->device = count_after(device, " device ");
    rank->host_hash = word_hash(next_word(&host));
    rank->device_hash = word_hash((word){device, strcspn(device, "]")});
    return rank->rank >= 0 && rank->device >= 0;
}

static int by_rank(const void *left, const void *right)
{
    return COMPARE(((const listed_rank *)left)->rank, ((const listed_rank *)right)->rank);
}

static int by_host_and_device(const void *left, const void *right)
{
    const listed_rank *first = left;
    const listed_rank *second = right;
    return first->host_hash != second->host_hash ? COMPARE(first->host_hash, second->host_hash)
                                                 : COMPARE(first->device_hash, second->device_hash);
}

/* NCCL_TESTS_SPLIT runs several groups at once, and the table is that of the first rank's group.
 * Keeps its ranks, once each. Returns the number of distinct ranks in all the groups. */
static int keep_first_group(rank_list *list)
{
    listed_rank *entries = list->entries;
    size_t kept = 1;
    int distinct = 1;
    for (size_t i = 1; i < list->count; i++) {
        bool is_new = entries[i].rank != entries[i - 1].rank;
        distinct += is_new;
        if (is_new && entries[i].group == entries[0].group)
            entries[kept++] = entries[i];
    }
    list->count = kept;
    return distinct;
}

/* Returns 0 if a host lists one device twice, as when containers all have the same host name. */
static int count_hosts(rank_list *list)
{
    qsort(list->entries, list->count, sizeof *list->entries, by_host_and_device);
    int hosts = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (by_host_and_device(&list->entries[i - 1], &list->entries[i]) == 0)
            return 0;
        hosts += list->entries[i].host_hash != list->entries[i - 1].host_hash ? 1 : 0;
    }
    return hosts;
}

/* Counts the hosts of a list with gaps. The last rank is taken to use its host's last device, which
 * gives the ranks per host. Returns 0 unless every listed rank agrees with that. */
static int hosts_from_last_device(const rank_list *list)
{
    int per_host = list->entries[list->count - 1].device + 1;
    if (per_host == 1 || list->ranks % per_host != 0)
        return 0;
    for (size_t i = 0; i < list->count; i++) {
        const listed_rank *rank = &list->entries[i];
        const listed_rank *before = i > 0 ? rank - 1 : rank;
        bool same_host = before->rank / per_host == rank->rank / per_host;
        if (rank->device != rank->rank % per_host ||
            same_host != (before->host_hash == rank->host_hash))
            return 0;
    }
    return list->ranks / per_host;
}

void rank_list_summarise(rank_list *list)
{
    if (list->count == 0)
        return;
    qsort(list->entries, list->count, sizeof *list->entries, by_rank);
    int all_ranks = list->entries[list->count - 1].rank + 1;
    int listed = keep_first_group(list);
    bool is_split = (int)list->count < listed;
    if (is_split && (listed < all_ranks || list->may_continue))
        return;
    list->has_gaps = listed < all_ranks;
    list->ranks = is_split ? (int)list->count : all_ranks;
    if (is_split) {
        list->siblings = listed / list->ranks;
        list->stride = list->count > 1 ? list->entries[1].rank - list->entries[0].rank : 0;
    }
    list->nodes = list->has_gaps ? hosts_from_last_device(list) : count_hosts(list);
}
