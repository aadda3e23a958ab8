/* Ranks that act in step: processes under MPI, or threads of this process. Every rank of a team
 * makes the same calls in the same order. A call that fails ends the run. */
#ifndef CALIBRATE_TEAM_H
#define CALIBRATE_TEAM_H

#include <flitwise/model.h>

typedef struct team team;

typedef enum reduction {
    REDUCE_MAX,
    REDUCE_SUM
} reduction;

typedef struct team_operations {
    void (*gather)(team *self, const void *mine, void *all, size_t bytes);
    void (*broadcast)(team *self, void *data, size_t bytes, int root);
    void (*reduce)(team *self, double *values, size_t count, reduction how);
    void (*rest)(team *self);
    team *(*split)(team *self, int colour, int key);
    void (*close)(team *self);
} team_operations;

struct team {
    const team_operations *operations; /* may be NULL for a team of one */
    int rank;
    int size;
};

enum {
    NO_COLOUR = -1
};

/* A team of the caller alone. */
team *team_of_one(void);

/* Every rank gets every rank's `bytes`, in order of rank. The caller frees them. */
void *team_gather(team *self, const void *mine, size_t bytes);
void team_broadcast(team *self, void *data, size_t bytes, int root);

/* Every rank gets the result. */
void team_reduce(team *self, double *values, size_t count, reduction how);
double team_max(team *self, double value);
void team_barrier(team *self);

/* Whether every rank is `ok`. If not, all get the error of the first that is not. */
bool team_agrees(team *self, bool ok, model_error *error);

/* A barrier for long waits, which leaves the processor to the ranks at work. */
void team_rest(team *self);

/* The ranks of one colour, in order of key; NULL for NO_COLOUR. Not for a team of threads. */
team *team_split(team *self, int colour, int key);

/* NULL is allowed. */
void team_close(team *self);

typedef void team_job(team *self, void *context);

/* Runs `job` on a team of threads, whose rank 0 is the caller. */
void team_run_threads(int count, team_job *job, void *context);

#endif
