#include "measure/check/builds.h"

#include "measure/check/diagnosis.h"
#include "measure/check/gpu_families.h"
#include "measure/check/stated.h"
#include "measure/import/run_files.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/text/line_words.h"
#include "measure/topology/nearest_preset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_PEAKS = 100, /* more curves are subsampled evenly */
    MAX_BUILD_SETTINGS = 24,
    SMALL_BOARD_GPUS = 4,
    MAX_JUDGED = 6 /* of the builds that fit best */
};

/* A build's score is the mean of |log(measured / expected)| at the curves' peaks. Hardware is
 * often slower than expected and seldom faster, so a peak that beats it counts this many times. */
static const double WEIGHT_OF_BEATING = 2;

/* Added to the score for each way in which a build departs from the usual one. */
static const double DEPARTURE_PENALTY = 0.08;

/* A build explains the peaks if it scores below this. */
static const double MAX_EXPLAINING_SCORE = 0.45;

/* A cloud's own kind of network is assumed only if it scores below this. */
static const double MAX_CLOUD_SCORE = 0.25;

/* What the files show of the cluster. Zero is "not shown". */
typedef struct cluster_facts {
    const char *gpu;
    node_profile node;
    int ranks_per_node; /* the most in any run */
    bool spans_nodes;
    bool times_only_ports;
    int nics;
    bool knows_all_nics; /* the count is the node's, and not what one run was allowed */
    double nic_bits_per_s;
    port_kind kind;
} cluster_facts;

typedef struct scored_build {
    build what;
    double score;
} scored_build;

typedef struct build_search {
    const report *files;
    override_list overrides;
    cluster_facts shown;
    sample_span timings; /* a copy, which expects what was set */
    sample_span peaks;
    scored_build *fitting;
    size_t fitting_count;
} build_search;

bool overrides_have(override_list overrides, const char *ending)
{
    for (size_t i = 0; i < overrides.count; i++)
        if (ends_with(overrides.items[i].name, ending))
            return true;
    return false;
}

PRINTF_LIKE(2) static void build_set(build *self, const char *format, ...)
{
    size_t length = strlen(self->settings);
    FORMAT_INTO(self->settings + length, sizeof self->settings - length, format);
}

static void build_label(build *self, const char *part)
{
    size_t length = strlen(self->label);
    snprintf(self->label + length, sizeof self->label - length, "%s%.80s",
             length > 0 && part[0] ? ", with " : "", part);
}

static model_system *derive(const model_system *base, build what, override_list overrides,
                            model_error *error)
{
    model_override *all = allocate(MAX_BUILD_SETTINGS + overrides.count, sizeof *all);
    size_t count = 0;
    char *rest = NULL;
    for (char *name = strtok_r(what.settings, "=", &rest); name; name = strtok_r(NULL, "=", &rest))
        all[count++] = (model_override){name, strtok_r(NULL, " ", &rest), 0};
    for (size_t i = 0; i < overrides.count; i++)
        all[count++] = overrides.items[i];
    model_system *derived = NULL;
    if (model_system_derive(base, all, count, &derived, error) != MODEL_OK && error)
        error_prefix(error, "--set on %s: ", what.preset);
    free(all);
    return derived;
}

model_system *build_open(const build *self, override_list overrides, model_error *error)
{
    model_system *base = NULL;
    if (model_system_open(self->preset, &base, error) != MODEL_OK)
        return NULL;
    model_system *system = derive(base, *self, overrides, error);
    model_system_close(base);
    return system;
}

/* ---- Scoring ------------------------------------------------------------------------------ */

/* NaN if the timings cannot be of this system. */
static double score_on(const model_system *system, sample_span peaks)
{
    sample_list copy = samples_copy(peaks);
    sample_set usable;
    double sum = sample_set_try(&usable, system, &copy) ? 0 : NAN;
    model_system *hardware_only =
        !isnan(sum) && usable.links.count > 0 ? system_without_software(system) : NULL;
    for (size_t i = 0; !isnan(sum) && i < copy.count; i++) {
        const sample *peak = &copy.items[i];
        double residual = sample_residual(sample_is_link(peak) ? hardware_only : system, peak);
        sum += (residual < 0 ? -WEIGHT_OF_BEATING * residual : residual) / (double)copy.count;
    }
    model_system_close(hardware_only);
    sample_list_clear(&copy);
    return sum;
}

