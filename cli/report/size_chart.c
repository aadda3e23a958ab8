#include "report/size_chart.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "report/axis.h"
#include "report/legend.h"

#include <math.h>

enum {
    LEFT_MARGIN = 76,
    NAME_WIDTH = 112, /* for a system's name, beside its strip of algorithms */
    RIGHT_MARGIN = 24,
    TICKS_HEIGHT = 26,
    STRIP_HEIGHT = 21
};

/* Selects one of a point's times, by its offset in the struct. */
typedef enum time_field {
    PREDICTED = offsetof(size_point, predicted_s),
    LOW = offsetof(size_point, low_s),
    HIGH = offsetof(size_point, high_s),
    MEASURED = offsetof(size_point, measured_s),
    UNCALIBRATED = offsetof(size_point, uncalibrated_s)
} time_field;

typedef struct drawing {
    FILE *out;
    const size_chart *chart;
    axis sizes;
    axis values;
    box area;
} drawing;

static double time_s_of(const size_point *point, time_field which)
{
    return *(const double *)((const char *)point + which);
}

static double bus_bytes_per_s(const size_series *series, const size_point *point, time_field which)
{
    double time_s = time_s_of(point, which);
    return time_s > 0 ? point->bytes * series->bus_factor / time_s : 0;
}

static double value_of(const drawing *self, const size_series *series, const size_point *point,
                       time_field which)
{
    return self->chart->shows_time ? time_s_of(point, which)
                                   : bus_bytes_per_s(series, point, which);
}

static double y_of(const drawing *self, const size_series *series, const size_point *point,
                   time_field which)
{
    return axis_px(&self->values, value_of(self, series, point, which));
}

static bool has_any(const size_series *series, time_field which)
{
    for (size_t i = 0; i < series->count; i++)
        if (time_s_of(&series->points[i], which) > 0)
            return true;
    return false;
}

static void include_series(drawing *self, const size_series *series)
{
    static const time_field fields[] = {LOW, HIGH, MEASURED, UNCALIBRATED};
    for (const size_point *point = series->points; point < series->points + series->count;
         point++) {
        axis_include(&self->sizes, point->bytes);
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            axis_include(&self->values, value_of(self, series, point, fields[i]));
    }
}

/* Prints the points of an SVG polyline. A single size becomes a short dash, to be visible. */
static void print_coordinates(const drawing *self, const size_series *series, time_field which,
                              bool backwards)
{
    bool is_one_size = series->points[0].bytes == series->points[series->count - 1].bytes;
    for (size_t i = 0; i < series->count; i++) {
        const size_point *point = &series->points[backwards ? series->count - 1 - i : i];
        double x = axis_px(&self->sizes, point->bytes);
        double y = y_of(self, series, point, which);
        double half_dash_px = backwards ? -12 : 12;
        if (is_one_size)
            fprintf(self->out, "%.1f,%.1f %.1f,%.1f ", x - half_dash_px, y, x + half_dash_px, y);
        else
            fprintf(self->out, "%.1f,%.1f ", x, y);
    }
}

static void draw_interval(const drawing *self, const size_series *series, const char *colour)
{
    fprintf(self->out, "<polygon fill='%s' opacity='%g' points='", colour, BAND_OPACITY);
    print_coordinates(self, series, LOW, false);
    print_coordinates(self, series, HIGH, true);
    fputs("'/>\n", self->out);
}

static void draw_line(const drawing *self, const size_series *series, time_field which,
                      const char *colour)
{
    bool is_dashed = which == UNCALIBRATED || series - self->chart->series >= SERIES_COLOURS;
    fprintf(self->out, "<polyline fill='none' stroke='%s' stroke-width='2' %spoints='", colour,
            is_dashed ? "stroke-dasharray='4 3' " : "");
    print_coordinates(self, series, which, false);
    fputs("'/>\n", self->out);
}

static void draw_dot(const drawing *self, const size_series *series, const size_point *point,
                     time_field which, const char *colour)
{
    svg_start_tooltip(self->out, "%s: %s, %s%s%s", bytes_text(point->bytes).text,
                      time_text(time_s_of(point, which)).text,
                      rate_text(bus_bytes_per_s(series, point, which)).text,
                      which == MEASURED ? "; predicted " : "",
                      which == MEASURED ? time_text(point->predicted_s).text : "");
    svg_dot(self->out, axis_px(&self->sizes, point->bytes), y_of(self, series, point, which),
            which == MEASURED ? 3 : 5, colour);
    svg_end_tooltip(self->out);
}

static void draw_series(const drawing *self, const size_series *series, const char *colour)
{
    if (has_any(series, UNCALIBRATED))
        draw_line(self, series, UNCALIBRATED, PALE_COLOUR);
    draw_interval(self, series, colour);
    draw_line(self, series, PREDICTED, colour);
    for (const size_point *point = series->points; point < series->points + series->count;
         point++) {
        if (point->measured_s > 0)
            draw_dot(self, series, point, MEASURED, TEXT_COLOUR);
        if (point->bytes == self->chart->marked_bytes)
            draw_dot(self, series, point, PREDICTED, colour);
    }
}

