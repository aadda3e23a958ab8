#include "report/charts.h"

#include "common/messages.h"
#include "report/plot.h"

#include <math.h>

enum {
    ROW_HEIGHT = 38,
    BAR_HEIGHT = 20,
    MAX_LABEL_WIDTH = 360,
    MAX_NOTE_WIDTH = 250,
    GAP = 10,
    NAME_WIDTH = 112, /* for a system's name, beside its strip of algorithms */
    STRIP_HEIGHT = 21
};

/* Returns the pixel where the stack ends. */
static double draw_stack(const plot *chart, const char *const *part_names, const bar *item,
                         double top)
{
    double end_s = 0;
    for (size_t i = 0; part_names[i]; i++) {
        if (item->parts_s[i] <= 0)
            continue;
        double left = axis_px(&chart->x, end_s);
        end_s += item->parts_s[i];
        svg_start_tooltip(chart->out,
                          lasting_text("%s: %s", part_names[i], time_text(item->parts_s[i]).text));
        svg_box(chart->out, (box){left, top, axis_px(&chart->x, end_s) - left, BAR_HEIGHT},
                item->is_marked && !part_names[1] ? ALERT_COLOUR : series_colour(i), 1);
        svg_end_tooltip(chart->out);
    }
    return axis_px(&chart->x, end_s);
}

static void draw_bar(const plot *chart, const char *const *part_names, const bar *item,
                     double middle)
{
    FILE *out = chart->out;
    double width = chart->area.left - GAP;
    svg_text(out, (text_place){width, middle - 7, "end", TEXT_COLOUR, width}, item->label);
    svg_text(out, (text_place){width, middle + 8, "end", FAINT_COLOUR, width}, item->detail);
    double left = draw_stack(chart, part_names, item, middle - BAR_HEIGHT / 2.0) + GAP / 2.0;
    double under = middle + BAR_HEIGHT / 2.0 + 3;
    if (item->high_s > 0)
        svg_line(out, axis_px(&chart->x, item->low_s), under, axis_px(&chart->x, item->high_s),
                 under, TEXT_COLOUR);
    const char *colour = item->is_marked ? ALERT_COLOUR : TEXT_COLOUR;
    svg_text(out, (text_place){left, middle, "start", colour, PAGE_WIDTH - left}, item->note);
}

void bar_chart_draw(FILE *out, const char *title, const char *const *part_names, const bar *bars,
                    size_t count)
{
    plot chart = plot_of(out, title, AXIS_TIME, AXIS_NONE);
    for (size_t i = 0; part_names[i]; i++)
        plot_add_series(&chart, part_names[1] ? part_names[i] : NULL, series_colour(i),
                        SERIES_BLOCKS);
    double label_width = 0;
    double note_width = 0;
    for (const bar *item = bars; item < bars + count; item++) {
        label_width = fmax(label_width, svg_text_width(item->label));
        label_width = fmax(label_width, svg_text_width(item->detail));
        note_width = fmax(note_width, svg_text_width(item->note));
        axis_include(&chart.x, item->high_s);
        double end_s = 0;
        for (size_t i = 0; part_names[i]; i++) {
            end_s += item->parts_s[i];
            if (item->parts_s[i] > 0)
                plot_add_point(&chart, i, (plot_point){.x = end_s});
        }
    }
    double left = GAP + fmin(label_width, MAX_LABEL_WIDTH);
    double right = PAGE_WIDTH - 3 * GAP - fmin(note_width, MAX_NOTE_WIDTH);
    chart.area = (box){left, 0, right - left, (double)count * ROW_HEIGHT};
    plot_start(&chart);
    for (size_t i = 0; i < count; i++)
        draw_bar(&chart, part_names, &bars[i], chart.area.top + ((double)i + 0.5) * ROW_HEIGHT);
    plot_end(&chart);
}

/* A time at one size, or the bus bandwidth that it makes, whichever the chart shows. */
static double y_of(const plot *chart, const size_series *series, double bytes, double time_s)
{
    return chart->y.kind == AXIS_RATE ? bytes * series->bus_factor / time_s : time_s;
}

/* A line with a single size becomes a short dash, to be visible. `direction` is 1 for a line that
 * runs to the right, and -1 for one that runs back. */
