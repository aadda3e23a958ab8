/* Every way of asking the same question gives the same answer. */
#include "trial.h"

enum {
    TRIALS = 300,
    SIZES_PER_GROUP = 12
};

/* A group may miss a candidate that wins by less than this, over a narrow range of sizes. */
static const double ENVELOPE_TOLERANCE = 1e-3;

static void compare_with_predict(const model_system *system, const model_group *group,
                                 const model_query *query)
{
    model_prediction direct = predict(system, query);
    model_prediction prepared = MODEL_PREDICTION_INIT;
    require(model_group_predict(group, query->bytes, &prepared) == MODEL_OK, "no prediction");
    bool same_winner =
        direct.algorithm == prepared.algorithm && direct.protocol == prepared.protocol;
    require(same_winner ? same_prediction(&prepared, &direct)
                        : fabs(prepared.time_s / direct.time_s - 1) < ENVELOPE_TOLERANCE,
            "%s: %.10g s when prepared, but %.10g s", query_text(system, query), prepared.time_s,
            direct.time_s);
    require(is_close(model_group_time_s(group, query->bytes), prepared.time_s), "%s",
            query_text(system, query));
}

static void compare_groups_with_predict(const model_system *system)
{
    for (int i = 0; i < TRIALS; i++) {
        model_query query = random_query(system);
        model_group *group = NULL;
        model_prediction unused = MODEL_PREDICTION_INIT;
        model_status status = model_group_prepare(system, &query, NULL, &group, NULL);
        require(status == model_predict(system, &query, &unused) &&
                    status == model_query_check(system, &query, NULL),
                "%s: the statuses differ", query_text(system, &query));
        for (int size = 0; group && size < SIZES_PER_GROUP; size++) {
            query.bytes = size == 0 ? MODEL_MAX_BYTES : (int64_t)random_magnitude(1, 64 * GIB);
            compare_with_predict(system, group, &query);
        }
        model_group_close(group);
    }
}

START_TEST(a_prepared_group_equals_model_predict)
{
    random_start(_i);
    model_system *preset = open_preset(_i);
    compare_groups_with_predict(preset);
    for (int i = 0; i < 3; i++) {
        model_system *variant = random_variant(preset);
        compare_groups_with_predict(variant);
        model_system_close(variant);
    }
    model_system_close(preset);
}
END_TEST

/* Powers of two fill nodes, domains and racks evenly, so a count means just one list. */
static trial regular_trial(const model_system *system)
{
    trial asked = {.listed = true};
    model_query *query = &asked.query;
    do {
        model_query any = random_query(system);
        *query = (model_query)QUERY(ALL_REDUCE, 1 << random_int(0, 6), any.bytes);
        query->op = any.op;
        query->algorithm = any.algorithm;
        query->stride = query->ranks <= 8 ? 1 << random_int(0, 3) : 1;
        query->siblings = 1;
    } while (model_query_check(system, query, NULL) != MODEL_OK);
    for (int rank = 0; rank < query->ranks; rank++)
        asked.accelerators[rank] = rank * query->stride;
    return asked;
}

START_TEST(a_rank_list_equals_the_same_placement_by_count)
{
    random_start(_i);
    model_system *system = open_preset(_i);
    for (int i = 0; i < TRIALS; i++) {
        trial asked = regular_trial(system);
        double counted_s = predict_members(system, &asked.query, NULL, NULL).time_s;
        asked.query.stride = 0;
        double listed_s = trial_predict(system, &asked).time_s;
        require(is_close(listed_s, counted_s), "%s: %.10g s, but %.10g s by count",
                trial_text(system, &asked), listed_s, counted_s);
    }
    model_system_close(system);
}
END_TEST

START_TEST(the_order_of_a_rank_list_does_not_matter)
{
    model_system *system = open_system("dgx-h100");
    model_query query = QUERY(ALL_GATHER, 6, GIB);
    model_prediction sorted = predict_members(system, &query, (int[]){0, 1, 2, 8, 9, 17}, NULL);
    model_prediction mixed = predict_members(system, &query, (int[]){17, 1, 8, 0, 9, 2}, NULL);
    ck_assert(same_prediction(&mixed, &sorted));
    model_system_close(system);
}
END_TEST

START_TEST(an_even_traffic_matrix_equals_the_plain_alltoall)
{
    static double traffic[MAX_LISTED_RANKS * MAX_LISTED_RANKS];
    for (int cell = 0; cell < COUNT_OF(traffic); cell++)
        traffic[cell] = 3.5;
    random_start(_i);
    model_system *preset = open_preset(_i);
    model_override racks[] = {{"network.rack", "2", 0},
                              {"network.pod", "4", 0},
                              {"network.oversubscription", "3", 0},
                              {"network.pod_oversubscription", "2", 0}};
    model_system *narrowed = NULL;
    ck_assert_int_eq(model_system_derive(preset, racks, COUNT_OF(racks), &narrowed, NULL),
                     MODEL_OK);
    for (int compared = 0; compared < 40;) {
        const model_system *system = compared % 2 ? narrowed : preset;
        model_query query = regular_trial(system).query;
        query.op = MODEL_ALLTOALL;
        query.algorithm = MODEL_ALGORITHM_AUTO;
        if (query.ranks == 1)
            continue;
        double plain_s = predict_members(system, &query, NULL, NULL).time_s;
        double even_s = predict_members(system, &query, NULL, traffic).time_s;
        require(is_close(even_s, plain_s), "%s: %.10g s, but %.10g s with a matrix",
                query_text(system, &query), plain_s, even_s);
        compared++;
    }
    model_system_close(narrowed);
    model_system_close(preset);
}
END_TEST

