/* What the planners of training and of serving share. */
#ifndef LIB_PLANNER_H
#define LIB_PLANNER_H

#include "models/serving/serving.h"

/* Runs the next statement with `variable` set to each value that has its bit in a set. */
#define FOR_EACH_IN(variable, set)       EACH_BIT_AT(variable, set, __LINE__)
#define EACH_BIT_AT(variable, set, line) EACH_BIT(variable, set, line)
#define EACH_BIT(variable, set, line)                                                              \
    for (unsigned left_##line = (set);                                                             \
         left_##line && ((variable) = __builtin_ctz(left_##line), true);                           \
         left_##line &= left_##line - 1)

/* Lower is better, and each member counts only between layouts that tie in those before it. */
typedef struct score {
    double excess_bytes; /* over the memory limit */
    double target_miss;  /* in serving, by how much it misses the targets for latency */
    double cost;         /* such as the time of a step */
} score;

typedef struct ranked_layout {
    score score;
    union {
        model_layout layout;
        deployment_layout deployment;
    };
} ranked_layout;

/* The best layouts so far, in order. Once one fits in memory, all that do not are dropped. */
typedef struct ranking {
    ranked_layout best[MODEL_MAX_LAYOUTS];
    size_t count;
    size_t capacity; /* how many to keep */
    size_t searched; /* how many layouts were considered */
} ranking;

static inline bool is_better(score one, score other)
{
    if (one.excess_bytes != other.excess_bytes)
        return one.excess_bytes < other.excess_bytes;
    if (one.target_miss != other.target_miss)
        return one.target_miss < other.target_miss;
    return one.cost < other.cost;
}

static inline bool any_fits(const ranking *found)
{
    return found->count > 0 && found->best[0].score.excess_bytes == 0;
}

/* What a layout must beat to be added. */
score ranking_threshold(const ranking *found);

/* The entry goes after any that equal it, since a search tries simpler layouts first. */
void ranking_add(ranking *found, const ranked_layout *entry);

/* The accelerators in the system's largest scale-up (NVLink) domain. */
int domain_size(const model_system *system);

/* Leaves the call's purpose, dimension, count and times to the caller. */
model_collective describe_call(const model_system *system, const model_query *query,
                               const model_prediction *prediction);

#endif
