/* --explain: the way from a link's advertised rate to the bus bandwidth, one factor at a time, and
 * what else could have run. */
#include "answer.h"

#include "measure/support/allocate.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Multiplies the last step's rate by `factor`. For the first step, that is the rate itself. */
PRINTF_LIKE(4)
static void add_step(json_t *steps, const char *name, double factor, const char *format, ...)
{
    char reason[160];
    FORMAT_INTO(reason, sizeof reason, format);
    const json_t *last = json_array_get(steps, json_array_size(steps) - 1);
    json_t *step = json_add_row(steps);
    json_put_text(step, "step", name);
    json_put_number(step, "factor", last ? factor : NAN);
    json_put_number(step, "rate_bytes_per_s",
                    last ? factor * json_number_at(last, "rate_bytes_per_s") : factor);
    json_put_text(step, "reason", reason);
}

/* Kernels may send less in a packet than the link allows. */
static void add_packet_step(json_t *steps, const model_system *system,
                            const model_candidate *chosen)
{
    double most_bytes = limiting_link_parameter(system, chosen, "max_payload").value;
    double sent_bytes = limiting_link_parameter(system, chosen, "transport.payload").value;
    double factor = chosen->packet_efficiency;
    if (most_bytes > 0)
        add_step(steps, "packets", factor, "%s of header for each %s of payload",
                 bytes_text(limiting_link_parameter(system, chosen, "header").value).text,
                 bytes_text(sent_bytes > 0 ? fmin(sent_bytes, most_bytes) : most_bytes).text);
    else
        add_step(steps, "packets", factor, "the link's overhead; its packet format is not public");
}

static void add_link_steps(json_t *steps, const model_system *system, const model_candidate *chosen,
                           double links)
{
    double one_way_bytes_per_s = links * limiting_link_parameter(system, chosen, "rate").value;
    add_step(steps, "both_directions", 2 * one_way_bytes_per_s,
             "as advertised: %s x %s, in and out added up", number_text(links).text,
             limiting_link_parameter(system, chosen, "name").text);
    add_step(steps, "one_direction", 0.5, "bandwidth counts each byte once");
    add_step(steps, "links_in_use", chosen->line_rate_bytes_per_s / one_way_bytes_per_s,
             "this group has %s for each rank", count_text(chosen->links, "link").text);
    add_packet_step(steps, system, chosen);
    add_step(steps, "path", chosen->path_efficiency,
             "lost to a NIC's PCIe slot, copies through the host and other traffic");
}

static void add_software_steps(json_t *steps, const model_query *query,
                               const model_candidate *chosen)
{
    const char *algorithm = model_word(MODEL_WORDS_ALGORITHM, (int)chosen->algorithm);
    double bus_factor = model_bus_factor(query->op, query->ranks);
    if (chosen->kernel)
        add_step(steps, "transport", chosen->protocol_efficiency,
                 "what software attains on this link");
    else
        add_step(steps, "protocol", chosen->protocol_efficiency,
                 "what the library's %s protocol attains", protocol_word(chosen->protocol));
    add_step(steps, "algorithm", chosen->algorithm_efficiency, "how full %s keeps the links",
             algorithm);
    add_step(steps, "sharing", chosen->sharing,
             chosen->lacks_ring && !chosen->uses_via
                 ? "these GPUs form no ring, so others relay their traffic"
                 : "what is left after other groups, oversubscription, detours and uneven load");
    add_step(steps, "bytes_counted", bus_factor / chosen->traffic_factor,
             "busbw counts %s x the size; %s sends %s x on this tier", number_text(bus_factor).text,
             algorithm, number_text(chosen->traffic_factor).text);
}

/* Each of these steps adds to the time so far, and lowers the rate in proportion. */
static void add_time_steps(json_t *steps, const model_candidate *chosen)
{
    double working_s = chosen->wire_s + chosen->kernel_s;
    double unramped_s = working_s + chosen->launch_s + chosen->steps_s;
    add_step(steps, "kernels", chosen->wire_s / working_s,
             chosen->kernel ? "%s of waiting for SMs, a proxy or another tier"
                            : "%s of copies, slow kernels and time on other tiers",
             time_text(chosen->kernel_s).text);
    add_step(steps, "latency", working_s / unramped_s,
             "%s to launch, and %s for the algorithm's steps", time_text(chosen->launch_s).text,
             time_text(chosen->steps_s).text);
    double uncorrected_s = unramped_s + chosen->ramp_s;
    add_step(steps, "ramp", unramped_s / uncorrected_s, "%s %s",
             time_text(fabs(chosen->ramp_s)).text,
             chosen->ramp_s < 0 ? "of transfer overlaps with that latency"
                                : "to fill pipelines and channels");
    if (chosen->correction_s != 0)
        add_step(steps, "correction", uncorrected_s / chosen->time_s, "%s %s by the calibration",
                 time_text(fabs(chosen->correction_s)).text,
                 chosen->correction_s < 0 ? "taken away" : "added");
}

/* Lists every step, even one with a factor of 1. A group that uses no link has none. */
static json_t *rate_steps(const answer *result, const model_candidate *chosen)
{
    json_t *steps = json_array();
    model_tier tier = MODEL_TIER_INIT;
    if (chosen->wire_s > 0 &&
        model_system_tier(result->on.system, chosen->limiting_tier, &tier, NULL) == MODEL_OK) {
        add_link_steps(steps, result->on.system, chosen,
                       chosen->uses_via ? 1 : tier.links_per_accelerator);
        add_software_steps(steps, &result->query, chosen);
        add_time_steps(steps, chosen);
    }
    return steps;
}

