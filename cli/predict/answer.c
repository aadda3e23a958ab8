#include "answer.h"

#include "common/table.h"
#include "measure/support/allocate.h"
#include "measure/systems/parameters.h"
#include "measure/timings/measurement.h"

#include <math.h>
#include <stdlib.h>

short_text answer_size_text(const answer *self, int64_t bytes)
{
    double tokens = query_tokens(&self->query, bytes);
    return isnan(tokens) ? bytes_text((double)bytes) : count_text(tokens, "token");
}

const char *protocol_word(model_protocol protocol)
{
    return protocol ? model_word(MODEL_WORDS_PROTOCOL, (int)protocol) : NULL;
}

const char *tier_name(const model_system *system, int index)
{
    model_tier tier = MODEL_TIER_INIT;
    return model_system_tier(system, index, &tier, NULL) == MODEL_OK ? tier.name : NULL;
}

model_parameter limiting_link_parameter(const model_system *system,
                                        const model_candidate *candidate, const char *key)
{
    char name[128];
    snprintf(name, sizeof name, "tiers.%s.%s.%s", tier_name(system, candidate->limiting_tier),
             candidate->uses_via ? "via" : "link", key);
    return parameter_named(system, name);
}

const char *limit_name(const model_system *system, const model_candidate *candidate)
{
    return candidate->uses_via ? limiting_link_parameter(system, candidate, "name").text
                               : tier_name(system, candidate->limiting_tier);
}

static json_t *placement_json(const model_placement *placement)
{
    json_t *slice = json_array();
    json_t *wraps = json_array();
    for (int axis = 0; axis < MODEL_MAX_AXES && placement->slice[axis]; axis++) {
        json_array_append_new(slice, json_integer(placement->slice[axis]));
        json_array_append_new(wraps, json_boolean(placement->wrapped_axes & (1U << axis)));
    }
    return json_pack("{si si si so so}", "ranks_per_node", placement->ranks_per_node, "domains",
                     placement->domains, "siblings", placement->siblings, "slice", slice, "wraps",
                     wraps);
}

json_t *answer_tiers_json(const answer *self)
{
    json_t *tiers = json_array();
    for (int i = 0; i < model_system_tier_count(self->system); i++)
        json_array_append_new(tiers, json_pack("{ss sf sf}", "name", tier_name(self->system, i),
                                               "bytes_per_rank", self->prediction.tier_bytes[i],
                                               "busy_us", self->prediction.tier_busy_s[i] * 1e6));
    return tiers;
}

evidence_line answer_nearest_evidence(const answer *self)
{
    evidence_line line = {""};
    model_group_nearest_evidence(self->group, self->query.bytes, line.text, sizeof line.text);
    return line;
}

json_t *answer_json(const answer *self)
{
    const model_prediction *prediction = &self->prediction;
    json_t *row = json_object();
    json_put_text(row, "system", self->system_name);
    json_put_text(row, "op", model_word(MODEL_WORDS_OP, (int)self->query.op));
    json_put_integer(row, "ranks", self->query.ranks);
    json_put_integer(row, "nodes", self->placement.nodes);
    json_put_integer(row, "bytes", self->query.bytes);
    json_put_number(row, "predicted_us", prediction->time_s * 1e6);
    json_put_number(row, "low_us", prediction->low_s * 1e6);
    json_put_number(row, "high_us", prediction->high_s * 1e6);
    json_put_number(row, "latency_us", prediction->latency_s * 1e6);
    json_put_number(row, "transfer_us", prediction->transfer_s * 1e6);
    json_put_number(row, "algorithm_bandwidth_bytes_per_s",
                    prediction->algorithm_bandwidth_bytes_per_s);
    json_put_number(row, "bus_bandwidth_bytes_per_s", prediction->bus_bandwidth_bytes_per_s);
    json_put_text(row, "algorithm", model_word(MODEL_WORDS_ALGORITHM, (int)prediction->algorithm));
    json_put_text(row, "protocol", protocol_word(prediction->protocol));
    json_put_text(row, "limiting_tier", tier_name(self->system, prediction->limiting_tier));
    json_put_text(row, "evidence", model_word(MODEL_WORDS_EVIDENCE, (int)prediction->evidence));
    json_put_text(row, "nearest_evidence", answer_nearest_evidence(self).text);
    json_put_text(row, "kernel", model_word(MODEL_WORDS_KERNEL, (int)self->query.kernel));
    json_put_text(row, "kernel_ran", model_word(MODEL_WORDS_KERNEL, (int)prediction->kernel));
    double tokens = query_tokens(&self->query, self->query.bytes);
    json_object_set_new(row, "tokens",
                        tokens == floor(tokens) ? json_integer((json_int_t)tokens)
                                                : json_number_or_null(tokens));
    json_object_set_new(row, "placement", placement_json(&self->placement));
    json_object_set_new(row, "tiers", answer_tiers_json(self));
    return row;
}

json_t *candidate_json(const answer *self, const model_candidate *candidate)
{
    json_t *row = json_object();
    json_put_text(row, "algorithm", model_word(MODEL_WORDS_ALGORITHM, (int)candidate->algorithm));
    json_put_text(row, "protocol", protocol_word(candidate->protocol));
    json_put_text(row, "kernel", model_word(MODEL_WORDS_KERNEL, (int)candidate->kernel));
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
    json_put_text(row, "limiting_tier", tier_name(self->system, candidate->limiting_tier));
    json_object_set_new(row, "lacks_ring", json_boolean(candidate->lacks_ring));
    json_object_set_new(row, "uses_via", json_boolean(candidate->uses_via));
    return row;
}

static int chosen_then_fastest(const void *left, const void *right)
{
    const model_candidate *a = left;
    const model_candidate *b = right;
    double a_s = a->refusal ? INFINITY : a->time_s;
    double b_s = b->refusal ? INFINITY : b->time_s;
    if (a->chosen != b->chosen)
        return a->chosen ? -1 : 1;
    if (a_s != b_s)
        return a_s < b_s ? -1 : 1;
    if (a->algorithm != b->algorithm)
        return (int)a->algorithm - (int)b->algorithm;
    return (int)a->protocol - (int)b->protocol;
}

model_candidate *answer_candidates(const answer *self, size_t *count)
{
    *count = model_group_candidate_count(self->group);
    model_candidate *candidates = allocate(*count, sizeof *candidates);
    for (size_t i = 0; i < *count; i++) {
        candidates[i] = (model_candidate)MODEL_CANDIDATE_INIT;
        model_group_candidate(self->group, i, self->query.bytes, &candidates[i]);
    }
    qsort(candidates, *count, sizeof *candidates, chosen_then_fastest);
    return candidates;
}
