#include "same_answers.h"

#include "models/arithmetic.h"
#include "models/collective/description.h"

#include <math.h>

/* Those that most keys change come first. A system refuses those that it cannot hold. */
static const model_query groups[] = {
    {.ranks = 256},
    {.ranks = 2},
    {.ranks = 8},
    {.ranks = 1},
    {.ranks = 3},
    {.ranks = 4},
    {.ranks = 4, .max_channels = 1},
    {.ranks = 2, .max_channels = 1},
    {.ranks = 5, .launch = MODEL_LAUNCH_GRAPH},
    {.ranks = 16},
    {.ranks = 64, .datatype = MODEL_DATATYPE_FP8},
    {.ranks = 1 << 16},
    {.ranks = MODEL_MAX_RANKS},
    {.ranks = 2, .stride = 2},
    {.ranks = 2, .stride = 4},
    {.ranks = 2, .nodes = 2},
    {.ranks = 2, .ranks_per_domain = 1},
    {.ranks = 4096, .ranks_per_domain = 1},
    {.ranks = 4, .stride = 7},
    {.ranks = 1024, .stride = 4},
    {.ranks = 4096, .stride = 8},
    {.ranks = 16, .nodes = 8, .datatype = MODEL_DATATYPE_FP8},
    {.ranks = 12, .stride = 3, .datatype = MODEL_DATATYPE_FP8},
    {.ranks = 128, .slice = {4, 4, 8}, .twisted = true},
};

/* A forced algorithm and protocol show their costs at any size. But the two ways to send cannot be
 * forced apart, and one may be the cheaper for only a few doublings. */
static int size_step_bits(const system_pair *pair)
{
    unsigned sends = 1U << ALGORITHM_SEND | 1U << ALGORITHM_WIDE_SEND;
    return pair->algorithms & ~sends ? 16 : 1;
}

/* A value that cancels out may still change the rounding. */
static bool differs(double first_s, double second_s)
{
    return fabs(first_s - second_s) > 1e-12 * first_s;
}

static bool same_at_each_size(const system_pair *pair, model_query query, bool *is_refused)
{
    *is_refused = false;
    for (int bits = 4; !*is_refused && bits <= 36; bits += size_step_bits(pair)) {
        query.bytes = INT64_C(1) << bits;
        model_prediction one = MODEL_PREDICTION_INIT;
        model_prediction other = MODEL_PREDICTION_INIT;
        model_status status = model_predict(pair->first, &query, &one);
        if (status != model_predict(pair->second, &query, &other) ||
            differs(one.time_s, other.time_s) || one.evidence != other.evidence)
            return false;
        if ((!query.kernel || pair->is_about_intervals) &&
            (differs(one.low_s, other.low_s) || differs(one.high_s, other.high_s)))
            return false;
        *is_refused = status != MODEL_OK;
    }
    return true;
}

static bool same_for_each_protocol(const system_pair *pair, model_query query)
{
    bool is_refused = false;
    bool is_same = same_at_each_size(pair, query, &is_refused);
    if (is_refused || !query.algorithm)
        return is_same;
    for (int protocol = 1; is_same && protocol <= PROTOCOL_COUNT; protocol++) {
        query.protocol = (model_protocol)protocol;
        is_same = same_at_each_size(pair, query, &is_refused);
    }
    return is_same;
}

static bool same_for_each_algorithm(const system_pair *pair, model_query query)
{
    unsigned tried = 0; /* a bit for each model_algorithm */
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        if ((pair->algorithms >> which & 1U) && algorithm_does(which, query.op))
            tried |= 1U << MODEL_ALGORITHM_AUTO | 1U << algorithms[which].public_name;
    for (; tried; tried &= tried - 1) {
        query.algorithm = (model_algorithm)lowest_bit(tried);
        if (!same_for_each_protocol(pair, query))
            return false;
    }
    return true;
}

/* A kernel that does the operation: as it chooses, in a graph too, and with each scheme forced. */
static bool same_for_kernel(const system_pair *pair, model_query query)
{
    bool is_refused = false;
    model_query in_graph = query;
    in_graph.launch = MODEL_LAUNCH_GRAPH;
    bool is_same = same_at_each_size(pair, query, &is_refused) &&
                   same_at_each_size(pair, in_graph, &is_refused);
    int last = routes_tokens(query.op) ? -1 : kernels[query.kernel].last_scheme;
    for (int which = kernels[query.kernel].first_scheme; is_same && which <= last; which++) {
        query.algorithm = scheme_names[which];
        is_same = same_at_each_size(pair, query, &is_refused);
    }
    return is_same;
}

/* A change to one algorithm shows in the library's own answers, and one to a kernel in no others.
 */
static bool same_for_each_kernel(const system_pair *pair, model_query query)
{
    for (int kernel = 1; kernel < KERNEL_COUNT; kernel++) {
        query.kernel = (model_kernel)kernel;
        bool may_differ = pair->kernel ? pair->kernel == query.kernel : pair->algorithms == ~0U;
        if (may_differ && kernel_does(query.kernel, query.op) && !same_for_kernel(pair, query))
            return false;
    }
    return true;
}

static bool same_for_group(const system_pair *pair, model_query query)
{
    query.size = sizeof query;
    for (int op = 0; op < OP_COUNT; op++) {
        query.op = (model_op)op;
        bool routes = routes_tokens(query.op);
        query.hidden = routes ? 4096 : 0;
        query.experts = routes ? 256 : 0;
        query.top_k = routes ? 8 : 0;
        if ((!routes && !pair->kernel && !same_for_each_algorithm(pair, query)) ||
            !same_for_each_kernel(pair, query))
            return false;
    }
    return true;
}

bool same_answers(const system_pair *pair)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (!same_for_group(pair, groups[i]))
            return false;
    return true;
}

bool same_answers_near(const system_pair *pair, int limit)
{
    for (int count = limit; count <= limit + 1; count++)
        if (!same_for_group(pair, (model_query){.ranks = count}) ||
            !same_for_group(pair, (model_query){.ranks = count, .nodes = count}) ||
            !same_for_group(pair, (model_query){.ranks = count, .ranks_per_domain = 1}) ||
            !same_for_group(pair, (model_query){.ranks = count, .datatype = MODEL_DATATYPE_FP8}))
            return false;
    return true;
}
