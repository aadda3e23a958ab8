/* A row of training runs: a job and its layout, as in `plan --batch`, and perhaps its timing. */
#ifndef FLITWISE_CLI_TRAINING_RUN_H
#define FLITWISE_CLI_TRAINING_RUN_H

#include "common/run_reader.h"

typedef struct training_run {
    run_names names;
    model_job job;
    model_layout layout;
    double step_s; /* 0 if the cell is empty, as for a run that did not finish */
} training_run;
#define TRAINING_RUN_INIT                                                                          \
    {                                                                                              \
        .job = MODEL_JOB_INIT, .layout = MODEL_LAYOUT_INIT                                         \
    }

/* Unless `reads_step`, step_s is a column of the user's own, which may hold anything. */
record_format training_run_format(const training_run *defaults, bool reads_step);

#endif
