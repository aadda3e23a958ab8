/* The files that `calibrate run` leaves in its folder. */
#ifndef MEASURE_RUN_FILES_H
#define MEASURE_RUN_FILES_H

#include <stdbool.h>

#define MEASUREMENTS_FILE "measurements.csv"
#define RECORD_FILE       "run.json"
#define BASE_FILE         "base.yaml"
#define SYSTEM_FILE       "system.yaml"

/* For MPI on host memory, when the two files above describe the GPUs. */
#define MPI_BASE_FILE   "mpi-base.yaml"
#define MPI_SYSTEM_FILE "mpi-system.yaml"

enum {
    RUN_FILE_COUNT = 6
};
extern const char *const run_files[RUN_FILE_COUNT];

/* Whether this is run.json or a system file in a run's folder, which an import passes over. */
bool is_beside_timings_of_a_run(const char *path);

#endif
