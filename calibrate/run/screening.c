#include "run/screening.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/probe.h"
#include "run/watchdog.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>

static const double MAX_SHARE_OF_BUDGET = 0.1; /* of --time-budget, for screening with one probe */
static const double MAX_TIME_LIMIT_S = 1;      /* for one rail in one round */
static const double EXPECTED_ROUND_S = 3;

int screening_rounds(int nodes)
{
    return nodes <= 2 ? nodes - 1 : 2 + nodes % 2;
}

int screening_partner(int node, int nodes, int round)
{
    int last = nodes - 1;
    /* With an odd number of nodes, a third round pairs the last node with the first. */
    if (round == 2)
        return node == 0 || node == last ? last - node : -1;
    int partner = (node + round) % 2 == 0 ? node + 1 : node - 1;
    if (nodes % 2 == 0)
        return (partner + nodes) % nodes;
    return partner <= last ? partner : -1;
}

/* The upper median of the rates above zero, so that of two rails the faster is the reference. */
static double median_rate(const double *rates, size_t count)
{
    double *positive = allocate(count + 1, sizeof *positive);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (rates[i] > 0)
            positive[kept++] = rates[i];
    gsl_sort(positive, 1, kept);
    double median_bytes_per_s = positive[kept / 2];
    free(positive);
    return median_bytes_per_s;
}

double screening_judge(const double *rates, int nodes, int rails, rail_state *states)
{
    double median_bytes_per_s = median_rate(rates, (size_t)nodes * (size_t)rails);
    for (int rail = 0; rail < rails; rail++) {
        int normal_nodes = 0;
        for (int node = 0; node < nodes; node++)
            normal_nodes += rates[node * rails + rail] > SLOW_RATE_RATIO * median_bytes_per_s;
        for (int node = 0; node < nodes; node++) {
            bool is_slow = rates[node * rails + rail] <= SLOW_RATE_RATIO * median_bytes_per_s;
            states[node * rails + rail] = !is_slow            ? RAIL_NORMAL
                                          : normal_nodes >= 2 ? RAIL_SLOW_HERE
                                                              : RAIL_SLOW_EVERYWHERE;
        }
    }
    return median_bytes_per_s;
}

/* Whether this probe is used to find slow nodes. Verbs tests each rail. NCCL tests whole nodes,
 * which takes three nodes to tell a slow one from its partner. MPI stands in if neither runs. */
static bool is_used_to_screen(const session *run, probe_id id)
{
    return cluster_size(&run->nodes) > 1 && run->runs[id] && probe_table[id].probe->screen_pair &&
           (id == PROBE_VERBS || cluster_size(&run->nodes) > 2) &&
           (id != PROBE_MPI || !(run->runs[PROBE_NCCL] || run->runs[PROBE_VERBS]));
}

double screening_expected_s(const session *run)
{
    double total_s = 0;
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (is_used_to_screen(run, id))
            total_s += EXPECTED_ROUND_S * screening_rounds(cluster_size(&run->nodes));
    return total_s;
}

/* Times each rail against both neighbours in the ring, and keeps the higher rate. A slow neighbour
 * lowers only one of the two rates, while a fault in this node lowers both. */
static void measure_with_neighbours(session *run, probe_id id, int rails, rail_rate *best)
{
    int nodes = cluster_size(&run->nodes);
    int position = cluster_own_position(&run->nodes);
    int rounds = screening_rounds(nodes);
    double time_limit_s =
        fmin(MAX_TIME_LIMIT_S, MAX_SHARE_OF_BUDGET * run->options->budget_s / (rounds * rails));
    for (int rail = 0; rail < rails; rail++)
        best[rail].rate_bytes_per_s = NAN;
    rail_rate *results_by_rail = allocate((size_t)rails, sizeof *results_by_rail);
    for (int round = 0; round < rounds; round++) {
        watchdog_stage(STAGE_SETTING_UP, "%s: looking for slow nodes", probe_word(run, id));
        int partner = position < 0 ? -1 : screening_partner(position, nodes, round);
        int colour = partner < 0 ? NO_COLOUR : partner < position ? partner : position;
        team *pair = team_split(run->world, colour, position);
        if (pair)
            probe_table[id].probe->screen_pair(run, pair, time_limit_s, results_by_rail);
        for (int rail = 0; pair && rail < rails; rail++)
            if (!(results_by_rail[rail].rate_bytes_per_s <= best[rail].rate_bytes_per_s) &&
                !isnan(results_by_rail[rail].rate_bytes_per_s))
                best[rail] = results_by_rail[rail];
        team_sleeping_barrier(run->world);
        team_close(pair);
    }
    free(results_by_rail);
}

