/* A key that the user sets changes some answer, or draws a warning, and never both. */
#include "library/trial.h"
#include "plans.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUERIES_TO_REFUTE = 150,     /* a warning */
    QUERIES_TO_CONFIRM = 2000000 /* that a key with no warning counts; a few hundred usually do */
};

/* Every warning of a system, a line each. The text lasts until the next call. */
static const char *warnings_of(const model_system *system)
{
    static char text[8192];
    size_t length = 0;
    text[0] = '\0';
    model_error warning;
    for (size_t i = 0; i < model_system_parameter_count(system) && length < sizeof text; i++)
        if (model_system_parameter_warning(system, i, &warning))
            length +=
                (size_t)snprintf(text + length, sizeof text - length, "%s\n", warning.message);
    return text;
}

static bool prediction_differs(const model_system *base, const model_system *changed,
                               const model_query *query, const char *name)
{
    model_prediction before = MODEL_PREDICTION_INIT;
    model_prediction after = MODEL_PREDICTION_INIT;
    if (model_predict(base, query, &before) != model_predict(changed, query, &after))
        return true;
    /* A key that bears on times also lowers each kernel's evidence, and so widens its interval. */
    if (query->kernel && !strstr(name, "interval.") && !strstr(name, "evidence."))
        return fabs(after.time_s - before.time_s) > 1e-12 * before.time_s;
    return !is_close(after.time_s, before.time_s) || !is_close(after.low_s, before.low_s) ||
           !is_close(after.high_s, before.high_s) || before.evidence != after.evidence;
}

static bool step_differs(const model_system *base, const model_system *changed,
                         const model_transformer *model, bool has_experts)
{
    model_job job = JOB(
        8, 16, 128 << random_int(0, 6), .precision = random_int(0, MODEL_PRECISION_NVFP4),
        .framework = random_int(0, MODEL_FRAMEWORK_OTHER),
        .routing = random_int(0, MODEL_ROUTING_REAL), .graphs = random_int(0, MODEL_GRAPHS_FULL));
    model_layout layout =
        LAYOUT(.tp = 1 << random_int(0, 1), .zero = random_int(1, MODEL_ZERO_FULL),
               .ep = has_experts ? 4 : 1, .ep_overlap = has_experts && one_in(2) ? ON : OFF);
    if (has_experts && one_in(2)) { /* experts that are far enough apart to span domains */
        job.gpus = 8 << random_int(1, 13);
        job.global_batch = 2 * job.gpus;
        job.order = "tp-dp-ep";
        layout.dispatch = MODEL_DISPATCH_FAN_OUT;
    }
    model_step before = MODEL_STEP_INIT;
    model_step after = MODEL_STEP_INIT;
    return model_step_predict(base, model, &job, &layout, &before, NULL) !=
               model_step_predict(changed, model, &job, &layout, &after, NULL) ||
           before.step_s != after.step_s || before.expected_error != after.expected_error ||
           before.memory_limit_bytes != after.memory_limit_bytes ||
           before.high_memory_bytes != after.high_memory_bytes ||
           before.high_step_s != after.high_step_s;
}

static bool some_answer_differs(const model_system *base, const model_system *changed,
                                const char *name, int queries)
{
    static model_transformer *models[2];
    for (int i = 0; i < 2 && !models[i]; i++)
        models[i] = open_model(i ? MIXTRAL : LLAMA_8B);
    bool is_for_plans = strstr(name, "accelerator.") == name;
    for (int i = 0; i < queries; i++) {
        model_query query = random_query(base);
        if (prediction_differs(base, changed, &query, name) ||
            (is_for_plans && step_differs(base, changed, models[i % 2], i % 2)))
            return true;
    }
    return false;
}

/* NULL if no other value that is tried makes a valid system. */
static model_system *with_other_value(const model_system *base, const model_parameter *parameter)
{
    static const char *const words[] = {
        "on",     "off",  "static", "adaptive", "host", "peer",          "simple",      "ring",
        "gather", "mesh", "switch", "ll",       "4x4",  "specification", "extrapolated"};
    double typical = strcmp(parameter->unit, "s") == 0 ? 1e-4 : parameter->maximum / 2;
    bool is_unlimited = parameter->value == MODEL_MAX_RANKS;
    const double numbers[] = {is_unlimited ? 4 : parameter->value * (one_in(2) ? 2 : 0.5),
                              parameter->value / 2, parameter->value * 2, typical,
                              parameter->minimum};
    bool is_word = isnan(parameter->value);
    for (int i = 0; i < (is_word ? COUNT_OF(words) : COUNT_OF(numbers)); i++) {
        model_override change = {parameter->name, is_word ? words[i] : NULL,
                                 is_word ? 0 : numbers[i]};
        bool is_new =
            is_word ? strcmp(words[i], parameter->text) != 0 : numbers[i] != parameter->value;
        model_system *changed = NULL;
        if (is_new && model_system_derive(base, &change, 1, &changed, NULL) == MODEL_OK)
            return changed;
    }
    return NULL;
}

/* Such a key takes any text. It is for people, or for `calibrate`, and `show` prints it. */
static bool is_label(const model_system *system, const model_parameter *parameter)
{
    model_system *changed = NULL;
    model_override change = {parameter->name, "any text", 0};
    bool takes_any = model_system_derive(system, &change, 1, &changed, NULL) == MODEL_OK;
    model_system_close(changed);
    return takes_any || strcmp(parameter->name, "library.kind") == 0 ||
           strstr(parameter->name, ".port") || strstr(parameter->name, ".devices_per_nic");
}

