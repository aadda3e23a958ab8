/* What was timed on a system, and how far a query lies from it. */
#ifndef MODELS_COLLECTIVE_EVIDENCE_H
#define MODELS_COLLECTIVE_EVIDENCE_H

#include "collective.h"

/* What bears on a time besides the operation, the group's size and the bytes. A default is 0. It
 * has no padding, so that memcmp() compares two. */
typedef struct call_settings {
    double skew;
    int algorithm;
    int protocol;
    int launch;
    int max_channels;
    int siblings;   /* those that share the group's nodes, itself included */
    int sums_8_bit; /* it adds values of a type that switches cannot, such as FP8 */
    int copies_per_token;
    int domains_per_token;
    int slice[MODEL_MAX_AXES];
    int axes;
    int twisted;
    int is_traffic_matrix; /* no timing has one */
} call_settings;

typedef struct range {
    double least;
    double most;
} range;

static inline bool is_within(double value, range limits)
{
    return value <= limits.most && value >= limits.least;
}

/* The kinds of group. Timings of one kind say little about another, whose links differ. */
typedef enum group_scope {
    SCOPE_NODE = 1 << 0,
    SCOPE_DOMAIN = 1 << 1, /* several nodes of one scale-up domain */
    SCOPE_NETWORK = 1 << 2
} group_scope;

static inline group_scope group_scope_of(int nodes, bool crosses_network)
{
    return nodes == 1 ? SCOPE_NODE : crosses_network ? SCOPE_NETWORK : SCOPE_DOMAIN;
}

/* Groups and sizes over which one operation was timed. */
typedef struct timed_range {
    model_op op;
    unsigned scopes; /* a bit for each group_scope */
    range ranks;
    range nodes;
    range ranks_per_node; /* on the fullest node */
    range bytes;
    call_settings settings;
    /* It stands for `evidence.ranks` and the like, which do not say what was forced. It covers any
     * algorithm that the library would pick by itself, under any protocol. */
    bool is_summary;
    bool has_defaults; /* in all of its settings */
} timed_range;

/* What was timed of the library, or of one kernel. */
typedef struct timed_table {
    int first[OP_COUNT + 1]; /* the ranges are in order of operation; the last entry counts them */
    timed_range ranges[];
} timed_table;

static inline const timed_table *timings_of(const collective *call)
{
    return call->system->timed[running_kernel(call)];
}

typedef struct nearest_range {
    const timed_range *timed; /* NULL if there is none */
    double distance; /* the largest factor by which one of its counts is missed; 1 within */
} nearest_range;

/* The nearest range of the call's operation, kind of group and settings. */
nearest_range nearest_like(const collective *call);

/* The nearest of any kind: by operation first, then by kind of group, and then by settings. */
nearest_range nearest_of_all(const collective *call);

bool has_settings_of(const timed_range *timed, const collective *call);

static inline group_scope collective_scope(const collective *call)
{
    return group_scope_of(collective_nodes(call), call->group.has_network);
}

#endif
