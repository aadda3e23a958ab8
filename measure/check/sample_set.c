#include "measure/check/sample_set.h"

#include "measure/check/clues.h"
#include "measure/support/allocate.h"
#include "measure/support/nccl_settings.h"
#include "measure/support/units.h"
#include "measure/support/words.h"
#include "measure/systems/lineage.h"
#include "measure/topology/preset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Below this, a stream shows how many messages an adapter can start, and not the link's rate. */
static const int64_t MIN_STREAMED_BYTES = 64 << 10;

/* Below this size, the cost of starting a copy is a noticeable part of its time. */
static const int64_t MIN_COPIED_BYTES = 64 << 20;

/* Links' latencies are often estimates, so only a time far below them is impossible. */
static const double MIN_SHARE_OF_LINK_LATENCY = 0.25;

/* A timing is impossibly fast if it is below this share of the time at line rate. The margin allows
 * for rounded figures and inexact clocks. */
static const double MIN_SHARE_OF_LINE_TIME = 0.95;

/* If this many of a curve's largest sizes are all impossibly fast, the system is the wrong one. */
static const size_t TAIL_TIMINGS = 3;

sample_set sample_set_split(sample_span sorted)
{
    size_t count = 0;
    while (count < sorted.count && !sample_is_link(&sorted.items[count]))
        count++;
    return (sample_set){
        sorted, {sorted.items, count}, {sorted.items + count, sorted.count - count}};
}

/* ---- Timings that say nothing of the system ----------------------------------------------- */

/* The innermost tier of PCIe, which stands for each GPU's own slot; -1 if there is none. */
static int slot_tier(const model_system *system)
{
    for (int index = 0; index < model_system_tier_count(system); index++)
        if (tier_at(system, index).accelerators > 1 &&
            strcmp(link_parameter(system, index, "role").text, "host") == 0)
            return index;
    return -1;
}

/* Why a link's timing cannot be used; NULL if it can. */
static const char *why_link_is_unusable(const sample *item, const model_system *system)
{
    const measurement *timing = &item->timing;
    if (timing->query.op != MODEL_P2P)
        return "only p2p timings describe a link";
    if (timing->layer == LAYER_CUDA && timing->memory == MEMORY_HOST)
        return "copies without peer access show how CUDA stages them, not a link";
    if (sample_is_host_copy(item) && slot_tier(system) < 0)
        return "copies to and from the host cross no link between this system's accelerators";
    if (sample_is_host_copy(item) && timing->mode == MODE_DUPLEX)
        return "copies to and from the host at once show the host's limits, not a link's";
    if (timing->layer == LAYER_CUDA && timing->query.bytes < MIN_COPIED_BYTES)
        return "copies below 64 MiB show the cost of starting a copy, not the link";
    if (timing->layer == LAYER_VERBS && timing->query.nodes == 1 &&
        timing->query.source == timing->query.destination)
        return "RDMA within one host may not have crossed the network";
    if (timing->layer == LAYER_VERBS && timing->query.siblings > 1)
        return "several rails at once show the host's limits, not a link's";
    if (timing->mode != MODE_SINGLE && timing->query.bytes < MIN_STREAMED_BYTES)
        return "streams of messages below 64 KiB show the adapter's message rate, not the link";
    return NULL;
}

/* If the timings name several systems, those that are neither this one nor one that it extends. */
static name_list other_systems_in(const model_system *system, sample_span timings)
{
    name_list named = {0};
    name_list others = {0};
    bool are_several = false;
    for (const sample *item = timings.items; item < timings.items + timings.count; item++)
        if (item->timing.system[0] && name_list_position(&named, item->timing.system) > 0)
            are_several |= !same_word(named.names[0], item->timing.system);
    for (size_t i = 0; are_several && i < named.count; i++)
        if (!lineage_has_name(system, named.names[i]))
            name_list_position(&others, named.names[i]);
    name_list_clear(&named);
    return others;
}

/* The layer whose timings to accept. Users often derive an RCCL or HCCL library from the stock
 * NCCL. So an inherited kind counts only if some timing is of that kind; otherwise any will do. */
