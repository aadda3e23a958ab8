#include "measure/topology/preset.h"

#include "measure/support/allocate.h"
#include "measure/systems/lineage.h"
#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static port_kind port_kind_named(const char *text)
{
    static const char *const words[] = {[PORT_KIND_UNKNOWN] = "other",
                                        [PORT_KIND_INFINIBAND] = "infiniband",
                                        [PORT_KIND_ETHERNET] = "ethernet",
                                        [PORT_KIND_EFA] = "efa"};
    for (size_t kind = 0; kind < COUNT_OF(words); kind++)
        if (strcmp(text, words[kind]) == 0)
            return (port_kind)kind;
    return PORT_KIND_UNKNOWN;
}

static void read_network(preset *self, const model_tier *tier, const model_link *link)
{
    pcie_slot slot = slot_of(self->system, tier->name, "via");
    self->network = tier->name;
    self->network_link = *link;
    self->network_port =
        port_kind_named(preset_parameter(self->system, tier->name, "link.port").text);
    self->nics = (int)lround(preset_parameter(self->system, tier->name, "nics").value);
    self->network_reduces = preset_has(self, tier->name, "reduction");
    if (slot.generation > 0)
        self->slot = slot;
}

preset preset_of(const model_system *system)
{
    preset self = {.system = (model_system *)system,
                   .per_node = (int)preset_parameter(system, "", "per_node").value,
                   .accelerator = preset_parameter(system, "accelerator", "name").text,
                   .library = preset_parameter(system, "library", "name").text,
                   .matrix = ""};
    for (int i = 0; i < model_system_tier_count(system); i++) {
        model_tier tier = MODEL_TIER_INIT;
        model_link link = MODEL_LINK_INIT;
        model_system_tier(system, i, &tier, &link);
        if (tier.accelerators > 0)
            read_scale_up_tier(&self, &tier);
        else
            read_network(&self, &tier, &link);
    }
    return self;
}

bool preset_open(const char *name_or_path, preset *opened, model_error *error)
{
    model_system *system = NULL;
    bool ok = model_system_open(name_or_path, &system, error) == MODEL_OK;
    if (ok)
        lineage_note_inputs(system);
    *opened = ok ? preset_of(system) : (preset){.matrix = ""};
    return ok;
}

void preset_close(preset *opened)
{
    model_system_close(opened->system);
}

bool preset_has(const preset *base, const char *tier, const char *flag)
{
    return strcmp(preset_parameter(base->system, tier, flag).text, "on") == 0;
}

bool is_card(const preset *base)
{
    return base->tier_count > 0 && base->tiers[base->tier_count - 1].is_pcie;
}

double port_bits_per_s(const preset *base)
{
    return 8 * base->network_link.line_rate_bytes_per_s;
}

bool has_plain_network(const preset *base)
{
    return base->network_port == PORT_KIND_INFINIBAND || base->network_port == PORT_KIND_ETHERNET;
}

typedef struct key_search {
    const char *key;
    stock_text found;
    char name_origin[PRESET_NAME_BYTES];
} key_search;

/* An entry's name is listed before its other keys. */
static void keep_if_sought(const model_parameter *parameter, void *context)
{
    key_search *search = context;
    if (strcmp(parameter->name, "name") == 0)
        snprintf(search->name_origin, sizeof search->name_origin, "%s", parameter->origin);
    if (strcmp(parameter->name, search->key) != 0)
        return;
    snprintf(search->found.text, sizeof search->found.text, "%s", parameter->text);
    search->found.is_inherited =
        strncmp(parameter->origin, search->name_origin, sizeof search->name_origin - 1) != 0;
}

stock_text stock_text_of(model_part part, const char *name, const char *key)
{
    key_search search = {.key = key};
    model_part_visit(part, name, keep_if_sought, &search, NULL);
    return search.found;
}

port_kind port_kind_of_link(const char *name)
{
    return port_kind_named(stock_text_of(MODEL_PART_LINK, name, "port").text);
}

/* Older drivers leave out the vendor. */
static const char *without_vendor(const char *device_name)
{
    static const char vendor[] = "NVIDIA ";
    return starts_with(device_name, vendor) ? device_name + strlen(vendor) : device_name;
}

static bool lists_device(char *device_names, const char *device_name)
{
    char *rest = NULL;
    for (char *listed = strtok_r(device_names, ";", &rest); listed;
         listed = strtok_r(NULL, ";", &rest))
        if (strcasecmp(without_vendor(listed + strspn(listed, " ")), without_vendor(device_name)) ==
            0)
            return true;
    return false;
}

const char *accelerator_of_device(const char *device_name)
{
    const char *name = NULL;
    for (size_t i = 0; (name = model_stock_name(MODEL_PART_ACCELERATOR, i)) != NULL; i++) {
        stock_text listed = stock_text_of(MODEL_PART_ACCELERATOR, name, "device_names");
        if (!listed.is_inherited && lists_device(listed.text, device_name))
            break;
    }
    return name;
}

bool accelerator_is_on_a_board(const char *accelerator)
{
    bool is_on_a_board = false;
    for (size_t i = 0; !is_on_a_board && model_stock_name(MODEL_PART_SYSTEM, i); i++) {
        preset candidate;
        is_on_a_board = preset_open(model_stock_name(MODEL_PART_SYSTEM, i), &candidate, NULL) &&
                        strcmp(candidate.accelerator, accelerator) == 0 &&
                        candidate.tier_count > 0 &&
                        !candidate.tiers[candidate.tier_count - 1].is_pcie;
        preset_close(&candidate);
    }
    return is_on_a_board;
}
