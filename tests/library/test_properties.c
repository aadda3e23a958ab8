/* What is true of every prediction, on every preset and after any override. */
#include "trial.h"

#include <string.h>

enum {
    TRIALS_PER_PRESET = 400,
    VARIANTS_PER_PRESET = 8,
    TRIALS_PER_VARIANT = 50,
    CHANGES_PER_SYSTEM = 6
};

/* Rounding alone. */
static const double SLACK = 1 + 1e-9;

typedef void property(const model_system *system, int trials);

static void check_on_preset_and_variants(property *check, int preset_index)
{
    random_start(preset_index);
    model_system *preset = open_preset(preset_index);
    check(preset, TRIALS_PER_PRESET);
    for (int i = 0; i < VARIANTS_PER_PRESET; i++) {
        model_system *variant = random_variant(preset);
        check(variant, TRIALS_PER_VARIANT);
        model_system_close(variant);
    }
    model_system_close(preset);
}

static void check_finite_and_positive(const model_system *system, int trials)
{
    while (trials-- > 0) {
        trial asked = random_trial(system);
        model_prediction got = trial_predict(system, &asked);
        require((got.low_s > 0) == (asked.query.ranks > 1) && got.low_s <= got.time_s * SLACK &&
                    got.time_s <= got.high_s && isfinite(got.high_s),
                "%s: %g s in %g to %g", trial_text(system, &asked), got.time_s, got.low_s,
                got.high_s);
        require(got.latency_s >= 0 && got.transfer_s >= 0 &&
                    is_close(got.latency_s + got.transfer_s, got.time_s),
                "%s: %g s is not %g + %g", trial_text(system, &asked), got.time_s, got.latency_s,
                got.transfer_s);
    }
}

static void check_rises_with_bytes(const model_system *system, int trials)
{
    while (trials-- > 0) {
        trial asked = random_trial(system);
        double before_s = trial_predict(system, &asked).time_s;
        for (int step = 0; step < 6 && asked.query.bytes < MODEL_MAX_BYTES / 4; step++) {
            asked.query.bytes +=
                1 + (int64_t)((double)asked.query.bytes * random_magnitude(1e-4, 2));
            double after_s = trial_predict(system, &asked).time_s;
            require(after_s * SLACK >= before_s, "%s: %g s, but %g s for fewer bytes",
                    trial_text(system, &asked), after_s, before_s);
            before_s = after_s;
        }
    }
}

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text);
    return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

/* False if no value is plainly better than the parameter's own. */
static bool improve(const model_parameter *parameter, model_override *better)
{
    static const struct {
        const char *ending;
        double factor;
        const char *word;
    } rules[] = {
        {".links", 2, NULL},
        {".lanes", 2, NULL},
        {".bond", 2, NULL},
        {".nics", 2, NULL},
        {"efficiency", 1.5, NULL},
        {".header", 0.5, NULL},
        {"oversubscription", 0.5, NULL},
        {".background_load", 0.5, NULL},
        {".congestion_cost", 0.5, NULL},
        {".routing", 0, "adaptive"},
        {".gpudirect", 0, "on"},
        {".peer_access", 0, "on"},
        {".reduction", 0, "on"},
    };
    double factor = strcmp(parameter->unit, "s") == 0     ? random_magnitude(0.1, 1)
                    : strcmp(parameter->unit, "B/s") == 0 ? random_magnitude(1, 10)
                                                          : 0;
    *better = (model_override){.name = parameter->name};
    for (int i = 0; i < COUNT_OF(rules); i++) {
        if (ends_with(parameter->name, rules[i].ending)) {
            factor = rules[i].factor;
            better->text = rules[i].word;
        }
    }
    if (better->text)
        return strcmp(better->text, parameter->text) != 0;
    better->value = fmin(fmax(parameter->value * factor, parameter->minimum), parameter->maximum);
    return factor > 0 && parameter->value > 0 && parameter->value <= parameter->maximum &&
           parameter->value >= parameter->minimum && better->value != parameter->value;
}

static model_system *random_improvement(const model_system *system, model_parameter *changed)
{
    bool wants_hardware = !one_in(4);
    model_system *improved = NULL;
    while (!improved) {
        int index = random_int(0, (int)model_system_parameter_count(system) - 1);
        model_system_parameter(system, (size_t)index, changed);
        model_override better;
        if ((!wants_hardware || strncmp(changed->name, "tiers.", 6) == 0) &&
            improve(changed, &better))
            model_system_derive(system, &better, 1, &improved, NULL);
    }
    return improved;
}

static void check_better_hardware(const model_system *system, int trials)
{
    for (int change = 0; change < CHANGES_PER_SYSTEM; change++) {
        model_parameter changed = MODEL_PARAMETER_INIT;
        model_system *improved = random_improvement(system, &changed);
        for (int i = 0; i < trials / 2; i++) {
            trial asked = random_trial(system);
            double before_s = trial_predict(system, &asked).time_s;
            double after_s = trial_predict(improved, &asked).time_s;
            require(after_s <= before_s * SLACK, "%s: %g s, but %g s with a worse %s (%g)",
                    trial_text(improved, &asked), after_s, before_s, changed.name, changed.value);
        }
        model_system_close(improved);
    }
}

