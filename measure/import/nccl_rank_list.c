#include "measure/import/nccl_rank_list.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <stdlib.h>
#include <string.h>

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

bool rank_list_add(rank_list *list, listed_rank rank)
{
    if (list->count == NCCL_MAX_LISTED_RANKS)
        return false;
    list->ranks = grow(list->ranks, list->count, sizeof *list->ranks);
    list->ranks[list->count++] = rank;
    list->ends_in_ellipsis = false;
    return true;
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

static void sort_without_repeats(rank_list *list)
{
    qsort(list->ranks, list->count, sizeof *list->ranks, by_rank);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->ranks[i].rank != list->ranks[kept - 1].rank)
            list->ranks[kept++] = list->ranks[i];
    list->count = kept;
}

/* NCCL_TESTS_SPLIT runs several groups at once. The table is that of rank 0's group. */
static void keep_first_group(rank_list *list)
{
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->ranks[i].group == list->ranks[0].group)
            list->ranks[kept++] = list->ranks[i];
    list->count = kept;
}

/* Returns 0 if a host lists one device twice, as when containers all have the same host name. */
static int count_hosts(rank_list *list)
{
    qsort(list->ranks, list->count, sizeof *list->ranks, by_host_and_device);
    int hosts = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (by_host_and_device(&list->ranks[i - 1], &list->ranks[i]) == 0)
            return 0;
        hosts += list->ranks[i].host_hash != list->ranks[i - 1].host_hash ? 1 : 0;
    }
    return hosts;
}

/* Counts the hosts of a list with gaps. The last rank is taken to use its host's last device, which
 * gives the ranks per host. Returns 0 unless every listed rank agrees with that. */
static int hosts_from_last_device(const rank_list *list, int ranks)
{
    int per_host = list->ranks[list->count - 1].device + 1;
    if (per_host == 1 || ranks % per_host != 0)
        return 0;
    for (size_t i = 0; i < list->count; i++) {
        const listed_rank *rank = &list->ranks[i];
        const listed_rank *before = i > 0 ? rank - 1 : rank;
        bool same_host = before->rank / per_host == rank->rank / per_host;
        if (rank->device != rank->rank % per_host ||
            same_host != (before->host_hash == rank->host_hash))
            return 0;
    }
    return ranks / per_host;
}

rank_summary rank_list_summarise(rank_list *list)
{
    if (list->count == 0)
        return (rank_summary){0};
    sort_without_repeats(list);
    int listed = (int)list->count;
    rank_summary summary = {.ranks = list->ranks[listed - 1].rank + 1,
                            .may_continue = list->ends_in_ellipsis};
    summary.has_gaps = listed < summary.ranks;
    keep_first_group(list);
    if ((int)list->count < listed) {
        if (summary.has_gaps || summary.may_continue)
            return (rank_summary){0};
        summary.ranks = (int)list->count;
        summary.siblings = listed / summary.ranks;
        summary.stride = list->count > 1 ? list->ranks[1].rank - list->ranks[0].rank : 0;
    }
    summary.nodes =
        summary.has_gaps ? hosts_from_last_device(list, summary.ranks) : count_hosts(list);
    return summary;
}
