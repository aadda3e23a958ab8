#include "measure/import/nccl_evidence.h"

#include <math.h>

#define BIT(op)            (1U << (op))
#define TIME_TOLERANCE     0.02
#define ROUNDING_ALLOWANCE 1.001 /* for a value that lay just halfway between two printed ones */
#define ANY_BUS_FACTOR     4.0

#define ROOTED_OPS                                                                                 \
    (BIT(MODEL_BROADCAST) | BIT(MODEL_REDUCE) | BIT(MODEL_GATHER) | BIT(MODEL_SCATTER))
#define SHARED_OUT_OPS                                                                             \
    (BIT(MODEL_ALL_GATHER) | BIT(MODEL_REDUCE_SCATTER) | BIT(MODEL_ALLTOALL) | BIT(MODEL_GATHER) | \
     BIT(MODEL_SCATTER))
#define REDUCING_OPS     (BIT(MODEL_ALL_REDUCE) | BIT(MODEL_REDUCE_SCATTER) | BIT(MODEL_REDUCE))
#define OUT_OF_PLACE_OPS (BIT(MODEL_ALLTOALL) | BIT(MODEL_SENDRECV))
#define ALL_OPS          (BIT(MODEL_P2P) - 1)

typedef struct rank_range {
    int least;
    int most; /* below `least` if there is no such count */
} rank_range;

/* One table's facts, as they are settled. */
typedef struct inquiry {
    const nccl_evidence *evidence;
    rank_summary list;
    long line;
    timing_log *log;
    model_error doubt;
} inquiry;

bool nccl_check_fails(double check, const nccl_type *type, const nccl_layout *layout, int ranks)
{
    return check > (layout->checks_are_errors ? type->error_per_rank * ranks : 0);
}

/* Each row bounds busbw / algbw, to within the rounding of the two. */
static void narrow_bus_factor(nccl_evidence *evidence, printed_number bus, printed_number algorithm)
{
    double bus_slack = bus.rounding * ROUNDING_ALLOWANCE;
    double slack = algorithm.rounding * ROUNDING_ALLOWANCE;
    double least = (bus.value - bus_slack) / (algorithm.value + slack);
    evidence->min_bus_factor = fmax(evidence->min_bus_factor, least);
    if (algorithm.value > slack)
        evidence->max_bus_factor =
            fmin(evidence->max_bus_factor, (bus.value + bus_slack) / (algorithm.value - slack));
}

static void add_columns(nccl_evidence *evidence, const nccl_row *row, const nccl_layout *layout,
                        int64_t shares)
{
    if (evidence->rows++ == 0) {
        evidence->shares = shares;
        evidence->max_bus_factor = ANY_BUS_FACTOR;
    }
    if (shares != evidence->shares)
        evidence->shares = NOT_SHOWN;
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
    int64_t shares = row->bytes / row->type->bytes / row->elements;
    printed_number timed =
        number_quotient((double)row->bytes * 1e-9 / layout->time_unit_s, row->time);
    bool as_today = numbers_agree(timed, row->algorithm_gb_per_s, TIME_TOLERANCE);
    /* Until 2020, all_gather and reduce_scatter printed the bus bandwidth in both columns. */
    bool as_of_old = layout->checks_are_errors && shares > 1 &&
                     row->bus_gb_per_s.value == row->algorithm_gb_per_s.value &&
                     numbers_agree(number_scaled(timed, 1 - 1 / (double)shares), row->bus_gb_per_s,
                                   TIME_TOLERANCE);
    if (!as_today && !as_of_old)
        return false;
    add_columns(evidence, row, layout,
                shares > 0 && shares <= MODEL_MAX_RANKS ? shares : NOT_SHOWN);
    if (as_of_old)
        return true;
    narrow_bus_factor(evidence, row->bus_gb_per_s, row->algorithm_gb_per_s);
    if (numbers_agree(timed, row->algorithm_gb_per_s, 0))
        narrow_bus_factor(evidence, row->bus_gb_per_s, timed);
    return true;
}

/* The fewest ranks whose bus factor passes `factor`. No factor falls as ranks are added. */
static int first_ranks_above(model_op op, double factor)
{
    int least = 2;
    int most = MODEL_MAX_RANKS + 1;
    while (least < most) {
        int middle = least + (most - least) / 2;
        if (model_bus_factor(op, middle) > factor)
            most = middle;
        else
            least = middle + 1;
    }
    return least;
}

static bool range_holds(rank_range range, int ranks)
{
    return ranks >= range.least && ranks <= range.most;
}

