/* A group's view of the fabric: for each tier that it uses, the hops and the links it has there. */
#ifndef MODELS_VIEW_H
#define MODELS_VIEW_H

#include "placement.h"

/* A "unit" is a domain of the tier within: a rank on the innermost tier, a node on most networks.
 * A "load" is the bytes on the busiest link. */
typedef struct level {
    const fabric_tier *tier;
    int fanout;     /* units that this level joins in one domain */
    int unit_ranks; /* in the fullest unit */
    int peers;      /* ranks that a rank first meets on this level */
    int ring_steps; /* of the n - 1 that take a piece round a ring */

    double per_unit;   /* units over ranks */
    double ring_share; /* of a ring's hops */
    double peer_share; /* of the ranks */

    double links;         /* that a rank has here, before any sharing */
    double ring_load;     /* when each rank sends a byte, on average, to neighbouring units */
    double exchange_load; /* the same, to all the other units */
    double root_load;     /* when one rank sends a byte, split among them */
    double pair_load;     /* when one rank in each unit sends a byte to the next unit */

    double neighbour_s; /* latency beyond one hop: to the next unit, on average */
    double farthest_s;  /* and to the farthest */
    int hops;           /* to the farthest */
} level;

typedef struct view {
    int ranks;
    double per_rank;   /* 1 / ranks */
    double sent_share; /* of an all-to-all's size, by the busiest rank to others */
    double kept_share; /* and to itself */
    int level_count;   /* 0 for a single rank */
    unsigned lanes;    /* that all its links allow */
    bool has_network;  /* as its last level */
    level levels[MODEL_MAX_TIERS];
} view;

void view_build(const fabric *system, const placement *placed, view *built);

#endif
