#include "report/plot.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHARACTER_WIDTH = 7, /* a generous average */
    MAX_TOOLTIP_BYTES = 1024,
    TICK_SPACING_X = 60,
    TICK_SPACING_Y = 34,
    MARK_WIDTH = 18,
    MARK_GAP = 6,
    LEGEND_GAP = 14,
    MAX_LEGEND_LABEL_WIDTH = 300
};

typedef struct legend_entry {
    const char *label;
    const char *colour;
    legend_mark mark;
    box place; /* from the legend's top left corner */
} legend_entry;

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

void svg_start_tooltip(FILE *out, const char *format, ...)
{
    char text[MAX_TOOLTIP_BYTES];
    FORMAT_INTO(text, sizeof text, format);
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

/* The legend wraps over as many lines as it needs. */
void plot_add_legend(plot *self, const char *label, const char *colour, legend_mark mark)
{
    double width = MARK_WIDTH + MARK_GAP + fmin(svg_text_width(label), MAX_LEGEND_LABEL_WIDTH);
    box place = {0, 0, width, LINE_HEIGHT};
    if (self->legend_count > 0) {
        box last = self->legend[self->legend_count - 1].place;
        double left = last.left + last.width + LEGEND_GAP;
        bool wraps = self->area.left + left + width > self->width;
        place.left = wraps ? 0 : left;
        place.top = last.top + (wraps ? LINE_HEIGHT : 0);
    }
    self->legend = grow(self->legend, self->legend_count, sizeof *self->legend);
    self->legend[self->legend_count++] = (legend_entry){label, colour, mark, place};
}

static void draw_legend_entry(const plot *self, const legend_entry *entry)
{
    FILE *out = self->out;
    double x = self->area.left + entry->place.left;
    double y = self->legend_top + entry->place.top + LINE_HEIGHT / 2.0;
    if (entry->mark == MARK_DOT) {
        svg_dot(out, x + MARK_WIDTH / 2.0, y, 3, entry->colour);
    } else if (entry->mark == MARK_DASHES) {
        for (int dash = 0; dash < 3; dash++)
            svg_box(out, (box){x + 7 * dash, y - 1, 4, 2}, entry->colour, 1);
    } else {
        double height = entry->mark == MARK_LINE ? 2 : 12;
        svg_box(out, (box){x, y - height / 2, MARK_WIDTH, height}, entry->colour,
                entry->mark == MARK_BAND ? BAND_OPACITY : 1);
    }
    x += MARK_WIDTH + MARK_GAP;
    svg_text(out, (text_place){x, y, "start", TEXT_COLOUR, MAX_LEGEND_LABEL_WIDTH}, entry->label);
}

/* A narrow window shrinks the drawing to 75%, and then scrolls it. */
void plot_start(plot *self, const char *description)
{
    self->area.top += self->legend_top;
    if (self->legend_count > 0)
        self->area.top += self->legend[self->legend_count - 1].place.top + LINE_HEIGHT;
    double width = self->width;
    double height = self->area.top + self->area.height + self->bottom_margin;
    fprintf(self->out,
            "<div class='scroll'><svg style='min-width: %.0fpx' "
            "xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
            "viewBox='0 0 %.0f %.0f' font-family='system-ui, sans-serif' font-size='12' "
            "role='img' aria-label='",
            0.75 * width, width, height, width, height);
    html_text(self->out, description);
    fputs("'>\n", self->out);
    svg_box(self->out, (box){0, 0, width, height}, "#fff", 1);
    for (size_t i = 0; i < self->legend_count; i++)
        draw_legend_entry(self, &self->legend[i]);
    draw_axis(self->out, &self->x, self->area, true);
    if (self->y.kind != AXIS_NONE)
        draw_axis(self->out, &self->y, self->area, false);
}

void plot_end(plot *self)
{
    fputs("</svg></div>\n", self->out);
    free(self->legend);
}

void plot_dot(const plot *self, double x, double y, double radius, const char *colour,
              const char *format, ...)
{
    char tooltip[MAX_TOOLTIP_BYTES];
    FORMAT_INTO(tooltip, sizeof tooltip, format);
    svg_start_tooltip(self->out, "%s", tooltip);
    svg_dot(self->out, axis_px(&self->x, x), axis_px(&self->y, y), radius, colour);
    svg_end_tooltip(self->out);
}