/* The rank counts with which `op` would have printed these rows. */
static rank_range ranks_that_fit(const nccl_evidence *evidence, model_op op)
{
    rank_range range = {first_ranks_above(op, evidence->min_bus_factor),
                        first_ranks_above(op, evidence->max_bus_factor) - 1};
    int shares = (int)evidence->shares;
    if (shares <= 1)
        return range;
    bool fits = (BIT(op) & SHARED_OUT_OPS) != 0 && range_holds(range, shares);
    return (rank_range){shares, fits ? shares : 0};
}

static unsigned ops_that_fit_columns(const nccl_evidence *evidence, const nccl_layout *layout)
{
    static const unsigned by_reduction[] = {
        [NCCL_REDUCTION_NO_COLUMN] = ~REDUCING_OPS,
        [NCCL_REDUCTION_BLANK] = ~REDUCING_OPS & ~BIT(MODEL_ALL_GATHER),
        [NCCL_REDUCTION_NONE] = ~REDUCING_OPS,
        [NCCL_REDUCTION_NAMED] = REDUCING_OPS | BIT(MODEL_SENDRECV),
    };
    unsigned ops = ALL_OPS & by_reduction[evidence->reduction];
    ops &= evidence->rooted ? ROOTED_OPS : ~ROOTED_OPS;
    if (evidence->shares != NOT_SHOWN)
        ops &= evidence->shares > 1 ? SHARED_OUT_OPS : ~SHARED_OUT_OPS;
    /* Only old versions gave each operation its own header, and alltoall's has a redop. */
    if (evidence->reduction == NCCL_REDUCTION_NO_COLUMN)
        ops &= ~BIT(MODEL_ALLTOALL);
    if (evidence->in_place_skips > 0)
        ops &= OUT_OF_PLACE_OPS;
    else if (evidence->in_place_passes > (layout->checks_are_errors ? evidence->rows - 1 : 0))
        ops &= ~OUT_OF_PLACE_OPS;
    return ops;
}

/* Those of `ops` that fit the bandwidths, with at least that many ranks. */
static unsigned ops_that_fit_ranks(const nccl_evidence *evidence, unsigned ops, int least_ranks)
{
    for (model_op op = 0; op < MODEL_P2P; op++) {
        if ((ops & BIT(op)) == 0)
            continue;
        rank_range range = ranks_that_fit(evidence, op);
        if (range.most < range.least || range.most < least_ranks)
            ops &= ~BIT(op);
    }
    return ops;
}

static unsigned narrowed(unsigned ops, unsigned preferred)
{
    return (ops & preferred) != 0 ? ops & preferred : ops;
}

static void add_doubt(inquiry *table, const char *doubt)
{
    error_append(&table->doubt, "%s%s", table->doubt.message[0] != '\0' ? ", and " : "", doubt);
}

static void doubt_op(inquiry *table, unsigned ops)
{
    add_doubt(table, ops != 0 ? "the table could be" : "the bandwidths contradict the operation");
    for (int op = 0, listed = 0; op < MODEL_P2P; op++)
        if ((ops & BIT(op)) != 0)
            error_append(&table->doubt, "%s %s", listed++ > 0 ? " or" : "",
                         model_word(MODEL_WORDS_OP, op));
}

static int settle_op(inquiry *table, const nccl_layout *layout)
{
    const nccl_evidence *evidence = table->evidence;
    unsigned ops = evidence->ops_announced != 0 ? evidence->ops_announced
                                                : ops_that_fit_columns(evidence, layout);
    ops = ops_that_fit_ranks(evidence, ops, 0);
    int flagged_ranks = table->log->flags[FACT_RANKS].value;
    if (sole_op(ops) == NOT_SHOWN)
        ops = narrowed(
            ops, ops_that_fit_ranks(evidence, ops,
                                    table->list.ranks > 0 ? table->list.ranks : flagged_ranks));
    int shown = sole_op(ops);
    if (shown == NOT_SHOWN)
        shown = log_op_from_mention(table->log, table->line, ops, evidence->ops_mentioned);
    int op = log_settle(table->log, table->line, FACT_OP, shown);
    if (op != NOT_SHOWN && (BIT(op) & (ops != 0 ? ops : ALL_OPS)) != 0)
        return op;
    if (op != NOT_SHOWN)
        add_doubt(table, "the operation given does not fit");
    doubt_op(table, ops);
    return NOT_SHOWN;
}

static int ranks_shown(const inquiry *table, rank_range range)
{
    int listed = table->list.ranks;
    if (range.most < range.least || listed > range.most)
        return NOT_SHOWN;
    if (range.least == range.most)
        return range.least;
    if (range_holds(range, table->evidence->debug_ranks) && table->evidence->debug_ranks >= listed)
        return table->evidence->debug_ranks;
    return range_holds(range, listed) && !table->list.may_go_on ? listed : NOT_SHOWN;
}