static measurement_layer expected_layer(const model_system *system, sample_span timings)
{
    measurement_layer layer = layer_of_system(system);
    bool is_inherited =
        parameter_is_stock(system, "library.kind") && !parameter_is_stock(system, "library");
    for (size_t i = 0; i < timings.count; i++)
        if (timings.items[i].timing.layer == layer)
            return layer;
    return is_inherited && layer_is_accelerator_library(layer) ? LAYER_OWN : layer;
}

/* A `library` of LAYER_OWN accepts NCCL, RCCL and HCCL. */
static bool is_usable(const sample *item, const model_system *system, measurement_layer library,
                      const name_list *other_systems, model_error *why_not)
{
    const measurement *timing = &item->timing;
    if (name_list_has(other_systems, timing->system))
        return error_set(why_not, "they name other systems than %s", model_system_name(system));
    if (timing->query.ranks == 1)
        return error_set(why_not, "one rank communicates with nobody");
    if (timing->layer == LAYER_CUDA && library == LAYER_MPI)
        return error_set(why_not, "they timed CUDA copies, but the system's ranks use host memory");
    if (sample_is_link(item)) {
        const char *reason = why_link_is_unusable(item, system);
        return !reason || error_set(why_not, "%s", reason);
    }
    if (layer_is_accelerator_library(timing->layer) && library != LAYER_OWN &&
        timing->layer != library)
        return error_set(why_not, "they timed %s, but the system's library is %s",
                         layer_words[timing->layer], layer_words[library]);
    return measurement_is_predictable(timing, system, why_not);
}

/* Removes the unusable timings, with one warning for each reason. */
static void keep_usable(sample_span *timings, const model_system *system, bool warns)
{
    measurement_layer library = expected_layer(system, *timings);
    name_list others = other_systems_in(system, *timings);
    name_list reasons = {0};
    double *counts = allocate(timings->count, sizeof *counts);
    size_t kept = 0;
    for (size_t i = 0; i < timings->count; i++) {
        model_error why_not;
        if (is_usable(&timings->items[i], system, library, &others, &why_not))
            timings->items[kept++] = timings->items[i];
        else
            counts[name_list_position(&reasons, why_not.message)]++;
    }
    timings->count = kept;
    for (size_t i = 0; warns && i < reasons.count; i++)
        warn_user("%s left out: %s", count_text(counts[i], "timing").text, reasons.names[i]);
    free(counts);
    name_list_clear(&reasons);
    name_list_clear(&others);
}

bool sample_list_keep_run(sample_list *timings, const char *run, model_error *error)
{
    if (!run)
        return true;
    name_list others = {0};
    size_t kept = 0;
    for (size_t i = 0; i < timings->count; i++)
        if (strcmp(timings->items[i].timing.run, run) == 0)
            timings->items[kept++] = timings->items[i];
        else
            name_list_position(&others, timings->items[i].timing.run);
    timings->count = kept;
    bool ok = kept > 0 || error_unknown_word(error, "run", run, (const char *const *)others.names,
                                             others.count);
    name_list_clear(&others);
    return ok;
}

/* ---- Placing timings on the system -------------------------------------------------------- */

static double links_in_use(const model_group *group, int64_t bytes)
{
    model_candidate candidate = MODEL_CANDIDATE_INIT;
    for (size_t i = 0; !candidate.chosen && i < model_group_candidate_count(group); i++)
        model_group_candidate(group, i, bytes, &candidate);
    return candidate.links;
}

/* A copy to or from the host is predicted as one to the nearest GPU across the slot's tier, so that
 * becomes its query. Returns its link_scale: the PCIe link's own time over the time between the two
 * GPUs, which also includes staging and shared links. */
static double place_host_copy(const model_system *system, model_query *query)
{
    int index = slot_tier(system);
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    model_system_tier(system, index, &tier, &link);
    int inner_gpus = index > 0 ? tier_at(system, index - 1).accelerators : 1;
    int gpu = query->source;
    int peer = gpu - gpu % tier.accelerators + (gpu + inner_gpus) % tier.accelerators;
    int per_node = (int)parameter_named(system, "per_node").value;
    *query = (model_query){sizeof *query,      .op = MODEL_P2P,          .ranks = per_node,
                           .nodes = 1,         .bytes = MODEL_MAX_BYTES, .source = gpu,
                           .destination = peer};
    model_prediction prediction = MODEL_PREDICTION_INIT;
    model_predict(system, query, &prediction);
    double bytes = (double)query->bytes;
    return bytes / (link.line_rate_bytes_per_s * model_link_efficiency(&link, bytes)) /
           prediction.transfer_s;
}

