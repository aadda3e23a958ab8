#include "run/team.h"

#include "measure/support/allocate.h"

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
