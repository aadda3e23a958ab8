/* The timings that say something about a system, sorted by what they inform. */
#ifndef MEASURE_EVIDENCE_H
#define MEASURE_EVIDENCE_H

#include "measure/check/samples.h"

typedef struct evidence {
    sample_span all;         /* sorted by curve: the collectives, and then the links */
    sample_span collectives; /* inform the library and the links' `transport` */
    sample_span links;       /* inform the links themselves */
} evidence;

/* Warns of the timings that it leaves out, and removes them from `timings`, which the result
 * points into. With `run`, only that run's are kept. Fails if timings do not fit the system or
 * beat its links, since then it is the wrong system. */
bool evidence_gather(evidence *gathered, const model_system *system, sample_list *timings,
                     const char *run, model_error *error);

/* Splits samples that are sorted by curve. */
evidence evidence_of(sample_span sorted);

/* The system on which link timings are predicted. The caller closes it. */
model_system *system_without_software(const model_system *system);

#endif