/* Gives a curve's samples the query that predicts them, and their place on the system. An RDMA
 * benchmark uses one port of each host, even where the two share a scale-up domain. */
static bool place_curve(const model_system *system, sample_span curve, model_error *error)
{
    const measurement *first = &curve.items->timing;
    model_query query = first->query;
    bool is_rdma = first->layer == LAYER_VERBS;
    int span = query.nodes > 2 ? query.nodes : 2;
    if (is_rdma)
        query =
            (model_query){sizeof query,  .op = MODEL_P2P,       .ranks = span,
                          .nodes = span, .ranks_per_domain = 1, .max_channels = query.max_channels};
    double link_scale = sample_is_host_copy(curve.items) ? place_host_copy(system, &query) : 1;
    model_group *group = NULL;
    if (model_group_prepare(system, &query, NULL, &group, error) != MODEL_OK)
        return error_prefix(error, "%s:%ld: this timing does not fit %s: ", first->file,
                            first->line, model_system_name(system));
    model_placement placed = MODEL_PLACEMENT_INIT;
    model_group_placement(group, &placed);
    if (is_rdma) /* each queue pair stays on one member of a bond */
        link_scale = links_in_use(group, first->query.bytes) /
                     fmin(fmax(first->query.max_channels, 1), bonded_ports_of(system));
    model_group_close(group);
    for (sample *item = curve.items; item < curve.items + curve.count; item++) {
        query.bytes = item->timing.query.bytes;
        item->timing.query = query;
        item->nodes = placed.nodes;
        item->crosses_network = placed.domains > 1;
        item->link_scale = link_scale;
    }
    return true;
}

/* The time per byte at line rate, with whichever algorithm sends least, even one that is off by
 * default. On `at_line_rate`, a prediction's low_s is the time at line rate. */
static double min_s_per_byte(const model_system *at_line_rate, const sample *item)
{
    model_query query = item->timing.query;
    query.bytes = MODEL_MAX_BYTES;
    double min_s = INFINITY;
    for (int algorithm = 0; model_word(MODEL_WORDS_ALGORITHM, algorithm); algorithm++) {
        model_prediction prediction = MODEL_PREDICTION_INIT;
        query.algorithm = (model_algorithm)algorithm;
        if (model_predict(at_line_rate, &query, &prediction) == MODEL_OK)
            min_s = fmin(min_s, prediction.low_s);
    }
    return min_s * item->link_scale / (double)query.bytes;
}

static bool refuse_as_too_fast(const model_system *system, const measurement *timing,
                               double s_per_byte, model_error *error)
{
    const model_query *query = &timing->query;
    double factor = model_bus_factor(query->op, query->ranks);
    return error_set(
        error,
        "%s:%ld: %s of %s on %s reached %s of bus bandwidth, but the links of %s allow "
        "at most %s; so the system, or the number of ranks or nodes, is wrong",
        timing->file, timing->line, model_word(MODEL_WORDS_OP, query->op),
        bytes_text((double)query->bytes).text, count_text(query->ranks, "rank").text,
        rate_text(factor * (double)query->bytes / timing->time_s).text, model_system_name(system),
        rate_text(factor / s_per_byte).text);
}

static double min_latency_s(const model_system *system)
{
    double min_s = INFINITY;
    for (int tier = 0; tier < model_system_tier_count(system); tier++) {
        model_link link = MODEL_LINK_INIT;
        model_system_tier(system, tier, NULL, &link);
        min_s = fmin(min_s, link.latency_s);
    }
    return MIN_SHARE_OF_LINK_LATENCY * min_s;
}

