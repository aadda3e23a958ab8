/* A team of threads, so that one process can drive each GPU from a thread of its own. */
#include "run/team.h"

#include "measure/support/allocate.h"
#include "run/pci_place.h"
#include "run/watchdog.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct meeting_place {
    bool spins;
    pthread_barrier_t sleepers;
    atomic_int arrived;
    atomic_uint round;
    const void **offers; /* by rank */
    team_job *job;
    void *context;
} meeting_place;

typedef struct thread_team {
    team base;
    meeting_place *place;
    pthread_t thread;
} thread_team;

/* It spins if each thread has a processor, since threads that slept would start a batch tens of
 * microseconds apart. */
static void meet(team *self)
{
    meeting_place *place = ((thread_team *)self)->place;
    if (!place->spins) {
        pthread_barrier_wait(&place->sleepers);
        return;
    }
    unsigned round = place->round;
    if (++place->arrived == self->size) {
        place->arrived = 0;
        place->round++;
    }
    while (place->round == round)
        sched_yield();
}

/* The offers can be read until the next meeting. */
static const void **offer(team *self, const void *mine)
{
    const void **offers = ((thread_team *)self)->place->offers;
    offers[self->rank] = mine;
    meet(self);
    return offers;
}

static void gather(team *self, const void *mine, void *all, size_t bytes)
{
    const void **offers = offer(self, mine);
    for (int rank = 0; rank < self->size; rank++)
        memcpy((char *)all + (size_t)rank * bytes, offers[rank], bytes);
    meet(self);
}

static void broadcast(team *self, void *data, size_t bytes, int root)
{
    const void **offers = offer(self, data);
    if (self->rank != root)
        memcpy(data, offers[root], bytes);
    meet(self);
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

static void *work(void *member)
{
    thread_team *self = member;
    self->place->job(&self->base, self->place->context);
    return NULL;
}

void team_run_threads(int count, team_job *job, void *context)
{
    static const team_operations operations = {gather, broadcast, reduce, .rest = meet};
    meeting_place place = {count < allowed_processors(),
                           .offers = allocate((size_t)count, sizeof(void *)), .job = job,
                           .context = context};
    pthread_barrier_init(&place.sleepers, NULL, (unsigned)count);
    thread_team *members = allocate((size_t)count, sizeof *members);
    for (int rank = 0; rank < count; rank++) {
        members[rank] = (thread_team){{&operations, rank, count}, .place = &place};
        int cause =
            rank > 0 ? pthread_create(&members[rank].thread, NULL, work, &members[rank]) : 0;
        if (cause != 0)
            run_fail("cannot start a thread for each GPU: %s; raise `ulimit -u`", strerror(cause));
    }
    work(members);
    for (int rank = 1; rank < count; rank++)
        pthread_join(members[rank].thread, NULL);
    pthread_barrier_destroy(&place.sleepers);
    free(members);
    free(place.offers);
}
