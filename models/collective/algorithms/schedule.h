/* What an algorithm does on each level of a group, whatever the protocol: its steps and traffic. */
#ifndef MODELS_COLLECTIVE_SCHEDULE_H
#define MODELS_COLLECTIVE_SCHEDULE_H

#include "models/arithmetic.h"
#include "models/collective/collective.h"

/* The work on one level. Bytes are counted for each byte of the collective's size. */
typedef struct stage {
    double steps;   /* that run one after another */
    double traffic; /* the bytes that a rank sends, on average */
    double load;    /* the bytes on the busiest link */
} stage;

typedef struct schedule {
    stage stages[MODEL_MAX_TIERS]; /* one for each level */
    double extra_s;           /* latency beyond the steps': further hops, and addressing peers */
    double local_steps;       /* a ring's steps within domains, which wait for its network hops */
    double pipelined_share;   /* the share of the steps that pass before every link is busy */
    double kernel_bytes;      /* what the busiest rank's kernel moves, for each byte of the size */
    double kernel_s_per_byte; /* a limit from using few channels; 0 if there is none */
    double copy_scale;        /* how much copying its own shard slows a rank within its domain */
    bool phased;              /* the levels take turns, and do not overlap */
} schedule;

/* Each algorithm has a function that fills in `built`, or says why it cannot run here. The
 * group has at least one level, and the algorithm is one that does the operation. */
#define DECLARE_SCHEDULE(value, word, help, id, build, ...)                                        \
    refusal build(const collective *call, schedule *built);
ALGORITHMS(DECLARE_SCHEDULE)

static inline double passes_of(const collective *call)
{
    return call->pattern == PATTERN_TWO_PASSES ? 2 : 1;
}

static inline void scale_stage(stage *scaled, double factor)
{
    scaled->traffic *= factor;
    scaled->load *= factor;
}

/* A stage in which each rank sends only to neighbouring units. */
static inline stage ring_stage(const level *on, double steps, double sent)
{
    return (stage){steps, sent, sent * on->ring_load};
}

/* What a rank sends in one pass of a ring among this level's k units: (k - 1) / k of the shard that
 * the levels within have left to it. */
static inline double level_traffic(const level *on)
{
    return (on->fanout - 1.0) / on->fanout * on->per_unit;
}

/* Two complementary binary trees between the units, which on average send as much as a ring. Each
 * carries half the buffer. From four units up, the busiest has a parent and two children in one
 * tree and a parent in the other, so an all-reduce sends four halves from it. */
static inline stage double_tree_stage(const collective *call, const level *on, schedule *built)
{
    double passes = passes_of(call);
    built->extra_s += passes * on->farthest_s;
    stage trees = ring_stage(on, passes * log2_up(on->fanout), passes * level_traffic(on));
    if (!library_of(call)->balanced_trees)
        trees.load = passes * min(on->fanout / 4.0, 1) * on->per_unit * on->ring_load;
    return trees;
}

/* Calls the function that the algorithm's row names. */
refusal schedule_build(const collective *call, algorithm_id which, schedule *built);

#endif
