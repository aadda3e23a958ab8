/* The page of `flitwise predict --report`. */
#include "predict.h"

#include "measure/support/allocate.h"
#include "report/charts.h"

#include <math.h>
#include <stdlib.h>

#define POINTS_PER_DOUBLING 8

/* When only one size is asked for, the charts still cover at least this range. */
static const double CHART_MIN_BYTES = 0x1p10;
static const double CHART_MAX_BYTES = 0x1p33;

/* The points of an answer's line in the charts, of which one is at the largest size asked. */
static size_series series_of(const answer *result, const question *asked)
{
    size_series series = {.name = result->label,
                          .bus_factor = model_bus_factor(result->query.op, result->query.ranks)};
    double marked = (double)asked->max_bytes;
    bool is_sweep = asked->sizes_bytes[0] < asked->max_bytes;
    double least = is_sweep ? (double)asked->sizes_bytes[0] : fmin(marked, CHART_MIN_BYTES);
    double most = is_sweep ? marked : fmax(marked, CHART_MAX_BYTES);
    int last = (int)floor(POINTS_PER_DOUBLING * log2(most / marked));
    for (int step = (int)ceil(POINTS_PER_DOUBLING * log2(least / marked)); step <= last; step++) {
        answer one = answer_at(result, llround(marked * exp2((double)step / POINTS_PER_DOUBLING)));
        series.points = grow(series.points, series.count, sizeof *series.points);
        series.points[series.count++] = size_point_of(one.query.bytes, &one.prediction);
    }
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
            put_word(row, "algorithm", MODEL_WORDS_ALGORITHM, point->algorithm);
            json_put_text(row, "protocol", protocol_word(point->protocol));
        }
    page_section(out, "The algorithm of each range", columns, COUNT_OF(columns), rows);
}

static void print_crossovers(FILE *out, const answer_set *set)
{
    static const table_column columns[] = {{"system", "system", STYLE_TEXT},
                                           {"from", "from", STYLE_TEXT},
                                           {"kernel", "kernel", STYLE_TEXT}};
    json_t *rows = json_array();
    for (size_t i = 0; i < set->count; i += set->asked.kernel_count) {
        json_t *own = json_deep_copy(set->answers[i].crossovers);
        json_put_text(json_array_get(own, 0), "system", set->answers[i].on.label);
        json_array_extend(rows, own);
        json_decref(own);
    }
    page_section(out, "The quickest kernel", columns, COUNT_OF(columns), rows);
}

static bar tier_bar(const answer *result, int index)
{
    const model_prediction *prediction = &result->prediction;
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    model_system_tier(result->on.system, index, &tier, &link);
    bar self = {.note = "not used",
                .parts_s = {prediction->tier_busy_s[index]},
                .is_marked = index == prediction->limiting_tier};
    self.label = lasting_text(tier.accelerators > 0 ? "%s: %s of %d" : "%s: %s", tier.name,
                              tier.topology, tier.accelerators);
    self.detail =
        lasting_text("%s x %s, %s", number_text(tier.links_per_accelerator).text, link.name,
                     rate_text(tier.links_per_accelerator * link.line_rate_bytes_per_s).text);
    if (prediction->tier_bytes[index] > 0)
        self.note = lasting_text("%s%s a rank", self.is_marked ? "the limit: " : "",
                                 bytes_text(prediction->tier_bytes[index]).text);
    return self;
}

static void print_tiers(FILE *out, const answer *result)
{
    html_element(out, "h2", "The tiers of %s", result->label);
    html_element(out, "aside",
                 "How long each is busy at %s, of %s in all. Rates are one-way, for "
                 "each accelerator.",
                 answer_size_text(result, result->query.bytes).text,
                 time_text(result->prediction.time_s).text);
    bar bars[MODEL_MAX_TIERS];
    int count = model_system_tier_count(result->on.system);
    for (int i = 0; i < count; i++)
        bars[i] = tier_bar(result, i);
    bar_chart_draw(out, "How long each tier is busy", (const char *[]){"busy for", NULL}, bars,
                   (size_t)count);
}

void print_predict_page(FILE *out, const void *context)
{
    const answer_set *set = context;
    int64_t bytes = set->asked.max_bytes;
    html_element(out, "aside", "At %s. 80%% of healthy clusters should fall between low and high.",
                 answer_size_text(set->answers, bytes).text);
    json_t *rows = add_comparison(json_array(), set->answers, set->count, bytes);
    page_section(out, NULL, comparison_columns + 1, COMPARISON_COLUMN_COUNT - 1, rows);
    if (set->asked.kernel_count > 1)
        print_crossovers(out, set);
    size_series *series = allocate(set->count, sizeof *series);
    for (size_t i = 0; i < set->count; i++)
        series[i] = series_of(&set->answers[i], &set->asked);
    html_element(out, "h2", "Over sizes");
    size_charts_draw(out, series, set->count, (double)bytes, false);
    for (size_t i = 0; i < set->count; i++) {
        answer largest = answer_at(&set->answers[i], bytes);
        print_tiers(out, &largest);
    }
    print_ranges(out, series, set->count);
    for (size_t i = 0; i < set->count; i++)
        free(series[i].points);
    free(series);
}
