#include "measure/topology/nearest_preset.h"

#include "measure/support/allocate.h"
#include "measure/timings/measurement.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- By the GPU's name -------------------------------------------------------------------- */

/* The first match wins, so cards come before the boards that have the same chip. */
static const gpu_family families[] = {
    {{"*H200 NVL*"}, {"pcie-h200-nvl", "pcie-gen5"}},
    {{"*H[18]00*PCI[Ee]*", "*H[18]00 NVL*"}, {"pcie-gen5"}},
    {{"*A[18]00*PCI[Ee]*", "*RTX A[0-9]*", "* A[134]0", "*MI[12][01]0*"}, {"pcie-gen4"}},
    {{"*[PV]100*PCI[Ee]*", "*Tesla [KMP][468]0*", "*Tesla [PT]4"}, {"pcie-gen3"}},
    {{"*RTX 30[5-9]0*", "* A10G"}, {"pcie-gen4", "pcie-gen3"}},
    {{"*RTX 20[6-8]0*", "*GTX *", "*TITAN*", "*Quadro*"}, {"pcie-gen3"}},
    {{"*RTX PRO*", "*RTX 6000D*"}, {"pcie-rtx-pro-6000"}},
    {{"*RTX 50[5-9]0*"}, {"pcie-rtx5090"}},
    {{"*RTX 40[5-9]0*"}, {"pcie-rtx4090"}},
    {{"* L[24]0*", "* L[24]", "* Ada*"}, {"pcie-l40s"}},
    {{"*GB10", "*GB10 *"}, {"dgx-spark"}},
    {{"*GB200*"}, {"gb200-nvl72"}},
    {{"*GB300*"}, {"gb300-nvl72"}},
    {{"*B[12]00*"}, {"dgx-b200", "hgx-b200-roce", "aws-p6-b200"}},
    {{"*B30*"}, {"dgx-b300"}},
    {{"*H100*"}, {"dgx-h100", "hgx-h100-roce", "aws-p5", "gcp-a3-mega", "gcp-a3-high"}},
    {{"*GH200*"}, {"alps", "dgx-h200"}},
    {{"*H200*"}, {"dgx-h200", "hgx-h200-roce", "aws-p5en"}},
    {{"*H800*"}, {"hgx-h800"}},
    {{"*H20*"}, {"hgx-h20"}},
    {{"*A100*"}, {"dgx-a100", "hgx-a100-roce", "aws-p4d", "hgx-a100x4", "perlmutter", "polaris"}},
    {{"*A800*"}, {"hgx-a800"}},
    {{"*V100-SXM3*"}, {"dgx2"}},
    {{"*V100*"}, {"dgx1-v100", "dgx2"}},
    {{"*P100*"}, {"dgx1-p100"}},
    {{"*MI250*"}, {"amd-mi250x"}},
    {{"*MI325*"}, {"amd-mi325x"}},
    {{"*MI35*"}, {"amd-mi355x"}},
    {{"*MI30*"}, {"amd-mi300x"}},
    /* Drivers print these for GPUs that are newer than they are. */
    {{"AMD Radeon Graphics"}, {"amd-mi300x", "amd-mi355x"}},
    {{"*Graphics Device"}, {"gb200-nvl72", "dgx-b200", "dgx-h100", "pcie-gen5"}},
};

const gpu_family other_cards = {.presets = {"pcie-gen4", "pcie-gen5"}};
const gpu_family any_port = {.presets = {"dgx-h100", "dgx-b300"}};
const gpu_family any_gpu = {.presets = {"dgx-h100", "dgx-a100", "dgx-b200", "gb200-nvl72",
                                        "amd-mi300x", "amd-mi355x", "dgx1-v100", "aws-p5",
                                        "aws-p4d", "gcp-a3-high", "pcie-gen4", "pcie-gen5"}};

