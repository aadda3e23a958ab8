/* The faults that a cluster may have, each as a change to its system. */
#ifndef MEASURE_FAULTS_H
#define MEASURE_FAULTS_H

#include <flitwise/model.h>

enum {
    MAX_FAULT_SETTINGS = 5,
    MAX_FAULT_DIALS = 2
};

typedef enum fault_place {
    PLACE_NETWORK,  /* its names are those below the network tier */
    PLACE_SCALE_UP, /* below each other tier in turn */
    PLACE_SYSTEM
} fault_place;

typedef enum dial_kind {
    DIAL_NONE,
    DIAL_FEWER,   /* any smaller count */
    DIAL_HALVED,  /* a half, a quarter, an eighth or a sixteenth */
    DIAL_LOWERED, /* by any factor */
    DIAL_RAISED
} dial_kind;

/* A parameter whose value under the fault has to be found. */
typedef struct fault_dial {
    const char *name;
    dial_kind kind;
} fault_dial;

typedef struct fault {
    const char *key; /* for scripts */
    const char *title;
    const char *look_at;
    fault_place place;
    bool spares_verbs; /* an RDMA benchmark on host memory cannot show it */
    model_override settings[MAX_FAULT_SETTINGS];
    fault_dial dials[MAX_FAULT_DIALS];
} fault;

/* Ends with a NULL key. */
extern const fault known_faults[];

#endif
