/* What an algorithm does on each level, whatever the protocol: its steps and its traffic. */
#ifndef MODELS_SCHEDULE_H
#define MODELS_SCHEDULE_H

#include "view.h"

/* Traffic and loads are for each byte of the collective's size. */
typedef struct stage {
    double steps;   /* one after another */
    double traffic; /* bytes that a rank sends, on average */
    double load;    /* bytes on the busiest link */
} stage;

typedef struct schedule {
    stage stages[MODEL_MAX_TIERS]; /* one for each level */
    double extra_s;                /* further hops, and posting messages */
    double kernel_bytes;           /* that the busiest rank's kernel moves */
    double copy_bytes;             /* that it copies within its own memory */
    bool phased;                   /* levels take turns, and do not overlap */
} schedule;

/* The methods that can do an operation, a bit for each. */
unsigned methods_for_op(model_op op);

model_algorithm method_algorithm(method which);

/* The view has at least one level, and the method is one for the query's operation. */
refusal schedule_build(const fabric *system, const view *group, const model_query *query,
                       method which, schedule *built);

#endif
