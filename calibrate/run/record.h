/* The files that a run writes: measurements.csv, one row at a time, and run.json, with everything
 * else. Only rank 0 has a record. Other ranks pass NULL, and the call then does nothing. */
#ifndef CALIBRATE_RECORD_H
#define CALIBRATE_RECORD_H

#include "measure/support/errors.h"
#include "measure/support/json_values.h"
#include "measure/timings/measurement.h"
#include "run/folder.h"

typedef struct record {
    const char *folder;
    char run[128];           /* the `run` column: a node's name and the start time */
    json_t *document;        /* the contents of run.json */
    json_t *link_curves;     /* the curves of copies, RDMA writes and launches, for a table */
    json_t *curve;           /* the entry in run.json of the curve being timed */
    double peak_bytes_per_s; /* the highest rate on that curve so far */
    FILE *rows;              /* measurements.csv; NULL until it is opened */
    size_t timings;          /* the number of rows written */
} record;

/* Notes the time. Nothing is written yet. */
record *record_create(const char *node);
void record_free(record *self);

/* Creates measurements.csv, on rank 0 only. The folder must exist. */
bool record_open(record *self, const char *folder, model_error *error);

/* Writes run.json as it stands. */
bool record_save(record *self, model_error *error);

/* Appends an empty object to a list in run.json, such as "nodes". `self` must not be NULL. */
json_t *record_add(record *self, const char *list);

/* Lists a slow GPU or port, or a whole node if `device` is NULL. One that is down has rate 0. */
void record_slow(record *self, const char *node, const char *device, double rate_bytes_per_s,
                 double usual_bytes_per_s);

/* record_skipped() and record_warning() also print a line on standard error. */
void record_skipped(record *self, const char *probe, const char *reason);
PRINTF_LIKE(2) void record_warning(record *self, const char *format, ...);

/* Records a timing that moves no bytes, such as a kernel launch. It gets no row in the CSV. */
void record_latency(record *self, const char *probe, const char *label, double latency_s);

/* Writes the row and updates its curve's summary. Rank 0 only; sizes come in rising order. */
void record_timing(record *self, const measurement *row, const char *probe, const char *curve,
                   bool starts_curve);

#endif
