#include "report/curve_set.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/timings/measurement_csv.h"
#include "report/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CURVES = 5000,
    MAX_POINTS_OF_A_CURVE = 1000,
    MAX_POINTS = 200000,
    MAX_DRAWN_CURVES = 100,
    MAX_DOTS = 10000 /* in the chart of measured over predicted time */
};

static bool is_detail(int column)
{
    return column > QUERY_FIELD_NODES && column != QUERY_FIELD_TOKENS && column != COLUMN_TIME &&
           column != COLUMN_SPREAD;
}

/* The text that identifies the row's curve: "title\ndetail". The caller frees it. */
static char *key_of(const measurement *row)
{
    char *key = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&key, &length));
    fprintf(out, "%s on %s", model_word(MODEL_WORDS_OP, (int)row->query.op),
            count_text(row->query.ranks, "rank").text);
    if (row->query.nodes > 0)
        fprintf(out, " over %s", count_text(row->query.nodes, "node").text);
    putc('\n', out);
    const char *separator = "";
    for (int i = 0; i < COLUMN_COUNT; i++) {
        int column = (COLUMN_RUN + i) % COLUMN_COUNT; /* the run comes first */
        char buffer[FIELD_TEXT_BYTES];
        const char *cell = is_detail(column) ? column_format(column, row, buffer) : "";
        if (!cell[0] || (column == COLUMN_MODE && row->mode == MODE_SINGLE))
            continue;
        fprintf(out, "%s%s %s", separator, column_name(column), cell);
        separator = ", ";
    }
    fclose(out);
    return must_have(key);
}

/* The series that the row belongs to, which may be new; NULL if a limit has been reached. */
static size_series *series_of(curve_set *self, const measurement *row)
{
    if (self->count == MAX_CURVES || self->point_count == MAX_POINTS)
        return NULL;
    char *key = key_of(row);
    size_t position = name_list_position(&self->keys, key);
    if (position == self->count) {
        char *detail = strchr(key, '\n');
        *detail++ = '\0';
        size_series added = {"predicted", model_bus_factor(row->query.op, row->query.ranks),
                             .is_link = layer_is_link(row->layer)};
        self->curves = grow(self->curves, self->count, sizeof *self->curves);
        self->curves[self->count++] = (titled_curve){key, detail, added, 0};
    } else {
        free(key);
    }
    size_series *series = &self->curves[position].series;
    return series->count < MAX_POINTS_OF_A_CURVE ? series : NULL;
}

void curve_set_add(curve_set *self, const measurement *row, size_point point)
{
    size_series *series = series_of(self, row);
    if (!series) {
        self->dropped_rows++;
        return;
    }
    point.measured_s = row->time_s;
    series->points = grow(series->points, series->count, sizeof point);
    series->points[series->count++] = point;
    self->point_count++;
}

static int by_size(const void *left, const void *right)
{
    const size_point *a = left;
    const size_point *b = right;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* The largest error comes first, except that curves of one or two points go last. */
static int by_falling_error(const void *left, const void *right)
{
    const titled_curve *a = left;
    const titled_curve *b = right;
    if ((a->series.count > 2) != (b->series.count > 2))
        return a->series.count > 2 ? -1 : 1;
    if (a->mean_error != b->mean_error)
        return a->mean_error > b->mean_error ? -1 : 1;
    int order = strcmp(a->detail, b->detail);
    return order ? order : strcmp(a->title, b->title);
}

static double mean_error(const size_series *series)
{
    double sum = 0;
    size_t count = 0;
    for (const size_point *point = series->points; point < series->points + series->count; point++)
        if (point->measured_s > 0) {
            sum += fabs(point->predicted_s / point->measured_s - 1);
            count++;
        }
    return count ? sum / (double)count : 0;
}

void curve_set_sort(curve_set *self)
{
    for (size_t i = 0; i < self->count; i++) {
        size_series *series = &self->curves[i].series;
        qsort(series->points, series->count, sizeof *series->points, by_size);
        self->curves[i].mean_error = mean_error(series);
    }
    if (self->count > 0)
        qsort(self->curves, self->count, sizeof *self->curves, by_falling_error);
}

void curve_set_clear(curve_set *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->curves[i].title);
        free(self->curves[i].series.points);
    }
    free(self->curves);
    name_list_clear(&self->keys);
    *self = (curve_set){0};
}

