/* Prints answers as a summary, a sweep or a comparison, or as CSV or JSON. */
#include "answer_output.h"

#include "common/table.h"
#include "crossovers.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    KERNEL_COLUMNS =
        4 /* the last of the CSV, which a question about neither kernels nor tokens lacks */
};

/* Answers that are compared on one system and group: a sweep of sizes for each kernel. */
typedef struct kernel_sweeps {
    size_t kernel_count;
    size_t size_count;
} kernel_sweeps;

/* Gives each row the crossovers of its system and group, and the first of them that is its own. */
static void put_crossovers(json_t *rows, const answer *answers, kernel_sweeps sweeps)
{
    size_t compared = sweeps.kernel_count * sweeps.size_count;
    for (size_t first = 0; first < json_array_size(rows); first += compared) {
        json_t *crossovers =
            crossover_rows(answers + first, sweeps.kernel_count, sweeps.size_count);
        for (size_t i = first; i < first + compared; i++) {
            json_t *row = json_array_get(rows, i);
            json_object_set(row, "crossovers", crossovers);
            for (size_t at = json_array_size(crossovers); at-- > 0;) {
                json_t *crossover = json_array_get(crossovers, at);
                if (json_equal(json_object_get(crossover, "kernel"),
                               json_object_get(row, "kernel")))
                    json_object_set(row, "wins_from_bytes",
                                    json_object_get(crossover, "from_bytes"));
            }
        }
        json_decref(crossovers);
    }
}

static void print_for_programs(const answer *answers, size_t count, kernel_sweeps sweeps,
                               bool explains, output_format format)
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
        {.key = "kernel"},
        {.key = "kernel_ran"},
        {.key = "tokens"},
        {.key = "wins_from_bytes"},
    };
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(rows, answer_json(&answers[i]));
        if (explains)
            put_explanation(json_array_get(rows, i), &answers[i]);
    }
    if (sweeps.kernel_count > 1)
        put_crossovers(rows, answers, sweeps);
    bool is_plain =
        sweeps.kernel_count == 1 && !answers->query.kernel && !routes_tokens(answers->query.op);
    table_print_named(stdout, format, "predictions", columns,
                      COUNT_OF(columns) - (is_plain ? KERNEL_COLUMNS : 0), rows);
    json_decref(rows);
}

