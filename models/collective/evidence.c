#include "evidence.h"

#include "models/arithmetic.h"

#include <math.h>
#include <string.h>

static bool is_usual(const collective *call, model_algorithm forced)
{
    unsigned usual = call->system->usual_algorithms[call->query->op];
    for (; usual; usual &= usual - 1)
        if (algorithms[lowest_bit(usual)].public_name == forced)
            return true;
    return false;
}

/* A stride counts only through the placement that it gives, so that a group has the same evidence
 * however it was described. */
static inline int sharing_siblings(const collective *call)
{
    const fabric *system = &call->system->fabric;
    int siblings = call->placed.siblings;
    if (siblings > 1)
        siblings = min_int(siblings, system->per_node / placed_nodes(system, &call->placed)->most);
    return siblings > 1 ? siblings : 0;
}

static inline call_settings settings_of(const collective *call)
{
    const model_query *query = call->query;
    return (call_settings){
        .skew = query->skew > 1 ? query->skew : 0,
        .algorithm = (int)query->algorithm,
        .protocol = (int)query->protocol,
        .launch = (int)query->launch,
        .max_channels = query->max_channels,
        .siblings = sharing_siblings(call),
        .sums_8_bit =
            !datatypes[query->datatype].reduces_in_switch && operations[query->op].reduces,
        .copies_per_token = query->copies_per_token > 1 ? query->copies_per_token : 0,
        .domains_per_token = query->domains_per_token,
        .slice = {query->slice[0], query->slice[1], query->slice[2]},
        .axes = (int)query->axes,
        .twisted = query->twisted,
        .is_traffic_matrix = call->has_traffic_matrix,
    };
}

RARE bool has_settings_of(const timed_range *timed, const collective *call)
{
    call_settings asked = settings_of(call);
    if (timed->is_summary && (!asked.algorithm || is_usual(call, call->query->algorithm)))
        asked.algorithm = asked.protocol = 0;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a skew is never NaN or -0
    return memcmp(&asked, &timed->settings, sizeof asked) == 0;
}

static inline double factor_outside(double value, range limits)
{
    return max(limits.least, value) / min(value, limits.most);
}

static inline double ranks_per_node_of(const collective *call)
{
    return placed_nodes(&call->system->fabric, &call->placed)->most;
}

static inline bool covers(const timed_range *timed, const collective *call)
{
    return is_within(call->placed.ranks, timed->ranks) &&
           is_within(collective_nodes(call), timed->nodes) &&
           is_within(ranks_per_node_of(call), timed->ranks_per_node);
}

static inline double distance_to(const timed_range *timed, const collective *call)
{
    return max(max(factor_outside(call->placed.ranks, timed->ranks),
                   factor_outside(collective_nodes(call), timed->nodes)),
               factor_outside(ranks_per_node_of(call), timed->ranks_per_node));
}

/* Whether settings_of() is all zeros but for the siblings, which is quicker to tell. */
static inline bool sets_nothing(const collective *call)
{
    const model_query *query = call->query;
    return !((int)(query->algorithm | query->protocol | query->launch) | query->max_channels |
             query->copies_per_token | query->domains_per_token | names_a_slice(query) |
             call->has_traffic_matrix) &&
           query->skew <= 1 && datatypes[query->datatype].reduces_in_switch;
}

static inline bool is_like(const timed_range *timed, const collective *call, group_scope scope,
                           int siblings, bool has_defaults)
{
    return (timed->scopes & scope) &&
           (has_defaults ? timed->has_defaults
                         : timed->settings.siblings == siblings && has_settings_of(timed, call));
}

static inline model_op timed_op(const collective *call)
{
    return call->schemes ? call->query->op : library_op(call->query->op);
}

/* A table lists the widest range of sizes first, so that it wins among those that are as near. */
nearest_range nearest_like(const collective *call)
{
    const timed_table *table = timings_of(call);
    const timed_range *first = &table->ranges[table->first[timed_op(call)]];
    const timed_range *end = &table->ranges[table->first[timed_op(call) + 1]];
    group_scope scope = collective_scope(call);
    int siblings = sharing_siblings(call);
    bool has_defaults = !siblings && sets_nothing(call);
    for (const timed_range *at = first; at < end; at++)
        if (covers(at, call) && is_like(at, call, scope, siblings, has_defaults))
            return (nearest_range){at, 1};
    nearest_range nearest = {NULL, INFINITY};
    for (const timed_range *at = first; at < end; at++)
        if (is_like(at, call, scope, siblings, has_defaults) &&
            distance_to(at, call) < nearest.distance)
            nearest = (nearest_range){at, distance_to(at, call)};
    return nearest;
}

nearest_range nearest_of_all(const collective *call)
{
    const timed_table *table = timings_of(call);
    nearest_range nearest = {NULL, INFINITY};
    int best_likeness = 0;
    for (const timed_range *at = table->ranges; at < table->ranges + table->first[OP_COUNT]; at++) {
        int likeness = 4 * (at->op == timed_op(call)) +
                       2 * ((at->scopes & collective_scope(call)) != 0) + has_settings_of(at, call);
        double distance = distance_to(at, call);
        if (likeness > best_likeness ||
            (likeness == best_likeness && distance < nearest.distance)) {
            best_likeness = likeness;
            nearest = (nearest_range){at, distance};
        }
    }
    return nearest;
}
