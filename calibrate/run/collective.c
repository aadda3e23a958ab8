#include "run/collective.h"

#include "measure/support/allocate.h"
#include "run/watchdog.h"

#include <math.h>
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
_Static_assert(COUNT_OF(ops) == TIMED_OPS, "each operation needs a row");

enum {
    MAIN_OPS = 3,              /* the first of those, which matter most to a fit */
    SHARD_ALIGNMENT_BYTES = 16 /* as in nccl-tests */
};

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

benchmark collective_benchmark(collective *self, benchmark bench)
{
    if (self->group)
        buffer_fill(self->sent, pattern_of_rank(self->group->rank, 0));
    bench.context = self;
    bench.visit_targets = visit_targets;
    return bench;
}

/* Under NCCL_ALGO or NCCL_PROTO, a group may lack all that is left, such as NVLS. NCCL then refuses
 * the call or, in older releases, uses something else, of which the row would be false. */
static bool runs_as_set(session *run, team *everyone, const collective *self,
                        sweep_request *request)
{
    model_query *query = &request->row.query;
    if (request->job->probe != PROBE_NCCL || !choices_are_limited(&run->choices))
        return true;
    if (!choices_force(&run->choices, query))
        return false;
    watchdog_stage(STAGE_SETTING_UP, "%s: %s, trying %s", probe_word(run, PROBE_NCCL),
                   request->job->label, request->name);
    model_prediction prediction = MODEL_PREDICTION_INIT;
    bool is_recorder = everyone->rank == 0;
    query->bytes = request->job->max_bytes;
    bool is_refused = self->group && !self->try_op(self);
    bool is_unknown = is_recorder && (query->algorithm || query->protocol) &&
                      model_predict(run->base, query, &prediction) != MODEL_OK;
    if (team_max(everyone, is_refused || is_unknown) == 0)
        return true;
    record_warning(is_recorder ? run->results : NULL,
                   "%s of %s is not timed: the group lacks what NCCL_ALGO and NCCL_PROTO leave",
                   request->name, request->job->label);
    return false;
}

void sweep_collectives(session *run, team *everyone, const task *job, collective *self,
                       benchmark bench)
{
    int ranks = job->nodes * job->per_node;
    sweep_request request = {job, .row = MEASUREMENT_INIT, .bench = bench};
    request.row.layer = job->probe == PROBE_MPI ? LAYER_MPI : run->is_amd ? LAYER_RCCL : LAYER_NCCL;
    request.row.memory = job->probe == PROBE_MPI ? MEMORY_HOST : MEMORY_DEVICE;
    request.row.query.ranks = ranks;
    request.row.query.nodes = job->nodes;
    if (run->nodes.knows_domains && job->domains > 1)
        request.row.query.ranks_per_domain = howmany(job->nodes, job->domains) * job->per_node;
    request.row.query.datatype = MODEL_DATATYPE_FP32;
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        request.row.query.op = self->op = ops[i].op;
        request.name = model_word(MODEL_WORDS_OP, (int)self->op);
        bool is_sharded = ops[i].splits_input || ops[i].source == FROM_EACH_RANK;
        request.unit_bytes = is_sharded ? ranks * SHARD_ALIGNMENT_BYTES : 0;
        request.is_essential = job->priority == PRIORITY_WHOLE_JOB && i < MAIN_OPS;
        if (runs_as_set(run, everyone, self, &request))
            sweep_sizes(run, everyone, self->group, &request);
    }
}

double all_reduce_bytes_per_s(collective *self, benchmark bench, double time_limit_s)
{
    self->op = MODEL_ALL_REDUCE;
    bench = collective_benchmark(self, bench);
    if (self->try_op && team_max(self->group, !self->try_op(self)) > 0)
        return NAN;
    return (double)self->sent.bytes /
           benchmark_time(self->group, &bench, self->sent.bytes, time_limit_s).time_s;
}
