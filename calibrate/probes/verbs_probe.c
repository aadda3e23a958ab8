/* Times RDMA writes between the first ranks of two nodes or, on one node, between two ports. A rail
 * is the same port on every node. */
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "probes/verbs_connection.h"
#include "run/plan.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static const int64_t DEFAULT_MAX_BYTES = 8 << 20; /* as in perftest */
static const int64_t MIN_STREAMED_BYTES = 4 << 10;
static const int64_t SCREENING_BYTES = 1 << 20;

static const double TEST_WRITE_TIMEOUT_S = 3;
static const double IDLE_BEFORE_PORT_CHECK_S = 0.25;
static const unsigned POLLS_PER_CLOCK_READ = 4096; /* a read at every poll would slow them */

enum {
    TASK_LATENCY,
    TASK_STREAMS /* bandwidth, on `per_node` rails at once */
};

/* ---- Waiting ------------------------------------------------------------------------------ */

/* Checks the ports' state during a long wait, which finds a dead port before RC's retries do. */
static bool check_ports_if_idle(rdma_connections *self, model_error *error)
{
    double now_s = clock_s();
    if (self->idle_polls == POLLS_PER_CLOCK_READ)
        self->idle_since_s = now_s;
    if (now_s - self->idle_since_s < IDLE_BEFORE_PORT_CHECK_S)
        return true;
    self->idle_since_s = now_s;
    FOR_EACH_END (end, self)
        if (!rdma_is_up(end, error))
            return false;
    return true;
}

static bool explain_completion(const rdma_endpoint *end, enum ibv_wc_status status,
                               model_error *error)
{
    return rdma_is_up(end, error) &&
           error_set(error, "a write on %s failed: %s; %s", end->port->name,
                     verbs.ibv_wc_status_str(status),
                     status == IBV_WC_RETRY_EXC_ERR
                         ? "the peer has died or its port is down, so check it with ibstat"
                         : "check dmesg for driver errors, and ACS and the IOMMU");
}

/* Updates `in_flight` and `notifications` of each endpoint. */
static bool poll_all(rdma_connections *self, model_error *error)
{
    self->idle_polls++;
    FOR_EACH_END (end, self) {
        struct ibv_wc done[16];
        int count = ibv_poll_cq(end->completions, COUNT_OF(done), done);
        if (count < 0)
            return explain_completion(end, IBV_WC_GENERAL_ERR, error);
        for (int i = 0; i < count; i++) {
            if (done[i].status != IBV_WC_SUCCESS)
                return explain_completion(end, done[i].status, error);
            if (done[i].opcode & IBV_WC_RECV)
                end->notifications++;
            else
                end->in_flight--;
            self->idle_polls = 1;
        }
    }
    return self->idle_polls % POLLS_PER_CLOCK_READ != 0 || check_ports_if_idle(self, error);
}

static void must_poll(rdma_connections *self)
{
    model_error error;
    if (!poll_all(self, &error))
        run_fail("%s", error.message);
}

static void drain(rdma_connections *self)
{
    FOR_EACH_END (end, self)
        while (end->in_flight > 0)
            must_poll(self);
}

static void wait_for_peer(rdma_connections *self, rdma_endpoint *end)
{
    while (end->notifications == 0)
        must_poll(self);
    end->notifications--;
}

/* ---- Timing ------------------------------------------------------------------------------- */

/* Posts an RDMA write, on each queue pair in turn. With `notifies_peer` it takes the first and
 * carries immediate data, so the peer gets a completion once it has arrived. The two endpoints must
 * take turns to notify. */
static void post_write(rdma_connections *self, rdma_endpoint *end, int64_t bytes,
                       bool notifies_peer)
{
    while (end->in_flight == MAX_IN_FLIGHT)
        must_poll(self);
    struct ibv_sge source = {(uintptr_t)end->sent.values, (uint32_t)bytes, end->region->lkey};
    struct ibv_send_wr request = {
        .sg_list = &source,
        .num_sge = bytes > 0,
        .opcode = notifies_peer ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE,
        .send_flags = bytes > 0 && bytes <= end->inline_bytes ? IBV_SEND_INLINE : 0,
        .wr.rdma = {end->peer.buffer_address, end->peer.rkey}};
    struct ibv_send_wr *bad_request = NULL;
    if (!notifies_peer)
        end->turn = (end->turn + 1) % QUEUE_PAIRS;
    int cause =
        ibv_post_send(end->queue_pairs[notifies_peer ? 0 : end->turn], &request, &bad_request);
    /* The peer's reply will consume a receive. Posted after the send, it adds no latency. */
    if (cause == 0 && notifies_peer)
        cause = rdma_post_receive(end);
    if (cause != 0)
        run_fail("%s refused a write: %s; check dmesg for driver errors", end->port->name,
                 strerror(cause));
    end->in_flight++;
}

