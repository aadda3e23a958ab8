#include "measure/check/diagnosis.h"

#include "measure/check/clues.h"
#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/support/units.h"
#include "measure/text/line_words.h"
#include "measure/topology/preset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The scores of causes that are seen, which come before any that is fitted. */
enum {
    SCORE_NAMED_PART = -3,
    SCORE_STATED = -2,
    SCORE_COLLAPSE = -1
};

/* Lists each fault once, with its best score. */
static void add_cause(verdict *self, cause found)
{
    cause *listed = self->causes;
    while (listed < self->causes + self->cause_count &&
           strcmp(listed->what->key, found.what->key) != 0)
        listed++;
    if (listed == self->causes + self->cause_count) {
        self->causes[self->cause_count++] = found;
    } else if (found.score < listed->score) {
        found.residual = isnan(found.residual) ? listed->residual : found.residual;
        *listed = found;
    }
}

static int by_score(const void *first, const void *second)
{
    const cause *left = first;
    const cause *right = second;
    if (left->score != right->score)
        return left->score < right->score ? -1 : 1;
    return (left->what > right->what) - (left->what < right->what);
}

/* Marks a curve as degraded by a fault that was seen, with the detail that `format` gives. */
PRINTF_LIKE(5)
static void blame(verdict *self, curve_verdict *curve, const char *fault_key, int score,
                  const char *format, ...)
{
    cause found = {fault_named(fault_key), "", NAN, score};
    FORMAT_INTO(found.detail, sizeof found.detail, format);
    add_cause(self, found);
    self->health = curve->health = HEALTH_DEGRADED;
    curve->is_explained = true;
}

/* ---- Faults that show in the shape of the timings, whatever the system -------------------- */

/* A curve has collapsed if all its sizes from some size on stay below this share of its peak. A
 * change of protocol can cost nearly as much, so a single last size must lose more, unless the
 * size before it has begun to fall. */
static const double COLLAPSED_SHARE = 0.6;
static const double LONE_COLLAPSED_SHARE = 0.4;
static const double FALLING_SHARE = 0.75;
static const int64_t MIN_COLLAPSED_BYTES = 16 << 20;

/* A link is slow if it gives less than this share of what its peers typically do. */
static const double SLOW_LINK_SHARE = 0.65;

static double share_of_peak(const sample *item, const sample *peak)
{
    return sample_bus_bytes_per_s(item) / sample_bus_bytes_per_s(peak);
}

static void find_collapse(verdict *self, curve_verdict *curve)
{
    const sample *peak = curve_peak(curve->samples);
    const sample *last = curve->last;
    const sample *first = last + 1;
    while (share_of_peak(first - 1, peak) < COLLAPSED_SHARE)
        first--;
    if (first > last || first->timing.query.bytes < MIN_COLLAPSED_BYTES ||
        first->timing.query.bytes == peak->timing.query.bytes ||
        (first == last && share_of_peak(last, peak) > LONE_COLLAPSED_SHARE &&
         share_of_peak(last - 1, peak) > FALLING_SHARE))
        return;
    blame(self, curve, "collapse", SCORE_COLLAPSE, "%s at %s falls to %s from %s on",
          rate_text(sample_bus_bytes_per_s(first - 1)).text,
          bytes_text((double)first[-1].timing.query.bytes).text,
          rate_text(sample_bus_bytes_per_s(first)).text,
          bytes_text((double)first->timing.query.bytes).text);
}

static bool has_gpu(const curve_verdict *curve, int gpu)
{
    const sample *first = curve->samples.items;
    const model_query *query = &first->timing.query;
    return first->timing.layer == LAYER_CUDA &&
           (query->source == gpu || (query->destination == gpu && !sample_is_host_copy(first)));
}

/* The median slowdown of the copies that involve the GPU, or of those that do not. */
static double typical_slowdown(const verdict *self, int gpu, bool involves)
{
    double *slowdowns = allocate(self->curve_count + 1, sizeof *slowdowns);
    size_t count = 0;
    for (const curve_verdict *curve = self->curves; curve < self->curves + self->curve_count;
         curve++)
        if (curve->last->timing.layer == LAYER_CUDA && !isnan(curve->slowdowns[RANGE_TOP]) &&
            has_gpu(curve, gpu) == involves)
            slowdowns[count++] = curve->slowdowns[RANGE_TOP];
    double typical = median(slowdowns, count);
    free(slowdowns);
    return typical;
}

