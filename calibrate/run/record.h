/* The files that a run writes: measurements.csv, one row at a time, and run.json, with the rest.
 * Every rank may add to its own copy of run.json, but only rank 0 prints or saves anything. */
#ifndef CALIBRATE_RECORD_H
#define CALIBRATE_RECORD_H

#include "measure/support/json_values.h"
#include "measure/timings/measurement.h"
#include "run/team.h"

/* Names the run after the node and the time. Nothing is written yet. */
void record_start(const char *node, bool is_root);

/* All of run.json, and one member of it. The record owns both. */
json_t *record_document(void);
json_t *record_field(const char *key);

/* Appends an empty object to a list in run.json, such as "nodes". */
json_t *record_add(const char *list);

/* Creates measurements.csv and run.json. The folder must exist. */
bool record_open(const char *folder, model_error *error);

/* Writes run.json as it stands, or ends the run. It does nothing unless the record is open. */
void record_save(void);

/* Lists a slow GPU or port, or a whole node if `device` is NULL. One that is down has rate 0. */
void record_slow(const char *node, const char *device, double rate_bytes_per_s,
                 double usual_bytes_per_s);

/* These two also print a line on standard error. */
void record_skipped(const char *probe, const char *reason);
PRINTF_LIKE(1) void record_warning(const char *format, ...);

/* All ranks call this. Rank 0 repeats each warning that only others have, with its first node. */
void record_gather_warnings(team *world, const char *node);

/* Adds a curve to run.json. `first` is its row of the smallest size, or NULL if no bytes move, as
 * in a kernel launch. */
void record_curve(const char *probe, const char *label, double latency_s, const measurement *first);

/* Writes a row of the last curve, whose sizes must rise. */
void record_timing(measurement row);

/* The curves of copies, RDMA writes and launches. */
json_t *record_link_curves(void);

#endif
