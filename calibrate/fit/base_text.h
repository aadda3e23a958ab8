/* How a calibration's file states the system that it was fitted from. */
#ifndef CALIBRATE_BASE_TEXT_H
#define CALIBRATE_BASE_TEXT_H

#include "common/options.h"
#include "common/yaml_writer.h"

#include <limits.h>

/* The base as the command line gives it. */
typedef struct base_options {
    const char *name;              /* or its path */
    const option_values *settings; /* of --set; may be NULL */
} base_options;

/* The name by which a file at `output_path`, which may be NULL, refers to the entry `name`. A file
 * in or below the same folder gets a relative path, so that the two can move together. */
void fit_base_reference(const char *name, const char *output_path, char reference[PATH_MAX]);

/* Writes `extends` and a line for each setting. `base` is the system with the settings applied. */
void base_write(yaml_writer *yaml, const model_system *base, base_options options,
                const char *output_path);

#endif