/* Gives zero weight to outliers faster than line rate, and fails if the largest sizes all are. */
static bool check_line_rate(const model_system *at_line_rate, sample_span curve, model_error *error)
{
    double s_per_byte = min_s_per_byte(at_line_rate, curve.items);
    double latency_s = min_latency_s(at_line_rate);
    size_t fast_in_a_row = 0;
    for (sample *item = curve.items; item < curve.items + curve.count; item++) {
        const measurement *timing = &item->timing;
        if (timing->time_s < latency_s && timing->mode == MODE_SINGLE)
            return error_set(error,
                             "%s:%ld: %s is less than it takes to cross any link of %s; is the "
                             "time in microseconds?",
                             timing->file, timing->line, time_text(timing->time_s).text,
                             model_system_name(at_line_rate));
        bool too_fast =
            timing->time_s < MIN_SHARE_OF_LINE_TIME * s_per_byte * (double)timing->query.bytes;
        item->weight = too_fast ? 0 : 1;
        fast_in_a_row = too_fast ? fast_in_a_row + 1 : 0;
    }
    return (fast_in_a_row < TAIL_TIMINGS && fast_in_a_row < curve.count) ||
           refuse_as_too_fast(at_line_rate, &curve.items[curve.count - 1].timing, s_per_byte,
                              error);
}

/* Places each curve, and fails if one does not fit the system or beats its links. */
static bool place_curves(const model_system *system, sample_span samples, model_error *error)
{
    model_system *at_line_rate = system_with_widest_interval(system);
    const char *network = tier_at(system, model_system_tier_count(system) - 1).name;
    double devices = fmax(tier_parameter(system, network, "devices_per_nic").value, 1);
    bool ok = true;
    for (sample_span curve = {0}; ok && next_sweep(samples, &curve);) {
        ok = place_curve(system, curve, error) && check_line_rate(at_line_rate, curve, error);
        /* A NIC that shows as several devices gives each only a share of its rate. */
        for (size_t i = 0; curve.items->timing.layer == LAYER_VERBS && i < curve.count; i++)
            curve.items[i].link_scale *= devices;
    }
    model_system_close(at_line_rate);
    return ok;
}

static void drop_outliers(sample_span *timings, bool warns)
{
    size_t kept = 0;
    measurement outlier = MEASUREMENT_INIT;
    for (size_t i = 0; i < timings->count; i++)
        if (timings->items[i].weight > 0)
            timings->items[kept++] = timings->items[i];
        else
            outlier = timings->items[i].timing;
    if (warns && kept < timings->count)
        warn_user("%s left out as faster than the links allow, such as %s:%ld",
                  count_text((double)(timings->count - kept), "timing").text, outlier.file,
                  outlier.line);
    timings->count = kept;
}

/* Moves the usable timings to the front. Leaves none if the system is the wrong one. */
static bool select_usable(sample_set *selected, const model_system *system, sample_span timings,
                          bool warns, model_error *error)
{
    keep_usable(&timings, system, warns);
    samples_sort_by_curve(timings);
    sample_set usable = sample_set_split(timings);
    model_system *hardware_only = usable.links.count > 0 ? system_without_software(system) : NULL;
    bool ok = place_curves(system, usable.collectives, error) &&
              (!hardware_only || place_curves(hardware_only, usable.links, error));
    model_system_close(hardware_only);
    timings.count = ok ? timings.count : 0;
    drop_outliers(&timings, warns);
    samples_sort_by_curve(timings);
    *selected = sample_set_split(timings);
    return ok;
}

bool sample_set_select(sample_set *selected, const model_system *system, sample_list *timings,
                       model_error *error)
{
    sample_span all = {timings->items, timings->count};
    if (!select_usable(selected, system, all, true, error))
        return false;
    timings->count = selected->all.count;
    return true;
}

sample_set sample_set_try(const model_system *system, sample_span timings)
{
    sample_set usable;
    select_usable(&usable, system, samples_copy(timings), false, NULL);
    return usable;
}

/* ---- Settings that change what to expect -------------------------------------------------- */

static choice_set nccl_choices(model_vocabulary kind, const char *setting, model_op op)
{
    choice_set allowed = 0;
    nccl_allowed_choices(kind, setting, 0, op, &allowed, NULL);
    return allowed;
}

static bool has_choice(choice_set choices, int choice)
{
    return choices >> choice & 1;
}

/* AUTO alone, if the setting forces no single choice and NCCL would make an allowed one anyway. */
static choice_set choices_to_try(choice_set allowed, const clue *setting, int unforced)
{
    bool is_forced = setting->value && only_choice(allowed);
    return !is_forced && has_choice(allowed, unforced) ? 1U << MODEL_ALGORITHM_AUTO : allowed;
}

