/* The HTML page of `flitwise predict --report`. */

#include "answer_output.h"
#include "crossovers.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "report/bar_chart.h"
#include "report/page.h"
#include "report/size_chart.h"

#include <math.h>
#include <stdlib.h>

enum {
    POINTS_PER_DOUBLING = 8
};

/* When only one size is asked for, the charts still cover at least this range. */
static const double CHART_MIN_BYTES = 0x1p10;
static const double CHART_MAX_BYTES = 0x1p33;

typedef struct predict_page {
    const question *asked;
    const answer *answers;
    size_t count;
} predict_page;

static void add_point(size_series *series, const answer *result, int64_t bytes)
{
    model_prediction prediction = MODEL_PREDICTION_INIT;
    model_group_predict(result->group, bytes, &prediction);
    series->points = grow(series->points, series->count, sizeof *series->points);
    series->points[series->count++] = size_point_of(bytes, &prediction);
}

/* The points of a system's line in the chart, of which one is at the size that was answered. */
static size_series series_of(const answer *result, const question *asked)
{
    size_series series = {.name = result->label,
                          .bus_factor = model_bus_factor(result->query.op, result->query.ranks)};
    double answered = (double)result->query.bytes;
    bool is_sweep = asked->min_bytes < result->query.bytes;
    double least = is_sweep ? (double)asked->min_bytes : fmin(answered, CHART_MIN_BYTES);
    double most = is_sweep ? answered : fmax(answered, CHART_MAX_BYTES);
    int last = (int)floor(POINTS_PER_DOUBLING * log2(most / answered));
    for (int step = (int)ceil(POINTS_PER_DOUBLING * log2(least / answered)); step <= last; step++)
        add_point(&series, result, llround(answered * exp2((double)step / POINTS_PER_DOUBLING)));
    return series;
}

static void print_ranges(FILE *out, const size_series *all, size_t count)
{
    static const table_column columns[] = {{"system", "system", STYLE_TEXT},
                                           {"from_bytes", "from about", STYLE_BYTES},
                                           {"algorithm", "algorithm", STYLE_TEXT},
                                           {"protocol", "protocol", STYLE_TEXT}};
    json_t *rows = json_array();
    for (const size_series *series = all; series < all + count; series++)
        for (size_t first = 0; first < series->count; first = algorithm_range_end(series, first)) {
            const size_point *point = &series->points[first];
            json_t *row = json_add_row(rows);
            json_put_text(row, "system", first == 0 ? series->name : NULL);
            json_put_number(row, "from_bytes", point->bytes);
            json_put_text(row, "algorithm",
                          model_word(MODEL_WORDS_ALGORITHM, (int)point->algorithm));
            json_put_text(row, "protocol", protocol_word(point->protocol));
        }
    page_table(out, "The algorithm of each range", columns, COUNT_OF(columns), rows);
    json_decref(rows);
}

static void print_comparison(FILE *out, const predict_page *self)
{
    json_t *rows = comparison_rows(self->answers, self->count);
    html_element(out, "aside", "At %s. 80%% of healthy clusters should fall between low and high.",
                 answer_size_text(self->answers, self->answers->query.bytes).text);
    page_table(out, NULL, comparison_columns, COUNT_OF(comparison_columns), rows);
    json_decref(rows);
}

static void print_crossovers(FILE *out, const predict_page *self)
{
    static const table_column columns[] = {{"system", "system", STYLE_TEXT},
                                           {"from", "from", STYLE_TEXT},
                                           {"kernel", "kernel", STYLE_TEXT}};
    size_t kernel_count = self->asked->kernel_count;
    json_t *rows = json_array();
    for (const answer *at = self->answers; at < self->answers + self->count; at += kernel_count) {
        json_t *own = crossover_rows(at, kernel_count, 1);
        json_put_text(json_array_get(own, 0), "system", at->system_name);
        json_array_extend(rows, own);
        json_decref(own);
    }
    page_table(out, "The quickest kernel", columns, COUNT_OF(columns), rows);
    json_decref(rows);
}

static void print_tiers(FILE *out, const answer *result)
{
    html_element(out, "h2", "The tiers of %s", result->label);
    html_element(out, "aside",
                 "How long each is busy at %s, of %s in all. Rates are one-way, for "
                 "each accelerator.",
                 answer_size_text(result, result->query.bytes).text,
                 time_text(result->prediction.time_s).text);
    tier_chart_draw(out, result->system, &result->prediction);
}

static void print_body(FILE *out, const void *context)
{
    const predict_page *self = context;
    size_series *series = allocate(self->count, sizeof *series);
    for (size_t i = 0; i < self->count; i++)
        series[i] = series_of(&self->answers[i], self->asked);
    size_chart chart = {series, self->count, .marked_bytes = (double)self->answers->query.bytes};
    print_comparison(out, self);
    if (self->asked->kernel_count > 1)
        print_crossovers(out, self);
    html_element(out, "h2", "Over sizes");
    size_chart_draw(out, &chart);
    chart.shows_time = true;
    size_chart_draw(out, &chart);
    for (size_t i = 0; i < self->count; i++)
        print_tiers(out, &self->answers[i]);
    print_ranges(out, series, self->count);
    for (size_t i = 0; i < self->count; i++)
        free(series[i].points);
    free(series);
}

bool predict_page_write(const char *path, const question *asked, const answer *answers,
                        size_t count, model_error *error)
{
    predict_page self = {asked, answers, count};
    char title[128];
    snprintf(title, sizeof title, "%s over %s", model_word(MODEL_WORDS_OP, (int)asked->query.op),
             count_text(asked->query.ranks, "rank").text);
    return page_write(path, title, print_body, &self, error);
}
