#include "report/curve_set.h"

#include "measure/support/units.h"
#include "report/axis.h"
#include "report/legend.h"
#include "report/size_chart.h"

enum {
    MAX_DRAWN_CURVES = 100,
    MAX_DOTS = 10000
};

typedef struct residual {
    const titled_curve *curve;
    const size_point *point;
} residual;

typedef struct residual_chart {
    residual dots[MAX_DOTS];
    size_t count;
    size_t stride;          /* one point in this many is drawn */
    bool lacks_an_interval; /* some point has no 80% interval, so the legend needs its colour */
    axis sizes;
    axis ratios;
} residual_chart;

/* Picks one point from each block of `stride`, at a pseudo-random offset. A fixed offset would pick
 * the same few sizes from every curve when curves are equally long. */
static bool is_sampled(size_t position, size_t stride)
{
    uint32_t hash = (uint32_t)(position / stride) * 0x9e3779b1U;
    return position % stride == (hash >> 16) % stride;
}

static void gather_dots(residual_chart *chart, const curve_set *set)
{
    size_t seen = 0;
    for (const titled_curve *curve = set->curves; curve < set->curves + set->count; curve++)
        for (size_t i = 0; i < curve->series.count; i++) {
            const size_point *point = &curve->series.points[i];
            if (!is_sampled(seen++, chart->stride) || point->measured_s <= 0 ||
                point->predicted_s <= 0)
                continue;
            chart->dots[chart->count++] = (residual){curve, point};
            chart->lacks_an_interval |= !has_interval(point);
            axis_include(&chart->sizes, point->bytes);
            axis_include(&chart->ratios, point->measured_s / point->predicted_s);
        }
}

static void draw_residual(FILE *out, const residual_chart *chart, residual dot)
{
    const size_point *point = dot.point;
    double ratio = point->measured_s / point->predicted_s;
    bool is_covered = point->measured_s >= point->low_s && point->measured_s <= point->high_s;
    svg_start_tooltip(out, "%.2f x at %s: %s; %.200s", ratio, bytes_text(point->bytes).text,
                      dot.curve->title, dot.curve->detail);
    svg_dot(out, axis_px(&chart->sizes, point->bytes), axis_px(&chart->ratios, ratio), 2.5,
            !has_interval(point) ? TEXT_COLOUR
            : is_covered         ? series_colour(0)
                                 : ALERT_COLOUR);
    svg_end_tooltip(out);
}

static void draw_residuals(FILE *out, residual_chart *chart)
{
    const box area = {76, 30, PAGE_WIDTH - 100, 260};
    legend chart_legend = {0};
    legend_add(&chart_legend, "within its 80% interval", series_colour(0), MARK_DOT);
    legend_add(&chart_legend, "outside it", ALERT_COLOUR, MARK_DOT);
    if (chart->lacks_an_interval)
        legend_add(&chart_legend, "has no interval", TEXT_COLOUR, MARK_DOT);
    axis_include(&chart->ratios, 1);

    svg_start(out, PAGE_WIDTH, area.top + area.height + 26, "Measured over predicted time");
    legend_draw(out, &chart_legend, (box){area.left, 0, area.width, 0});
    axis_draw(out, &chart->sizes, area, AXIS_BELOW);
    axis_draw(out, &chart->ratios, area, AXIS_LEFT);
    double ratio_1_px = axis_px(&chart->ratios, 1);
    svg_line(out, area.left, ratio_1_px, area.left + area.width, ratio_1_px, TEXT_COLOUR);
    for (size_t i = 0; i < chart->count; i++)
        draw_residual(out, chart, chart->dots[i]);
    svg_end(out);
}

static void print_dropped_rows(FILE *out, const curve_set *set)
{
    if (set->dropped_rows > 0)
        html_element(out, "aside", "%s did not fit in the charts.",
                     count_text((double)set->dropped_rows, "row").text);
}

void print_residual_section(FILE *out, const curve_set *set)
{
    residual_chart chart = {.stride = set->point_count / MAX_DOTS + 1,
                            .sizes.kind = AXIS_BYTES,
                            .ratios.kind = AXIS_RATIO};
    gather_dots(&chart, set);
    if (chart.count == 0)
        return;
    html_element(out, "h2", "Measured over predicted time");
    html_element(out, "aside", "Above the line, the cluster was slower than predicted.");
    if (chart.stride > 1)
        html_element(out, "aside", "One timing in %zu is drawn.", chart.stride);
    print_dropped_rows(out, set);
    draw_residuals(out, &chart);
}

static void print_curve(FILE *out, const titled_curve *curve)
{
    html_element(out, "h3", "%s", curve->title);
    if (curve->mean_error > 0)
        html_element(out, "aside", "%s%smean error %s", curve->detail, curve->detail[0] ? "; " : "",
                     percent_text(curve->mean_error).text);
    else
        html_element(out, "aside", "%s", curve->detail);
    size_chart chart = {&curve->series, 1, .is_half_width = true};
    fputs("<figure>\n", out);
    size_chart_draw(out, &chart);
    chart.shows_time = true;
    size_chart_draw(out, &chart);
    fputs("</figure>\n", out);
}

void print_curves_section(FILE *out, const curve_set *set)
{
    if (set->count == 0)
        return;
    html_element(out, "h2", "Each curve%s",
                 set->curves->mean_error > 0 ? ", from the furthest off its prediction" : "");
    if (set->count > MAX_DRAWN_CURVES)
        html_element(out, "aside", "The first %d of %zu curves.", MAX_DRAWN_CURVES, set->count);
    print_dropped_rows(out, set);
    for (size_t i = 0; i < set->count && i < MAX_DRAWN_CURVES; i++)
        print_curve(out, &set->curves[i]);
}
