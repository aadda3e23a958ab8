/* A candidate is one of the library's algorithms under one protocol variant, or one of a kernel's
 * schemes. The cheapest is the prediction. */
#ifndef MODELS_COLLECTIVE_CANDIDATE_H
#define MODELS_COLLECTIVE_CANDIDATE_H

#include "kernel_cost.h"

enum {
    MAX_CANDIDATES = ALGORITHM_COUNT * VARIANT_COUNT + SCHEME_COUNT
};

typedef struct candidate {
    model_kernel kernel;
    scheme_id scheme;              /* of a kernel */
    algorithm_id algorithm;        /* of the library, like `variant` */
    int variant;                   /* a protocol, or LL on a single channel */
    stage stages[MODEL_MAX_TIERS]; /* the steps and traffic on each level of the group */
    alpha_beta cost;
} candidate;

static inline model_algorithm candidate_algorithm(const candidate *which)
{
    return which->kernel ? scheme_names[which->scheme] : algorithms[which->algorithm].public_name;
}

static inline model_protocol candidate_protocol(const candidate *which)
{
    return which->kernel ? MODEL_PROTOCOL_AUTO : variant_public_protocol(which->variant);
}

/* A wide send is a send on all channels, which only a long one gets. The model charges that delay
 * as latency, but bytes move during it, so it is reported as transfer. */
static inline double wide_send_wait_s(const collective *call, const candidate *which)
{
    return !which->kernel && which->algorithm == ALGORITHM_WIDE_SEND
               ? library_of(call)->algorithms[ALGORITHM_WIDE_SEND].base_s
               : 0;
}

/* The cost of every candidate that can run: first the library's, and then a kernel's. */
typedef struct candidate_costs {
    int count;
    int library_count;
    double line_s_per_byte; /* the least of any of them */
    alpha_beta costs[MAX_CANDIDATES];
    double times_s[MAX_CANDIDATES]; /* at the size for which the cheapest was sought */
} candidate_costs;

/* The time of the busiest link at its line rate, for each byte of the size. */
static inline double line_s_per_byte(const collective *call, const stage *stages)
{
    double most = 0;
    for (int i = 0; i < call->group.level_count; i++)
        most = max(most, stages[i].load * call->group.levels[i].tier->line_s_per_byte);
    return most;
}

/* A bit for each algorithm that the query and the library's settings allow. */
unsigned algorithms_to_try(const collective *call);

/* Builds one candidate for a group of several ranks. Its algorithm and variant are set even when it
 * is refused. */
refusal candidate_build(const collective *call, algorithm_id which, int variant, candidate *built);

/* The same for a scheme of the query's kernel. */
refusal candidate_of_scheme(const collective *call, scheme_id which, candidate *built);

/* A group of one rank has one candidate, which costs nothing. */
refusal cheapest_candidate(const collective *call, double bytes, candidate *cheapest,
                           candidate_costs *all);

/* Takes a candidate's time apart, and fills in the chain from line rate to attained rate. */
void explain_candidate(const collective *call, const candidate *which, double bytes,
                       model_candidate *parts);

#endif
