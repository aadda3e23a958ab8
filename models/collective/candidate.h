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

typedef struct candidate {
    method method;
    int lane;
    stage stages[MODEL_MAX_TIERS];
    curve cost;
} candidate;

static inline double launch_s(const collective *call)
{
    const library_description *library = &call->system->description->library;
    return call->query->launch == MODEL_LAUNCH_GRAPH ? library->graph_launch_s : library->launch_s;
}

/* A wide send's base is the time that a narrow one has reached by then, so it is no latency. */
static inline double plateau_s(const collective *call, const candidate *which)
{
    const library_description *library = &call->system->description->library;
    return which->method == METHOD_WIDE_SEND ? library->methods[METHOD_WIDE_SEND].base_s : 0;
}

/* Builds one candidate. Its method and lane are set even when it cannot run or would not be tried.
 */
refusal candidate_build(const collective *call, method which, int lane, candidate *built);

refusal cheapest_candidate(const collective *call, double bytes, candidate *cheapest);

#endif
