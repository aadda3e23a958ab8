#include "measure/import/timed_call.h"

#include <math.h>

#define SIZE_TOLERANCE  0.02
#define RANKS_TOLERANCE 1e-4

static int op_of(const timed_call *call)
{
    int op = NOT_SHOWN;
    return model_parse_word(MODEL_WORDS_OP, call->op, &op, NULL) == MODEL_OK ? op : NOT_SHOWN;
}

static bool is_count(double value, double max)
{
    return value >= 0 && value <= max && value == floor(value);
}

bool call_is_of(const timed_call *call, model_op op)
{
    return op_of(call) == (int)op;
}

bool call_size_fits(const timed_call *call)
{
    return call->time_us.value > call->time_us.rounding &&
           numbers_agree(number_quotient(call->bytes / 1e3, call->time_us),
                         call->algorithm_gb_per_s, SIZE_TOLERANCE);
}

static bool bus_factor_fits(const timed_call *call, int op, double ranks)
{
    return op != NOT_SHOWN && ranks >= 2 && is_count(ranks, MODEL_MAX_RANKS) &&
           numbers_agree(
               number_scaled(call->algorithm_gb_per_s, model_bus_factor((model_op)op, (int)ranks)),
               call->bus_gb_per_s, RANKS_TOLERANCE);
}

bool call_ranks_fit(const timed_call *call, double ranks)
{
    return bus_factor_fits(call, op_of(call), ranks);
}

/* NULL if the call's own figures are of use. */
static const char *fault_of(const timed_call *call, int op)
{
    if (call->op[0] != '\0' && op == NOT_SHOWN)
        return "it times no operation of the model";
    if (call->ranks == 1)
        return "a single rank does not communicate";
    if (!is_count(call->ranks, MODEL_MAX_RANKS) || !is_count(call->nodes, MODEL_MAX_RANKS) ||
        !is_count(call->bytes, (double)MODEL_MAX_BYTES))
        return "the size, the ranks or the nodes are out of range";
    bool has_empty_nodes = call->ranks > 0 && call->nodes > call->ranks;
    return has_empty_nodes || !call_size_fits(call) ? reason_inconsistent : NULL;
}

void log_add_call(timing_log *log, long line, const timed_call *call, const char *ambiguity)
{
    if (call->bytes == 0 && call->algorithm_gb_per_s.value == 0 && call->time_us.value > 0)
        return;
    int op = op_of(call);
    const char *fault = fault_of(call, op);
    if (fault != NULL) {
        log_leave_out_row(log, line, fault);
        return;
    }
    int facts[FACT_COUNT] = {op, call->ranks > 0 ? (int)call->ranks : NOT_SHOWN,
                             call->nodes > 0 ? (int)call->nodes : NOT_SHOWN};
    for (table_fact fact = FACT_OP; fact < FACT_COUNT; fact++)
        facts[fact] = log_shown_or_flag(log, line, fact, facts[fact]);
    measurement row = MEASUREMENT_INIT;
    if (!log_require_facts(log, line, facts, ambiguity, &row.query))
        return;
    row.query.bytes = (int64_t)call->bytes;
    row.query.datatype = call->datatype;
    row.time_s = call->time_us.value * 1e-6;
    row.layer = call->layer;
    if (bus_factor_fits(call, facts[FACT_OP], row.query.ranks))
        log_add_row(log, line, row);
    else
        log_leave_out_row(log, line, "busbw / algbw contradicts the operation or the ranks");
}