/* "one_direction" becomes "One direction". */
static short_text label_of(const char *step)
{
    short_text label;
    snprintf(label.text, sizeof label.text, "%c%s", toupper((unsigned char)step[0]), step + 1);
    for (char *c = strchr(label.text, '_'); c; c = strchr(c, '_'))
        *c = ' ';
    return label;
}

static void print_rate_steps(const answer *result, const model_candidate *chosen)
{
    static const table_column columns[] = {
        {"step", "", STYLE_TEXT},
        {"times", "", STYLE_TEXT},
        {"rate_bytes_per_s", "", STYLE_RATE},
        {"reason", "", STYLE_TEXT},
    };
    const double unnoticeable = 5e-4;
    json_t *steps = rate_steps(result, chosen);
    json_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        double factor = json_number_at(step, "factor");
        const char *name = json_text_at(step, "step");
        json_put_text(step, "step",
                      label_of(strcmp(name, "ramp") == 0 && factor > 1 ? "overlap" : name).text);
        if (factor > 0)
            json_put_formatted(step, "times", factor < 0.001 ? "x %.0e" : "x %.3f", factor);
        if (fabs(factor - 1) >= unnoticeable)
            json_array_append(lines, step);
    }
    double bus_bytes_per_s = result->prediction.bus_bandwidth_bytes_per_s;
    if (json_array_size(steps) > 0) {
        json_array_append_new(lines, json_pack("{ss sf ss}", "step", "Bus bandwidth",
                                               "rate_bytes_per_s", bus_bytes_per_s, "reason",
                                               "the busbw column of nccl-tests"));
        putchar('\n');
        print_line("Why busbw is %s, when a rank has %s on the %s %s",
                   rate_text(bus_bytes_per_s).text,
                   rate_text(json_number_at(json_array_get(steps, 0), "rate_bytes_per_s")).text,
                   limit_name(result->on.system, chosen), chosen->uses_via ? "host link" : "tier");
    }
    print_section(NULL, columns, COUNT_OF(columns), lines);
    json_decref(steps);
}

static json_t *candidate_json(const answer *self, const model_candidate *candidate)
{
    json_t *row = json_object();
    put_word(row, "algorithm", MODEL_WORDS_ALGORITHM, candidate->algorithm);
    json_put_text(row, "protocol", protocol_word(candidate->protocol));
    put_word(row, "kernel", MODEL_WORDS_KERNEL, candidate->kernel);
    json_object_set_new(row, "chosen", json_boolean(candidate->chosen));
    json_put_text(row, "refusal", candidate->refusal);
    if (candidate->refusal)
        return row;
    json_put_number(row, "predicted_us", candidate->time_s * 1e6);
    json_put_number(row, "launch_us", candidate->launch_s * 1e6);
    json_put_number(row, "steps_us", candidate->steps_s * 1e6);
    json_put_number(row, "wire_us", candidate->wire_s * 1e6);
    json_put_number(row, "kernel_us", candidate->kernel_s * 1e6);
    json_put_number(row, "ramp_us", candidate->ramp_s * 1e6);
    json_put_number(row, "correction_us", candidate->correction_s * 1e6);
    json_put_number(row, "bus_bandwidth_bytes_per_s",
                    (double)self->query.bytes / candidate->time_s *
                        model_bus_factor(self->query.op, self->query.ranks));
    json_put_text(row, "limiting_tier", tier_name(self->on.system, candidate->limiting_tier));
    json_object_set_new(row, "lacks_ring", json_boolean(candidate->lacks_ring));
    json_object_set_new(row, "uses_via", json_boolean(candidate->uses_via));
    return row;
}

static void print_tiers(const answer *result, const model_candidate *chosen)
{
    static const table_column columns[] = {
        {"name", "tier", STYLE_TEXT},
        {"bytes_per_rank", "a rank sends", STYLE_BYTES},
        {"busy_us", "busy for", STYLE_MICROSECONDS},
        {"share", "of the time", STYLE_PERCENT},
    };
    json_t *lines = tiers_json(result);
    for (size_t i = 0; i < json_array_size(lines); i++)
        json_put_number(json_array_get(lines, i), "share",
                        result->prediction.tier_busy_s[i] / result->prediction.time_s);
    if (chosen->uses_via)
        json_put_formatted(json_array_get(lines, (size_t)chosen->limiting_tier), "name",
                           "%s, by %s", tier_name(result->on.system, chosen->limiting_tier),
                           limit_name(result->on.system, chosen));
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
        json_put_text(line, "limiting_tier", limit_name(result->on.system, &candidates[i]));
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
    print_section("What it could not run, and why", columns, COUNT_OF(columns), lines);
    name_list_clear(&reasons);
}

void print_explanation(const answer *result)
{
    print_rate_steps(result, result->candidates);
    print_tiers(result, result->candidates);
    print_runnable(result, result->candidates, result->candidate_count);
    print_refused(result->candidates, result->candidate_count);
}

void put_explanation(json_t *row, const answer *result)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < result->candidate_count; i++)
        json_array_append_new(rows, candidate_json(result, &result->candidates[i]));
    json_object_set_new(row, "rate_steps", rate_steps(result, result->candidates));
    json_object_set_new(row, "candidates", rows);
}
