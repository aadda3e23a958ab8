#include "report/plot.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GRID_COLOUR  "#e4e7eb"
#define BAND_OPACITY 0.16

enum {
    CHARACTER_WIDTH = 7, /* a generous average */
    LEFT_MARGIN = 76,
    RIGHT_MARGIN = 24,
    TICK_SPACING_X = 60,
    TICK_SPACING_Y = 34,
    MARK_WIDTH = 18,
    MARK_GAP = 6,
    LEGEND_GAP = 14,
    MAX_LEGEND_LABEL_WIDTH = 300
};

typedef struct plot_series {
    const char *label;
    const char *colour;
    series_style style;
    plot_point *points;
    size_t count;
    box legend_place; /* without a width if it is not in the legend */
} plot_series;

/* Keeps floating-point error from adding or losing a tick at either end. */
static const double EPSILON = 1e-9;

/* Okabe and Ito's palette, "Color Universal Design" (2008), and then darker tones. */
const char *series_colour(size_t index)
{
    static const char *const colours[SERIES_COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                        "#56b4e9", "#d55e00", "#f0e442", "#5d4a9c",
                                                        "#8c6d31", "#52606d"};
    return colours[index % SERIES_COLOURS];
}

void svg_start_tooltip(FILE *out, const char *text)
{
    fputs("<g><title>", out);
    html_text(out, text);
    fputs("</title>", out);
}

void svg_end_tooltip(FILE *out)
{
    fputs("</g>\n", out);
}

void svg_box(FILE *out, box place, const char *colour, double opacity)
{
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' opacity='%g'/>\n",
            place.left, place.top, place.width > 0 ? place.width : 0, place.height, colour,
            opacity);
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour)
{
    fprintf(out, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
}

static void svg_dot(FILE *out, double x, double y, double radius, const char *colour)
{
    fprintf(out, "<circle cx='%.1f' cy='%.1f' r='%g' fill='%s' fill-opacity='0.8'/>\n", x, y,
            radius, colour);
}

/* An estimate. From U+3000 on (a UTF-8 lead byte of 0xe3), most characters are double-width. */
double svg_text_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
        if (starts_character(*text))
            width += (unsigned char)*text >= 0xe3 ? 2 * CHARACTER_WIDTH : CHARACTER_WIDTH;
    return width;
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text; text++)
        if (starts_character(*text) && count-- == 0)
            break;
    return text;
}

/* A text that is too wide loses its middle, since names differ at their ends, and has the whole as
 * its tooltip. */
void svg_text(FILE *out, text_place place, const char *text)
{
    fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>", place.x, place.y + 4,
            place.anchor, place.colour);
    size_t count = character_count(text, strlen(text));
    size_t room = count;
    if (place.max_width > 0 && svg_text_width(text) > place.max_width) {
        html_element(out, "title", "%s", text);
        room = (size_t)((double)count * place.max_width / svg_text_width(text)) + 1;
    }
    if (room < count) {
        html_text(out, lasting_text("%.*s", (int)(skip_characters(text, room / 3) - text), text));
        fputs("&#8230;", out);
        text = skip_characters(text, count - (room - room / 3 - 1));
    }
    html_text(out, text);
    fputs("</text>\n", out);
}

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
    if (at_least <= 2 * power)
        return at_least <= power ? power : 2 * power;
    return at_least <= 5 * power ? 5 * power : 10 * power;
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
    double spacing = end_px > start_px ? TICK_SPACING_X : TICK_SPACING_Y;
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

static const char *tick_text(axis_kind kind, double value)
{
    if (kind == AXIS_RATIO || kind == AXIS_NUMBER)
        return lasting_text("%s%s", number_text(value).text, kind == AXIS_RATIO ? " x" : "");
    if (value == 0)
        return "0";
    if (kind == AXIS_BYTES)
        return lasting_text("%s", bytes_text(value).text);
    return lasting_text("%s", kind == AXIS_RATE ? rate_text(value).text : time_text(value).text);
}

/* Draws the ticks and their grid lines, below the plot for x and to its left for y. */
static void draw_axis(FILE *out, axis *self, box area, bool is_x)
{
    double right = area.left + area.width;
    double bottom = area.top + area.height;
    lay_out(self, is_x ? area.left : bottom, is_x ? right : area.top);
    int last = (int)floor(in_steps(self, self->max) + EPSILON);
    for (int tick = (int)ceil(in_steps(self, self->min) - EPSILON); tick <= last; tick++) {
        double px = axis_px(self, tick_value(self, tick));
        const char *text = tick_text(self->kind, tick_value(self, tick));
        if (is_x) {
            svg_line(out, px, area.top, px, bottom, GRID_COLOUR);
            svg_text(out, (text_place){px, bottom + 12, "middle", FAINT_COLOUR, 0}, text);
        } else {
            svg_line(out, area.left, px, right, px, GRID_COLOUR);
            svg_text(out, (text_place){area.left - 6, px, "end", FAINT_COLOUR, 0}, text);
        }
    }
}

plot plot_of(FILE *out, const char *title, axis_kind x, axis_kind y)
{
    box area = {LEFT_MARGIN, 0, PAGE_WIDTH - LEFT_MARGIN - RIGHT_MARGIN, 280};
    return (plot){out, title, NULL, PAGE_WIDTH, area, TICKS_HEIGHT, .x.kind = x, .y.kind = y};
}

