#include "measure/support/units.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <string.h>

short_text short_format(const char *format, ...)
{
    short_text result;
    FORMAT_INTO(result.text, sizeof result.text, format);
    return result;
}

short_text number_text(double value)
{
    return short_format(fabs(value) >= 999.5 && fabs(value) < 1e16 ? "%.0f" : "%.3g", value);
}

short_text percent_text(double fraction)
{
    return short_format(fabs(fraction) < 1e6 ? "%.1f%%" : "%.2g%%", 100 * fraction);
}

/* `value` is in units[0], and each later unit is `step` times the one before. */
static short_text scaled_text(double value, double step, const char *const *units, size_t count)
{
    size_t unit = 0;
    for (; unit + 1 < count && fabs(value) >= step - 0.5; unit++)
        value /= step;
    return short_format("%s %s", number_text(value).text, units[unit]);
}

short_text bytes_text(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    return scaled_text(bytes, 1024, units, COUNT_OF(units));
}

short_text time_text(double time_s)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return time_s == 0 ? (short_text){"0"} : scaled_text(time_s * 1e9, 1e3, units, COUNT_OF(units));
}

/* No TB/s: rates are easier to compare in one unit. */
short_text rate_text(double bytes_per_s)
{
    static const char *const units[] = {"B/s", "kB/s", "MB/s", "GB/s"};
    return scaled_text(bytes_per_s, 1e3, units, COUNT_OF(units));
}

short_text count_text(double count, const char *noun)
{
    return short_format("%s %s%s", number_text(count).text, noun, count == 1 ? "" : "s");
}

short_text quantity_text(double value, const char *unit)
{
    static const char *const flops_units[] = {"GFLOP/s", "TFLOP/s"};
    if (strcmp(unit, "s") == 0)
        return time_text(value);
    if (strcmp(unit, "B") == 0)
        return bytes_text(value);
    if (strcmp(unit, "B/s") == 0)
        return rate_text(value);
    if (strcmp(unit, "FLOP/s") == 0)
        return scaled_text(value / 1e9, 1e3, flops_units, COUNT_OF(flops_units));
    return number_text(value);
}