const gpu_family *family_of_gpu(const char *device_name)
{
    for (const gpu_family *family = families; family < families + COUNT_OF(families); family++)
        for (size_t i = 0; i < COUNT_OF(family->patterns) && family->patterns[i]; i++)
            if (fnmatch(family->patterns[i], device_name, 0) == 0)
                return family;
    return NULL;
}

const gpu_family *family_of_preset(const char *preset_name)
{
    for (const gpu_family *family = families; family < families + COUNT_OF(families); family++)
        for (size_t i = 0; family->presets[i]; i++)
            if (strcmp(family->presets[i], preset_name) == 0)
                return family;
    return NULL;
}

/* ---- By the node's topology --------------------------------------------------------------- */

/* The distance from a node to a preset is a sum of these penalties, each sized by how much of the
 * preset the difference makes wrong. For counts and rates, the penalty is per factor of 2. */
#define VENDOR_WEIGHT       1000.0
#define INTERCONNECT_WEIGHT 100.0 /* PCIe against direct links */
#define LINKS_WEIGHT        40.0
#define GENERATION_WEIGHT   12.0
#define MODEL_WEIGHT        8.0
#define TOPOLOGY_WEIGHT     6.0
#define NETWORK_KIND_WEIGHT 4.0
#define GPUS_WEIGHT         3.0
#define SLOT_WEIGHT         2.0
#define NETWORK_WEIGHT      1.0
#define TIE_MARGIN          0.01

/* Assumed where the topology does not show them. */
#define DEFAULT_GPUS            8
#define DEFAULT_PCIE_GENERATION 4

/* |log2(first / second)|; 0 if either is unknown. */
static double doublings_between(double first, double second)
{
    return first > 0 && second > 0 ? fabs(log2(first / second)) : 0;
}

static bool has_topology(const preset *candidate, const char *topology)
{
    return candidate->tier_count > 0 && strcmp(candidate->tiers[0].topology, topology) == 0;
}

bool library_fits(const node_profile *node, const preset *candidate)
{
    const char *generation = parameter_named(candidate->system, "library.generation").text;
    return node->library == NULL || strcmp(node->generation.text, generation) == 0;
}

bool accelerator_fits(const node_profile *node, const preset *candidate)
{
    const char *shown = node->gpus->accelerator;
    return shown == NULL || strcmp(shown, candidate->accelerator) == 0;
}

tier_summary direct_tier(const node_profile *node, const preset *candidate)
{
    double links = candidate->tiers[0].links;
    bool suits_switch = has_topology(candidate, "switch") && node->pair_links == links;
    if (node->wiring == WIRING_GRAPH)
        return (tier_summary){.topology = "graph", .links = node->summed_links};
    if (node->gpus->links_are_direct || (node->summed_links <= links && !suits_switch))
        return (tier_summary){.topology = "mesh", .links = node->summed_links};
    return (tier_summary){.topology = "switch", .links = node->pair_links};
}

static double wiring_distance(const node_profile *node, const preset *candidate)
{
    const tier_summary *tier = &candidate->tiers[0];
    if (node->wiring == WIRING_NOT_SHOWN)
        return 0;
    if (node->wiring != WIRING_ALL_PAIRS && node->wiring != WIRING_GRAPH) {
        bool has_islands = candidate->has_cards && !tier->is_pcie;
        return (candidate->has_cards ? 0 : INTERCONNECT_WEIGHT) +
               (has_islands == (node->wiring == WIRING_ISLANDS) ? 0 : TOPOLOGY_WEIGHT);
    }
    if (candidate->has_cards)
        return INTERCONNECT_WEIGHT;
    tier_summary shown = direct_tier(node, candidate);
    bool is_alike = has_topology(candidate, shown.topology);
    if (is_alike && has_topology(candidate, "mesh")) /* it may be a part of the preset's mesh */
        return LINKS_WEIGHT * doublings_between(node->pair_links, tier->links / (tier->size - 1));
    return (is_alike ? 0 : TOPOLOGY_WEIGHT) +
           LINKS_WEIGHT * doublings_between(shown.links, tier->links);
}