size_t plot_add_series(plot *self, const char *label, const char *colour, series_style style)
{
    self->series = grow(self->series, self->series_count, sizeof *self->series);
    self->series[self->series_count] = (plot_series){label, colour, .style = style};
    return self->series_count++;
}

void plot_add_point(plot *self, size_t series, plot_point point)
{
    plot_series *to = &self->series[series];
    to->points = grow(to->points, to->count, sizeof point);
    to->points[to->count++] = point;
    axis_include(&self->x, point.x);
    axis_include(&self->y, point.y);
}

/* The legend is under the title, and wraps over as many lines as it needs. Returns its bottom. */
static double lay_out_legend(plot *self)
{
    box place = {self->width, 0, 0, LINE_HEIGHT};
    for (plot_series *at = self->series; at < self->series + self->series_count; at++) {
        if (!at->label || at->count == 0)
            continue;
        place.left += place.width + LEGEND_GAP;
        place.width =
            MARK_WIDTH + MARK_GAP + fmin(svg_text_width(at->label), MAX_LEGEND_LABEL_WIDTH);
        if (place.left + place.width > self->width) {
            place.left = self->area.left;
            place.top += LINE_HEIGHT;
        }
        at->legend_place = place;
    }
    return place.top + LINE_HEIGHT;
}

static void draw_legend_entry(FILE *out, const plot_series *series)
{
    double x = series->legend_place.left;
    double y = series->legend_place.top + LINE_HEIGHT / 2.0;
    if (series->style == SERIES_DOTS) {
        svg_dot(out, x + MARK_WIDTH / 2.0, y, 3, series->colour);
    } else if (series->style == SERIES_DASHES) {
        for (int dash = 0; dash < 3; dash++)
            svg_box(out, (box){x + 7 * dash, y - 1, 4, 2}, series->colour, 1);
    } else {
        double height = series->style == SERIES_LINE ? 2 : 12;
        svg_box(out, (box){x, y - height / 2, MARK_WIDTH, height}, series->colour,
                series->style == SERIES_BAND ? BAND_OPACITY : 1);
    }
    x += MARK_WIDTH + MARK_GAP;
    svg_text(out, (text_place){x, y, "start", TEXT_COLOUR, MAX_LEGEND_LABEL_WIDTH}, series->label);
}

static void draw_series(const plot *self, const plot_series *series)
{
    FILE *out = self->out;
    const plot_point *end = series->points + series->count;
    if (series->style != SERIES_DOTS) {
        if (series->style == SERIES_BAND)
            fprintf(out, "<polygon fill='%s' opacity='%g' points='", series->colour, BAND_OPACITY);
        else
            fprintf(out, "<polyline fill='none' stroke='%s' stroke-width='2' %spoints='",
                    series->colour,
                    series->style == SERIES_DASHES ? "stroke-dasharray='4 3' " : "");
        for (const plot_point *at = series->points; at < end; at++)
            fprintf(out, "%.1f,%.1f ", axis_px(&self->x, at->x), axis_px(&self->y, at->y));
        fputs("'/>\n", out);
    }
    for (const plot_point *at = series->points; at < end; at++) {
        if (at->radius == 0)
            continue;
        svg_start_tooltip(out, at->tooltip);
        svg_dot(out, axis_px(&self->x, at->x), axis_px(&self->y, at->y), at->radius,
                series->colour);
        svg_end_tooltip(out);
    }
}

/* A narrow window shrinks the drawing to 75%, and then scrolls it. */
static void start_drawing(FILE *out, const char *title, double width, double height)
{
    fprintf(out,
            "<div class='scroll'><svg style='min-width: %.0fpx' "
            "xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
            "viewBox='0 0 %.0f %.0f' font-family='system-ui, sans-serif' font-size='12' "
            "role='img' aria-label='",
            0.75 * width, width, height, width, height);
    html_text(out, title);
    fputs("'>\n", out);
    svg_box(out, (box){0, 0, width, height}, "#fff", 1);
}

void plot_start(plot *self)
{
    FILE *out = self->out;
    box *area = &self->area;
    area->top = lay_out_legend(self) + 8;
    double bottom = area->top + area->height + self->bottom_margin;
    start_drawing(out, self->title, self->width, bottom + (self->x_title ? LINE_HEIGHT : 0));
    svg_text(out, (text_place){area->left, LINE_HEIGHT / 2.0, "start", FAINT_COLOUR, 0},
             self->title);
    if (self->x_title)
        svg_text(out, (text_place){area->left + area->width, bottom + 8, "end", FAINT_COLOUR, 0},
                 self->x_title);
    for (size_t i = 0; i < self->series_count; i++)
        if (self->series[i].legend_place.width > 0)
            draw_legend_entry(out, &self->series[i]);
    draw_axis(out, &self->x, *area, true);
    if (self->y.kind != AXIS_NONE)
        draw_axis(out, &self->y, *area, false);
    for (series_style style = SERIES_BAND; style <= SERIES_DOTS; style++)
        for (size_t i = self->series_count; i-- > 0;) /* so that the first lies on top */
            if (self->series[i].style == style && self->series[i].count > 0)
                draw_series(self, &self->series[i]);
}

void plot_end(plot *self)
{
    fputs("</svg></div>\n", self->out);
    for (size_t i = 0; i < self->series_count; i++)
        free(self->series[i].points);
    free(self->series);
}
