/* Warnings for the keys that a user sets to no effect. Which keys those are is found by trial: the
 * system is built again with another value, and its answers are compared. So no list of the keys
 * that each topology or algorithm reads has to be kept in step with the model. */
#include "database/loader.h"
#include "database/names.h"
#include "error.h"
#include "models/arithmetic.h"
#include "system.h"

#include <math.h>
#include <string.h>

/* ---- Whether two systems give the same answers ---------------------------------------------- */

typedef struct system_pair {
    const model_system *first;
    const model_system *second;
    int algorithm;           /* the only algorithm_id whose costs may differ; -1 if any may */
    int kernel;              /* likewise, the only model_kernel */
    bool is_about_intervals; /* if not, kernels' bounds are ignored, as any line rate moves them */
} system_pair;

/* Groups that reach every tier and rule. Those that most keys change come first. A system refuses
 * those that it cannot hold. */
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

/* A value that cancels out may still change the rounding. */
static bool differs(double first_s, double second_s)
{
    return fabs(first_s - second_s) > 1e-12 * first_s;
}

/* A forced algorithm and protocol show their costs at any size. But the two ways to send cannot be
 * forced apart, and one may be the cheaper for only a few doublings. */
static bool same_at_each_size(const system_pair *pair, model_query query)
{
    bool is_send = pair->algorithm == ALGORITHM_SEND || pair->algorithm == ALGORITHM_WIDE_SEND;
    model_status status = MODEL_OK;
    for (int bits = 4; status == MODEL_OK && bits <= 36; bits += is_send ? 1 : 16) {
        query.bytes = INT64_C(1) << bits;
        model_prediction one = MODEL_PREDICTION_INIT;
        model_prediction other = MODEL_PREDICTION_INIT;
        status = model_predict(pair->first, &query, &one);
        if (status != model_predict(pair->second, &query, &other) ||
            differs(one.time_s, other.time_s) || one.evidence != other.evidence)
            return false;
        if ((!query.kernel || pair->is_about_intervals) &&
            (differs(one.low_s, other.low_s) || differs(one.high_s, other.high_s)))
            return false;
    }
    return true;
}

/* The library as it chooses, and with each algorithm forced, alone and with each protocol. */
static bool same_for_library(const system_pair *pair, model_query query)
{
    if (routes_tokens(query.op)) /* to the library it is an all-to-all, which is tried anyway */
        return true;
    unsigned names = 0; /* a bit for each model_algorithm, which several of ours may share */
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        if (algorithm_does(which, query.op) && (pair->algorithm < 0 || which == pair->algorithm))
            names |= 1U << algorithms[which].public_name;
    bool is_same = !names || same_at_each_size(pair, query);
    for (; is_same && names; names &= names - 1) {
        query.algorithm = (model_algorithm)lowest_bit(names);
        for (query.protocol = 0; is_same && (int)query.protocol <= PROTOCOL_COUNT; query.protocol++)
            is_same = same_at_each_size(pair, query);
    }
    return is_same;
}

/* A kernel as it chooses, in a graph too, and with each scheme forced. */
static bool same_for_kernel(const system_pair *pair, model_query query)
{
    model_query in_graph = query;
    in_graph.launch = MODEL_LAUNCH_GRAPH;
    bool is_same = same_at_each_size(pair, query) && same_at_each_size(pair, in_graph);
    if (kernel_routes_tokens(query.kernel)) /* it has only one scheme */
        return is_same;
    int last = kernels[query.kernel].last_scheme;
    for (int which = kernels[query.kernel].first_scheme; is_same && which <= last; which++) {
        query.algorithm = scheme_names[which];
        is_same = same_at_each_size(pair, query);
    }
    return is_same;
}

static bool same_for_group(const system_pair *pair, model_query query)
{
    query.size = sizeof query;
    for (query.op = 0; (int)query.op < OP_COUNT; query.op++) {
        bool routes = routes_tokens(query.op);
        query.hidden = routes ? 4096 : 0;
        query.experts = routes ? 256 : 0;
        query.top_k = routes ? 8 : 0;
        for (query.kernel = 0; (int)query.kernel < KERNEL_COUNT; query.kernel++) {
            bool may_differ = pair->kernel < 0 || pair->kernel == (int)query.kernel;
            if (may_differ && kernel_does(query.kernel, query.op) &&
                !(query.kernel ? same_for_kernel(pair, query) : same_for_library(pair, query)))
                return false;
        }
    }
    return true;
}

static bool same_answers(const system_pair *pair)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (!same_for_group(pair, groups[i]))
            return false;
    return true;
}

/* The same for the groups on each side of a limit that counts ranks or nodes. */
static bool same_answers_near(const system_pair *pair, int limit)
{
    for (int count = limit; count <= limit + 1; count++)
        if (!same_for_group(pair, (model_query){.ranks = count}) ||
            !same_for_group(pair, (model_query){.ranks = count, .nodes = count}) ||
            !same_for_group(pair, (model_query){.ranks = count, .ranks_per_domain = 1}) ||
            !same_for_group(pair, (model_query){.ranks = count, .datatype = MODEL_DATATYPE_FP8}))
            return false;
    return true;
}

