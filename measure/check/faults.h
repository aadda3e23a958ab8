/* The faults that a cluster may have. Each is modelled as a change to the system's parameters. */
#ifndef MEASURE_FAULTS_H
#define MEASURE_FAULTS_H

#include <flitwise/model.h>

enum {
    MAX_FAULT_SETTINGS = 5,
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

/* A parameter whose value under the fault is fitted to the timings. */
typedef struct fault_parameter {
    const char *name;
    value_search search;
} fault_parameter;

typedef struct fault {
    const char *key; /* a short stable name, printed in JSON */
    const char *title;
    const char *look_at; /* advice on confirming it */
    fault_place place;
    bool hidden_on_host_rdma; /* an RDMA benchmark on host memory cannot show it */
    model_override settings[MAX_FAULT_SETTINGS]; /* fixed changes; unused ones have no name */
    fault_parameter parameters[MAX_FAULT_PARAMETERS];
} fault;

extern const fault known_faults[];
extern const size_t known_fault_count;

const fault *fault_named(const char *key);

#endif
