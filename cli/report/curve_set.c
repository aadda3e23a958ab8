#include "report/curve_set.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/timings/measurement_csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CURVES = 5000,
    MAX_POINTS_OF_A_CURVE = 1000,
    MAX_POINTS = 200000
};

static void print_title(FILE *out, const measurement *row)
{
    const model_query *query = &row->query;
    fprintf(out, "%s on %s", model_word(MODEL_WORDS_OP, (int)query->op),
            count_text(query->ranks, "rank").text);
    if (query->nodes > 0)
        fprintf(out, " over %s", count_text(query->nodes, "node").text);
}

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
    print_title(out, row);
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

static void start_curve(curve_set *self, const measurement *row, const char *key)
{
    char *title = must_have(strdup(key));
    char *detail = strchr(title, '\n');
    *detail++ = '\0';
    size_series series = {.name = "predicted",
                          .bus_factor = model_bus_factor(row->query.op, row->query.ranks),
                          .is_link = row->layer == LAYER_VERBS || row->layer == LAYER_CUDA};
    self->curves = grow(self->curves, self->count, sizeof *self->curves);
    self->curves[self->count++] = (titled_curve){title, detail, series, 0};
}

/* The series that the row belongs to, which may be new; NULL if a limit has been reached. */
static size_series *series_of(curve_set *self, const measurement *row)
{
    if (self->count == MAX_CURVES || self->point_count == MAX_POINTS)
        return NULL;
    char *key = key_of(row);
    size_t position = name_list_position(&self->keys, key);
    if (position == self->count)
        start_curve(self, row, key);
    free(key);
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
