/* A measurement: the measured time of one operation, on one group of ranks, at one size. */
#ifndef MEASURE_MEASUREMENT_H
#define MEASURE_MEASUREMENT_H

#include <flitwise/model.h>
#include <stdio.h>

/* The software that was timed. */
typedef enum measurement_layer {
    LAYER_OWN, /* not stated, so taken to be the system's own collective library */
    LAYER_NCCL,
    LAYER_RCCL,
    LAYER_HCCL,
    LAYER_MPI,
    LAYER_VERBS,
    LAYER_CUDA,
    LAYER_COUNT
} measurement_layer;

typedef enum measurement_mode {
    MODE_SINGLE, /* one call or message at a time */
    MODE_STREAM, /* many in flight, one way */
    MODE_DUPLEX, /* many in flight, both ways */
    MODE_COUNT
} measurement_mode;

/* Where the buffers were. */
typedef enum measurement_memory {
    MEMORY_UNSTATED,
    MEMORY_DEVICE,
    MEMORY_HOST,
    MEMORY_HOST_TO_DEVICE,
    MEMORY_DEVICE_TO_HOST,
    MEMORY_COUNT
} measurement_memory;

extern const char *const layer_words[LAYER_COUNT];
extern const char *const mode_words[MODE_COUNT];
extern const char *const memory_words[MEMORY_COUNT];

typedef struct measurement {
    const char *run;    /* the name of the benchmark run; "" if not stated */
    const char *system; /* the name of the system that was measured; "" if not stated */
    model_query query;  /* `bytes` is set even where the row gave tokens */
    double time_s;
    double spread; /* the spread of the repeats as a fraction of the time; 0 if not stated */
    measurement_layer layer;
    measurement_mode mode;
    measurement_memory memory;
    const char *file; /* the file and line that the row was read from */
    long line;
} measurement;
#define MEASUREMENT_INIT                                                                           \
    {                                                                                              \
        .run = "", .system = "", .query = MODEL_QUERY_INIT, .file = ""                             \
    }

bool layer_is_accelerator_library(measurement_layer layer); /* NCCL, RCCL or HCCL */
bool layer_is_link(measurement_layer layer); /* verbs or CUDA: no collective library */

/* The layer that the system's `library.kind` names; LAYER_OWN for any other kind. */
measurement_layer layer_of_system(const model_system *system);

/* Whether model_predict() can predict this row, which must be a single call of the system's own
 * library. A NULL `system` stands for any system whose library is not MPI. */
bool measurement_is_predictable(const measurement *row, const model_system *system,
                                model_error *why_not);

/* Also refuses a group of one rank, whose timing is of a local copy and whose prediction is 0. */
bool measurement_is_comparable(const measurement *row, const model_system *system,
                               model_error *why_not);

/* The tokens that make a size of a dispatch or a combine; NaN for any other query. */
double query_tokens(const model_query *query, int64_t bytes);

/* `row` and its strings last only for the call. Return false, with the cause, to stop reading;
 * the reader adds the file and the line. */
typedef bool measurement_visitor(const measurement *row, void *context, model_error *error);

#endif
