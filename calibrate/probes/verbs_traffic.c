#include "probes/verbs_traffic.h"

#include "measure/support/allocate.h"
#include "run/watchdog.h"

#include <math.h>
#include <stdlib.h>

enum {
    GREETINGS = 5,
    POLLS_BETWEEN_LOOKS = 4096 /* at the clock, which would otherwise slow the polling */
};

static const double GREETING_PATIENCE_S = 3;
static const double QUIET_BEFORE_PORT_CHECK_S = 0.25;

static int side_of(const rdma_traffic *self, const rdma_end *end)
{
    return self->first_side + (int)(end - self->ends) % self->side_count;
}

/* Each connection and side has bytes of its own. */
static pattern pattern_from(const rdma_traffic *self, const rdma_end *end, int side)
{
    return pattern_of_rank((int)(end - self->ends) / self->side_count * 2 + side, 0);
}

#define FOR_EACH_END(end, self)                                                                    \
    for (rdma_end * (end) = (self)->ends; (end) < (self)->ends + (self)->end_count; (end)++)

/* ---- Waiting ------------------------------------------------------------------------------ */

/* A port that goes down is seen long before the retries run out. */
static bool look_around(rdma_traffic *self, model_error *error)
{
    double now_s = clock_s();
    if (self->idle_polls == POLLS_BETWEEN_LOOKS)
        self->idle_since_s = now_s;
    if (now_s - self->idle_since_s < QUIET_BEFORE_PORT_CHECK_S)
        return true;
    self->idle_since_s = now_s;
    FOR_EACH_END (end, self)
        if (!rdma_end_is_up(end, error))
            return false;
    return true;
}

static bool poll_all(rdma_traffic *self, model_error *error)
{
    self->idle_polls++;
    FOR_EACH_END (end, self) {
        int count = rdma_end_poll(end, error);
        if (count < 0)
            return false;
        if (count > 0)
            self->idle_polls = 1;
    }
    return self->idle_polls % POLLS_BETWEEN_LOOKS != 0 || look_around(self, error);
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

static void take_signal(rdma_traffic *self, rdma_end *end)
{
    while (end->signals == 0)
        must_poll(self);
    end->signals--;
}

/* ---- Timing ------------------------------------------------------------------------------- */

static void signal_peer(rdma_traffic *self, rdma_end *end, int64_t bytes)
{
    while (end->in_flight == MOST_IN_FLIGHT)
        must_poll(self);
    rdma_end_write(end, bytes, true);
}

/* A message from side 0, and one back when it has arrived. Its completion tells of the arrival,
 * since the processor cannot watch GPU memory. */
static void ping_pong(rdma_traffic *self, int64_t bytes)
{
    FOR_EACH_END (end, self) {
        if (side_of(self, end) == 1)
            take_signal(self, end);
        signal_peer(self, end, bytes);
    }
    FOR_EACH_END (end, self)
        if (side_of(self, end) == 0)
            take_signal(self, end);
}

static bool sends(const rdma_traffic *self, int side)
{
    return side == 0 || self->mode != MODE_STREAM;
}

static void stream(rdma_traffic *self, int64_t bytes, int messages)
{
    for (int i = 0; i < messages; i++) {
        FOR_EACH_END (end, self) {
            while (end->in_flight == MOST_IN_FLIGHT)
                must_poll(self);
            if (sends(self, side_of(self, end)))
                rdma_end_write(end, bytes, false);
        }
    }
    drain(self);
}

/* An empty exchange first lines the two sides up, more closely than a barrier does. */
static double time_messages(void *context, int64_t bytes, int calls)
{
    rdma_traffic *self = context;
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
    /* A stream pays for the way there and for the last acknowledgement only once. */
    return fmax(elapsed_s - self->round_trip_s, elapsed_s / 2) / calls;
}

static void clear_target(void *context, int64_t bytes)
{
    const rdma_traffic *self = context;
    FOR_EACH_END (end, self)
        buffer_clear(buffer_part(&end->received, 0, bytes));
}

static bool has_arrived(void *context, int64_t bytes)
{
    const rdma_traffic *self = context;
    FOR_EACH_END (end, self) {
        int sender = 1 - side_of(self, end);
        if (sends(self, sender) &&
            !buffer_holds(buffer_part(&end->received, 0, bytes), pattern_from(self, end, sender)))
            return false;
    }
    return true;
}

experiment rdma_traffic_experiment(rdma_traffic *self)
{
    return (experiment){self, time_messages, clear_target, .has_arrived = has_arrived};
}

/* ---- Connecting --------------------------------------------------------------------------- */

static bool open_ends(rdma_traffic *self, const machine *here, const rdma_route *routes,
                      int64_t bytes, model_error *error)
{
    FOR_EACH_END (end, self)
        rdma_end_close(end);
    bool ok = true;
    for (int i = 0; ok && i < self->end_count; i++) {
        rdma_end *end = &self->ends[i];
        int side = side_of(self, end);
        const found_port *port = routes[i / self->side_count].ports[side];
        int gpu = self->is_on_gpus ? routes[i / self->side_count].gpus[side] : NO_GPU;
        if (!port || (self->is_on_gpus && gpu == NO_GPU))
            return error_set(error, "a node lacks a port that the others have");
        run_beside(&port->place);
        ok = rdma_end_open(end, here, port, gpu, bytes, error) == PROBE_READY;
        if (ok)
            buffer_fill(end->sent, pattern_from(self, end, side));
    }
    return ok;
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
        self->ends[i].peer =
            self->side_count == 2 ? all[i ^ 1] : all[self->first_side ? i : count + i];
        ok = rdma_end_connect(&self->ends[i], error);
    }
    free(mine);
    free(all);
    return ok;
}

