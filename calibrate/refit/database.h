/* The constants of a database folder, the systems that read them, their fit, and their rewriting.
 */
#ifndef CALIBRATE_DATABASE_H
#define CALIBRATE_DATABASE_H

#include "fit/held_out.h"
#include "fit/problem.h"
#include "refit/job.h"

/* Where a constant is written in the database. */
typedef struct value_place {
    const char *file;
    const char *key;
    const char *prior_file; /* holds the value that this one overrides, which is its prior */
} value_place;

typedef struct database {
    const refit_job *job;
    model_standing standing; /* of its constants: fitted or tuned */
    model_kernel kernel;     /* whose constants these are; the library has all that no kernel has */
    fit_problem problem;     /* a block for each system that has samples */
    value_place *places;     /* of each constant */
    name_list files;         /* every YAML file in the folder */
    held_out_list seen;      /* each block's samples that the fit saw, on the fitted system */
    held_out_list unseen; /* each block's samples of each fold, on the system fitted without it */
} database;

/* Finds the constants. From here on, names are sought in --hwdb before anywhere else. */
database database_open(const refit_job *job, model_standing standing, model_kernel kernel);
void database_close(database *self);

/* The path of one of its files, without the folder: "libraries/nccl.yaml". */
const char *database_path_within(const database *self, const char *file);

/* Whether the file records what was timed: a kernel's own does, or for the library a system's. */
bool database_has_evidence_in(const database *self, const char *file);

/* The constant that is written at that key of that file, or NO_CONSTANT. */
size_t database_find_constant(const database *self, const char *file, const char *key);

/* Gives a constant a value, to be written with those that were fitted. */
void database_set(database *self, size_t index, double value);

/* Adds a block for each system that the samples name. Those of one system must be together. */
void database_add_systems(database *self, sample_span all);

/* Fits the constants that the blocks read, and their parents, and fills `seen` and `unseen`. With
 * `entries`, such as "libraries/nccl", only the constants of those files move. */
void database_fit(database *self, const option_values *entries);

/* The YAML to replace a file's evidence, which the caller frees. */
typedef char *evidence_source(const database *self, const char *file);

/* Writes the free constants, and the evidence unless that is NULL, in place or, with --output, into
 * a copy of the whole database. The files keep their comments and layout. */
void database_rewrite(const database *self, evidence_source *evidence);

#endif
