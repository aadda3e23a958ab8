/* The line that tells a reader what stands behind a prediction. */
#ifndef LIB_NEAREST_EVIDENCE_H
#define LIB_NEAREST_EVIDENCE_H

#include "models/collective/collective.h"

/* `evidence` is that of the prediction. Returns the whole length, as snprintf() does. */
size_t describe_nearest_evidence(const collective *call, model_evidence evidence, char *text,
                                 size_t capacity_bytes);

#endif
