#include "common/systems.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/systems/lineage.h"

#include <stdlib.h>
#include <string.h>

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

static void *open_system(const char *name_or_path, const void *settings, model_error *error)
{
    return system_open_with(name_or_path, settings, error);
}

static void close_system(void *system)
{
    model_system_close(system);
}

open_cache system_cache(const option_values *settings)
{
    static const cached_kind systems = {"systems", 1024, open_system, close_system};
    return (open_cache){.kind = &systems, .context = settings};
}