static void find_slow_gpus(verdict *self)
{
    model_error names = {""};
    bool is_slow[NODE_MAX_GPUS] = {false};
    for (int gpu = 0; gpu < NODE_MAX_GPUS; gpu++) {
        double own = typical_slowdown(self, gpu, true);
        double factor = own / typical_slowdown(self, gpu, false);
        is_slow[gpu] = fmin(factor, own) * SLOW_LINK_SHARE > 1 && !isnan(factor);
        if (is_slow[gpu])
            error_append(&names, "%sGPU %d's copies take %.1f times as long as the others'",
                         names.message[0] ? "; " : "", gpu, factor);
    }
    for (int gpu = 0; gpu < NODE_MAX_GPUS; gpu++)
        for (size_t i = 0; is_slow[gpu] && i < self->curve_count; i++)
            if (has_gpu(&self->curves[i], gpu))
                blame(self, &self->curves[i], "gpu", SCORE_NAMED_PART, "%s", names.message);
}

static const char *port_of(const sample *item)
{
    const run_clues *run = item->clues;
    return run && run->of[SHOWN_RDMA_DEVICE].value ? run->of[SHOWN_RDMA_DEVICE].value : "the port";
}

/* Compares a degraded RDMA curve with the healthy ones. One of the same kind shows that the port is
 * at fault. Failing that, one on host memory blames the path from the port to the GPU. */
static void find_slow_port(verdict *self, curve_verdict *curve)
{
    const sample *slow = curve_peak(curve->samples);
    bool is_on_gpu = slow->timing.memory == MEMORY_DEVICE;
    const sample *good = NULL;
    for (size_t i = 0; i < self->curve_count; i++) {
        const curve_verdict *peer = &self->curves[i];
        const sample *peak = curve_peak(peer->samples);
        if (peer->health == HEALTH_HEALTHY && peak->timing.layer == LAYER_VERBS &&
            peak->timing.mode == slow->timing.mode &&
            peer->slowdowns[RANGE_TOP] < SLOW_LINK_SHARE * curve->slowdowns[RANGE_TOP] &&
            ((peak->timing.memory == MEMORY_DEVICE) == is_on_gpu || (is_on_gpu && !good)))
            good = peak;
    }
    if (!good)
        return;
    bool is_alike = (good->timing.memory == MEMORY_DEVICE) == is_on_gpu;
    blame(self, curve, is_alike ? "port" : "acs", SCORE_NAMED_PART,
          "%.60s gives %s%s (%.200s:%ld), and %.60s %s", port_of(slow),
          rate_text(sample_bus_bytes_per_s(slow)).text, is_alike ? "" : " on GPU memory",
          slow->timing.file, slow->timing.line, is_alike ? port_of(good) : "host memory",
          rate_text(sample_bus_bytes_per_s(good)).text);
}

static void find_patterns(verdict *self)
{
    for (curve_verdict *curve = self->curves; curve < self->curves + self->curve_count; curve++) {
        measurement_layer layer = curve->last->timing.layer;
        if (layer == LAYER_VERBS && curve->health == HEALTH_DEGRADED)
            find_slow_port(self, curve);
        else if (!layer_is_link(layer) && !curve->is_pooled && !self->lacks_baseline)
            find_collapse(self, curve);
    }
    find_slow_gpus(self);
}

/* ---- Faults that the files state ---------------------------------------------------------- */

/* Timings bear out a stated fault from this slowdown on. */
static const double MIN_STATED_SLOWDOWN = 1.2;

/* Neither sockets nor copies through host memory have been seen to reach this bus bandwidth. */
static const double MAX_HOST_BYTES_PER_S = 70e9;

/* Rings are at worst this much slower than reductions in the switch. */
static const double MAX_SLOWDOWN_WITHOUT_NVLS = 1.8;

