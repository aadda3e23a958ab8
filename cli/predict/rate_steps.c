#include "rate_steps.h"

#include "measure/support/json_values.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdarg.h>

typedef struct descent {
    const answer *answer;
    model_candidate chosen;
    model_tier tier;
    model_link link;
    json_t *steps;
    double rate_bytes_per_s;
} descent;

PRINTF_LIKE(4)
static void add_step(descent *self, const char *name, double factor, const char *reason, ...)
{
    self->rate_bytes_per_s *= factor;
    json_t *step = json_add_row(self->steps);
    json_put_text(step, "step", name);
    json_put_number(step, "factor", json_array_size(self->steps) > 1 ? factor : NAN);
    json_put_number(step, "rate_bytes_per_s", self->rate_bytes_per_s);
    va_list arguments;
    va_start(arguments, reason);
    json_object_set_new(step, "reason", json_vsprintf(reason, arguments));
    va_end(arguments);
}

/* Kernels may send less in a packet than the link allows. */
static double payload_bytes(const descent *self)
{
    model_parameter sent = MODEL_PARAMETER_INIT;
    char name[sizeof sent.name];
    snprintf(name, sizeof name, "tiers.%s.link.transport.payload", self->tier.name);
    model_system_find_parameter(self->answer->system, name, &sent, NULL);
    double most_bytes = self->link.max_payload_bytes;
    return sent.value > 0 ? fmin(sent.value, most_bytes) : most_bytes;
}

static void add_packet_step(descent *self)
{
    const model_link *link = &self->link;
    double factor = self->chosen.packet_efficiency;
    if (link->max_payload_bytes > 0)
        add_step(self, "packets", factor, "%s of header for each %s of payload",
                 bytes_text(link->header_bytes).text, bytes_text(payload_bytes(self)).text);
    else
        add_step(self, "packets", factor, "the link's overhead; its packet format is not public");
}

static void add_link_steps(descent *self)
{
    const model_candidate *chosen = &self->chosen;
    double links = self->tier.links_per_accelerator;
    self->rate_bytes_per_s = 2 * links * self->link.line_rate_bytes_per_s;
    add_step(self, "both_directions", 1, "as advertised: %s x %s, in and out added up",
             number_text(links).text, self->link.name);
    add_step(self, "one_direction", 0.5, "bandwidth counts each byte once");
    add_step(self, "links_in_use", chosen->line_rate_bytes_per_s / self->rate_bytes_per_s,
             "this group has %s for each rank", count_text(chosen->links, "link").text);
    add_packet_step(self);
    add_step(self, "path", chosen->path_efficiency,
             "a NIC's slot, staging in the host, background load");
}

static void add_software_steps(descent *self)
{
    const model_candidate *chosen = &self->chosen;
    const model_query *query = &self->answer->query;
    const char *algorithm = model_word(MODEL_WORDS_ALGORITHM, (int)chosen->algorithm);
    double bus_factor = model_bus_factor(query->op, query->ranks);
    add_step(self, "protocol", chosen->protocol_efficiency,
             "what the library's %s protocol attains",
             model_word(MODEL_WORDS_PROTOCOL, (int)chosen->protocol));
    add_step(self, "algorithm", chosen->algorithm_efficiency, "how full %s keeps the links",
             algorithm);
    add_step(self, "sharing", chosen->sharing,
             "left by sibling groups, uplinks, detours and uneven load");
    add_step(self, "bytes_counted", bus_factor / chosen->traffic_factor,
             "busbw counts %s x the size; %s sends %s x on this tier", number_text(bus_factor).text,
             algorithm, number_text(chosen->traffic_factor).text);
}

/* Each adds to the time so far, and lowers the rate in proportion. */
static void add_time_steps(descent *self)
{
    const model_candidate *chosen = &self->chosen;
    double working_s = chosen->wire_s + chosen->kernel_s;
    double unramped_s = working_s + chosen->launch_s + chosen->steps_s;
    add_step(self, "kernels", chosen->wire_s / working_s,
             "%s of copies, slow kernels and other tiers' phases",
             time_text(chosen->kernel_s).text);
    add_step(self, "latency", working_s / unramped_s, "%s to launch, and %s for the steps",
             time_text(chosen->launch_s).text, time_text(chosen->steps_s).text);
    double uncorrected_s = unramped_s + chosen->ramp_s;
    add_step(self, "ramp", unramped_s / uncorrected_s, "%s %s",
             time_text(fabs(chosen->ramp_s)).text,
             chosen->ramp_s < 0 ? "of transfer is hidden by the steps"
                                : "to fill pipelines and channels");
    if (chosen->correction_s != 0)
        add_step(self, "correction", uncorrected_s / chosen->time_s, "%s %s by the calibration",
                 time_text(fabs(chosen->correction_s)).text,
                 chosen->correction_s < 0 ? "taken away" : "added");
}

static bool find_chosen(descent *self)
{
    const answer *result = self->answer;
    for (size_t i = 0; i < model_group_candidate_count(result->group); i++) {
        model_group_candidate(result->group, i, result->query.bytes, &self->chosen);
        if (self->chosen.chosen)
            return true;
    }
    return false;
}

json_t *rate_steps_json(const answer *self)
{
    descent way = {.answer = self,
                   .chosen = MODEL_CANDIDATE_INIT,
                   .tier = MODEL_TIER_INIT,
                   .link = MODEL_LINK_INIT,
                   .steps = json_array()};
    if (find_chosen(&way) && way.chosen.wire_s > 0 &&
        model_system_tier(self->system, way.chosen.limiting_tier, &way.tier, &way.link) ==
            MODEL_OK) {
        add_link_steps(&way);
        add_software_steps(&way);
        add_time_steps(&way);
    }
    return way.steps;
}
