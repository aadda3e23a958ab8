/* Timings that a known system would give, so that tests pin no stock constant. */
#ifndef TESTS_CALIBRATE_SYNTHETIC_H
#define TESTS_CALIBRATE_SYNTHETIC_H

#include "calibrate/scratch.h"

#include <flitwise/model.h>

typedef struct sweep {
    const char *ops; /* "all_reduce all_gather" */
    int ranks[6];    /* up to the first 0 */
    int first_power; /* sizes are powers of two */
    int last_power;
    int step;          /* between powers; 1 */
    double noise;      /* the standard deviation of log time */
    int outlier_every; /* that many timings, one takes five times as long */
    double (*distort)(double time_s, int64_t bytes);
    const char *run;
    const char *system;
} sweep;

#define SWEEP_HEADER "run,system,op,ranks,bytes,time_us\n"

/* Rows of CSV. A system is YAML if it has a colon, and otherwise a name or a path. */
const char *sweep_rows(const char *system, sweep plan);

/* The same with the header, in a file. */
void write_sweep(const char *path, const char *system, sweep plan);

double value_of(const char *system, const char *parameter);
model_prediction prediction_for(const char *system, model_query query);
model_prediction prediction_of(const char *system, model_op op, int ranks, int64_t bytes);

#define ASSERT_WITHIN(actual, expected, share)                                                     \
    ck_assert_double_eq_tol(actual, expected, (share) * (expected))

/* Runs `calibrate`, which must exit with `status`. */
outcome expect_status(int status, const char *arguments);

#endif
