/* A whole training step, from the costs of its parts and their places in the pipeline. */
#ifndef MODELS_TRAINING_STEP_H
#define MODELS_TRAINING_STEP_H

#include "pace.h"

/* Every call of a step, on the rank that sets the pace. */
typedef struct ledger {
    traffic calls;
    double counts[PURPOSES];
    double exposed_s[PURPOSES];
} ledger;

static inline load booked(const ledger *book, purpose why)
{
    return load_times(book->calls.transfers[why].each, book->counts[why]);
}

/* Each fills in its own fields of `step`. */
void step_memory(const step_basis *basis, model_step *step);
void step_time(const step_basis *basis, const pace *found, model_step *step, ledger *book);

#endif
