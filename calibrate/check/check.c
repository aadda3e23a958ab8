#include "check/check.h"

#include "commands.h"
#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_OTHER_CAUSES = 3,
    MAX_NOTES = 12,
    STATUS_TOO_LITTLE_DATA = 3
};

/* If the best cause leaves a mean residual above this, we say that no one cause explains it. */
static const double MAX_CONVINCING_RESIDUAL = 0.25;

static const table_column curve_columns[] = {
    {"run", "run", STYLE_TEXT},
    {"line", "line", STYLE_NUMBER},
    {"curve", "curve", STYLE_TEXT},
    {"timings", "timings", STYLE_NUMBER},
    {"small_slowdown", "slowdown at\nsmall sizes", STYLE_TWO_DECIMALS},
    {"large_slowdown", "at large\nsizes", STYLE_TWO_DECIMALS},
    {"top_slowdown", "at the\nlargest", STYLE_TWO_DECIMALS},
    {"slowdown", "at all\nsizes", STYLE_TWO_DECIMALS},
    {"largest_bytes", "largest\nsize", STYLE_BYTES},
    {"bus_bandwidth_bytes_per_s", "its busbw\nGB/s", STYLE_GIGABYTES_PER_S},
    {"expected_bus_bandwidth_bytes_per_s", "expected\nGB/s", STYLE_GIGABYTES_PER_S},
    {"verdict", "verdict", STYLE_TEXT},
};

/* Pages show the advice in a column, and a terminal shows it below the table. */
static const table_column cause_columns[] = {{"title", "cause", STYLE_TEXT},
                                             {"detail", "simulated by", STYLE_TEXT},
                                             {"error_left_fraction", "unexplained", STYLE_PERCENT},
                                             {"look_at", "what to look at next", STYLE_TEXT}};

static void print_causes(const verdict *judged)
{
    const cause *first = judged->causes;
    bool is_seen = first->score < 0;
    if (judged->cause_count > 0) {
        printf("\n%s: %s", judged->health == HEALTH_DEGRADED ? "Likely cause" : "What may slow it",
               first->what->title);
        if (first->detail[0])
            printf(is_seen ? "\n  %s" : ", as if %s", first->detail);
        printf("\nWhat to look at next: %s\n", first->what->look_at);
    }
    if (judged->cause_count == 0 || (!is_seen && first->residual > MAX_CONVINCING_RESIDUAL))
        puts(
            "\nNo one cause explains all of it. Compare the library's version and settings with a\n"
            "healthy cluster's, and time one node, then pairs of nodes.");
    json_t *others = cause_rows(judged);
    for (size_t i = judged->cause_count; i-- > 0;)
        if (i == 0 || i > MAX_OTHER_CAUSES ||
            (is_seen && first[i].residual > MAX_CONVINCING_RESIDUAL))
            json_array_remove(others, i);
    print_section("Other causes that would fit, best first", cause_columns,
                  COUNT_OF(cause_columns) - 1, others);
}

static void print_notes(const char *title, const name_list *notes)
{
    for (size_t i = 0; i < notes->count && i < MAX_NOTES; i++)
        printf("%-9s%s\n", i == 0 ? title : "", notes->names[i]);
    if (notes->count > MAX_NOTES)
        printf("%-9sand %zu more\n", "", notes->count - MAX_NOTES);
}

void check_print(const check_result *result, output_format format)
{
    const verdict *judged = &result->judged;
    json_t *document = check_json(result);
    if (format == FORMAT_TABLE) {
        printf("Verdict against %s: %s\n", model_system_name(result->against.system),
               result->headline);
        if (judged->health == HEALTH_DEGRADED ||
            (judged->health == HEALTH_HEALTHY && judged->cause_count > 0 &&
             judged->causes->residual <= MAX_CONVINCING_RESIDUAL))
            print_causes(judged);
        if (result->against.found.count + result->against.assumed.count > 0)
            putchar('\n');
        print_notes("Found:", &result->against.found);
        print_notes("Assumed:", &result->against.assumed);
        if (judged->curve_count > 0)
            putchar('\n');
    }
    if (format == FORMAT_JSON)
        json_print(stdout, document);
    else if (format == FORMAT_CSV || judged->curve_count > 0)
        table_print(stdout, format, curve_columns, COUNT_OF(curve_columns),
                    json_object_get(document, "curves"));
    json_decref(document);
}

