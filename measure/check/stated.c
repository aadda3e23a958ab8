#include "measure/check/stated.h"

#include "measure/support/allocate.h"
#include "measure/support/nccl_settings.h"
#include "measure/support/units.h"
#include "measure/text/line_words.h"
#include "measure/topology/preset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Timings contradict a setting if they take less than this share of the time that it allows. */
static const double MIN_SHARE_OF_SET_TIME = 0.85;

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

/* ---- Settings that change what to expect -------------------------------------------------- */

static choice_set allowed_by(model_vocabulary kind, const clue *setting, model_op op)
{
    choice_set allowed = 0;
    model_error ignored;
    nccl_allowed_choices(kind, setting->value, 0, op, &allowed, &ignored);
    return allowed;
}

/* A query takes one algorithm and one protocol, so of a list it gets those that are fastest at its
 * size. It is left free if NCCL would choose one of the list anyway, or if none of them can run. */
static model_query query_as_set(const model_system *system, sample item)
{
    const clue *of = item.clues->of;
    model_query *query = &item.timing.query;
    choice_set algorithms = allowed_by(MODEL_WORDS_ALGORITHM, &of[SET_ALGO], query->op);
    choice_set protocols = allowed_by(MODEL_WORDS_PROTOCOL, &of[SET_PROTO], query->op);
    if (of[SET_NVLS_OFF].value)
        algorithms &= ~(1U << MODEL_ALGORITHM_NVLS | 1U << MODEL_ALGORITHM_NVLS_TREE);
    if (!only_choice(algorithms))
        algorithms &= ~(1U << MODEL_ALGORITHM_SHARP); /* it is off unless asked for */
    model_prediction unforced = sample_prediction(system, &item);
    if (!of[SET_ALGO].value || !only_choice(algorithms))
        algorithms = algorithms >> unforced.algorithm & 1 ? 1 : algorithms;
    if (!only_choice(protocols) && (!of[SET_PROTO].value || protocols >> unforced.protocol & 1))
        protocols = 1;
    model_query best = *query;
    double best_s = INFINITY;
    for (query->algorithm = 0; algorithms >> query->algorithm; query->algorithm++)
        for (query->protocol = 0; protocols >> query->protocol; query->protocol++)
            if (algorithms >> query->algorithm & protocols >> query->protocol & 1 &&
                sample_time_s(system, &item) < best_s) {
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
    bool matters = unforced_s < MIN_SHARE_OF_SET_TIME * forced_s;
    bool is_contradicted = matters && forced.timing.time_s < MIN_SHARE_OF_SET_TIME * forced_s;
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

/* ---- Faults that the files state ---------------------------------------------------------- */

/* What must hold, besides a slowdown, for the timings to bear a clue out. */
enum {
    NETWORK = 1 << 0,     /* the curve crosses it */
    IN_NODE = 1 << 1,     /* it joins GPUs of one node, and nothing slower is in its way */
    HOST_RATE = 1 << 2,   /* it is no faster than a host can copy */
    ON_BOARD = 1 << 3,    /* the GPUs should have direct links */
    NOT_DEFAULT = 1 << 4, /* they should, or the curve is degraded: PCIe machines show it anyway */
    LARGE_LOSS = 1 << 5,  /* the clue is only a hint, which a merely slow curve does not bear out */
    NO_RDMA = 1 << 6,     /* no debug line shows that RDMA was used after all */
    USES_GDR = 1 << 7,    /* the system has GPUDirect, and no channel used it (or it is degraded) */
    USES_NVLS = 1 << 8,   /* the system would reduce in its switches, and rings explain the loss */
    FEW_NICS = 1 << 9,    /* fewer than the ranks could use, and too slow for more */
    HOSTS_JOINED = 1 << 10, /* its hosts should be in one NVLink domain */
    FEW_CHANNELS = 1 << 11, /* the model loses as much with that cap */
    HAS_RDMA = 1 << 12,     /* the system's network is more than sockets */
    LINKS_TOO = 1 << 13,    /* it applies to timings of bare links as well */
    NO_GDR_SEEN = 1 << 14   /* no debug line shows that GPUDirect was used */
};

/* A curve gets the first cause that applies, so those that hide the others come first. */
static const struct stated_fault {
    const char *key;
    clue_kind clue;
    unsigned needs;
} stated_faults[] = {
    {"sockets", SET_IB_DISABLE, NETWORK | HOST_RATE | HAS_RDMA | NO_RDMA},
    {"sockets", SET_NET_SOCKET, NETWORK | HOST_RATE | HAS_RDMA | NO_RDMA},
    {"sockets", LOG_SOCKETS, NETWORK | HOST_RATE | HAS_RDMA},
    {"sockets", LOG_NO_RDMA_DEVICE, NETWORK | HOST_RATE | HAS_RDMA | NO_RDMA},
    {"host_memory", SET_P2P_DISABLE, IN_NODE | HOST_RATE},
    {"host_memory", SET_P2P_LEVEL_OFF, IN_NODE | HOST_RATE},
    {"host_memory", LOG_HOST_MEMORY, IN_NODE | HOST_RATE | NOT_DEFAULT},
    {"scale_up", SHOWN_MISSING_LINKS, IN_NODE | ON_BOARD | LINKS_TOO},
    {"mnnvl", SET_MNNVL_OFF, HOSTS_JOINED},
    {"mnnvl", LOG_NO_MNNVL, HOSTS_JOINED},
    {"channels", SET_MAX_CHANNELS, FEW_CHANNELS},
    {"port", SHOWN_SLOW_PORT, NETWORK},
    {"nics", SET_IB_HCA, NETWORK | FEW_NICS},
    {"gpudirect", SET_GDR_LEVEL_OFF, NETWORK | USES_GDR},
    {"gpudirect", LOG_NO_GPUDIRECT, NETWORK | USES_GDR | NOT_DEFAULT},
    {"nics", LOG_NIC_LIST, NETWORK | FEW_NICS},
    {"nvls", LOG_NO_NVLS, USES_NVLS},
    {"acs", SHOWN_ACS, LARGE_LOSS | LINKS_TOO},
    {"gpudirect", LOG_SOME_NO_GPUDIRECT, NETWORK | USES_GDR | NO_GDR_SEEN | LARGE_LOSS},
};

static int ranks_per_node(const sample *item)
{
    return (item->timing.query.ranks + item->nodes - 1) / item->nodes;
}

/* Where the system's count is a guess, a list of half as many is as likely the whole machine. But
 * nobody builds one with seven NICs for eight GPUs. */
static bool uses_few_nics(const preset *system, const sample *peak, clue_kind source)
{
    int used = peak->clues->nics;
    int usable = MIN(system->nics, ranks_per_node(peak) * MAX(system->nics / system->per_node, 1));
    bool is_no_build = (source == SET_IB_HCA && 2 * used < usable) || (used == 7 && usable == 8);
    if (used == 0 || used >= usable || (peak->has_guessed_nics && !is_no_build))
        return false;
    char name[128];
    snprintf(name, sizeof name, "%s.nics", system->network);
    /* The model spreads a node's NICs over all of its GPUs, of which the run may use a part. */
    int nics = used * system->nics / usable;
    model_system *fewer =
        system_must_derive(system->system, &(model_override){name, NULL, nics}, 1);
    bool agrees = peak->timing.time_s > MIN_SHARE_OF_SET_TIME * sample_time_s(fewer, peak);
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

/* All the conditions that hold, but for FEW_NICS and LINKS_TOO. `is_degraded` is the verdict on
 * the timings alone. */
static unsigned conditions_met(const preset *system, const sample *peak, double slowdown,
                               bool is_degraded)
{
    const clue *of = peak->clues->of;
    bool is_on_board = !system->has_cards;
    model_algorithm algorithm = sample_prediction(system->system, peak).algorithm;
    /* Boards of four GPUs have no switch, and say so. */
    bool uses_nvls =
        (algorithm == MODEL_ALGORITHM_NVLS || algorithm == MODEL_ALGORITHM_NVLS_TREE) &&
        (ranks_per_node(peak) > 4 || is_degraded);
    bool uses_gdr = system->network && preset_has(system, system->network, "gpudirect") &&
                    (!of[LOG_GPUDIRECT].value || is_degraded);
    unsigned met = peak->crosses_network ? NETWORK : 0;
    met |= !peak->crosses_network && peak->nodes > 1 ? HOSTS_JOINED : 0;
    met |= ranks_per_node(peak) > 1 && (is_on_board || !peak->crosses_network) ? IN_NODE : 0;
    met |= sample_bus_bytes_per_s(peak) < MAX_HOST_BYTES_PER_S ? HOST_RATE : 0;
    met |= is_on_board ? ON_BOARD | NOT_DEFAULT : 0;
    met |= is_degraded ? LARGE_LOSS | NOT_DEFAULT : 0;
    met |= is_on_board && slowdown > MIN_HINTED_SLOWDOWN ? LARGE_LOSS : 0;
    met |= of[LOG_GPUDIRECT].value ? 0 : NO_GDR_SEEN;
    met |= system->network && !starts_with(system->network_link.name, "tcp-") ? HAS_RDMA : 0;
    met |= of[LOG_NETWORK].value ? 0 : NO_RDMA;
    met |= uses_gdr ? USES_GDR : 0;
    met |= uses_nvls && slowdown < MAX_SLOWDOWN_WITHOUT_NVLS ? USES_NVLS : 0;
    return met | (is_capped_by_channels(system->system, peak) ? FEW_CHANNELS : 0);
}

/* The first fault that the files state and the peak bears out; NULL if there is none. */
static const struct stated_fault *find_stated(const model_system *system, const sample *peak,
                                              bool is_degraded)
{
    double slowdown = exp(sample_residual(system, peak));
    if (!(slowdown > MIN_STATED_SLOWDOWN) || !shows_bandwidth(system, peak))
        return NULL;
    preset parts = preset_of(system);
    unsigned met = conditions_met(&parts, peak, slowdown, is_degraded) | LINKS_TOO | FEW_NICS;
    for (const struct stated_fault *row = stated_faults;
         row < stated_faults + COUNT_OF(stated_faults); row++)
        if (peak->clues->of[row->clue].value && (row->needs & ~met) == 0 &&
            (!sample_is_link(peak) || (row->needs & LINKS_TOO && is_degraded)) &&
            (!(row->needs & FEW_NICS) || uses_few_nics(&parts, peak, row->clue)))
            return row;
    return NULL;
}

bool has_stated_fault(const model_system *system, const sample *peak)
{
    return find_stated(system, peak, false) != NULL;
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
static void weigh_by_debug_lines(diagnosis *self, const clue *of)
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

void diagnosis_add_stated(diagnosis *self, const model_system *system)
{
    verdict *judged = &self->judged;
    const curve_verdict *worst = verdict_main_curve(judged);
    if (judged->health == HEALTH_DEGRADED && !sample_is_link(worst->samples.items))
        weigh_by_debug_lines(self, worst->samples.items->clues->of);
    for (curve_verdict *curve = judged->curves; curve < judged->curves + judged->curve_count;
         curve++) {
        const sample *peak = curve_peak(curve->samples);
        const struct stated_fault *row =
            find_stated(system, peak, curve->health == HEALTH_DEGRADED);
        if (row && curve->health != HEALTH_UNKNOWN)
            diagnosis_blame(self, curve, row->key, SCORE_STATED, "%s",
                            peak->clues->of[row->clue].quote);
    }
    diagnosis_sort_causes(self);
}
