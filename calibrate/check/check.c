#include "check/check.h"

#include "common/aligned_table.h"
#include "measure/check/check_json.h"
#include "measure/support/allocate.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum {
    MAX_CAUSES_ADVISED = 3
};

/* If the best cause leaves a mean residual above this, we say that no one cause explains it. */
static const double MAX_CONVINCING_RESIDUAL = 0.25;

static const table_column curve_columns[] = {
    {"run", "run", STYLE_TEXT},
    {"line", "line", STYLE_NUMBER},
    {"curve", "curve", STYLE_TEXT},
    {"timings", "timings", STYLE_NUMBER},
    {"small_slowdown", "time/expected\nat small sizes", STYLE_TWO_DECIMALS},
    {"large_slowdown", "\nat large", STYLE_TWO_DECIMALS},
    {"top_slowdown", "\nat the top", STYLE_TWO_DECIMALS},
    {"slowdown", "\noverall", STYLE_TWO_DECIMALS},
    {"largest_bytes", "largest\nsize", STYLE_BYTES},
    {"bus_bandwidth_bytes_per_s", "its bus\nGB/s", STYLE_GIGABYTES_PER_S},
    {"expected_bus_bandwidth_bytes_per_s", "\nexpected", STYLE_GIGABYTES_PER_S},
    {"verdict", "verdict", STYLE_TEXT},
};

/* Pages show the advice in a column, and a terminal shows it below the table. */
static const table_column cause_columns[] = {{"title", "cause", STYLE_TEXT},
                                             {"detail", "as if", STYLE_TEXT},
                                             {"error_left_fraction", "error left", STYLE_PERCENT},
                                             {"look_at", "what to look at next", STYLE_TEXT}};

static void print_causes(const diagnosis *result)
{
    print_section("Likely causes, best first", cause_columns, COUNT_OF(cause_columns) - 1,
                  cause_rows(result));
    if (result->cause_count == 0 || result->causes->residual > MAX_CONVINCING_RESIDUAL)
        puts(
            "\nNo one cause explains all of it. Compare the library's version and settings with a\n"
            "healthy cluster's, and time one node, then pairs of nodes.");
    if (result->cause_count > 0)
        puts("\nWhat to look at next");
    for (size_t i = 0; i < result->cause_count && i < MAX_CAUSES_ADVISED; i++)
        printf("  %zu. %s\n", i + 1, result->causes[i].what->look_at);
}

void check_print(const model_system *system, const diagnosis *result, output_format format)
{
    const verdict *judged = &result->judged;
    json_t *document = diagnosis_json(result);
    json_t *curves = json_object_get(document, "curves");
    if (format == FORMAT_JSON)
        json_print(stdout, document);
    else if (format == FORMAT_CSV || judged->curve_count > 0)
        table_print(stdout, format, curve_columns, COUNT_OF(curve_columns), curves);
    json_decref(document);
    if (format != FORMAT_TABLE)
        return;
    printf("\nVerdict against %s: ", model_system_name(system));
    verdict_print_sentence(judged, stdout);
    if (judged->health == HEALTH_DEGRADED || result->cause_count > 0)
        print_causes(result);
}

static bool is_one_run(const verdict *judged)
{
    for (size_t i = 1; i < judged->curve_count; i++)
        if (judged->curves[i].is_pooled || strcmp(judged->curves[i].samples.items->timing.run,
                                                  judged->curves->samples.items->timing.run) != 0)
            return false;
    return true;
}

void check_print_page_tables(FILE *out, const diagnosis *result)
{
    json_t *rows = cause_rows(result);
    page_table(out, "Likely causes, best first", cause_columns, COUNT_OF(cause_columns), rows);
    json_decref(rows);
    rows = curve_rows(&result->judged);
    size_t first = is_one_run(&result->judged) ? 2 : 0; /* "run" and "line" would crowd the rest */
    page_table(out, "Each curve's time over what was expected", curve_columns + first,
               COUNT_OF(curve_columns) - first, rows);
    json_decref(rows);
}

/* A link's timing may be per streamed message, so the interval is scaled as the time is. */
static size_point point_of(const model_system *system, const sample *item)
{
    model_prediction prediction = sample_prediction(system, item);
    double scale = sample_time_s(system, item) / prediction.time_s;
    size_point point = size_point_of(item->timing.query.bytes, &prediction);
    point.predicted_s *= scale;
    point.low_s *= scale;
    point.high_s *= scale;
    return point;
}

static void add_samples(curve_set *curves, const model_system *system, const model_system *base,
                        sample_span samples)
{
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        size_point point = point_of(system, item);
        point.uncalibrated_s = base ? sample_time_s(base, item) : 0;
        curve_set_add(curves, &item->timing, point);
    }
}

curve_set sample_curves(const model_system *system, const model_system *base, sample_set timings)
{
    curve_set curves = {0};
    add_samples(&curves, system, base, timings.collectives);
    model_system *hardware_only = system_without_software(system);
    model_system *base_hardware_only = base ? system_without_software(base) : NULL;
    add_samples(&curves, hardware_only, base_hardware_only, timings.links);
    model_system_close(hardware_only);
    model_system_close(base_hardware_only);
    curve_set_sort(&curves);
    return curves;
}

typedef struct check_page {
    const diagnosis *result;
    curve_set curves;
} check_page;

static void print_verdict(FILE *out, const void *judged)
{
    fputs("Verdict: ", out);
    verdict_print_sentence(judged, out);
}

static void print_page_body(FILE *out, const void *context)
{
    const check_page *page = context;
    page_paragraphs(out, print_verdict, &page->result->judged);
    check_print_page_tables(out, page->result);
    print_residual_section(out, &page->curves);
    print_curves_section(out, &page->curves);
}

bool check_page_write(const char *path, const model_system *system, sample_set timings,
                      const diagnosis *result, model_error *error)
{
    check_page page = {result, sample_curves(system, NULL, timings)};
    char title[256];
    snprintf(title, sizeof title, "Timings against %.200s", model_system_name(system));
    bool ok = page_write(path, title, print_page_body, &page, error);
    curve_set_clear(&page.curves);
    return ok;
}
