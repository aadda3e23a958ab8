#include "plan_page.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "report/bar_chart.h"
#include "report/page.h"

enum {
    MAX_BARS = 50
};

static const bar_part time_parts[] = {{"compute_s", "compute"}, {"bubble_s", "pipeline bubble"},
                                      {"tp_exposed_s", "TP"},   {"cp_exposed_s", "CP"},
                                      {"ep_exposed_s", "EP"},   {"dp_exposed_s", "DP"},
                                      {"pp_exposed_s", "PP"}};

static bool is_true_at(const json_t *row, const char *key)
{
    return json_is_true(json_object_get(row, key));
}

/* "tp 8, dp 4, pp 2" */
static void put_degrees(json_t *bar, const char *key)
{
    static const char *const names[] = {"tp", "cp", "ep", "dp", "pp", "vp"};
    json_put_text(bar, key, "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *so_far = json_text_at(bar, key);
        if (json_int_at(bar, names[i]) > 1)
            json_put_formatted(bar, key, "%s%s%s %lld", so_far, so_far[0] ? ", " : "", names[i],
                               json_int_at(bar, names[i]));
    }
    if (!json_text_at(bar, key)[0])
        json_put_text(bar, key, "one GPU");
}

static json_t *bar_of(json_t *layout, bool marks_ties)
{
    json_t *bar = json_copy(layout);
    put_degrees(bar, "label");
    json_put_formatted(bar, "detail", "micro-batch %lld, zero %lld, recompute %s",
                       json_int_at(bar, "micro_batch"), json_int_at(bar, "zero"),
                       json_text_at(bar, "recompute"));
    short_text step = time_text(json_number_at(bar, "step_s"));
    if (is_true_at(bar, "fits"))
        json_put_formatted(bar, "note", "%s, MFU %s, %s%s", step.text,
                           percent_text(json_number_at(bar, "mfu")).text,
                           bytes_text(json_number_at(bar, "memory_bytes")).text,
                           marks_ties && is_true_at(bar, "tied") ? ", tied" : "");
    else
        json_put_formatted(bar, "note", "%s; %s too large", step.text,
                           bytes_text(json_number_at(bar, "excess_bytes")).text);
    json_object_set_new(bar, "is_marked", json_boolean(!is_true_at(bar, "fits")));
    return bar;
}

/* Releases `bars`. */
static void print_bars(FILE *out, json_t *bars)
{
    bar_chart_draw(out, "The time of a step, in parts", time_parts, COUNT_OF(time_parts), bars);
    json_decref(bars);
}

static void print_notes(FILE *out, const json_t *owner)
{
    const json_t *notes = json_object_get(owner, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        html_element(out, "aside", "Note: %s", json_string_value(json_array_get(notes, i)));
}

static void print_side_by_side(FILE *out, const json_t *systems)
{
    json_t *bars = json_array();
    for (size_t i = 0; i < json_array_size(systems); i++) {
        json_t *bar = bar_of(json_object_get(json_array_get(systems, i), "best"), false);
        put_degrees(bar, "detail");
        json_put_text(bar, "label", json_text_at(bar, "system"));
        json_array_append_new(bars, bar);
    }
    html_element(out, "h2", "Side by side, each with its best layout");
    print_bars(out, bars);
}

/* Its layouts start at `*next`, which is moved past them. */
static void print_layouts(FILE *out, const json_t *system, const json_t *layouts, size_t *next)
{
    json_t *bars = json_array();
    json_int_t ties = json_int_at(system, "tied");
    do {
        if (json_array_size(bars) < MAX_BARS)
            json_array_append_new(bars, bar_of(json_array_get(layouts, *next), ties > 1));
    } while (json_int_at(json_array_get(layouts, ++*next), "rank") > 1);
    html_element(out, "h2", "Layouts on %s", json_text_at(system, "system"));
    if (!is_true_at(json_object_get(system, "best"), "fits"))
        html_element(out, "p", "Nothing fits in memory. These are the nearest misses.");
    html_element(
        out, "aside", "The first %zu, of %s weighed. Traffic counts where it is not hidden.",
        json_array_size(bars), count_text(json_number_at(system, "searched"), "layout").text);
    if (ties > 1)
        html_element(
            out, "aside", "%lld tie for first: they are within the model's error of %s.", ties,
            percent_text(json_number_at(json_array_get(bars, 0), "expected_error_fraction")).text);
    print_bars(out, bars);
}

static void print_details(FILE *out, const json_t *system)
{
    static const table_column upgrade_columns[] = {{"link", "upgrade", STYLE_TEXT},
                                                   {"change", "change", STYLE_TEXT},
                                                   {"step_s", "step", STYLE_SECONDS},
                                                   {"saving_fraction", "saves", STYLE_PERCENT}};
    const json_t *best = json_object_get(system, "best");
    page_table(out, NULL, upgrade_columns, COUNT_OF(upgrade_columns),
               json_object_get(system, "upgrades"));
    html_element(out, "h3", "Megatron-LM flags of the first layout");
    page_command(out, json_text_at(best, "megatron_flags"));
    print_notes(out, best);
}

static void print_body(FILE *out, const void *result)
{
    const json_t *systems = json_object_get(result, "systems");
    print_notes(out, json_object_get(result, "model"));
    if (json_array_size(systems) > 1)
        print_side_by_side(out, systems);
    for (size_t i = 0, next = 0; i < json_array_size(systems); i++) {
        print_layouts(out, json_array_get(systems, i), json_object_get(result, "layouts"), &next);
        print_details(out, json_array_get(systems, i));
    }
}

bool plan_page_write(const char *path, const json_t *result, model_error *error)
{
    const json_t *model = json_object_get(result, "model");
    char title[256];
    snprintf(title, sizeof title, "%.100s, %s billion parameters, on %s",
             json_text_at(model, "model_type"),
             number_text(json_number_at(model, "parameters") / 1e9).text,
             count_text(json_number_at(json_object_get(result, "job"), "gpus"), "GPU").text);
    return page_write(path, title, print_body, result, error);
}
