/* The fitted constants of a database folder, and the systems that read them. */
#ifndef CALIBRATE_DATABASE_H
#define CALIBRATE_DATABASE_H

#include "common/options.h"
#include "fit/held_out.h"
#include "fit/problem.h"

/* Where a fitted value is written in the database. */
typedef struct value_place {
    const char *file;
    const char *key;
    const char *prior_file; /* holds the value that this one overrides, which is its prior */
    size_t constant;        /* NO_CONSTANT for an interval's width */
    int width;              /* then WIDTH_LATENCY or the like */
} value_place;
#define NO_CONSTANT SIZE_MAX

typedef struct database {
    const char *folder;
    model_kernel kernel; /* the library or the kernel whose constants these are */
    bool is_tuned;       /* its constants are the `tuned` values, and not the `fitted` ones */
    fit_problem problem; /* a block for each system that has timings */
    value_place *places;
    size_t place_count;
    name_list files; /* every YAML file in the folder */
    name_list texts; /* owns the strings of the places and the constants */
} database;

/* Finds the constants of one kernel or, for the library, all the others. From here on, names are
 * sought in `folder` before anywhere else. */
bool database_open(database *self, const char *folder, model_kernel kernel, model_error *error);
void database_close(database *self);

/* Whether this file of the database is the entry of its kernel. */
bool database_is_kernel_file(const database *self, const char *file);

/* Opens it for the constants that are tuned on whole runs. */
bool database_open_tuned(database *self, const char *folder, model_error *error);

/* The constant that is written at that key of that file, or NO_CONSTANT. */
size_t database_find_constant(const database *self, const char *file, const char *key);

/* Takes over the system, and binds each of its parameters that is one of the constants. */
fit_block *database_add_block(database *self, model_system *system, sample_span samples);

/* A bit for each parameter of the interval that some file marks as fitted. */
unsigned database_fitted_widths(const database *self);

/* Adds a block for the timings of one system, which the samples name. */
bool database_add_system(database *self, sample_span samples, model_error *error);

/* Marks as free to fit the constants that the blocks read, and their parents, and puts each at its
 * prior. With `entries`, such as "libraries/nccl", only the constants of those files are marked. */
bool database_select_constants(database *self, const option_values *entries, model_error *error);

#endif