static void try_build(build_search *self, const preset *base, build what, int departures)
{
    model_system *system = derive(base->system, what, self->overrides, NULL);
    double score = system ? score_on(system, self->peaks) : NAN;
    model_system_close(system);
    bool is_far_fetched = !has_plain_network(base) && departures > 0 && !self->shown.kind &&
                          self->shown.spans_nodes && score > MAX_CLOUD_SCORE;
    if (isnan(score) || is_far_fetched)
        return;
    self->fitting = grow(self->fitting, self->fitting_count, sizeof *self->fitting);
    self->fitting[self->fitting_count++] =
        (scored_build){what, score + DEPARTURE_PENALTY * departures};
}

/* ---- Ordinary networks -------------------------------------------------------------------- */

static const struct {
    double bits_per_s;
    const char *infiniband;
    const char *ethernet;
} port_speeds[] = {{800e9, "ib-xdr", "roce-800g"}, {400e9, "ib-ndr", "roce-400g"},
                   {200e9, "ib-hdr", "roce-200g"}, {100e9, "ib-edr", "roce-100g"},
                   {50e9, "roce-50g", "roce-50g"}, {25e9, "roce-25g", "roce-25g"}};

static double port_bits_per_s(const preset *base)
{
    return 8 * base->network_link.line_rate_bytes_per_s;
}

static build with_network(const build_search *self, const preset *base, build what, int nics,
                          double bits_per_s)
{
    port_kind kind = self->shown.kind ? self->shown.kind : base->network_port;
    size_t speed = 0;
    while (speed + 1 < COUNT_OF(port_speeds) && port_speeds[speed].bits_per_s > 1.1 * bits_per_s)
        speed++;
    const char *link =
        kind == PORT_KIND_ETHERNET ? port_speeds[speed].ethernet : port_speeds[speed].infiniband;
    if (nics != base->nics)
        build_set(&what, "%s.nics=%d ", base->network, nics);
    if (strcmp(link, base->network_link.name) != 0)
        build_set(&what, "%s.link=%s ", base->network, link);
    if (fabs(log(bits_per_s / port_speeds[speed].bits_per_s)) > 0.1 &&
        !overrides_have(self->overrides, ".link"))
        build_set(&what, "%s.link.rate=%gGb/s ", base->network, bits_per_s / 1e9);
    return what;
}

/* A board has NICs of its preset's speed or half of it, and at least an eighth of its preset's
 * total. A server of cards may have anything from 100G, and a desktop anything at all. */
static bool is_ordinary(const build_search *self, const preset *base, int nics, double bits_per_s)
{
    const cluster_facts *shown = &self->shown;
    double usual = port_bits_per_s(base);
    bool is_desktop = !preset_has(base, base->network, "gpudirect");
    if (shown->times_only_ports && !shown->gpu)
        return nics == base->nics;
    if (shown->nics > 0 ? nics > shown->nics || (2 * nics <= shown->nics && shown->nics > 2)
                        : (nics & (nics - 1)) != 0 && nics != base->nics)
        return false;
    if (shown->nic_bits_per_s > 0)
        return shown->nics > 0 || is_card(base) || 8 * nics >= base->nics;
    if (is_card(base))
        return bits_per_s <= 2 * usual && (bits_per_s >= 100e9 || is_desktop);
    return bits_per_s <= 2 * usual && bits_per_s >= usual / 2 &&
           (base->per_node > 1 || bits_per_s == usual) &&
           (shown->nics > 0 || 8 * nics * bits_per_s >= base->nics * usual);
}