static void doubt_ranks(inquiry *table, rank_range range)
{
    add_doubt(table, "the bandwidths fit ");
    if (range.most < range.least)
        error_append(&table->doubt, "no number of ranks");
    else if (range.most == MODEL_MAX_RANKS)
        error_append(&table->doubt, "%d ranks or more", range.least);
    else if (range.least == range.most)
        error_append(&table->doubt, "%d ranks", range.least);
    else
        error_append(&table->doubt, "%d to %d ranks", range.least, range.most);
    if (table->list.ranks > 0)
        error_append(&table->doubt, " while the rank list reaches %d", table->list.ranks);
}

/* Where the log contradicts itself, the flag may side with either part of it. */
static int settle_ranks(inquiry *table, int op)
{
    rank_range range = {2, MODEL_MAX_RANKS};
    if (op != NOT_SHOWN)
        range = ranks_that_fit(table->evidence, (model_op)op);
    else if (table->evidence->shares > 1)
        range.least = range.most = (int)table->evidence->shares;
    int shown = ranks_shown(table, range);
    int ranks = log_settle(table->log, table->line, FACT_RANKS, shown);
    if (shown != NOT_SHOWN && table->list.has_gaps && range.least < range.most &&
        shown != table->evidence->debug_ranks)
        input_warn(table->log->input, table->line,
                   "the rank list has gaps; took its last rank for the last of %d", ranks);
    if (ranks != NOT_SHOWN && (range_holds(range, ranks) || range.most < range.least ||
                               (ranks == table->list.ranks && ranks > range.most)))
        return ranks;
    if (ranks != NOT_SHOWN)
        add_doubt(table, "the number of ranks given does not fit");
    doubt_ranks(table, range);
    return NOT_SHOWN;
}

static int nodes_shown(const inquiry *table, int ranks)
{
    const nccl_evidence *evidence = table->evidence;
    bool list_says = table->list.ranks == ranks && table->list.nodes > 0;
    if (list_says && !table->list.has_gaps)
        return table->list.nodes;
    if (evidence->debug_ranks == ranks && evidence->debug_nodes > 0)
        return evidence->debug_nodes;
    if (evidence->ranks_per_process == ranks && table->list.siblings == 0)
        return 1;
    if (!list_says || table->log->flags[FACT_NODES].value != NOT_SHOWN)
        return NOT_SHOWN;
    input_warn(table->log->input, table->line,
               "the rank list has gaps; its last device suggests %d nodes (--nodes overrides)",
               table->list.nodes);
    return table->list.nodes;
}

static int settle_nodes(inquiry *table, int ranks)
{
    int shown = ranks != NOT_SHOWN ? nodes_shown(table, ranks) : NOT_SHOWN;
    int nodes = log_settle(table->log, table->line, FACT_NODES, shown);
    if (nodes != NOT_SHOWN)
        return nodes;
    /* A whole list will give the nodes once the ranks are settled. */
    if (ranks == NOT_SHOWN && table->list.nodes > 0 && !table->list.may_go_on &&
        !table->list.has_gaps)
        return table->list.nodes;
    add_doubt(table, "the log does not show how many nodes held the ");
    if (ranks != NOT_SHOWN)
        error_append(&table->doubt, "%d ", ranks);
    error_append(&table->doubt, "ranks");
    return NOT_SHOWN;
}

/* One rank moves nothing over a link: its bus bandwidth is 0, or the list says so. */
static bool has_one_rank(const inquiry *table)
{
    const nccl_evidence *evidence = table->evidence;
    return evidence->max_bus_factor < 0.25 ||
           (table->list.ranks == 1 && !table->list.may_go_on && evidence->shares == 1 &&
            evidence->min_bus_factor <= 1 && table->log->flags[FACT_RANKS].value < 2);
}

bool nccl_evidence_settle(nccl_evidence *evidence, const nccl_layout *layout, long line,
                          model_query *query, timing_log *log)
{
    inquiry table = {evidence, rank_list_summarise(&evidence->listed), line, log, {""}};
    if (has_one_rank(&table)) {
        log_leave_out_table(log, line, "a single rank does not communicate");
        return false;
    }
    int facts[FACT_COUNT];
    facts[FACT_OP] = settle_op(&table, layout);
    facts[FACT_RANKS] = settle_ranks(&table, facts[FACT_OP]);
    facts[FACT_NODES] = settle_nodes(&table, facts[FACT_RANKS]);
    if (facts[FACT_RANKS] == table.list.ranks) {
        query->siblings = table.list.siblings;
        query->stride = table.list.stride;
    }
    return log_require_facts(log, line, facts, table.doubt.message, query);
}
