#include "measure/systems/parameters.h"

#include "measure/support/allocate.h"
#include "models/collective/kernel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

model_system *system_must_derive(const model_system *base, const model_override *overrides,
                                 size_t count)
{
    model_system *derived = NULL;
    model_system_derive(base, overrides, count, &derived, NULL);
    return must_have(derived);
}

model_parameter parameter_named(const model_system *system, const char *name)
{
    model_parameter found = {sizeof found, .text = "", .value = NAN, .origin = "",
                             .prior_origin = ""};
    model_system_find_parameter(system, name, &found, NULL);
    return found;
}

model_parameter parameter_at(const model_system *system, size_t index)
{
    model_parameter found = MODEL_PARAMETER_INIT;
    model_system_parameter(system, index, &found);
    return found;
}

model_tier tier_at(const model_system *system, int index)
{
    model_tier tier = MODEL_TIER_INIT;
    model_system_tier(system, index, &tier, NULL);
    return tier;
}

bool parameter_is_stock(const model_system *system, const char *name)
{
    const char *origin = parameter_named(system, name).origin;
    return strstr(origin, "libraries/") == origin && !strchr(origin, '.');
}

bool parameter_is_override(const model_parameter *parameter)
{
    return strcmp(parameter->origin, "override") == 0;
}

parameter_name kernel_parameter_name(model_kernel kernel, const char *key)
{
    parameter_name name;
    snprintf(name.text, sizeof name.text, "%s%s.%s", kernel ? "kernels." : "",
             model_word(MODEL_WORDS_KERNEL, (int)kernel), key);
    return name;
}

model_parameter link_parameter(const model_system *system, int tier, const char *key)
{
    char name[128];
    snprintf(name, sizeof name, "tiers.%s.link.%s", tier_at(system, tier).name, key);
    return parameter_named(system, name);
}

int bonded_ports_of(const model_system *system)
{
    char name[128];
    model_tier outermost = tier_at(system, model_system_tier_count(system) - 1);
    snprintf(name, sizeof name, "tiers.%s.bond", outermost.name ? outermost.name : "");
    return (int)fmax(parameter_named(system, name).value, 1);
}

model_system *system_without_software(const model_system *system)
{
    return system_must_derive(system, &(model_override){"library", "ideal", 0}, 1);
}

model_system *system_with_widest_interval(const model_system *system)
{
    parameter_name names[2 * KERNEL_COUNT + 2];
    model_override overrides[COUNT_OF(names)];
    size_t count = 0;
    for (; count < (size_t)2 * KERNEL_COUNT; count++) {
        bool is_low = count % 2;
        names[count] =
            kernel_parameter_name(count / 2, is_low ? "interval.low" : "interval.transfer");
        overrides[count] = (model_override){names[count].text, NULL, is_low ? 1 : 1000};
    }
    /* The library's lower end counts what a path through the CPU usually loses, which is no law. */
    model_tier outermost = tier_at(system, model_system_tier_count(system) - 1);
    for (int i = 0; i < 2 && strcmp(outermost.topology, "fat-tree") == 0; i++, count++) {
        snprintf(names[count].text, sizeof names[count].text, "%s.%s", outermost.name,
                 i == 0 ? "gpudirect" : "through_root");
        overrides[count] = (model_override){names[count].text, i == 0 ? "on" : "off", 0};
    }
    return system_must_derive(system, overrides, count);
}