static void print_title(const answer *result, bool with_size, bool with_system)
{
    fputs(model_word(MODEL_WORDS_OP, (int)result->query.op), stdout);
    if (with_size)
        printf(" of %s", answer_size_text(result, result->query.bytes).text);
    printf(" over %s", count_text(result->query.ranks, "rank").text);
    if (with_system) {
        fputs(" on ", stdout);
        print_plain(stdout, result->system_name);
    }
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
    size_t count = 0;
    model_candidate *chosen = answer_candidates(result, &count);
    printf("  Limited by  %s", limit_name(result->system, chosen));
    if (chosen->uses_via)
        printf(", the host link: these GPUs form no ring on %s",
               tier_name(result->system, chosen->limiting_tier));
    else if (chosen->lacks_ring)
        printf(", on which these GPUs form no ring, so others relay their traffic");
    putchar('\n');
    free(chosen);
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
static void print_evidence(const answer *answers, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        model_evidence level = answers[first].prediction.evidence;
        while (end < count && answers[end].prediction.evidence == level)
            end++;
        printf("  %-10s  %s", first ? "" : "Evidence",
               model_word(MODEL_WORDS_EVIDENCE, (int)level));
        if (end - first < count)
            printf(" %s %s", end - first > 1 ? "from" : "at",
                   answer_size_text(answers, answers[first].query.bytes).text);
        printf(": %s\n", answer_nearest_evidence(&answers[first]).text);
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
    size_t count = 0;
    model_candidate *candidates = answer_candidates(result, &count);
    const model_candidate *own = candidates;
    while (!own->kernel)
        own++;
    if (own->refusal)
        printf("  Kernel      library, since %s cannot run: %s\n", asked, own->refusal);
    else
        printf("  Kernel      library, which is quicker than %s at this size\n", asked);
    free(candidates);
}

static void print_summary(const answer *result)
{
    const model_prediction *prediction = &result->prediction;
    print_title(result, true, true);
    putchar('\n');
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
    print_evidence(result, 1);
}

static void print_sweep(const answer *answers, size_t count)
{
    const table_column columns[] = {
        {"tokens", routes_tokens(answers->query.op) ? "tokens" : NULL, STYLE_NUMBER},
        {"bytes", "size\n(B)", STYLE_NUMBER},
        {"predicted_us", "time\n(us)", STYLE_TWO_DECIMALS},
        {"algorithm_bandwidth_bytes_per_s", "algbw\n(GB/s)", STYLE_GIGABYTES_PER_S},
        {"bus_bandwidth_bytes_per_s", "busbw\n(GB/s)", STYLE_GIGABYTES_PER_S},
        {"low_us", "low\n(us)", STYLE_TWO_DECIMALS},
        {"high_us", "high\n(us)", STYLE_TWO_DECIMALS},
        {"kernel_ran", answers->query.kernel ? "kernel" : NULL, STYLE_TEXT},
        {"algorithm", "algorithm", STYLE_TEXT},
        {"protocol", "protocol", STYLE_TEXT},
        {"limiting_tier", "limited by", STYLE_TEXT},
    };
    print_title(answers, false, true);
    putchar('\n');
    print_placement(answers);
    print_evidence(answers, count);
    json_t *rows = comparison_rows(answers, count);
    print_section(NULL, columns, COUNT_OF(columns), rows);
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

json_t *comparison_rows(const answer *answers, size_t count)
{
    double best_s = INFINITY;
    for (size_t i = 0; i < count; i++)
        best_s = fmin(best_s, answers[i].prediction.time_s);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(rows, answer_json(&answers[i]));
        json_put_text(json_array_get(rows, i), "system", answers[i].label);
        if (count > 1)
            json_put_number(json_array_get(rows, i), "over_best",
                            answers[i].prediction.time_s / best_s);
    }
    return rows;
}

static void print_comparison(const answer *answers, size_t count)
{
    json_t *rows = comparison_rows(answers, count);
    print_title(answers, true, false);
    print_section(NULL, comparison_columns, COMPARISON_COLUMN_COUNT, rows);
}

/* The keys and the heading of the two columns of one system and kernel. */
typedef struct system_columns {
    char time_key[32];
    char rate_key[32];
    char heading[512];
} system_columns;

static void print_sweeps_side_by_side(const answer *answers, size_t size_count, size_t system_count)
{
    system_columns *texts = allocate(system_count, sizeof *texts);
    table_column *columns = allocate(1 + 2 * system_count, sizeof *columns);
    columns[0] = routes_tokens(answers->query.op)
                     ? (table_column){"tokens", "tokens", STYLE_NUMBER}
                     : (table_column){"bytes", "size (B)", STYLE_NUMBER};
    json_t *rows = json_array();
    for (size_t size = 0; size < size_count; size++)
        json_array_append_new(rows, answer_json(&answers[size]));
    for (size_t i = 0; i < system_count; i++) {
        const answer *sweep = &answers[i * size_count];
        system_columns *own = &texts[i];
        snprintf(own->time_key, sizeof own->time_key, "time%zu", i);
        snprintf(own->rate_key, sizeof own->rate_key, "rate%zu", i);
        snprintf(own->heading, sizeof own->heading, "%.480s\ntime (us)", sweep->label);
        columns[1 + 2 * i] = (table_column){own->time_key, own->heading, STYLE_TWO_DECIMALS};
        columns[2 + 2 * i] = (table_column){own->rate_key, "\nbusbw (GB/s)", STYLE_GIGABYTES_PER_S};
        for (size_t size = 0; size < size_count; size++) {
            json_t *row = json_array_get(rows, size);
            json_put_number(row, own->time_key, sweep[size].prediction.time_s * 1e6);
            json_put_number(row, own->rate_key, sweep[size].prediction.bus_bandwidth_bytes_per_s);
        }
    }
    print_title(answers, false, false);
    print_section(NULL, columns, 1 + 2 * system_count, rows);
    free(columns);
    free(texts);
}

/* One row for each number of ranks and each system, at one size. */
static void print_scaling(const answer *answers, size_t count, size_t system_count)
{
    table_column columns[1 + COMPARISON_COLUMN_COUNT] = {{"ranks", "ranks", STYLE_NUMBER}};
    memcpy(columns + 1, comparison_columns, sizeof comparison_columns);
    json_t *rows = json_array();
    for (size_t first = 0; first < count; first += system_count) {
        json_t *compared = comparison_rows(answers + first, system_count);
        json_array_extend(rows, compared);
        json_decref(compared);
    }
    printf("%s of %s\n", model_word(MODEL_WORDS_OP, (int)answers->query.op),
           answer_size_text(answers, answers->query.bytes).text);
    print_section(NULL, columns, COUNT_OF(columns), rows);
}

/* Prints the answers for one number of ranks. */
static void print_group(const answer *answers, size_t count, size_t system_count, bool explains)
{
    if (explains || count == 1) {
        for (size_t i = 0; i < count; i++) {
            fputs(i > 0 ? "\n\n" : "", stdout);
            print_summary(&answers[i]);
            if (explains)
                print_explanation(&answers[i]);
        }
    } else if (system_count == 1) {
        print_sweep(answers, count);
    } else if (count == system_count) {
        print_comparison(answers, count);
    } else {
        print_sweeps_side_by_side(answers, count / system_count, system_count);
    }
}

/* A line for each system and group. */
static void print_crossovers(const answer *answers, size_t count, kernel_sweeps sweeps)
{
    fputs("\nThe quickest kernel\n\n", stdout);
    for (const answer *at = answers; at < answers + count;
         at += sweeps.kernel_count * sweeps.size_count) {
        json_t *rows = crossover_rows(at, sweeps.kernel_count, sweeps.size_count);
        printf("  %s on ", count_text(at->query.ranks, "rank").text);
        print_plain(stdout, at->system_name);
        for (size_t i = 0; i < json_array_size(rows); i++)
            printf("%s %s from %s", i ? "," : ":", json_text_at(json_array_get(rows, i), "kernel"),
                   json_text_at(json_array_get(rows, i), "from"));
        putchar('\n');
        json_decref(rows);
    }
}

void print_answers(const answer *answers, size_t count, const question *asked, size_t system_count,
                   bool explains, output_format format)
{
    size_t per_group = count / asked->group_count;
    size_t compared = system_count * asked->kernel_count;
    kernel_sweeps sweeps = {asked->kernel_count, per_group / compared};
    if (format != FORMAT_TABLE) {
        print_for_programs(answers, count, sweeps, explains, format);
        return;
    }
    if (asked->group_count > 1 && per_group == compared && !explains) {
        print_scaling(answers, count, compared);
    } else {
        for (size_t i = 0; i < asked->group_count; i++) {
            fputs(i > 0 ? "\n\n" : "", stdout);
            print_group(answers + i * per_group, per_group, compared, explains);
        }
    }
    if (asked->kernel_count > 1)
        print_crossovers(answers, count, sweeps);
}
