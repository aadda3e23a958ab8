/* The team of all ranks of a run, like MPI_COMM_WORLD. Ranks find each other only through MPI. */
#ifndef CALIBRATE_WORLD_H
#define CALIBRATE_WORLD_H

#include "run/team.h"

/* Starts MPI if a launcher started several ranks, and otherwise returns a team of one. NULL on
 * failure. Closing the team finalises MPI. */
team *world_join(model_error *error);

/* Checks that MPI's world has as many ranks as the launcher and Slurm say were started. */
bool world_check_size(team *world, model_error *error);

/* Loads and initialises MPI. It is defined with the MPI probe, and only if that is built. */
team *mpi_join(model_error *error);

#endif
