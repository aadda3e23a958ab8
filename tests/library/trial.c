#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ATTEMPTS = 2000,
    CORRECTION_CURVES = 60,
    TEXT_BYTES = 1500
};

static uint64_t random_state;

void random_start(int stream)
{
    const char *seed = getenv("FLITWISE_SEED");
    random_state = ((seed ? strtoull(seed, NULL, 10) : 0) << 32) + (uint64_t)stream;
}

/* SplitMix64, so that a seed means the same with any C library. */
static double random_share(void)
{
    uint64_t bits = random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

int random_int(int least, int most)
{
    return least + (int)(random_share() * (most - least + 1));
}

double random_magnitude(double least, double most)
{
    return least * pow(most / least, random_share());
}

bool one_in(int count)
{
    return random_int(1, count) == 1;
}

static int random_count(int most)
{
    int count = (int)random_magnitude(1, most + 1);
    return one_in(2) ? count : 1 << (int)log2(count);
}

bool has_torus(const model_system *system)
{
    model_tier tier = MODEL_TIER_INIT;
    return model_system_tier(system, 0, &tier, NULL) == MODEL_OK &&
           strcmp(tier.topology, "torus") == 0;
}

static void choose_slice(model_query *query)
{
    int dimensions = random_int(1, MODEL_MAX_AXES);
    bool whole_cubes = dimensions == MODEL_MAX_AXES && one_in(2);
    query->axes = one_in(2) ? (unsigned)random_int(1, (1 << dimensions) - 1) : 0;
    query->twisted = whole_cubes && one_in(2);
    query->ranks = one_in(3) ? random_count(16) : 1;
    for (int axis = 0; axis < dimensions; axis++) {
        query->slice[axis] = whole_cubes ? 4 * random_int(1, 2) : random_count(20);
        if (!query->axes || (query->axes >> axis & 1U))
            query->ranks *= query->slice[axis];
    }
}

static void choose_placement(const model_system *system, model_query *query)
{
    query->ranks = random_count(one_in(8) ? MODEL_MAX_RANKS : one_in(2) ? 2048 : 24);
    if (has_torus(system) && one_in(2))
        choose_slice(query);
    query->nodes = one_in(3) ? random_count(query->ranks) : 0;
    query->stride = one_in(4) ? random_count(one_in(4) ? 4096 : 16) : 0;
    query->siblings = one_in(4) ? random_count(64) : 0;
    query->ranks_per_domain = one_in(8) ? random_count(72) : 0;
    if (query->op == MODEL_P2P && query->ranks > 1 && one_in(2)) {
        query->source = random_int(0, query->ranks - 1);
        query->destination = (query->source + random_int(1, query->ranks - 1)) % query->ranks;
    }
}

/* Turns an all-reduce into an engine's, or an all-to-all into a dispatch or a combine. */
static void choose_kernel(model_query *query)
{
    bool routes = query->op == MODEL_ALLTOALL;
    query->protocol = MODEL_PROTOCOL_AUTO;
    query->algorithm = !routes && one_in(3)
                           ? (model_algorithm)random_int(MODEL_ALGORITHM_ONE_SHOT,
                                                         MODEL_ALGORITHM_MULTICAST_TWO_SHOT)
                           : MODEL_ALGORITHM_AUTO;
    query->kernel = one_in(2) ? MODEL_KERNEL_PULL : MODEL_KERNEL_PUSH;
    if (!routes)
        return;
    query->kernel = one_in(5)   ? MODEL_KERNEL_LIBRARY
                    : one_in(2) ? MODEL_KERNEL_THROUGHPUT
                                : MODEL_KERNEL_LOW_LATENCY;
    query->op = one_in(2) ? MODEL_DISPATCH : MODEL_COMBINE;
    query->copies_per_token = query->domains_per_token = 0;
    query->hidden = random_count(16384);
    query->top_k = random_count(16);
    query->experts = query->top_k * random_count(128);
    query->max_nodes = one_in(2) ? random_count(8) : 0;
}

model_query random_query(const model_system *system)
{
    model_query query = MODEL_QUERY_INIT;
    query.op = one_in(4)   ? MODEL_ALL_REDUCE
               : one_in(5) ? MODEL_ALLTOALL
                           : (model_op)random_int(0, MODEL_P2P);
    query.bytes = (int64_t)random_magnitude(1, one_in(8) ? MODEL_MAX_BYTES : 16 * GIB);
    choose_placement(system, &query);
    if (!one_in(3))
        query.algorithm = (model_algorithm)random_int(0, MODEL_ALGORITHM_FAN_OUT);
    if (one_in(3))
        query.protocol = (model_protocol)random_int(0, MODEL_PROTOCOL_SIMPLE);
    query.datatype = (model_datatype)random_int(0, MODEL_DATATYPE_INT64);
    query.launch = (model_launch)random_int(0, MODEL_LAUNCH_GRAPH);
    query.max_channels = one_in(5) ? random_count(64) : 0;
    if (query.op == MODEL_ALLTOALL) {
        query.skew = one_in(2) ? random_magnitude(1, fmin(query.ranks, 8)) : 0;
        query.copies_per_token = random_int(0, 8);
        query.domains_per_token = random_int(0, 4);
    }
    if ((query.op == MODEL_ALL_REDUCE || query.op == MODEL_ALLTOALL) && one_in(2))
        choose_kernel(&query);
    return query;
}

/* Ascending with random gaps, and then shuffled. */
static void list_ranks(trial *asked)
{
    model_query *query = &asked->query;
    query->stride = query->ranks_per_domain = query->nodes = 0;
    query->axes = 0;
    int widest_gap = random_count(one_in(4) ? 512 : 8);
    for (int rank = 0, accelerator = -1; rank < query->ranks; rank++) {
        accelerator += random_int(1, widest_gap);
        int other = random_int(0, rank);
        asked->accelerators[rank] = asked->accelerators[other];
        asked->accelerators[other] = accelerator;
    }
    asked->listed = true;
}

static bool is_accepted(const model_system *system, const trial *asked)
{
    if (!asked->listed)
        return model_query_check(system, &asked->query, NULL) == MODEL_OK;
    model_group *group = NULL;
    try_prepare(system, &asked->query, asked->accelerators, NULL, &group, NULL);
    bool accepted = group != NULL;
    model_group_close(group);
    return accepted;
}

trial random_trial(const model_system *system)
{
    trial asked;
    int attempts = 0;
    do {
        require(attempts++ < MAX_ATTEMPTS, "%s refuses every query", model_system_name(system));
        asked = (trial){.query = random_query(system)};
        if (asked.query.ranks <= MAX_LISTED_RANKS && one_in(8))
            list_ranks(&asked);
    } while (!is_accepted(system, &asked));
    return asked;
}

/* Mostly near the present value; sometimes at an end of the range. */
static double random_value(const model_parameter *parameter)
{
    double typical = parameter->value > 0 ? parameter->value : fmin(parameter->maximum, 4) / 4;
    if (parameter->value == 0 && strcmp(parameter->unit, "s") == 0)
        typical = 1e-6;
    double value = !one_in(8)  ? typical * random_magnitude(0.125, 8)
                   : one_in(2) ? parameter->minimum
                               : parameter->maximum;
    if (typical == floor(typical) && value >= 1 && !one_in(4))
        value = one_in(2) ? round(value) : exp2(round(log2(value)));
    return fmin(fmax(value, parameter->minimum), parameter->maximum);
}

/* NULL if the change does not agree with the system's other values. */
static model_system *change_one_parameter(const model_system *base)
{
    static const char *const words[] = {"on", "on", "off", "static", "mesh", "switch", "tree"};
    bool wants_hardware = one_in(2);
    model_parameter parameter = MODEL_PARAMETER_INIT;
    do {
        int index = random_int(0, (int)model_system_parameter_count(base) - 1);
        model_system_parameter(base, (size_t)index, &parameter);
    } while (wants_hardware && strncmp(parameter.name, "tiers.", 6) != 0);
    model_override change = {parameter.name, NULL, 0};
    if (isnan(parameter.value))
        change.text = words[random_int(0, COUNT_OF(words) - 1)];
    else
        change.value = random_value(&parameter);
    model_system *changed = NULL;
    model_system_derive(base, &change, 1, &changed, NULL);
    return changed;
}

/* Far wilder than any fit's: up to eight times faster or slower, with cliffs and plateaus. */
static void print_random_curve(FILE *out)
{
    int ranks = random_count(256);
    fprintf(out, "%s ranks=%d nodes=%d scale=%.3f from=%d",
            model_word(MODEL_WORDS_OP, one_in(5) ? MODEL_ALL_REDUCE : random_int(0, MODEL_P2P)),
            ranks, one_in(2) ? 1 : random_count(ranks), random_magnitude(0.125, 8),
            random_count(1 << 20));
    if (one_in(2))
        fprintf(out, " follows=total reach=%d", random_int(1, 30));
    double factor = 0;
    for (int left = random_int(1, 30); left > 0; left--) {
        factor = fmax(factor / 2, random_magnitude(0.125, 8));
        fprintf(out, " %.4f", factor);
    }
    fputc('\n', out);
}

static model_system *randomly_corrected(model_system *system)
{
    char *curves = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&curves, &length);
    require(out, "no memory");
    for (int i = 0; i < CORRECTION_CURVES; i++)
        print_random_curve(out);
    fclose(out);
    model_system *corrected = derive(system, "library.correction.curves", curves);
    free(curves);
    model_system_close(system);
    return corrected;
}