/* ---- Whether a key counts ------------------------------------------------------------------- */

static bool is_named(field_id id, const char *key)
{
    return strcmp(field_spec(id)->key, key) == 0;
}

/* One line may set several fields: a list of algorithms, or a key of a link that two tiers use. */
static void list_fields_set_with(const model_system *system, const provenance *set,
                                 field_list *fields)
{
    fields->count = 0;
    for (size_t i = 0; i < system->parameters.count; i++) {
        const provenance *other = provenance_of(&system->state, system->parameters.ids[i]);
        if (other->by && !other->file->is_stock && other->by->line == set->by->line &&
            strcmp(other->by->key, set->by->key) == 0 &&
            strcmp(other->file->label, set->file->label) == 0)
            fields->ids[fields->count++] = system->parameters.ids[i];
    }
}

/* Some lines record a fact, and draw no warning even if they change nothing:
 * - a fit's constants, its evidence and that evidence's reach;
 * - a tier's wiring with a source, which presets and `calibrate topology` state in full;
 * - a figure with a source and a standing, as in a copy of the database.
 * A line that a user adds to a calibration inherits the file's source, and is no such record. */
static bool is_only_a_record(const draft *state, field_id id)
{
    const key_setting *set = provenance_of(state, id)->by;
    if (set->standing == MODEL_STANDING_FITTED || set->standing == MODEL_STANDING_TUNED)
        return strcmp(set->source, CALIBRATION_SOURCE) != 0 ||
               strstr(field_spec(id)->key, "correction") != NULL;
    bool is_wiring = id.section >= SECTION_TIERS && section_member(id.section) == TIER_ITSELF;
    bool is_reach = is_named(id, "interval.reach");
    return (set->standing == MODEL_STANDING_DERIVED && id.section == SECTION_SYSTEM) ||
           ((is_wiring || is_reach || set->standing != MODEL_STANDING_GIVEN) && *set->source);
}

static bool restates_old_values(const draft *state, const field_list *fields)
{
    for (const field_id *id = fields->ids; id < fields->ids + fields->count; id++)
        if (draft_value(state, *id) != provenance_of(state, *id)->prior)
            return false;
    return true;
}

/* The system with `value` in these fields or, for NaN, the values that they replaced. NULL if that
 * is no valid system. */
static model_system *with_value(const model_system *system, const field_list *fields, double value)
{
    model_system *copy = system_start(system);
    for (const field_id *id = fields->ids; copy && id < fields->ids + fields->count; id++)
        field_store(field_spec(*id), draft_section(&copy->state, id->section),
                    isnan(value) ? provenance_of(&system->state, *id)->prior : value);
    if (copy && system_build(copy, system, NULL))
        return copy;
    model_system_close(copy);
    return NULL;
}

/* A kernel's or an algorithm's costs are its own, but whether SHARP is switched on matters to NVLS
 * too. */
static system_pair pair_for(const model_system *system, const model_system *changed,
                            const field_list *fields)
{
    field_id id = fields->ids[0];
    system_pair pair = {system, changed, -1, -1, strstr(field_spec(id)->key, "interval.") != NULL};
    int which = id.section - SECTION_ALGORITHMS;
    if (kind_of(id.section)->part == MODEL_PART_KERNEL) {
        pair.kernel = section_index(id.section) + 1;
    } else if (fields->count == 1 && which >= 0 && which < ALGORITHM_COUNT &&
               which != ALGORITHM_SHARP) {
        pair.kernel = MODEL_KERNEL_LIBRARY;
        pair.algorithm = which;
    }
    return pair;
}

/* A system that is not valid without a setting needs it. */
static bool setting_counts(const model_system *system, const field_list *fields)
{
    const draft *state = &system->state;
    field_id id = fields->ids[0];
    model_system *without = with_value(system, fields, NAN);
    system_pair pair = pair_for(system, without, fields);
    bool is_same = without && same_answers(&pair);
    if (is_same && field_spec(id)->type == FIELD_COUNT)
        is_same = same_answers_near(&pair, (int)provenance_of(state, id)->prior) &&
                  same_answers_near(&pair, (int)draft_value(state, id));
    /* The interval widens just past the most that was timed, which is usually a power of two. */
    for (int limit = 2; is_same && is_named(id, "interval.reach") && limit <= 4096; limit *= 2)
        is_same = same_answers_near(&pair, limit);
    model_system_close(without);
    return !is_same;
}

/* Whether a number would change an answer at an end of its range, or near the lower one. */
static bool other_value_counts(const model_system *system, const field_list *fields)
{
    const field *spec = field_spec(fields->ids[0]);
    const double values[] = {spec->maximum, spec->minimum, fmin(spec->minimum + 1, spec->maximum)};
    bool counts = false;
    for (size_t i = 0; spec->maximum > 0 && !counts && i < COUNT_OF(values); i++) {
        model_system *changed = with_value(system, fields, values[i]);
        system_pair pair = pair_for(system, changed, fields);
        counts = changed && !same_answers(&pair);
        model_system_close(changed);
    }
    return counts;
}

