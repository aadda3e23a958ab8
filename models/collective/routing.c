#include "routing.h"

#include "models/arithmetic.h"

#include <math.h>

/* How many targets of one kind, and how many nodes, a token reaches on average. */
typedef struct reach_counts {
    double targets;
    double nodes;
} reach_counts;

/* Of g targets that share E experts, k different experts lie on g (1 - C(E - E/g, k) / C(E, k)).
 * Each factor is divided by E, which keeps the products in range. */
static inline double reach_freely(const model_query *query, int targets)
{
    double per_expert = 1.0 / query->experts;
    double elsewhere = 1 - 1.0 / targets;
    double missing = 1;
    double all = 1;
    for (int drawn = 0; drawn < query->top_k; drawn++) {
        missing *= max(elsewhere - drawn * per_expert, 0);
        all *= 1 - drawn * per_expert;
    }
    return targets * (1 - missing / all);
}

/* Some of all tokens, such as those that have reached a certain number of nodes so far. */
typedef struct token_share {
    double probability;
    double reached; /* their mean number of targets, times that probability */
} token_share;

/* Each of these tokens draws one more expert, with the chances of a new node and, summed over the
 * tokens, of a new target. Returns those that reach a new node, and leaves the rest. Targets and
 * nodes nest, so the rarer of the two events implies the other. */
static inline token_share draw_expert(token_share *tokens, double new_node, double new_target)
{
    token_share moving = {new_node * tokens->probability, new_node * tokens->reached};
    moving.reached += min(new_target, moving.probability);
    tokens->probability -= moving.probability;
    tokens->reached += new_target - moving.reached;
    return moving;
}

/* A router with a cap takes experts in order of score. Once a token has reached `max_nodes` nodes,
 * it takes only experts on those. This follows that Markov chain through the k draws. */
static inline reach_counts reach_within_cap(const model_query *query, int nodes, int targets)
{
    int cap = query->max_nodes;
    double experts = query->experts;
    double node_experts = experts / nodes;
    double target_experts = experts / targets;
    token_share by_nodes[MAX_TOP_K];
    by_nodes[1] = (token_share){1, 1};
    for (int drawn = 1; drawn < query->top_k; drawn++) {
        int last = min_int(drawn + 1, cap);
        token_share top = drawn < cap ? (token_share){0, 0} : by_nodes[cap];
        if (drawn >= cap)
            top.reached +=
                max(top.probability * cap * node_experts - top.reached * target_experts, 0) /
                (cap * node_experts - drawn);
        double per_expert = 1 / (experts - drawn);
        token_share arriving = {0, 0};
        for (int used = 1; used < last; used++) {
            token_share here = by_nodes[used];
            token_share leaving = draw_expert(
                &here, min((nodes - used) * node_experts * per_expert, 1),
                (here.probability * experts - here.reached * target_experts) * per_expert);
            by_nodes[used] = (token_share){here.probability + arriving.probability,
                                           here.reached + arriving.reached};
            arriving = leaving;
        }
        by_nodes[last] =
            (token_share){top.probability + arriving.probability, top.reached + arriving.reached};
    }
    reach_counts mean = {0, 0};
    for (int used = 1; used <= cap; used++) {
        mean.targets += by_nodes[used].reached;
        mean.nodes += used * by_nodes[used].probability;
    }
    return mean;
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
    double ranks_reached;
    double domains_reached = 1;
    if (query->max_nodes && query->max_nodes < min_int(nodes, query->top_k)) {
        reach_counts mean = reach_within_cap(query, nodes, query->ranks);
        ranks_reached = mean.targets;
        if (domains > 1)
            domains_reached =
                domains == nodes ? mean.nodes : reach_within_cap(query, nodes, domains).targets;
    } else {
        ranks_reached = reach_freely(query, query->ranks);
        if (domains > 1)
            domains_reached = reach_freely(query, domains);
    }
    /* With fewer experts than targets the formulas exceed k, but a copy still goes to only one. */
    return (token_reach){min(ranks_reached / query->top_k, 1),
                         min(domains_reached / query->top_k, 1)};
}
