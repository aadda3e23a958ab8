/* Reads a CSV file whose rows are runs of a model on a system: a batch of jobs or deployments, or
 * their measurements. Each system and each model is opened once. */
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

/* Where a row is, and what it names. */
typedef struct opened_run {
    const char *file;
    const csv_row *cells;
    const model_system *system;
    const model_transformer *model; /* NULL if it or the system did not open */
    model_error failure;            /* the reason for that */
} opened_run;

/* Return false, with the cause, to stop reading; the reader adds the file and the line. */
typedef bool run_visitor(const void *record, const opened_run *run, void *context,
                         model_error *error);

typedef struct run_reader run_reader;

/* `given` replaces each row's system or model, where it is not NULL. A model among the format's
 * defaults stands for an empty cell. All must outlive the reader. NULL on failure. */
run_reader *run_reader_open(const char *path, const record_format *format, run_names given,
                            const option_values *settings, model_error *error);

/* Also closes the systems and the models, which last until then. NULL is allowed. */
void run_reader_close(run_reader *reader);

const record_reader *run_reader_records(const run_reader *reader);

bool run_reader_visit(run_reader *reader, run_visitor *visit, void *context, model_error *error);

#endif
