#include "prediction_tables.h"

#include "common/aligned_table.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void print_predictions_for_programs(json_t *rows, output_format format)
{
    static const table_column columns[] = {
        {.key = "system"},
        {.key = "op"},
        {.key = "ranks"},
        {.key = "nodes"},
        {.key = "bytes"},
        {.key = "predicted_us"},
        {.key = "low_us"},
        {.key = "high_us"},
        {.key = "latency_us"},
        {.key = "transfer_us"},
        {.key = "algorithm_bandwidth_bytes_per_s"},
        {.key = "bus_bandwidth_bytes_per_s"},
        {.key = "algorithm"},
        {.key = "protocol"},
        {.key = "limiting_tier"},
        {.key = "evidence"},
    };
    table_print_named(stdout, format, "predictions", columns, COUNT_OF(columns), rows);
}

static void print_title(const json_t *row, bool with_size, bool with_system)
{
    fputs(json_text_at(row, "op"), stdout);
    if (with_size)
        printf(" of %s", bytes_text(json_number_at(row, "bytes")).text);
    printf(" over %s", count_text(json_number_at(row, "ranks"), "rank").text);
    if (with_system) {
        fputs(" on ", stdout);
        print_plain(stdout, json_text_at(row, "system"));
    }
    fputs("\n\n", stdout);
}

static void print_slice(const json_t *placement)
{
    const json_t *slice = json_object_get(placement, "slice");
    char wrapped[MODEL_MAX_AXES + 1] = "";
    for (size_t axis = 0; axis < json_array_size(slice); axis++) {
        printf("%s%lld", axis ? "x" : " of ", json_integer_value(json_array_get(slice, axis)));
        if (json_is_true(json_array_get(json_object_get(placement, "wraps"), axis)))
            wrapped[strlen(wrapped)] = "xyz"[axis];
    }
    printf(", %s%s", wrapped[0] ? "wrapping around on " : "with no wraparound", wrapped);
}

static void print_placement(const json_t *row)
{
    const json_t *placement = json_object_get(row, "placement");
    double nodes = json_number_at(row, "nodes");
    fputs("  Placement   ", stdout);
    if (json_array_size(json_object_get(placement, "slice")) > 0) {
        fputs(count_text(nodes, "slice").text, stdout);
        print_slice(placement);
    } else {
        double fullest = json_number_at(placement, "ranks_per_node");
        printf("%s of %s%s, in %s", count_text(nodes, "node").text,
               fullest * nodes > json_number_at(row, "ranks") ? "up to " : "",
               count_text(fullest, "rank").text,
               count_text(json_number_at(placement, "domains"), "scale-up domain").text);
    }
    if (json_int_at(placement, "siblings") > 1)
        printf("; %lld such groups run at once", json_int_at(placement, "siblings"));
    putchar('\n');
}

static void print_evidence(const json_t *row)
{
    static const char *const meanings[] = {
        [MODEL_EVIDENCE_SPECIFICATION] = "data sheets alone, with no timings of this hardware",
        [MODEL_EVIDENCE_EXTRAPOLATED] = "from timings of related hardware, operations or scales",
        [MODEL_EVIDENCE_MEASURED] = "timings of this system and operation, up to this scale",
    };
    const char *word = json_text_at(row, "evidence");
    int evidence = 0;
    model_parse_word(MODEL_WORDS_EVIDENCE, word, &evidence, NULL);
    printf("  Evidence    %s: %s\n", word, meanings[evidence]);
}

static short_text time_at(const json_t *row, const char *key_us)
{
    return time_text(json_number_at(row, key_us) / 1e6);
}

void print_summary(const json_t *row)
{
    print_title(row, true, true);
    printf("  Time        %s; %s to %s on 80%% of healthy clusters\n",
           time_at(row, "predicted_us").text, time_at(row, "low_us").text,
           time_at(row, "high_us").text);
    printf("  Made of     %s of latency and %s of transfer\n", time_at(row, "latency_us").text,
           time_at(row, "transfer_us").text);
    printf("  Bandwidth   %s busbw, %s algbw\n",
           rate_text(json_number_at(row, "bus_bandwidth_bytes_per_s")).text,
           rate_text(json_number_at(row, "algorithm_bandwidth_bytes_per_s")).text);
    printf("  Algorithm   %s, with the %s protocol\n", json_text_at(row, "algorithm"),
           json_text_at(row, "protocol"));
    if (json_text_at(row, "limiting_tier")[0])
        printf("  Limited by  %s\n", json_text_at(row, "limiting_tier"));
    print_placement(row);
    print_evidence(row);
}

