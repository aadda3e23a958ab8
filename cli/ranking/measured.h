/* Reading the file of --measured, for any command that has one. */
#ifndef FLITWISE_CLI_RANKING_MEASURED_H
#define FLITWISE_CLI_RANKING_MEASURED_H

#include "common/run_reader.h"
#include "ranking/request.h"

typedef struct measured_file {
    record_format format;
    const char *time_columns;             /* for the message when no row has any */
    bool (*has_time)(const void *record); /* false for a run that did not finish */
    model_status (*add)(model_runs *runs, const void *record, const opened_run *run,
                        model_error *error);
} measured_file;

/* The first system and the model that the flags name, for a format's defaults. */
static inline run_names flags_names(const ranking_request *flags)
{
    return (run_names){flags->systems.names.items[0], flags->model};
}

bool measured_read(const ranking_request *flags, const measured_file *file, model_runs *runs,
                   model_error *error);

#endif
