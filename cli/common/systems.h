/* Opening systems as --system and --set ask. */
#ifndef FLITWISE_CLI_SYSTEMS_H
#define FLITWISE_CLI_SYSTEMS_H

#include "common/open_cache.h"
#include "common/options.h"
#include "measure/systems/parameters.h"

#include <flitwise/model.h>

/* The option_spec of --set, given an `option_values *`. */
#define SET_OPTION(target)                                                                         \
    {                                                                                              \
        "set", "NAME=VALUE", "change a parameter that `flitwise show` lists; repeatable",          \
            .values = (target)                                                                     \
    }

/* A command may open one file many times, as for each --what-if, but warns of a key only once. */
void warn_of_unused_keys(const model_system *system);

/* Opens a system and applies `settings`, each "name=value". Warns of the user's keys that change
 * nothing. NULL on failure. */
model_system *system_open_with(const char *name_or_path, const option_values *settings,
                               model_error *error);

bool settings_are_valid(const option_values *settings, model_error *error);

/* An override for each setting, which must have an equals sign. */
model_override *overrides_of_settings(const option_values *settings);
void overrides_free(model_override *overrides, size_t count);

/* An empty cache of systems, each with `settings`, which must outlive it. */
open_cache system_cache(const option_values *settings);

#endif
