#include "entry.h"

#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "measure/support/words.h"

#include <stdlib.h>
#include <string.h>

static const char *const plurals[] = {[MODEL_PART_SYSTEM] = "systems",
                                      [MODEL_PART_LINK] = "links",
                                      [MODEL_PART_ACCELERATOR] = "accelerators",
                                      [MODEL_PART_LIBRARY] = "libraries",
                                      [MODEL_PART_FRAMEWORK] = "frameworks",
                                      [MODEL_PART_KERNEL] = "kernels",
                                      [MODEL_PART_ENGINE] = "engines"};

bool part_parse(const char *text, model_part *part, model_error *error)
{
    int index = 0;
    bool ok = model_parse_word(MODEL_WORDS_PART, text, &index, NULL) == MODEL_OK ||
              parse_choice("kind", text, plurals, COUNT_OF(plurals), &index, error);
    *part = (model_part)index;
    return ok;
}

const char *part_plural(model_part part)
{
    return plurals[part];
}

static void keep_parameter(const model_parameter *parameter, void *context)
{
    entry *self = context;
    self->parameters = grow(self->parameters, self->parameter_count, sizeof *parameter);
    model_parameter *copy = &self->parameters[self->parameter_count++];
    *copy = *parameter;
    copy->text = name_list_keep(&self->strings, parameter->text);
    copy->source = name_list_keep(&self->strings, parameter->source);
    copy->origin = name_list_keep(&self->strings, parameter->origin);
}

static void keep_system(entry *self, const model_system *system)
{
    self->tier_count = self->link_count = model_system_tier_count(system);
    for (int i = 0; i < self->tier_count; i++) {
        self->tiers[i] = (model_tier)MODEL_TIER_INIT;
        self->links[i] = (model_link)MODEL_LINK_INIT;
        model_system_tier(system, i, &self->tiers[i], &self->links[i]);
        self->tiers[i].name = name_list_keep(&self->strings, self->tiers[i].name);
    }
    for (size_t i = 0; i < model_system_parameter_count(system); i++) {
        model_parameter parameter = MODEL_PARAMETER_INIT;
        model_system_parameter(system, i, &parameter);
        keep_parameter(&parameter, self);
    }
}

bool entry_open(entry *self, model_part part, const char *name_or_path,
                const option_values *settings, model_error *error)
{
    *self = (entry){part, .links = {MODEL_LINK_INIT}, .link_count = part == MODEL_PART_LINK};
    if (part == MODEL_PART_LINK && model_link_find(name_or_path, self->links, error) != MODEL_OK)
        return false;
    if (part != MODEL_PART_SYSTEM)
        return model_part_visit(part, name_or_path, keep_parameter, self, error) == MODEL_OK;
    model_system *system = system_open_with(name_or_path, settings, error);
    if (!system)
        return false;
    keep_system(self, system);
    model_system_close(system);
    return true;
}

void entry_close(entry *self)
{
    free(self->parameters);
    name_list_clear(&self->strings);
}

model_parameter entry_parameter(const entry *self, const char *name)
{
    for (size_t i = 0; i < self->parameter_count; i++)
        if (strcmp(self->parameters[i].name, name) == 0)
            return self->parameters[i];
    return (model_parameter){.text = ""};
}

json_t *add_parameter_row(json_t *rows, const model_parameter *parameter)
{
    json_t *row = json_add_row(rows);
    json_put_text(row, "name", parameter->name);
    json_put_text(row, "text", parameter->text);
    json_put_number(row, "value", parameter->value);
    json_put_text(row, "unit", parameter->unit);
    json_put_text(row, "standing", model_word(MODEL_WORDS_STANDING, (int)parameter->standing));
    json_put_text(row, "source", parameter->source);
    json_put_text(row, "origin", parameter->origin);
    json_put_text(row, "help", parameter->help);
    return row;
}

void put_rates(json_t *row, double one_way_bytes_per_s)
{
    json_put_number(row, "one_way_bytes_per_s", one_way_bytes_per_s);
    json_put_number(row, "both_ways_bytes_per_s", 2 * one_way_bytes_per_s);
}

static json_t *link_json(const model_link *link)
{
    json_t *efficiencies = json_array();
    for (size_t i = 0; i < COUNT_OF(PAYLOAD_BYTES); i++) {
        json_t *row = json_add_row(efficiencies);
        json_put_integer(row, "payload_bytes", PAYLOAD_BYTES[i]);
        json_put_number(row, "efficiency_fraction", model_link_efficiency(link, PAYLOAD_BYTES[i]));
    }
    json_t *object = json_object();
    json_put_text(object, "name", link->name);
    put_rates(object, link->line_rate_bytes_per_s);
    json_put_number(object, "latency_us", link->latency_s * 1e6);
    json_object_set_new(object, "efficiencies", efficiencies);
    return object;
}

json_t *add_tier_row(json_t *rows, const model_tier *tier, const model_link *link)
{
    json_t *row = json_add_row(rows);
    json_put_text(row, "name", tier->name);
    json_put_text(row, "topology", tier->topology);
    json_object_set_new(row, "accelerators",
                        tier->accelerators ? json_integer(tier->accelerators) : json_null());
    json_put_number(row, "links_per_accelerator", tier->links_per_accelerator);
    put_rates(row, tier->links_per_accelerator * link->line_rate_bytes_per_s);
    json_object_set_new(row, "link", link_json(link));
    return row;
}

json_t *entry_json(const entry *self)
{
    json_t *object = json_object();
    json_put_text(object, "kind", model_word(MODEL_WORDS_PART, (int)self->part));
    json_put_text(object, "name", entry_parameter(self, "name").text);
    json_put_text(object, "title", entry_parameter(self, "title").text);
    json_put_text(object, "note", entry_parameter(self, "note").text);
    if (self->part == MODEL_PART_SYSTEM) {
        json_t *tiers = json_array();
        for (int i = 0; i < self->tier_count; i++)
            add_tier_row(tiers, &self->tiers[i], &self->links[i]);
        json_object_set_new(object, "tiers", tiers);
    } else if (self->part == MODEL_PART_LINK) {
        json_object_set_new(object, "link", link_json(self->links));
    }
    json_t *parameters = json_array();
    for (size_t i = 0; i < self->parameter_count; i++)
        add_parameter_row(parameters, &self->parameters[i]);
    json_object_set_new(object, "parameters", parameters);
    return object;
}
