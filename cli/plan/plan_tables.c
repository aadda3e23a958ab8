#include "plan_tables.h"

#include "common/aligned_table.h"
#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE_WIDTH = 96,
    MOST_COLUMNS = 64
};

static const char *const time_parts[][2] = {{"compute_s", "compute"}, {"bubble_s", "bubble"},
                                            {"tp_exposed_s", "tp"},   {"cp_exposed_s", "cp"},
                                            {"ep_exposed_s", "ep"},   {"dp_exposed_s", "dp"},
                                            {"pp_exposed_s", "pp"}};

static bool is_true_at(const json_t *row, const char *key)
{
    return json_is_true(json_object_get(row, key));
}

static short_text bytes_at(const json_t *row, const char *key)
{
    return bytes_text(json_number_at(row, key));
}

static void print_notes(const json_t *owner)
{
    const json_t *notes = json_object_get(owner, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        fputs("  Note: ", stdout);
        print_plain(stdout, json_string_value(json_array_get(notes, i)));
        putchar('\n');
    }
}

static void print_heading(const json_t *model, const json_t *job)
{
    print_plain(stdout, json_text_at(model, "model_type"));
    printf(", %s billion parameters", number_text(json_number_at(model, "parameters") / 1e9).text);
    if (json_int_at(model, "experts"))
        printf(" (%s billion active)",
               number_text(json_number_at(model, "active_parameters") / 1e9).text);
    printf(", on %s: %s of %s a step, in %s\n", count_text(json_number_at(job, "gpus"), "GPU").text,
           count_text(json_number_at(job, "global_batch"), "sequence").text,
           count_text(json_number_at(job, "seq"), "token").text, json_text_at(job, "precision"));
    print_notes(model);
}

/* A copy of a layout, with the cells that only the table has. */
static json_t *shown_row(json_t *layout, bool marks_ties)
{
    json_t *row = json_copy(layout);
    double step_s = json_number_at(row, "step_s");
    json_put_formatted(row, "place", "%d%s", (int)json_int_at(row, "rank"),
                       marks_ties && is_true_at(row, "tied") ? "=" : "");
    json_put_formatted(row, "tokens", "%.0f", json_number_at(row, "tokens_per_s"));
    for (size_t i = 0; i < COUNT_OF(time_parts); i++) {
        double share = json_number_at(row, time_parts[i][0]) / step_s;
        json_put_text(row, time_parts[i][0], NULL);
        if (share > 0)
            json_put_formatted(row, time_parts[i][0], "%.1f", 100 * share);
    }
    if (!is_true_at(row, "fits"))
        json_put_formatted(row, "over", "%s", bytes_at(row, "excess_bytes").text);
    return row;
}

static bool any_row_has(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (*json_text_at(json_array_get(rows, i), key))
            return true;
    return false;
}

/* Columns of text that no row fills are left out. Releases `rows`. */
static void print_layouts(const char *title, table_column first, json_t *rows)
{
    static const table_column fixed[] = {
        {"tp", "tp", STYLE_NUMBER},
        {"cp", "cp", STYLE_NUMBER},
        {"ep", "ep", STYLE_NUMBER},
        {"dp", "dp", STYLE_NUMBER},
        {"pp", "pp", STYLE_NUMBER},
        {"vp", "vp", STYLE_NUMBER},
        {"micro_batch", "micro\nbatch", STYLE_NUMBER},
        {"zero", "zero", STYLE_NUMBER},
        {"recompute", "recompute", STYLE_TEXT},
        {"step_s", "step", STYLE_SECONDS},
        {"tokens", "tokens/s", STYLE_NUMBER},
        {"mfu", "MFU", STYLE_PERCENT},
        {"memory_bytes", "memory", STYLE_BYTES},
    };
    table_column columns[MOST_COLUMNS] = {first};
    memcpy(columns + 1, fixed, sizeof fixed);
    size_t count = 1 + COUNT_OF(fixed);
    if (any_row_has(rows, "over"))
        columns[count++] = (table_column){"over", "does not\nfit by", STYLE_NUMBER};
    char headings[COUNT_OF(time_parts)][16];
    for (size_t i = 0; i < COUNT_OF(time_parts); i++) {
        snprintf(headings[i], sizeof headings[i], "%s\n%%", time_parts[i][1]);
        if (any_row_has(rows, time_parts[i][0]))
            columns[count++] = (table_column){time_parts[i][0], headings[i], STYLE_NUMBER};
    }
    print_section(title, columns, count, rows);
}

