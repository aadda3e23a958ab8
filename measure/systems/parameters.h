/* Reading a system's parameters, and deriving systems in which some differ. */
#ifndef MEASURE_PARAMETERS_H
#define MEASURE_PARAMETERS_H

#include <flitwise/model.h>

/* For overrides that every system accepts, so that only memory can run out. */
model_system *system_must_derive(const model_system *base, const model_override *overrides,
                                 size_t count);

/* If the system has no such parameter, its value is NaN and its texts are "". */
model_parameter parameter_named(const model_system *system, const char *name);
model_parameter parameter_at(const model_system *system, size_t index);
model_tier tier_at(const model_system *system, int index);

/* Whether a parameter's value comes from a library of the built-in database. */
bool parameter_is_stock(const model_system *system, const char *name);

/* A parameter of a tier's link, by a key such as "latency". */
model_parameter link_parameter(const model_system *system, int tier, const char *key);

/* The system with the library `ideal`, on which bare links are predicted. The caller closes it. */
model_system *system_without_software(const model_system *system);

/* The three parameters that set the width of a prediction's 80% interval. */
enum {
    WIDTH_LATENCY,
    WIDTH_TRANSFER,
    WIDTH_NETWORK,
    WIDTH_COUNT
};
extern const char *const width_names[WIDTH_COUNT];

#define MAX_WIDTH 1000.0

/* The system with one width at MAX_WIDTH and the others at zero. The library never lets low_s fall
 * below the time at line rate, so this system's low_s is that time. */
model_system *system_with_widest_interval(const model_system *system, int width);

#endif
