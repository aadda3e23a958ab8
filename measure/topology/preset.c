#include "measure/topology/preset.h"

#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

model_parameter preset_parameter(const model_system *system, const char *tier, const char *key)
{
    char name[3 * PRESET_NAME_BYTES];
    model_parameter parameter = MODEL_PARAMETER_INIT;
    parameter.text = "";
    snprintf(name, sizeof name, "%s%s%s", tier, tier[0] != '\0' ? "." : "", key);
    model_system_find_parameter(system, name, &parameter, NULL);
    return parameter;
}

/* The PCIe slot of a tier's "link" or "via"; all zeros if that is not PCIe. */
static pcie_slot slot_of(const model_system *system, const char *tier, const char *link)
{
    char prefix[2 * PRESET_NAME_BYTES];
    snprintf(prefix, sizeof prefix, "%s.%s", tier, link);
    int generation = count_after(preset_parameter(system, prefix, "name").text, "pcie");
    int lanes = (int)preset_parameter(system, prefix, "lanes").value;
    return generation > 0 ? (pcie_slot){generation, lanes} : (pcie_slot){0};
}

static double links_in_first_row(const char *matrix)
{
    double sum = 0;
    for (char *end = NULL; *matrix != '\0' && *matrix != ';'; matrix = end + strspn(end, " ,")) {
        sum += (double)strtol(matrix, &end, 10);
        if (end == matrix)
            break;
    }
    return sum;
}

static void read_scale_up_tier(preset *self, const model_tier *tier)
{
    const model_system *system = self->system;
    const char *matrix = preset_parameter(system, tier->name, "matrix").text;
    self->tiers[self->tier_count++] = (tier_summary){
        .name = tier->name,
        .topology = tier->topology,
        .link = preset_parameter(system, tier->name, "link.name").text,
        .size = tier->accelerators,
        .links = matrix[0] != '\0' ? links_in_first_row(matrix)
                                   : preset_parameter(system, tier->name, "links").value,
        .is_pcie = strcmp(preset_parameter(system, tier->name, "link.role").text, "host") == 0};
    if (matrix[0] != '\0')
        self->matrix = matrix;
    if (self->slot.generation == 0)
        self->slot = slot_of(system, tier->name, "link");
}

static void read_network(preset *self, const model_tier *tier, const model_link *link)
{
    pcie_slot slot = slot_of(self->system, tier->name, "via");
    self->network = tier->name;
    self->network_link = *link;
    self->nics = (int)lround(preset_parameter(self->system, tier->name, "nics").value);
    self->network_reduces =
        strcmp(preset_parameter(self->system, tier->name, "reduction").text, "on") == 0;
    if (slot.generation > 0)
        self->slot = slot;
}

bool preset_open(const char *name_or_path, preset *opened, model_error *error)
{
    *opened = (preset){.matrix = ""};
    if (model_system_open(name_or_path, &opened->system, error) != MODEL_OK)
        return false;
    opened->per_node = (int)preset_parameter(opened->system, "", "per_node").value;
    opened->accelerator = preset_parameter(opened->system, "accelerator", "name").text;
    opened->library = preset_parameter(opened->system, "library", "name").text;
    for (int i = 0; i < model_system_tier_count(opened->system); i++) {
        model_tier tier = MODEL_TIER_INIT;
        model_link link = MODEL_LINK_INIT;
        model_system_tier(opened->system, i, &tier, &link);
        if (tier.accelerators > 0)
            read_scale_up_tier(opened, &tier);
        else
            read_network(opened, &tier, &link);
    }
    return true;
}

void preset_close(preset *opened)
{
    model_system_close(opened->system);
}

port_kind port_kind_of_link(const char *name)
{
    if (starts_with(name, "ib-"))
        return PORT_KIND_INFINIBAND;
    if (starts_with(name, "roce-") && !starts_with(name, "roce-v1"))
        return PORT_KIND_ETHERNET;
    return starts_with(name, "efa-") ? PORT_KIND_EFA : PORT_KIND_UNKNOWN;
}