/* A board that is this much slower than usual has a fault, if the files also hint at one. */
static const double MIN_HINTED_SLOWDOWN = 2.5;

/* Multiplies the score of ACS where a log shows that GPUDirect is on, and divides it elsewhere. */
static const double ACS_SCORE_FACTOR = 0.7;

typedef struct stated_fault {
    const char *key;
    clue_kind clue;
    bool fits_timings;
} stated_fault;

static int ranks_per_node(const sample *item)
{
    return howmany(item->timing.query.ranks, item->nodes);
}

/* Whether the run had fewer NICs than its ranks could use, and is too slow for more. Where the
 * system's count is a guess, a list of half as many is as likely the whole machine. But nobody
 * builds one with seven NICs for eight GPUs. */
static bool uses_few_nics(const preset *system, const sample *peak, clue_kind source)
{
    int used = peak->clues->nics;
    int usable = MIN(system->nics, ranks_per_node(peak) * MAX(system->nics / system->per_node, 1));
    bool is_no_build = (source == SET_IB_HCA && 2 * used < usable) || (used == 7 && usable == 8);
    if (!peak->crosses_network || used == 0 || used >= usable ||
        (peak->has_guessed_nics && !is_no_build))
        return false;
    /* The model spreads a node's NICs over all of its GPUs, of which the run may use a part. */
    int nics = used * system->nics / usable;
    model_system *fewer = system_must_derive(
        system->system, &(model_override){tier_key(system->network, "nics").text, NULL, nics}, 1);
    bool agrees = peak->timing.time_s > MIN_SHARE_OF_STATED_TIME * sample_time_s(fewer, peak);
    model_system_close(fewer);
    return agrees;
}

static bool is_capped_by_channels(const model_system *system, const sample *peak)
{
    sample capped = *peak;
    const char *cap = peak->clues->of[SET_MAX_CHANNELS].value;
    capped.timing.query.max_channels = cap ? (int)MIN(strtol(cap, NULL, 10), 1024) : 0;
    double capped_s = sample_time_s(system, &capped);
    return capped_s > MIN_STATED_SLOWDOWN * sample_time_s(system, peak) &&
           peak->timing.time_s > capped_s / 2;
}

/* Boards of four GPUs have no switch and say so, which is a fault only if they are degraded. */
static bool may_lack_nvls(const model_system *system, const sample *peak, bool is_degraded)
{
    model_algorithm algorithm = sample_prediction(system, peak).algorithm;
    return (algorithm == MODEL_ALGORITHM_NVLS || algorithm == MODEL_ALGORITHM_NVLS_TREE) &&
           (ranks_per_node(peak) > 4 || is_degraded) &&
           exp(sample_residual(system, peak)) < MAX_SLOWDOWN_WITHOUT_NVLS;
}

/* The first fault that the files state and the peak bears out; its key is NULL if there is none.
 * `is_degraded` is the verdict on the timings alone. */