static void report_slow(session *run, const cluster_node *node, const rail_rate *measured,
                        double median_bytes_per_s, rail_state state)
{
    record_slow(run->results, node->name, measured->name[0] ? measured->name : NULL,
                measured->rate_bytes_per_s, median_bytes_per_s);
    model_error text;
    error_set(&text, "%s%s%s ", measured->name, measured->name[0] ? " of " : "", node->name);
    if (measured->rate_bytes_per_s > 0)
        error_append(&text, "is slow: %s, where %s is usual",
                     rate_text(measured->rate_bytes_per_s).text,
                     rate_text(median_bytes_per_s).text);
    else
        error_append(&text, "is down or does not answer");
    record_warning(run->results, "%s; check it with ibstat and `lspci -vv`. %s", text.message,
                   state == RAIL_SLOW_HERE ? "The node is left out"
                   : measured->name[0]
                       ? "The rail is left out of the verbs timings, but collectives "
                         "may still use it"
                       : "Too few other nodes remain to leave it out");
}

/* Gives every rank the results of each node's first rank. The caller frees them. */
static rail_rate *gather_rates(session *run, const rail_rate *mine, int rails)
{
    size_t row_bytes = (size_t)rails * sizeof *mine;
    team *leaders = cluster_node_leaders(&run->nodes, run->world);
    rail_rate *all = leaders ? team_gather(leaders, mine, row_bytes)
                             : allocate((size_t)run->nodes.node_count, row_bytes);
    team_close(leaders);
    team_broadcast(run->world, all, (size_t)run->nodes.node_count * row_bytes, 0);
    return all;
}

static void leave_out_slow(session *run, const rail_rate *all, int rails)
{
    int count = run->nodes.node_count * rails;
    double *rates = allocate((size_t)count, sizeof *rates);
    rail_state *states = allocate((size_t)count, sizeof *states);
    for (int i = 0; i < count; i++)
        rates[i] = all[i].rate_bytes_per_s;
    double median_bytes_per_s = screening_judge(rates, run->nodes.node_count, rails, states);
    for (int i = 0; i < count; i++) {
        if (median_bytes_per_s == 0 && !all[i].name[0])
            continue; /* NCCL joins no pair at all, so no node is to blame */
        cluster_node *node = &run->nodes.nodes[i / rails];
        if (states[i] == RAIL_SLOW_HERE && !node->is_left_out && cluster_size(&run->nodes) <= 2)
            states[i] = RAIL_SLOW_EVERYWHERE;
        node->is_left_out |= states[i] == RAIL_SLOW_HERE;
        run->is_rail_left_out[i % rails] |= states[i] == RAIL_SLOW_EVERYWHERE && all[i].name[0];
        if (states[i] != RAIL_NORMAL)
            report_slow(run, node, &all[i], median_bytes_per_s, states[i]);
    }
    free(rates);
    free(states);
}

void screen_nodes(session *run)
{
    for (probe_id id = 0; id < PROBE_COUNT; id++) {
        if (!is_used_to_screen(run, id))
            continue;
        int rails = id == PROBE_VERBS ? run->rail_count : 1;
        rail_rate *mine = allocate((size_t)rails, sizeof *mine);
        measure_with_neighbours(run, id, rails, mine);
        rail_rate *all = gather_rates(run, mine, rails);
        leave_out_slow(run, all, rails);
        cluster_order_by_domain(&run->nodes);
        free(all);
        free(mine);
    }
}
