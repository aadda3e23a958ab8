#include "routing.h"

#include "models/arithmetic.h"

#include <math.h>

/* How many ranks and domains a token reaches, on average. */
typedef struct reach_counts {
    double ranks;
    double domains;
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

/* The tokens that have reached a certain number of nodes so far. */
typedef struct routing_state {
    double weight; /* in proportion to their probability, but for the choice of those nodes */
    double missed; /* weight x the mean number of those nodes' ranks that they have not reached */
} routing_state;

/* A router with a cap takes experts in order of score. Once a token has reached `max_nodes` nodes,
 * it takes only experts on those. This follows that Markov chain through the k draws, and leaves
 * the tokens that reach u nodes in states[u]. Experts are counted as shares of them all. */
static inline void route_within_cap(const model_query *query, int nodes, routing_state *states)
{
    int cap = query->max_nodes;
    double per_expert = 1.0 / query->experts;
    double per_node = 1.0 / nodes;
    double per_rank = 1.0 / query->ranks;
    double other_ranks = query->ranks * per_node - 1; /* on a node that a token has just reached */
    routing_state full = {0, 0};
    states[1] = (routing_state){1, other_ranks};
    if (cap == 1)
        full = states[1];
    for (int drawn = 1; drawn < query->top_k; drawn++) {
        double taken = drawn * per_expert;
        full.weight *= 1 - taken;
        if (drawn >= cap)
            full.missed *= (1 - taken) * max(1 - per_rank / (cap * per_node - taken), 0);
        routing_state arriving = {0, 0};
        double left = -taken; /* the experts that are left on the nodes reached */
        for (int used = 1; used < cap && used <= drawn; used++) {
            routing_state here = states[used];
            left += per_node;
            states[used] = (routing_state){here.weight * max(left, 0) + arriving.weight,
                                           here.missed * max(left - per_rank, 0) + arriving.missed};
            arriving = (routing_state){here.weight, here.missed + here.weight * other_ranks};
        }
        if (drawn + 1 < cap)
            states[drawn + 1] = arriving;
        else
            full = (routing_state){full.weight + arriving.weight, full.missed + arriving.missed};
    }
    states[cap] = full;
}

/* The u nodes that a token reaches are any u of them, which gives the number of their domains. */
static inline reach_counts reach_within_cap(const model_query *query, int nodes, int domains)
{
    routing_state states[MAX_TOP_K];
    route_within_cap(query, nodes, states);
    double per_node = 1.0 / nodes;
    double choices = 1; /* of the nodes after the first, each as a share of all nodes */
    double choices_elsewhere = 1 - 1.0 / domains; /* those that all miss a certain domain */
    double total = 0;
    double ranks = 0;
    double domain_missed = 0;
    for (int used = 1; used <= query->max_nodes; used++) {
        total += choices * states[used].weight;
        ranks +=
            choices * (states[used].weight * used * query->ranks * per_node - states[used].missed);
        domain_missed += choices_elsewhere * states[used].weight;
        choices *= 1 - used * per_node;
        choices_elsewhere *= max(1 - 1.0 / domains - used * per_node, 0);
    }
    return (reach_counts){ranks / total,
                          domains > nodes ? ranks / total : domains * (1 - domain_missed / total)};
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
    reach_counts reached;
    if (query->max_nodes && query->max_nodes < min_int(nodes, query->top_k))
        reached = reach_within_cap(query, nodes, domains);
    else
        reached = (reach_counts){reach_freely(query, query->ranks),
                                 domains > 1 ? reach_freely(query, domains) : 1};
    /* With fewer experts than targets the formulas exceed k, but a copy still goes to only one. */
    return (token_reach){min(reached.ranks / query->top_k, 1),
                         min(reached.domains / query->top_k, 1)};
}
