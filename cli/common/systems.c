#include "common/systems.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/names.h"
#include "measure/systems/lineage.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CACHED_SYSTEMS = 1024
};

typedef struct cached_system {
    model_system *system;
    model_error error; /* why `system` is NULL */
} cached_system;

struct system_cache {
    const option_values *settings;
    name_list names;
    cached_system *entries;
};

static char *copy_trimmed(const char *start, const char *end)
{
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return must_have(strndup(start, (size_t)(end - start)));
}

model_override *overrides_of_settings(const option_values *settings)
{
    model_override *overrides = allocate(settings->count + 1, sizeof *overrides);
    for (size_t i = 0; i < settings->count; i++) {
        const char *equals = strchr(settings->items[i], '=');
        overrides[i].name = copy_trimmed(settings->items[i], equals);
        overrides[i].text = copy_trimmed(equals + 1, equals + strlen(equals));
    }
    return overrides;
}

void overrides_free(model_override *overrides, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free((char *)overrides[i].name);
        free((char *)overrides[i].text);
    }
    free(overrides);
}

bool settings_are_valid(const option_values *settings, model_error *error)
{
    for (size_t i = 0; i < settings->count; i++)
        if (!strchr(settings->items[i], '='))
            return error_set(error, "'%.80s' is not NAME=VALUE", settings->items[i]);
    return true;
}

static bool derive(const model_system *base, const option_values *settings, model_system **derived,
                   model_error *error)
{
    if (!settings_are_valid(settings, error))
        return false;
    model_override *overrides = overrides_of_settings(settings);
    model_status status = model_system_derive(base, overrides, settings->count, derived, error);
    overrides_free(overrides, settings->count);
    return status == MODEL_OK;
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
        if (!derive(base, settings, &system, error))
            error_prefix(error, "--set on %s: ", name_or_path);
        model_system_close(base);
    }
    if (system)
        lineage_note_inputs(system);
    warn_of_unused_keys(system);
    return system;
}

system_cache *system_cache_create(const option_values *settings)
{
    system_cache *cache = allocate(1, sizeof *cache);
    cache->settings = settings;
    return cache;
}

void system_cache_free(system_cache *cache)
{
    for (size_t i = 0; i < cache->names.count; i++)
        model_system_close(cache->entries[i].system);
    name_list_clear(&cache->names);
    free(cache->entries);
    free(cache);
}

const model_system *system_cache_get(system_cache *cache, const char *name_or_path,
                                     model_error *error)
{
    size_t known = cache->names.count;
    if (known == MAX_CACHED_SYSTEMS && !name_list_has(&cache->names, name_or_path)) {
        error_set(error, "more than %d different systems are named", MAX_CACHED_SYSTEMS);
        return NULL;
    }
    size_t position = name_list_position(&cache->names, name_or_path);
    if (position == known) {
        cache->entries = grow(cache->entries, known, sizeof *cache->entries);
        cached_system *added = &cache->entries[position];
        added->system = system_open_with(name_or_path, cache->settings, &added->error);
    }
    const cached_system *entry = &cache->entries[position];
    if (!entry->system)
        *error = entry->error;
    return entry->system;
}
