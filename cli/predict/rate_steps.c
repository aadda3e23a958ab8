#include "rate_steps.h"

#include "measure/support/errors.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct step_list {
    const answer *answer;
    model_candidate chosen;
    model_tier tier;
    rate_step *steps;
    size_t count;
    double rate_bytes_per_s; /* after the steps so far */
} step_list;

PRINTF_LIKE(4)
static void add_step(step_list *self, const char *name, double factor, const char *reason, ...)
{
    self->rate_bytes_per_s *= factor;
    rate_step *step = &self->steps[self->count++];
    *step = (rate_step){name, step > self->steps ? factor : NAN, self->rate_bytes_per_s, ""};
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(step->reason, sizeof step->reason, reason, arguments);
    va_end(arguments);
}

static model_parameter link_key(const step_list *self, const char *key)
{
    return limiting_link_parameter(self->answer->system, &self->chosen, key);
}

/* Kernels may send less in a packet than the link allows. */
static void add_packet_step(step_list *self)
{
    double most_bytes = link_key(self, "max_payload").value;
    double sent_bytes = link_key(self, "transport.payload").value;
    double factor = self->chosen.packet_efficiency;
    if (most_bytes > 0)
        add_step(self, "packets", factor, "%s of header for each %s of payload",
                 bytes_text(link_key(self, "header").value).text,
                 bytes_text(sent_bytes > 0 ? fmin(sent_bytes, most_bytes) : most_bytes).text);
    else
        add_step(self, "packets", factor, "the link's overhead; its packet format is not public");
}

static void add_link_steps(step_list *self)
{
    const model_candidate *chosen = &self->chosen;
    double links = chosen->uses_via ? 1 : self->tier.links_per_accelerator;
    self->rate_bytes_per_s = 2 * links * link_key(self, "rate").value;
    add_step(self, "both_directions", 1, "as advertised: %s x %s, in and out added up",
             number_text(links).text, link_key(self, "name").text);
    add_step(self, "one_direction", 0.5, "bandwidth counts each byte once");
    add_step(self, "links_in_use", chosen->line_rate_bytes_per_s / self->rate_bytes_per_s,
             "this group has %s for each rank", count_text(chosen->links, "link").text);
    add_packet_step(self);
    add_step(self, "path", chosen->path_efficiency,
             "a NIC's slot, staging in the host, background load");
}

static void add_software_steps(step_list *self)
{
    const model_candidate *chosen = &self->chosen;
    const model_query *query = &self->answer->query;
    const char *algorithm = model_word(MODEL_WORDS_ALGORITHM, (int)chosen->algorithm);
    double bus_factor = model_bus_factor(query->op, query->ranks);
    if (chosen->kernel)
        add_step(self, "transport", chosen->protocol_efficiency,
                 "what software attains on this link");
    else
        add_step(self, "protocol", chosen->protocol_efficiency,
                 "what the library's %s protocol attains", protocol_word(chosen->protocol));
    add_step(self, "algorithm", chosen->algorithm_efficiency, "how full %s keeps the links",
             algorithm);
    add_step(self, "sharing", chosen->sharing,
             chosen->lacks_ring && !chosen->uses_via
                 ? "these GPUs form no ring, so others relay their traffic"
                 : "left by sibling groups, uplinks, detours and uneven load");
    add_step(self, "bytes_counted", bus_factor / chosen->traffic_factor,
             "busbw counts %s x the size; %s sends %s x on this tier", number_text(bus_factor).text,
             algorithm, number_text(chosen->traffic_factor).text);
}

/* Each of these steps adds to the time so far, and lowers the rate in proportion. */
static void add_time_steps(step_list *self)
{
    const model_candidate *chosen = &self->chosen;
    double working_s = chosen->wire_s + chosen->kernel_s;
    double unramped_s = working_s + chosen->launch_s + chosen->steps_s;
    add_step(self, "kernels", chosen->wire_s / working_s,
             chosen->kernel ? "%s of waiting for SMs, a proxy or another tier"
                            : "%s of copies, slow kernels and other tiers' phases",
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

size_t rate_steps_of(const answer *result, const model_candidate *chosen,
                     rate_step steps[MAX_RATE_STEPS])
{
    step_list list = {result, *chosen, MODEL_TIER_INIT, .steps = steps};
    if (chosen->wire_s > 0 &&
        model_system_tier(result->system, chosen->limiting_tier, &list.tier, NULL) == MODEL_OK) {
        add_link_steps(&list);
        add_software_steps(&list);
        add_time_steps(&list);
    }
    return list.count;
}
