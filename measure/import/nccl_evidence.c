#include "measure/import/nccl_evidence.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <sys/param.h>

#define BIT(op)            (1U << (op))
#define TIME_TOLERANCE     0.02  /* how far size / time may differ from the printed algbw */
#define ROUNDING_ALLOWANCE 1.001 /* for a value that lay just halfway between two printed ones */
#define MAX_BUS_FACTOR     4.0   /* an upper bound on busbw / algbw for every operation */

static const struct {
    model_op op;
    unsigned traits;
} nccl_ops[] = {
    {MODEL_ALL_REDUCE, NCCL_REDUCES},
    {MODEL_ALL_GATHER, NCCL_IS_SHARDED},
    {MODEL_REDUCE_SCATTER, NCCL_REDUCES | NCCL_IS_SHARDED},
    {MODEL_ALLTOALL, NCCL_IS_SHARDED | NCCL_NEVER_IN_PLACE},
    {MODEL_SENDRECV, NCCL_NEVER_IN_PLACE},
    {MODEL_BROADCAST, NCCL_HAS_ROOT},
    {MODEL_REDUCE, NCCL_HAS_ROOT | NCCL_REDUCES},
    {MODEL_GATHER, NCCL_HAS_ROOT | NCCL_IS_SHARDED},
    {MODEL_SCATTER, NCCL_HAS_ROOT | NCCL_IS_SHARDED},
};

typedef struct rank_range {
    int min;
    int max; /* below `min` if the range is empty */
} rank_range;

/* What is needed while one table's operation, ranks and nodes are inferred. */
typedef struct inference {
    const nccl_evidence *evidence;
    rank_summary list;
    long line;
    timing_log *log;
    model_error ambiguity; /* why the log is not enough, for the error message */
} inference;

unsigned nccl_ops_with(unsigned traits)
{
    unsigned ops = 0;
    for (size_t i = 0; i < COUNT_OF(nccl_ops); i++)
        ops |= (nccl_ops[i].traits & traits) == traits ? BIT(nccl_ops[i].op) : 0;
    return ops;
}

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

static void add_columns(nccl_evidence *evidence, const nccl_row *row, const nccl_layout *layout,
                        int64_t shards)
{
    if (evidence->rows++ == 0) {
        evidence->shards = shards;
        evidence->max_bus_factor = MAX_BUS_FACTOR;
    }
    if (shards != evidence->shards)
        evidence->shards = NOT_SHOWN;
    evidence->reduction = row->reduction;
    evidence->rooted = row->rooted;
    if (row->in_place_check != NCCL_UNCHECKED)
        evidence->in_place_passes +=
            nccl_check_fails(row->in_place_check, row->type, layout, 2) ? 0 : 1;
    else if (row->check != NCCL_UNCHECKED && layout->has_in_place_check)
        evidence->in_place_skips++;
}

