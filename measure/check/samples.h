/* Timings held in memory. A sample is a timing with what the check and the fit know about it. */
#ifndef MEASURE_SAMPLES_H
#define MEASURE_SAMPLES_H

#include "measure/import/import.h"
#include "measure/support/names.h"
#include "measure/systems/parameters.h"

typedef struct sample {
    measurement timing;
    double weight;     /* its weight in a least-squares fit */
    double link_scale; /* multiplies a link's predicted transfer time: 8 if it used 1 NIC of 8 */
    double min_time_s; /* what the host needs to launch it, if that may exceed the prediction */
    const struct run_clues *clues; /* NULL unless it was read as part of a report */
    int nodes;                     /* the number of nodes that its ranks occupy on the system */
    bool crosses_network;
    bool has_guessed_system;  /* it was worked out from the files, and not given */
    bool has_guessed_network; /* they do not even show the NICs' count and rate */
    bool has_guessed_nics;    /* they do not show how many NICs a node has, in use or not */
    size_t order;             /* its position in the input */
    size_t sweep;             /* how many times its run had already swept this query over sizes */
    size_t fold;              /* the fold of a cross-validation that leaves it out */
    /* For what is no collective, such as a training step: its time in place of the query's. */
    double (*predict)(const model_system *system, const struct sample *item);
    void *context;
} sample;

/* Starts as all zeros. It owns its timings' strings. */
typedef struct sample_list {
    sample *items;
    size_t count;
    name_list texts;
} sample_list;

/* A part of a list. */
typedef struct sample_span {
    sample *items;
    size_t count;
} sample_span;

void sample_list_add(sample_list *list, const measurement *timing);
measurement_visitor sample_list_visit; /* adds the row to the list that is its context */
void sample_list_clear(sample_list *list);

/* Adds every timing in logs, CSV files and folders. */
bool sample_list_read(sample_list *list, char *const *paths, size_t count, import_hints hints,
                      model_error *error);

/* The caller frees `items`. */
sample_span samples_copy(sample_span samples);

/* Keeps at most `max_count`, evenly spread. */
void samples_thin(sample_span *samples, size_t max_count);

/* Its size times the bus factor: over a time, that is a bus bandwidth. */
double sample_bus_bytes(const sample *item);
double sample_bus_bytes_per_s(const sample *item); /* as measured */

/* Whether it timed a link with no collective library. Predict it on system_without_software(). */
bool sample_is_link(const sample *item);

/* Whether it timed a copy between the host and the GPU that is its `source`. */
bool sample_is_host_copy(const sample *item);

/* The prediction for its query, whose time_s is NaN if the system cannot run it. */
model_prediction sample_prediction(const model_system *system, const sample *item);

/* The predicted counterpart of the measured time. For a stream, that leaves out the latency. */
double sample_time_s(const model_system *system, const sample *item);

/* Whether its size is large enough to test the bandwidth. */
bool sample_shows_bandwidth(const model_system *system, const sample *item);

/* log(measured / predicted) */
double sample_residual(const model_system *system, const sample *item);

/* The mean of |log(measured / predicted)|; NaN if the system cannot run every sample. */
double samples_mean_residual(const model_system *system, sample_span samples);

/* The same, where a timing that is faster than predicted counts `fast_weight` times. */
double samples_weighted_residual(const model_system *system, sample_span samples,
                                 double fast_weight);

/* Copies the samples that are `inside` the fold, or else outside it. The caller frees `items`. */
sample_span samples_of_fold(sample_span all, size_t fold, bool inside);

/* The part of collectives, in order of kernel, that timed this one. */
sample_span samples_of_kernel(sample_span sorted, model_kernel kernel);

/* A curve is the timings of one query at several sizes. Sorting makes each curve contiguous, and
 * orders it by run, then by sweep, then by size. */
void samples_sort_by_curve(sample_span samples);
bool samples_share_curve(const sample *left, const sample *right);

/* These move a span, which starts as all zeros, to the next curve, or to the next part of a curve
 * that is one sweep of one run. They return false after the last. */
bool next_curve(sample_span sorted, sample_span *curve);
bool next_sweep(sample_span sorted, sample_span *sweep);

/* The largest size of a sorted curve that comes near its highest bandwidth, lone outliers aside. */
const sample *curve_peak(sample_span curve);

#endif
