/* What an algorithm does on each level, whatever the protocol: its steps and its traffic. */
#ifndef MODELS_SCHEDULE_H
#define MODELS_SCHEDULE_H

#include "method.h"
#include "models/fabric/view.h"

/* Traffic and loads are for each byte of the collective's size. */
typedef struct stage {
    double steps;   /* one after another */
    double traffic; /* bytes that a rank sends, on average */
    double load;    /* bytes on the busiest link */
} stage;

typedef struct schedule {
    stage stages[MODEL_MAX_TIERS]; /* one for each level */
    double extra_s;                /* further hops, and addressing peers */
    double local_steps;            /* within domains, that a ring's network hops hold up */
    double pipelined_share;   /* of the steps, that a chunk waits for before the links are full */
    double kernel_bytes;      /* that the busiest rank's kernel moves */
    double kernel_s_per_byte; /* a limit from using few channels; 0 if none */
    double copy_scale;        /* what copying a rank's own share does to the time within a domain */
    bool phased;              /* levels take turns, and do not overlap */
} schedule;

/* The view has at least one level, and the method is one for the query's operation. */
refusal schedule_build(const fabric *system, const view *group, const model_query *query,
                       method which, schedule *built);

#endif