model_system *random_variant(const model_system *base)
{
    int libraries = stock_count(MODEL_PART_LIBRARY);
    model_system *variant = derive(
        base, "library",
        one_in(4) ? model_stock_name(MODEL_PART_LIBRARY, (size_t)random_int(0, libraries - 1))
                  : parameter_of(base, "library").text);
    for (int changes = random_int(2, 12); changes > 0;) {
        model_system *changed = change_one_parameter(variant);
        if (changed) {
            model_system_close(variant);
            variant = changed;
            changes--;
        }
    }
    return one_in(3) ? randomly_corrected(variant) : variant;
}

model_prediction trial_predict(const model_system *system, const trial *asked)
{
    return asked->listed ? predict_members(system, &asked->query, asked->accelerators, NULL)
                         : predict(system, &asked->query);
}

static void print_overrides(FILE *out, const model_system *system)
{
    model_parameter parameter = MODEL_PARAMETER_INIT;
    for (size_t i = 0; model_system_parameter(system, i, &parameter) == MODEL_OK; i++) {
        if (strcmp(parameter.origin, "override") != 0)
            continue;
        if (*parameter.text)
            fprintf(out, " %s=%s", parameter.name, parameter.text);
        else
            fprintf(out, " %s=%g", parameter.name, parameter.value);
    }
}

