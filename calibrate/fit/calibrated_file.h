/* The system file that a calibration writes. */
#ifndef CALIBRATE_CALIBRATED_FILE_H
#define CALIBRATE_CALIBRATED_FILE_H

#include "fit/findings.h"

/* `base` is what the file extends: a name, or a path that is absolute or starts from the file. */
bool calibrated_file_write(FILE *out, const findings *found, const char *base, model_error *error);

#endif
