#include "traffic_matrix.h"

#include "arithmetic.h"

#include <string.h>

/* How the accelerators of one level are grouped. */
typedef struct grouping {
    int unit_size;
    int domain_size; /* 0: the whole system */
    int port_size;   /* accelerators that share the same links */
} grouping;

typedef struct level_traffic {
    double total;
    double busiest_port; /* sent or received, over the ranks behind that port */
    double busiest_pair;
} level_traffic;

static grouping grouping_of(const fabric *system, const placement *placed, const fabric_tier *tier)
{
    grouping sizes = {
        .unit_size = tier->index ? placed_tier_size(system, placed, tier->index - 1) : 1,
        .domain_size = placed_tier_size(system, placed, tier->index),
        .port_size = 1,
    };
    if (tier->topology == TOPOLOGY_TREE)
        sizes.port_size = sizes.unit_size;
    if (tier->topology == TOPOLOGY_FAT_TREE)
        sizes.port_size = more(system->per_node / (int)tier->links, 1);
    return sizes;
}

static bool meet_on_level(grouping sizes, int first, int second)
{
    return first / sizes.unit_size != second / sizes.unit_size &&
           (!sizes.domain_size || first / sizes.domain_size == second / sizes.domain_size);
}

static double busiest_port(const traffic_matrix *matrix, int ranks, int port_size,
                           const double *by_rank)
{
    double busiest = 0;
    for (int rank = 0; rank < ranks; rank++) {
        double sum = 0;
        int sharers = 0;
        for (int other = 0; other < ranks; other++) {
            if (matrix->accelerators[other] / port_size == matrix->accelerators[rank] / port_size) {
                sum += by_rank[other];
                sharers++;
            }
        }
        busiest = larger(busiest, sum / more(sharers, 1));
    }
    return busiest;
}

static level_traffic measure_level(const traffic_matrix *matrix, int ranks, grouping sizes)
{
    level_traffic found = {0};
    double *sent = matrix->scratch;
    double *received = matrix->scratch + ranks;
    memset(matrix->scratch, 0, 2 * (size_t)ranks * sizeof *matrix->scratch);
    for (int from = 0; from < ranks; from++) {
        for (int to = 0; to < ranks; to++) {
            if (!meet_on_level(sizes, matrix->accelerators[from], matrix->accelerators[to]))
                continue;
            double weight = matrix->weights[(size_t)from * ranks + to];
            sent[from] += weight;
            received[to] += weight;
            found.total += weight;
            found.busiest_pair = larger(found.busiest_pair, weight);
        }
    }
    found.busiest_port = larger(busiest_port(matrix, ranks, sizes.port_size, sent),
                                busiest_port(matrix, ranks, sizes.port_size, received));
    return found;
}

/* The busiest port's excess over the mean scales the even load. Where each pair has links of its
 * own, the busiest pair must fit too. */
static void apply_to_level(level *on, level_traffic found, double total, int ranks)
{
    double bytes_per_weight = ranks / total;
    on->peer_share = found.total / total;
    if (found.total <= 0)
        return;
    double load = found.busiest_port * bytes_per_weight * on->exchange_load;
    if (on->unit_ranks == 1 && on->tier->topology == TOPOLOGY_MESH)
        load = larger(load, found.busiest_pair * bytes_per_weight * on->pair_load);
    if (on->tier->topology == TOPOLOGY_GRAPH)
        load = larger(load, found.busiest_pair * bytes_per_weight / on->tier->links);
    on->exchange_load = load / on->peer_share;
}

void view_apply_traffic(view *group, const fabric *system, const placement *placed,
                        const traffic_matrix *matrix)
{
    int ranks = group->ranks;
    double total = 0;
    double kept = 0;
    for (size_t cell = 0; cell < (size_t)ranks * ranks; cell++)
        total += matrix->weights[cell];
    for (int rank = 0; rank < ranks; rank++)
        kept = larger(kept, matrix->weights[(size_t)rank * ranks + rank]);
    for (int i = 0; i < group->level_count; i++) {
        level *on = &group->levels[i];
        level_traffic found = measure_level(matrix, ranks, grouping_of(system, placed, on->tier));
        apply_to_level(on, found, total, ranks);
    }
    level_traffic all = measure_level(matrix, ranks, (grouping){1, 0, 1});
    group->sent_share = all.busiest_port * ranks / total;
    group->kept_share = kept * ranks / total;
}
