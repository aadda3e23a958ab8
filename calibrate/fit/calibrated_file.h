/* The system file that a calibration writes. */
#ifndef CALIBRATE_CALIBRATED_FILE_H
#define CALIBRATE_CALIBRATED_FILE_H

#include "fit/base_text.h"
#include "fit/findings.h"

/* Paths in the file start from `output_path`, or are absolute if that is NULL. */
bool calibrated_file_write(FILE *out, const findings *found, base_options base,
                           const char *output_path, model_error *error);

#endif
