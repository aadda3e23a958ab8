#include "run/collective.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

/* Whose data a rank holds after the operation. */
typedef enum data_source {
    FROM_ROOT,
    FROM_PREVIOUS_RANK,
    FROM_EACH_RANK, /* one shard from each, in order of rank */
    SUM_OF_RANKS
} data_source;

/* The operations that the probes time, in this order, and the result that each must produce. */
static const struct timed_op {
    model_op op;
    data_source source;
    bool splits_input; /* rank r receives only shard r of what is sent */
    bool only_root_receives;
} ops[] = {
    {MODEL_ALL_REDUCE, .source = SUM_OF_RANKS},
    {MODEL_ALL_GATHER, .source = FROM_EACH_RANK},
    {MODEL_REDUCE_SCATTER, SUM_OF_RANKS, .splits_input = true},
    {MODEL_ALLTOALL, FROM_EACH_RANK, .splits_input = true},
    {MODEL_SENDRECV, .source = FROM_PREVIOUS_RANK},
    {MODEL_BROADCAST, .source = FROM_ROOT},
    {MODEL_REDUCE, SUM_OF_RANKS, .only_root_receives = true},
    {MODEL_GATHER, FROM_EACH_RANK, .only_root_receives = true},
    {MODEL_SCATTER, FROM_ROOT, .splits_input = true},
};

enum {
    SHARD_ALIGNMENT_BYTES = 16 /* as in nccl-tests */
};

static void add_group(plan *tasks, const session *run, probe_id id, int nodes, int per_node,
                      speed_estimate guess)
{
    task job = {id, .curves = COUNT_OF(ops), .nodes = nodes, .per_node = per_node};
    plan_add(tasks, run, job, guess, "%s on %s", count_text(nodes * per_node, "rank").text,
             count_text(nodes, "node").text);
}

void plan_groups(plan *tasks, const session *run, probe_id id, int ranks_per_node,
                 speed_estimate in_node, speed_estimate across_nodes)
{
    int max_nodes = cluster_size(&run->nodes);
    if (ranks_per_node == 1 && max_nodes == 1)
        add_group(tasks, run, id, 1, 1, in_node);
    for (int per_node = 2; per_node <= ranks_per_node;
         per_node = next_count(per_node, ranks_per_node))
        add_group(tasks, run, id, 1, per_node, in_node);
    for (int nodes = 2; nodes <= max_nodes; nodes = next_count(nodes, max_nodes)) {
        add_group(tasks, run, id, nodes, 1, across_nodes);
        if (ranks_per_node > 1)
            add_group(tasks, run, id, nodes, ranks_per_node, across_nodes);
    }
}

size_t shard_elements(const collective *self, int64_t bytes)
{
    return (size_t)(bytes / self->group->size) / sizeof(float);
}

static bool visit_targets(void *context, int64_t bytes, target_visitor *visit)
{
    const collective *self = context;
    const struct timed_op *op = ops;
    while (op->op != self->op)
        op++;
    int rank = self->group->rank;
    int ranks = self->group->size;
    if (rank > 0 ? op->only_root_receives
                 : self->op == MODEL_BROADCAST && self->root_keeps_broadcast)
        return true;
    int64_t first_element = op->splits_input ? rank * (int64_t)shard_elements(self, bytes) : 0;
    int64_t shard_bytes = bytes / ranks;
    if (op->source == FROM_EACH_RANK) {
        bool ok = true;
        for (int sender = 0; ok && sender < ranks; sender++)
            ok = visit(buffer_part(&self->received, sender * shard_bytes, shard_bytes),
                       pattern_of_rank(sender, first_element));
        return ok;
    }
    int sender = op->source == FROM_ROOT ? 0 : (rank + ranks - 1) % ranks;
    return visit(buffer_part(&self->received, 0, op->splits_input ? shard_bytes : bytes),
                 op->source == SUM_OF_RANKS ? pattern_of_sum(ranks, first_element)
                                            : pattern_of_rank(sender, first_element));
}

static benchmark with_verification(collective *self, benchmark bench)
{
    if (self->group)
        buffer_fill(self->sent, pattern_of_rank(self->group->rank, 0));
    bench.context = self;
    bench.visit_targets = visit_targets;
    return bench;
}

void sweep_collectives(session *run, team *everyone, const task *job, collective *self,
                       benchmark bench)
{
    int ranks = job->nodes * job->per_node;
    sweep_request request = {job, .row = MEASUREMENT_INIT, .bench = with_verification(self, bench)};
    request.row.layer = job->probe == PROBE_MPI                        ? LAYER_MPI
                        : run->here.vendor && run->here.vendor->is_amd ? LAYER_RCCL
                                                                       : LAYER_NCCL;
    request.row.memory = job->probe == PROBE_MPI ? MEMORY_HOST : MEMORY_DEVICE;
    request.row.query.ranks = ranks;
    request.row.query.nodes = job->nodes;
    request.row.query.datatype = MODEL_DATATYPE_FP32;
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        request.row.query.op = self->op = ops[i].op;
        request.name = model_word(MODEL_WORDS_OP, (int)self->op);
        bool is_sharded = ops[i].splits_input || ops[i].source == FROM_EACH_RANK;
        request.unit_bytes = is_sharded ? ranks * SHARD_ALIGNMENT_BYTES : 0;
        sweep_sizes(run, everyone, self->group, &request);
    }
}

double all_reduce_bytes_per_s(collective *self, benchmark bench, double time_limit_s)
{
    self->op = MODEL_ALL_REDUCE;
    bench = with_verification(self, bench);
    return (double)self->sent.bytes /
           benchmark_time(self->group, &bench, self->sent.bytes, time_limit_s).time_s;
}
