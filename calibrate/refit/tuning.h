/* Tuning a database's constants on whole runs, such as training steps, by the same least squares as
 * the collectives' constants. */
#ifndef CALIBRATE_TUNING_H
#define CALIBRATE_TUNING_H

#include "common/options.h"
#include "common/table.h"
#include "refit/run_kind.h"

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
run_kind serving_runs(void);

/* Fits the `tuned` values that the runs depend on, writes them, and prints the errors. */
bool tune_on_runs(const run_kind *kind, const tuning_request *request, model_error *error);

#endif