static stated_fault find_stated(const model_system *system, const sample *peak, bool is_degraded)
{
    double slowdown = exp(sample_residual(system, peak));
    if (!(slowdown > MIN_STATED_SLOWDOWN) || !sample_shows_bandwidth(system, peak))
        return (stated_fault){0};
    const clue *of = peak->clues->of;
    preset node = preset_of(system);
    bool is_board = !node.has_cards;
    bool crosses = peak->crosses_network;
    bool spans_hosts_of_domain = !crosses && peak->nodes > 1;
    bool shows_node_links = ranks_per_node(peak) > 1 && (is_board || !crosses);
    bool is_host_rate = sample_bus_bytes_per_s(peak) < MAX_HOST_BYTES_PER_S;
    bool may_be_sockets = crosses && is_host_rate && !starts_with(node.network_link.name, "tcp-");
    bool may_lack_gdr = crosses && preset_has(&node, node.network, "gpudirect") &&
                        (!of[LOG_GPUDIRECT].value || is_degraded);
    /* Healthy servers of PCIe cards print some of these lines, and healthy boards a few. */
    bool is_unusual = is_board || is_degraded;
    bool is_large_loss = is_degraded || (is_board && slowdown > MIN_HINTED_SLOWDOWN);
    /* Those that hide the others come first. */
    const stated_fault rows[] = {
        {"sockets", SET_IB_DISABLE, may_be_sockets && !of[LOG_NETWORK].value},
        {"sockets", SET_NET_SOCKET, may_be_sockets && !of[LOG_NETWORK].value},
        {"sockets", LOG_SOCKETS, may_be_sockets},
        {"sockets", LOG_NO_RDMA_DEVICE, may_be_sockets && !of[LOG_NETWORK].value},
        {"host_memory", SET_P2P_DISABLE, shows_node_links && is_host_rate},
        {"host_memory", SET_P2P_LEVEL_OFF, shows_node_links && is_host_rate},
        {"host_memory", LOG_HOST_MEMORY, shows_node_links && is_host_rate && is_unusual},
        {"scale_up", SHOWN_MISSING_LINKS, shows_node_links && is_board},
        {"mnnvl", SET_MNNVL_OFF, spans_hosts_of_domain},
        {"mnnvl", LOG_NO_MNNVL, spans_hosts_of_domain},
        {"channels", SET_MAX_CHANNELS, is_capped_by_channels(system, peak)},
        {"port", SHOWN_SLOW_PORT, crosses},
        {"nics", SET_IB_HCA, uses_few_nics(&node, peak, SET_IB_HCA)},
        {"gpudirect", SET_GDR_LEVEL_OFF, may_lack_gdr},
        {"gpudirect", LOG_NO_GPUDIRECT, may_lack_gdr && is_unusual},
        {"nics", LOG_NIC_LIST, uses_few_nics(&node, peak, LOG_NIC_LIST)},
        {"nvls", LOG_NO_NVLS, may_lack_nvls(system, peak, is_degraded)},
        {"acs", SHOWN_ACS, is_large_loss},
        {"gpudirect", LOG_SOME_NO_GPUDIRECT,
         may_lack_gdr && !of[LOG_GPUDIRECT].value && is_large_loss}};
    for (const stated_fault *row = rows; row < rows + COUNT_OF(rows); row++) {
        bool slows_bare_links = row->clue == SHOWN_MISSING_LINKS || row->clue == SHOWN_ACS;
        if (of[row->clue].value && row->fits_timings &&
            (!sample_is_link(peak) || (is_degraded && slows_bare_links)))
            return *row;
    }
    return (stated_fault){0};
}

bool has_stated_fault(const model_system *system, const sample *peak)
{
    return find_stated(system, peak, false).key != NULL;
}

static bool is_ruled_out(const char *fault_key, const clue *of)
{
    if (strcmp(fault_key, "sockets") == 0)
        return of[LOG_NETWORK].value && !of[LOG_SOCKETS].value;
    if (strcmp(fault_key, "gpudirect") == 0)
        return of[LOG_GPUDIRECT].value && !of[LOG_NO_GPUDIRECT].value;
    return strcmp(fault_key, "host_memory") == 0 && of[LOG_PEER_ACCESS].value &&
           !of[LOG_HOST_MEMORY].value;
}

/* Once GPUDirect is known to be on, what most often slows it is the path over PCIe. */
static void weigh_by_debug_lines(verdict *self, const clue *of)
{
    size_t kept = 0;
    for (cause *item = self->causes; item < self->causes + self->cause_count; item++) {
        bool is_fitted = item->score > 0;
        if (is_fitted && strcmp(item->what->key, "acs") == 0)
            item->score *= is_ruled_out("gpudirect", of) ? ACS_SCORE_FACTOR : 1 / ACS_SCORE_FACTOR;
        if (!is_fitted || !is_ruled_out(item->what->key, of))
            self->causes[kept++] = *item;
    }
    self->cause_count = kept;
}