/* Side 0 writes, and side 1 replies once that has arrived. Arrival is detected by a completion,
 * since the CPU cannot poll GPU memory. */
static void ping_pong(rdma_connections *self, int64_t bytes)
{
    FOR_EACH_END (end, self) {
        if (end->side == 1)
            wait_for_peer(self, end);
        post_write(self, end, bytes, true);
    }
    FOR_EACH_END (end, self)
        if (end->side == 0)
            wait_for_peer(self, end);
}

static bool sends(const rdma_connections *self, int side)
{
    return side == 0 || self->mode != MODE_STREAM;
}

static void stream(rdma_connections *self, int64_t bytes, int messages)
{
    for (int i = 0; i < messages; i++)
        FOR_EACH_END (end, self)
            if (sends(self, end->side))
                post_write(self, end, bytes, false);
    drain(self);
}

/* An empty ping-pong first synchronises the two sides, more closely than a barrier would. */
static double time_messages(void *context, int64_t bytes, int calls)
{
    rdma_connections *self = context;
    if (self->mode != MODE_SINGLE && self->ends->port->facts.bond > 1)
        calls = roundup(calls, QUEUE_PAIRS); /* so that no member of the bond waits for another */
    ping_pong(self, 0);
    double start_s = clock_s();
    if (self->mode == MODE_SINGLE)
        for (int i = 0; i < calls; i++)
            ping_pong(self, bytes);
    else
        stream(self, bytes, calls);
    double elapsed_s = clock_s() - start_s;
    if (self->mode != MODE_SINGLE)
        ping_pong(self, 0); /* so that the receiver may read what arrived */
    drain(self);
    if (self->mode == MODE_SINGLE)
        return elapsed_s / 2 / calls;
    /* One round trip of the elapsed time is latency, and not part of the stream's rate. */
    return fmax(elapsed_s - self->round_trip_s, elapsed_s / 2) / calls;
}

static bool visit_targets(void *context, int64_t bytes, target_action action)
{
    const rdma_connections *self = context;
    FOR_EACH_END (end, self) {
        int sender = 1 - end->side;
        if (sends(self, sender) && !buffer_visit(buffer_part(&end->received, 0, bytes),
                                                 rdma_pattern(end->rail, sender), action))
            return false;
    }
    return true;
}

/* Checks that a write completes on each queue pair, and keeps the shortest round trip. */
static bool test_connection(rdma_connections *self, rdma_endpoint *end, model_error *error)
{
    for (int i = 0; i < QUEUE_PAIRS; i++) {
        double start_s = clock_s();
        post_write(self, end, SMALLEST_BYTES, false);
        while (end->in_flight > 0) {
            if (!poll_all(self, error))
                return false;
            if (self->idle_polls % POLLS_PER_CLOCK_READ == 0 &&
                clock_s() > start_s + TEST_WRITE_TIMEOUT_S)
                return error_set(error,
                                 "%s gets no answer from its peer; check that a network "
                                 "joins them and, on RoCE, their addresses, routes and MTUs",
                                 end->port->name);
        }
        self->round_trip_s = fmin(self->round_trip_s, clock_s() - start_s);
    }
    return true;
}

static bool connect_and_test(rdma_connections *self, const session *run, model_error *error)
{
    if (!rdma_connect(self, run, error))
        return false;
    self->round_trip_s = INFINITY;
    bool ok = true;
    FOR_EACH_END (end, self)
        ok = ok && test_connection(self, end, error);
    return team_all_ok(self->group, ok, error);
}

/* ---- The probe ---------------------------------------------------------------------------- */

/* Returns each rail's rate at the largest size. */
static double sweep_mode(session *run, const task_spec *task, rdma_connections *connections,
                         measurement_mode mode, const char *name)
{
    connections->mode = mode;
    bool is_on_gpus = team_max(run->world, connections->group && connections->is_on_gpus) > 0;
    model_query query = {sizeof query, MODEL_P2P, MAX(task->nodes, 2), .nodes = task->nodes};
    query.destination = task->nodes == 1; /* on one node, 1 marks it as no loopback */
    query.max_channels = mode == MODE_SINGLE ? 0 : QUEUE_PAIRS;
    query.siblings = task->per_node > 1 ? task->per_node : 0;
    measurement row = {.query = query, .layer = LAYER_VERBS, .mode = mode};
    row.memory = is_on_gpus ? MEMORY_DEVICE : MEMORY_HOST;
    benchmark bench = {connections, time_messages, .visit_targets = visit_targets};
    return sweep_sizes(run, run->world, connections->group,
                       &(curve){task, name, row, .bench = bench});
}

