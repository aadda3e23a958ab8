/* `flitwise predict`, which prints its answers as a summary, a sweep or a comparison, as CSV or
 * JSON, or as a page of charts. */
#include "commands.h"

#include "answer.h"
#include "measure/support/allocate.h"
#include "report/charts.h"
#include "row_predictor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define POINTS_PER_DOUBLING 8

/* When only one size is asked for, the charts still cover at least this range. */
static const double CHART_MIN_BYTES = 0x1p10;
static const double CHART_MAX_BYTES = 0x1p33;

/* Only a comparison of several numbers of ranks shows the first. */
static const table_column comparison_columns[] = {
    {"ranks", "ranks", STYLE_NUMBER},
    {"system", "system", STYLE_TEXT},
    {"nodes", "nodes", STYLE_NUMBER},
    {"predicted_us", "time", STYLE_MICROSECONDS},
    {"over_best", "time vs\nfastest", STYLE_TWO_DECIMALS},
    {"low_us", "80%\nlow", STYLE_MICROSECONDS},
    {"high_us", "80%\nhigh", STYLE_MICROSECONDS},
    {"bus_bandwidth_bytes_per_s", "busbw", STYLE_RATE},
    {"algorithm", "algorithm", STYLE_TEXT},
    {"limiting_tier", "limited by", STYLE_TEXT},
    {"evidence", "evidence", STYLE_TEXT},
};

/* Adds the crossovers, and the first size at which the row's own kernel wins. */
static void put_crossovers(json_t *row, json_t *crossovers)
{
    json_object_set(row, "crossovers", crossovers);
    for (size_t i = json_array_size(crossovers); i-- > 0;) {
        json_t *crossover = json_array_get(crossovers, i);
        if (json_equal(json_object_get(crossover, "kernel"), json_object_get(row, "kernel")))
            json_object_set(row, "wins_from_bytes", json_object_get(crossover, "from_bytes"));
    }
}

static void print_for_programs(const answer_set *set)
{
    static const char *const kernel_keys[] = {"kernel", "kernel_ran", "tokens", "wins_from_bytes"};
    const question *asked = &set->asked;
    json_t *rows = json_array();
    for (size_t i = 0; i < set->count * asked->size_count; i++) {
        answer one = answer_at(&set->answers[i / asked->size_count],
                               asked->sizes_bytes[i % asked->size_count]);
        json_t *row = answer_json(&one);
        if (asked->flags.explain)
            put_explanation(row, &one);
        if (one.crossovers)
            put_crossovers(row, one.crossovers);
        json_array_append_new(rows, row);
    }
    if (asked->flags.format == FORMAT_CSV) { /* whose columns follow the first row */
        json_t *first = json_array_get(rows, 0);
        json_object_del(first, "nearest_evidence");
        if (!json_object_get(first, "wins_from_bytes"))
            json_put_text(first, "wins_from_bytes", NULL);
        bool is_plain =
            asked->kernel_count == 1 && !asked->kernels[0] && !routes_tokens(asked->query.op);
        for (size_t i = 0; is_plain && i < COUNT_OF(kernel_keys); i++)
            json_object_del(first, kernel_keys[i]);
        print_members_as_csv(rows);
    } else {
        table_print_named(stdout, FORMAT_JSON, "predictions", NULL, 0, rows);
    }
    json_decref(rows);
}

static void print_title(const answer *result, bool with_size, bool with_system)
{
    short_text size = answer_size_text(result, result->query.bytes);
    print_line("%s%s%s over %s%s%s", model_word(MODEL_WORDS_OP, result->query.op),
               with_size ? " of " : "", with_size ? size.text : "",
               count_text(result->query.ranks, "rank").text, with_system ? " on " : "",
               with_system ? result->on.label : "");
    if (with_system)
        putchar('\n');
}

static void print_slices(const model_placement *placed)
{
    char wrapped[MODEL_MAX_AXES + 1] = "";
    fputs(count_text(placed->nodes, "slice").text, stdout);
    for (int axis = 0; axis < MODEL_MAX_AXES && placed->slice[axis]; axis++) {
        printf("%s%d", axis ? "x" : " of ", placed->slice[axis]);
        if (placed->wrapped_axes >> axis & 1U)
            wrapped[strlen(wrapped)] = "xyz"[axis];
    }
    printf(", %s%s", wrapped[0] ? "wrapping around on " : "with no wraparound", wrapped);
}

static void print_limit(const answer *result)
{
    const model_candidate *chosen = result->candidates;
    printf("  Limited by  %s", limit_name(result->on.system, chosen));
    if (chosen->uses_via)
        printf(", the host link: these GPUs form no ring on %s",
               tier_name(result->on.system, chosen->limiting_tier));
    else if (chosen->lacks_ring)
        printf(", on which these GPUs form no ring, so others relay their traffic");
    putchar('\n');
}

