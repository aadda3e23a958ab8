/* The files that `calibrate run` leaves in its folder. */
#ifndef MEASURE_RUN_FILES_H
#define MEASURE_RUN_FILES_H

#define MEASUREMENTS_FILE "measurements.csv"
#define RECORD_FILE       "run.json"
#define BASE_FILE         "base.yaml"
#define SYSTEM_FILE       "system.yaml"

/* For MPI on host memory, when the two files above describe the GPUs. */
#define MPI_BASE_FILE   "mpi-base.yaml"
#define MPI_SYSTEM_FILE "mpi-system.yaml"

static const char *const run_files[] = {MEASUREMENTS_FILE, RECORD_FILE,   BASE_FILE,
                                        SYSTEM_FILE,       MPI_BASE_FILE, MPI_SYSTEM_FILE};

#endif