static void try_networks(build_search *self, const preset *base, build node, int departures)
{
    const cluster_facts *shown = &self->shown;
    if (!shown->spans_nodes || !base->network || shown->kind == PORT_KIND_EFA ||
        (!shown->kind && !has_plain_network(base)))
        try_build(self, base, node, departures);
    if (!shown->spans_nodes || !base->network || shown->kind == PORT_KIND_EFA)
        return;
    for (size_t i = 0; i < (shown->nic_bits_per_s > 0 ? 1 : COUNT_OF(port_speeds)); i++) {
        double rate = shown->nic_bits_per_s > 0 ? shown->nic_bits_per_s : port_speeds[i].bits_per_s;
        for (int nics = MAX(shown->nics, MAX(base->nics, base->per_node)); nics > 0; nics--)
            if (is_ordinary(self, base, nics, rate))
                try_build(self, base, with_network(self, base, node, nics, rate),
                          departures + (nics != base->nics) + (rate != port_bits_per_s(base)) +
                              (is_card(base) ? 1 : 5) * (rate > port_bits_per_s(base)));
    }
}

/* ---- Ordinary nodes ----------------------------------------------------------------------- */

static const struct {
    const char *label;
    const char *pcie[3]; /* settings of every PCIe tier */
    const char *bridge;  /* the link between a pair of cards, and how many */
    int bridge_links;
} card_builds[] = {
    {.label = ""},
    {"peer access over PCIe", .pcie = {"peer_access=on"}},
    {"copies through the host", .pcie = {"peer_access=off"}},
    {"peer access, as under PCIe switches",
     .pcie = {"peer_access=on", "topology=switch", "link.root_efficiency=1"}},
    {"peer access, in slots of half the speed", .pcie = {"peer_access=on", "link.lanes=8"}},
    {"copies through the host, in slots of half the speed",
     .pcie = {"peer_access=off", "link.lanes=8"}},
    {"full NVLink bridges", .bridge = "nvlink-bridge", 1},
    {"NVLink bridges", .bridge = "nvlink3", 2},
};

static void try_cards(build_search *self, const preset *base, build node, int departures)
{
    const node_profile *shown = &self->shown.node;
    /* Cards without peer access have no bridges either, and only a lone pair shows the gain. */
    bool may_gain_by_bridges =
        shown->wiring == WIRING_ISLANDS ||
        (self->shown.ranks_per_node == 2 && preset_has(base, base->tiers[0].name, "peer_access"));
    for (size_t i = 0; i < COUNT_OF(card_builds); i++) {
        if (card_builds[i].bridge && !may_gain_by_bridges)
            continue;
        bool is_bridged = card_builds[i].bridge || !base->tiers[0].is_pcie;
        if (is_bridged ? shown->wiring == WIRING_PCIE
                       : shown->wiring == WIRING_ISLANDS && shown->gpus->count == 2)
            continue;
        build what = node;
        build_label(&what, card_builds[i].label);
        for (const tier_summary *tier = base->tiers; tier < base->tiers + base->tier_count; tier++)
            for (size_t j = 0; tier->is_pcie && j < 3 && card_builds[i].pcie[j]; j++)
                build_set(&what, "%s.%s ", tier->name, card_builds[i].pcie[j]);
        if (card_builds[i].bridge)
            build_set(&what, "%sbridge.topology=mesh bridge.size=2 bridge.link=%s bridge.links=%d ",
                      base->tiers[0].size == 2 && base->tiers[0].is_pcie ? "switch=none " : "",
                      card_builds[i].bridge, card_builds[i].bridge_links);
        try_networks(self, base, what, departures + (i > 0) + (i > 3));
    }
}

/* Ranks that fill part of a board may be all of a smaller machine, which has the NICs to itself:
 * a slice that a cloud rents out, or a board of four GPUs with no switch. */
