#include "run/screening.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/probe.h"
#include "run/watchdog.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>

static const double SHARE_OF_BUDGET = 0.1;
static const double LONGEST_TRIAL_S = 1;
static const double EXPECTED_ROUND_S = 3;

int screening_rounds(int nodes)
{
    return nodes <= 2 ? nodes - 1 : 2 + nodes % 2;
}

int screening_partner(int node, int nodes, int round)
{
    int last = nodes - 1;
    if (round == 2)
        return node == 0 || node == last ? last - node : -1;
    int partner = (node + round) % 2 == 0 ? node + 1 : node - 1;
    if (nodes % 2 == 0)
        return (partner + nodes) % nodes;
    return partner <= last ? partner : -1;
}

/* The upper median, so that of two rails the faster counts. */
static double usual_rate(const double *rates, size_t count)
{
    double *working = allocate(count + 1, sizeof *working);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (rates[i] > 0)
            working[kept++] = rates[i];
    gsl_sort(working, 1, kept);
    double usual = working[kept / 2];
    free(working);
    return usual;
}

double screening_judge(const double *rates, int nodes, int rails, rail_state *states)
{
    double usual = usual_rate(rates, (size_t)nodes * (size_t)rails);
    for (int rail = 0; rail < rails; rail++) {
        int normal = 0;
        for (int node = 0; node < nodes; node++)
            normal += rates[node * rails + rail] > LEAST_SHARE_OF_USUAL * usual;
        for (int node = 0; node < nodes; node++) {
            bool is_slow = rates[node * rails + rail] <= LEAST_SHARE_OF_USUAL * usual;
            states[node * rails + rail] = !is_slow      ? RAIL_NORMAL
                                          : normal >= 2 ? RAIL_SLOW_HERE
                                                        : RAIL_SLOW_EVERYWHERE;
        }
    }
    return usual;
}

/* The rails are tried bare, and the nodes with the library that matters most. */
static bool screens(const session *run, probe_id id)
{
    return run->nodes.node_count > 1 && run->runs[id] && probe_at(id)->try_pair &&
           (id == PROBE_VERBS || run->nodes.node_count > 2) &&
           (id != PROBE_MPI || !(run->runs[PROBE_NCCL] || run->runs[PROBE_VERBS]));
}

double screening_expected_s(const session *run)
{
    double total_s = 0;
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (screens(run, id))
            total_s += EXPECTED_ROUND_S * screening_rounds(run->nodes.node_count);
    return total_s;
}

/* A slow partner spoils one of a node's two trials, and a fault of its own spoils both. */
static void try_neighbours(session *run, probe_id id, int rails, rail_trial *best)
{
    int nodes = cluster_size(&run->nodes);
    int position = cluster_own_position(&run->nodes);
    int rounds = screening_rounds(nodes);
    double allowance_s =
        fmin(LONGEST_TRIAL_S, SHARE_OF_BUDGET * run->options->budget_s / (rounds * rails));
    for (int rail = 0; rail < rails; rail++)
        best[rail].rate_bytes_per_s = NAN;
    rail_trial *trials = allocate((size_t)rails, sizeof *trials);
    for (int round = 0; round < rounds; round++) {
        watchdog_stage(STAGE_SETTING_UP, "%s: looking for slow nodes", probe_words[id]);
        int partner = position < 0 ? -1 : screening_partner(position, nodes, round);
        int colour = partner < 0 ? NO_COLOUR : partner < position ? partner : position;
        team *pair = team_split(run->world, colour, position);
        if (pair)
            probe_at(id)->try_pair(run, pair, allowance_s, trials);
        for (int rail = 0; pair && rail < rails; rail++)
            if (!(trials[rail].rate_bytes_per_s <= best[rail].rate_bytes_per_s) &&
                !isnan(trials[rail].rate_bytes_per_s))
                best[rail] = trials[rail];
        team_rest(run->world);
        team_close(pair);
    }
    free(trials);
}

static void report(session *run, const cluster_node *node, const rail_trial *trial, double usual,
                   rail_state state)
{
    record_slow(run->results, node->name, trial->name[0] ? trial->name : NULL,
                trial->rate_bytes_per_s, usual);
    model_error text;
    error_set(&text, "%s%s%s ", trial->name, trial->name[0] ? " of " : "", node->name);
    if (trial->rate_bytes_per_s > 0)
        error_append(&text, "is slow: %s, where %s is usual",
                     rate_text(trial->rate_bytes_per_s).text, rate_text(usual).text);
    else
        error_append(&text, "is down or does not answer");
    record_warning(run->results, "%s; check it with ibstat and `lspci -vv`. %s", text.message,
                   state == RAIL_SLOW_HERE ? "The node is left out"
                   : trial->name[0] ? "The rail is left out of the verbs timings, but collectives "
                                      "may still use it"
                                    : "Too few other nodes remain to leave it out");
}

/* Each node's trials, from its first rank. The caller frees them. */
static rail_trial *gather_trials(session *run, const rail_trial *mine, int rails)
{
    size_t row_bytes = (size_t)rails * sizeof *mine;
    bool speaks = run->nodes.own_seat[SEAT_PROCESS] == 0;
    team *speakers = team_split(run->world, speaks ? 0 : NO_COLOUR, run->nodes.own_node);
    rail_trial *all = speakers ? team_gather(speakers, mine, row_bytes)
                               : allocate((size_t)run->nodes.node_count, row_bytes);
    team_close(speakers);
    team_broadcast(run->world, all, (size_t)run->nodes.node_count * row_bytes, 0);
    return all;
}

static void leave_out(session *run, const rail_trial *all, int rails)
{
    int count = run->nodes.node_count * rails;
    double *rates = allocate((size_t)count, sizeof *rates);
    rail_state *states = allocate((size_t)count, sizeof *states);
    for (int i = 0; i < count; i++)
        rates[i] = all[i].rate_bytes_per_s;
    double usual = screening_judge(rates, run->nodes.node_count, rails, states);
    for (int i = 0; i < count; i++) {
        cluster_node *node = &run->nodes.nodes[i / rails];
        if (states[i] == RAIL_SLOW_HERE && !node->is_left_out && cluster_size(&run->nodes) <= 2)
            states[i] = RAIL_SLOW_EVERYWHERE;
        node->is_left_out |= states[i] == RAIL_SLOW_HERE;
        run->is_rail_left_out[i % rails] |= states[i] == RAIL_SLOW_EVERYWHERE && all[i].name[0];
        if (states[i] != RAIL_NORMAL)
            report(run, node, &all[i], usual, states[i]);
    }
    free(rates);
    free(states);
}

void screen_nodes(session *run)
{
    for (probe_id id = 0; id < PROBE_COUNT; id++) {
        if (!screens(run, id))
            continue;
        int rails = id == PROBE_VERBS ? run->rail_count : 1;
        rail_trial *mine = allocate((size_t)rails, sizeof *mine);
        try_neighbours(run, id, rails, mine);
        rail_trial *all = gather_trials(run, mine, rails);
        leave_out(run, all, rails);
        free(all);
        free(mine);
    }
}
