#include "common/systems.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/inputs.h"
#include "measure/systems/lineage.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CACHED_SYSTEMS = 1024,
    MAX_CACHED_MODELS = 4096
};

typedef struct cache_entry {
    model_system *system;
    model_transformer *model;
    model_error error; /* why both are NULL */
} cache_entry;

static const char *trimmed(const char *start, const char *end)
{
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return lasting_text("%.*s", (int)(end - start), start);
}

void settings_check(const option_values *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        if (!strchr(settings->items[i], '='))
            die("'%.80s' is not NAME=VALUE, such as network.link=ib-xdr", settings->items[i]);
}

model_override *overrides_of_settings(const option_values *settings)
{
    settings_check(settings);
    model_override *overrides = allocate(settings->count + 1, sizeof *overrides);
    for (size_t i = 0; i < settings->count; i++) {
        const char *equals = strchr(settings->items[i], '=');
        overrides[i].name = trimmed(settings->items[i], equals);
        overrides[i].text = trimmed(equals + 1, equals + strlen(equals));
    }
    return overrides;
}

void warn_of_unused_keys(const model_system *system)
{
    static name_list given;
    model_error warning;
    for (size_t i = 0; i < model_system_parameter_count(system); i++) {
        if (!model_system_parameter_warning(system, i, &warning) ||
            name_list_has(&given, warning.message))
            continue;
        warn_user("%s", name_list_keep(&given, warning.message));
    }
}

model_system *system_open_with(const char *name_or_path, const option_values *settings,
                               model_error *error)
{
    model_system *base = NULL;
    if (model_system_open(name_or_path, &base, error) != MODEL_OK)
        return NULL;
    model_system *system = base;
    if (settings && settings->count > 0) {
        system = NULL;
        model_override *overrides = overrides_of_settings(settings);
        if (model_system_derive(base, overrides, settings->count, &system, error) != MODEL_OK)
            error_prefix(error, "--set on %s: ", name_or_path);
        free(overrides);
        model_system_close(base);
    }
    if (system)
        lineage_note_inputs(system);
    warn_of_unused_keys(system);
    return system;
}

const void *open_cache_get(open_cache *cache, const char *name, model_error *error)
{
    size_t known = cache->names.count;
    if (known == (cache->settings ? MAX_CACHED_SYSTEMS : MAX_CACHED_MODELS) &&
        !name_list_has(&cache->names, name)) {
        error_set(error, "more than %zu different %s are named; split the file", known,
                  cache->settings ? "systems" : "models");
        return NULL;
    }
    size_t position = name_list_position(&cache->names, name);
    if (position == known) {
        cache_entry added = {.system = NULL};
        if (cache->settings)
            added.system = system_open_with(name, cache->settings, &added.error);
        else if (model_transformer_open(name, &added.model, &added.error) == MODEL_OK)
            input_note_model(name);
        cache->entries = grow(cache->entries, known, sizeof added);
        cache->entries[known] = added;
    }
    const cache_entry *entry = &cache->entries[position];
    if (!entry->system && !entry->model)
        *error = entry->error;
    return entry->system ? (const void *)entry->system : entry->model;
}

void open_cache_clear(open_cache *cache)
{
    for (size_t i = 0; i < cache->names.count; i++) {
        model_system_close(cache->entries[i].system);
        model_transformer_close(cache->entries[i].model);
    }
    name_list_clear(&cache->names);
    free(cache->entries);
}