size_t algorithm_range_end(const size_series *series, size_t first)
{
    const size_point *points = series->points;
    size_t end = first + 1;
    while (end < series->count && points[end].algorithm == points[first].algorithm &&
           points[end].protocol == points[first].protocol)
        end++;
    return end;
}

/* The pixel halfway between the point at `position` and the one before, on the logarithmic axis. */
static double border_px(const size_series *series, const axis *sizes, size_t position)
{
    if (position == 0)
        return sizes->start_px;
    if (position == series->count)
        return sizes->end_px;
    return axis_px(sizes,
                   sqrt(series->points[position - 1].bytes * series->points[position].bytes));
}

static void draw_range(FILE *out, const size_point *first, const size_point *last, box place,
                       const char *colour)
{
    const char *algorithm = model_word(MODEL_WORDS_ALGORITHM, (int)first->algorithm);
    char full_label[64];
    snprintf(full_label, sizeof full_label, first->protocol ? "%s %s" : "%s", algorithm,
             model_word(MODEL_WORDS_PROTOCOL, (int)first->protocol));
    const char *label = svg_text_width(full_label) <= place.width ? full_label : algorithm;
    svg_start_tooltip(out, "%s, from %s to %s", full_label, bytes_text(first->bytes).text,
                      bytes_text(last->bytes).text);
    svg_box(out, place, colour, 0.22);
    if (svg_text_width(label) <= place.width)
        svg_text(out,
                 (text_place){place.left + place.width / 2, place.top + place.height / 2,
                              ANCHOR_MIDDLE, TEXT_COLOUR, 0},
                 label);
    svg_end_tooltip(out);
}

/* A strip below the size axis that names the algorithm and protocol of each range of sizes. */
static void draw_algorithm_strip(FILE *out, const size_series *series, const axis *sizes,
                                 double top, const char *colour)
{
    for (size_t first = 0, end = 0; first < series->count; first = end) {
        end = algorithm_range_end(series, first);
        double left = border_px(series, sizes, first) + 1;
        box place = {left, top, border_px(series, sizes, end) - 1 - left, STRIP_HEIGHT - 3};
        draw_range(out, &series->points[first], &series->points[end - 1], place, colour);
    }
}

static legend legend_of(const size_chart *chart)
{
    legend chart_legend = {0};
    for (size_t i = 0; i < chart->count; i++)
        legend_add(&chart_legend, chart->series[i].name, series_colour(i),
                   i < SERIES_COLOURS ? MARK_LINE : MARK_DASHES);
    if (has_interval(chart->series->points))
        legend_add(&chart_legend, "80% interval", chart->count > 1 ? TEXT_COLOUR : series_colour(0),
                   MARK_BAND);
    if (has_any(chart->series, UNCALIBRATED))
        legend_add(&chart_legend, "before", PALE_COLOUR, MARK_DASHES);
    if (has_any(chart->series, MEASURED))
        legend_add(&chart_legend, "measured", TEXT_COLOUR, MARK_DOT);
    return chart_legend;
}

static void draw_plot(drawing *self)
{
    const size_chart *chart = self->chart;
    for (size_t i = 0; i < chart->count; i++)
        include_series(self, &chart->series[i]);
    axis_draw(self->out, &self->sizes, self->area, AXIS_BELOW);
    axis_draw(self->out, &self->values, self->area, AXIS_LEFT);
    for (size_t i = 0; i < chart->count; i++)
        draw_series(self, &chart->series[i], series_colour(i));
}

void size_chart_draw(FILE *out, const size_chart *chart)
{
    const char *quantity = chart->shows_time ? "Time" : "Bus bandwidth";
    double width = chart->is_half_width ? PAGE_WIDTH / 2.0 : PAGE_WIDTH;
    double left = chart->count > 1 ? NAME_WIDTH + 20 : LEFT_MARGIN;
    legend chart_legend = legend_of(chart);
    box legend_box = {left, LINE_HEIGHT, width - left, 0};
    drawing self = {out,
                    chart,
                    {.kind = AXIS_BYTES},
                    .values.kind = chart->shows_time ? AXIS_LOG_TIME : AXIS_RATE,
                    .area = {left,
                             legend_box.top + legend_height(&chart_legend, legend_box.width) + 8,
                             width - left - RIGHT_MARGIN, chart->is_half_width ? 180 : 280}};
    double strips_top = self.area.top + self.area.height + TICKS_HEIGHT;
    size_t strips = chart->series->is_link ? 0 : chart->count;
    char title[64];
    snprintf(title, sizeof title, "%s against size", quantity);

    svg_start(out, width, strips_top + (double)strips * STRIP_HEIGHT + 4, title);
    svg_text(out, (text_place){left, LINE_HEIGHT / 2.0, ANCHOR_START, FAINT_COLOUR, 0}, title);
    legend_draw(out, &chart_legend, legend_box);
    draw_plot(&self);
    for (size_t i = 0; i < strips; i++) {
        double top = strips_top + (double)i * STRIP_HEIGHT;
        svg_text(out, (text_place){left - 6, top + 9, ANCHOR_END, FAINT_COLOUR, NAME_WIDTH},
                 strips > 1 ? chart->series[i].name : "algorithm");
        draw_algorithm_strip(out, &chart->series[i], &self.sizes, top, series_colour(i));
    }
    svg_end(out);
}