static bool is_one_run(const verdict *judged)
{
    for (size_t i = 1; i < judged->curve_count; i++)
        if (judged->curves[i].is_pooled || strcmp(judged->curves[i].samples.items->timing.run,
                                                  judged->curves->samples.items->timing.run) != 0)
            return false;
    return true;
}

void check_print_page_tables(FILE *out, const verdict *judged)
{
    page_section(out, "Likely causes, best first", cause_columns, COUNT_OF(cause_columns),
                 cause_rows(judged));
    size_t first = is_one_run(judged) ? 2 : 0; /* "run" and "line" would crowd the rest */
    page_section(out, "Each curve's time over what was expected", curve_columns + first,
                 COUNT_OF(curve_columns) - first, curve_rows(judged));
}

/* A link's timing may be per streamed message, so the interval is scaled as the time is. */
static void add_samples(curve_set *curves, const model_system *system, const model_system *base,
                        sample_span samples)
{
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        model_prediction prediction = sample_prediction(system, item);
        double scale = sample_time_s(system, item) / prediction.time_s;
        size_point point = size_point_of(item->timing.query.bytes, &prediction);
        point.predicted_s *= scale;
        point.low_s *= scale;
        point.high_s *= scale;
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

static void print_page_body(FILE *out, const void *context)
{
    const check_result *result = context;
    const found_system *against = &result->against;
    html_element(out, "p", "Verdict: %s", result->headline);
    for (size_t i = 0; i < against->found.count && i < MAX_NOTES; i++)
        html_element(out, "p", "Found: %s.", against->found.names[i]);
    for (size_t i = 0; i < against->assumed.count; i++)
        html_element(out, "p", "Assumed: %s.", against->assumed.names[i]);
    check_print_page_tables(out, &result->judged);
    curve_set curves = sample_curves(against->system, NULL, result->usable);
    print_residual_section(out, &curves);
    print_curves_section(out, &curves);
    curve_set_clear(&curves);
}

bool check_page_write(const char *path, const check_result *result, model_error *error)
{
    char title[256];
    snprintf(title, sizeof title, "Timings against %.200s",
             model_system_name(result->against.system));
    return page_write(path, title, print_page_body, result, error);
}

int check_command(int argc, char **argv)
{
    static const int statuses[] = {[HEALTH_HEALTHY] = STATUS_OK,
                                   [HEALTH_DEGRADED] = STATUS_CHECK_FAILED,
                                   [HEALTH_UNKNOWN] = STATUS_TOO_LITTLE_DATA};
    const char *name = NULL;
    const char *run = NULL;
    output_format format = FORMAT_TABLE;
    const char *page = NULL;
    option_values settings = {0};
    import_hints hints = {0};
    const option_spec options[] = {{"system", "SYSTEM",
                                    "the system to expect, if not the one that the files show",
                                    .value = &name},
                                   SET_OPTION(&settings),
                                   RUN_OPTION(&run),
                                   FORMAT_OPTION(&format),
                                   REPORT_OPTION(&page),
                                   IMPORT_HINT_OPTIONS(&hints)};
    command_line line = {
        .usage = "calibrate check [OPTION]... FILE...",
        .description =
            "Says whether timings are normal and, if not, the likely cause. A FILE is\n"
            "anything that `import` or `topology` reads, a log of NCCL_DEBUG=INFO, a job\n"
            "script, or a folder of them. Exits with 0 if the timings are healthy, 1 if\n"
            "they are degraded, and 3 if there are too few to say.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    page_check_path(page);
    model_error error;
    model_system *system = name ? system_open_with(name, NULL, &error) : NULL;
    die_unless(!name || system, &error);
    model_override *overrides = overrides_of_settings(&settings);
    check_request request = {line.operands, line.operand_count, hints,         run,
                             system,        overrides,          settings.count};
    check_result result;
    die_unless(check_files(&request, &result, &error), &error);
    die_unless(!page || check_page_write(page, &result, &error), &error);
    if (settings.count > 0)
        warn_of_unused_keys(result.against.system);
    check_print(&result, format);
    int status = statuses[result.judged.health];
    check_result_free(&result);
    free(overrides);
    model_system_close(system);
    return status;
}
