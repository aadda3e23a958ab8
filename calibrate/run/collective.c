#include "run/collective.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

static const model_op ops[] = {MODEL_ALL_REDUCE, MODEL_ALL_GATHER, MODEL_REDUCE_SCATTER,
                               MODEL_ALLTOALL,   MODEL_SENDRECV,   MODEL_BROADCAST,
                               MODEL_REDUCE,     MODEL_GATHER,     MODEL_SCATTER};

enum {
    SHARE_ALIGNMENT_BYTES = 16 /* as in nccl-tests */
};

static void add_group(plan *tasks, const session *run, probe_id id, int nodes, int per_node,
                      pace guess)
{
    task job = {id, .curves = COUNT_OF(ops), .nodes = nodes, .per_node = per_node};
    plan_add(tasks, run, job, guess, "%s on %s", count_text(nodes * per_node, "rank").text,
             count_text(nodes, "node").text);
}

void plan_groups(plan *tasks, const session *run, probe_id id, int seats, pace in_node,
                 pace across_nodes)
{
    int most_nodes = cluster_size(&run->nodes);
    if (seats == 1 && most_nodes == 1)
        add_group(tasks, run, id, 1, 1, in_node);
    for (int per_node = 2; per_node <= seats; per_node = next_count(per_node, seats))
        add_group(tasks, run, id, 1, per_node, in_node);
    for (int nodes = 2; nodes <= most_nodes; nodes = next_count(nodes, most_nodes)) {
        add_group(tasks, run, id, nodes, 1, across_nodes);
        if (seats > 1)
            add_group(tasks, run, id, nodes, seats, across_nodes);
    }
}

static bool is_in_shares(model_op op)
{
    return op == MODEL_ALL_GATHER || op == MODEL_REDUCE_SCATTER || op == MODEL_ALLTOALL ||
           op == MODEL_GATHER || op == MODEL_SCATTER;
}

size_t share_count(const collective *self, int64_t bytes)
{
    return (size_t)(bytes / self->group->size) / sizeof(float);
}

static void clear_target(void *context, int64_t bytes)
{
    const collective *self = context;
    buffer_clear(buffer_part(&self->received, 0, bytes));
}

static bool holds_a_share_of_each(const collective *self, int64_t share_bytes, int64_t first)
{
    for (int rank = 0; rank < self->group->size; rank++)
        if (!buffer_holds(buffer_part(&self->received, rank * share_bytes, share_bytes),
                          pattern_of_rank(rank, first)))
            return false;
    return true;
}

static bool has_arrived(void *context, int64_t bytes)
{
    const collective *self = context;
    int rank = self->group->rank;
    int ranks = self->group->size;
    int64_t own_first = rank * (int64_t)share_count(self, bytes);
    buffer whole = buffer_part(&self->received, 0, bytes);
    buffer share = buffer_part(&self->received, 0, bytes / ranks);
    switch (self->op) {
    case MODEL_ALL_GATHER:
        return holds_a_share_of_each(self, share.bytes, 0);
    case MODEL_GATHER:
        return rank > 0 || holds_a_share_of_each(self, share.bytes, 0);
    case MODEL_ALLTOALL:
        return holds_a_share_of_each(self, share.bytes, own_first);
    case MODEL_REDUCE_SCATTER:
        return buffer_holds(share, pattern_of_sum(ranks, own_first));
    case MODEL_SCATTER:
        return buffer_holds(share, pattern_of_rank(0, own_first));
    case MODEL_BROADCAST:
        return (rank == 0 && self->root_keeps_broadcast) ||
               buffer_holds(whole, pattern_of_rank(0, 0));
    case MODEL_SENDRECV:
        return buffer_holds(whole, pattern_of_rank((rank + ranks - 1) % ranks, 0));
    case MODEL_REDUCE:
        return rank > 0 || buffer_holds(whole, pattern_of_sum(ranks, 0));
    default:
        return buffer_holds(whole, pattern_of_sum(ranks, 0));
    }
}

static experiment set_up(collective *self, experiment how)
{
    if (self->group)
        buffer_fill(self->sent, pattern_of_rank(self->group->rank, 0));
    how.context = self;
    how.clear_target = clear_target;
    how.has_arrived = has_arrived;
    return how;
}

void sweep_collectives(session *run, team *everyone, const task *job, collective *self,
                       experiment how)
{
    int ranks = job->nodes * job->per_node;
    sweep_request request = {job, .row = MEASUREMENT_INIT, .what = set_up(self, how)};
    request.row.layer = job->probe == PROBE_MPI ? LAYER_MPI : LAYER_NCCL;
    request.row.memory = job->probe == PROBE_MPI ? MEMORY_HOST : MEMORY_DEVICE;
    request.row.query.ranks = ranks;
    request.row.query.nodes = job->nodes;
    request.row.query.datatype = MODEL_DATATYPE_FP32;
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        request.row.query.op = self->op = ops[i];
        request.name = model_word(MODEL_WORDS_OP, (int)ops[i]);
        request.unit_bytes = is_in_shares(ops[i]) ? ranks * SHARE_ALIGNMENT_BYTES : 0;
        sweep_sizes(run, everyone, self->group, &request);
    }
}

double try_all_reduce(collective *self, experiment how, double allowance_s)
{
    self->op = MODEL_ALL_REDUCE;
    experiment what = set_up(self, how);
    return (double)self->sent.bytes /
           time_steadily(self->group, &what, self->sent.bytes, allowance_s).time_s;
}
