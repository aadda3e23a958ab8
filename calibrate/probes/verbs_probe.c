/* Times RDMA writes between the first ranks of two nodes or, on one node, between two ports. A rail
 * is the same port on every node. */
#include "probes/verbs_rails.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/sweep.h"

#include <stdlib.h>

static const int64_t DEFAULT_MAX_BYTES = 8 << 20; /* as in perftest */
static const int64_t MIN_STREAMED_BYTES = 4 << 10;
static const int64_t SCREENING_BYTES = 1 << 20;

enum {
    TASK_LATENCY,
    TASK_STREAMS /* bandwidth, on `per_node` rails at once */
};

static bool is_one_node(const session *run)
{
    return run->nodes.node_count == 1;
}

/* On one node, each port sends to the next. */
static rdma_route route_of_rail(const session *run, int rail)
{
    int peer_rail = is_one_node(run) ? (rail + 1) % run->rail_count : rail;
    return (rdma_route){{rail_port(run, rail), rail_port(run, peer_rail)}, {NO_GPU, NO_GPU}};
}

static int rails_in_use(const session *run)
{
    int count = 0;
    for (int rail = 0; rail < run->rail_count; rail++)
        count += !run->is_rail_left_out[rail];
    return count;
}

/* Splits off the first rank of node 0 and of node `nodes` - 1. Other ranks get NULL. */
static team *first_and_last_node(const session *run, int nodes)
{
    int position = cluster_own_position(&run->nodes);
    bool is_member =
        run->nodes.local_rank[ALL_RANKS] == 0 && (position == 0 || position == nodes - 1);
    return team_split(run->world, is_member ? 0 : NO_COLOUR, position);
}

