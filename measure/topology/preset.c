#include "measure/topology/preset.h"

#include "measure/systems/lineage.h"
#include "measure/text/line_words.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

parameter_name tier_key(const char *tier, const char *key)
{
    parameter_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s", tier ? tier : "", tier ? "." : "", key);
    return name;
}

model_parameter tier_parameter(const model_system *system, const char *tier, const char *key)
{
    return parameter_named(system, tier_key(tier, key).text);
}

/* If the tier's link of that name, such as "via.name", is PCIe, it becomes the preset's slot. */
static void read_slot(preset *self, const char *tier, const char *name_key, const char *lanes_key)
{
    int generation = count_after(tier_parameter(self->system, tier, name_key).text, "pcie");
    if (generation > 0)
        self->slot = (pcie_slot){generation,
                                 (int)fmax(tier_parameter(self->system, tier, lanes_key).value, 0)};
}

static double links_in_first_row(const char *matrix)
{
    double sum = 0;
    for (char *end = NULL; isdigit((unsigned char)*matrix); matrix = end + strspn(end, " ,"))
        sum += (double)strtol(matrix, &end, 10);
    return sum;
}

static void read_scale_up_tier(preset *self, const model_tier *tier)
{
    const model_system *system = self->system;
    const char *matrix = tier_parameter(system, tier->name, "matrix").text;
    self->has_cards = strcmp(tier_parameter(system, tier->name, "link.role").text, "host") == 0;
    self->tiers[self->tier_count++] = (tier_summary){
        .name = tier->name,
        .topology = tier->topology,
        .link = tier_parameter(system, tier->name, "link.name").text,
        .size = tier->accelerators,
        .links = matrix[0] != '\0' ? links_in_first_row(matrix)
                                   : fmax(tier_parameter(system, tier->name, "links").value, 0),
        .is_pcie = self->has_cards};
    if (self->slot.generation == 0)
        read_slot(self, tier->name, "link.name", "link.lanes");
}

static port_kind port_kind_named(const char *text)
{
    if (strcmp(text, "infiniband") == 0)
        return PORT_KIND_INFINIBAND;
    if (strcmp(text, "ethernet") == 0)
        return PORT_KIND_ETHERNET;
    return strcmp(text, "efa") == 0 ? PORT_KIND_EFA : PORT_KIND_UNKNOWN;
}

static void read_network(preset *self, const char *tier, const model_link *link)
{
    self->network = tier;
    self->network_link = *link;
    self->network_port = port_kind_named(tier_parameter(self->system, tier, "link.port").text);
    self->has_plain_network =
        self->network_port == PORT_KIND_INFINIBAND || self->network_port == PORT_KIND_ETHERNET;
    self->nics = (int)lround(fmax(tier_parameter(self->system, tier, "nics").value, 0));
    self->nic_bits_per_s = 8 * link->line_rate_bytes_per_s;
    read_slot(self, tier, "via.name", "via.lanes");
}

preset preset_of(const model_system *system)
{
    preset self = {.system = (model_system *)system,
                   .per_node = (int)parameter_named(system, "per_node").value,
                   .accelerator = parameter_named(system, "accelerator.name").text};
    for (int i = 0; i < model_system_tier_count(system); i++) {
        model_tier tier = MODEL_TIER_INIT;
        model_link link = MODEL_LINK_INIT;
        model_system_tier(system, i, &tier, &link);
        if (tier.accelerators > 0)
            read_scale_up_tier(&self, &tier);
        else
            read_network(&self, tier.name, &link);
    }
    return self;
}

preset preset_open(const char *name_or_path, model_error *error)
{
    model_system *system = NULL;
    if (model_system_open(name_or_path, &system, error) != MODEL_OK)
        return (preset){0};
    lineage_note_inputs(system);
    return preset_of(system);
}

bool preset_has(const preset *base, const char *tier, const char *flag)
{
    return strcmp(tier_parameter(base->system, tier, flag).text, "on") == 0;
}

typedef struct key_search {
    const char *key;
    stock_text found;
    char name_origin[64];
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
        preset candidate = preset_open(model_stock_name(MODEL_PART_SYSTEM, i), NULL);
        is_on_a_board = candidate.tier_count > 0 && !candidate.has_cards &&
                        strcmp(candidate.accelerator, accelerator) == 0;
        model_system_close(candidate.system);
    }
    return is_on_a_board;
}
