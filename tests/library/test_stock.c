/* The stock database is whole, and says where each of its figures came from. */
#include "harness.h"

#include <string.h>

typedef struct entry_visit {
    const char *name;
    int figures;
    bool has_title;
} entry_visit;

static bool is_about_the_entry(const char *key)
{
    return strcmp(key, "name") == 0 || strcmp(key, "title") == 0 || strcmp(key, "note") == 0;
}

static void check_figure(const model_parameter *parameter, void *context)
{
    entry_visit *entry = context;
    const char *dot = strrchr(parameter->name, '.');
    require(parameter->help && *parameter->help, "%s has no help", parameter->name);
    if (strcmp(parameter->name, "name") == 0)
        ck_assert_str_eq(parameter->text, entry->name);
    if (strcmp(parameter->name, "title") == 0)
        entry->has_title = strcmp(strchr(parameter->origin, '/') + 1, entry->name) == 0;
    if (strcmp(parameter->origin, "default") == 0 ||
        is_about_the_entry(dot ? dot + 1 : parameter->name))
        return;
    entry->figures++;
    require(*parameter->source && parameter->standing != MODEL_STANDING_GIVEN,
            "%s: %s has no source or no standing", parameter->origin, parameter->origin_key);
}

START_TEST(every_figure_has_a_source_and_a_standing)
{
    model_part part = (model_part)_i;
    ck_assert_int_gt(stock_count(part), 0);
    for (size_t i = 0; model_stock_name(part, i); i++) {
        entry_visit entry = {.name = model_stock_name(part, i)};
        model_error error;
        require(model_part_visit(part, entry.name, check_figure, &entry, &error) == MODEL_OK, "%s",
                error.message);
        require(entry.figures > 0 && entry.has_title, "%s has no figure or no title", entry.name);
        if (i > 0)
            ck_assert_str_lt(model_stock_name(part, i - 1), entry.name);
    }
}
END_TEST

static const model_query across_nodes = QUERY(ALL_REDUCE, 16, GIB, .nodes = 2);

START_TEST(every_preset_predicts_every_operation)
{
    model_system *system = open_preset(_i);
    model_query query = across_nodes;
    query.ranks = 2 * (int)parameter_of(system, "per_node").value;
    for (int op = 0; op <= MODEL_P2P; op++) {
        query.op = (model_op)op;
        ck_assert_double_gt(predict(system, &query).time_s, 0);
    }
    model_system_close(system);
}
END_TEST

START_TEST(every_part_fits_into_a_system)
{
    static const char *const keys[] = {[MODEL_PART_LINK] = "network.link",
                                       [MODEL_PART_ACCELERATOR] = "accelerator",
                                       [MODEL_PART_LIBRARY] = "library"};
    model_part part = (model_part)_i;
    model_system *base = open_system("dgx-h100");
    for (size_t i = 0; model_stock_name(part, i); i++) {
        model_system *changed = derive(base, keys[part], model_stock_name(part, i));
        ck_assert_str_eq(parameter_of(changed, keys[part]).text, model_stock_name(part, i));
        ck_assert_double_gt(predict(changed, &across_nodes).time_s, 0);
        model_system_close(changed);
    }
    model_system_close(base);
}
END_TEST

START_TEST(tiers_are_listed_from_the_innermost)
{
    model_system *system = open_system("gb200-nvl72");
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    ck_assert_int_eq(model_system_tier_count(system), 2);
    ck_assert_int_eq(model_system_tier(system, 0, &tier, &link), MODEL_OK);
    ck_assert_str_eq(link.name, "nvlink5");
    ck_assert_int_eq(tier.accelerators, 72);
    assert_close(tier.links_per_accelerator * link.line_rate_bytes_per_s, 900e9);
    ck_assert_int_eq(model_system_tier(system, 1, &tier, NULL), MODEL_OK);
    ck_assert_str_eq(tier.topology, "fat-tree");
    ck_assert_int_eq(model_system_tier(system, 2, &tier, NULL), MODEL_ERROR_ARGUMENT);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("stock", &tests);
    tcase_add_loop_test(tests, every_figure_has_a_source_and_a_standing, MODEL_PART_SYSTEM,
                        MODEL_PART_ENGINE + 1);
    add_preset_test(tests, every_preset_predicts_every_operation);
    tcase_add_loop_test(tests, every_part_fits_into_a_system, MODEL_PART_LINK,
                        MODEL_PART_LIBRARY + 1);
    tcase_add_test(tests, tiers_are_listed_from_the_innermost);
    return suite;
}
