/* `calibrate fit`, for any command that holds timings. */
#ifndef CALIBRATE_FIT_H
#define CALIBRATE_FIT_H

#include "common/table.h"
#include "common/whole_output.h"
#include "fit/calibrated_file.h"

typedef struct fit_request {
    base_options base;
    const char *page; /* the path of --report, or NULL */
    output_target output;
    output_format format;
    bool omits_correction; /* fits the parameters alone, with no correction over size */
    bool omits_report;
    bool omits_verdict; /* from the report, as the caller has printed it */
} fit_request;

/* Writes the calibrated system, and prints a report unless the system itself went to standard
 * output. Timings that are of no use are removed from the list. */
bool fit_timings(const fit_request *request, sample_list *timings, model_error *error);

#endif