static void print_query(FILE *out, const model_query *query)
{
    fprintf(out, "%s ranks=%d bytes=%lld %s/%s", model_word(MODEL_WORDS_OP, query->op),
            query->ranks, (long long)query->bytes,
            model_word(MODEL_WORDS_ALGORITHM, query->algorithm),
            model_word(MODEL_WORDS_PROTOCOL, query->protocol));
#define PRINT_IF_SET(field)                                                                        \
    (void)(query->field != 0 && fprintf(out, " " #field "=%g", (double)query->field))
    PRINT_IF_SET(nodes);
    PRINT_IF_SET(ranks_per_domain);
    PRINT_IF_SET(stride);
    PRINT_IF_SET(siblings);
    PRINT_IF_SET(source);
    PRINT_IF_SET(destination);
    PRINT_IF_SET(slice[0]);
    PRINT_IF_SET(slice[1]);
    PRINT_IF_SET(slice[2]);
    PRINT_IF_SET(axes);
    PRINT_IF_SET(twisted);
    PRINT_IF_SET(max_channels);
    PRINT_IF_SET(skew);
    PRINT_IF_SET(copies_per_token);
    PRINT_IF_SET(domains_per_token);
    PRINT_IF_SET(kernel);
    PRINT_IF_SET(hidden);
    PRINT_IF_SET(experts);
    PRINT_IF_SET(top_k);
    PRINT_IF_SET(max_nodes);
#undef PRINT_IF_SET
}

const char *trial_text(const model_system *system, const trial *asked)
{
    static char text[TEXT_BYTES];
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "%s library=%s", model_system_name(system), parameter_of(system, "library").text);
    print_overrides(out, system);
    fputs(": ", out);
    print_query(out, &asked->query);
    for (int rank = 0; asked->listed && rank < asked->query.ranks; rank++)
        fprintf(out, "%s%d", rank ? "," : " on ", asked->accelerators[rank]);
    fclose(out);
    return text;
}

const char *query_text(const model_system *system, const model_query *query)
{
    return trial_text(system, &(trial){.query = *query});
}