void print_sweep(const json_t *rows)
{
    static const table_column columns[] = {
        {"bytes", "size\n(B)", STYLE_NUMBER},
        {"predicted_us", "time\n(us)", STYLE_TWO_DECIMALS},
        {"algorithm_bandwidth_bytes_per_s", "algbw\n(GB/s)", STYLE_GIGABYTES_PER_S},
        {"bus_bandwidth_bytes_per_s", "busbw\n(GB/s)", STYLE_GIGABYTES_PER_S},
        {"low_us", "low\n(us)", STYLE_TWO_DECIMALS},
        {"high_us", "high\n(us)", STYLE_TWO_DECIMALS},
        {"algorithm", "algorithm", STYLE_TEXT},
        {"protocol", "protocol", STYLE_TEXT},
        {"limiting_tier", "limited by", STYLE_TEXT},
    };
    const json_t *first = json_array_get(rows, 0);
    print_title(first, false, true);
    print_placement(first);
    print_evidence(first);
    putchar('\n');
    aligned_table_print(stdout, "  ", columns, COUNT_OF(columns), rows);
}

const table_column comparison_columns[COMPARISON_COLUMN_COUNT] = {
    {"system", "system", STYLE_TEXT},
    {"nodes", "nodes", STYLE_NUMBER},
    {"predicted_us", "time", STYLE_MICROSECONDS},
    {"over_best", "x best", STYLE_TWO_DECIMALS},
    {"low_us", "low", STYLE_MICROSECONDS},
    {"high_us", "high", STYLE_MICROSECONDS},
    {"bus_bandwidth_bytes_per_s", "busbw", STYLE_RATE},
    {"algorithm", "algorithm", STYLE_TEXT},
    {"limiting_tier", "limited by", STYLE_TEXT},
    {"evidence", "evidence", STYLE_TEXT},
};

void compare_with_best(json_t *rows)
{
    double best_us = INFINITY;
    for (size_t i = 0; i < json_array_size(rows); i++)
        best_us = fmin(best_us, json_number_at(json_array_get(rows, i), "predicted_us"));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_put_number(row, "over_best", json_number_at(row, "predicted_us") / best_us);
    }
}

void print_comparison(json_t *rows)
{
    compare_with_best(rows);
    print_title(json_array_get(rows, 0), true, false);
    aligned_table_print(stdout, "  ", comparison_columns, COUNT_OF(comparison_columns), rows);
}

/* Copies one column of a system's rows into `merged`. `labels` owns its strings. */
static table_column merge_column(json_t *merged, const json_t *rows, size_t first_row,
                                 table_column source, json_t *labels)
{
    json_t *label = json_add_row(labels);
    const char *system = json_text_at(json_array_get(rows, first_row), "system");
    json_put_formatted(label, "key", "%zu", json_array_size(labels));
    json_put_formatted(label, "heading", "%s\n%s", source.style == STYLE_TWO_DECIMALS ? system : "",
                       source.heading);
    const char *key = json_text_at(label, "key");
    for (size_t i = 0; i < json_array_size(merged); i++)
        json_object_set(json_array_get(merged, i), key,
                        json_object_get(json_array_get(rows, first_row + i), source.key));
    return (table_column){key, json_text_at(label, "heading"), source.style};
}

void print_sweeps_side_by_side(const json_t *rows, size_t system_count)
{
    static const table_column for_each_system[] = {
        {"predicted_us", "time (us)", STYLE_TWO_DECIMALS},
        {"bus_bandwidth_bytes_per_s", "busbw (GB/s)", STYLE_GIGABYTES_PER_S},
    };
    size_t size_count = json_array_size(rows) / system_count;
    json_t *merged = json_array();
    json_t *labels = json_array();
    for (size_t i = 0; i < size_count; i++)
        json_put_integer(json_add_row(merged), "bytes",
                         json_int_at(json_array_get(rows, i), "bytes"));
    table_column *columns = allocate(1 + system_count * COUNT_OF(for_each_system), sizeof *columns);
    size_t count = 0;
    columns[count++] = (table_column){"bytes", "size (B)", STYLE_NUMBER};
    for (size_t system = 0; system < system_count; system++)
        for (size_t i = 0; i < COUNT_OF(for_each_system); i++)
            columns[count++] =
                merge_column(merged, rows, system * size_count, for_each_system[i], labels);
    print_title(json_array_get(rows, 0), false, false);
    aligned_table_print(stdout, "  ", columns, count, merged);
    free(columns);
    json_decref(labels);
    json_decref(merged);
}