static double network_distance(const network_profile *network, const preset *candidate)
{
    port_kind kind = network->port.kind;
    bool kind_fits = kind == PORT_KIND_UNKNOWN
                         ? !network->is_connectx || candidate->has_plain_network
                         : kind == candidate->network_port;
    return (kind_fits ? 0 : NETWORK_KIND_WEIGHT) +
           NETWORK_WEIGHT *
               (doublings_between(network->nics, candidate->nics) +
                doublings_between(network->port.rate_bits_per_s, candidate->nic_bits_per_s));
}

static double distance(const node_profile *node, const preset *candidate)
{
    const gpu_facts *gpus = node->gpus;
    bool is_nvidia = layer_of_system(candidate->system) == LAYER_NCCL;
    if (!is_nvidia && layer_of_system(candidate->system) != LAYER_RCCL)
        return HUGE_VAL;
    bool vendor_fits = is_nvidia ? !gpus->is_amd : !gpus->is_nvidia;
    bool slots_known = gpus->slot.generation > 0 && candidate->slot.generation > 0;
    return (vendor_fits ? 0 : VENDOR_WEIGHT) + wiring_distance(node, candidate) +
           (library_fits(node, candidate) ? 0 : GENERATION_WEIGHT) +
           (accelerator_fits(node, candidate) ? 0 : MODEL_WEIGHT) +
           GPUS_WEIGHT * doublings_between(gpus->count > 0 ? gpus->count : DEFAULT_GPUS,
                                           candidate->per_node) +
           (slots_known ? SLOT_WEIGHT * abs(gpus->slot.generation - candidate->slot.generation)
                        : 0) +
           network_distance(&node->network, candidate);
}

/* Breaks ties; higher wins. In order of weight: NVIDIA, a preset that sets its own `per_node` and
 * so is no variant of another, the most ranks measured, and PCIe 4. */
static double preference(const preset *candidate)
{
    const model_system *system = candidate->system;
    bool is_variant = strcmp(parameter_named(system, "name").origin,
                             parameter_named(system, "per_node").origin) != 0;
    int priority = 2 * (layer_of_system(system) == LAYER_NCCL) + !is_variant;
    /* A preset that was not measured inherits its parent's count of ranks. */
    bool is_measured = strcmp(parameter_named(system, "evidence.basis").text, "measured") == 0;
    double measured_ranks = is_measured * fmax(parameter_named(system, "evidence.ranks").value, 0);
    return (double)priority * MODEL_MAX_RANKS + measured_ranks +
           (candidate->slot.generation == DEFAULT_PCIE_GENERATION ? 0.5 : 0);
}

const char *nearest_preset(const node_profile *node, name_list *ties)
{
    double *distances = NULL;
    size_t count = 0;
    size_t best = 0;
    double best_preference = 0;
    for (const char *name; (name = model_stock_name(MODEL_PART_SYSTEM, count)) != NULL; count++) {
        preset candidate = preset_open(name, NULL);
        distances = grow(distances, count, sizeof *distances);
        distances[count] = candidate.tier_count > 0 ? distance(node, &candidate) : HUGE_VAL;
        double excess = distances[count] - distances[best];
        if (excess <= -TIE_MARGIN ||
            (excess < TIE_MARGIN && preference(&candidate) > best_preference)) {
            best = count;
            best_preference = preference(&candidate);
        }
        model_system_close(candidate.system);
    }
    for (size_t i = 0; ties && i < count; i++)
        if (i != best && distances[i] < distances[best] + TIE_MARGIN)
            name_list_position(ties, model_stock_name(MODEL_PART_SYSTEM, i));
    free(distances);
    return model_stock_name(MODEL_PART_SYSTEM, best);
}