static bool open_rails(const session *run, team *group, int count, rdma_traffic *traffic,
                       model_error *error)
{
    rdma_route *routes = allocate((size_t)count, sizeof *routes);
    for (int i = 0, rail = -1; i < count; i++) {
        rail = next_rail_in_use(run, rail + 1);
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
                            measurement_mode mode, const char *name)
{
    traffic->mode = mode;
    sweep_request request = {job, name, MEASUREMENT_INIT, .bench = rdma_traffic_benchmark(traffic)};
    measurement *row = &request.row;
    row->layer = LAYER_VERBS;
    row->mode = mode;
    row->memory = team_max(run->world, traffic->is_on_gpus) > 0 ? MEMORY_DEVICE : MEMORY_HOST;
    row->query.op = MODEL_P2P;
    row->query.nodes = job->nodes;
    row->query.ranks = job->nodes > 2 ? job->nodes : 2;
    row->query.destination = job->nodes == 1; /* on one node, 1 marks it as no loopback */
    row->query.max_channels = mode == MODE_SINGLE ? 0 : QUEUE_PAIRS;
    row->query.siblings = job->per_node > 1 ? job->per_node : 0;
    return sweep_sizes(run, run->world, traffic->group, &request);
}

static void sweep_streams(session *run, const task *job, rdma_traffic *traffic)
{
    double rate_bytes_per_s = sweep_traffic(run, job, traffic, MODE_STREAM, "a stream one way");
    sweep_traffic(run, job, traffic, MODE_DUPLEX, "a stream both ways");
    if (job->per_node == 1)
        run->rail_bytes_per_s = rate_bytes_per_s;
    else if (rate_bytes_per_s <= SLOW_RATE_RATIO * run->rail_bytes_per_s)
        record_warning(run->results,
                       "with %d at once, a rail carries %s, against %s alone; look for NICs that "
                       "share a PCIe link, and for an oversubscribed switch",
                       job->per_node, rate_text(rate_bytes_per_s).text,
                       rate_text(run->rail_bytes_per_s).text);
}

static void run_task(session *run, const task *job)
{
    team *group = first_and_last_node(run, job->nodes);
    rdma_traffic traffic = {0};
    model_error error;
    bool ok = !group || open_rails(run, group, job->per_node, &traffic, &error);
    team_sleeping_barrier(run->world);
    /* Connecting can still fail here: only neighbouring nodes were tested before. */
    if (!team_all_ok(run->world, ok, &error)) {
        record_warning(run->results, "%s is not timed: %s", job->label, error.message);
    } else if (job->kind == TASK_LATENCY) {
        sweep_traffic(run, job, &traffic, MODE_SINGLE, "one message");
    } else {
        sweep_streams(run, job, &traffic);
    }
    rdma_traffic_close(&traffic);
    team_close(group);
}

/* The rail's rate, or 0 on failure. It uses host memory, so that a slow GPU cannot lower it. */
static double rail_bytes_per_s(const session *run, team *group, int rail, double time_limit_s)
{
    int64_t bytes = bytes_up_to(run->options, SCREENING_BYTES);
    rdma_route route = route_of_rail(run, rail);
    rdma_traffic traffic;
    model_error ignored;
    double rate_bytes_per_s = 0;
    if (rdma_traffic_open(&traffic, group, &run->here, &route, 1, bytes, &ignored)) {
        traffic.mode = MODE_DUPLEX;
        benchmark bench = rdma_traffic_benchmark(&traffic);
        rate_bytes_per_s =
            (double)bytes / benchmark_time(group, &bench, bytes, time_limit_s).time_s;
    }
    rdma_traffic_close(&traffic);
    return rate_bytes_per_s;
}

static void screen_pair(session *run, team *pair, double time_limit_s, rail_rate *results_by_rail)
{
    team *group = cluster_node_leaders(&run->nodes, pair);
    for (int rail = 0; group && rail < run->rail_count; rail++) {
        const found_port *port = rail_port(run, rail);
        if (port)
            snprintf(results_by_rail[rail].name, RAIL_NAME_BYTES, "%s", name_of_port(port).text);
        else
            snprintf(results_by_rail[rail].name, RAIL_NAME_BYTES, "rail %d", rail);
        results_by_rail[rail].rate_bytes_per_s = rail_bytes_per_s(run, group, rail, time_limit_s);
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
    speed_estimate guess = {0.2, 5e-6, has_rate ? port->facts.rate_bits_per_s / 8 : 1e10};
    task job = {PROBE_VERBS, .curves = 1, .kind = TASK_LATENCY, .nodes = nodes, .per_node = 1};
    plan_add(tasks, run, job, guess, "latency from %s", ends);
    job.curves = 2;
    job.kind = TASK_STREAMS;
    job.min_bytes = MIN_STREAMED_BYTES;
    plan_add(tasks, run, job, guess, "bandwidth from %s", ends);
    job.per_node = rails_in_use(run);
    /* All rails at once. On one node with two ports, that would repeat the duplex timing above. */
    if (nodes <= 2 && job.per_node > (nodes == 1 ? 2 : 1))
        plan_add(tasks, run, job, guess, "%d rails at once", job.per_node);
}

/* Pairs node 0 with nodes 1, 3, 7, ..., which are likely to be more and more switches away. */
static void plan_tasks(const session *run, plan *tasks)
{
    int rail = next_rail_in_use(run, 0);
    int max_nodes = cluster_size(&run->nodes);
    if (rail == run->rail_count)
        return;
    if (is_one_node(run))
        plan_pair(run, tasks, 1, rail_port(run, rail));
    for (int nodes = 2; nodes <= max_nodes; nodes = next_count(nodes, max_nodes))
        plan_pair(run, tasks, nodes, rail_port(run, rail));
}

/* Opens as many endpoints at once as any task will, so that a low memlock limit shows early. */
static readiness try_registering(const session *run, model_error *why_not)
{
    int count = is_one_node(run) && run->rail_count > 2 ? 2 * run->rail_count : run->rail_count;
    rdma_endpoint *ends = allocate((size_t)count, sizeof *ends);
    readiness state = PROBE_READY;
    for (int i = 0; state == PROBE_READY && i < count; i++) {
        const found_port *port = rail_port(run, i % run->rail_count);
        if (port && !port->facts.is_down)
            state = rdma_endpoint_open(&ends[i], &run->here, port, NO_GPU,
                                       run->max_bytes[PROBE_VERBS], why_not);
    }
    for (int i = 0; i < count; i++)
        rdma_endpoint_close(&ends[i]);
    free(ends);
    return state;
}

static bool first_ports_connect(const session *run, model_error *why_not)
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
    run->max_bytes[PROBE_VERBS] = bytes_up_to(run->options, DEFAULT_MAX_BYTES);
    if (!rails_choose(run, why_not))
        return PROBE_UNABLE;
    if (run->nodes.local_rank[ALL_RANKS] > 0 || cluster_own_position(&run->nodes) < 0)
        return PROBE_READY;
    readiness state = try_registering(run, why_not);
    if (state == PROBE_READY && is_one_node(run) && !run->options->is_dry_run &&
        !first_ports_connect(run, why_not))
        return PROBE_UNABLE;
    return state;
}

const probe verbs_probe = {verbs_discover, prepare, plan_tasks, run_task, screen_pair};
