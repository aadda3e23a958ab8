/* The scripts in examples/plan show what their comments say. */
#include "command.h"

/* It lasts until the next call. */
static const json_t *run_example(const char *name)
{
    static json_t *result;
    json_decref(result);
    char command[8192];
    snprintf(command, sizeof command, "PATH='%s':$PATH sh '%s/%s.sh' --format json", COMMANDS,
             EXAMPLES, name);
    FILE *out = popen(command, "r");
    ck_assert_ptr_nonnull(out);
    result = json_loadf(out, 0, NULL);
    ck_assert_int_eq(pclose(out), 0);
    return result;
}

/* The second system's best layout over the first's. */
static double ratio(const json_t *result, const char *key)
{
    return json_number_at(json_object_get(element(result, "systems", 1), "best"), key) /
           json_number_at(json_object_get(element(result, "systems", 0), "best"), key);
}

static double saving(const json_t *result, size_t system, const char *link)
{
    const json_t *upgrade;
    for (size_t i = 0; (upgrade = element(element(result, "systems", system), "upgrades", i)); i++)
        if (strcmp(json_text_at(upgrade, "link"), link) == 0)
            break;
    return json_number_at(upgrade, "saving_fraction");
}

static const char *best_upgrade(const json_t *result, size_t system)
{
    return json_text_at(element(element(result, "systems", system), "upgrades", 0), "link");
}

static double with_tp(const json_t *result, int tp, const char *key)
{
    size_t i = 0;
    while (json_int_at(element(result, "layouts", i), "tp") != tp)
        ck_assert_uint_lt(++i, json_array_size(json_object_get(result, "layouts")));
    return json_number_at(element(result, "layouts", i), key);
}

START_TEST(tp_across_nodes_is_slower_than_inside_one)
{
    const json_t *result = run_example("tp_across_nodes");
    ck_assert_double_gt(with_tp(result, 16, "step_s"), 1.2 * with_tp(result, 8, "step_s"));
    ck_assert_double_gt(with_tp(result, 16, "tp_exposed_s"),
                        3 * with_tp(result, 8, "tp_exposed_s"));
}
END_TEST

START_TEST(an_nvl72_keeps_the_experts_off_the_network)
{
    const json_t *result = run_example("experts_on_nvl72");
    ck_assert_double_lt(ratio(result, "ep_exposed_s"), 0.3);
    ck_assert_double_lt(ratio(result, "step_s"), 0.8);
    ck_assert_str_eq(best_upgrade(result, 0), "network");
    ck_assert_str_eq(best_upgrade(result, 1), "nvlink");
}
END_TEST

START_TEST(oversubscription_slows_experts_that_span_racks)
{
    const json_t *result = run_example("roce_oversubscribed");
    ck_assert_double_gt(ratio(result, "step_s"), 1.03);
    ck_assert_double_gt(saving(result, 1, "network.oversubscription"), 0.03);
}
END_TEST

START_TEST(the_h800_wants_less_tp_and_more_nvlink)
{
    const json_t *result = run_example("h100_against_h800");
    ck_assert_double_gt(ratio(result, "step_s"), 1.01);
    ck_assert_double_lt(ratio(result, "tp"), 1);
    ck_assert_str_eq(best_upgrade(result, 1), "nvlink");
}
END_TEST

START_TEST(on_pcie_tp_does_not_pay)
{
    const json_t *result = run_example("nvlink_against_pcie");
    ck_assert_double_gt(ratio(result, "step_s"), 1.1);
    ck_assert(ratio(result, "tp") < 1);
}
END_TEST

START_TEST(only_the_narrow_slot_repays_an_upgrade)
{
    const json_t *result = run_example("nic_in_x8_slot");
    ck_assert_double_gt(ratio(result, "step_s"), 1.03);
    ck_assert_double_lt(saving(result, 0, "network.via"), 0.01);
    ck_assert_double_gt(saving(result, 1, "network.via"), 0.03);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("plan examples", &tests);
    tcase_add_test(tests, tp_across_nodes_is_slower_than_inside_one);
    tcase_add_test(tests, an_nvl72_keeps_the_experts_off_the_network);
    tcase_add_test(tests, oversubscription_slows_experts_that_span_racks);
    tcase_add_test(tests, the_h800_wants_less_tp_and_more_nvlink);
    tcase_add_test(tests, on_pcie_tp_does_not_pay);
    tcase_add_test(tests, only_the_narrow_slot_repays_an_upgrade);
    return suite;
}
