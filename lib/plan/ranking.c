#include "ranking.h"

#include <math.h>
#include <string.h>

bool is_better(const ranked_layout *left, const ranked_layout *right)
{
    if (left->excess_bytes != right->excess_bytes)
        return left->excess_bytes < right->excess_bytes;
    return left->step_s < right->step_s;
}

ranked_layout ranking_threshold(const ranking *found)
{
    if (found->count == found->capacity)
        return found->layouts[found->count - 1];
    bool any_fits = found->count > 0 && found->layouts[0].excess_bytes == 0;
    return (ranked_layout){.excess_bytes = any_fits ? 0 : INFINITY, .step_s = INFINITY};
}

void ranking_add(ranking *found, const ranked_layout *candidate)
{
    if (candidate->excess_bytes == 0 && found->count > 0 && found->layouts[0].excess_bytes > 0)
        found->count = 0;
    found->count += found->count < found->capacity;
    size_t place = found->count - 1;
    for (; place > 0 && is_better(candidate, &found->layouts[place - 1]); place--)
        found->layouts[place] = found->layouts[place - 1];
    found->layouts[place] = *candidate;
}

void ranking_add_variant(ranking *found, const ranked_layout *candidate)
{
    const model_layout *ours = &candidate->layout;
    for (size_t i = 0; i < found->count; i++) {
        const model_layout *other = &found->layouts[i].layout;
        if (other->vp != ours->vp || other->micro_batch != ours->micro_batch ||
            other->zero != ours->zero || other->recompute != ours->recompute ||
            other->schedule != ours->schedule)
            continue;
        if (!is_better(candidate, &found->layouts[i]))
            return;
        memmove(&found->layouts[i], &found->layouts[i + 1],
                (--found->count - i) * sizeof *candidate);
        break;
    }
    ranking_add(found, candidate);
}
