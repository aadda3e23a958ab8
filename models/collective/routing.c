#include "routing.h"

#include "models/arithmetic.h"

#include <math.h>

enum {
    TARGET_RANKS,
    TARGET_DOMAINS,
    TARGET_KINDS
};

/* Of g targets that share E experts, k different experts lie on g (1 - C(E - E/g, k) / C(E, k)). */
static inline void reach_freely(const model_query *query, const double *targets, double *reached)
{
    double missed[TARGET_KINDS] = {1, 1};
    double elsewhere[TARGET_KINDS];
    for (int kind = 0; kind < TARGET_KINDS; kind++)
        elsewhere[kind] = query->experts - query->experts / targets[kind];
    for (int drawn = 0; drawn < query->top_k; drawn++)
        for (int kind = 0; kind < TARGET_KINDS; kind++)
            missed[kind] *= max(elsewhere[kind] - drawn, 0) / (query->experts - drawn);
    for (int kind = 0; kind < TARGET_KINDS; kind++)
        reached[kind] = targets[kind] * (1 - missed[kind]);
}

/* The tokens that have reached a certain number of nodes so far. */
typedef struct routing_state {
    double probability;
    double reached[TARGET_KINDS]; /* the mean number of targets, times that probability */
} routing_state;

/* Each token of a state draws one more expert, each with the chance `per_expert`. Those that draw
 * it on a new node, with the chance `new_node`, move on to the next state. Targets and nodes nest,
 * so the rarer of a new target and a new node implies the other. */
static inline void draw_expert(routing_state *state, double new_node, double per_expert,
                               double experts, const double *target_experts)
{
    double moving = new_node * state->probability;
    for (int kind = 0; kind < TARGET_KINDS; kind++) {
        double new_target =
            (state->probability * experts - state->reached[kind] * target_experts[kind]) *
            per_expert;
        double moved = new_node * state->reached[kind] + min(new_target, moving);
        state[1].reached[kind] += moved;
        state->reached[kind] += new_target - moved;
    }
    state[1].probability += moving;
    state->probability -= moving;
}

/* A router with a cap takes experts in order of score. Once a token has reached `max_nodes` nodes,
 * it takes only experts on those. This follows that Markov chain through the k draws. */
static inline void reach_within_cap(const model_query *query, int nodes, const double *targets,
                                    double *reached)
{
    int cap = query->max_nodes;
    double experts = query->experts;
    double node_experts = experts / nodes;
    double target_experts[TARGET_KINDS] = {experts / targets[0], experts / targets[1]};
    routing_state states[MAX_TOP_K];
    routing_state *full = &states[cap];
    states[0] = (routing_state){.probability = 1};
    for (int drawn = 0; drawn < query->top_k; drawn++) {
        if (drawn < cap)
            states[drawn + 1] = (routing_state){0};
        for (int kind = 0; drawn >= cap && kind < TARGET_KINDS; kind++)
            full->reached[kind] += max(full->probability * cap * node_experts -
                                           full->reached[kind] * target_experts[kind],
                                       0) /
                                   (cap * node_experts - drawn);
        double per_expert = 1 / (experts - drawn);
        for (int used = min_int(drawn, cap - 1); used >= (drawn > 0); used--)
            draw_expert(&states[used], min((nodes - used) * node_experts * per_expert, 1),
                        per_expert, experts, target_experts);
    }
    for (int kind = 0; kind < TARGET_KINDS; kind++) {
        reached[kind] = 0;
        for (int used = 1; used <= cap; used++)
            reached[kind] += states[used].reached[kind];
    }
}

/* A `fan_out` all-to-all knows no experts. Each of a token's k copies goes to a random one of the m
 * domains allowed, so it reaches m (1 - (1 - 1/m)^k). Within a domain, every copy is sent. */
static inline token_reach reach_of_copies(const model_query *query, int domains)
{
    double copies = max_int(query->copies_per_token, 1);
    double allowed =
        query->domains_per_token ? min_int(query->domains_per_token, domains) : domains;
    return (token_reach){1, allowed * (1 - pow(1 - 1 / allowed, copies)) / copies};
}

RARE token_reach routing_reach(const model_query *query, int nodes, int domains)
{
    if (!query->experts)
        return reach_of_copies(query, domains);
    const double targets[TARGET_KINDS] = {query->ranks, domains};
    double reached[TARGET_KINDS];
    if (query->max_nodes && query->max_nodes < min_int(nodes, query->top_k))
        reach_within_cap(query, nodes, targets, reached);
    else
        reach_freely(query, targets, reached);
    /* With fewer experts than targets the formulas exceed k, but a copy still goes to only one. */
    return (token_reach){min(reached[TARGET_RANKS] / query->top_k, 1),
                         min(reached[TARGET_DOMAINS] / query->top_k, 1)};
}
