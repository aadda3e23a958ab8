#include "measure/check/builds.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_BUILD_SETTINGS = 24,
    SMALL_BOARD_GPUS = 4,
    RARE = 4 /* the departures that a rare feature counts for */
};

/* A build's score is the mean of |log(measured / expected)| at the curves' peaks. Hardware is
 * often slower than expected and seldom faster, so a peak that beats it counts this many times. */
static const double WEIGHT_OF_BEATING = 2;

/* Added to the score for each way in which a build departs from the usual one. */
static const double DEPARTURE_PENALTY = 0.08;

/* A cloud's own kind of network is assumed only if it scores below this. */
static const double MAX_CLOUD_SCORE = 0.25;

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

void build_label(build *self, const char *format, ...)
{
    char part[80];
    FORMAT_INTO(part, sizeof part, format);
    size_t length = strlen(self->label);
    snprintf(self->label + length, sizeof self->label - length, "%s%s",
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
    if (model_system_derive(base, all, count, &derived, error) != MODEL_OK)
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

/* Keeps the build if the peaks could be of it, and it scores no worse than `max_score`. */
static void offer(build_search *self, const preset *base, build what, double max_score)
{
    model_system *system = derive(base->system, what, self->overrides, NULL);
    sample_span peaks = system ? sample_set_try(system, self->peaks).all : (sample_span){0};
    double score = samples_weighted_residual(system, peaks, WEIGHT_OF_BEATING); /* NaN for none */
    free(peaks.items);
    model_system_close(system);
    if (!(score <= max_score))
        return;
    what.score = score + DEPARTURE_PENALTY * what.departures;
    self->fitting = grow(self->fitting, self->fitting_count, sizeof what);
    self->fitting[self->fitting_count++] = what;
}

/* ---- Ordinary networks -------------------------------------------------------------------- */

static const struct {
    double bits_per_s;
    const char *infiniband;
    const char *ethernet;
} port_speeds[] = {{800e9, "ib-xdr", "roce-800g"}, {400e9, "ib-ndr", "roce-400g"},
                   {200e9, "ib-hdr", "roce-200g"}, {100e9, "ib-edr", "roce-100g"},
                   {50e9, "roce-50g", "roce-50g"}, {25e9, "roce-25g", "roce-25g"}};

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

/* Of the NICs that are shown, those past a power of two may be for storage. Half may also be idle
 * second ports, in a pair or where the files do not show which are up. */
static bool is_ordinary_count(const cluster_facts *shown, const preset *base, int nics)
{
    if (shown->nics == 0)
        return nics == base->nics || (powerof2(nics) && !shown->times_only_ports);
    bool may_be_idle = shown->nics == 2 || (shown->knows_all_nics && shown->nic_bits_per_s == 0);
    return nics == shown->nics ||
           (powerof2(nics) && nics < shown->nics && 2 * nics + may_be_idle > shown->nics);
}

/* A board has NICs of half to twice its preset's speed, and at least an eighth of its preset's
 * total for the GPUs in use. A server of cards may have anything from 100G, and a desktop anything
 * at all. */
static bool is_ordinary_network(const cluster_facts *shown, const preset *base, int nics,
                                double bits_per_s)
{
    double usual = base->nic_bits_per_s;
    if (!is_ordinary_count(shown, base, nics))
        return false;
    if (shown->nic_bits_per_s > 0 || (shown->times_only_ports && !shown->gpu))
        return true;
    if (base->has_cards)
        return bits_per_s <= 2 * usual &&
               (bits_per_s >= 100e9 || !preset_has(base, base->network, "gpudirect"));
    double used_share =
        shown->ranks_per_node > 0 ? (double)shown->ranks_per_node / base->per_node : 1;
    double spread = base->per_node > 1 ? 2 : 1; /* a machine of one GPU comes in one build */
    return bits_per_s <= usual * spread && bits_per_s >= usual / spread &&
           (shown->nics > 0 || 8 * nics * bits_per_s >= used_share * base->nics * usual);
}

static void offer_networks(build_search *self, const preset *base, build node)
{
    const cluster_facts *shown = &self->shown;
    bool is_fixed = !shown->spans_nodes || !base->network || shown->kind == PORT_KIND_EFA;
    if (is_fixed || (!shown->kind && !base->has_plain_network))
        offer(self, base, node, INFINITY);
    size_t speeds = shown->nic_bits_per_s > 0 ? 1 : COUNT_OF(port_speeds);
    for (size_t i = 0; !is_fixed && i < speeds; i++) {
        double rate = shown->nic_bits_per_s > 0 ? shown->nic_bits_per_s : port_speeds[i].bits_per_s;
        for (int nics = MAX(shown->nics, MAX(base->nics, base->per_node)); nics > 0; nics--) {
            if (!is_ordinary_network(shown, base, nics, rate))
                continue;
            build what = with_network(self, base, node, nics, rate);
            what.departures += (nics != base->nics) + (rate != base->nic_bits_per_s);
            if (rate > base->nic_bits_per_s && !base->has_cards)
                what.departures += RARE;
            offer(self, base, what, INFINITY);
        }
    }
}

/* ---- Ordinary nodes ----------------------------------------------------------------------- */

static const struct {
    const char *label;
    int departures;
    int bridge_links;
    const char *pcie[2]; /* settings of every PCIe tier */
    const char *bridge;  /* the link between a pair of cards */
} card_builds[] = {
    {.label = ""},
    {"peer access over PCIe", 1, .pcie = {"peer_access=on"}},
    {"copies through the host", 1, .pcie = {"peer_access=off"}},
    {"copies through fast host memory", 1,
     .pcie = {"peer_access=off", "link.staging.rate=120GB/s"}},
    {"peer access, as under PCIe switches", 1, .pcie = {"peer_access=on", "topology=switch"}},
    {"peer access, in slots of half the speed", 2, .pcie = {"peer_access=on", "link.lanes=8"}},
    {"copies through the host, in slots of half the speed", 2,
     .pcie = {"peer_access=off", "link.lanes=8"}},
    {"full NVLink bridges", 2, .bridge = "nvlink-bridge", .bridge_links = 1},
    {"NVLink bridges", 2, .bridge = "nvlink3", .bridge_links = 2},
};

static void offer_cards(build_search *self, const preset *base, build node)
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
        build_label(&what, "%s", card_builds[i].label);
        for (const tier_summary *tier = base->tiers; tier < base->tiers + base->tier_count; tier++)
            for (size_t j = 0; tier->is_pcie && j < 2 && card_builds[i].pcie[j]; j++)
                build_set(&what, "%s.%s ", tier->name, card_builds[i].pcie[j]);
        if (card_builds[i].bridge)
            build_set(&what, "%sbridge.topology=mesh bridge.size=2 bridge.link=%s bridge.links=%d ",
                      base->tiers[0].size == 2 && base->tiers[0].is_pcie ? "switch=none " : "",
                      card_builds[i].bridge, card_builds[i].bridge_links);
        what.departures += card_builds[i].departures;
        offer_networks(self, base, what);
    }
}

