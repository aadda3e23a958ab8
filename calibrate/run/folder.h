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

/* A run's hold on its --output folder. */
typedef struct run_folder {
    const char *path; /* NULL until it is claimed */
    file_path work;   /* where the run writes: `path`, or a folder in it if it replaces a run */
    int lock;         /* the descriptor of the lock file */
    bool is_new;      /* this run created the folder */
    bool replaces_a_run;
} run_folder;

/* Checks that a run would overwrite neither an earlier run, unless `force` is set, nor a file that
 * `base` is read from. `base` may be NULL. */
bool folder_is_free(const char *path, bool force, const model_system *base, model_error *error);

/* Creates the folder and its parents, and locks it against other runs. */
bool folder_claim(run_folder *self, const char *path, model_error *error);

/* Chooses `work`, and creates it. An earlier run's files are not touched. */
bool folder_begin(run_folder *self, model_error *error);

/* Puts the files in `work` in the place of the earlier run's, all in one step. Those are kept in
 * the folder `earlier`. */
bool folder_replace_run(const run_folder *self, file_path *earlier, model_error *error);

/* Unlocks the folder, if it was claimed. */
void folder_release(run_folder *self);

#endif
