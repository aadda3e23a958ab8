/* Tuning a database's constants on whole runs, such as training steps, by the same least squares as
 * the collectives' constants. */
#ifndef CALIBRATE_TUNING_H
#define CALIBRATE_TUNING_H

#include "common/options.h"
#include "common/run_reader.h"
#include "common/table.h"

enum {
    MAX_RUN_TIMES = 4,
    MAX_TUNED_PREFIXES = 4
};

typedef struct predicted_time {
    double time_s;
    double high_s;         /* the top of its interval */
    const char *error_key; /* the parameter to which ln(high_s / time_s) is proportional, or NULL */
} predicted_time;

/* One of the times that a run may have measured. */
typedef struct run_time {
    const char *name;
    size_t offset; /* in the record, of the measured seconds; they are 0 if it was not measured */
    bool (*predict)(const model_system *system, const model_transformer *model, const void *record,
                    predicted_time *predicted, model_error *error);
} run_time;

typedef struct run_kind {
    record_format format;
    run_time times[MAX_RUN_TIMES];            /* up to the first without a name */
    const char *prefixes[MAX_TUNED_PREFIXES]; /* of the parameters that these runs may move */
} run_kind;

typedef struct tuning_request {
    const char *hwdb;
    const option_values *paths; /* CSV files; the columns `group` and `source` are optional */
    const option_values *only;  /* as for database_select_constants() */
    const char *leave_out;      /* a source or a group; or NULL */
    const char *output;         /* the folder of a copy; NULL to rewrite the database itself */
    output_format format;
    bool cross_validate;
    bool force;
} tuning_request;

run_kind training_steps(void);

/* Fits the `tuned` values that the runs depend on, writes them, and prints the errors. */
bool tune_on_runs(const run_kind *kind, const tuning_request *request, model_error *error);

#endif
