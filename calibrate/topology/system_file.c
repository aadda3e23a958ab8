#include "topology/system_file.h"

#include "common/systems.h"
#include "common/yaml_writer.h"
#include "measure/support/allocate.h"
#include "measure/systems/lineage.h"
#include "measure/topology/nearest_preset.h"
#include "topology/system_plan.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMES_LISTED 8
#define HOST_PRESET      "cpu-host"

/* Joins at most `max_items` names after `opening`. The caller frees the text. */
static char *joined(const char *opening, const name_list *items, const char *separator,
                    size_t max_items)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    fputs(opening, out);
    for (size_t i = 0; i < items->count && i <= max_items; i++)
        fprintf(out, "%s%s", i > 0 ? separator : "", i < max_items ? items->names[i] : "and more");
    fclose(out);
    return must_have(text);
}

static const tier_summary *tier_named(const tier_summary *tiers, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(tiers[i].name, name) == 0)
            return &tiers[i];
    return NULL;
}

static bool is_graph(const tier_summary *tier)
{
    return strcmp(tier->topology, "graph") == 0;
}

static bool same_matrix(const gpu_facts *gpus, const char *matrix)
{
    for (int cell = 0; cell < gpus->count * gpus->count; cell++) {
        char *end = NULL;
        if (strtol(matrix, &end, 10) != gpus->links[cell / gpus->count][cell % gpus->count])
            return false;
        matrix = end + strspn(end, ",; ");
    }
    return true;
}

/* Whether the GPUs are known to lack peer access on this tier, so copies go through the host. */
static bool lacks_peer_access(const system_plan *plan, const tier_summary *tier)
{
    const gpu_facts *gpus = plan->node->gpus;
    return tier->is_pcie && gpus->shows_peer_access && !gpus->has_peer_access;
}

static bool tier_is_inherited(const system_plan *plan, const tier_summary *tier)
{
    if (lacks_peer_access(plan, tier))
        return false;
    const preset *base = plan->base;
    const tier_summary *base_tier = tier_named(base->tiers, base->tier_count, tier->name);
    if (base_tier == NULL || plan->per_node != base->per_node || base_tier->size != tier->size)
        return false;
    if (plan->node->wiring == WIRING_NOT_SHOWN)
        return true;
    return base_tier->links == tier->links && tier->lanes == 0 &&
           strcmp(base_tier->topology, tier->topology) == 0 &&
           strcmp(base_tier->link, tier->link) == 0 &&
           (!is_graph(tier) || same_matrix(plan->node->gpus, base->matrix));
}

static void write_link(yaml_writer *yaml, const char *key, const char *name, int lanes)
{
    if (lanes == 0) {
        yaml_write_value(yaml, key, "%s", name);
        return;
    }
    yaml_begin_mapping(yaml, key, LAYOUT_ONE_LINE);
    yaml_write_value(yaml, "extends", "%s", name);
    yaml_write_value(yaml, "lanes", "%d", lanes);
    yaml_end_mapping(yaml);
}

static void write_matrix(yaml_writer *yaml, const gpu_facts *gpus)
{
    yaml_begin_list(yaml, "matrix", LAYOUT_BLOCK);
    for (int from = 0; from < gpus->count; from++) {
        yaml_begin_list(yaml, NULL, LAYOUT_ONE_LINE);
        for (int to = 0; to < gpus->count; to++)
            yaml_write_value(yaml, NULL, "%d", gpus->links[from][to]);
        yaml_end_list(yaml);
    }
    yaml_end_list(yaml);
}

/* The link is written only if it differs: naming it again would drop a base's fitted values. */
static void write_tier(yaml_writer *yaml, const system_plan *plan, const tier_summary *tier)
{
    const tier_summary *base_tier =
        tier_named(plan->base->tiers, plan->base->tier_count, tier->name);
    yaml_begin_mapping(yaml, tier->name, is_graph(tier) ? LAYOUT_BLOCK : LAYOUT_ONE_LINE);
    yaml_write_value(yaml, "topology", "%s", tier->topology);
    if (base_tier == NULL || strcmp(base_tier->link, tier->link) != 0 || tier->lanes > 0)
        write_link(yaml, "link", tier->link, tier->lanes);
    if (is_graph(tier)) {
        write_matrix(yaml, plan->node->gpus);
    } else {
        yaml_write_value(yaml, "size", "%d", tier->size);
        if (!tier->is_pcie)
            yaml_write_value(yaml, "links", "%g", tier->links);
    }
    if (lacks_peer_access(plan, tier))
        yaml_write_value(yaml, "peer_access", "off");
    yaml_end_mapping(yaml);
}

