/* Reads a CSV file whose rows are runs of a model on a system: a batch of jobs or deployments, or
 * their measurements. Each system and each model is opened once. A bad file ends the program. */
#ifndef FLITWISE_CLI_RUN_READER_H
#define FLITWISE_CLI_RUN_READER_H

#include "common/systems.h"
#include "measure/timings/record_reader.h"

/* The first member of every such record. */
typedef struct run_names {
    const char *system;
    const char *model; /* a config.json or its folder, from the CSV file's folder */
} run_names;

/* A job and its layout, as in `plan --batch`, and perhaps its timing. */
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

/* A service and its deployment, as in `serve --batch`, and perhaps its times. */
typedef struct serving_run {
    run_names names;
    model_service service;
    model_deployment deployment;
    double ttft_s; /* each is 0 if its cell is empty */
    double tpot_s;
    double tokens_per_s;
} serving_run;
#define SERVING_RUN_INIT                                                                           \
    {                                                                                              \
        .service = MODEL_SERVICE_INIT, .deployment = MODEL_DEPLOYMENT_INIT                         \
    }

/* Unless `reads_times`, the measured columns are the user's own, which may hold anything. */
record_format serving_run_format(const serving_run *defaults, bool reads_times);

typedef struct run_reader {
    void *record; /* these five are of the row that was read last */
    csv_row cells;
    const model_system *system;
    const model_transformer *model; /* NULL if it or the system did not open */
    model_error failure;            /* the reason for that */

    FILE *file;
    record_reader *records;
    run_names given;
    const char *default_model;
    open_cache systems;
    open_cache models;
} run_reader;

/* `given` replaces each row's system or model, where it is not NULL. A model among the format's
 * defaults stands for an empty cell. All but the format itself must outlive the reader. */
run_reader *run_reader_open(const char *path, record_format format, run_names given,
                            const option_values *settings);

/* Returns false after the last row. */
bool run_reader_next(run_reader *self);

/* Ends the program with the place of the last row, and what is wrong with it. */
_Noreturn void run_reader_refuse(const run_reader *self, const model_error *error);

/* Also closes the systems and the models, which last until then. */
void run_reader_close(run_reader *self);

#endif