bool nccl_evidence_add_row(nccl_evidence *evidence, const nccl_row *row, const nccl_layout *layout)
{
    if (row->time.value == 0 || row->elements == 0)
        return false;
    int64_t shards = row->bytes / row->type->bytes / row->elements;
    printed_number size_over_time =
        number_quotient((double)row->bytes * 1e-9 / layout->time_unit_s, row->time);
    bool matches_algbw = numbers_agree(size_over_time, row->algorithm_gb_per_s, TIME_TOLERANCE);
    /* Until 2020, all_gather and reduce_scatter printed the bus bandwidth in both columns. */
    bool is_old_busbw = layout->prints_max_error && shards > 1 &&
                        row->bus_gb_per_s.value == row->algorithm_gb_per_s.value &&
                        numbers_agree(number_scaled(size_over_time, 1 - 1 / (double)shards),
                                      row->bus_gb_per_s, TIME_TOLERANCE);
    if (!matches_algbw && !is_old_busbw)
        return false;
    add_columns(evidence, row, layout,
                shards > 0 && shards <= MODEL_MAX_RANKS ? shards : NOT_SHOWN);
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

/* The rank counts with which `op` would have printed these rows. */
static rank_range ranks_that_fit(const nccl_evidence *evidence, model_op op)
{
    rank_range range = {first_ranks_above(op, evidence->min_bus_factor),
                        first_ranks_above(op, evidence->max_bus_factor) - 1};
    int shards = (int)evidence->shards;
    if (shards <= 1)
        return range;
    bool fits = (BIT(op) & nccl_ops_with(NCCL_IS_SHARDED)) != 0 && range_holds(range, shards);
    return (rank_range){shards, fits ? shards : 0};
}

/* The operations that could have printed this redop column. */
static unsigned ops_that_fit_reduction(nccl_reduction reduction)
{
    unsigned reducing = nccl_ops_with(NCCL_REDUCES);
    switch (reduction) {
    case NCCL_REDUCTION_NO_COLUMN: /* only in old versions, whose alltoall always has the column */
        return ~reducing & ~BIT(MODEL_ALLTOALL);
    case NCCL_REDUCTION_BLANK:
        return ~reducing & ~BIT(MODEL_ALL_GATHER);
    case NCCL_REDUCTION_NONE:
        return ~reducing;
    case NCCL_REDUCTION_NAMED: /* sendrecv prints "sum", though it reduces nothing */
        return reducing | BIT(MODEL_SENDRECV);
    }
    return 0;
}

static unsigned ops_that_fit_columns(const nccl_evidence *evidence, const nccl_layout *layout)
{
    unsigned ops = nccl_ops_with(0) & ops_that_fit_reduction(evidence->reduction);
    ops &= evidence->rooted ? nccl_ops_with(NCCL_HAS_ROOT) : ~nccl_ops_with(NCCL_HAS_ROOT);
    if (evidence->shards != NOT_SHOWN)
        ops &=
            evidence->shards > 1 ? nccl_ops_with(NCCL_IS_SHARDED) : ~nccl_ops_with(NCCL_IS_SHARDED);
    if (evidence->in_place_skips > 0)
        ops &= nccl_ops_with(NCCL_NEVER_IN_PLACE);
    else if (evidence->in_place_passes > (layout->prints_max_error ? evidence->rows - 1 : 0))
        ops &= ~nccl_ops_with(NCCL_NEVER_IN_PLACE);
    return ops;
}

/* The subset of `ops` that would print these bandwidths with `min_ranks` ranks or more. */
static unsigned ops_that_fit_ranks(const nccl_evidence *evidence, unsigned ops, int min_ranks)
{
    for (model_op op = 0; ops >> op != 0; op++) {
        if ((ops & BIT(op)) == 0)
            continue;
        rank_range range = ranks_that_fit(evidence, op);
        if (range.max < range.min || range.max < min_ranks)
            ops &= ~BIT(op);
    }
    return ops;
}

static void add_ambiguity(inference *table, const char *ambiguity)
{
    error_append(&table->ambiguity, "%s%s", table->ambiguity.message[0] != '\0' ? ", and " : "",
                 ambiguity);
}

static void explain_ambiguous_op(inference *table, unsigned ops)
{
    add_ambiguity(table,
                  ops != 0 ? "the table could be" : "the bandwidths contradict the operation");
    for (int op = 0, listed = 0; ops >> op != 0; op++)
        if ((ops & BIT(op)) != 0)
            error_append(&table->ambiguity, "%s %s", listed++ > 0 ? " or" : "",
                         model_word(MODEL_WORDS_OP, op));
}

static int infer_op(inference *table, const nccl_layout *layout)
{
    const nccl_evidence *evidence = table->evidence;
    unsigned ops = evidence->ops_announced != 0 ? evidence->ops_announced
                                                : ops_that_fit_columns(evidence, layout);
    ops = ops_that_fit_ranks(evidence, ops, 0);
    int flagged_ranks = table->log->flags[FACT_RANKS].value;
    int known_ranks = table->list.ranks > 0 ? table->list.ranks : flagged_ranks;
    unsigned likely = ops_that_fit_ranks(evidence, ops, known_ranks);
    ops = likely != 0 ? likely : ops;
    int shown = sole_op(ops);
    if (shown == NOT_SHOWN)
        shown = log_op_from_mention(table->log, table->line, ops, evidence->ops_mentioned);
    int op = log_shown_or_flag(table->log, table->line, FACT_OP, shown);
    if (op != NOT_SHOWN && (BIT(op) & (ops != 0 ? ops : nccl_ops_with(0))) != 0)
        return op;
    if (op != NOT_SHOWN)
        add_ambiguity(table, "the operation given does not fit");
    explain_ambiguous_op(table, ops);
    return NOT_SHOWN;
}

/* The rank count, if the bandwidths, the debug lines or the rank list settle it; else NOT_SHOWN. */
static int ranks_shown(const inference *table, rank_range range)
{
    int listed = table->list.ranks;
    if (range.max < range.min || listed > range.max)
        return NOT_SHOWN;
    if (range.min == range.max)
        return range.min;
    if (range_holds(range, table->evidence->debug_ranks) && table->evidence->debug_ranks >= listed)
        return table->evidence->debug_ranks;
    return range_holds(range, listed) && !table->list.may_continue ? listed : NOT_SHOWN;
}

static void explain_ambiguous_ranks(inference *table, rank_range range)
{
    add_ambiguity(table, "the bandwidths fit ");
    if (range.max < range.min)
        error_append(&table->ambiguity, "no number of ranks");
    else if (range.max == MODEL_MAX_RANKS)
        error_append(&table->ambiguity, "%d ranks or more", range.min);
    else if (range.min == range.max)
        error_append(&table->ambiguity, "%d ranks", range.min);
    else
        error_append(&table->ambiguity, "%d to %d ranks", range.min, range.max);
    if (table->list.ranks > 0)
        error_append(&table->ambiguity, " while the rank list reaches %d", table->list.ranks);
}

/* If the bandwidths and the rank list contradict each other, --ranks may agree with either. */
static int infer_ranks(inference *table, int op)
{
    rank_range range = {2, MODEL_MAX_RANKS};
    if (op != NOT_SHOWN)
        range = ranks_that_fit(table->evidence, (model_op)op);
    else if (table->evidence->shards > 1)
        range.min = range.max = (int)table->evidence->shards;
    int shown = ranks_shown(table, range);
    int ranks = log_shown_or_flag(table->log, table->line, FACT_RANKS, shown);
    if (shown != NOT_SHOWN && table->list.has_gaps && range.min < range.max &&
        shown != table->evidence->debug_ranks)
        input_warn(table->log->input, table->line,
                   "the rank list has gaps; took its last rank for the last of %d", ranks);
    if (ranks != NOT_SHOWN && (range_holds(range, ranks) || range.max < range.min ||
                               (ranks == table->list.ranks && ranks > range.max)))
        return ranks;
    if (ranks != NOT_SHOWN)
        add_ambiguity(table, "the number of ranks given does not fit");
    explain_ambiguous_ranks(table, range);
    return NOT_SHOWN;
}

static int nodes_shown(const inference *table, int ranks)
{
    const nccl_evidence *evidence = table->evidence;
    bool list_shows_nodes = table->list.ranks == ranks && table->list.nodes > 0;
    if (list_shows_nodes && !table->list.has_gaps)
        return table->list.nodes;
    if (evidence->debug_ranks == ranks && evidence->debug_nodes > 0)
        return evidence->debug_nodes;
    if (evidence->ranks_per_process == ranks && table->list.siblings == 0)
        return 1;
    if (evidence->commanded_nodes > 0 && evidence->commanded_nodes <= ranks &&
        table->list.siblings == 0 && table->log->flags[FACT_NODES].value == NOT_SHOWN)
        return evidence->commanded_nodes;
    if (!list_shows_nodes || table->log->flags[FACT_NODES].value != NOT_SHOWN)
        return NOT_SHOWN;
    input_warn(table->log->input, table->line,
               "the rank list has gaps; its last device suggests %d nodes (--nodes overrides)",
               table->list.nodes);
    return table->list.nodes;
}

static int infer_nodes(inference *table, int ranks)
{
    int shown = ranks != NOT_SHOWN ? nodes_shown(table, ranks) : NOT_SHOWN;
    int nodes = log_shown_or_flag(table->log, table->line, FACT_NODES, shown);
    if (nodes != NOT_SHOWN)
        return nodes;
    /* A complete rank list shows the nodes, so the error should ask only for --ranks. */
    if (ranks == NOT_SHOWN && table->list.nodes > 0 && !table->list.may_continue &&
        !table->list.has_gaps)
        return table->list.nodes;
    add_ambiguity(table, "the log does not show how many nodes held the ");
    if (ranks != NOT_SHOWN)
        error_append(&table->ambiguity, "%d ", ranks);
    error_append(&table->ambiguity, "ranks");
    return NOT_SHOWN;
}

/* A one-rank run has a bus bandwidth of 0 or, where the bus factor is 1, a rank list of one. */
static bool has_one_rank(const inference *table)
{
    const nccl_evidence *evidence = table->evidence;
    return evidence->max_bus_factor < 0.25 ||
           (table->list.ranks == 1 && !table->list.may_continue && evidence->shards == 1 &&
            evidence->min_bus_factor <= 1 && table->log->flags[FACT_RANKS].value < 2);
}

bool nccl_evidence_infer(nccl_evidence *evidence, const nccl_layout *layout, long line,
                         model_query *query, timing_log *log)
{
    inference table = {evidence, rank_list_summarise(&evidence->listed), line, log, {""}};
    if (has_one_rank(&table)) {
        log_leave_out_table(log, line, "a single rank does not communicate");
        return false;
    }
    int facts[FACT_COUNT];
    facts[FACT_OP] = infer_op(&table, layout);
    facts[FACT_RANKS] = infer_ranks(&table, facts[FACT_OP]);
    facts[FACT_NODES] = infer_nodes(&table, facts[FACT_RANKS]);
    if (facts[FACT_RANKS] == table.list.ranks) {
        query->siblings = table.list.siblings;
        query->stride = table.list.stride;
    }
    return log_require_facts(log, line, facts, table.ambiguity.message, query);
}
