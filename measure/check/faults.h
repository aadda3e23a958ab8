/* The faults that a cluster may have. Each is modelled as a change to the system's parameters. */
#ifndef MEASURE_FAULTS_H
#define MEASURE_FAULTS_H

#include "measure/check/samples.h"

enum {
    MAX_FAULT_SETTINGS = 4,
    MAX_FAULT_PARAMETERS = 2
};

typedef enum fault_place {
    PLACE_NETWORK, /* its parameter names are relative to the network tier */
    PLACE_DIRECT,  /* relative to a tier of direct links; each is tried in turn */
    PLACE_PCIE,    /* likewise, to a tier of PCIe */
    PLACE_SYSTEM,  /* they are full names, such as library.launch */
    PLACE_NONE     /* it is not modelled: a log states it, or the timings' shape shows it */
} fault_place;

/* The values that are tried for a fault parameter, given its healthy value. */
typedef enum value_search {
    SEARCH_LOWER_COUNTS, /* every integer from 1 to one below the healthy value */
    SEARCH_HALVINGS,     /* a half, a quarter, an eighth or a sixteenth */
    SEARCH_LOWER,        /* continuous: lower by any factor */
    SEARCH_HIGHER        /* continuous: higher by any factor */
} value_search;

typedef struct fault {
    const char *key; /* a short stable name, printed in JSON */
    const char *title;
    const char *look_at; /* advice on confirming it */
    fault_place place;
    bool hidden_on_host_rdma; /* an RDMA benchmark on host memory cannot show it */
    model_override settings[MAX_FAULT_SETTINGS]; /* fixed changes; unused ones have no name */
    struct {
        const char *name;
        value_search search;
    } parameters[MAX_FAULT_PARAMETERS]; /* whose values are fitted to the timings */
} fault;

/* A fault that would explain the timings. */
typedef struct cause {
    const fault *what;
    char detail[512]; /* "network.nics 2, not 8", or the line that states it */
    double residual; /* the mean of |log(measured / predicted)| with the fault; NaN if not fitted */
    double score; /* lower is likelier: a penalised residual, or negative for one that was seen */
} cause;

extern const fault known_faults[];
extern const size_t known_fault_count;

const fault *fault_named(const char *key);

/* How many of its parameters can take any value, and so could fit by luck. */
int fault_continuous_parameters(const fault *what);

/* Fits the fault on each tier that may have it, and returns the best fit that leaves less than
 * `max_residual`. Its score is infinite if there is none. */
cause fault_fit(const fault *what, const model_system *system, sample_span samples,
                double max_residual);

#endif
