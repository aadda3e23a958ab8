/* A candidate is one of the library's algorithms under one protocol variant, or one of a kernel's
 * schemes. The cheapest is the prediction. */
#ifndef MODELS_COLLECTIVE_CANDIDATE_H
#define MODELS_COLLECTIVE_CANDIDATE_H

#include "cost_row.h"
#include "kernel_cost.h"

/* A candidate's index is its row x LANES + its lane. Each algorithm has a row, with a lane for each
 * variant, and the schemes follow. */
enum {
    FIRST_SCHEME_INDEX = ALGORITHM_COUNT * LANES,
    COST_ROWS = ALGORITHM_COUNT + (SCHEME_COUNT + LANES - 1) / LANES,
    MAX_CANDIDATES = COST_ROWS * LANES,
    LIBRARY_ROWS = (1 << ALGORITHM_COUNT) - 1 /* a bit for each */
};
_Static_assert((int)COST_ROWS <= MAX_ROWS, "a set of candidates has a bit for each");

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

/* The cost of every candidate that can run. */
typedef struct candidate_costs {
    uint64_t runnable;      /* a bit for each candidate */
    unsigned used_rows;     /* a bit for each row that has any; the others are not set */
    double line_s_per_byte; /* the least of any candidate */
    cost_row rows[COST_ROWS];
    double lines_s_per_byte[MAX_CANDIDATES];
    schedule plans[ALGORITHM_COUNT + 1]; /* of each algorithm, and of the kernel */
} candidate_costs;

/* Why an algorithm that does the operation cannot run under this variant, on several ranks. */
refusal candidate_refusal(const collective *call, algorithm_id which, int variant);

/* Fails if no candidate can run. A group of one rank has one, which costs nothing. */
refusal cost_candidates(const collective *call, candidate_costs *all);

/* No cluster is quicker than this: the time of the candidate's busiest link at its line rate. */
static inline double line_rate_time_s(const candidate_costs *all, int index, double bytes)
{
    return bytes * all->lines_s_per_byte[index];
}

/* Sets only what tells the candidate from others, which one that cannot run has too. */
void name_candidate(const collective *call, int index, candidate *named);

/* Gathers all of a candidate that can run. */
void candidate_at(const collective *call, const candidate_costs *all, int index, candidate *found);

/* Takes a candidate's time apart, and fills in the chain from line rate to attained rate. */
void explain_candidate(const collective *call, const candidate_costs *all, int index, double bytes,
                       model_candidate *parts);

#endif
