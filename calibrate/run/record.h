/* What a run leaves in its folder: measurements.csv, a row at a time, and run.json, with all else
 * that it learned. Only rank 0 has a record; these do nothing with NULL. */
#ifndef CALIBRATE_RECORD_H
#define CALIBRATE_RECORD_H

#include "measure/support/errors.h"
#include "measure/support/json_values.h"
#include "measure/timings/measurement.h"
#include "run/folder.h"

typedef struct record {
    const char *folder;
    char run[128]; /* its name in the rows: a node and a time */
    json_t *document;
    FILE *rows; /* NULL until it is opened */
    size_t timings;
} record;

/* Notes the time and the NCCL_* settings. Nothing is written yet. */
record *record_create(const char *folder, const char *node);
void record_free(record *self);

/* Starts measurements.csv. The folder must exist. */
bool record_open(record *self, model_error *error);

/* Writes run.json as it stands. */
bool record_save(record *self, model_error *error);

/* A new object at the end of one of the document's lists. `self` is not NULL. */
json_t *record_add(record *self, const char *list);

void record_version(record *self, const char *library, const char *version);

/* `device` is NULL for a node as a whole. */
void record_slow(record *self, const char *node, const char *device, double rate_bytes_per_s,
                 double usual_bytes_per_s);

/* These two also tell the user. */
void record_skipped(record *self, const char *probe, const char *reason);
PRINTF_LIKE(2) void record_warning(record *self, const char *format, ...);

/* Of something that moves no bytes, and so has no row. */
void record_latency(record *self, const char *probe, const char *label, double latency_s);

/* The row is on disk when this returns. A curve's sizes come in rising order. */
void record_timing(record *self, const measurement *row, const char *curve, bool starts_curve);

#endif