/* Plans are too slow to try. They read every figure of an accelerator that can run a job. */
static bool is_unused_by_plans(const accelerator_description *accelerator, field_id id)
{
    bool can_train = accelerator->bf16_flops_per_s > 0 || accelerator->fp16_flops_per_s > 0;
    if (field_spec(id)->quantity == MODEL_QUANTITY_FLOPS)
        return (is_named(id, "fp4") || is_named(id, "fp8")) && !can_train;
    bool counts_launches = strstr(field_spec(id)->key, "_launches") != NULL;
    return !can_train || (counts_launches && accelerator->training.host_s == 0) ||
           (is_named(id, "training.fp8_efficiency") && accelerator->fp8_flops_per_s == 0) ||
           (is_named(id, "training.fp4_efficiency") && accelerator->fp4_flops_per_s == 0);
}

/* A file describes hardware, so it may state a true figure that is not what limits the system. An
 * override asks what its value would change, so it is told when that is nothing. */
static bool is_unused(const model_system *system, const field_list *fields)
{
    const draft *state = &system->state;
    const system_description *description = &state->description;
    field_id id = fields->ids[0];
    if (restates_old_values(state, fields) || is_only_for_plans(id.section))
        return false;
    if (isnan(provenance_of(state, id)->prior)) /* a text, a shape or a matrix */
        return is_named(id, "correction.curves") && !description->library.is_corrected;
    if (id.section == SECTION_ACCELERATOR)
        return is_unused_by_plans(&description->accelerator, id);
    if (id.section == SECTION_SYSTEM && !is_named(id, "per_node") &&
        !is_named(id, "evidence.basis"))
        return description->evidence.basis != MODEL_EVIDENCE_MEASURED; /* it says what was timed */
    if (is_named(id, "correction"))
        return !*draft_text(state, SECTION_LIBRARY, "correction.curves");
    bool is_override = provenance_of(state, id)->by->line == 0;
    return !field_spec(id)->is_label && !setting_counts(system, fields) &&
           (is_override || !other_value_counts(system, fields));
}

/* ---- The warning ---------------------------------------------------------------------------- */

/* Where a key applies, by a part of its name. The first that matches is given as the reason. */
static const struct {
    const char *name_part;
    const char *reason;
} reasons[] = {
    {"_launches", "it is for plans, and counts only where the host takes time to launch a kernel"},
    {"accelerator.", "it is for plans, and the accelerator lacks the peak that they need with it"},
    {"correction.curves", "library.correction is off"},
    {"library.correction", "the system has no correction curves"},
    {"largest_mtu", "it only limits what max_payload may be"},
    {"staging.", "it counts only where data is staged through host memory, as with peer_access or "
                 "gpudirect off"},
    {"root_efficiency",
     "it counts only in a network's `via` that limits the NIC, with through_root on"},
    {".via.",
     "a `via` is only a limit on the rate, and counts only where it is the narrowest link"},
    {"switch_latency", "only a fat-tree's link has switches; add their time to `latency`"},
    {"radix", "it only sizes the racks and pods of a fat-tree that states neither"},
    {"congestion_cost", "it counts only in a fat-tree with a background_load"},
    {"bond_efficiency", "it counts only with a `bond` of several ports"},
    {"static_routing_efficiency", "it counts only with `routing: static`"},
    {".link.transport.", "no algorithm or protocol that can run here pays that cost"},
    {"evidence.", "it counts only when evidence.basis is `measured`"},
    {"interval.", "no answer has the level of evidence, or the network, that it is for"},
};

static void append_reason(const draft *state, field_id id, model_error *warning)
{
    char name[NAME_CAPACITY];
    field_full_name(state, id, name);
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (strstr(name, reasons[i].name_part)) {
            error_append(warning, "%s", reasons[i].reason);
            return;
        }
    }
    if (id.section < SECTION_PROTOCOLS || id.section >= SECTION_TIERS) {
        error_append(warning, "every time is the same without it, since no group depends on it or "
                              "something else is the limit");
        return;
    }
    const char *word = section_word(id.section);
    if (is_named(id, "use"))
        error_append(warning, "%s runs for the same groups either way, or for none", word);
    else if (draft_value(state, field_id_of(id.section, "use")) == USE_OFF)
        error_append(warning, "%s is switched off", word);
    else
        error_append(warning, "%s does not use it on these tiers (%s)", word, field_spec(id)->help);
}

bool model_system_parameter_warning(const model_system *system, size_t index, model_error *warning)
{
    if (index >= model_system_parameter_count(system))
        return false;
    const draft *state = &system->state;
    field_id id = system->parameters.ids[index];
    const provenance *set = provenance_of(state, id);
    if (!set->by || set->file->is_stock || is_only_a_record(state, id))
        return false;
    field_list fields;
    list_fields_set_with(system, set, &fields);
    if (memcmp(&id, fields.ids, sizeof id) != 0 || !is_unused(system, &fields))
        return false;
    error_set(warning, "%s changes nothing on %s: ", set->by->key, model_system_name(system));
    append_reason(state, id, warning);
    if (set->by->line)
        error_prefix(warning, "%s:%d: ", set->file->label, set->by->line);
    return true;
}