static void extend_line(plot *chart, size_t line, const size_series *series, double bytes,
                        double time_s, int direction)
{
    if (time_s <= 0)
        return;
    bool is_one_size = series->points[0].bytes == series->points[series->count - 1].bytes;
    double stretch = is_one_size ? pow(1.045, direction) : 1;
    double y = y_of(chart, series, bytes, time_s);
    plot_add_point(chart, line, (plot_point){bytes / stretch, .y = y});
    if (is_one_size)
        plot_add_point(chart, line, (plot_point){bytes * stretch, .y = y});
}

static void add_dot(plot *chart, size_t dots, const size_series *series, const size_point *at,
                    bool is_measured)
{
    double time_s = is_measured ? at->measured_s : at->predicted_s;
    const char *tooltip = lasting_text(
        "%s: %s, %s%s%s", bytes_text(at->bytes).text, time_text(time_s).text,
        rate_text(at->bytes * series->bus_factor / time_s).text, is_measured ? "; predicted " : "",
        is_measured ? time_text(at->predicted_s).text : "");
    double y = y_of(chart, series, at->bytes, time_s);
    plot_add_point(chart, dots, (plot_point){at->bytes, y, is_measured ? 3 : 5, tooltip});
}

/* Only the last series of a chart names its interval in the legend. */
static void add_size_series(plot *chart, const size_series *series, size_t index, bool is_last,
                            double marked_bytes)
{
    const char *colour = series_colour(index);
    const char *band_label = is_last && has_interval(series->points) ? "80% interval" : NULL;
    size_t line = plot_add_series(chart, series->name, colour,
                                  index < SERIES_COLOURS ? SERIES_LINE : SERIES_DASHES);
    size_t band = plot_add_series(chart, band_label, colour, SERIES_BAND);
    size_t before = plot_add_series(chart, "before the fit", PALE_COLOUR, SERIES_DASHES);
    size_t measured = plot_add_series(chart, "measured", TEXT_COLOUR, SERIES_DOTS);
    size_t marked = plot_add_series(chart, NULL, colour, SERIES_DOTS);
    for (const size_point *at = series->points; at < series->points + series->count; at++) {
        extend_line(chart, line, series, at->bytes, at->predicted_s, 1);
        extend_line(chart, band, series, at->bytes, at->low_s, 1);
        extend_line(chart, before, series, at->bytes, at->uncalibrated_s, 1);
        if (at->measured_s > 0)
            add_dot(chart, measured, series, at, true);
        if (at->bytes == marked_bytes && at->predicted_s > 0)
            add_dot(chart, marked, series, at, false);
    }
    for (size_t i = series->count; i-- > 0;)
        extend_line(chart, band, series, series->points[i].bytes, series->points[i].high_s, -1);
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
    svg_start_tooltip(out, lasting_text("%s, from %s to %s", both, bytes_text(first->bytes).text,
                                        bytes_text(last->bytes).text));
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

static void draw_size_chart(plot chart, const size_series *series, size_t count,
                            double marked_bytes, bool is_half_width)
{
    size_t strips = series->is_link ? 0 : count;
    double right = chart.area.left + chart.area.width;
    if (is_half_width) {
        chart.width /= 2;
        right -= chart.width;
        chart.area.height = 180;
    }
    if (count > 1)
        chart.area.left = NAME_WIDTH + 20;
    chart.area.width = right - chart.area.left;
    chart.bottom_margin += (double)strips * STRIP_HEIGHT + 4;
    for (size_t i = 0; i < count; i++)
        add_size_series(&chart, &series[i], i, i + 1 == count, marked_bytes);
    plot_start(&chart);
    for (size_t i = 0; i < strips; i++)
        draw_strip(&chart, &series[i], i, strips > 1 ? series[i].name : "algorithm");
    plot_end(&chart);
}

void size_charts_draw(FILE *out, const size_series *series, size_t count, double marked_bytes,
                      bool is_half_width)
{
    draw_size_chart(plot_of(out, "Bus bandwidth against size", AXIS_BYTES, AXIS_RATE), series,
                    count, marked_bytes, is_half_width);
    draw_size_chart(plot_of(out, "Time against size", AXIS_BYTES, AXIS_LOG_TIME), series, count,
                    marked_bytes, is_half_width);
}
