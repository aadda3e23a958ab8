/* Whether a system is given by its path or by its name. */
#ifndef CALIBRATE_SYSTEM_PATH_H
#define CALIBRATE_SYSTEM_PATH_H

#include <stdbool.h>

/* As model_system_open() decides it: a path holds a slash, or ends in .yaml or .yml. */
bool names_a_path(const char *name_or_path);

#endif
