#include "measure/import/nccl_evidence.h"

#include <math.h>
#include <sys/param.h>

#define ROUNDING_ALLOWANCE 1.001 /* for a value that lay just halfway between two printed ones */
#define MAX_BUS_FACTOR     4.0   /* an upper bound on busbw / algbw for every operation */

enum {
    REDUCING_OPS = 1 << MODEL_ALL_REDUCE | 1 << MODEL_REDUCE_SCATTER | 1 << MODEL_REDUCE,
    /* The count column of these is one rank's part of the size. */
    SHARDED_OPS = 1 << MODEL_ALL_GATHER | 1 << MODEL_REDUCE_SCATTER | 1 << MODEL_ALLTOALL |
                  1 << MODEL_GATHER | 1 << MODEL_SCATTER
};

/* The operations that could have printed each kind of redop column. Only old versions can lack the
 * column, and their alltoall always has it. sendrecv prints "sum", though it reduces nothing. */
static const int ops_of_reduction[] = {
    [NCCL_REDUCTION_NO_COLUMN] = ~(REDUCING_OPS | 1 << MODEL_ALLTOALL),
    [NCCL_REDUCTION_BLANK] = ~(REDUCING_OPS | 1 << MODEL_ALL_GATHER),
    [NCCL_REDUCTION_NONE] = ~REDUCING_OPS,
    [NCCL_REDUCTION_NAMED] = REDUCING_OPS | 1 << MODEL_SENDRECV};

typedef struct rank_range {
    int min;
    int max; /* below `min` if the range is empty */
} rank_range;

bool nccl_check_fails(double check, const nccl_type *type, const nccl_layout *layout, int ranks)
{
    return check > (layout->prints_max_error ? type->error_per_rank * ranks : 0);
}

/* Each row bounds busbw / algbw, to within the rounding of the two. */
static void narrow_bus_factor(nccl_evidence *evidence, printed_number bus, printed_number algorithm)
{
    double bus_slack = bus.rounding * ROUNDING_ALLOWANCE;
    double slack = algorithm.rounding * ROUNDING_ALLOWANCE;
    double min = (bus.value - bus_slack) / (algorithm.value + slack);
    evidence->min_bus_factor = fmax(evidence->min_bus_factor, min);
    if (algorithm.value > slack)
        evidence->max_bus_factor =
            fmin(evidence->max_bus_factor, (bus.value + bus_slack) / (algorithm.value - slack));
}

static void add_columns(nccl_evidence *evidence, const nccl_row *row, int64_t shards)
{
    if (evidence->rows++ == 0) {
        evidence->shards = shards;
        evidence->max_bus_factor = MAX_BUS_FACTOR;
    }
    if (shards != evidence->shards || shards < 1 || shards > MODEL_MAX_RANKS)
        evidence->shards = NOT_SHOWN;
    evidence->reduction = row->reduction;
    evidence->rooted = row->rooted;
    if (row->in_place_check != NCCL_UNCHECKED)
        evidence->in_place_passes +=
            !nccl_check_fails(row->in_place_check, row->type, &evidence->layout, 2);
    else if (row->check != NCCL_UNCHECKED && evidence->layout.has_in_place_check)
        evidence->in_place_skips++;
}

bool nccl_evidence_add_row(nccl_evidence *evidence, const nccl_row *row)
{
    if (row->time.value == 0 || row->elements == 0)
        return false;
    int64_t shards = row->bytes / row->type->bytes / row->elements;
    printed_number size_over_time =
        number_quotient((double)row->bytes * 1e-9 / evidence->layout.time_unit_s, row->time);
    /* Until 2020, all_gather and reduce_scatter printed the bus bandwidth in both columns. */
    bool is_old_busbw = evidence->layout.prints_max_error && shards > 1 &&
                        row->bus_gb_per_s.value == row->algorithm_gb_per_s.value &&
                        numbers_agree(number_scaled(size_over_time, 1 - 1 / (double)shards),
                                      row->bus_gb_per_s, SIZE_TOLERANCE);
    if (!is_old_busbw && !numbers_agree(size_over_time, row->algorithm_gb_per_s, SIZE_TOLERANCE))
        return false;
    add_columns(evidence, row, shards);
    if (is_old_busbw)
        return true;
    narrow_bus_factor(evidence, row->bus_gb_per_s, row->algorithm_gb_per_s);
    if (numbers_agree(size_over_time, row->algorithm_gb_per_s, 0))
        narrow_bus_factor(evidence, row->bus_gb_per_s, size_over_time);
    return true;
}

