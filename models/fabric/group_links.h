/* The links that a placed group can use, and how heavily each kind of traffic loads them. */
#ifndef MODELS_FABRIC_GROUP_LINKS_H
#define MODELS_FABRIC_GROUP_LINKS_H

#include "placement.h"

/* A level is one tier as a group uses it. Its links join "units", the domains of the next tier in:
 * single ranks on the innermost tier, and nodes on most networks. */
typedef struct level {
    const fabric_tier *tier;
    int fanout;     /* the group's units in one domain of this tier */
    int unit_ranks; /* the group's ranks in the fullest unit */
    int peers;      /* the ranks that a rank reaches on this level and on none within it */
    int ring_steps; /* how many of the n - 1 steps round a ring are on this level */

    double per_unit;   /* units over ranks: a rank's share of its unit's traffic */
    double ring_share; /* the share of a ring's n hops that are on this level */
    double peer_share; /* peers over ranks */

    double links; /* that a rank has here, before other groups take their share */

    /* The bytes on the busiest link, when ... */
    double ring_load;     /* each rank sends a byte, on average, to neighbouring units */
    double exchange_load; /* each rank sends a byte, on average, spread over all other units */
    double root_load;     /* one rank sends a byte, spread over all other units */
    double pair_load;     /* one rank in each unit sends a byte to the next unit */

    double staging_s_per_byte; /* in host memory, when each rank sends a byte, on average */

    double neighbour_s; /* the latency beyond the first hop, to the next unit on average */
    double farthest_s;  /* the same, to the farthest unit */
    int hops;           /* to the farthest unit */
} level;

typedef struct group_links {
    int ranks;
    double per_rank;   /* 1 / ranks */
    double sent_share; /* the share of an all-to-all's size that the busiest rank sends to others */
    double kept_share; /* the share that a rank copies to itself */
    int level_count;   /* 0 for a single rank */
    bool has_network;  /* the last level is the network */
    bool has_passing_traffic; /* some level may carry that of one farther out */
    level levels[MODEL_MAX_TIERS];
} group_links;

void group_links_build(const fabric *system, const placement *placed, group_links *built);

#endif
