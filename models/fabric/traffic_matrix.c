#include "traffic_matrix.h"

#include "models/arithmetic.h"

#include <string.h>

/* How a tier groups the accelerators, as counts of consecutive accelerator numbers. */
typedef struct grouping {
    int unit_size;   /* accelerators in a domain of the tier just inside this one */
    int domain_size; /* in a domain of this tier; 0 for the whole system */
    int port_size;   /* behind one port, such as a NIC that they share */
} grouping;

/* The matrix's weights between the ranks that meet on one tier. */
typedef struct tier_weights {
    double total;
    double busiest_port; /* the most that a port sends or receives, for each rank behind it */
    double busiest_pair;
} tier_weights;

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
        sizes.port_size = max_int(system->per_node / (int)tier->links, 1);
    return sizes;
}

static bool meet_on_tier(grouping sizes, int first, int second)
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
        busiest = max(busiest, sum / max_int(sharers, 1));
    }
    return busiest;
}

static tier_weights sum_tier_weights(const traffic_matrix *matrix, int ranks, grouping sizes)
{
    tier_weights found = {0};
    double *sent = matrix->scratch;
    double *received = matrix->scratch + ranks;
    memset(matrix->scratch, 0, 2 * (size_t)ranks * sizeof *matrix->scratch);
    for (int from = 0; from < ranks; from++) {
        for (int to = 0; to < ranks; to++) {
            if (!meet_on_tier(sizes, matrix->accelerators[from], matrix->accelerators[to]))
                continue;
            double weight = matrix->weights[(size_t)from * ranks + to];
            sent[from] += weight;
            received[to] += weight;
            found.total += weight;
            found.busiest_pair = max(found.busiest_pair, weight);
        }
    }
    found.busiest_port = max(busiest_port(matrix, ranks, sizes.port_size, sent),
                             busiest_port(matrix, ranks, sizes.port_size, received));
    return found;
}

/* Scales the level's all-to-all load by the busiest port's traffic over the mean. Where each pair
 * of ranks has links of its own, the busiest pair may be the limit instead. */
static void apply_to_level(level *on, tier_weights found, double total, int ranks)
{
    double bytes_per_weight = ranks / total;
    on->peer_share = found.total / total;
    if (found.total <= 0)
        return;
    double load = found.busiest_port * bytes_per_weight * on->exchange_load;
    if (on->unit_ranks == 1 && on->tier->topology == TOPOLOGY_MESH)
        load = max(load, found.busiest_pair * bytes_per_weight * on->pair_load);
    if (on->tier->topology == TOPOLOGY_GRAPH)
        load = max(load, found.busiest_pair * bytes_per_weight / on->tier->links);
    on->exchange_load = load / on->peer_share;
}

/* How much more than an even all-to-all the matrix sends out of, or into, the busiest container.
 * Weights count as multiples of their mean. */
static double crossing_ratio(const traffic_matrix *matrix, int ranks, int unit_size,
                             int64_t container_size, double mean_weight)
{
    const int *accelerators = matrix->accelerators;
    double busiest = 0;
    double most_pairs = 0;
    double *counted = memset(matrix->scratch, 0, (size_t)ranks * sizeof *counted);
    for (int first = 0; first < ranks; first++) {
        double sent = 0;
        double received = 0;
        double pairs = 0;
        int64_t container = accelerators[first] / container_size;
        for (int in = first; in < ranks; in++) {
            if (counted[in] > 0 || accelerators[in] / container_size != container)
                continue;
            counted[in] = 1;
            for (int out = 0; out < ranks; out++) {
                bool crosses = accelerators[out] / container_size != container &&
                               accelerators[out] / unit_size != accelerators[in] / unit_size;
                sent += crosses * matrix->weights[(size_t)in * ranks + out];
                received += crosses * matrix->weights[(size_t)out * ranks + in];
                pairs += crosses;
            }
        }
        busiest = max(busiest, max(sent, received));
        most_pairs = max(most_pairs, pairs);
    }
    return most_pairs > 0 ? busiest / (most_pairs * mean_weight) : 1;
}

/* The network's exchange load if only the first `layers` layers of switches had uplinks. */
static double load_up_to(const fabric *system, placement placed, int layers)
{
    for (int layer = layers; layer < SWITCH_LAYERS; layer++)
        placed.layers[layer].count = 1;
    group_links narrowed;
    group_links_build(system, &placed, &narrowed);
    return narrowed.levels[narrowed.level_count - 1].exchange_load;
}

/* Bytes on the busiest uplink, for each byte of the size. Only a layer that would hold up an even
 * all-to-all counts. */
static double uplink_load(const level *network, const fabric *system, const placement *placed,
                          const traffic_matrix *matrix, double mean_weight)
{
    double load = 0;
    int unit_size = grouping_of(system, placed, network->tier).unit_size;
    for (int layer = 0; layer < SWITCH_LAYERS; layer++) {
        double even_load = load_up_to(system, *placed, layer + 1);
        int64_t size = layer_size(system, layer);
        if (even_load > load_up_to(system, *placed, layer))
            load =
                max(load, even_load * network->peer_share *
                              crossing_ratio(matrix, placed->ranks, unit_size, size, mean_weight));
    }
    return load;
}

void group_links_apply_traffic(group_links *group, const fabric *system, const placement *placed,
                               const traffic_matrix *matrix)
{
    int ranks = group->ranks;
    double total = 0;
    double kept = 0;
    for (size_t cell = 0; cell < (size_t)ranks * ranks; cell++)
        total += matrix->weights[cell];
    for (int rank = 0; rank < ranks; rank++)
        kept = max(kept, matrix->weights[(size_t)rank * ranks + rank]);
    for (int i = 0; i < group->level_count; i++) {
        level *on = &group->levels[i];
        tier_weights found = sum_tier_weights(matrix, ranks, grouping_of(system, placed, on->tier));
        double on_uplinks = 0;
        if (on->tier->topology == TOPOLOGY_FAT_TREE) {
            on_uplinks = uplink_load(on, system, placed, matrix, total / ranks / ranks);
            on->exchange_load = load_up_to(system, *placed, 0);
        }
        apply_to_level(on, found, total, ranks);
        if (on_uplinks > 0 && on->peer_share > 0)
            on->exchange_load = max(on->exchange_load, on_uplinks / on->peer_share);
    }
    tier_weights all = sum_tier_weights(matrix, ranks, (grouping){1, 0, 1});
    group->sent_share = all.busiest_port * ranks / total;
    group->kept_share = kept * ranks / total;
}