void nccl_evidence_add_command(nccl_evidence *evidence, const char *text)
{
    const char *program = text_after(text, "_perf ");
    if (program != NULL && count_after(program - 1, " -g ") > 0)
        evidence->ranks_per_process = count_after(program - 1, " -g ");
    if (contains(text, "srun ") && !contains(text, "mpirun "))
        evidence->commanded_nodes = MAX(count_after(text, " -N "), count_after(text, " --nodes="));
    /* A host that is named twice, or has slots to spare, would count wrongly, so each must have
     * slots and they must add up to -np. */
    const char *list = contains(text, "mpirun ")
                           ? text_after(text, contains(text, " -H ") ? " -H " : "-host ")
                           : NULL;
    word hosts = list != NULL ? next_word(&list) : (word){"", 0};
    int64_t slots = 0;
    int nodes = 0;
    for (size_t i = 0; i < hosts.length; i++) {
        nodes += hosts.start[i] == ':';
        slots += hosts.start[i] == ':' ? count_after(hosts.start + i, ":") : 0;
    }
    if (nodes > 0 && slots == count_after(text, " -np "))
        evidence->commanded_nodes = nodes;
}

/* The smallest rank count whose bus factor exceeds `factor`. Bus factors never fall as ranks are
 * added, so bisection finds it. */
static int first_ranks_above(model_op op, double factor)
{
    int min = 2;
    int max = MODEL_MAX_RANKS + 1;
    while (min < max) {
        int middle = min + (max - min) / 2;
        if (model_bus_factor(op, middle) > factor)
            max = middle;
        else
            min = middle + 1;
    }
    return min;
}

static bool range_holds(rank_range range, int ranks)
{
    return ranks >= range.min && ranks <= range.max;
}

/* The rank counts with which `op`, or any operation for NOT_SHOWN, would have printed the rows. */
static rank_range ranks_that_fit(const nccl_evidence *evidence, int op)
{
    int shards = (int)evidence->shards;
    if (op == NOT_SHOWN)
        return shards > 1 ? (rank_range){shards, shards} : (rank_range){2, MODEL_MAX_RANKS};
    rank_range range = {first_ranks_above((model_op)op, evidence->min_bus_factor),
                        first_ranks_above((model_op)op, evidence->max_bus_factor) - 1};
    bool fits_shards = (SHARDED_OPS >> op & 1) && range_holds(range, shards);
    return shards > 1 ? (rank_range){shards, fits_shards ? shards : 0} : range;
}

static unsigned ops_that_fit_columns(const nccl_evidence *evidence)
{
    int ops = BENCHMARKED_OPS & ops_of_reduction[evidence->reduction];
    ops &= evidence->rooted ? ROOTED_OPS : ~ROOTED_OPS;
    if (evidence->shards != NOT_SHOWN)
        ops &= evidence->shards > 1 ? SHARDED_OPS : ~SHARDED_OPS;
    if (evidence->in_place_skips > 0)
        ops &= NEVER_IN_PLACE_OPS;
    else if (evidence->in_place_passes >
             (evidence->layout.prints_max_error ? evidence->rows - 1 : 0))
        ops &= ~NEVER_IN_PLACE_OPS;
    return (unsigned)ops;
}

/* Those of `ops` that would print these bandwidths. If some would with `known_ranks` ranks or more,
 * only those. */
static unsigned ops_that_fit_ranks(const nccl_evidence *evidence, unsigned ops, int known_ranks)
{
    unsigned possible = 0;
    unsigned likely = 0;
    for (int op = 0; ops >> op != 0; op++) {
        if (!(ops >> op & 1))
            continue;
        rank_range range = ranks_that_fit(evidence, op);
        possible |= range.max >= range.min ? 1U << op : 0;
        likely |= range.max >= MAX(range.min, known_ranks) ? 1U << op : 0;
    }
    return likely != 0 ? likely : possible;
}

/* Starts another clause of the error message, and returns that message. */
static model_error *add_ambiguity(nccl_evidence *evidence, const char *clause)
{
    error_append(&evidence->ambiguity, "%s%s", *evidence->ambiguity.message ? ", and " : "",
                 clause);
    return &evidence->ambiguity;
}

static int infer_op(nccl_evidence *evidence, timing_log *log)
{
    int known_ranks = evidence->list.ranks ? evidence->list.ranks : log->flags[FACT_RANKS].value;
    unsigned ops =
        evidence->ops_announced ? evidence->ops_announced : ops_that_fit_columns(evidence);
    ops = ops_that_fit_ranks(evidence, ops, known_ranks);
    int shown = sole_op(ops);
    if (shown == NOT_SHOWN)
        shown = log_op_from_mention(log, ops & evidence->ops_mentioned);
    int op = log_shown_or_flag(log, FACT_OP, shown);
    if (op != NOT_SHOWN && ((ops != 0 ? ops : BENCHMARKED_OPS) >> op & 1))
        return op;
    if (op != NOT_SHOWN)
        add_ambiguity(evidence, "the operation given does not fit");
    add_ambiguity(evidence, ops ? "the table could be" : "the bandwidths contradict the operation");
    for (unsigned rest = ops; rest != 0; rest &= rest - 1)
        error_append(&evidence->ambiguity, "%s %s", rest != ops ? " or" : "",
                     model_word(MODEL_WORDS_OP, __builtin_ctz(rest)));
    return NOT_SHOWN;
}

