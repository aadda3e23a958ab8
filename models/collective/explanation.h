/* A candidate's time, taken apart. */
#ifndef MODELS_COLLECTIVE_EXPLANATION_H
#define MODELS_COLLECTIVE_EXPLANATION_H

#include "candidate.h"

/* Fills the times and the chain from line rate to attained rate. */
void explain_candidate(const collective *call, const candidate *which, double bytes,
                       model_candidate *parts);

#endif
