#include "shelf.h"

#include "prediction.h"

/* Returns how many forecasts it wrote, or 0 if they did not all fit. */
static int shelve_candidates(const collective *call, forecast *free_space, int room)
{
    int count = 0;
    for (unsigned left = call->system->automatic_methods[call->query->op]; left; left &= left - 1) {
        for (int lane = 0; lane < LANES; lane++) {
            candidate runnable;
            if (candidate_build(call, (method)lowest_bit(left), lane, &runnable))
                continue;
            if (count == room)
                return 0;
            forecast_build(call, &runnable, &free_space[count++]);
        }
    }
    return count;
}

void shelf_build(shelf *built, const fabric *system)
{
    int used = 0;
    for (int op = 0; op < OP_COUNT; op++) {
        for (int doublings = 0; doublings <= SHELF_DOUBLINGS; doublings++) {
            model_query query = {.size = sizeof query, .op = (model_op)op, .ranks = 1 << doublings};
            shelved_group *group = &built->groups[op][doublings];
            collective call;
            *group = (shelved_group){.first = (unsigned short)used};
            if (!doublings || collective_resolve(&call, system, &query, NULL, NULL))
                continue;
            /* A p2p's placement is its two ends, which says nothing of the group's nodes. */
            group->nodes = op == MODEL_P2P ? 0 : placed_nodes(system, &call.placed)->count;
            group->count = (unsigned short)shelve_candidates(&call, built->forecasts + used,
                                                             SHELF_CAPACITY - used);
            used += group->count;
        }
    }
}
