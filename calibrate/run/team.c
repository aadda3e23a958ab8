#include "run/team.h"

#include "measure/support/allocate.h"
#include "run/machine.h"
#include "run/watchdog.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

team *team_of_one(void)
{
    static team alone = {.size = 1};
    return &alone;
}

void *team_gather(team *self, const void *mine, size_t bytes)
{
    void *all = allocate((size_t)self->size, bytes);
    if (self->size > 1)
        self->operations->gather(self, mine, all, bytes);
    else
        memcpy(all, mine, bytes);
    return all;
}

void team_broadcast(team *self, void *data, size_t bytes, int root)
{
    if (self->size > 1)
        self->operations->broadcast(self, data, bytes, root);
}

void team_reduce(team *self, double *values, size_t count, reduction how)
{
    if (self->size > 1)
        self->operations->reduce(self, values, count, how);
}

double team_max(team *self, double value)
{
    team_reduce(self, &value, 1, REDUCE_MAX);
    return value;
}

void team_barrier(team *self)
{
    team_max(self, 0);
}

bool team_all_ok(team *self, bool ok, model_error *error)
{
    /* The maximum of size - rank over the failed ranks identifies the lowest of them. */
    int first_failed = self->size - (int)team_max(self, ok ? 0 : self->size - self->rank);
    if (first_failed < self->size)
        team_broadcast(self, error, sizeof *error, first_failed);
    return ok && first_failed == self->size;
}

void team_sleeping_barrier(team *self)
{
    if (self->size > 1)
        self->operations->sleeping_barrier(self);
}

team *team_split(team *self, int colour, int key)
{
    if (self->operations)
        return self->operations->split(self, colour, key);
    return colour == NO_COLOUR ? NULL : self;
}

void team_close(team *self)
{
    if (self && self->operations)
        self->operations->close(self);
}

/* ---- Threads, so that one process can drive each GPU from a thread of its own -------------- */

typedef struct shared_state {
    team_job *job;
    void *context;
    bool spins; /* whether barriers spin, or use `sleeping_barrier` */
    pthread_barrier_t sleeping_barrier;
    atomic_int arrived;                 /* the number of threads in the spinning barrier */
    atomic_uint generation;             /* the number of spinning barriers completed */
    const void *buffers[NODE_MAX_GPUS]; /* what each rank brings to the current gather */
} shared_state;

typedef struct thread_team {
    team base;
    shared_state *shared;
    pthread_t thread;
} thread_team;

/* Spins if each thread has a processor of its own. Threads that slept would wake tens of
 * microseconds apart, and skew the timing. */
static void barrier(team *self)
{
    shared_state *shared = ((thread_team *)self)->shared;
    if (!shared->spins) {
        pthread_barrier_wait(&shared->sleeping_barrier);
        return;
    }
    unsigned generation = shared->generation;
    if (++shared->arrived == self->size) {
        shared->arrived = 0;
        shared->generation++;
    }
    while (shared->generation == generation)
        sched_yield();
}

static void gather(team *self, const void *mine, void *all, size_t bytes)
{
    const void **buffers = ((thread_team *)self)->shared->buffers;
    buffers[self->rank] = mine;
    barrier(self);
    for (int rank = 0; rank < self->size; rank++)
        memcpy((char *)all + (size_t)rank * bytes, buffers[rank], bytes);
    barrier(self);
}

static void broadcast(team *self, void *data, size_t bytes, int root)
{
    char *all = team_gather(self, data, bytes);
    memcpy(data, all + (size_t)root * bytes, bytes);
    free(all);
}

static void reduce(team *self, double *values, size_t count, reduction how)
{
    double *all = team_gather(self, values, count * sizeof *values);
    memcpy(values, all, count * sizeof *values);
    for (size_t i = count; i < count * (size_t)self->size; i++) {
        double *result = &values[i % count];
        *result = how == REDUCE_MAX ? fmax(*result, all[i]) : *result + all[i];
    }
    free(all);
}

static void *thread_main(void *member)
{
    thread_team *self = member;
    self->shared->job(&self->base, self->shared->context);
    return NULL;
}

void team_run_threads(int count, team_job *job, void *context)
{
    static const team_operations operations = {gather, broadcast, reduce,
                                               .sleeping_barrier = barrier};
    shared_state shared = {job, context, .spins = count < allowed_processors()};
    pthread_barrier_init(&shared.sleeping_barrier, NULL, (unsigned)count);
    thread_team members[NODE_MAX_GPUS];
    for (int rank = 0; rank < count; rank++)
        members[rank] = (thread_team){{&operations, rank, count}, .shared = &shared};
    for (int rank = 1; rank < count; rank++)
        start_thread(&members[rank].thread, thread_main, &members[rank]);
    job(&members->base, context);
    for (int rank = 1; rank < count; rank++)
        pthread_join(members[rank].thread, NULL);
    pthread_barrier_destroy(&shared.sleeping_barrier);
}
