/* A team is like an MPI communicator, over either MPI processes or this process's threads. All of
 * its ranks make the same calls in the same order. A call that fails ends the run. */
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
    void (*sleeping_barrier)(team *self);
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

/* Like MPI_Allgather. The caller frees the result. */
void *team_gather(team *self, const void *mine, size_t bytes);
void team_broadcast(team *self, void *data, size_t bytes, int root);

/* Like MPI_Allreduce, in place. */
void team_reduce(team *self, double *values, size_t count, reduction how);
double team_max(team *self, double value);
void team_barrier(team *self);

/* Whether every rank is `ok`. If not, all get the error of the first that is not. */
bool team_all_ok(team *self, bool ok, model_error *error);

/* A barrier for long waits. It sleeps, to leave the processors to the ranks that are timing. */
void team_sleeping_barrier(team *self);

/* Like MPI_Comm_split. Returns NULL for NO_COLOUR. A team of threads cannot be split. */
team *team_split(team *self, int colour, int key);

/* NULL is allowed. */
void team_close(team *self);

typedef void team_job(team *self, void *context);

/* Runs `job` on a team of threads, whose rank 0 is the caller. */
void team_run_threads(int count, team_job *job, void *context);

/* In world.c. The team of all ranks, like MPI_COMM_WORLD. It starts MPI only if a launcher started
 * several ranks, and ends the program if it cannot. Closing the team finalises MPI. */
team *world_join(void);

/* Checks that MPI's world has as many ranks as the launcher and Slurm say were started. */
bool world_check_size(const team *world, model_error *error);

/* Loads and initialises MPI. It is defined with the MPI probe, and only if that is built. */
team *mpi_join(model_error *error);

#endif
