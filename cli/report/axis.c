#include "report/axis.h"

#include "measure/support/units.h"

#include <math.h>

enum {
    TICK_SPACING_ACROSS = 60,
    TICK_SPACING_UP = 34
};

/* Rounding must not add a tick or lose one. */
static const double SLACK = 1e-9;

static bool is_logarithmic(const axis *self)
{
    return self->kind == AXIS_BYTES || self->kind == AXIS_LOG_TIME || self->kind == AXIS_RATIO;
}

void axis_include(axis *self, double value)
{
    if (!isfinite(value) || value <= 0)
        return;
    self->least = self->most > 0 ? fmin(self->least, value) : value;
    self->most = fmax(self->most, value);
}

/* Tick n stands at n steps from 0, or from 1 if the axis is logarithmic. */
static double in_steps(const axis *self, double value)
{
    return is_logarithmic(self) ? log(value) / log(self->step) : value / self->step;
}

static double tick_value(const axis *self, double tick)
{
    return is_logarithmic(self) ? pow(self->step, tick) : tick * self->step;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double at_least)
{
    double power = pow(10, floor(log10(at_least)));
    return power * (at_least <= power       ? 1
                    : at_least <= 2 * power ? 2
                    : at_least <= 5 * power ? 5
                                            : 10);
}

static double choose_step(const axis *self, double most_ticks)
{
    if (!is_logarithmic(self))
        return round_step(self->most / most_ticks);
    double span = self->most / self->least;
    if (self->kind == AXIS_LOG_TIME)
        return pow(10, fmax(1, ceil(log10(span) / most_ticks)));
    if (self->kind == AXIS_RATIO)
        return span < 2 ? 1.1 : span < 5 ? 1.25 : exp2(ceil(log2(span) / most_ticks));
    /* Steps of 2, 4, 32 and 1024 put ticks on KiB, MiB and GiB. */
    double octaves = log2(span) / most_ticks;
    return octaves <= 1 ? 2 : octaves <= 2 ? 4 : octaves <= 5 ? 32 : 1024;
}

void axis_lay_out(axis *self, double start_px, double end_px)
{
    if (self->most == 0)
        axis_include(self, 1);
    double spacing = end_px > start_px ? TICK_SPACING_ACROSS : TICK_SPACING_UP;
    self->start_px = start_px;
    self->end_px = end_px;
    self->step = choose_step(self, fabs(end_px - start_px) / spacing);
    if (self->kind == AXIS_BYTES && self->most >= 4 * self->least)
        return;
    double first = is_logarithmic(self) ? floor(in_steps(self, self->least) + SLACK) : 0;
    double last = ceil(in_steps(self, self->most) - SLACK);
    self->least = tick_value(self, first - (first == last));
    self->most = tick_value(self, last + (first == last));
}

double axis_px(const axis *self, double value)
{
    double first = in_steps(self, self->least);
    double share = (in_steps(self, value) - first) / (in_steps(self, self->most) - first);
    return self->start_px + fmin(fmax(share, 0), 1) * (self->end_px - self->start_px);
}

static short_text tick_text(const axis *self, double value)
{
    short_text text = {"0"};
    if (self->kind == AXIS_RATIO)
        snprintf(text.text, sizeof text.text, "%.24s x", number_text(value).text);
    else if (value > 0)
        text = self->kind == AXIS_BYTES  ? bytes_text(value)
               : self->kind == AXIS_RATE ? rate_text(value)
                                         : time_text(value);
    return text;
}

static void draw_ticks(FILE *out, const axis *self, box area, bool is_below)
{
    int last = (int)floor(in_steps(self, self->most) + SLACK);
    for (int tick = (int)ceil(in_steps(self, self->least) - SLACK); tick <= last; tick++) {
        double value = tick_value(self, tick);
        double px = axis_px(self, value);
        double bottom = area.top + area.height;
        if (is_below)
            svg_rule(out, px, area.top, px, bottom, GRID_INK);
        else
            svg_rule(out, area.left, px, area.left + area.width, px, GRID_INK);
        svg_text(out,
                 is_below ? (text_place){px, bottom + 12, ANCHOR_MIDDLE, FAINT_INK, 0}
                          : (text_place){area.left - 6, px, ANCHOR_END, FAINT_INK, 0},
                 tick_text(self, value).text);
    }
}

void axis_draw_below(FILE *out, const axis *self, box area)
{
    draw_ticks(out, self, area, true);
}

void axis_draw_left(FILE *out, const axis *self, box area)
{
    draw_ticks(out, self, area, false);
}
