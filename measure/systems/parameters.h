/* Reading a system's parameters, and deriving systems in which some differ. */
#ifndef MEASURE_PARAMETERS_H
#define MEASURE_PARAMETERS_H

#include <flitwise/model.h>

/* For overrides that every system accepts, so that only memory can run out. */
model_system *system_must_derive(const model_system *base, const model_override *overrides,
                                 size_t count);

/* NaN if the system has no such number. */
double parameter_value(const model_system *system, const char *name);

/* The text that was given for it; "" if none was. */
const char *parameter_given_text(const model_system *system, const char *name);

/* library.interval.latency, .transfer and .network */
enum {
    WIDTH_LATENCY,
    WIDTH_TRANSFER,
    WIDTH_NETWORK,
    WIDTH_COUNT
};
extern const char *const width_names[WIDTH_COUNT];

#define WIDEST 1000.0

/* The system with one width so great that low_s is the time at line rate, and the others zero. */
model_system *system_with_widest_interval(const model_system *system, int width);

#endif
