/* Whole runs, of training or serving, as the samples of a least-squares problem. */
#ifndef CALIBRATE_TIMED_RUNS_H
#define CALIBRATE_TIMED_RUNS_H

#include "common/run_reader.h"
#include "refit/job.h"

/* One of the times that a run may have measured. */
typedef struct run_time {
    const char *name;
    size_t measured_offset;  /* in its record, where 0 seconds mean that it was not measured */
    size_t predicted_offset; /* in a model_serving; unused for a training step */
    double weight;           /* of a group of runs, in the fit */
} run_time;

typedef struct predicted_time {
    double time_s;
    double spread;         /* ln(the top of its interval / time_s) */
    const char *error_key; /* the parameter to which `spread` is proportional, or NULL */
} predicted_time;

/* What a sample's `context` points to. The sample's `timing.run` is its group. */
typedef struct timed_run {
    union {
        training_run training;
        serving_run serving;
    };
    const model_transformer *model;
    const run_time *time;
    const model_system *system; /* before the fit */
    predicted_time fitted;
    double left_out; /* ln(predicted / measured) from a fit without its source, or NaN */
} timed_run;

/* Adds a sample, with its fold, for each time in the files of --steps or --serving. The caller
 * frees each `context`, and closes `readers`, which own the systems and the models. */
void timed_runs_read(refit_job *job, run_reader *readers[MAX_REPEATS]);

/* Its time is NaN if the system cannot run it. */
predicted_time timed_run_predict(const timed_run *run, const model_system *system,
                                 model_error *error);

#endif