static void print_placement(const answer *result)
{
    const model_placement *placed = &result->placement;
    const model_query *query = &result->query;
    bool is_mesh = query->stride && !query->nodes && !query->ranks_per_domain && !query->axes;
    bool is_uneven = (int64_t)placed->ranks_per_node * placed->nodes > result->query.ranks;
    fputs("  Placement   ", stdout);
    if (placed->slice[0])
        print_slices(placed);
    else
        printf("%s of %s%s, in %s", count_text(placed->nodes, "node").text,
               is_uneven ? "up to " : "", count_text(placed->ranks_per_node, "rank").text,
               count_text(placed->domains, "scale-up domain").text);
    if (placed->siblings > 1)
        printf("; %d such groups run at once%s", placed->siblings,
               is_mesh ? ", and this is the slowest" : "");
    putchar('\n');
}

/* A sweep has a line for each run of sizes with one evidence level. */
static void print_evidence(const answer *result, const int64_t *sizes_bytes, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        answer start = answer_at(result, sizes_bytes[first]);
        model_evidence level = start.prediction.evidence;
        while (end < count && answer_at(result, sizes_bytes[end]).prediction.evidence == level)
            end++;
        printf("  %-10s  %s", first ? "" : "Evidence", model_word(MODEL_WORDS_EVIDENCE, level));
        if (end - first < count)
            printf(" %s %s", end - first > 1 ? "from" : "at",
                   answer_size_text(result, sizes_bytes[first]).text);
        printf(": %s\n", nearest_evidence(&start));
    }
}

/* Says which kernel ran and, if it is not the one asked for, why not. */
static void print_kernel(const answer *result)
{
    const char *asked = kernels[result->query.kernel].word;
    if (result->prediction.kernel || result->query.ranks == 1) {
        printf("  Kernel      %s\n", asked);
        return;
    }
    const model_candidate *own = result->candidates;
    while (!own->kernel)
        own++;
    if (own->refusal)
        printf("  Kernel      library, since %s cannot run: %s\n", asked, own->refusal);
    else
        printf("  Kernel      library, which is quicker than %s at this size\n", asked);
}

static void print_summary(const answer *result)
{
    const model_prediction *prediction = &result->prediction;
    print_title(result, true, true);
    printf("  Time        %s; %s to %s on 80%% of healthy clusters\n",
           time_text(prediction->time_s).text, time_text(prediction->low_s).text,
           time_text(prediction->high_s).text);
    printf("  Made of     %s of latency and %s of transfer\n",
           time_text(prediction->latency_s).text, time_text(prediction->transfer_s).text);
    printf("  Bandwidth   %s busbw, %s algbw\n",
           rate_text(prediction->bus_bandwidth_bytes_per_s).text,
           rate_text(prediction->algorithm_bandwidth_bytes_per_s).text);
    if (result->query.kernel)
        print_kernel(result);
    printf("  Algorithm   %s", model_word(MODEL_WORDS_ALGORITHM, (int)prediction->algorithm));
    if (prediction->protocol)
        printf(", with the %s protocol", protocol_word(prediction->protocol));
    putchar('\n');
    if (prediction->limiting_tier >= 0)
        print_limit(result);
    print_placement(result);
    print_evidence(result, &result->query.bytes, 1);
}

/* Adds a row for each answer at one size. Of several, each has its time over the fastest one's. */
static json_t *add_comparison(json_t *rows, const answer *answers, size_t count, int64_t bytes)
{
    double best_s = INFINITY;
    for (size_t i = 0; i < count; i++)
        best_s = fmin(best_s, answer_at(&answers[i], bytes).prediction.time_s);
    for (size_t i = 0; i < count; i++) {
        answer one = answer_at(&answers[i], bytes);
        json_t *row = answer_json(&one);
        json_put_text(row, "system", one.label);
        if (count > 1)
            json_put_number(row, "over_best", one.prediction.time_s / best_s);
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *sweep_rows(const question *asked, const answer *result)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < asked->size_count; i++)
        add_comparison(rows, result, 1, asked->sizes_bytes[i]);
    return rows;
}

static void print_sweep(const question *asked, const answer *result)
{
    const table_column columns[] = {
        {"tokens", routes_tokens(result->query.op) ? "tokens" : NULL, STYLE_NUMBER},
        {"bytes", "size\n(B)", STYLE_NUMBER},
        {"predicted_us", "time\n(us)", STYLE_TWO_DECIMALS},
        {"algorithm_bandwidth_bytes_per_s", "algbw\n(GB/s)", STYLE_GIGABYTES_PER_S},
        {"bus_bandwidth_bytes_per_s", "busbw\n(GB/s)", STYLE_GIGABYTES_PER_S},
        {"low_us", "80% low\n(us)", STYLE_TWO_DECIMALS},
        {"high_us", "80% high\n(us)", STYLE_TWO_DECIMALS},
        {"kernel_ran", result->query.kernel ? "kernel" : NULL, STYLE_TEXT},
        {"algorithm", "algorithm", STYLE_TEXT},
        {"protocol", "protocol", STYLE_TEXT},
        {"limiting_tier", "limited by", STYLE_TEXT},
    };
    print_title(result, false, true);
    print_placement(result);
    print_evidence(result, asked->sizes_bytes, asked->size_count);
    print_section(NULL, columns, COUNT_OF(columns), sweep_rows(asked, result));
}

