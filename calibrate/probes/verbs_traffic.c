#include "probes/verbs_traffic.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    POLLS_PER_CLOCK_READ = 4096 /* reading the clock at every poll would slow the polling */
};

static const double TEST_WRITE_TIMEOUT_S = 3;
static const double IDLE_BEFORE_PORT_CHECK_S = 0.25;

static int side_of(const rdma_traffic *self, const rdma_endpoint *end)
{
    return self->group->rank + (int)(end - self->ends) % self->side_count;
}

/* The test pattern that `side` sends on this endpoint's connection. No two senders share one. */
static pattern pattern_from(const rdma_traffic *self, const rdma_endpoint *end, int side)
{
    return pattern_of_rank((int)(end - self->ends) / self->side_count * 2 + side, 0);
}

#define FOR_EACH_END(end, self)                                                                    \
    for (rdma_endpoint * (end) = (self)->ends; (end) < (self)->ends + (self)->end_count; (end)++)

/* ---- Waiting ------------------------------------------------------------------------------ */

/* Checks the ports' state during a long wait, which finds a dead port before RC's retries do. */
static bool check_ports_if_idle(rdma_traffic *self, model_error *error)
{
    double now_s = clock_s();
    if (self->idle_polls == POLLS_PER_CLOCK_READ)
        self->idle_since_s = now_s;
    if (now_s - self->idle_since_s < IDLE_BEFORE_PORT_CHECK_S)
        return true;
    self->idle_since_s = now_s;
    FOR_EACH_END (end, self)
        if (!rdma_endpoint_is_up(end, error))
            return false;
    return true;
}

static bool poll_all(rdma_traffic *self, model_error *error)
{
    self->idle_polls++;
    FOR_EACH_END (end, self) {
        int count = rdma_endpoint_poll(end, error);
        if (count < 0)
            return false;
        if (count > 0)
            self->idle_polls = 1;
    }
    return self->idle_polls % POLLS_PER_CLOCK_READ != 0 || check_ports_if_idle(self, error);
}

static void must_poll(rdma_traffic *self)
{
    model_error error;
    if (!poll_all(self, &error))
        run_fail("%s", error.message);
}

static void drain(rdma_traffic *self)
{
    FOR_EACH_END (end, self)
        while (end->in_flight > 0)
            must_poll(self);
}

static void wait_for_peer(rdma_traffic *self, rdma_endpoint *end)
{
    while (end->notifications == 0)
        must_poll(self);
    end->notifications--;
}

/* ---- Timing ------------------------------------------------------------------------------- */

static void post_write(rdma_traffic *self, rdma_endpoint *end, int64_t bytes, bool notifies_peer)
{
    while (end->in_flight == MAX_IN_FLIGHT)
        must_poll(self);
    rdma_endpoint_write(end, bytes, notifies_peer);
}

/* Side 0 writes, and side 1 replies once that has arrived. Arrival is detected by a completion,
 * since the CPU cannot poll GPU memory. */
static void ping_pong(rdma_traffic *self, int64_t bytes)
{
    FOR_EACH_END (end, self) {
        if (side_of(self, end) == 1)
            wait_for_peer(self, end);
        post_write(self, end, bytes, true);
    }
    FOR_EACH_END (end, self)
        if (side_of(self, end) == 0)
            wait_for_peer(self, end);
}

static bool sends(const rdma_traffic *self, int side)
{
    return side == 0 || self->mode != MODE_STREAM;
}

static void stream(rdma_traffic *self, int64_t bytes, int messages)
{
    for (int i = 0; i < messages; i++)
        FOR_EACH_END (end, self)
            if (sends(self, side_of(self, end)))
                post_write(self, end, bytes, false);
    drain(self);
}

/* An empty ping-pong first synchronises the two sides, more closely than a barrier would. */
static double time_messages(void *context, int64_t bytes, int calls)
{
    rdma_traffic *self = context;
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
    const rdma_traffic *self = context;
    FOR_EACH_END (end, self) {
        int sender = 1 - side_of(self, end);
        if (sends(self, sender) && !buffer_visit(buffer_part(&end->received, 0, bytes),
                                                 pattern_from(self, end, sender), action))
            return false;
    }
    return true;
}

benchmark rdma_traffic_benchmark(rdma_traffic *self)
{
    return (benchmark){self, time_messages, .visit_targets = visit_targets};
}

/* ---- Connecting --------------------------------------------------------------------------- */

static bool open_ends(rdma_traffic *self, const session *run, model_error *error)
{
    FOR_EACH_END (end, self)
        rdma_endpoint_close(end);
    int gpu_uses[2][NODE_MAX_GPUS] = {{0}}; /* by side */
    FOR_EACH_END (end, self) {
        int side = side_of(self, end);
        int rail = self->first_rail + (int)(end - self->ends) / self->side_count;
        const found_port *port =
            run->rails[run->node_count == 1 ? (rail + side) % run->rail_count : rail];
        if (!port)
            return error_set(error, "a node lacks a port that the others have");
        int place = self->is_on_gpus ? nearest_gpu(run, port, gpu_uses[side]) : ON_HOST;
        if (self->is_on_gpus && place == ON_HOST)
            return error_set(error, "%s has no GPU near it", port->name);
        bind_thread_near(&port->location);
        if (rdma_endpoint_open(end, &run->here, port, place, self->bytes, error) != PROBE_READY)
            return false;
        buffer_fill(end->sent, pattern_from(self, end, side));
    }
    return true;
}

static bool connect_ends(rdma_traffic *self, model_error *error)
{
    size_t count = (size_t)self->end_count;
    rdma_address *mine = allocate(count, sizeof *mine);
    for (size_t i = 0; i < count; i++)
        mine[i] = self->ends[i].own;
    rdma_address *all = team_gather(self->group, mine, count * sizeof *mine);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        /* The peer is this rank's neighbouring endpoint, or the other rank's at the same index. */
        self->ends[i].peer =
            self->side_count == 2 ? all[i ^ 1] : all[self->group->rank ? i : count + i];
        ok = rdma_endpoint_connect(&self->ends[i], error);
    }
    free(mine);
    free(all);
    return ok;
}

/* Checks that a write completes on each queue pair, and keeps the shortest round trip. */
static bool test_connection(rdma_traffic *self, rdma_endpoint *end, model_error *error)
{
    for (int i = 0; i < QUEUE_PAIRS; i++) {
        double start_s = clock_s();
        rdma_endpoint_write(end, SMALLEST_BYTES, false);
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

bool rdma_traffic_open(rdma_traffic *self, const session *run, model_error *error)
{
    team *group = self->group;
    self->side_count = group->size == 1 ? 2 : 1;
    self->end_count = self->rail_count * self->side_count;
    self->ends = allocate((size_t)self->end_count, sizeof *self->ends);
    self->round_trip_s = INFINITY;
    self->is_on_gpus = self->is_on_gpus && team_all_ok(group, open_ends(self, run, error), error);
    if (!self->is_on_gpus && !team_all_ok(group, open_ends(self, run, error), error))
        return false;
    bind_thread_near(&self->ends->port->location);
    if (!team_all_ok(group, connect_ends(self, error), error))
        return false;
    bool ok = true;
    FOR_EACH_END (end, self)
        ok = ok && test_connection(self, end, error);
    return team_all_ok(group, ok, error);
}

void rdma_traffic_close(rdma_traffic *self)
{
    if (!self->group)
        return;
    team_barrier(self->group); /* the peer may still be owed an acknowledgement */
    FOR_EACH_END (end, self)
        rdma_endpoint_close(end);
    free(self->ends);
    bind_thread_near(NULL);
}
