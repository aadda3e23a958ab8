/* The folder that a run writes to. */
#ifndef CALIBRATE_FOLDER_H
#define CALIBRATE_FOLDER_H

#include "common/messages.h"
#include "measure/import/run_files.h"

/* "folder/file", as a lasting_text(). */
const char *path_in(const char *folder, const char *file);

/* The path, in quotes if a shell would split or expand it. */
const char *shell_word(const char *path);

/* A run's hold on its --output folder. */
typedef struct run_folder {
    const char *path; /* NULL until it is claimed */
    const char *work; /* where the run writes: `path`, or a folder in it if it replaces a run */
    int lock;         /* the descriptor of the lock file */
    bool is_new;      /* this run created the folder */
} run_folder;

/* Checks that a run would overwrite neither an earlier run, unless `force` is set, nor a file that
 * `base` is read from. `base` may be NULL. */
bool folder_is_free(const char *path, bool force, const model_system *base, model_error *error);

/* Creates the folder and its parents, and locks it against other runs. */
bool folder_claim(run_folder *self, const char *path, model_error *error);

/* Chooses `work`, and creates it. An earlier run's files are not touched. */
bool folder_begin(run_folder *self, model_error *error);

/* Whether `work` is a folder of its own, because `path` holds an earlier run. */
bool folder_has_earlier_run(const run_folder *self);

/* Puts the files in `work` in the place of the earlier run's, all in one step. Returns the
 * folder in which those are kept, or NULL. */
const char *folder_replace_run(const run_folder *self, model_error *error);

/* Unlocks the folder, if it was claimed. */
void folder_release(run_folder *self);

#endif