/* A query takes one algorithm and one protocol, so of a list it gets those that are fastest at its
 * size. It is left free if none of them can run. */
static model_query query_as_set(const model_system *system, sample item)
{
    const clue *of = item.clues->of;
    model_query *query = &item.timing.query;
    choice_set algorithms = nccl_choices(MODEL_WORDS_ALGORITHM, of[SET_ALGO].value, query->op);
    choice_set protocols = nccl_choices(MODEL_WORDS_PROTOCOL, of[SET_PROTO].value, query->op);
    if (of[SET_NVLS_OFF].value)
        algorithms &= ~(1U << MODEL_ALGORITHM_NVLS | 1U << MODEL_ALGORITHM_NVLS_TREE);
    if (!only_choice(algorithms))
        algorithms &= ~(1U << MODEL_ALGORITHM_SHARP); /* it is off unless asked for */
    model_prediction unforced = sample_prediction(system, &item);
    algorithms = choices_to_try(algorithms, &of[SET_ALGO], unforced.algorithm);
    protocols = choices_to_try(protocols, &of[SET_PROTO], unforced.protocol);
    model_query best = *query;
    double best_s = INFINITY;
    for (query->algorithm = 0; algorithms >> query->algorithm; query->algorithm++)
        for (query->protocol = 0; protocols >> query->protocol; query->protocol++)
            if (has_choice(algorithms, query->algorithm) &&
                has_choice(protocols, query->protocol) && sample_time_s(system, &item) < best_s) {
                best_s = sample_time_s(system, &item);
                best = *query;
            }
    return best;
}

static void expect_choices(const model_system *system, sample_span curve, name_list *found)
{
    sample unforced = curve.items[curve.count - 1];
    const clue *of = unforced.clues->of;
    const clue *setting = &of[of[SET_NVLS_OFF].value ? SET_NVLS_OFF : SET_PROTO];
    if (of[SET_ALGO].value)
        setting = &of[SET_ALGO];
    if (!setting->value)
        return;
    unforced.timing.query.algorithm = MODEL_ALGORITHM_AUTO;
    unforced.timing.query.protocol = MODEL_PROTOCOL_AUTO;
    sample forced = unforced;
    forced.timing.query = query_as_set(system, unforced);
    double forced_s = sample_time_s(system, &forced);
    double unforced_s = sample_time_s(system, &unforced);
    bool matters = unforced_s < MIN_SHARE_OF_STATED_TIME * forced_s;
    bool is_contradicted = matters && forced.timing.time_s < MIN_SHARE_OF_STATED_TIME * forced_s;
    const model_query *expected = &(is_contradicted ? &unforced : &forced)->timing.query;
    for (sample *item = curve.items; item < curve.items + curve.count; item++) {
        item->timing.query.algorithm = expected->algorithm;
        item->timing.query.protocol = expected->protocol;
    }
    if (is_contradicted)
        name_list_add(found, "%s; but the timings are faster than that allows, so it is ignored",
                      setting->quote);
    else if (matters)
        name_list_add(found, "%s; without it, expect %s", setting->quote,
                      rate_text(sample_bus_bytes(&forced) / unforced_s).text);
    else
        name_list_add(found, "%s", setting->quote);
}

void expect_what_was_set(const model_system *system, sample_span samples, name_list *found)
{
    double launch_s = parameter_named(system, "library.launch").value;
    samples_sort_by_curve(samples);
    for (sample_span curve = {0}; next_sweep(samples, &curve) && !sample_is_link(curve.items);) {
        expect_choices(system, curve, found);
        const char *shown = curve.items->clues->of[SHOWN_THREAD_GPUS].value;
        long gpus = shown ? MIN(strtol(shown, NULL, 10), curve.items->timing.query.ranks) : 1;
        for (size_t i = 0; gpus > 1 && i < curve.count; i++)
            curve.items[i].min_time_s = (double)gpus * launch_s;
        if (gpus > 1)
            name_list_add(found, "one thread launches on %ld GPUs, which slows small sizes only",
                          gpus);
    }
}
