/* RDMA writes between the first ranks of two nodes or, on one node, between two of its ports. */
#include "probes/verbs_rails.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/screening.h"
#include "run/sweep.h"
#include "run/watchdog.h"

#include <stdlib.h>

static const int64_t USUAL_MAX_BYTES = 8 << 20; /* as in perftest */
static const int64_t LEAST_STREAMED_BYTES = 4 << 10;
static const int64_t TRIAL_BYTES = 1 << 20;

enum {
    TASK_LATENCY,
    TASK_STREAMS /* on `per_node` rails */
};

static bool is_one_node(const session *run)
{
    return run->nodes.node_count == 1;
}

/* On one node, each port sends to the next. */
static rdma_route route_of_rail(const session *run, int rail)
{
    int far_rail = is_one_node(run) ? (rail + 1) % run->rail_count : rail;
    return (rdma_route){{rail_port(run, rail), rail_port(run, far_rail)}, {NO_GPU, NO_GPU}};
}

static int rails_kept(const session *run)
{
    int count = 0;
    for (int rail = 0; rail < run->rail_count; rail++)
        count += !run->is_rail_left_out[rail];
    return count;
}

/* The first ranks of the first node and of the last of `nodes`. */
static team *join_far_nodes(const session *run, int nodes)
{
    int position = cluster_own_position(&run->nodes);
    bool is_member =
        run->nodes.own_seat[SEAT_PROCESS] == 0 && (position == 0 || position == nodes - 1);
    return team_split(run->world, is_member ? 0 : NO_COLOUR, position);
}

static bool open_rails(const session *run, team *group, int count, rdma_traffic *traffic,
                       model_error *error)
{
    rdma_route *routes = allocate((size_t)count, sizeof *routes);
    for (int i = 0, rail = -1; i < count; i++) {
        rail = rail_from(run, rail + 1);
        routes[i] = route_of_rail(run, rail);
    }
    routes_add_gpus(run, routes, count);
    bool ok = rdma_traffic_open(traffic, group, &run->here, routes, count,
                                run->max_bytes[PROBE_VERBS], error);
    free(routes);
    return ok;
}

/* Returns each rail's rate at the largest size. */
static double sweep_traffic(session *run, const task *job, rdma_traffic *traffic,
                            measurement_mode mode)
{
    static const char *const names[] = {"one message", "a stream one way", "a stream both ways"};
    traffic->mode = mode;
    sweep_request request = {job, names[mode], MEASUREMENT_INIT,
                             .what = rdma_traffic_experiment(traffic)};
    measurement *row = &request.row;
    row->layer = LAYER_VERBS;
    row->mode = mode;
    row->memory = team_max(run->world, traffic->is_on_gpus) > 0 ? MEMORY_DEVICE : MEMORY_HOST;
    row->query.op = MODEL_P2P;
    row->query.nodes = job->nodes;
    row->query.ranks = job->nodes > 2 ? job->nodes : 2;
    row->query.destination = job->nodes == 1; /* two ports, and not a loop within one */
    row->query.siblings = job->per_node > 1 ? job->per_node : 0;
    return sweep_sizes(run, run->world, traffic->group, &request);
}

static void sweep_streams(session *run, const task *job, rdma_traffic *traffic)
{
    double rate_bytes_per_s = sweep_traffic(run, job, traffic, MODE_STREAM);
    sweep_traffic(run, job, traffic, MODE_DUPLEX);
    if (job->per_node == 1)
        run->rail_bytes_per_s = rate_bytes_per_s;
    else if (rate_bytes_per_s <= LEAST_SHARE_OF_USUAL * run->rail_bytes_per_s)
        record_warning(run->results,
                       "with %d at once, a rail carries %s, against %s alone; look for NICs that "
                       "share a PCIe link, and for an oversubscribed switch",
                       job->per_node, rate_text(rate_bytes_per_s).text,
                       rate_text(run->rail_bytes_per_s).text);
}

static void run_task(session *run, const task *job)
{
    team *group = join_far_nodes(run, job->nodes);
    rdma_traffic traffic = {0};
    model_error error;
    bool ok = !group || open_rails(run, group, job->per_node, &traffic, &error);
    team_rest(run->world);
    /* The pass over all nodes tried only neighbours, and a switch further up may not pass RDMA. */
    if (!team_agrees(run->world, ok, &error)) {
        record_warning(run->results, "%s is not timed: %s", job->label, error.message);
    } else if (job->kind == TASK_LATENCY) {
        sweep_traffic(run, job, &traffic, MODE_SINGLE);
    } else {
        sweep_streams(run, job, &traffic);
    }
    rdma_traffic_close(&traffic);
    team_close(group);
}