static void print_dropped_rows(FILE *out, const curve_set *set)
{
    if (set->dropped_rows > 0)
        html_element(out, "aside", "%s did not fit in the charts.",
                     count_text((double)set->dropped_rows, "row").text);
}

/* Picks one point from each block of `stride`, at a pseudo-random offset. A fixed offset would pick
 * the same few sizes from every curve when curves are equally long. */
static bool is_sampled(size_t position, size_t stride)
{
    uint32_t hash = (uint32_t)(position / stride) * 0x9e3779b1U;
    return position % stride == (hash >> 16) % stride;
}

void print_residual_section(FILE *out, const curve_set *set)
{
    plot chart = plot_of(out, "Measured over predicted time", AXIS_BYTES, AXIS_RATIO);
    size_t within =
        plot_add_series(&chart, "within its 80% interval", series_colour(0), SERIES_DOTS);
    size_t outside = plot_add_series(&chart, "outside its 80% interval", ALERT_COLOUR, SERIES_DOTS);
    size_t neither = plot_add_series(&chart, "has no interval", TEXT_COLOUR, SERIES_DOTS);
    size_t stride = set->point_count / MAX_DOTS + 1;
    size_t seen = 0;
    for (const titled_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (size_t i = 0; i < curve->series.count; i++) {
            const size_point *at = &curve->series.points[i];
            if (!is_sampled(seen++, stride) || at->measured_s <= 0 || at->predicted_s <= 0)
                continue;
            plot_point dot = {at->bytes, at->measured_s / at->predicted_s, .radius = 2.5};
            dot.tooltip = lasting_text("%.2f x at %s: %s; %.200s", dot.y, bytes_text(dot.x).text,
                                       curve->title, curve->detail);
            size_t dots =
                at->measured_s >= at->low_s && at->measured_s <= at->high_s ? within : outside;
            plot_add_point(&chart, has_interval(at) ? dots : neither, dot);
        }
    }
    if (chart.y.max == 0) {
        free(chart.series);
        return;
    }
    html_element(out, "h2", "Every timing against its prediction");
    html_element(out, "aside", "Above the line, the cluster was slower than predicted.");
    if (stride > 1)
        html_element(out, "aside", "One timing in %zu is drawn.", stride);
    print_dropped_rows(out, set);
    axis_include(&chart.y, 1);
    plot_start(&chart);
    double y = axis_px(&chart.y, 1);
    svg_line(out, chart.x.start_px, y, chart.x.end_px, y, TEXT_COLOUR);
    plot_end(&chart);
}

static void print_curve(FILE *out, const titled_curve *curve)
{
    html_element(out, "h3", "%s", curve->title);
    if (curve->mean_error > 0)
        html_element(out, "aside", "%s%smean error %s", curve->detail, curve->detail[0] ? "; " : "",
                     percent_text(curve->mean_error).text);
    else
        html_element(out, "aside", "%s", curve->detail);
    fputs("<figure>\n", out);
    size_charts_draw(out, &curve->series, 1, 0, true);
    fputs("</figure>\n", out);
}

void print_curves_section(FILE *out, const curve_set *set)
{
    if (set->count == 0)
        return;
    html_element(out, "h2", "Each curve%s",
                 set->curves->mean_error > 0 ? ", starting with the furthest from its prediction"
                                             : "");
    if (set->count > MAX_DRAWN_CURVES)
        html_element(out, "aside", "The first %d of %zu curves.", MAX_DRAWN_CURVES, set->count);
    print_dropped_rows(out, set);
    for (size_t i = 0; i < set->count && i < MAX_DRAWN_CURVES; i++)
        print_curve(out, &set->curves[i]);
}