static void sweep_streams(session *run, const task_spec *task, rdma_connections *connections)
{
    static double alone_bytes_per_s; /* from the last task that had one rail */
    double bytes_per_s = sweep_mode(run, task, connections, MODE_STREAM, "a stream one way");
    sweep_mode(run, task, connections, MODE_DUPLEX, "a stream both ways");
    if (task->per_node == 1)
        alone_bytes_per_s = bytes_per_s;
    else if (bytes_per_s <= SLOW_RATE_RATIO * alone_bytes_per_s)
        record_warning(
            "with %d rails at once, each carries %s, against %s alone; look for NICs that "
            "share a PCIe link, and for an oversubscribed switch",
            task->per_node, rate_text(bytes_per_s).text, rate_text(alone_bytes_per_s).text);
}

static void run_task(session *run, const task_spec *task)
{
    int node = run->own_node;
    bool is_end = is_among_first(run, ALL_RANKS, 1) && (node == 0 || node == task->nodes - 1);
    team *group = team_split(run->world, is_end ? 0 : NO_COLOUR, node);
    rdma_connections connections = {group, 0, task->per_node, task->max_bytes, .is_on_gpus = true};
    model_error error;
    bool ok = !group || connect_and_test(&connections, run, &error);
    team_sleeping_barrier(run->world);
    /* Connecting can still fail here: only neighbouring nodes were tested before. */
    if (!team_all_ok(run->world, ok, &error))
        record_warning("%s is not timed: %s", task->label, error.message);
    else if (task->kind == TASK_LATENCY)
        sweep_mode(run, task, &connections, MODE_SINGLE, "one message");
    else
        sweep_streams(run, task, &connections);
    rdma_close(&connections);
    team_close(group);
}

/* It uses host memory, so that a slow GPU cannot lower the rail's rate. */
static double screen(session *run, team *pair, int rail, double time_limit_s)
{
    int64_t bytes = bytes_up_to(run, SCREENING_BYTES);
    rdma_connections connections = {pair, rail, 1, bytes, .mode = MODE_DUPLEX};
    benchmark bench = {&connections, time_messages, .visit_targets = visit_targets};
    model_error ignored;
    double bytes_per_s = 0;
    if (connect_and_test(&connections, run, &ignored))
        bytes_per_s = (double)bytes / benchmark_time(pair, &bench, bytes, time_limit_s).time_s;
    rdma_close(&connections);
    return bytes_per_s;
}

static void plan_pair(session *run, int nodes)
{
    const found_port *port = run->rails[0];
    const char *from = nodes == 1 ? port->name : run->nodes->name;
    const char *to = nodes == 1 ? run->rails[1]->name : run->nodes[nodes - 1].name;
    bool has_rate = port && port->facts.rate_bits_per_s > 0;
    speed_estimate guess = {0.2, 5e-6, has_rate ? port->facts.rate_bits_per_s / 8 : 1e10};
    task_spec task = {PROBE_VERBS, .curves = 1, .kind = TASK_LATENCY, .nodes = nodes,
                      .per_node = 1};
    plan_add(run, task, guess, "latency from %s to %s", from, to);
    task.curves = 2;
    task.kind = TASK_STREAMS;
    task.min_bytes = MIN_STREAMED_BYTES;
    plan_add(run, task, guess, "bandwidth from %s to %s", from, to);
    task.per_node = run->rail_count;
    /* All rails at once. On one node with two ports, that would repeat the duplex timing above. */
    if (nodes <= 2 && task.per_node > (nodes == 1 ? 2 : 1))
        plan_add(run, task, guess, "%d rails at once", task.per_node);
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

static readiness prepare(session *run, model_error *why_not)
{
    run->max_bytes[PROBE_VERBS] = bytes_up_to(run, DEFAULT_MAX_BYTES);
    if (!rails_choose(run, why_not))
        return PROBE_UNABLE;
    readiness state =
        is_among_first(run, ALL_RANKS, 1) ? rdma_try_registering(run, why_not) : PROBE_READY;
    if (state != PROBE_READY || run->node_count > 1 || !run->is_root || run->options.is_dry_run)
        return state;
    /* On one node, no search for slow nodes shows whether the ports reach each other. */
    rdma_connections trial = {team_of_one(), 0, 1, .bytes = SMALLEST_BYTES};
    bool ok = connect_and_test(&trial, run, why_not);
    rdma_close(&trial);
    return ok ? PROBE_READY : PROBE_UNABLE;
}

const probe verbs_probe = {verbs_discover, prepare, plan_tasks, run_task, screen};