static void try_boards(build_search *self, const preset *base, build node, int departures)
{
    const node_profile *shown = &self->shown.node;
    int gpus = shown->gpus->count > 0 ? shown->gpus->count : self->shown.ranks_per_node;
    bool is_switched = base->tier_count > 0 && strcmp(base->tiers[0].topology, "switch") == 0 &&
                       base->tiers[0].size == base->per_node;
    bool may_be_smaller = is_switched && gpus < base->per_node;
    bool shows_mesh = shown->wiring == WIRING_ALL_PAIRS && is_switched &&
                      shown->summed_links <= base->tiers[0].links && shown->gpus->count > 2;
    if (!may_be_smaller || shown->gpus->count == 0 || gpus == 1)
        try_networks(self, base, node, departures);
    build slice = node;
    build_set(&slice, "per_node=%d ", gpus);
    if (may_be_smaller && gpus > 1 && !shows_mesh)
        try_networks(self, base, slice, departures + (shown->gpus->count == 0));
    if (!may_be_smaller || gpus == 1 || gpus > SMALL_BOARD_GPUS ||
        (shown->gpus->count > 2 && !shows_mesh))
        return;
    build_set(&node, "per_node=%d %s.topology=mesh %s.links=%g ", SMALL_BOARD_GPUS,
              base->tiers[0].name, base->tiers[0].name, base->tiers[0].links);
    build_label(&node, "boards of 4 GPUs");
    try_networks(self, base, node, departures + 3 * !shows_mesh);
}

/* The preset with the library that was timed, and with room for the ranks. */
static build plain_build(const build_search *self, const preset *base, const char *name)
{
    build what = {.preset = name};
    int ranks = self->shown.ranks_per_node;
    if (ranks > base->per_node && is_card(base))
        build_set(&what, "per_node=%d ", roundup(ranks, base->per_node));
    if (self->shown.gpu && is_card(base) && starts_with(self->shown.gpu, "AMD"))
        build_set(&what, "library=rccl ");
    return what;
}

static void try_family(build_search *self, const gpu_family *family, const char *usual)
{
    for (size_t i = 0; i < MAX_FAMILY_PRESETS && family->presets[i]; i++) {
        const char *name = family->presets[i];
        int departures = strcmp(name, usual) != 0;
        preset base;
        if (!preset_open(name, &base, NULL))
            continue;
        build plain = plain_build(self, &base, name);
        bool is_of_kind = self->shown.kind
                              ? self->shown.kind == base.network_port
                              : !self->shown.node.network.is_connectx || has_plain_network(&base);
        bool is_own_network = !has_plain_network(&base) && departures;
        if (is_own_network && is_of_kind && self->shown.spans_nodes &&
            (self->shown.kind || self->shown.nics == 0))
            try_build(self, &base, plain, departures + 1);
        else if (!is_own_network && (is_of_kind || !departures || is_card(&base)))
            (is_card(&base) ? try_cards : try_boards)(self, &base, plain, departures);
        preset_close(&base);
    }
}

/* ---- Choosing ----------------------------------------------------------------------------- */

static int by_score(const void *first, const void *second)
{
    const scored_build *left = first;
    const scored_build *right = second;
    return left->score != right->score ? (left->score > right->score ? 1 : -1)
                                       : strcmp(left->what.settings, right->what.settings);
}

static bool is_degraded_on(const build_search *self, const build *what)
{
    model_system *system = build_open(what, self->overrides, NULL);
    sample_list copy = samples_copy(self->timings);
    sample_set usable;
    bool is_degraded = true;
    if (sample_set_try(&usable, system, &copy)) {
        diagnosis result = diagnose(system, usable, false);
        is_degraded = result.judged.health == HEALTH_DEGRADED;
        diagnosis_free(&result);
    }
    sample_list_clear(&copy);
    model_system_close(system);
    return is_degraded;
}

static bool has_stated_cause(const build_search *self, const model_system *usual, bool knows_nics)
{
    sample_list copy = samples_copy(self->peaks);
    sample_set usable = {0};
    sample_set_try(&usable, usual, &copy);
    bool has_cause = false;
    for (size_t i = 0; !has_cause && i < usable.collectives.count; i++)
        has_cause = stated_cause(
            &(suspect){usual, self->files->node, knows_nics, &usable.collectives.items[i], false},
            &(cause){0});
    sample_list_clear(&copy);
    return has_cause;
}

/* The best build on which the timings are normal. If there is none, the fault is measured against
 * the build that explains the peaks or, failing that too, against the usual one. */
