/* Turns the model's reason for refusing a query into a status and a message. */
#ifndef LIB_REFUSAL_H
#define LIB_REFUSAL_H

#include "models/refusal.h"

#include <flitwise/model.h>

model_status refusal_status(refusal cause);

/* NULL for REFUSAL_NONE. */
const char *refusal_reason(refusal cause);

/* Returns the status, and puts the reason in `error` with the query's and the system's figures. */
model_status refuse(const model_system *system, const model_query *query, refusal cause,
                    model_error *error);

#endif