static void write_network_link(yaml_writer *yaml, const network_changes *network)
{
    if (network->rate_bits_per_s == 0 && network->mtu_bytes == 0) {
        yaml_write_value(yaml, "link", "%s", network->link);
        return;
    }
    yaml_begin_mapping(yaml, "link", LAYOUT_ONE_LINE);
    yaml_write_value(yaml, "extends", "%s", network->link);
    if (network->rate_bits_per_s > 0)
        yaml_write_value(yaml, "rate", "%.4g Gb/s", network->rate_bits_per_s / 1e9);
    if (network->mtu_bytes > 0)
        yaml_write_value(yaml, "max_payload", "%d B", network->mtu_bytes);
    yaml_end_mapping(yaml);
}

static bool network_is_inherited(const network_changes *network)
{
    return network->link[0] == '\0' && network->nics == 0 && network->slot.generation == 0 &&
           network->bond == 0 && !network->drops_gpudirect && !network->drops_reduction;
}

static void write_network(yaml_writer *yaml, const system_plan *plan)
{
    const network_changes *network = &plan->network;
    char slot_link[PRESET_NAME_BYTES];
    yaml_begin_mapping(yaml, plan->base->network, LAYOUT_ONE_LINE);
    if (network->link[0] != '\0')
        write_network_link(yaml, network);
    if (network->nics > 0)
        yaml_write_value(yaml, "nics", "%d", network->nics);
    if (network->bond > 0)
        yaml_write_value(yaml, "bond", "%d", network->bond);
    if (pcie_link_name(network->slot, slot_link))
        write_link(yaml, "via", slot_link, network->slot.lanes);
    if (network->drops_gpudirect)
        yaml_write_value(yaml, "gpudirect", "off");
    if (network->drops_reduction)
        yaml_write_value(yaml, "reduction", "off");
    yaml_end_mapping(yaml);
}

/* Opens the `tiers` mapping at its first entry, since a system file may not have an empty one. */
static yaml_writer *in_tiers(yaml_writer *yaml, bool *has_begun)
{
    if (!*has_begun)
        yaml_begin_mapping(yaml, "tiers", LAYOUT_BLOCK);
    *has_begun = true;
    return yaml;
}

static void write_tiers(yaml_writer *yaml, const system_plan *plan)
{
    const preset *base = plan->base;
    bool has_begun = false;
    for (int i = 0; i < base->tier_count; i++)
        if (tier_named(plan->tiers, plan->tier_count, base->tiers[i].name) == NULL)
            yaml_write_value(in_tiers(yaml, &has_begun), base->tiers[i].name, "none");
    for (int i = 0; i < plan->tier_count; i++)
        if (!tier_is_inherited(plan, &plan->tiers[i]))
            write_tier(in_tiers(yaml, &has_begun), plan, &plan->tiers[i]);
    if (!network_is_inherited(&plan->network))
        write_network(in_tiers(yaml, &has_begun), plan);
    if (has_begun)
        yaml_end_mapping(yaml);
}

static const char *accelerator_of(const system_plan *plan)
{
    const char *found = plan->node->gpus->accelerator;
    return found != NULL ? found : plan->base->accelerator;
}

/* A device that the database lacks keeps its own name. */
static const char *name_in_title(const system_plan *plan, const run_facts *run)
{
    return run != NULL && plan->node->gpus->accelerator == NULL ? run->device_name
                                                                : accelerator_of(plan);
}

static void write_accelerator(yaml_writer *yaml, const system_plan *plan, const run_facts *run)
{
    bool differs = !accelerator_fits(plan->node, plan->base);
    if (run == NULL) {
        if (differs)
            yaml_write_value(yaml, "accelerator", "%s", accelerator_of(plan));
        return;
    }
    yaml_begin_mapping(yaml, "accelerator", LAYOUT_ONE_LINE);
    if (differs)
        yaml_write_value(yaml, "extends", "%s", accelerator_of(plan));
    yaml_write_value(yaml, "memory", "%lld MiB", (long long)(run->memory_bytes >> 20));
    yaml_end_mapping(yaml);
}