static void check_less_sharing(const model_system *system, int trials)
{
    while (trials-- > 0) {
        trial shared = random_trial(system);
        shared.query.siblings = random_int(2, 80);
        /* More siblings may straddle an edge that the forced algorithm cannot cross. On a torus
         * they may take a larger slice, which is other hardware. */
        bool is_placed = shared.listed || shared.query.stride;
        if (is_placed && !shared.query.slice[0] && has_torus(system))
            continue;
        if (!shared.listed && model_query_check(system, &shared.query, NULL) != MODEL_OK)
            continue;
        trial freer = shared;
        freer.query.siblings = random_int(1, shared.query.siblings - 1);
        if (shared.query.skew > 1)
            freer.query.skew = random_magnitude(1, shared.query.skew);
        if (shared.query.max_channels)
            freer.query.max_channels =
                one_in(2) ? 0 : shared.query.max_channels + random_int(1, 32);
        double shared_s = trial_predict(system, &shared).time_s;
        double freer_s = trial_predict(system, &freer).time_s;
        require(freer_s <= shared_s * SLACK, "%s: %g s, but %g s with %d siblings and %d channels",
                trial_text(system, &freer), freer_s, shared_s, shared.query.siblings,
                shared.query.max_channels);
    }
}

/* The line rate of all the links that the group's ranks could send on. Where accelerators share
 * links, a rank may have those of its whole node, or of its whole domain in a tree. */
static double tier_capacity_bytes_per_s(const model_system *system, int index, int ranks, int nodes)
{
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    model_system_tier(system, index, &tier, &link);
    double accelerators = ranks;
    if (strcmp(tier.topology, "fat-tree") == 0)
        accelerators = (has_torus(system) ? ranks : nodes) * parameter_of(system, "per_node").value;
    else if (strcmp(tier.topology, "tree") == 0)
        accelerators *= ceil(1 / fmin(tier.links_per_accelerator, 1)) * tier.accelerators / 2;
    else if (strcmp(tier.topology, "graph") == 0) /* a pair with no link is served by others */
        accelerators = (double)nodes * tier.accelerators;
    return accelerators * tier.links_per_accelerator * link.line_rate_bytes_per_s;
}

static int nodes_used(const model_system *system, const trial *asked)
{
    model_group *group = NULL;
    model_placement placed = MODEL_PLACEMENT_INIT;
    try_prepare(system, &asked->query, asked->listed ? asked->accelerators : NULL, NULL, &group,
                NULL);
    require(model_group_placement(group, &placed) == MODEL_OK, "%s", trial_text(system, asked));
    model_group_close(group);
    return placed.nodes;
}

static void check_line_rates(const model_system *system, int trials)
{
    while (trials-- > 0) {
        trial asked = random_trial(system);
        model_prediction got = trial_predict(system, &asked);
        int ranks = asked.query.op == MODEL_P2P ? 2 : asked.query.ranks;
        int nodes = nodes_used(system, &asked);
        /* The interval's low end allows for another algorithm, which may send less. */
        bool has_one_algorithm = asked.query.algorithm != MODEL_ALGORITHM_AUTO;
        for (int tier = 0; tier < model_system_tier_count(system); tier++) {
            double line_s = ranks * got.tier_bytes[tier] /
                            tier_capacity_bytes_per_s(system, tier, ranks, nodes);
            require(line_s >= 0 && line_s <= got.tier_busy_s[tier] * SLACK &&
                        (!has_one_algorithm || line_s <= got.low_s * SLACK) &&
                        got.tier_busy_s[tier] <= got.time_s * SLACK,
                    "%s: tier %d needs %g s at its line rate, and is busy for %g of %g s",
                    trial_text(system, &asked), tier, line_s, got.tier_busy_s[tier], got.time_s);
        }
    }
}

/* The check above trusts tier_bytes. Whatever the algorithm, all ranks but one lack the data. */
static void check_enough_is_sent(const model_system *system, int trials)
{
    while (trials-- > 0) {
        trial asked = random_trial(system);
        model_op op = asked.query.op;
        model_prediction got = trial_predict(system, &asked);
        double ranks = asked.query.ranks;
        double sent_bytes = 0;
        for (int tier = 0; tier < MODEL_MAX_TIERS; tier++)
            sent_bytes += got.tier_bytes[tier] * (op == MODEL_P2P ? 2 : ranks);
        double copies = op == MODEL_GATHER || op == MODEL_SCATTER ? (ranks - 1) / ranks
                        : op == MODEL_P2P                         ? fmin(ranks - 1, 1)
                                                                  : ranks - 1;
        double needed_bytes = copies * (double)asked.query.bytes;
        if (got.algorithm == MODEL_ALGORITHM_FAN_OUT)
            needed_bytes /= fmax(asked.query.copies_per_token + asked.query.top_k, 1);
        require(sent_bytes * SLACK >= needed_bytes, "%s: sends %g B of the %g B needed",
                trial_text(system, &asked), sent_bytes, needed_bytes);
    }
}

#define PROPERTY_TEST(name, check)                                                                 \
    START_TEST(name)                                                                               \
    {                                                                                              \
        check_on_preset_and_variants(check, _i);                                                   \
    }                                                                                              \
    END_TEST

PROPERTY_TEST(time_is_finite_and_positive, check_finite_and_positive)
PROPERTY_TEST(time_never_falls_as_bytes_grow, check_rises_with_bytes)
PROPERTY_TEST(better_hardware_is_never_slower, check_better_hardware)
PROPERTY_TEST(less_sharing_is_never_slower, check_less_sharing)
PROPERTY_TEST(no_tier_exceeds_its_line_rate, check_line_rates)
PROPERTY_TEST(the_tiers_carry_all_the_data, check_enough_is_sent)

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("properties", &tests);
    add_preset_test(tests, time_is_finite_and_positive);
    add_preset_test(tests, time_never_falls_as_bytes_grow);
    add_preset_test(tests, better_hardware_is_never_slower);
    add_preset_test(tests, less_sharing_is_never_slower);
    add_preset_test(tests, no_tier_exceeds_its_line_rate);
    add_preset_test(tests, the_tiers_carry_all_the_data);
    return suite;
}
