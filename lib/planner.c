#include "planner.h"

#include "system.h"

#include <math.h>

score ranking_threshold(const ranking *found)
{
    if (found->count == found->capacity)
        return found->best[found->count - 1].score;
    return (score){any_fits(found) ? 0 : INFINITY, INFINITY, INFINITY};
}

void ranking_add(ranking *found, const ranked_layout *entry)
{
    if (!is_better(entry->score, ranking_threshold(found)))
        return;
    if (entry->score.excess_bytes == 0 && !any_fits(found))
        found->count = 0;
    found->count += found->count < found->capacity;
    size_t place = found->count - 1;
    for (; place > 0 && is_better(entry->score, found->best[place - 1].score); place--)
        found->best[place] = found->best[place - 1];
    found->best[place] = *entry;
}

int domain_size(const model_system *system)
{
    const fabric *built = &system->model.fabric;
    return built->scale_up_tiers ? built->tiers[built->scale_up_tiers - 1].size : 1;
}

model_collective describe_call(const model_system *system, const model_query *query,
                               const model_prediction *prediction)
{
    int tier = prediction->limiting_tier;
    return (model_collective){.size = sizeof(model_collective),
                              .op = query->op,
                              .algorithm = prediction->algorithm,
                              .ranks = query->ranks,
                              .stride = max_int(query->stride, 1),
                              .tier = tier,
                              .tier_name = tier < 0 ? "" : system->state.tier_names[tier],
                              .bytes = query->bytes};
}
