#include "explain.h"

#include "common/aligned_table.h"
#include "measure/support/allocate.h"
#include "measure/support/names.h"
#include "measure/support/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* "one_direction" becomes "One direction". */
static short_text label_of(const char *step)
{
    short_text label;
    snprintf(label.text, sizeof label.text, "%c%s", toupper((unsigned char)step[0]), step + 1);
    for (char *c = strchr(label.text, '_'); c; c = strchr(c, '_'))
        *c = ' ';
    return label;
}

static void add_step_line(json_t *lines, json_t *step)
{
    const double unnoticeable = 5e-4;
    double factor = json_number_at(step, "factor");
    if (fabs(factor - 1) < unnoticeable)
        return;
    json_t *line = json_add_row(lines);
    json_object_update(line, step);
    json_put_text(line, "step", label_of(json_text_at(step, "step")).text);
    if (factor > 0)
        json_put_formatted(line, "factor", factor < 0.001 ? "x %.0e" : "x %.3f", factor);
}

static void print_rate_steps(const json_t *row)
{
    static const table_column columns[] = {
        {"step", "", STYLE_TEXT},
        {"factor", "", STYLE_TEXT},
        {"rate_bytes_per_s", "", STYLE_RATE},
        {"reason", "", STYLE_TEXT},
    };
    const json_t *steps = json_object_get(row, "rate_steps");
    if (json_array_size(steps) == 0)
        return;
    double bus_bytes_per_s = json_number_at(row, "bus_bandwidth_bytes_per_s");
    char title[256];
    snprintf(title, sizeof title, "Why %s, when a rank has %s on the %s tier",
             rate_text(bus_bytes_per_s).text,
             rate_text(json_number_at(json_array_get(steps, 0), "rate_bytes_per_s")).text,
             json_text_at(row, "limiting_tier"));
    json_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++)
        add_step_line(lines, json_array_get(steps, i));
    json_array_append_new(lines,
                          json_pack("{ss sf ss}", "step", "Bus bandwidth", "rate_bytes_per_s",
                                    bus_bytes_per_s, "reason", "the busbw column of nccl-tests"));
    print_section(title, columns, COUNT_OF(columns), lines);
}

static void print_tiers(const json_t *row)
{
    static const table_column columns[] = {
        {"name", "tier", STYLE_TEXT},
        {"bytes_per_rank", "a rank sends", STYLE_BYTES},
        {"busy_us", "busy for", STYLE_MICROSECONDS},
        {"share", "of the time", STYLE_PERCENT},
    };
    json_t *lines = json_deep_copy(json_object_get(row, "tiers"));
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        json_put_number(line, "share",
                        json_number_at(line, "busy_us") / json_number_at(row, "predicted_us"));
    }
    print_section("What each tier carries", columns, COUNT_OF(columns), lines);
}

static double latency_us(const json_t *candidate)
{
    return json_number_at(candidate, "launch_us") + json_number_at(candidate, "steps_us");
}

static void add_verdict(json_t *line, const json_t *chosen)
{
    double chosen_us = json_number_at(chosen, "predicted_us");
    double lost_us = json_number_at(line, "predicted_us") - chosen_us;
    double lost_to_latency_us = latency_us(line) - latency_us(chosen);
    if (json_is_true(json_object_get(line, "chosen")))
        json_put_text(line, "verdict", "chosen");
    else if (lost_us < 0.005 * chosen_us)
        json_put_text(line, "verdict", "about as fast");
    else
        json_put_formatted(line, "verdict", "%.2f x as long, from %s", 1 + lost_us / chosen_us,
                           lost_to_latency_us > lost_us / 2 ? "more latency" : "slower transfer");
}

static void print_runnable(const json_t *candidates)
{
    static const table_column columns[] = {
        {"algorithm", "algorithm", STYLE_TEXT},
        {"protocol", "protocol", STYLE_TEXT},
        {"predicted_us", "time", STYLE_MICROSECONDS},
        {"latency_us", "latency", STYLE_MICROSECONDS},
        {"bus_bandwidth_bytes_per_s", "busbw", STYLE_RATE},
        {"limiting_tier", "limited by", STYLE_TEXT},
        {"verdict", "", STYLE_TEXT},
    };
    json_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        json_t *candidate = json_array_get(candidates, i);
        if (json_text_at(candidate, "refusal")[0])
            break;
        json_t *line = json_add_row(lines);
        json_object_update(line, candidate);
        json_put_number(line, "latency_us", latency_us(candidate));
        add_verdict(line, json_array_get(candidates, 0));
    }
    print_section("What the library could run", columns, COUNT_OF(columns), lines);
}

static bool is_refused_for(const json_t *candidate, const char *refusal)
{
    return strcmp(json_text_at(candidate, "refusal"), refusal) == 0;
}

/* Whether each of an algorithm's protocols has that refusal. */
static bool refuses_algorithm(const json_t *candidates, const char *algorithm, const char *refusal)
{
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *candidate = json_array_get(candidates, i);
        if (strcmp(json_text_at(candidate, "algorithm"), algorithm) == 0 &&
            !is_refused_for(candidate, refusal))
            return false;
    }
    return true;
}

/* Adds a name to the line for its refusal. `refusals` numbers the lines. */
static void add_refused(json_t *lines, name_list *refusals, const char *refusal,
                        const char *algorithm, const char *protocol)
{
    size_t position = name_list_position(refusals, refusal);
    if (position == json_array_size(lines))
        json_put_text(json_add_row(lines), "refusal", refusal);
    json_t *line = json_array_get(lines, position);
    const char *names = json_text_at(line, "names");
    json_put_formatted(line, "names", "%s%s%s%s%s", names, names[0] ? ", " : "", algorithm,
                       protocol[0] ? "/" : "", protocol);
}

static void print_refused(const json_t *candidates)
{
    static const table_column columns[] = {{"names", "", STYLE_TEXT}, {"refusal", "", STYLE_TEXT}};
    json_t *lines = json_array();
    name_list refusals = {0};
    const char *last_whole = "";
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *candidate = json_array_get(candidates, i);
        const char *algorithm = json_text_at(candidate, "algorithm");
        const char *refusal = json_text_at(candidate, "refusal");
        if (!refusal[0] || strcmp(algorithm, last_whole) == 0)
            continue;
        bool is_whole = refuses_algorithm(candidates, algorithm, refusal);
        last_whole = is_whole ? algorithm : "";
        add_refused(lines, &refusals, refusal, algorithm,
                    is_whole ? "" : json_text_at(candidate, "protocol"));
    }
    print_section("What it could not", columns, COUNT_OF(columns), lines);
    name_list_clear(&refusals);
}

void print_explanation(const json_t *row)
{
    print_rate_steps(row);
    print_tiers(row);
    print_runnable(json_object_get(row, "candidates"));
    print_refused(json_object_get(row, "candidates"));
}