static build best_build(build_search *self, const build *usual, bool usual_fits)
{
    if (self->fitting_count == 0)
        return *usual;
    qsort(self->fitting, self->fitting_count, sizeof *self->fitting, by_score);
    const scored_build *best = self->fitting;
    for (size_t i = 0; i < MIN(self->fitting_count, MAX_JUDGED); i++)
        if (best[i].score < best->score + MAX_EXPLAINING_SCORE / 2 &&
            !is_degraded_on(self, &best[i].what))
            return best[i].what;
    for (size_t i = 0; i < self->fitting_count && best[i].score < MAX_EXPLAINING_SCORE; i++)
        if (best[i].what.preset == usual->preset)
            return best[i].what;
    return usual_fits ? *usual : best->what;
}

static void find_peaks(build_search *self)
{
    samples_sort_by_curve(self->timings);
    sample_span *peaks = &self->peaks;
    peaks->items = allocate(self->timings.count + 1, sizeof(sample));
    for (size_t first = 0; first < self->timings.count;) {
        sample_span curve = curve_at(self->timings, first, true);
        peaks->items[peaks->count++] = *curve_peak(curve);
        first += curve.count;
    }
    samples_thin(peaks, MAX_PEAKS);
}

/* ---- What the files show ------------------------------------------------------------------ */

/* Runs whose GPUs have different presets cannot be judged together. */
static bool find_gpu(cluster_facts *shown, const report *files, model_error *error)
{
    const run_clues *first = NULL;
    for (size_t i = 0; i < files->timings.count; i++) {
        const run_clues *run = files->timings.items[i].clues;
        const char *gpu = run->of[SHOWN_GPU].value;
        if (!gpu || gpu == shown->gpu)
            continue;
        if (first && family_of_gpu(gpu) != family_of_gpu(shown->gpu))
            return error_set(error, "%s is of %s, and %s of %s; check them one at a time",
                             first->file, shown->gpu, run->file, gpu);
        first = run;
        shown->gpu = gpu;
    }
    return true;
}

/* A node's ports come from its topology. Failing that, the run with most NICs shows them. */
static void find_network(cluster_facts *shown, const report *files)
{
    const network_profile *ports = &shown->node.network;
    shown->nics = ports->nics;
    shown->knows_all_nics = ports->nics > 0;
    shown->kind = ports->port.kind;
    shown->nic_bits_per_s =
        ports->port.rate_bits_per_s > 0 ? ports->port.rate_bits_per_s : files->nic_bits_per_s;
    for (size_t i = 0; i < files->run_count; i++) {
        const run_clues *run = files->runs[i];
        int nics = nics_in_use(run, files->node, &shown->kind);
        if (!shown->knows_all_nics && run->has_timings)
            shown->nics = MAX(shown->nics, nics);
        if (run->of[SHOWN_SLOW_PORT].value) /* it should be one of them */
            while (shown->nics & (shown->nics - 1))
                shown->nics++;
        if (run->of[LOG_EFA].value)
            shown->kind = PORT_KIND_EFA;
    }
}

static bool find_facts(cluster_facts *shown, const report *files, model_error *error)
{
    static const node_facts unseen;
    *shown = (cluster_facts){.node = node_profile_of(files->node ? files->node : &unseen),
                             .times_only_ports = true};
    for (size_t i = 0; i < files->timings.count; i++) {
        const measurement *timing = &files->timings.items[i].timing;
        int nodes = timing->query.nodes;
        if (nodes > 0)
            shown->ranks_per_node = MAX(shown->ranks_per_node, howmany(timing->query.ranks, nodes));
        shown->spans_nodes |= nodes != 1;
        shown->times_only_ports &= timing->layer == LAYER_VERBS;
    }
    find_network(shown, files);
    return find_gpu(shown, files, error);
}

static const gpu_family *find_family(const cluster_facts *shown)
{
    if (shown->gpu)
        return family_of_gpu(shown->gpu) ? family_of_gpu(shown->gpu) : &other_cards;
    if (shown->node.gpus->count < 2)
        return &any_gpu;
    name_list ties = {0};
    const gpu_family *family = family_of_preset(nearest_preset(&shown->node, &ties));
    name_list_clear(&ties);
    return family ? family : &any_gpu;
}