static void check_key(const model_system *base, const model_parameter *parameter)
{
    model_system *changed = with_other_value(base, parameter);
    if (!changed)
        return;
    const char *warnings = warnings_of(changed);
    bool is_warned = strstr(warnings, parameter->name) != NULL;
    /* Nearly any change lowers the evidence, which is not the key's own effect. */
    bool is_basis = strcmp(parameter->name, "evidence.basis") == 0;
    model_system *before = derive(base, "evidence.basis",
                                  parameter_of(is_basis ? base : changed, "evidence.basis").text);
    bool counts = some_answer_differs(before, changed, parameter->name,
                                      is_warned ? QUERIES_TO_REFUTE : QUERIES_TO_CONFIRM);
    model_parameter set = parameter_of(changed, parameter->name);
    require(counts != is_warned, "%s: %s = %s (%g) changes %s", model_system_name(base), set.name,
            set.text, set.value, counts ? "an answer, but draws a warning" : "nothing, silently");
    model_system_close(before);
    model_system_close(changed);
}

/* To be quick, each system takes its turn at every eighth key, unless FLITWISE_EVERY_KEY is set. */
static void check_keys(model_system *base, int turn)
{
    size_t step = getenv("FLITWISE_EVERY_KEY") ? 1 : 8;
    require(!*warnings_of(base), "%s", warnings_of(base));
    model_parameter parameter = MODEL_PARAMETER_INIT;
    size_t counted = 0;
    for (size_t i = 0; model_system_parameter(base, i, &parameter) == MODEL_OK; i++) {
        if (strstr(parameter.name, "framework") || strstr(parameter.name, "engines.") ||
            strstr(parameter.name, ".serving.")) /* which of these count depends on the job */
            continue;
        if (counted++ % step == (size_t)turn % step && !is_label(base, &parameter))
            check_key(base, &parameter);
    }
    model_system_close(base);
}

START_TEST(every_key_of_a_preset_counts_or_draws_a_warning)
{
    random_start(_i);
    check_keys(open_preset(_i), _i);
}
END_TEST

START_TEST(every_key_of_a_calibration_counts_or_draws_a_warning)
{
    random_start(_i);
    char yaml[512];
    snprintf(
        yaml, sizeof yaml,
        "extends: %s\nflitwise_version: " MODEL_VERSION "\nstanding: fitted\n"
        "library.tree.message: 1 us\n"
        "evidence:\n  standing: derived\n  basis: measured\n  timings: |\n"
        "    all_reduce ranks=16 nodes=2 bytes=1KiB-1GiB\n"
        "    all_reduce ranks=2 nodes=2 bytes=1KiB-1GiB\n"
        "library.correction.curves: |\n  all_reduce ranks=2 nodes=1 scale=1.1 from=1024 1.1 1.3 "
        "1.2\n"
        "  all_reduce ranks=16 nodes=2 scale=1.1 from=1024 1.1 1.3 1.2",
        model_stock_name(MODEL_PART_SYSTEM, (size_t)_i));
    check_keys(open_system(yaml), _i + 4);
}
END_TEST

START_TEST(a_copy_of_a_preset_draws_no_warning)
{
    char path[512];
    snprintf(path, sizeof path, SOURCE_FOLDER "/hwdb/systems/%s.yaml",
             model_stock_name(MODEL_PART_SYSTEM, (size_t)_i));
    model_system *system = open_system(path);
    ck_assert_str_eq(warnings_of(system), "");
    model_system_close(system);
}
END_TEST

static const struct {
    const char *lines;
    const char *warning; /* NULL for none */
} files[] = {
    {"nvlink.link.switch_latency: 100 us",
     "text:2: nvlink.link.switch_latency changes nothing on text: only a fat-tree's link"},
    {"tiers:\n  network:\n    via: {latency: 100 us}", "text:4: tiers.network.via.latency changes"},
    {"library.tree.message: 100 us", "tree does not use it"},
    {"nvlink.link.radix: 8", "racks and pods"},
    {"network.link.staging.latency: 1 us", "staged through host memory"},
    {"algorithms.nvls: off\nlibrary.nvls.base: 1 us", "nvls is switched off"},
    {"network.bond_efficiency: 0.5", "`bond`"},
    {"network: {bond_efficiency: 0.5, bond: 2}", NULL},
    {"network.via.lanes: 32", NULL}, /* true of the hardware, though the NIC is the limit */
    {"nvlink.link.radix: {value: 8, standing: published, source: a data sheet}", NULL},
    {"nvlink.link.radix: 64", NULL}, /* as it was */
    {"algorithms: [ring, tree]", NULL},
    {"library.interval: {extrapolated: 1, reach: {value: 4, source: a fit}}", NULL},
    {"standing: fitted\nsource: the timings in the note\nlibrary.correction: off", NULL},
    {"standing: fitted\nsource: the timings in the note\nlibrary.tree.copy_cost: 1", "copy_cost"},
};

START_TEST(a_file_is_warned_of_the_keys_that_no_value_would_make_count)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml, "extends: dgx-h100\n%s", files[_i].lines);
    model_system *system = open_system(yaml);
    if (files[_i].warning)
        assert_mentions(warnings_of(system), files[_i].warning);
    else
        ck_assert_str_eq(warnings_of(system), "");
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("unused keys", &tests);
    tcase_set_timeout(tests, 120);
    add_preset_test(tests, every_key_of_a_preset_counts_or_draws_a_warning);
    add_preset_test(tests, every_key_of_a_calibration_counts_or_draws_a_warning);
    add_preset_test(tests, a_copy_of_a_preset_draws_no_warning);
    add_table_test(tests, a_file_is_warned_of_the_keys_that_no_value_would_make_count, files);
    return suite;
}
