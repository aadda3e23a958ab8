#include "measure/systems/parameters.h"

#include "measure/support/allocate.h"

#include <math.h>

model_system *system_must_derive(const model_system *base, const model_override *overrides,
                                 size_t count)
{
    model_system *derived = NULL;
    model_system_derive(base, overrides, count, &derived, NULL);
    return must_have(derived);
}

double parameter_value(const model_system *system, const char *name)
{
    model_parameter found = MODEL_PARAMETER_INIT;
    return model_system_find_parameter(system, name, &found, NULL) == MODEL_OK ? found.value : NAN;
}

const char *parameter_given_text(const model_system *system, const char *name)
{
    model_parameter found = MODEL_PARAMETER_INIT;
    return model_system_find_parameter(system, name, &found, NULL) == MODEL_OK ? found.text : "";
}

const char *const width_names[WIDTH_COUNT] = {
    "library.interval.latency", "library.interval.transfer", "library.interval.network"};

model_system *system_with_widest_interval(const model_system *system, int width)
{
    model_override overrides[WIDTH_COUNT];
    for (int each = 0; each < WIDTH_COUNT; each++)
        overrides[each] = (model_override){width_names[each], NULL, each == width ? WIDEST : 0};
    return system_must_derive(system, overrides, COUNT_OF(overrides));
}
