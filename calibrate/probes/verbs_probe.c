/* Times RDMA writes between the first ranks of two nodes or, on one node, between two ports. A rail
 * is the same port on every node. */
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "probes/verbs_traffic.h"
#include "run/plan.h"

#include <stdlib.h>
#include <sys/param.h>

static const int64_t DEFAULT_MAX_BYTES = 8 << 20; /* as in perftest */
static const int64_t MIN_STREAMED_BYTES = 4 << 10;
static const int64_t SCREENING_BYTES = 1 << 20;

enum {
    TASK_LATENCY,
    TASK_STREAMS /* bandwidth, on `per_node` rails at once */
};

/* Returns each rail's rate at the largest size. */
static double sweep_traffic(session *run, const task *job, rdma_traffic *traffic,
                            measurement_mode mode, const char *name)
{
    traffic->mode = mode;
    bool is_on_gpus = team_max(run->world, traffic->group && traffic->is_on_gpus) > 0;
    model_query query = {sizeof query, MODEL_P2P, MAX(job->nodes, 2), .nodes = job->nodes};
    query.destination = job->nodes == 1; /* on one node, 1 marks it as no loopback */
    query.max_channels = mode == MODE_SINGLE ? 0 : QUEUE_PAIRS;
    query.siblings = job->per_node > 1 ? job->per_node : 0;
    measurement row = {.query = query, .layer = LAYER_VERBS, .mode = mode};
    row.memory = is_on_gpus ? MEMORY_DEVICE : MEMORY_HOST;
    return sweep_sizes(run, run->world, traffic->group,
                       &(curve){job, name, row, .bench = rdma_traffic_benchmark(traffic)});
}

static void sweep_streams(session *run, const task *job, rdma_traffic *traffic)
{
    static double alone_bytes_per_s; /* from the last task that had one rail */
    double bytes_per_s = sweep_traffic(run, job, traffic, MODE_STREAM, "a stream one way");
    sweep_traffic(run, job, traffic, MODE_DUPLEX, "a stream both ways");
    if (job->per_node == 1)
        alone_bytes_per_s = bytes_per_s;
    else if (bytes_per_s <= SLOW_RATE_RATIO * alone_bytes_per_s)
        record_warning("with %d at once, a rail carries %s, against %s alone; look for NICs that "
                       "share a PCIe link, and for an oversubscribed switch",
                       job->per_node, rate_text(bytes_per_s).text,
                       rate_text(alone_bytes_per_s).text);
}

static void run_task(session *run, const task *job)
{
    int position = own_position(run);
    bool is_end =
        is_among_first(run, ALL_RANKS, 1) && (position == 0 || position == job->nodes - 1);
    team *group = team_split(run->world, is_end ? 0 : NO_COLOUR, position);
    rdma_traffic traffic = {group, 0, job->per_node, job->max_bytes, .is_on_gpus = true};
    model_error error;
    bool ok = !group || rdma_traffic_open(&traffic, run, &error);
    team_sleeping_barrier(run->world);
    /* Connecting can still fail here: only neighbouring nodes were tested before. */
    if (!team_all_ok(run->world, ok, &error))
        record_warning("%s is not timed: %s", job->label, error.message);
    else if (job->kind == TASK_LATENCY)
        sweep_traffic(run, job, &traffic, MODE_SINGLE, "one message");
    else
        sweep_streams(run, job, &traffic);
    rdma_traffic_close(&traffic);
    team_close(group);
}

/* It uses host memory, so that a slow GPU cannot lower the rail's rate. */
static double screen(session *run, team *pair, int rail, double time_limit_s)
{
    int64_t bytes = bytes_up_to(run, SCREENING_BYTES);
    rdma_traffic traffic = {pair, rail, 1, bytes, .mode = MODE_DUPLEX};
    benchmark bench = rdma_traffic_benchmark(&traffic);
    model_error ignored;
    double bytes_per_s = 0;
    if (rdma_traffic_open(&traffic, run, &ignored))
        bytes_per_s = (double)bytes / benchmark_time(pair, &bench, bytes, time_limit_s).time_s;
    rdma_traffic_close(&traffic);
    return bytes_per_s;
}

static void plan_pair(session *run, int nodes)
{
    const found_port *port = run->rails[0];
    const char *from = nodes == 1 ? port->name : node_at(run, 0)->name;
    const char *to = nodes == 1 ? run->rails[1]->name : node_at(run, nodes - 1)->name;
    bool has_rate = port && port->facts.rate_bits_per_s > 0;
    speed_estimate guess = {0.2, 5e-6, has_rate ? port->facts.rate_bits_per_s / 8 : 1e10};
    task job = {PROBE_VERBS, .curves = 1, .kind = TASK_LATENCY, .nodes = nodes, .per_node = 1};
    plan_add(run, job, guess, "latency from %s to %s", from, to);
    job.curves = 2;
    job.kind = TASK_STREAMS;
    job.min_bytes = MIN_STREAMED_BYTES;
    plan_add(run, job, guess, "bandwidth from %s to %s", from, to);
    job.per_node = run->rail_count;
    /* All rails at once. On one node with two ports, that would repeat the duplex timing above. */
    if (nodes <= 2 && job.per_node > (nodes == 1 ? 2 : 1))
        plan_add(run, job, guess, "%d rails at once", job.per_node);
}

/* Pairs node 0 with nodes 1, 3, 7, ..., which are likely to be more and more switches away. */
static void plan_tasks(session *run)
{
    int max_nodes = run->rail_count > 0 ? nodes_in_use(run) : 0;
    if (run->node_count == 1)
        plan_pair(run, 1);
    for (int nodes = 2; nodes <= max_nodes; nodes = next_count(nodes, max_nodes))
        plan_pair(run, nodes);
}

/* Opens as many endpoints at once as any task will, so that a low memlock limit shows early. */
static readiness try_registering(const session *run, model_error *why_not)
{
    int count = run->node_count == 1 && run->rail_count > 2 ? 2 * run->rail_count : run->rail_count;
    rdma_endpoint *ends = allocate((size_t)count, sizeof *ends);
    readiness state = PROBE_READY;
    for (int i = 0; state == PROBE_READY && i < count; i++) {
        const found_port *port = run->rails[i % run->rail_count];
        if (port && !port->facts.is_down)
            state = rdma_endpoint_open(&ends[i], &run->here, port, ON_HOST,
                                       run->max_bytes[PROBE_VERBS], why_not);
    }
    for (int i = 0; i < count; i++)
        rdma_endpoint_close(&ends[i]);
    free(ends);
    return state;
}

static readiness prepare(session *run, model_error *why_not)
{
    run->max_bytes[PROBE_VERBS] = bytes_up_to(run, DEFAULT_MAX_BYTES);
    if (!rails_choose(run, why_not))
        return PROBE_UNABLE;
    readiness state =
        is_among_first(run, ALL_RANKS, 1) ? try_registering(run, why_not) : PROBE_READY;
    if (state != PROBE_READY || run->node_count > 1 || !run->is_root || run->options.is_dry_run)
        return state;
    /* On one node, no search for slow nodes shows whether the ports reach each other. */
    rdma_traffic trial = {team_of_one(), 0, 1, .bytes = SMALLEST_BYTES};
    bool ok = rdma_traffic_open(&trial, run, why_not);
    rdma_traffic_close(&trial);
    return ok ? PROBE_READY : PROBE_UNABLE;
}

const probe verbs_probe = {verbs_discover, prepare, plan_tasks, run_task, screen};
