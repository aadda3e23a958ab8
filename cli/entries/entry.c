#include "entry.h"

#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "measure/support/words.h"

#include <string.h>

static const char *const plurals[] = {"systems", "links", "accelerators", "libraries"};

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

static void add_parameter(const model_parameter *parameter, void *parameters)
{
    json_t *row = json_add_row(parameters);
    json_put_text(row, "name", parameter->name);
    json_put_text(row, "text", parameter->text);
    json_put_number(row, "value", parameter->value);
    json_put_text(row, "unit", parameter->unit);
    json_put_text(row, "standing", model_word(MODEL_WORDS_STANDING, (int)parameter->standing));
    json_put_text(row, "source", parameter->source);
    json_put_text(row, "origin", parameter->origin);
    json_put_text(row, "help", parameter->help);
}

static void put_rates(json_t *object, double one_way_bytes_per_s)
{
    json_put_number(object, "one_way_bytes_per_s", one_way_bytes_per_s);
    json_put_number(object, "both_ways_bytes_per_s", 2 * one_way_bytes_per_s);
}

static json_t *link_json(const model_link *link)
{
    static const int message_bytes[] = {16, 32, 64, 128, 256, 1 << 10, 4 << 10, 1 << 20};
    json_t *efficiencies = json_array();
    for (size_t i = 0; i < COUNT_OF(message_bytes); i++) {
        json_t *row = json_add_row(efficiencies);
        json_put_integer(row, "payload_bytes", message_bytes[i]);
        json_put_number(row, "efficiency_fraction", model_link_efficiency(link, message_bytes[i]));
    }
    json_t *object = json_object();
    json_put_text(object, "name", link->name);
    put_rates(object, link->line_rate_bytes_per_s);
    json_put_number(object, "latency_us", link->latency_s * 1e6);
    json_object_set_new(object, "efficiencies", efficiencies);
    return object;
}

static json_t *tiers_json(const model_system *system)
{
    json_t *tiers = json_array();
    for (int i = 0; i < model_system_tier_count(system); i++) {
        model_tier tier = MODEL_TIER_INIT;
        model_link link = MODEL_LINK_INIT;
        model_system_tier(system, i, &tier, &link);
        json_t *row = json_add_row(tiers);
        json_put_text(row, "name", tier.name);
        json_put_text(row, "topology", tier.topology);
        json_object_set_new(row, "accelerators",
                            tier.accelerators ? json_integer(tier.accelerators) : json_null());
        json_put_number(row, "links_per_accelerator", tier.links_per_accelerator);
        put_rates(row, tier.links_per_accelerator * link.line_rate_bytes_per_s);
        json_object_set_new(row, "link", link_json(&link));
    }
    return tiers;
}

static bool describe_system(json_t *entry, json_t *parameters, const char *name_or_path,
                            const option_values *settings, model_error *error)
{
    model_system *system = system_open_with(name_or_path, settings, error);
    if (!system)
        return false;
    json_object_set_new(entry, "tiers", tiers_json(system));
    for (size_t i = 0; i < model_system_parameter_count(system); i++) {
        model_parameter parameter = MODEL_PARAMETER_INIT;
        model_system_parameter(system, i, &parameter);
        add_parameter(&parameter, parameters);
    }
    model_system_close(system);
    return true;
}

static bool describe_part(json_t *entry, json_t *parameters, model_part part,
                          const char *name_or_path, model_error *error)
{
    if (part == MODEL_PART_LINK) {
        model_link link = MODEL_LINK_INIT;
        if (model_link_find(name_or_path, &link, error) != MODEL_OK)
            return false;
        json_object_set_new(entry, "link", link_json(&link));
    }
    return model_part_visit(part, name_or_path, add_parameter, parameters, error) == MODEL_OK;
}

json_t *entry_parameter(const json_t *entry, const char *name)
{
    const json_t *parameters = json_object_get(entry, "parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++)
        if (strcmp(json_text_at(json_array_get(parameters, i), "name"), name) == 0)
            return json_array_get(parameters, i);
    return NULL;
}

json_t *entry_json(model_part part, const char *name_or_path, const option_values *settings,
                   model_error *error)
{
    static const char *const headline_keys[] = {"name", "title", "note"};
    json_t *entry = json_pack("{ss ss ss ss}", "kind", model_word(MODEL_WORDS_PART, (int)part),
                              "name", "", "title", "", "note", "");
    json_t *parameters = json_array();
    bool ok = part == MODEL_PART_SYSTEM
                  ? describe_system(entry, parameters, name_or_path, settings, error)
                  : describe_part(entry, parameters, part, name_or_path, error);
    json_object_set_new(entry, "parameters", parameters);
    if (!ok) {
        json_decref(entry);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(headline_keys); i++)
        json_put_text(entry, headline_keys[i],
                      json_text_at(entry_parameter(entry, headline_keys[i]), "text"));
    return entry;
}
