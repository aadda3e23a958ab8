/* The constants of a database folder, the systems that read them, and their fit. */
#ifndef CALIBRATE_DATABASE_H
#define CALIBRATE_DATABASE_H

#include "fit/problem.h"
#include "refit/job.h"

/* Where a constant is written in the database. */
typedef struct value_place {
    const char *file;
    const char *key;
    const char *prior_file; /* holds the value that this one overrides, which is its prior */
} value_place;

typedef struct database {
    const char *folder;
    model_standing standing; /* of its constants: fitted or tuned */
    model_kernel kernel;     /* whose constants these are; the library has all that no kernel has */
    fit_problem problem;     /* a block for each system that has samples */
    value_place *places;     /* of each constant */
    name_list files;         /* every YAML file in the folder */
    char **evidence;         /* for each file, NULL or the YAML that is to replace its evidence */
} database;

/* Finds the constants. From here on, names are sought in its folder before anywhere else. */
database database_open(const char *folder, model_standing standing, model_kernel kernel);
void database_close(database *self);

/* Whether the file records what was timed: a kernel's own does, or for the library a system's. */
bool database_has_evidence_in(const database *self, const char *file);

/* The constant that is written at that key of that file, or NO_CONSTANT. */
size_t database_find_constant(const database *self, const char *file, const char *key);

/* Gives a constant a value, to be written with those that were fitted. */
void database_set(database *self, size_t index, double value);

/* Adds a block for each system that the samples name. Those of one system must be together. */
void database_add_systems(database *self, sample_span samples);

/* Receives the problem as it was fitted without that fold. Several threads may call it at once. */
typedef void fold_visitor(const fit_problem *fitted, size_t fold, void *context);

/* Fits the constants that the blocks read, and their parents, and visits each fold that the job
 * leaves out. With `entries`, such as "libraries/nccl", only the constants of those files move. */
void database_fit(database *self, const refit_job *job, const option_values *entries,
                  fold_visitor *visit, void *context);

#endif
