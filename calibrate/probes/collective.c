#include "probes/collective.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <sys/param.h>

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
    {MODEL_ALLTOALL, FROM_EACH_RANK, .splits_input = true},
    {MODEL_REDUCE_SCATTER, SUM_OF_RANKS, .splits_input = true},
    {MODEL_SENDRECV, .source = FROM_PREVIOUS_RANK},
    {MODEL_BROADCAST, .source = FROM_ROOT},
    {MODEL_REDUCE, SUM_OF_RANKS, .only_root_receives = true},
    {MODEL_GATHER, FROM_EACH_RANK, .only_root_receives = true},
    {MODEL_SCATTER, FROM_ROOT, .splits_input = true},
};

enum {
    MAIN_OPS = 3,              /* the first of those, which matter most to a fit */
    SHARD_ALIGNMENT_BYTES = 16 /* as in nccl-tests */
};

/* ---- The groups --------------------------------------------------------------------------- */

/* As in a task. */
typedef struct group_shape {
    int nodes;
    int per_node;
    int domains;
} group_shape;

typedef struct group_planner {
    session *run;
    probe_id probe;
    speed_estimate guess;
    group_shape whole_job;
} group_planner;

static void add_group(const group_planner *self, group_shape shape, bool shows_one_tier)
{
    session *run = self->run;
    task_spec task = {self->probe,
                      shows_one_tier ? PRIORITY_ONE_TIER : PRIORITY_FILL,
                      .curves = COUNT_OF(ops),
                      .nodes = shape.nodes,
                      .per_node = shape.per_node,
                      .domains = shape.domains};
    if (shape.nodes == self->whole_job.nodes && shape.per_node == self->whole_job.per_node &&
        shape.domains == self->whole_job.domains)
        task.priority = PRIORITY_WHOLE_JOB;
    if (self->probe == PROBE_MPI && run->runs[PROBE_NCCL])
        task.priority = PRIORITY_LAST;
    bool names_domains = shape.domains > 0 && shape.nodes > 1 && run->nodes->domain_size > 1;
    plan_add(run, task, self->guess, "%s on %s%s%s",
             count_text(shape.nodes * shape.per_node, "rank").text,
             count_text(shape.nodes, "node").text, names_domains ? " in " : "",
             names_domains ? count_text(shape.domains, "NVLink domain").text : "");
}

/* The model spreads a group's ranks evenly over the fewest domains that hold them. This says
 * whether it would then have the group's own domains, and put at most 3% too many ranks in the
 * smallest. */
static bool is_nearly_even(group_shape shape)
{
    int min_ranks = shape.nodes / shape.domains * shape.per_node;
    int modelled_ranks = shape.nodes * shape.per_node / shape.domains;
    return howmany(shape.nodes, howmany(shape.nodes, shape.domains)) == shape.domains &&
           modelled_ranks <= 1.03 * min_ranks;
}

/* The group across two domains or more that has most nodes; all zeros if there is one domain. A
 * domain gives as many nodes as the smallest, or one more, as with 18 and 17. */
static group_shape widest_across_domains(const session *run, int per_node)
{
    group_shape widest = {0};
    int larger_domains = 0;
    for (int position = 0, domains = 1, last_size = 0; position < nodes_in_use(run); domains++) {
        int size = run->nodes[position].domain_size;
        if (size < last_size)
            larger_domains = domains - 1;
        group_shape shape = {domains * size + larger_domains, per_node, domains};
        if (!is_nearly_even(shape))
            shape.nodes = domains * size;
        if (domains > 1 && shape.nodes >= widest.nodes)
            widest = shape;
        position += size;
        last_size = size;
    }
    return widest;
}

void plan_groups(session *run, probe_id id, int ranks_per_node, speed_estimate in_node,
                 speed_estimate across_nodes)
{
    /* The largest group within one domain, and the largest across several. MPI ignores domains. */
    group_shape within = {nodes_in_use(run), ranks_per_node, 0};
    group_shape across = {0};
    if (id == PROBE_NCCL) {
        within = (group_shape){run->nodes->domain_size, ranks_per_node, 1};
        across = widest_across_domains(run, ranks_per_node);
    }
    group_planner self = {run, id, in_node, across.nodes >= within.nodes ? across : within};
    if (ranks_per_node == 1 && nodes_in_use(run) == 1)
        add_group(&self, within, true);
    for (int ranks = 2; ranks <= ranks_per_node; ranks = next_count(ranks, ranks_per_node))
        add_group(&self, (group_shape){1, ranks, within.domains}, ranks == ranks_per_node);
    self.guess = across_nodes;
    for (int nodes = 2; nodes <= within.nodes; nodes = next_count(nodes, within.nodes)) {
        if (ranks_per_node > 1)
            add_group(&self, (group_shape){nodes, ranks_per_node, within.domains},
                      nodes == (within.domains ? within.nodes : 2));
        add_group(&self, (group_shape){nodes, 1, within.domains}, false);
    }
    for (int domains = 2; domains <= across.domains;
         domains = next_count(domains, across.domains)) {
        int nodes =
            domains == across.domains ? across.nodes : across.nodes / across.domains * domains;
        if (nodes * ranks_per_node > domains)
            add_group(&self, (group_shape){nodes, ranks_per_node, domains}, domains == 2);
        add_group(&self, (group_shape){domains, 1, domains}, domains == 2);
    }
}

