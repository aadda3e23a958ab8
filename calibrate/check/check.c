#include "check/check.h"

#include "common/aligned_table.h"
#include "measure/support/allocate.h"
#include "report/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CAUSES_ADVISED = 3
};

/* With more than this left over, even the best cause is only part of the story. */
static const double LARGEST_CONVINCING_MISFIT = 0.25;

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

static void add_curve_row(json_t *rows, const model_system *system, const curve_verdict *curve)
{
    static const char *const keys[STRETCH_COUNT] = {"small_slowdown", "large_slowdown",
                                                    "top_slowdown", "slowdown"};
    const sample *last = &curve->samples.items[curve->samples.count - 1];
    const model_query *query = &last->timing.query;
    json_t *row = json_add_row(rows);
    json_put_text(row, "run", curve->is_pooled ? NULL : last->timing.run);
    json_put_text(row, "curve", curve_verdict_label(curve).text);
    json_put_integer(row, "timings", (json_int_t)curve->samples.count);
    for (int which = 0; which < STRETCH_COUNT; which++)
        json_put_number(row, keys[which],
                        curve->stretches[which].timings ? curve->stretches[which].slowdown : NAN);
    if (!curve->is_pooled) {
        double bus_bytes = (double)query->bytes * model_bus_factor(query->op, query->ranks);
        json_put_integer(row, "line", curve->samples.items->timing.line);
        json_put_integer(row, "largest_bytes", query->bytes);
        json_put_number(row, "bus_bandwidth_bytes_per_s", bus_bytes / last->timing.time_s);
        json_put_number(row, "expected_bus_bandwidth_bytes_per_s",
                        bus_bytes / sample_time_s(system, last));
    }
    json_put_text(row, "verdict",
                  curve->health == HEALTH_HEALTHY && curve->is_slow ? "slow"
                                                                    : health_words[curve->health]);
}

static json_t *curve_rows(const model_system *system, const verdict *judged)
{
    json_t *rows = json_array();
    model_system *bare = system_without_software(system);
    for (const curve_verdict *curve = judged->curves; curve < judged->curves + judged->curve_count;
         curve++)
        add_curve_row(rows, sample_is_link(curve->samples.items) ? bare : system, curve);
    model_system_close(bare);
    return rows;
}

static json_t *cause_rows(const cause_list *causes)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < causes->count; i++) {
        const cause *item = &causes->items[i];
        json_t *row = json_add_row(rows);
        json_put_text(row, "cause", item->what->key);
        json_put_text(row, "title", item->what->title);
        json_put_text(row, "detail", item->detail);
        json_put_number(row, "error_left_fraction", expm1(item->misfit));
        json_put_text(row, "look_at", item->what->look_at);
    }
    return rows;
}

static void print_causes(const cause_list *causes)
{
    static const table_column columns[] = {{"title", "cause", STYLE_TEXT},
                                           {"detail", "as if", STYLE_TEXT},
                                           {"error_left_fraction", "error left", STYLE_PERCENT}};
    print_section("Likely causes, best first", columns, COUNT_OF(columns), cause_rows(causes));
    if (causes->count == 0 || causes->items->misfit > LARGEST_CONVINCING_MISFIT)
        puts(
            "\nNo one cause explains all of it. Compare the library's version and settings with a\n"
            "healthy cluster's, and time one node, then pairs of nodes.");
    if (causes->count > 0)
        puts("\nWhat to look at next");
    for (size_t i = 0; i < causes->count && i < MOST_CAUSES_ADVISED; i++)
        printf("  %zu. %s\n", i + 1, causes->items[i].what->look_at);
}

health check_timings(const model_system *system, evidence timings, output_format format)
{
    cause_list causes;
    verdict judged = diagnose(system, timings, &causes);
    json_t *document = json_pack("{sssoso}", "verdict", health_words[judged.health], "causes",
                                 cause_rows(&causes), "curves", curve_rows(system, &judged));
    if (format == FORMAT_JSON)
        json_print(stdout, document);
    else if (format == FORMAT_CSV || judged.curve_count > 0)
        table_print(stdout, format, curve_columns, COUNT_OF(curve_columns),
                    json_object_get(document, "curves"));
    if (format == FORMAT_TABLE) {
        printf("\nVerdict against %s: ", model_system_name(system));
        verdict_print_sentence(&judged, stdout);
        if (judged.health == HEALTH_DEGRADED || causes.count > 0)
            print_causes(&causes);
    }
    json_decref(document);
    free(causes.items);
    verdict_free(&judged);
    return judged.health;
}

static bool is_one_run(const json_t *rows)
{
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (strcmp(json_text_at(json_array_get(rows, i), "run"),
                   json_text_at(json_array_get(rows, 0), "run")) != 0)
            return false;
    return true;
}

void check_print_page_tables(FILE *out, const model_system *system, const verdict *judged,
                             const cause_list *causes)
{
    static const table_column cause_columns[] = {
        {"title", "cause", STYLE_TEXT},
        {"detail", "as if", STYLE_TEXT},
        {"error_left_fraction", "error left", STYLE_PERCENT},
        {"look_at", "what to look at next", STYLE_TEXT}};
    json_t *rows = cause_rows(causes);
    page_table(out, "Likely causes, best first", cause_columns, COUNT_OF(cause_columns), rows);
    json_decref(rows);
    rows = curve_rows(system, judged);
    size_t first = is_one_run(rows) ? 2 : 0; /* "run" and "line" would crowd the rest */
    page_table(out, "Each curve's time over what was expected", curve_columns + first,
               COUNT_OF(curve_columns) - first, rows);
    json_decref(rows);
}