void add_stated_faults(verdict *self, const model_system *system)
{
    const curve_verdict *worst = verdict_main_curve(self);
    if (self->health == HEALTH_DEGRADED && !sample_is_link(worst->last))
        weigh_by_debug_lines(self, worst->last->clues->of);
    for (size_t i = 0; i < self->curve_count; i++) {
        curve_verdict *curve = &self->curves[i];
        const sample *peak = curve_peak(curve->samples);
        stated_fault stated = find_stated(system, peak, curve->health == HEALTH_DEGRADED);
        if (stated.key && curve->health != HEALTH_UNKNOWN)
            blame(self, curve, stated.key, SCORE_STATED, "%s", peak->clues->of[stated.clue].quote);
    }
    qsort(self->causes, self->cause_count, sizeof(cause), by_score);
}

/* ---- Faults that are fitted to the timings ------------------------------------------------ */

/* A longer list is subsampled evenly. */
static const size_t MAX_FITTED_SAMPLES = 1000;

/* A fault is listed if it cuts the residual to below 80% of the healthy system's. If it has no
 * continuous parameter and cuts the residual to below half, it is taken to be present. */
static const double LISTED_RESIDUAL_SHARE = 0.8;
static const double CONVINCING_RESIDUAL_SHARE = 0.5;

/* A key for the curve's pass: its run, and how many times that run had swept the query before. */
static const char *pass_name(const curve_verdict *curve, char name[PATH_MAX])
{
    const sample *first = curve->samples.items;
    snprintf(name, PATH_MAX, "%zu %s", first->sweep, first->timing.run);
    return name;
}

/* Every sample of each pass that has a degraded curve or, if there is none, a slow one. Its healthy
 * curves count too: the right fault must not slow them. The caller frees `items`. */
static sample_span samples_to_explain(const verdict *self, size_t max_count)
{
    const curve_verdict *end = self->curves + self->curve_count;
    char name[PATH_MAX];
    name_list passes = {0};
    for (const curve_verdict *curve = self->curves; curve < end; curve++)
        if (self->health == HEALTH_DEGRADED
                ? curve->health == HEALTH_DEGRADED && !curve->is_explained
                : curve->is_slow)
            name_list_position(&passes, pass_name(curve, name));
    sample_span kept = {allocate(max_count, sizeof(sample)), 0};
    for (const curve_verdict *curve = self->curves; curve < end; curve++) {
        bool counts = !curve->is_explained && name_list_has(&passes, pass_name(curve, name));
        for (size_t i = 0; counts && i < curve->samples.count; i++)
            kept.items[kept.count++] = curve->samples.items[i];
    }
    name_list_clear(&passes);
    samples_thin(&kept, MAX_FITTED_SAMPLES);
    return kept;
}

/* Returns whether the likeliest fault without a continuous parameter is taken to be present. */
static bool rank_faults(verdict *self, const model_system *system, sample_span samples,
                        bool tries_all)
{
    double residual = samples_mean_residual(system, samples);
    for (size_t i = 0; samples.count > 0 && i < known_fault_count; i++) {
        if (!tries_all && fault_continuous_parameters(&known_faults[i]) > 0)
            continue;
        cause found =
            fault_fit(&known_faults[i], system, samples, LISTED_RESIDUAL_SHARE * residual);
        if (isfinite(found.score))
            add_cause(self, found);
    }
    qsort(self->causes, self->cause_count, sizeof(cause), by_score);
    for (const cause *item = self->causes; item < self->causes + self->cause_count; item++)
        if (fault_continuous_parameters(item->what) == 0)
            return item->residual < CONVINCING_RESIDUAL_SHARE * residual;
    return false;
}

verdict diagnose(const model_system *system, sample_set timings, bool tries_all_faults)
{
    verdict self = judge_timings(system, timings);
    find_patterns(&self);
    bool is_within_limits = self.health != HEALTH_DEGRADED;
    if (!self.has_slow_curve || !(tries_all_faults || is_within_limits))
        return self;
    sample_span samples = samples_to_explain(&self, timings.all.count);
    bool has_fault = rank_faults(&self, system, samples, tries_all_faults);
    for (size_t i = 0; is_within_limits && has_fault && i < self.curve_count; i++)
        if (self.curves[i].is_slow)
            self.health = self.curves[i].health = HEALTH_DEGRADED;
    free(samples.items);
    return self;
}
