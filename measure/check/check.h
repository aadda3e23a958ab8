/* "Is this normal?", answered from files: the whole of `calibrate check` but for the printing. */
#ifndef MEASURE_CHECK_H
#define MEASURE_CHECK_H

#include "measure/check/diagnosis.h"
#include "measure/check/find_system.h"
#include "measure/support/json_values.h"

typedef struct check_request {
    char *const *paths; /* files, folders, or "-" */
    size_t path_count;
    import_hints hints;
    const char *run;                 /* NULL for every run */
    const model_system *system;      /* NULL to work it out from the files */
    const model_override *overrides; /* applied to the system, given or worked out */
    size_t override_count;
} check_request;

typedef struct check_result {
    char headline[1024];  /* the verdict, with the measured and the expected bus bandwidth */
    found_system against; /* what the timings were judged against */
    verdict judged;
    sample_set usable;
    report files; /* owns the samples of the two above */
} check_result;

/* Warnings go to the notice handler. The caller frees the result, after a failure too. */
bool check_files(const check_request *request, check_result *result, model_error *error);

/* The result for timings that are already selected. They must outlive it. */
check_result check_timings(const model_system *system, sample_set usable);

void check_result_free(check_result *result);

/* An object with `verdict`, `causes`, `curves`, `headline`, `system`, `found` and `assumed`, from
 * which the tables, the page and Python's result are all made. */
json_t *check_json(const check_result *result);
json_t *curve_rows(const verdict *judged);
json_t *cause_rows(const verdict *judged);

#endif
