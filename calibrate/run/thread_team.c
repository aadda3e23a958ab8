/* A team of threads, so that one process can drive each GPU from a thread of its own. */
#include "run/team.h"

#include "measure/support/allocate.h"
#include "run/pci_location.h"
#include "run/watchdog.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct shared_state {
    bool spins; /* whether barriers spin, or use `sleeping_barrier` */
    pthread_barrier_t sleeping_barrier;
    atomic_int arrived;     /* the number of threads waiting in the spinning barrier */
    atomic_uint generation; /* the number of spinning barriers completed */
    const void **buffers;   /* each rank's buffer in the current operation */
    team_job *job;
    void *context;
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

/* Returns every rank's pointer. They stay valid until the next barrier. */
static const void **exchange_pointers(team *self, const void *mine)
{
    const void **buffers = ((thread_team *)self)->shared->buffers;
    buffers[self->rank] = mine;
    barrier(self);
    return buffers;
}

static void gather(team *self, const void *mine, void *all, size_t bytes)
{
    const void **buffers = exchange_pointers(self, mine);
    for (int rank = 0; rank < self->size; rank++)
        memcpy((char *)all + (size_t)rank * bytes, buffers[rank], bytes);
    barrier(self);
}

static void broadcast(team *self, void *data, size_t bytes, int root)
{
    const void **buffers = exchange_pointers(self, data);
    if (self->rank != root)
        memcpy(data, buffers[root], bytes);
    barrier(self);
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
    shared_state shared = {count < allowed_processors(),
                           .buffers = allocate((size_t)count, sizeof(void *)), .job = job,
                           .context = context};
    pthread_barrier_init(&shared.sleeping_barrier, NULL, (unsigned)count);
    thread_team *members = allocate((size_t)count, sizeof *members);
    for (int rank = 0; rank < count; rank++) {
        members[rank] = (thread_team){{&operations, rank, count}, .shared = &shared};
        int cause =
            rank > 0 ? pthread_create(&members[rank].thread, NULL, thread_main, &members[rank]) : 0;
        if (cause != 0)
            run_fail("cannot start a thread for each GPU: %s; raise `ulimit -u`", strerror(cause));
    }
    thread_main(members);
    for (int rank = 1; rank < count; rank++)
        pthread_join(members[rank].thread, NULL);
    pthread_barrier_destroy(&shared.sleeping_barrier);
    free(members);
    free(shared.buffers);
}
