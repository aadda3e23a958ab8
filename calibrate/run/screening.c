#include "run/screening.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/probe.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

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
    double slow_bytes_per_s = SLOW_RATE_RATIO * median_bytes_per_s;
    for (int rail = 0; rail < rails; rail++) {
        int normal_nodes = 0;
        for (int i = rail; i < nodes * rails; i += rails)
            normal_nodes += rates[i] > slow_bytes_per_s;
        rail_state if_slow = normal_nodes >= 2 ? RAIL_SLOW_HERE : RAIL_SLOW_EVERYWHERE;
        for (int i = rail; i < nodes * rails; i += rails)
            states[i] = rates[i] <= slow_bytes_per_s ? if_slow : RAIL_NORMAL;
    }
    return median_bytes_per_s;
}

/* Whether this probe is used to find slow nodes. Verbs tests each rail. NCCL tests whole nodes,
 * which takes three nodes to tell a slow one from its partner. MPI stands in if neither runs. */
static bool is_used_to_screen(const session *run, probe_id id)
{
    if (id == PROBE_CUDA || (id == PROBE_MPI && (run->runs[PROBE_NCCL] || run->runs[PROBE_VERBS])))
        return false;
    return run->runs[id] && nodes_in_use(run) >= (id == PROBE_VERBS ? 2 : 3);
}

double screening_expected_s(const session *run)
{
    double total_s = 0;
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (is_used_to_screen(run, id))
            total_s += EXPECTED_ROUND_S * screening_rounds(nodes_in_use(run));
    return total_s;
}

/* Times each rail against both neighbours in the ring, and keeps the higher rate. A slow neighbour
 * lowers only one of the two rates, while a fault in this node lowers both. Returns the rates of
 * the nodes in use, as screening_judge() takes them. */
static double *measure_with_neighbours(session *run, probe_id id, int rails)
{
    int nodes = nodes_in_use(run);
    int rounds = screening_rounds(nodes);
    double time_limit_s =
        fmin(MAX_TIME_LIMIT_S, MAX_SHARE_OF_BUDGET * run->options.budget_s / (rounds * rails));
    bool takes_part = id == PROBE_NCCL
                          ? is_among_first(run, GPU_RANKS, min_ranks_per_node(run, GPU_RANKS))
                          : is_among_first(run, ALL_RANKS, 1);
    double best[NODE_MAX_PORTS];
    for (int rail = 0; rail < rails; rail++)
        best[rail] = NAN;
    for (int round = 0; round < rounds; round++) {
        watchdog_stage(STAGE_SETTING_UP, "%s: looking for slow nodes", probe_word(run, id));
        int partner = takes_part ? screening_partner(run->own_node, nodes, round) : -1;
        int colour = partner < 0 ? NO_COLOUR : MIN(partner, run->own_node);
        team *pair = team_split(run->world, colour, run->own_node);
        for (int rail = 0; pair && rail < rails; rail++)
            best[rail] =
                fmax(best[rail], probe_table[id].probe->screen(run, pair, rail, time_limit_s));
        team_sleeping_barrier(run->world);
        team_close(pair);
    }
    size_t count = (size_t)nodes * (size_t)rails;
    double *rates = allocate(count, sizeof *rates);
    for (int rail = 0; is_among_first(run, ALL_RANKS, 1) && rail < rails; rail++)
        rates[run->own_node * rails + rail] = best[rail];
    team_reduce(run->world, rates, count, REDUCE_SUM);
    return rates;
}

/* Reports one rail of a node, or the whole node if `rail` is negative. All ranks call it. */
static void report_slow(session *run, const cluster_node *node, int rail, double rate_bytes_per_s,
                        double median_bytes_per_s, rail_state state)
{
    char port[PORT_NAME_BYTES] = "";
    const char *outcome = "It stays in the run, since too few nodes would remain";
    if (rail >= 0) {
        snprintf(port, sizeof port, "rail %d", rail);
        if (run->rails[rail])
            snprintf(port, sizeof port, "%s", run->rails[rail]->name);
        team_broadcast(run->world, port, sizeof port, node->first_rank);
        outcome = "The verbs probe skips this port on every node, but collectives may still use it";
    }
    record_slow(node->name, port[0] ? port : NULL, rate_bytes_per_s, median_bytes_per_s);
    model_error fault = {.message = "is down or does not answer"};
    if (rate_bytes_per_s > 0)
        error_set(&fault, "is slow: %s, where %s is usual", rate_text(rate_bytes_per_s).text,
                  rate_text(median_bytes_per_s).text);
    record_warning("%s%s%s %s; check it with ibstat and `lspci -vv`. %s", port,
                   port[0] ? " of " : "", node->name, fault.message,
                   state == RAIL_SLOW_HERE ? "The node is left out" : outcome);
}

static void screen_with(session *run, probe_id id)
{
    bool has_rails = id == PROBE_VERBS;
    int rails = has_rails ? run->rail_count : 1;
    int nodes = nodes_in_use(run);
    double *rates = measure_with_neighbours(run, id, rails);
    rail_state *states = allocate((size_t)nodes * (size_t)rails, sizeof *states);
    double median_bytes_per_s = screening_judge(rates, nodes, rails, states);
    bool is_rail_slow[NODE_MAX_PORTS] = {false};
    for (int i = 0; i < nodes * rails; i++) {
        /* If NCCL joins no pair at all, no node is to blame. */
        if (states[i] == RAIL_NORMAL || (median_bytes_per_s == 0 && !has_rails))
            continue;
        cluster_node *node = &run->nodes[i / rails];
        if (!node->is_left_out && nodes_in_use(run) <= 2)
            states[i] = RAIL_SLOW_EVERYWHERE;
        node->is_left_out |= states[i] == RAIL_SLOW_HERE;
        is_rail_slow[i % rails] |= states[i] == RAIL_SLOW_EVERYWHERE;
        report_slow(run, node, has_rails ? i % rails : -1, rates[i], median_bytes_per_s, states[i]);
    }
    for (int rail = 0, kept = 0; has_rails && rail < rails; rail++) {
        if (!is_rail_slow[rail])
            run->rails[kept++] = run->rails[rail];
        run->rail_count = kept;
    }
    order_nodes(run);
    free(rates);
    free(states);
}

void screen_nodes(session *run)
{
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (is_used_to_screen(run, id))
            screen_with(run, id);
}