/* The first of the family's presets with the kind of network that is shown, or else its first. */
static bool find_usual(const build_search *self, const gpu_family *family, build *usual,
                       model_error *error)
{
    const cluster_facts *shown = &self->shown;
    const char *name = NULL;
    preset base;
    for (size_t i = 0; shown->kind && !name && i < MAX_FAMILY_PRESETS && family->presets[i]; i++) {
        if (preset_open(family->presets[i], &base, NULL) && base.network_port == shown->kind)
            name = family->presets[i];
        preset_close(&base);
    }
    name = name ? name : family->presets[0];
    if (!preset_open(name, &base, error))
        return false;
    *usual = plain_build(self, &base, name);
    if (shown->spans_nodes && base.network && shown->kind != PORT_KIND_EFA &&
        (shown->kind || has_plain_network(&base)))
        *usual = with_network(
            self, &base, *usual,
            shown->knows_all_nics ? MIN(shown->nics, MAX(base.nics, base.per_node)) : base.nics,
            shown->nic_bits_per_s > 0 ? shown->nic_bits_per_s : port_bits_per_s(&base));
    preset_close(&base);
    return true;
}

/* Timings that are too fast for what the files show win over it: first the network is let go, and
 * then the GPU. */
static bool choose(build_search *self, const gpu_family *family, found_system *result,
                   model_error *error)
{
    model_system *usual = find_usual(self, family, &result->usual, error)
                              ? build_open(&result->usual, self->overrides, error)
                              : NULL;
    if (!usual)
        return false;
    expect_what_was_set(usual, self->timings, NULL);
    find_peaks(self);
    bool usual_fits = !isnan(score_on(usual, self->peaks));
    bool has_cause = usual_fits && has_stated_cause(self, usual, result->knows_nics);
    model_system_close(usual);
    if (!has_cause)
        try_family(self, family, result->usual.preset);
    if (!has_cause && self->fitting_count == 0) {
        self->shown.nics = 0;
        self->shown.nic_bits_per_s = 0;
        self->shown.kind = PORT_KIND_UNKNOWN;
        try_family(self, family, result->usual.preset);
    }
    if (!usual_fits && self->fitting_count == 0 &&
        !(self->shown.gpu && accelerator_of_device(self->shown.gpu)))
        try_family(self, &any_gpu, "");
    result->chosen = best_build(self, &result->usual, usual_fits);
    return true;
}

/* Adds "4 x 200G" to the label, if any timing crosses the network. Where the files do not show the
 * NICs, twice as many of half the speed would give the same timings. */
static void add_network_label(const build_search *self, build *what, bool names_equals)
{
    model_system *system = build_open(what, self->overrides, NULL);
    preset opened = preset_of(system);
    bool crosses = false;
    for (const sample *peak = self->peaks.items; peak < self->peaks.items + self->peaks.count;
         peak++)
        crosses |= peak->timing.layer == LAYER_VERBS ||
                   sample_prediction(system, peak).tier_bytes[opened.tier_count] > 0;
    int ranks = self->shown.ranks_per_node;
    double gigabits = port_bits_per_s(&opened) / 1e9;
    model_error label;
    if (ranks == 1 && opened.nics <= opened.per_node)
        error_set(&label, "a NIC of %.0fG", gigabits);
    else
        error_set(&label, "%d x %.0fG", opened.nics, gigabits);
    if (!has_plain_network(&opened))
        error_append(&label, " %s", opened.network_link.name);
    else if (names_equals && ranks == opened.per_node && 2 * opened.nics <= ranks && gigabits > 100)
        error_append(&label, " or %d x %.0fG", 2 * opened.nics, gigabits / 2);
    if (opened.network && crosses)
        build_label(what, label.message);
    model_system_close(system);
}

