#include "fit/parameter_text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* %g would write 1230 as 1.23e+03. */
static short_text rounded_text(double value, int digits, const char *suffix)
{
    short_text result;
    double place = value > 0 ? pow(10, floor(log10(value)) + 1 - digits) : 1;
    snprintf(result.text, sizeof result.text, "%.12g%s", round(value / place) * place, suffix);
    return result;
}

short_text parameter_text(double value, const char *unit, int digits)
{
    if (strcmp(unit, "s") == 0)
        return rounded_text(value * 1e6, digits, " us");
    if (strcmp(unit, "B/s") == 0)
        return rounded_text(value / 1e9, digits, " GB/s");
    if (strcmp(unit, "FLOP/s") == 0)
        return rounded_text(value / 1e12, digits, " TFLOP/s");
    return rounded_text(value, digits, strcmp(unit, "B") == 0 ? " B" : "");
}

bool is_fitted_cost(const model_parameter *parameter)
{
    return parameter->standing == MODEL_STANDING_FITTED && parameter->value > 0 &&
           !strstr(parameter->name, "interval.");
}
