/* The example systems behave as their comments say. */
#include "harness.h"

#define EXAMPLE(name) SOURCE_FOLDER "/examples/" name ".yaml"

static double slowdown(const char *system, const char *base, model_query query)
{
    return predict_on(system, &query).time_s / predict_on(base, &query).time_s;
}

START_TEST(the_cluster_differs_from_its_preset_only_between_nodes)
{
    assert_close(slowdown(EXAMPLE("cluster"), "dgx-h100", (model_query)QUERY(ALL_GATHER, 8, GIB)),
                 1);
    ck_assert_double_gt(
        slowdown(EXAMPLE("cluster"), "dgx-h100", (model_query)QUERY(ALL_GATHER, 32, 8 * GIB)), 3);
}
END_TEST

START_TEST(oversubscription_slows_an_alltoall_but_not_a_ring)
{
    model_query alltoall = QUERY(ALLTOALL, 1024, 64 * GIB);
    model_query ring = QUERY(ALL_REDUCE, 1024, 1024 * GIB, BY(RING));
    ck_assert_double_gt(slowdown(EXAMPLE("oversubscribed"), "dgx-h100", alltoall), 2);
    ck_assert_double_lt(slowdown(EXAMPLE("oversubscribed"), "dgx-h100", ring), 1.05);
}
END_TEST

START_TEST(the_unpublished_accelerator_uses_each_tier_and_claims_no_evidence)
{
    static const int ranks_by_tier[] = {2, 16, 64};
    model_query query = QUERY(ALLTOALL, ranks_by_tier[_i], GIB);
    model_prediction got = predict_on(EXAMPLE("sg2262"), &query);
    ck_assert_int_eq(got.limiting_tier, _i);
    ck_assert_int_eq(got.evidence, MODEL_EVIDENCE_SPECIFICATION);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("examples", &tests);
    tcase_add_test(tests, the_cluster_differs_from_its_preset_only_between_nodes);
    tcase_add_test(tests, oversubscription_slows_an_alltoall_but_not_a_ring);
    tcase_add_loop_test(tests, the_unpublished_accelerator_uses_each_tier_and_claims_no_evidence, 0,
                        3);
    return suite;
}
