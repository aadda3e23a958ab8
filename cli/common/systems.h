/* Opening systems as --system and --set ask. */
#ifndef FLITWISE_CLI_SYSTEMS_H
#define FLITWISE_CLI_SYSTEMS_H

#include "common/options.h"
#include "measure/support/names.h"
#include "measure/systems/parameters.h"

/* The option_spec of --set, given an `option_values *`. */
#define SET_OPTION(target)                                                                         \
    {                                                                                              \
        "set", "NAME=VALUE", "change a parameter that `flitwise show` lists; may be repeated",     \
            .values = (target)                                                                     \
    }

/* A command may open one file many times, as for each --what-if, but warns of a key only once. */
void warn_of_unused_keys(const model_system *system);

/* Opens a system and applies `settings`, each "name=value". Warns of the user's keys that change
 * nothing. NULL on failure. */
model_system *system_open_with(const char *name_or_path, const option_values *settings,
                               model_error *error);

/* Ends the program if a setting is not NAME=VALUE. */
void settings_check(const option_values *settings);

/* Checks the settings, and gives an override for each. The caller frees the array. */
model_override *overrides_of_settings(const option_values *settings);

/* Opens each system, or each model, once, however many rows name it. */
typedef struct open_cache {
    const option_values *settings; /* for its systems; NULL if it holds models */
    name_list names;
    struct cache_entry *entries; /* one for each name */
} open_cache;

/* A model_system or a model_transformer, which the cache owns. NULL on failure, which is remembered
 * too. */
const void *open_cache_get(open_cache *cache, const char *name, model_error *error);
void open_cache_clear(open_cache *cache);

#endif
