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

/* Whether its value comes from `--set`, or from model_system_derive(). */
bool parameter_is_override(const model_parameter *parameter);

typedef struct parameter_name {
    char text[128];
} parameter_name;

/* The name of a key of the library or of another kernel: "library.KEY" or "kernels.pull.KEY". */
parameter_name kernel_parameter_name(model_kernel kernel, const char *key);

/* A parameter of a tier's link, by a key such as "latency". */
model_parameter link_parameter(const model_system *system, int tier, const char *key);

/* The ports that are bonded into each NIC of the network; 1 if there is no network. */
int bonded_ports_of(const model_system *system);

/* The system with the library `ideal`, on which bare links are predicted. The caller closes it. */
model_system *system_without_software(const model_system *system);

/* The system with so wide an interval that low_s is the time at line rate, below which the library
 * never lets it fall. The caller closes it. */
model_system *system_with_widest_interval(const model_system *system);

#endif