static void print_verdict(const json_t *system)
{
    const json_t *best = json_object_get(system, "best");
    if (!is_true_at(best, "fits"))
        printf("  %s needs %s, which is %s over the limit of %s.\n",
               json_int_at(system, "searched") > 1 ? "Nothing fits. The nearest miss"
                                                   : "This layout does not fit: it",
               bytes_at(best, "memory_bytes").text, bytes_at(best, "excess_bytes").text,
               bytes_at(best, "memory_limit_bytes").text);
    else if (json_int_at(system, "tied") > 1)
        printf("  = %d layouts tie for first: they are within the model's error of %s.\n",
               (int)json_int_at(system, "tied"),
               percent_text(json_number_at(best, "expected_error_fraction")).text);
    printf("  Memory of the first: weights %s, gradients %s, optimiser %s, activations %s.\n",
           bytes_at(best, "weights_bytes").text, bytes_at(best, "gradients_bytes").text,
           bytes_at(best, "optimizer_bytes").text, bytes_at(best, "activations_bytes").text);
}

static void print_collectives(const json_t *best)
{
    static const table_column columns[] = {
        {"dimension", "", STYLE_TEXT},       {"purpose", "purpose", STYLE_TEXT},
        {"op", "operation", STYLE_TEXT},     {"ranks", "ranks", STYLE_NUMBER},
        {"tier", "tier", STYLE_TEXT},        {"bytes", "size", STYLE_BYTES},
        {"count", "count", STYLE_NUMBER},    {"time_s", "each", STYLE_SECONDS},
        {"total_s", "total", STYLE_SECONDS}, {"exposed_s", "exposed", STYLE_SECONDS},
    };
    json_t *rows = json_object_get(best, "collectives");
    if (rows)
        print_section("Collectives of the first layout, on one rank in one step", columns,
                      COUNT_OF(columns), json_incref(rows));
}

static void print_upgrades(const json_t *system)
{
    static const table_column columns[] = {{"link", "link", STYLE_TEXT},
                                           {"change", "change", STYLE_TEXT},
                                           {"step_s", "step", STYLE_SECONDS},
                                           {"saving_fraction", "saves", STYLE_PERCENT}};
    print_section("What an upgrade would give", columns, COUNT_OF(columns),
                  json_incref(json_object_get(system, "upgrades")));
}

/* Lines break between flags, so that they can be pasted into a shell. */
static void print_flags(const char *flags)
{
    fputs("\nMegatron-LM flags of the first layout\n ", stdout);
    for (int column = 1; *flags;) {
        const char *next = strstr(flags, " --");
        int length = next ? (int)(next - flags) : (int)strlen(flags);
        if (column > 1 && column + length > LINE_WIDTH) {
            fputs(" \\\n ", stdout);
            column = 1;
        }
        column += printf(" %.*s", length, flags);
        flags += length + (next != NULL);
    }
    putchar('\n');
}

/* Its layouts start at `*next`, which is moved past them. */
static void print_system(const json_t *system, const json_t *layouts, size_t *next)
{
    json_t *rows = json_array();
    do
        json_array_append_new(
            rows, shown_row(json_array_get(layouts, (*next)++), json_int_at(system, "tied") > 1));
    while (json_int_at(json_array_get(layouts, *next), "rank") > 1);
    putchar('\n');
    print_plain(stdout, json_text_at(system, "system"));
    printf(": %s weighed\n", count_text(json_number_at(system, "searched"), "layout").text);
    print_layouts("Layouts, with the share of the step in compute, the bubble and exposed traffic",
                  (table_column){"place", "", STYLE_TEXT}, rows);
    print_verdict(system);
    const json_t *best = json_object_get(system, "best");
    print_collectives(best);
    print_upgrades(system);
    print_flags(json_text_at(best, "megatron_flags"));
    print_notes(best);
}

static void print_side_by_side(const json_t *systems)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(systems); i++)
        json_array_append_new(
            rows, shown_row(json_object_get(json_array_get(systems, i), "best"), false));
    print_layouts("Side by side, each with its best layout",
                  (table_column){"system", "system", STYLE_TEXT}, rows);
}

/* Every member of a layout that is a single value is a column. */
static void print_csv(const json_t *layouts)
{
    table_column columns[MOST_COLUMNS];
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach(json_array_get(layouts, 0), key, value)
    {
        if (!json_is_array(value) && count < MOST_COLUMNS)
            columns[count++] = (table_column){key, NULL, STYLE_TEXT};
    }
    table_print(stdout, FORMAT_CSV, columns, count, layouts);
}

/* CSV has no place for them. */
static void warn_of_notes(const json_t *model)
{
    const json_t *notes = json_object_get(model, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        warn_user("%s", json_string_value(json_array_get(notes, i)));
}

void print_plan(const json_t *result, output_format format)
{
    const json_t *layouts = json_object_get(result, "layouts");
    const json_t *systems = json_object_get(result, "systems");
    if (format == FORMAT_JSON) {
        json_print(stdout, result);
    } else if (format == FORMAT_CSV) {
        warn_of_notes(json_object_get(result, "model"));
        print_csv(layouts);
    } else {
        print_heading(json_object_get(result, "model"), json_object_get(result, "job"));
        for (size_t i = 0, next = 0; i < json_array_size(systems); i++)
            print_system(json_array_get(systems, i), layouts, &next);
        if (json_array_size(systems) > 1)
            print_side_by_side(systems);
    }
}
