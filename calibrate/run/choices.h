/* The algorithms and protocols that NCCL's settings leave it, and how a fit is told of them. */
#ifndef CALIBRATE_CHOICES_H
#define CALIBRATE_CHOICES_H

#include "measure/support/names.h"
#include "measure/support/nccl_settings.h"
#include "run/record.h"

enum {
    COLLECTIVE_OPS = MODEL_P2P /* the operations before it */
};

/* Of algorithms, or of protocols. */
typedef struct choice_limits {
    bool is_set;                      /* NCCL_ALGO or NCCL_PROTO has a value */
    choice_set usual[COLLECTIVE_OPS]; /* without any setting */
    choice_set allowed[COLLECTIVE_OPS];
} choice_limits;

typedef struct library_choices {
    choice_limits algorithms;
    choice_limits protocols;
} library_choices;

/* Fails if NCCL of this version would refuse a setting. */
bool choices_read(library_choices *self, int version, model_error *error);

/* Whether NCCL_ALGO or NCCL_PROTO is set, so that an operation may have nothing to run with. */
bool choices_are_limited(const library_choices *self);

/* Where one algorithm or protocol is left, puts it in the query. False if none is left. */
bool choices_force(const library_choices *self, model_query *query);

/* Adds the "NAME=VALUE" settings that limit a system likewise. Warns of what they cannot express,
 * and of operations that cannot run. */
void choices_as_settings(const library_choices *self, name_list *settings, record *results);

#endif
