/* The best layouts so far, in order. Once one fits, those that do not are dropped. */
#ifndef LIB_PLAN_RANKING_H
#define LIB_PLAN_RANKING_H

#include <flitwise/model.h>

typedef struct ranked_layout {
    model_layout layout;
    double excess_bytes;
    double step_s;
} ranked_layout;

typedef struct ranking {
    ranked_layout layouts[MODEL_MAX_LAYOUTS];
    size_t count;
    size_t most;
    size_t searched;
} ranking;

/* Nearer to fitting, or else quicker. */
bool is_better(const ranked_layout *left, const ranked_layout *right);

/* What a layout must beat to be added. */
ranked_layout ranking_bar(const ranking *found);

/* It goes after its equals, which were tried first and so are simpler. */
void ranking_add(ranking *found, const ranked_layout *weighed);

/* For layouts with the same degrees. Of two that differ only in their exchange, the better stands
 * for both. */
void ranking_add_variant(ranking *found, const ranked_layout *weighed);

#endif