static bool greet(rdma_traffic *self, rdma_end *end, model_error *error)
{
    for (int i = 0; i < GREETINGS; i++) {
        double start_s = clock_s();
        rdma_end_write(end, SMALLEST_BYTES, false);
        while (end->in_flight > 0) {
            if (!poll_all(self, error))
                return false;
            if (self->idle_polls % POLLS_BETWEEN_LOOKS == 0 &&
                clock_s() > start_s + GREETING_PATIENCE_S)
                return error_set(error,
                                 "%s gets no answer from its peer; check that a network "
                                 "joins them and, on RoCE, their addresses, routes and MTUs",
                                 name_of_port(end->port).text);
        }
        self->round_trip_s = fmin(self->round_trip_s, clock_s() - start_s);
    }
    return true;
}

static bool greet_all(rdma_traffic *self, model_error *error)
{
    FOR_EACH_END (end, self)
        if (!greet(self, end, error))
            return false;
    return true;
}

bool rdma_traffic_open(rdma_traffic *self, team *group, const machine *here,
                       const rdma_route *routes, int count, int64_t bytes, model_error *error)
{
    int side_count = group->size == 1 ? 2 : 1;
    *self = (rdma_traffic){group,
                           allocate((size_t)count * (size_t)side_count, sizeof(rdma_end)),
                           count * side_count,
                           group->rank,
                           side_count,
                           .is_on_gpus = true,
                           .round_trip_s = INFINITY};
    if (!team_agrees(group, open_ends(self, here, routes, bytes, error), error)) {
        self->is_on_gpus = false;
        if (!team_agrees(group, open_ends(self, here, routes, bytes, error), error))
            return false;
    }
    run_beside(&self->ends->port->place);
    return team_agrees(group, connect_ends(self, error), error) &&
           team_agrees(group, greet_all(self, error), error);
}

void rdma_traffic_close(rdma_traffic *self)
{
    if (!self->group)
        return;
    team_barrier(self->group); /* the peer may still be owed an acknowledgement */
    FOR_EACH_END (end, self)
        rdma_end_close(end);
    free(self->ends);
    run_beside(NULL);
}