/* For a node that is in use. The group's nodes are dealt to its domains in turn. */
static bool has_own_node(const session *run, const task_spec *task)
{
    if (task->domains == 0)
        return run->own_node < task->nodes;
    int domains_before = 0;
    int start = 0; /* of this node's domain */
    for (; start + run->nodes[start].domain_size <= run->own_node; domains_before++)
        start += run->nodes[start].domain_size;
    return domains_before < task->domains &&
           (run->own_node - start) * task->domains + domains_before < task->nodes;
}

team *group_of_task(const session *run, const task_spec *task)
{
    rank_set kind = task->probe == PROBE_NCCL ? GPU_RANKS : ALL_RANKS;
    bool is_member = is_among_first(run, kind, task->per_node) && has_own_node(run, task);
    return team_split(run->world, is_member ? 0 : NO_COLOUR, run->own_node);
}

/* ---- The operations ----------------------------------------------------------------------- */

size_t shard_elements(const collective *self, int64_t bytes)
{
    return (size_t)(bytes / self->group->size) / sizeof(float);
}

static bool visit_targets(void *context, int64_t bytes, target_action action)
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
            ok = buffer_visit(buffer_part(&self->received, sender * shard_bytes, shard_bytes),
                              pattern_of_rank(sender, first_element), action);
        return ok;
    }
    int sender = op->source == FROM_ROOT ? 0 : (rank + ranks - 1) % ranks;
    pattern expected = op->source == SUM_OF_RANKS ? pattern_of_sum(ranks, first_element)
                                                  : pattern_of_rank(sender, first_element);
    return buffer_visit(buffer_part(&self->received, 0, op->splits_input ? shard_bytes : bytes),
                        expected, action);
}

/* Fills the buffer to send, if this rank has one, and adds the check of what arrives. */
static benchmark checked_benchmark(collective *self)
{
    benchmark bench = self->bench;
    bench.context = self;
    if (self->sent.values) {
        buffer_fill(self->sent, pattern_of_rank(self->group->rank, 0));
        bench.visit_targets = visit_targets;
    }
    return bench;
}

void sweep_collectives(session *run, team *everyone, const task_spec *task, collective *self)
{
    int ranks = task->nodes * task->per_node;
    model_query query = {sizeof query, .ranks = ranks, .nodes = task->nodes,
                         .datatype = MODEL_DATATYPE_FP32};
    if (run->knows_domains && task->domains > 1)
        query.ranks_per_domain = howmany(task->nodes, task->domains) * task->per_node;
    measurement row = {.query = query, .layer = LAYER_MPI, .memory = MEMORY_HOST};
    if (task->probe == PROBE_NCCL) {
        row.layer = run->is_amd ? LAYER_RCCL : LAYER_NCCL;
        row.memory = MEMORY_DEVICE;
    }
    curve request = {task, .row = row, .bench = checked_benchmark(self)};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        request.row.query.op = self->op = ops[i].op;
        request.name = model_word(MODEL_WORDS_OP, (int)self->op);
        bool is_sharded = ops[i].splits_input || ops[i].source == FROM_EACH_RANK;
        request.unit_bytes = is_sharded ? ranks * SHARD_ALIGNMENT_BYTES : 0;
        request.is_essential = task->priority == PRIORITY_WHOLE_JOB && i < MAIN_OPS;
        if (!self->can_run || self->can_run(run, everyone, self, &request))
            sweep_sizes(run, everyone, self->group, &request);
    }
}

double all_reduce_bytes_per_s(collective *self, double time_limit_s)
{
    self->op = MODEL_ALL_REDUCE;
    benchmark bench = checked_benchmark(self);
    return (double)self->sent.bytes /
           benchmark_time(self->group, &bench, self->sent.bytes, time_limit_s).time_s;
}