static void check_parts(const model_system *system, const trial *asked, const model_candidate *one)
{
    double parts_s = one->launch_s + one->steps_s + one->wire_s + one->kernel_s + one->ramp_s +
                     one->correction_s;
    require(is_close(parts_s, one->time_s), "%s: the parts of %s add up to %.10g of %.10g s",
            trial_text(system, asked), model_word(MODEL_WORDS_ALGORITHM, one->algorithm), parts_s,
            one->time_s);
    if (one->limiting_tier < 0)
        return;
    double rate_bytes_per_s = one->line_rate_bytes_per_s * one->packet_efficiency *
                              one->path_efficiency * one->protocol_efficiency *
                              one->algorithm_efficiency * one->sharing;
    require(is_close(rate_bytes_per_s, one->attained_rate_bytes_per_s) &&
                is_close((double)asked->query.bytes * one->traffic_factor / rate_bytes_per_s,
                         one->wire_s),
            "%s: the rates of %s do not multiply out", trial_text(system, asked),
            model_word(MODEL_WORDS_ALGORITHM, one->algorithm));
}

static void check_explanation(const model_system *system, const trial *asked,
                              const model_group *group)
{
    model_prediction got = MODEL_PREDICTION_INIT;
    model_group_predict(group, asked->query.bytes, &got);
    int chosen_count = 0;
    for (size_t i = 0; i < model_group_candidate_count(group); i++) {
        model_candidate one = MODEL_CANDIDATE_INIT;
        require(model_group_candidate(group, i, asked->query.bytes, &one) == MODEL_OK, "refused");
        chosen_count += one.chosen;
        if (!one.refusal)
            check_parts(system, asked, &one);
        bool agrees = one.refusal ? !one.chosen && one.time_s == 0
                      : one.chosen
                          ? is_close(one.time_s, got.time_s) && one.algorithm == got.algorithm &&
                                one.protocol == got.protocol &&
                                one.limiting_tier == got.limiting_tier
                          : one.time_s >= got.time_s * (1 - ENVELOPE_TOLERANCE);
        require(agrees, "%s: candidate %zu takes %g s, against the prediction's %g s",
                trial_text(system, asked), i, one.time_s, got.time_s);
    }
    require(chosen_count == 1, "%s: %d are chosen", trial_text(system, asked), chosen_count);
}

START_TEST(an_explanation_adds_up_to_the_prediction)
{
    random_start(_i);
    model_system *preset = open_preset(_i);
    model_system *variant = random_variant(preset);
    for (int i = 0; i < TRIALS; i++) {
        const model_system *system = i % 2 ? variant : preset;
        trial asked = random_trial(system);
        model_group *group = NULL;
        try_prepare(system, &asked.query, asked.listed ? asked.accelerators : NULL, NULL, &group,
                    NULL);
        check_explanation(system, &asked, group);
        model_group_close(group);
    }
    model_system_close(variant);
    model_system_close(preset);
}
END_TEST

START_TEST(a_tier_that_traffic_only_passes_through_can_be_explained)
{
    model_system *system = open_system("extends: pcie-gen4\nlibrary: ideal\nroot.links: 0.5");
    trial asked = {.query = QUERY(SCATTER, 2, GIB, .stride = 4, .siblings = 1)};
    model_group *group = NULL;
    ck_assert_int_eq(model_group_prepare(system, &asked.query, NULL, &group, NULL), MODEL_OK);
    check_explanation(system, &asked, group);
    model_group_close(group);
    model_system_close(system);
}
END_TEST

START_TEST(a_forced_algorithm_or_protocol_is_the_one_reported)
{
    random_start(_i);
    model_system *system = open_preset(_i);
    for (int i = 0; i < TRIALS; i++) {
        trial asked = random_trial(system);
        const model_query *query = &asked.query;
        model_prediction got = trial_predict(system, &asked);
        bool obeyed = (!query->algorithm || got.algorithm == query->algorithm) &&
                      (!query->protocol || got.protocol == query->protocol);
        require(got.algorithm && !got.protocol != !got.kernel && (obeyed || query->ranks == 1),
                "%s", trial_text(system, &asked));
    }
    model_system_close(system);
}
END_TEST

/* Only an opened system resolves these groups ahead of time. */
START_TEST(common_groups_get_the_same_answer_as_from_a_derived_copy)
{
    model_system *opened = open_preset(_i);
    model_system *copy = NULL;
    ck_assert_int_eq(model_system_derive(opened, NULL, 0, &copy, NULL), MODEL_OK);
    for (int op = 0; op <= MODEL_P2P; op++) {
        for (int ranks = 1; ranks <= 1 << 21; ranks *= 2) {
            model_query query = QUERY(ALL_REDUCE, ranks, (int64_t)random_magnitude(1, 64 * GIB));
            query.op = (model_op)op;
            model_prediction ready = predict(opened, &query);
            model_prediction worked_out = predict(copy, &query);
            require(same_prediction(&ready, &worked_out), "%s", query_text(opened, &query));
        }
    }
    model_system_close(copy);
    model_system_close(opened);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("groups", &tests);
    add_preset_test(tests, a_prepared_group_equals_model_predict);
    add_preset_test(tests, common_groups_get_the_same_answer_as_from_a_derived_copy);
    add_preset_test(tests, a_rank_list_equals_the_same_placement_by_count);
    tcase_add_test(tests, the_order_of_a_rank_list_does_not_matter);
    add_preset_test(tests, an_even_traffic_matrix_equals_the_plain_alltoall);
    add_preset_test(tests, an_explanation_adds_up_to_the_prediction);
    tcase_add_test(tests, a_tier_that_traffic_only_passes_through_can_be_explained);
    add_preset_test(tests, a_forced_algorithm_or_protocol_is_the_one_reported);
    return suite;
}
