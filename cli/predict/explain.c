#include "answer_output.h"

#include "common/table.h"
#include "measure/support/allocate.h"
#include "measure/support/names.h"
#include "measure/support/units.h"
#include "rate_steps.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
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

static void add_step_line(json_t *lines, const rate_step *step)
{
    const double unnoticeable = 5e-4;
    if (fabs(step->factor - 1) < unnoticeable)
        return;
    json_t *line = json_pack("{ss sf so}", "step", label_of(step->name).text, "rate_bytes_per_s",
                             step->rate_bytes_per_s, "reason", json_text(step->reason));
    if (step->factor > 0)
        json_put_formatted(line, "factor", step->factor < 0.001 ? "x %.0e" : "x %.3f",
                           step->factor);
    json_array_append_new(lines, line);
}

static void print_rate_steps(const answer *result, const model_candidate *chosen)
{
    static const table_column columns[] = {
        {"step", "", STYLE_TEXT},
        {"factor", "", STYLE_TEXT},
        {"rate_bytes_per_s", "", STYLE_RATE},
        {"reason", "", STYLE_TEXT},
    };
    rate_step steps[MAX_RATE_STEPS];
    size_t count = rate_steps_of(result, chosen, steps);
    if (count == 0)
        return;
    double bus_bytes_per_s = result->prediction.bus_bandwidth_bytes_per_s;
    char title[256];
    snprintf(title, sizeof title, "Why %s, when a rank has %s on the %s %s",
             rate_text(bus_bytes_per_s).text, rate_text(steps[0].rate_bytes_per_s).text,
             limit_name(result->system, chosen), chosen->uses_via ? "host link" : "tier");
    json_t *lines = json_array();
    for (size_t i = 0; i < count; i++)
        add_step_line(lines, &steps[i]);
    add_step_line(lines, &(rate_step){"bus_bandwidth", NAN, bus_bytes_per_s,
                                      "the busbw column of nccl-tests"});
    print_section(title, columns, COUNT_OF(columns), lines);
}

static void print_tiers(const answer *result, const model_candidate *chosen)
{
    static const table_column columns[] = {
        {"name", "tier", STYLE_TEXT},
        {"bytes_per_rank", "a rank sends", STYLE_BYTES},
        {"busy_us", "busy for", STYLE_MICROSECONDS},
        {"share", "of the time", STYLE_PERCENT},
    };
    json_t *lines = answer_tiers_json(result);
    for (size_t i = 0; i < json_array_size(lines); i++)
        json_put_number(json_array_get(lines, i), "share",
                        result->prediction.tier_busy_s[i] / result->prediction.time_s);
    if (chosen->uses_via)
        json_put_formatted(json_array_get(lines, (size_t)chosen->limiting_tier), "name",
                           "%s, by %s", tier_name(result->system, chosen->limiting_tier),
                           limit_name(result->system, chosen));
    print_section("What each tier carries", columns, COUNT_OF(columns), lines);
}

static double latency_s(const model_candidate *candidate)
{
    return candidate->launch_s + candidate->steps_s;
}

static void put_verdict(json_t *line, const model_candidate *candidate,
                        const model_candidate *chosen)
{
    double lost_s = candidate->time_s - chosen->time_s;
    double lost_to_latency_s = latency_s(candidate) - latency_s(chosen);
    if (candidate->chosen || lost_s < 0.005 * chosen->time_s)
        json_put_text(line, "verdict", candidate->chosen ? "chosen" : "about as fast");
    else
        json_put_formatted(line, "verdict", "%.2f x as long, from %s", 1 + lost_s / chosen->time_s,
                           lost_to_latency_s > lost_s / 2 ? "more latency" : "slower transfer");
}

static void print_runnable(const answer *result, const model_candidate *candidates, size_t count)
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
    for (size_t i = 0; i < count && !candidates[i].refusal; i++) {
        json_t *line = candidate_json(result, &candidates[i]);
        json_put_number(line, "latency_us", latency_s(&candidates[i]) * 1e6);
        json_put_text(line, "limiting_tier", limit_name(result->system, &candidates[i]));
        put_verdict(line, &candidates[i], &candidates[0]);
        json_array_append_new(lines, line);
    }
    print_section(result->query.kernel ? "What the kernel could run" : "What the library could run",
                  columns, COUNT_OF(columns), lines);
}

/* Whether the algorithm of `refused` is refused for the same reason under every protocol. The
 * library has one string for each reason, so equal reasons are equal pointers. */
static bool refuses_algorithm(const model_candidate *candidates, size_t count,
                              const model_candidate *refused)
{
    for (size_t i = 0; i < count; i++)
        if (candidates[i].algorithm == refused->algorithm &&
            candidates[i].refusal != refused->refusal)
            return false;
    return true;
}

/* One line for each reason, with the algorithms or the protocols that it rules out. */
static void print_refused(const model_candidate *candidates, size_t count)
{
    static const table_column columns[] = {{"names", "", STYLE_TEXT}, {"refusal", "", STYLE_TEXT}};
    json_t *lines = json_array();
    name_list reasons = {0};
    for (const model_candidate *at = candidates; at < candidates + count; at++) {
        bool is_whole = refuses_algorithm(candidates, count, at);
        if (!at->refusal || (is_whole && at[-1].algorithm == at->algorithm))
            continue;
        size_t position = name_list_position(&reasons, at->refusal);
        if (position == json_array_size(lines))
            json_put_text(json_add_row(lines), "refusal", at->refusal);
        json_t *line = json_array_get(lines, position);
        const char *names = json_text_at(line, "names");
        json_put_formatted(line, "names", "%s%s%s%s%s", names, names[0] ? ", " : "",
                           model_word(MODEL_WORDS_ALGORITHM, (int)at->algorithm),
                           is_whole ? "" : "/",
                           is_whole ? "" : model_word(MODEL_WORDS_PROTOCOL, (int)at->protocol));
    }
    print_section("What it could not", columns, COUNT_OF(columns), lines);
    name_list_clear(&reasons);
}

void print_explanation(const answer *result)
{
    size_t count = 0;
    model_candidate *candidates = answer_candidates(result, &count);
    print_rate_steps(result, &candidates[0]);
    print_tiers(result, &candidates[0]);
    print_runnable(result, candidates, count);
    print_refused(candidates, count);
    free(candidates);
}

void put_explanation(json_t *row, const answer *result)
{
    size_t count = 0;
    model_candidate *candidates = answer_candidates(result, &count);
    rate_step steps[MAX_RATE_STEPS];
    json_t *step_rows = json_array();
    for (size_t i = 0, step_count = rate_steps_of(result, candidates, steps); i < step_count; i++) {
        json_t *step = json_add_row(step_rows);
        json_put_text(step, "step", steps[i].name);
        json_put_number(step, "factor", steps[i].factor);
        json_put_number(step, "rate_bytes_per_s", steps[i].rate_bytes_per_s);
        json_put_text(step, "reason", steps[i].reason);
    }
    json_t *candidate_rows = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(candidate_rows, candidate_json(result, &candidates[i]));
    json_object_set_new(row, "rate_steps", step_rows);
    json_object_set_new(row, "candidates", candidate_rows);
    free(candidates);
}