/* On host memory, so that a slow GPU does not pass for a slow rail. */
static double try_rail(const session *run, team *group, int rail, double allowance_s)
{
    int64_t bytes = bytes_up_to(run->options, TRIAL_BYTES);
    rdma_route route = route_of_rail(run, rail);
    rdma_traffic traffic;
    model_error ignored;
    double rate_bytes_per_s = 0;
    if (rdma_traffic_open(&traffic, group, &run->here, &route, 1, bytes, &ignored)) {
        traffic.mode = MODE_DUPLEX;
        experiment what = rdma_traffic_experiment(&traffic);
        rate_bytes_per_s = (double)bytes / time_steadily(group, &what, bytes, allowance_s).time_s;
    }
    rdma_traffic_close(&traffic);
    return rate_bytes_per_s;
}

static void try_pair(session *run, team *pair, double allowance_s, rail_trial *trials)
{
    team *group = team_split(pair, run->nodes.own_seat[SEAT_PROCESS] == 0 ? 0 : NO_COLOUR, 0);
    for (int rail = 0; group && rail < run->rail_count; rail++) {
        const found_port *port = rail_port(run, rail);
        if (port)
            snprintf(trials[rail].name, RAIL_NAME_BYTES, "%s", name_of_port(port).text);
        else
            snprintf(trials[rail].name, RAIL_NAME_BYTES, "rail %d", rail);
        trials[rail].rate_bytes_per_s = try_rail(run, group, rail, allowance_s);
    }
    team_close(group);
}

static void plan_pair(const session *run, plan *tasks, int nodes, const found_port *port)
{
    char ends[2 * NODE_NAME_BYTES + 2 * RAIL_NAME_BYTES];
    if (nodes == 1)
        snprintf(ends, sizeof ends, "%s to %s", name_of_port(port).text,
                 name_of_port(rail_port(run, 1)).text);
    else
        snprintf(ends, sizeof ends, "%s to %s", cluster_node_at(&run->nodes, 0)->name,
                 cluster_node_at(&run->nodes, nodes - 1)->name);
    bool has_rate = port && port->facts.rate_bits_per_s > 0;
    pace guess = {0.2, 5e-6, has_rate ? port->facts.rate_bits_per_s / 8 : 1e10};
    task job = {PROBE_VERBS, .curves = 1, .kind = TASK_LATENCY, .nodes = nodes, .per_node = 1};
    plan_add(tasks, run, job, guess, "latency from %s", ends);
    job.curves = 2;
    job.kind = TASK_STREAMS;
    job.least_bytes = LEAST_STREAMED_BYTES;
    plan_add(tasks, run, job, guess, "bandwidth from %s", ends);
    job.per_node = rails_kept(run);
    /* Two ports that send to each other have been timed already. */
    if (nodes <= 2 && job.per_node > (nodes == 1 ? 2 : 1))
        plan_add(tasks, run, job, guess, "%d rails at once", job.per_node);
}

/* Nodes 1, 3, 7, ... places away are likely to lie behind ever more switches. */
static void plan_tasks(const session *run, plan *tasks)
{
    int rail = rail_from(run, 0);
    int most_nodes = cluster_size(&run->nodes);
    if (rail == run->rail_count)
        return;
    if (is_one_node(run))
        plan_pair(run, tasks, 1, rail_port(run, rail));
    for (int nodes = 2; nodes <= most_nodes; nodes = next_count(nodes, most_nodes))
        plan_pair(run, tasks, nodes, rail_port(run, rail));
}

/* Opens as much at once as any task will, so that a low memlock limit shows now. */
static readiness try_registering(const session *run, model_error *why_not)
{
    int count = is_one_node(run) && run->rail_count > 2 ? 2 * run->rail_count : run->rail_count;
    rdma_end *ends = allocate((size_t)count, sizeof *ends);
    readiness state = PROBE_READY;
    for (int i = 0; state == PROBE_READY && i < count; i++) {
        const found_port *port = rail_port(run, i % run->rail_count);
        if (port && !port->facts.is_down)
            state = rdma_end_open(&ends[i], &run->here, port, NO_GPU, run->max_bytes[PROBE_VERBS],
                                  why_not);
    }
    for (int i = 0; i < count; i++)
        rdma_end_close(&ends[i]);
    free(ends);
    return state;
}

static bool ports_meet(const session *run, model_error *why_not)
{
    rdma_route route = route_of_rail(run, 0);
    rdma_traffic traffic;
    bool ok =
        rdma_traffic_open(&traffic, team_of_one(), &run->here, &route, 1, SMALLEST_BYTES, why_not);
    rdma_traffic_close(&traffic);
    return ok;
}

static readiness prepare(session *run, model_error *why_not)
{
    run->max_bytes[PROBE_VERBS] = bytes_up_to(run->options, USUAL_MAX_BYTES);
    if (!rails_choose(run, why_not))
        return PROBE_UNABLE;
    if (run->nodes.own_seat[SEAT_PROCESS] > 0)
        return PROBE_READY;
    readiness state = try_registering(run, why_not);
    if (state == PROBE_READY && is_one_node(run) && !run->options->is_dry &&
        !ports_meet(run, why_not))
        return PROBE_UNABLE;
    return state;
}

const probe verbs_probe = {verbs_discover, prepare, plan_tasks, run_task, try_pair};
