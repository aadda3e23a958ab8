#include "report/charts.h"

#include "report/plot.h"

#include <math.h>

enum {
    ROW_HEIGHT = 38,
    BAR_HEIGHT = 20,
    MAX_LABEL_WIDTH = 360,
    MAX_NOTE_WIDTH = 250,
    GAP = 10
};

static double total_s(const bar *item)
{
    double sum_s = 0;
    for (size_t i = 0; i < MAX_BAR_PARTS; i++)
        sum_s += item->parts_s[i];
    return sum_s;
}

static void draw_stack(const plot *chart, const char *const *part_names, const bar *item,
                       double top)
{
    double start_s = 0;
    for (size_t i = 0; part_names[i]; i++) {
        if (item->parts_s[i] <= 0)
            continue;
        double left = axis_px(&chart->x, start_s);
        start_s += item->parts_s[i];
        svg_start_tooltip(chart->out, "%s: %s", part_names[i], time_text(item->parts_s[i]).text);
        svg_box(chart->out, (box){left, top, axis_px(&chart->x, start_s) - left, BAR_HEIGHT},
                item->is_marked && !part_names[1] ? ALERT_COLOUR : series_colour(i), 1);
        svg_end_tooltip(chart->out);
    }
}

static void draw_bar(const plot *chart, const char *const *part_names, const bar *item,
                     double middle)
{
    FILE *out = chart->out;
    double width = chart->area.left - GAP;
    svg_text(out, (text_place){width, middle - 7, "end", TEXT_COLOUR, width}, item->label);
    svg_text(out, (text_place){width, middle + 8, "end", FAINT_COLOUR, width}, item->detail);
    draw_stack(chart, part_names, item, middle - BAR_HEIGHT / 2.0);
    double under = middle + BAR_HEIGHT / 2.0 + 3;
    if (item->high_s > 0)
        svg_line(out, axis_px(&chart->x, item->low_s), under, axis_px(&chart->x, item->high_s),
                 under, TEXT_COLOUR);
    double left = axis_px(&chart->x, total_s(item)) + GAP / 2.0;
    const char *colour = item->is_marked ? ALERT_COLOUR : TEXT_COLOUR;
    svg_text(out, (text_place){left, middle, "start", colour, PAGE_WIDTH - left}, item->note);
}

void bar_chart_draw(FILE *out, const char *description, const char *const *part_names,
                    const bar *bars, size_t count)
{
    plot chart = {out, PAGE_WIDTH, .bottom_margin = LINE_HEIGHT + 4, .x.kind = AXIS_TIME};
    double label_width = 0;
    double note_width = 0;
    for (const bar *item = bars; item < bars + count; item++) {
        label_width = fmax(label_width, svg_text_width(item->label));
        label_width = fmax(label_width, svg_text_width(item->detail));
        note_width = fmax(note_width, svg_text_width(item->note));
        axis_include(&chart.x, fmax(total_s(item), item->high_s));
    }
    double left = GAP + fmin(label_width, MAX_LABEL_WIDTH);
    double right = PAGE_WIDTH - 3 * GAP - fmin(note_width, MAX_NOTE_WIDTH);
    chart.area = (box){left, 4, right - left, (double)count * ROW_HEIGHT};
    for (size_t part = 0; part_names[1] && part_names[part]; part++) {
        bool is_used = false;
        for (size_t i = 0; i < count; i++)
            is_used |= bars[i].parts_s[part] > 0;
        if (is_used)
            plot_add_legend(&chart, part_names[part], series_colour(part), MARK_BLOCK);
    }
    plot_start(&chart, description);
    for (size_t i = 0; i < count; i++)
        draw_bar(&chart, part_names, &bars[i], chart.area.top + ((double)i + 0.5) * ROW_HEIGHT);
    plot_end(&chart);
}

static void draw_line(const plot *chart, const line_series *line, const char *colour)
{
    const line_point *end = line->points + line->count;
    fprintf(chart->out, "<polyline fill='none' stroke='%s' stroke-width='2' points='", colour);
    for (const line_point *at = line->points; at < end; at++)
        fprintf(chart->out, "%.1f,%.1f ", axis_px(&chart->x, at->x), axis_px(&chart->y, at->y));
    fputs("'/>\n", chart->out);
    for (const line_point *at = line->points; at < end; at++)
        plot_dot(chart, at->x, at->y, at->is_marked ? 6 : 2.5, colour, "%s: %s", line->name,
                 at->tooltip);
}

void line_chart_draw(FILE *out, const char *x_title, const char *y_title, const line_series *lines,
                     size_t count)
{
    const double right = PAGE_WIDTH - RIGHT_MARGIN;
    plot chart = {out, PAGE_WIDTH, .area = {LEFT_MARGIN, 30, right - LEFT_MARGIN, 340},
                  .bottom_margin = TICKS_HEIGHT + 30};
    chart.x.kind = chart.y.kind = AXIS_NUMBER;
    for (size_t i = 0; i < count; i++) {
        plot_add_legend(&chart, lines[i].name, series_colour(i), MARK_LINE);
        for (size_t j = 0; j < lines[i].count; j++) {
            axis_include(&chart.x, lines[i].points[j].x);
            axis_include(&chart.y, lines[i].points[j].y);
        }
    }
    plot_start(&chart, y_title);
    double below = chart.area.top + chart.area.height + TICKS_HEIGHT + LINE_HEIGHT / 2.0;
    svg_text(out, (text_place){LEFT_MARGIN, chart.area.top - 14, "start", FAINT_COLOUR, 0},
             y_title);
    svg_text(out, (text_place){right, below, "end", FAINT_COLOUR, 0}, x_title);
    for (size_t i = count; i-- > 0;) /* so that the first lies on top */
        draw_line(&chart, &lines[i], series_colour(i));
    plot_end(&chart);
}
