/* Candidates: a method's schedule, costed under each protocol. */
#ifndef MODELS_CANDIDATE_H
#define MODELS_CANDIDATE_H

#include "curve.h"
#include "schedule.h"

/* A group and an operation, resolved against a system. */
typedef struct collective {
    const fabric *system;
    const model_query *query;
    placement placed;
    view group;
} collective;

/* A method's curves, by protocol. */
typedef struct method_curves {
    double launch_s;
    double latency_s[LANES];
    double s_per_byte[LANES];
    const double *ramp;
    const double *overlap;
} method_curves;

typedef struct candidate {
    method method;
    protocol_index protocol;
    schedule plan;
    curve cost;
} candidate;

static inline double launch_s(const collective *call)
{
    const library_description *library = &call->system->description->library;
    return call->query->launch == MODEL_LAUNCH_GRAPH ? library->graph_launch_s : library->launch_s;
}

/* Whether the system and the query let a method be tried. */
refusal method_refusal(const collective *call, method which);

/* The protocols that a method may use here, a bit for each. */
unsigned usable_protocols(const collective *call, method which);

/* Why a protocol is not among them. */
refusal protocol_refusal(const collective *call, method which, protocol_index protocol);

/* Builds a candidate, even one that the query would not try. */
refusal candidate_build(const collective *call, method which, protocol_index protocol,
                        candidate *built);

refusal cheapest_candidate(const collective *call, double bytes, candidate *cheapest);

#endif
