/* The system file that a calibration writes. */
#ifndef CALIBRATE_CALIBRATED_FILE_H
#define CALIBRATE_CALIBRATED_FILE_H

#include "common/options.h"
#include "fit/calibration.h"

/* The base as the command line gives it. */
typedef struct base_options {
    const char *name;              /* or its path */
    const option_values *settings; /* of --set; may be NULL */
} base_options;

/* The name by which a file at `output_path`, which may be NULL, refers to the entry `name`. A file
 * in or below the same folder gets a relative path, so that the two can move together. */
const char *fit_base_reference(const char *name, const char *output_path);

/* The caller frees it. Its paths start from `output_path`, or are absolute if that is NULL. */
char *calibrated_file_text(const calibration *found, base_options base, const char *output_path);

#endif
