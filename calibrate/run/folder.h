/* The folder that a run writes to. */
#ifndef CALIBRATE_FOLDER_H
#define CALIBRATE_FOLDER_H

#include "measure/import/run_files.h"

#include <flitwise/model.h>
#include <limits.h>

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

file_path path_in(const char *folder, const char *file);

/* The path, quoted if a shell would split or expand it. */
file_path shell_word(const char *path);

/* Checks that a run would overwrite neither an earlier run, unless `force` is set, nor a file that
 * `base` is read from. `base` may be NULL. */
bool folder_is_free(const char *folder, bool force, const model_system *base, model_error *error);

/* Creates the folder and its parents, and removes an earlier run's files. */
bool folder_make_ready(const char *folder, model_error *error);

#endif
