/* The runs that a tuning fits, as samples of a least-squares problem, and their errors. */
#ifndef CALIBRATE_TUNING_RUNS_H
#define CALIBRATE_TUNING_RUNS_H

#include "common/options.h"
#include "common/table.h"
#include "measure/check/samples.h"
#include "refit/run_kind.h"

/* What a sample's `context` points to. The sample's `timing.run` is its group. */
typedef struct timed_run {
    void *record;
    const model_system *system;
    const model_transformer *model;
    const run_time *time;
    double fitted;   /* ln(predicted / measured) */
    double left_out; /* the same from a fit without its source; NaN if there was none */
    double reach;    /* ln(high / predicted) of its interval */
    const char *error_key;
} timed_run;

/* Starts as all zeros. */
typedef struct run_set {
    sample_list samples; /* those of one system are together; a fold is a source */
    name_list sources;
    run_reader *readers[MAX_REPEATS]; /* they own the systems and the models */
} run_set;

/* Weights the samples so that each time of each group counts the same. */
bool run_set_read(run_set *runs, const run_kind *kind, const option_values *paths,
                  model_error *error);
void run_set_clear(run_set *runs);

/* Prints each group's mean errors, and each file's mean over its groups. */
void run_set_print(const run_set *runs, output_format format);

#endif
