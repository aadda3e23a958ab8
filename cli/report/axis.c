#include "report/axis.h"

#include "measure/support/units.h"

#include <math.h>

enum {
    TICK_SPACING_X_PX = 60,
    TICK_SPACING_Y_PX = 34
};

/* Keeps floating-point error from adding or losing a tick at either end. */
static const double EPSILON = 1e-9;

static bool is_logarithmic(const axis *self)
{
    return self->kind == AXIS_BYTES || self->kind == AXIS_LOG_TIME || self->kind == AXIS_RATIO;
}

void axis_include(axis *self, double value)
{
    if (!isfinite(value) || value <= 0)
        return;
    self->min = self->max > 0 ? fmin(self->min, value) : value;
    self->max = fmax(self->max, value);
}

/* The value as a tick number. Tick n is at n * step, or at step^n on a logarithmic axis. */
static double in_steps(const axis *self, double value)
{
    return is_logarithmic(self) ? log(value) / log(self->step) : value / self->step;
}

static double tick_value(const axis *self, double tick)
{
    return is_logarithmic(self) ? pow(self->step, tick) : tick * self->step;
}

/* Rounds up to 1, 2 or 5 times a power of ten. */
static double round_step(double at_least)
{
    double power = pow(10, floor(log10(at_least)));
    return power * (at_least <= power       ? 1
                    : at_least <= 2 * power ? 2
                    : at_least <= 5 * power ? 5
                                            : 10);
}

static double choose_step(const axis *self, double max_ticks)
{
    if (!is_logarithmic(self))
        return round_step(self->max / max_ticks);
    double span = self->max / self->min;
    if (self->kind == AXIS_LOG_TIME)
        return pow(10, fmax(1, ceil(log10(span) / max_ticks)));
    if (self->kind == AXIS_RATIO)
        return span < 2 ? 1.1 : span < 5 ? 1.25 : exp2(ceil(log2(span) / max_ticks));
    /* Steps of 2, 4, 32 and 1024 put ticks on KiB, MiB and GiB. */
    double doublings = log2(span) / max_ticks;
    return doublings <= 1 ? 2 : doublings <= 2 ? 4 : doublings <= 5 ? 32 : 1024;
}

/* Sets the ticks and rounds the range out to them, unless it is a wide range of sizes. */
static void lay_out(axis *self, double start_px, double end_px)
{
    if (self->max == 0)
        axis_include(self, 1);
    double spacing = end_px > start_px ? TICK_SPACING_X_PX : TICK_SPACING_Y_PX;
    self->start_px = start_px;
    self->end_px = end_px;
    self->step = choose_step(self, fabs(end_px - start_px) / spacing);
    if (self->kind == AXIS_BYTES && self->max >= 4 * self->min)
        return;
    double first = is_logarithmic(self) ? floor(in_steps(self, self->min) + EPSILON) : 0;
    double last = ceil(in_steps(self, self->max) - EPSILON);
    self->min = tick_value(self, first - (first == last));
    self->max = tick_value(self, last + (first == last));
}

double axis_px(const axis *self, double value)
{
    double first = in_steps(self, self->min);
    double share = (in_steps(self, value) - first) / (in_steps(self, self->max) - first);
    return self->start_px + fmin(fmax(share, 0), 1) * (self->end_px - self->start_px);
}

static short_text tick_text(const axis *self, double value)
{
    short_text text = {"0"};
    if (self->kind == AXIS_RATIO)
        snprintf(text.text, sizeof text.text, "%.24s x", number_text(value).text);
    else if (self->kind == AXIS_NUMBER)
        text = number_text(value);
    else if (value > 0)
        text = self->kind == AXIS_BYTES  ? bytes_text(value)
               : self->kind == AXIS_RATE ? rate_text(value)
                                         : time_text(value);
    return text;
}

void axis_draw(FILE *out, axis *self, box plot, axis_side side)
{
    bool is_below = side == AXIS_BELOW;
    double bottom = plot.top + plot.height;
    lay_out(self, is_below ? plot.left : bottom, is_below ? plot.left + plot.width : plot.top);
    int last = (int)floor(in_steps(self, self->max) + EPSILON);
    for (int tick = (int)ceil(in_steps(self, self->min) - EPSILON); tick <= last; tick++) {
        double value = tick_value(self, tick);
        double px = axis_px(self, value);
        if (is_below)
            svg_line(out, px, plot.top, px, bottom, GRID_COLOUR);
        else
            svg_line(out, plot.left, px, plot.left + plot.width, px, GRID_COLOUR);
        svg_text(out,
                 is_below ? (text_place){px, bottom + 12, ANCHOR_MIDDLE, FAINT_COLOUR, 0}
                          : (text_place){plot.left - 6, px, ANCHOR_END, FAINT_COLOUR, 0},
                 tick_text(self, value).text);
    }
}