/* Ranks that fill part of a board may be all of a smaller machine, which has the NICs to itself:
 * a slice that a cloud rents out, or a board of four GPUs with no switch. */
static void offer_boards(build_search *self, const preset *base, build node)
{
    const node_profile *shown = &self->shown.node;
    const tier_summary *tier = base->tiers;
    bool is_counted = shown->gpus->count > 0;
    int gpus = is_counted ? shown->gpus->count : self->shown.ranks_per_node;
    bool may_be_smaller = base->tier_count > 0 && strcmp(tier->topology, "switch") == 0 &&
                          tier->size == base->per_node && gpus > 1 && gpus < base->per_node;
    bool shows_mesh =
        shown->wiring == WIRING_ALL_PAIRS && shown->summed_links <= tier->links && gpus > 2;
    if (!may_be_smaller || !is_counted)
        offer_networks(self, base, node);
    if (may_be_smaller && !shows_mesh) {
        build slice = node;
        build_set(&slice, "per_node=%d ", gpus);
        slice.departures += !is_counted;
        offer_networks(self, base, slice);
    }
    if (may_be_smaller && gpus <= SMALL_BOARD_GPUS && (shows_mesh || shown->gpus->count <= 2)) {
        build_set(&node, "per_node=%d %s.topology=mesh %s.links=%g ", SMALL_BOARD_GPUS, tier->name,
                  tier->name, tier->links);
        build_label(&node, "boards of 4 GPUs");
        node.departures += shows_mesh ? 0 : RARE;
        offer_networks(self, base, node);
    }
}

/* The preset with the library that was timed, and with room for the ranks. */
static build plain_build(const cluster_facts *shown, const preset *base, const char *name)
{
    build what = {.preset = name};
    if (base->has_cards && shown->ranks_per_node > base->per_node)
        build_set(&what, "per_node=%d ", roundup(shown->ranks_per_node, base->per_node));
    if (base->has_cards && shown->gpu && starts_with(shown->gpu, "AMD"))
        build_set(&what, "library=rccl ");
    return what;
}

/* A preset with a kind of network of its own stands for one cloud or centre, and is not varied. */
static void offer_preset(build_search *self, const preset *base, build plain)
{
    const cluster_facts *shown = &self->shown;
    bool is_usual = plain.departures == 0;
    if (!is_usual && !base->has_plain_network) {
        plain.departures++;
        if (shown->spans_nodes &&
            (shown->kind ? shown->kind == base->network_port : shown->nics == 0))
            offer(self, base, plain, shown->kind ? INFINITY : MAX_CLOUD_SCORE);
    } else if (base->has_cards) {
        offer_cards(self, base, plain);
    } else if (is_usual || !shown->kind || shown->kind == base->network_port) {
        offer_boards(self, base, plain);
    }
}

void builds_try(build_search *self, const gpu_family *family, const char *usual_preset)
{
    for (const char *const *name = family->presets; *name; name++) {
        preset base = preset_open(*name, NULL);
        build plain = plain_build(&self->shown, &base, *name);
        plain.departures = strcmp(*name, usual_preset) != 0;
        if (base.system)
            offer_preset(self, &base, plain);
        model_system_close(base.system);
    }
}

/* The first of the family's presets with that kind of network, or else its first. */
static const char *usual_preset_of(const gpu_family *family, port_kind kind)
{
    for (const char *const *name = family->presets; kind && *name; name++) {
        preset base = preset_open(*name, NULL);
        model_system_close(base.system);
        if (base.network_port == kind)
            return *name;
    }
    return family->presets[0];
}

build usual_build(const build_search *self, const gpu_family *family)
{
    const cluster_facts *shown = &self->shown;
    const char *name = usual_preset_of(family, shown->kind);
    preset base = preset_open(name, NULL); /* build_open() reports a failure */
    build usual = plain_build(shown, &base, name);
    int nics = shown->knows_all_nics ? MIN(shown->nics, MAX(base.nics, base.per_node)) : base.nics;
    double rate = shown->nic_bits_per_s > 0 ? shown->nic_bits_per_s : base.nic_bits_per_s;
    if (shown->spans_nodes && base.network && shown->kind != PORT_KIND_EFA &&
        (shown->kind || base.has_plain_network))
        usual = with_network(self, &base, usual, nics, rate);
    model_system_close(base.system);
    return usual;
}
