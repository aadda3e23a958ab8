#include "answer.h"

#include "measure/support/allocate.h"
#include "measure/timings/measurement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int64_t MAX_SCANNED_BYTES = INT64_C(1) << 40; /* for crossovers */

answer answer_at(const answer *self, int64_t bytes)
{
    answer result = *self;
    result.query.tokens = 0;
    result.query.bytes = bytes;
    model_group_predict(self->group, bytes, &result.prediction);
    return result;
}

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

json_t *tiers_json(const answer *self)
{
    json_t *tiers = json_array();
    for (int i = 0; i < model_system_tier_count(self->on.system); i++)
        json_array_append_new(tiers, json_pack("{ss sf sf}", "name", tier_name(self->on.system, i),
                                               "bytes_per_rank", self->prediction.tier_bytes[i],
                                               "busy_us", self->prediction.tier_busy_s[i] * 1e6));
    return tiers;
}

const char *nearest_evidence(const answer *self)
{
    char text[256] = "";
    model_group_nearest_evidence(self->group, self->query.bytes, text, sizeof text);
    return lasting_text("%s", text);
}

json_t *answer_json(const answer *self)
{
    const model_prediction *prediction = &self->prediction;
    json_t *row = json_object();
    json_put_text(row, "system", self->on.label);
    put_word(row, "op", MODEL_WORDS_OP, self->query.op);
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
    put_word(row, "algorithm", MODEL_WORDS_ALGORITHM, prediction->algorithm);
    json_put_text(row, "protocol", protocol_word(prediction->protocol));
    json_put_text(row, "limiting_tier", tier_name(self->on.system, prediction->limiting_tier));
    put_word(row, "evidence", MODEL_WORDS_EVIDENCE, prediction->evidence);
    json_put_text(row, "nearest_evidence", nearest_evidence(self));
    put_word(row, "kernel", MODEL_WORDS_KERNEL, self->query.kernel);
    put_word(row, "kernel_ran", MODEL_WORDS_KERNEL, prediction->kernel);
    double tokens = query_tokens(&self->query, self->query.bytes);
    json_object_set_new(row, "tokens",
                        tokens == floor(tokens) ? json_integer((json_int_t)tokens)
                                                : json_number_or_null(tokens));
    json_object_set_new(row, "placement", placement_json(&self->placement));
    json_object_set_new(row, "tiers", tiers_json(self));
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

/* The kernel that runs in the quickest answer, so the library wins where the others fall back. */
static model_kernel winner_at(const answer *rivals, size_t count, int64_t bytes)
{
    model_prediction best = {.time_s = INFINITY};
    for (size_t i = 0; i < count; i++) {
        model_prediction next = answer_at(&rivals[i], bytes).prediction;
        if (next.time_s < best.time_s)
            best = next;
    }
    return best.kernel;
}

/* The least size above `won` that another kernel wins, or `end`, all in units of a byte or a token.
 * Steps of an eighth find a size that is lost, and bisection finds the first. */
static int64_t first_lost(const answer *rivals, size_t count, int64_t unit_bytes, int64_t won,
                          int64_t end)
{
    model_kernel winner = winner_at(rivals, count, won * unit_bytes);
    int64_t lost = won + 1;
    for (; lost < end && winner_at(rivals, count, lost * unit_bytes) == winner;
         lost += lost / 8 + 1)
        won = lost;
    if (lost >= end)
        return end;
    while (lost - won > 1) {
        int64_t middle = won + (lost - won) / 2;
        *(winner_at(rivals, count, middle * unit_bytes) == winner ? &won : &lost) = middle;
    }
    return lost;
}

/* `rivals` has an answer for each kernel, on one system and group. */
static json_t *crossover_rows(const answer *rivals, size_t count)
{
    double tokens_per_byte = query_tokens(&rivals->query, 1);
    int64_t unit_bytes = isnan(tokens_per_byte) ? 1 : llround(1 / tokens_per_byte);
    json_t *rows = json_array();
    int64_t end = MAX_SCANNED_BYTES / unit_bytes + 2;
    for (int64_t units = 1; units < end;
         units = first_lost(rivals, count, unit_bytes, units, end)) {
        json_t *row = json_add_row(rows);
        put_word(row, "kernel", MODEL_WORDS_KERNEL, winner_at(rivals, count, units * unit_bytes));
        json_put_integer(row, "from_bytes", units * unit_bytes);
        json_put_text(row, "from", answer_size_text(rivals, units * unit_bytes).text);
    }
    return rows;
}

static void add_answer(answer_set *set, int ranks, system_case on, model_kernel kernel)
{
    const question *asked = &set->asked;
    answer self = {on, on.label, .query = asked->query, .placement = MODEL_PLACEMENT_INIT,
                   .prediction = MODEL_PREDICTION_INIT};
    self.query.ranks = ranks;
    self.query.kernel = kernel;
    if (kernel || asked->kernel_count > 1)
        self.label = lasting_text("%s %s", on.label, kernels[kernel].word);
    model_members members = MODEL_MEMBERS_INIT;
    members.accelerators = asked->accelerators;
    members.traffic = asked->traffic;
    model_error error;
    if (model_group_prepare(on.system, &self.query, &members, &self.group, &error) != MODEL_OK) {
        /* The library calls a system by its own name, which two files may share. */
        if (strcmp(on.label, model_system_name(on.system)) != 0)
            error_prefix(&error, "%s: ", on.label);
        die("%s", error.message);
    }
    model_group_placement(self.group, &self.placement);
    self = answer_at(&self, asked->sizes_bytes[0]);
    self.candidate_count = model_group_candidate_count(self.group);
    self.candidates = allocate(self.candidate_count, sizeof *self.candidates);
    for (size_t i = 0; i < self.candidate_count; i++) {
        self.candidates[i] = (model_candidate)MODEL_CANDIDATE_INIT;
        model_group_candidate(self.group, i, self.query.bytes, &self.candidates[i]);
    }
    qsort(self.candidates, self.candidate_count, sizeof *self.candidates, chosen_then_fastest);
    set->answers = grow(set->answers, set->count, sizeof self);
    set->answers[set->count++] = self;
}

void answer_set_fill(answer_set *set)
{
    const request *flags = &set->asked.flags;
    size_t kernel_count = set->asked.kernel_count;
    for (size_t i = 0; i < set->asked.group_count * flags->case_count; i++) {
        for (size_t j = 0; j < kernel_count; j++)
            add_answer(set, set->asked.group_sizes[i / flags->case_count],
                       flags->cases[i % flags->case_count], set->asked.kernels[j]);
        answer *rivals = set->answers + set->count - kernel_count;
        json_t *crossovers = kernel_count > 1 ? crossover_rows(rivals, kernel_count) : NULL;
        for (size_t j = 0; j < kernel_count; j++)
            rivals[j].crossovers = crossovers;
    }
}
