/* Selects the timings that say something about a system, and places them on it. */
#ifndef MEASURE_SAMPLE_SET_H
#define MEASURE_SAMPLE_SET_H

#include "measure/check/samples.h"

typedef struct sample_set {
    sample_span all;         /* sorted by curve: the collectives, and then the links */
    sample_span collectives; /* these show the software's costs */
    sample_span links;       /* these show the links' own rates and latencies */
} sample_set;

/* Warns of the timings that it leaves out, and removes them from `timings`, which the result
 * points into. With `run`, only that run's are kept. Fails if timings do not fit the system or
 * beat its links, since then it is the wrong system. */
bool sample_set_select(sample_set *gathered, const model_system *system, sample_list *timings,
                       const char *run, model_error *error);

/* Splits samples that are sorted by curve. */
sample_set sample_set_split(sample_span sorted);

#endif
