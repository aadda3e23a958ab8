/* Bandwidth and time against size: predictions with their intervals, and measurements. */
#include "report/charts.h"

#include "common/messages.h"
#include "report/plot.h"

#include <math.h>

enum {
    NAME_WIDTH = 112, /* for a system's name, beside its strip of algorithms */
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

static double time_s_of(const size_point *point, time_field which)
{
    return *(const double *)((const char *)point + which);
}

static bool has_any(const size_series *series, time_field which)
{
    for (size_t i = 0; i < series->count; i++)
        if (time_s_of(&series->points[i], which) > 0)
            return true;
    return false;
}

static double bus_bytes_per_s(const size_series *series, const size_point *point, time_field which)
{
    double time_s = time_s_of(point, which);
    return time_s > 0 ? point->bytes * series->bus_factor / time_s : 0;
}

static double y_of(const plot *chart, const size_series *series, const size_point *point,
                   time_field which)
{
    return chart->y.kind == AXIS_RATE ? bus_bytes_per_s(series, point, which)
                                      : time_s_of(point, which);
}

/* Prints the points of an SVG polyline. A single size becomes a short dash, to be visible. The
 * high side of an interval runs backwards, to close its outline. */
static void print_coordinates(const plot *chart, const size_series *series, time_field which)
{
    bool is_one_size = series->points[0].bytes == series->points[series->count - 1].bytes;
    double half_dash = which == HIGH ? -12 : 12;
    for (size_t i = 0; i < series->count; i++) {
        const size_point *point = &series->points[which == HIGH ? series->count - 1 - i : i];
        double x = axis_px(&chart->x, point->bytes);
        double y = axis_px(&chart->y, y_of(chart, series, point, which));
        if (is_one_size)
            fprintf(chart->out, "%.1f,%.1f %.1f,%.1f ", x - half_dash, y, x + half_dash, y);
        else
            fprintf(chart->out, "%.1f,%.1f ", x, y);
    }
}

static void draw_line(const plot *chart, const size_series *series, time_field which,
                      const char *colour, bool is_dashed)
{
    fprintf(chart->out, "<polyline fill='none' stroke='%s' stroke-width='2' %spoints='", colour,
            is_dashed ? "stroke-dasharray='4 3' " : "");
    print_coordinates(chart, series, which);
    fputs("'/>\n", chart->out);
}

static void draw_dot(const plot *chart, const size_series *series, const size_point *point,
                     time_field which, const char *colour)
{
    bool is_measured = which == MEASURED;
    plot_dot(
        chart, point->bytes, y_of(chart, series, point, which), is_measured ? 3 : 5, colour,
        "%s: %s, %s%s%s", bytes_text(point->bytes).text, time_text(time_s_of(point, which)).text,
        rate_text(bus_bytes_per_s(series, point, which)).text, is_measured ? "; predicted " : "",
        is_measured ? time_text(point->predicted_s).text : "");
}

static void draw_series(const plot *chart, const size_series *series, size_t index,
                        double marked_bytes)
{
    const char *colour = series_colour(index);
    if (has_any(series, UNCALIBRATED))
        draw_line(chart, series, UNCALIBRATED, PALE_COLOUR, true);
    fprintf(chart->out, "<polygon fill='%s' opacity='%g' points='", colour, BAND_OPACITY);
    print_coordinates(chart, series, LOW);
    print_coordinates(chart, series, HIGH);
    fputs("'/>\n", chart->out);
    draw_line(chart, series, PREDICTED, colour, index >= SERIES_COLOURS);
    for (const size_point *at = series->points; at < series->points + series->count; at++) {
        if (at->measured_s > 0)
            draw_dot(chart, series, at, MEASURED, TEXT_COLOUR);
        if (at->bytes == marked_bytes)
            draw_dot(chart, series, at, PREDICTED, colour);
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
    const char *protocol = model_word(MODEL_WORDS_PROTOCOL, (int)first->protocol);
    const char *both = first->protocol ? lasting_text("%s %s", algorithm, protocol) : algorithm;
    const char *label = svg_text_width(both) <= place.width ? both : algorithm;
    svg_start_tooltip(out, "%s, from %s to %s", both, bytes_text(first->bytes).text,
                      bytes_text(last->bytes).text);
    svg_box(out, place, colour, 0.22);
    double x = place.left + place.width / 2;
    double y = place.top + place.height / 2;
    if (svg_text_width(label) <= place.width)
        svg_text(out, (text_place){x, y, "middle", TEXT_COLOUR, 0}, label);
    svg_end_tooltip(out);
}

/* A strip below the size axis that names the algorithm and protocol of each range of sizes. */
static void draw_strip(const plot *chart, const size_series *series, size_t index, const char *name)
{
    double top = chart->area.top + chart->area.height + TICKS_HEIGHT + (double)index * STRIP_HEIGHT;
    svg_text(chart->out,
             (text_place){chart->area.left - 6, top + 9, "end", FAINT_COLOUR, NAME_WIDTH}, name);
    for (size_t first = 0, end = 0; first < series->count; first = end) {
        end = algorithm_range_end(series, first);
        double left = border_px(series, &chart->x, first) + 1;
        box place = {left, top, border_px(series, &chart->x, end) - 1 - left, STRIP_HEIGHT - 3};
        draw_range(chart->out, &series->points[first], &series->points[end - 1], place,
                   series_colour(index));
    }
}

static void fill_axes_and_legend(plot *chart, const size_series *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_series *series = &all[i];
        plot_add_legend(chart, series->name, series_colour(i),
                        i < SERIES_COLOURS ? MARK_LINE : MARK_DASHES);
        for (const size_point *at = series->points; at < series->points + series->count; at++) {
            axis_include(&chart->x, at->bytes);
            axis_include(&chart->y, y_of(chart, series, at, LOW));
            axis_include(&chart->y, y_of(chart, series, at, HIGH));
            axis_include(&chart->y, y_of(chart, series, at, MEASURED));
            axis_include(&chart->y, y_of(chart, series, at, UNCALIBRATED));
        }
    }
    if (has_interval(all->points))
        plot_add_legend(chart, "80% interval", count > 1 ? TEXT_COLOUR : series_colour(0),
                        MARK_BAND);
    if (has_any(all, UNCALIBRATED))
        plot_add_legend(chart, "before", PALE_COLOUR, MARK_DASHES);
    if (has_any(all, MEASURED))
        plot_add_legend(chart, "measured", TEXT_COLOUR, MARK_DOT);
}

void size_charts_draw(FILE *out, const size_series *series, size_t count, double marked_bytes,
                      bool is_half_width)
{
    double width = is_half_width ? PAGE_WIDTH / 2.0 : PAGE_WIDTH;
    double left = count > 1 ? NAME_WIDTH + 20 : LEFT_MARGIN;
    box area = {left, 8, width - left - RIGHT_MARGIN, is_half_width ? 180 : 280};
    size_t strips = series->is_link ? 0 : count;
    double bottom_margin = TICKS_HEIGHT + (double)strips * STRIP_HEIGHT + 4;
    for (int shows_time = 0; shows_time < 2; shows_time++) {
        const char *title = shows_time ? "Time against size" : "Bus bandwidth against size";
        plot chart = {out, width, LINE_HEIGHT, area, bottom_margin, .x.kind = AXIS_BYTES};
        chart.y.kind = shows_time ? AXIS_LOG_TIME : AXIS_RATE;
        fill_axes_and_legend(&chart, series, count);
        plot_start(&chart, title);
        svg_text(out, (text_place){left, LINE_HEIGHT / 2.0, "start", FAINT_COLOUR, 0}, title);
        for (size_t i = 0; i < count; i++)
            draw_series(&chart, &series[i], i, marked_bytes);
        for (size_t i = 0; i < strips; i++)
            draw_strip(&chart, &series[i], i, strips > 1 ? series[i].name : "algorithm");
        plot_end(&chart);
    }
}