/* The rank count, if the bandwidths, the debug lines or the rank list settle it; else NOT_SHOWN. */
static int ranks_shown(const nccl_evidence *evidence, rank_range range, timing_log *log)
{
    const rank_list *list = &evidence->list;
    if (range.max < range.min || list->ranks > range.max)
        return NOT_SHOWN;
    if (range.min == range.max)
        return range.min;
    if (range_holds(range, evidence->debug_ranks) && evidence->debug_ranks >= list->ranks)
        return evidence->debug_ranks;
    if (!range_holds(range, list->ranks) || list->may_continue)
        return NOT_SHOWN;
    if (list->has_gaps)
        LOG_WARN(log, "the rank list has gaps; assumed %d ranks, from the highest one listed",
                 list->ranks);
    return list->ranks;
}

/* If the bandwidths and the rank list contradict each other, --ranks may agree with either. */
static int infer_ranks(nccl_evidence *evidence, int op, timing_log *log)
{
    rank_range range = ranks_that_fit(evidence, op);
    int ranks = log_shown_or_flag(log, FACT_RANKS, ranks_shown(evidence, range, log));
    if (ranks != NOT_SHOWN && (range_holds(range, ranks) || range.max < range.min ||
                               (ranks == evidence->list.ranks && ranks > range.max)))
        return ranks;
    if (ranks != NOT_SHOWN)
        add_ambiguity(evidence, "the number of ranks given does not fit");
    model_error *message = add_ambiguity(evidence, "the bandwidths fit ");
    if (range.max < range.min)
        error_append(message, "no number of ranks");
    else if (range.max == MODEL_MAX_RANKS)
        error_append(message, "%d ranks or more", range.min);
    else if (range.min == range.max)
        error_append(message, "%d ranks", range.min);
    else
        error_append(message, "%d to %d ranks", range.min, range.max);
    if (evidence->list.ranks > 0)
        error_append(message, " while the rank list reaches %d", evidence->list.ranks);
    return NOT_SHOWN;
}

static int nodes_shown(const nccl_evidence *evidence, int ranks, timing_log *log)
{
    const rank_list *list = &evidence->list;
    bool list_shows_nodes = list->ranks == ranks && list->nodes > 0;
    if (list_shows_nodes && !list->has_gaps)
        return list->nodes;
    if (evidence->debug_ranks == ranks && evidence->debug_nodes > 0)
        return evidence->debug_nodes;
    if (evidence->ranks_per_process == ranks && list->siblings == 0)
        return 1;
    if (log->flags[FACT_NODES].value != NOT_SHOWN) /* the flag outranks the two guesses below */
        return NOT_SHOWN;
    if (evidence->commanded_nodes > 0 && evidence->commanded_nodes <= ranks && list->siblings == 0)
        return evidence->commanded_nodes;
    if (!list_shows_nodes)
        return NOT_SHOWN;
    LOG_WARN(log, "the rank list has gaps; its last device suggests %d nodes; if not, pass --nodes",
             list->nodes);
    return list->nodes;
}

static int infer_nodes(nccl_evidence *evidence, int ranks, timing_log *log)
{
    const rank_list *list = &evidence->list;
    int shown = ranks != NOT_SHOWN ? nodes_shown(evidence, ranks, log) : NOT_SHOWN;
    int nodes = log_shown_or_flag(log, FACT_NODES, shown);
    if (nodes != NOT_SHOWN)
        return nodes;
    /* A complete rank list shows the nodes, so the error should ask only for --ranks. */
    if (ranks == NOT_SHOWN && list->nodes > 0 && !list->may_continue && !list->has_gaps)
        return list->nodes;
    model_error *message =
        add_ambiguity(evidence, "the log does not show how many nodes held the ");
    if (ranks != NOT_SHOWN)
        error_append(message, "%d ", ranks);
    error_append(message, "ranks");
    return NOT_SHOWN;
}

bool nccl_evidence_infer(nccl_evidence *evidence, model_query *query, timing_log *log)
{
    rank_list *list = &evidence->list;
    rank_list_summarise(list);
    /* A one-rank run has a bus bandwidth of 0 or, where the bus factor is 1, a rank list of one. */
    if (evidence->max_bus_factor < 0.25 ||
        (list->ranks == 1 && !list->may_continue && evidence->shards == 1 &&
         evidence->min_bus_factor <= 1 && log->flags[FACT_RANKS].value < 2))
        return log_leave_out_table(log, "%s", reason_one_rank);
    int op = infer_op(evidence, log);
    int ranks = infer_ranks(evidence, op, log);
    int nodes = infer_nodes(evidence, ranks, log);
    if (ranks == list->ranks) {
        query->siblings = list->siblings;
        query->stride = list->stride;
    }
    return log_require_facts(log, (int[]){op, ranks, nodes}, evidence->ambiguity.message, query);
}