static void describe(const build_search *self, const found_system *result, name_list *found,
                     name_list *assumed)
{
    const cluster_facts *shown = &self->shown;
    const build *chosen = &result->chosen;
    if (shown->gpu)
        name_list_add(found, "the GPU is %s", shown->gpu);
    if (shown->gpu && !accelerator_of_device(shown->gpu))
        warn_user("the database has no %s; the nearest preset is %s", shown->gpu, chosen->preset);
    if (shown->node.gpus->count > 0)
        name_list_add(found, "a node has %s, with %s between two",
                      count_text(shown->node.gpus->count, "GPU").text,
                      shown->node.pair_links
                          ? count_text(shown->node.pair_links, "direct link").text
                          : "only PCIe");
    if (shown->spans_nodes && shown->nics > 0)
        name_list_add(found, "a node %s %s", shown->knows_all_nics ? "has" : "uses",
                      count_text(shown->nics, "NIC").text);
    if (shown->spans_nodes && shown->nic_bits_per_s > 0)
        name_list_add(found, "a NIC runs at %.0f Gb/s", shown->nic_bits_per_s / 1e9);
    if (!shown->gpu && !shown->times_only_ports)
        name_list_add(assumed, "no file names the GPU, so it is guessed from the %s",
                      result->knows_gpu ? "topology" : "timings; name a system to be sure");
    size_t length = strlen(chosen->settings);
    name_list_add(assumed, "the rest is as in %s%s%.*s", chosen->preset, length ? ", with " : "",
                  (int)length - (length > 0), chosen->settings);
}

/* The base that `calibrate run` left beside its timings, or the preset that every timing names in
 * measurement CSV. NULL if there is neither. */
static const char *system_named_in(sample_list *timings)
{
    const measurement *first = &timings->items->timing;
    bool has_one_file = true;
    bool has_one_system = true;
    for (size_t i = 1; i < timings->count; i++) {
        has_one_file &= timings->items[i].timing.file == first->file;
        has_one_system &= timings->items[i].timing.system == first->system;
    }
    char base[PATH_MAX];
    snprintf(base, sizeof base, "%.*s" BASE_FILE,
             (int)(strlen(first->file) - strlen(MEASUREMENTS_FILE)), first->file);
    if (has_one_file && ends_with(first->file, MEASUREMENTS_FILE) && access(base, F_OK) == 0)
        return name_list_keep(&timings->texts, base);
    for (size_t i = 0; has_one_system && model_stock_name(MODEL_PART_SYSTEM, i); i++)
        if (strcmp(model_stock_name(MODEL_PART_SYSTEM, i), first->system) == 0)
            return first->system;
    return NULL;
}

bool system_find(report *files, override_list overrides, found_system *result, name_list *found,
                 name_list *assumed, model_error *error)
{
    *result = (found_system){
        .chosen.preset = system_named_in(&files->timings), .knows_gpu = true, .knows_nics = true};
    if (result->chosen.preset) {
        name_list_add(found, "the timings are of %s", result->chosen.preset);
        return true;
    }
    build_search self = {files, overrides, .fitting_count = 0};
    if (!find_facts(&self.shown, files, error))
        return false;
    const gpu_family *family = find_family(&self.shown);
    *result = (found_system){.knows_gpu = family != &any_gpu || self.shown.times_only_ports,
                             .knows_nics =
                                 self.shown.knows_all_nics || overrides_have(overrides, ".nics")};
    bool knows_rate = self.shown.nic_bits_per_s > 0 || overrides_have(overrides, ".link") ||
                      overrides_have(overrides, ".rate");
    for (size_t i = 0; i < files->timings.count; i++) {
        files->timings.items[i].has_guessed_system = true;
        files->timings.items[i].has_guessed_network =
            !knows_rate || !(result->knows_nics || self.shown.nics > 0);
    }
    sample_list copy = samples_copy((sample_span){files->timings.items, files->timings.count});
    self.timings = (sample_span){copy.items, copy.count};
    bool ok = choose(&self, family, result, error);
    if (ok) {
        if (result->chosen.label[0])
            build_label(&result->usual, "the usual node");
        add_network_label(&self, &result->chosen,
                          !knows_rate && !result->knows_nics && self.shown.nics == 0);
        add_network_label(&self, &result->usual, false);
        describe(&self, result, found, assumed);
    }
    sample_list_clear(&copy);
    free(self.peaks.items);
    free(self.fitting);
    return ok;
}
