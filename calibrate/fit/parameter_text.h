/* Parameters' values as a system file writes them. */
#ifndef CALIBRATE_PARAMETER_TEXT_H
#define CALIBRATE_PARAMETER_TEXT_H

#include "measure/support/units.h"

#include <flitwise/model.h>

/* A value in a model_parameter's unit, to that many significant digits: "4.12 us", "350 GB/s". */
short_text parameter_text(double value, const char *unit, int digits);

/* Whether it is a software or hardware cost that was fitted, as against the interval's widths. */
bool is_fitted_cost(const model_parameter *parameter);

#endif