/* A row for each size, and two columns for each system and kernel. */
static void print_sweeps_side_by_side(const question *asked, const answer *answers, size_t count)
{
    table_column *columns = allocate(1 + 2 * count, sizeof *columns);
    columns[0] = routes_tokens(answers->query.op)
                     ? (table_column){"tokens", "tokens", STYLE_NUMBER}
                     : (table_column){"bytes", "size (B)", STYLE_NUMBER};
    json_t *rows = sweep_rows(asked, answers);
    for (size_t i = 0; i < count; i++) {
        const char *time_key = lasting_text("time%zu", i);
        const char *rate_key = lasting_text("rate%zu", i);
        columns[1 + 2 * i] = (table_column){
            time_key, lasting_text("%s\ntime (us)", answers[i].label), STYLE_TWO_DECIMALS};
        columns[2 + 2 * i] = (table_column){rate_key, "busbw (GB/s)", STYLE_GIGABYTES_PER_S};
        for (size_t size = 0; size < asked->size_count; size++) {
            model_prediction prediction =
                answer_at(&answers[i], asked->sizes_bytes[size]).prediction;
            json_put_number(json_array_get(rows, size), time_key, prediction.time_s * 1e6);
            json_put_number(json_array_get(rows, size), rate_key,
                            prediction.bus_bandwidth_bytes_per_s);
        }
    }
    print_title(answers, false, false);
    print_section(NULL, columns, 1 + 2 * count, rows);
    free(columns);
}

/* Prints the answers for one number of ranks. */
static void print_group(const question *asked, const answer *answers, size_t count)
{
    if (asked->flags.explain || count * asked->size_count == 1) {
        for (size_t i = 0; i < count; i++) {
            fputs(i > 0 ? "\n\n" : "", stdout);
            print_summary(&answers[i]);
            if (asked->flags.explain)
                print_explanation(&answers[i]);
        }
    } else if (count == 1) {
        print_sweep(asked, answers);
    } else if (asked->size_count == 1) {
        print_title(answers, true, false);
        print_section(NULL, comparison_columns + 1, COUNT_OF(comparison_columns) - 1,
                      add_comparison(json_array(), answers, count, answers->query.bytes));
    } else {
        print_sweeps_side_by_side(asked, answers, count);
    }
}

/* `out` is standard output or a page. */
static void print_crossovers(FILE *out, const answer_set *set)
{
    if (set->asked.kernel_count == 1)
        return;
    print_subtitle(out, "The quickest kernel");
    for (const answer *at = set->answers; at < set->answers + set->count;
         at += set->asked.kernel_count) {
        const char *line = "";
        for (size_t i = 0; i < json_array_size(at->crossovers); i++) {
            const json_t *row = json_array_get(at->crossovers, i);
            line = lasting_text("%s%s %s from %s", line, i ? "," : ":", json_text_at(row, "kernel"),
                                json_text_at(row, "from"));
        }
        print_remark(out, "%s on %s%s", count_text(at->query.ranks, "rank").text, at->on.label,
                     line);
    }
}

static void print_answers(const answer_set *set)
{
    const question *asked = &set->asked;
    size_t compared = set->count / asked->group_count;
    if (asked->flags.format != FORMAT_TABLE) {
        print_for_programs(set);
        return;
    }
    if (asked->group_count > 1 && asked->size_count == 1 && !asked->flags.explain) {
        json_t *rows = json_array();
        for (size_t first = 0; first < set->count; first += compared)
            add_comparison(rows, set->answers + first, compared, asked->sizes_bytes[0]);
        printf("%s of %s\n", model_word(MODEL_WORDS_OP, asked->query.op),
               answer_size_text(set->answers, asked->sizes_bytes[0]).text);
        print_section(NULL, comparison_columns, COUNT_OF(comparison_columns), rows);
    } else {
        for (size_t first = 0; first < set->count; first += compared) {
            fputs(first > 0 ? "\n\n" : "", stdout);
            print_group(asked, set->answers + first, compared);
        }
    }
    print_crossovers(stdout, set);
}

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

static void print_page(FILE *out, const void *context)
{
    const answer_set *set = context;
    int64_t bytes = set->asked.max_bytes;
    html_element(out, "aside", "At %s. 80%% of healthy clusters should fall between low and high.",
                 answer_size_text(set->answers, bytes).text);
    json_t *rows = add_comparison(json_array(), set->answers, set->count, bytes);
    page_section(out, NULL, comparison_columns + 1, COUNT_OF(comparison_columns) - 1, rows);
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

int predict_command(int argc, char **argv)
{
    static answer_set set;
    question *asked = &set.asked;
    question_parse(asked, argc, argv);
    if (asked->flags.batch)
        return predict_batch(&asked->flags);
    request_open_systems(&asked->flags, MAX_REPEATS);
    answer_set_fill(&set);
    const char *title = lasting_text("%s over %s", model_word(MODEL_WORDS_OP, asked->query.op),
                                     count_text(asked->query.ranks, "rank").text);
    request_write_page(&asked->flags, title, print_page, &set);
    print_answers(&set);
    return STATUS_OK;
}