static void write_settings(yaml_writer *yaml, const name_list *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        char *name = must_have(strndup(settings->names[i], strcspn(settings->names[i], "=")));
        yaml_write_value(yaml, name, "%s", settings->names[i] + strlen(name) + 1);
        free(name);
    }
}

static bool write_yaml(FILE *out, const system_plan *plan, const char *extends,
                       const system_request *request, model_error *error)
{
    char *source = joined("the topology in ", request->sources, ", ", MAX_NAMES_LISTED);
    char *note = joined("Assumed, since the topology does not show it:\n- ", &plan->assumptions,
                        "\n- ", SIZE_MAX);
    yaml_writer *yaml = yaml_writer_open(out);
    yaml_write_value(yaml, "format", "1");
    if (names_a_path(extends))
        yaml_write_text(yaml, "extends", extends);
    else
        yaml_write_value(yaml, "extends", "%s", extends);
    if (request->is_for_run)
        yaml_write_value(yaml, "name", "%s-as-found", model_system_name(plan->base->system));
    yaml_write_value(yaml, "title", "Nodes of %d x %s, based on %s", plan->per_node,
                     name_in_title(plan, request->run), model_system_name(plan->base->system));
    yaml_write_text(yaml, "source", source);
    write_accelerator(yaml, plan, request->run);
    if (!library_fits(plan->node, plan->base))
        yaml_write_value(yaml, "library", "%s", plan->node->library);
    if (plan->per_node != plan->base->per_node)
        yaml_write_value(yaml, "per_node", "%d", plan->per_node);
    write_tiers(yaml, plan);
    if (request->run != NULL)
        write_settings(yaml, request->run->settings);
    yaml_write_lines(yaml, "note", note);
    free(source);
    free(note);
    return yaml_writer_close(yaml, error);
}

static bool write_if_it_opens(FILE *out, const system_plan *plan, const char *extends,
                              const system_request *request, model_error *error)
{
    char *text = NULL;
    size_t length = 0;
    FILE *in_memory = must_have(open_memstream(&text, &length));
    bool ok = write_yaml(in_memory, plan, extends, request, error);
    fclose(in_memory);
    model_system *system = NULL;
    if (ok && model_system_open_text(text, length, &system, error) != MODEL_OK)
        ok = error_prefix(error, "this topology makes no valid system on %s: ", extends);
    if (ok)
        fwrite(text, 1, length, out);
    model_system_close(system);
    free(text);
    return ok;
}

static void assume_base(system_plan *plan, const name_list *ties)
{
    char *others = joined("", ties, ", ", MAX_NAMES_LISTED);
    plan_assume(plan, "the base is %s, with the accelerator %s%s%s%s",
                model_system_name(plan->base->system), accelerator_of(plan),
                ties->count > 0 ? "; these fit as well: " : "", others,
                ties->count > 0 ? " (choose with --base)" : "");
    free(others);
}

static bool write_on_base(FILE *out, const system_request *request, const node_profile *node,
                          const char *extends, const name_list *ties, model_error *error)
{
    preset base;
    if (!preset_open(extends, &base, error))
        return false;
    warn_of_unused_keys(base.system);
    system_plan plan = {.node = node, .base = &base};
    assume_base(&plan, ties);
    if (request->run != NULL)
        plan.domain = request->run->domain;
    if (request->run != NULL && node->gpus->accelerator == NULL)
        plan_assume(&plan, "the %s, which the database lacks, computes as %s does",
                    request->run->device_name, accelerator_of(&plan));
    plan_system(&plan, request->node);
    bool ok = write_if_it_opens(out, &plan, extends, request, error);
    for (size_t i = 0; ok && !request->is_for_run && i < plan.assumptions.count; i++)
        warn_user("assumed: %s", plan.assumptions.names[i]);
    name_list_clear(&plan.assumptions);
    preset_close(&base);
    return ok;
}

bool system_file_write(FILE *out, const system_request *request, model_error *error)
{
    const node_facts *node = request->node;
    const char *base = request->base;
    node_profile profile = node_profile_of(node);
    name_list ties = {0};
    /* A relative path would be read from wherever the new file is put. */
    char *path = base != NULL && names_a_path(base) ? realpath(base, NULL) : NULL;
    if (base == NULL)
        base = node->host_ranks > 0 ? HOST_PRESET : nearest_preset(&profile, &ties);
    bool ok = write_on_base(out, request, &profile, path != NULL ? path : base, &ties, error);
    free(path);
    name_list_clear(&ties);
    return ok;
}
