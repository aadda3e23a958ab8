#include "run/bad_nodes.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>

void leave_out_if_failed(session *run, bool has_failed, int min_nodes, const model_error *why)
{
    cluster *nodes = &run->nodes;
    team *world = run->world;
    /* The maximum of size - rank over a node's failed ranks identifies the lowest of them. */
    double *marks = allocate((size_t)nodes->node_count, sizeof *marks);
    if (has_failed && cluster_own_position(nodes) >= 0)
        marks[nodes->own_node] = world->size - world->rank;
    team_reduce(world, marks, (size_t)nodes->node_count, REDUCE_MAX);
    int remaining = cluster_size(nodes);
    for (int i = 0; i < nodes->node_count; i++)
        remaining -= marks[i] > 0;
    for (int i = 0; remaining >= min_nodes && i < nodes->node_count; i++) {
        if (marks[i] == 0)
            continue;
        int reporter = world->size - (int)marks[i];
        model_error reason = world->rank == reporter ? *why : (model_error){0};
        team_broadcast(world, &reason, sizeof reason, reporter);
        nodes->nodes[i].is_left_out = true;
        record_slow(run->results, nodes->nodes[i].name, NULL, 0, NAN);
        record_warning(run->results, "%s is left out: %s", nodes->nodes[i].name, reason.message);
    }
    free(marks);
}

void leave_out_if_short_of_gpus(session *run)
{
    const cluster *nodes = &run->nodes;
    int own_gpus = cluster_local_size(nodes, GPU_RANKS);
    int nodes_with_more = 0;
    for (const cluster_node *node = nodes->nodes; node < nodes->nodes + nodes->node_count; node++)
        nodes_with_more += !node->is_left_out && node->rank_count[GPU_RANKS] > own_gpus;
    model_error why;
    error_set(&why, "its ranks have %s, and those of most nodes have more",
              count_text(own_gpus, "GPU").text);
    leave_out_if_failed(run, 2 * nodes_with_more > cluster_size(nodes), 1, &why);
}
