/* What a tuning must know of a kind of run: how to read one, and how to predict its times. */
#ifndef CALIBRATE_RUN_KIND_H
#define CALIBRATE_RUN_KIND_H

#include "common/run_reader.h"

enum {
    MAX_RUN_TIMES = 4,
    MAX_TUNED_PREFIXES = 4
};

typedef struct predicted_time {
    double time_s;
    double high_s;         /* the top of its interval */
    const char *error_key; /* the parameter to which ln(high_s / time_s) is proportional, or NULL */
} predicted_time;

/* One of the times that a run may have measured. */
typedef struct run_time {
    const char *name;
    size_t offset; /* in the record, of the measured seconds; they are 0 if it was not measured */
    bool (*predict)(const model_system *system, const model_transformer *model, const void *record,
                    predicted_time *predicted, model_error *error);
    double weight; /* of a group of runs, in the fit */
} run_time;

typedef struct run_kind {
    record_format format;
    run_time times[MAX_RUN_TIMES];            /* up to the first without a name */
    const char *prefixes[MAX_TUNED_PREFIXES]; /* of the parameters that these runs may move */
} run_kind;

#endif
