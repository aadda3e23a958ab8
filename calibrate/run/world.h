/* All the ranks of a run. They find each other through MPI, and in no other way. */
#ifndef CALIBRATE_WORLD_H
#define CALIBRATE_WORLD_H

#include "run/team.h"

enum {
    MOST_RANKS = 32768, /* so that the sums that are verified stay exact in a float */
    VERSION_BYTES = 128
};

/* A team of one, without MPI, unless a launcher started the process. NULL on failure. */
team *world_join(model_error *error);

/* Whether MPI found the ranks that the launcher and Slurm say there are. */
bool world_is_whole(team *world, model_error *error);

/* Closing the world finalises MPI. These three are all that needs its header. */
team *mpi_join(model_error *error);
void mpi_abort(void);
const char *mpi_version(void); /* "" until it is joined */

#endif
