#include "report/line_chart.h"

#include "report/axis.h"
#include "report/legend.h"

enum {
    LEFT_MARGIN = 76,
    RIGHT_MARGIN = 24,
    PLOT_HEIGHT = 340,
    TICKS_HEIGHT = 26
};

static void draw_series(FILE *out, const axis *x, const axis *y, const line_series *series,
                        const char *colour)
{
    const line_point *end = series->points + series->count;
    fprintf(out, "<polyline fill='none' stroke='%s' stroke-width='2' points='", colour);
    for (const line_point *point = series->points; point < end; point++)
        fprintf(out, "%.1f,%.1f ", axis_px(x, point->x), axis_px(y, point->y));
    fputs("'/>\n", out);
    for (const line_point *point = series->points; point < end; point++) {
        svg_start_tooltip(out, "%s: %s", series->name, point->tooltip);
        svg_dot(out, axis_px(x, point->x), axis_px(y, point->y), point->is_marked ? 6 : 2.5,
                colour);
        svg_end_tooltip(out);
    }
}

void line_chart_draw(FILE *out, const char *x_title, const char *y_title, const line_series *series,
                     size_t count)
{
    legend names = {0};
    axis x = {.kind = AXIS_NUMBER};
    axis y = {.kind = AXIS_NUMBER};
    for (size_t i = 0; i < count; i++) {
        legend_add(&names, series[i].name, series_colour(i), MARK_LINE);
        for (size_t j = 0; j < series[i].count; j++) {
            axis_include(&x, series[i].points[j].x);
            axis_include(&y, series[i].points[j].y);
        }
    }
    box legend_box = {LEFT_MARGIN, 0, PAGE_WIDTH - LEFT_MARGIN - RIGHT_MARGIN, 0};
    double top = legend_height(&names, legend_box.width) + 1.5 * LINE_HEIGHT;
    box plot = {LEFT_MARGIN, top, legend_box.width, PLOT_HEIGHT};
    double title_y = top + PLOT_HEIGHT + TICKS_HEIGHT + LINE_HEIGHT / 2.0;
    svg_start(out, PAGE_WIDTH, title_y + LINE_HEIGHT, y_title);
    legend_draw(out, &names, legend_box);
    svg_text(out, (text_place){LEFT_MARGIN, top - 14, ANCHOR_START, FAINT_COLOUR, 0}, y_title);
    svg_text(out, (text_place){plot.left + plot.width, title_y, ANCHOR_END, FAINT_COLOUR, 0},
             x_title);
    axis_draw(out, &x, plot, AXIS_BELOW);
    axis_draw(out, &y, plot, AXIS_LEFT);
    for (size_t i = count; i-- > 0;) /* so that the first lies on top */
        draw_series(out, &x, &y, &series[i], series_colour(i));
    svg_end(out);
}
