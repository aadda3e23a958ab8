/* The best layouts that a search has found so far, in order. As soon as one layout fits in memory,
 * all that do not are dropped. */
#ifndef LIB_PLAN_RANKING_H
#define LIB_PLAN_RANKING_H

#include <flitwise/model.h>

typedef struct ranked_layout {
    model_layout layout;
    double excess_bytes; /* over the memory limit */
    double step_s;
} ranked_layout;

typedef struct ranking {
    ranked_layout layouts[MODEL_MAX_LAYOUTS];
    size_t count;
    size_t capacity; /* how many to keep */
    size_t searched; /* how many layouts were considered */
} ranking;

/* Whether `left` is nearer to fitting in memory or, if they are equally near, quicker. */
bool is_better(const ranked_layout *left, const ranked_layout *right);

/* What a layout must beat to be added. */
ranked_layout ranking_threshold(const ranking *found);

/* The candidate goes after any that equal it, since the search tries simpler layouts first. */
void ranking_add(ranking *found, const ranked_layout *candidate);

/* For a ranking in which all have the same tp, pp, cp and ep. Of two layouts that differ only in
 * how they exchange tokens for CP or EP, it keeps the better. */
void ranking_add_variant(ranking *found, const ranked_layout *candidate);

#endif
