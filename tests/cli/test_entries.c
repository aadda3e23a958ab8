/* list and show. */
#include "command.h"

START_TEST(every_stock_entry_is_listed_and_shown)
{
    static const char *const kinds[] = {"systems",    "links",   "accelerators", "libraries",
                                        "frameworks", "kernels", "engines"};
    char arguments[128];
    snprintf(arguments, sizeof arguments, "list %s", kinds[_i]);
    const json_t *listing = json_of(arguments, NULL);
    size_t count = 0;
    for (const char *name; (name = model_stock_name((model_part)_i, count)); count++) {
        ck_assert_str_eq(json_text_at(element(listing, kinds[_i], count), "name"), name);
        snprintf(arguments, sizeof arguments, "show %s --kind %s --all", name, kinds[_i]);
        ck_assert_int_eq(strncmp(output_of(arguments, NULL), name, strlen(name)), 0);
    }
    ck_assert_uint_gt(count, 0);
    ck_assert_uint_eq(json_array_size(json_object_get(listing, kinds[_i])), count);
}
END_TEST

START_TEST(list_gives_systems_by_default)
{
    const char *out = output_of("list --format csv", NULL);
    ASSERT_SAYS(out, "name,per_node,evidence,title\n");
    ASSERT_SAYS(out, "\ndgx-h100,8,");
}
END_TEST

START_TEST(a_system_shows_both_directions)
{
    const json_t *tier = element(json_of("show dgx-h100", NULL), "tiers", 0);
    ASSERT_CLOSE(json_number_at(tier, "one_way_bytes_per_s"), 450e9);
    ASSERT_CLOSE(json_number_at(tier, "both_ways_bytes_per_s"), 900e9);
    const char *page = output_of("show dgx-h100", NULL);
    ASSERT_SAYS(page, "450 GB/s   900 GB/s");
    ASSERT_SAYS(page, "400 Gb/s");
    ASSERT_SAYS(page, "published");
    ASSERT_SAYS(page, "\nSources\n");
}
END_TEST

START_TEST(a_link_shows_its_efficiency_by_payload)
{
    const char *page = output_of("show nvlink4", NULL);
    ASSERT_SAYS(page, "nvlink4 (link)");
    ASSERT_SAYS(page, "66.7%");
    ASSERT_SAYS(page, "94.1%");
}
END_TEST

START_TEST(a_file_shows_what_was_set)
{
    const char *out = output_of("show cluster.yaml --set 'title = =1+1' --format csv", NULL);
    ASSERT_SAYS(out, "name,text,value,unit,standing,source,origin,help\n");
    ASSERT_SAYS(out, "\ntiers.network.oversubscription,2,2,,given,,cluster.yaml,");
    ASSERT_SAYS(out, "\ntitle,\"'=1+1\",");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("entries", &tests);
    tcase_add_loop_test(tests, every_stock_entry_is_listed_and_shown, 0, MODEL_PART_ENGINE + 1);
    tcase_add_test(tests, list_gives_systems_by_default);
    tcase_add_test(tests, a_system_shows_both_directions);
    tcase_add_test(tests, a_link_shows_its_efficiency_by_payload);
    tcase_add_test(tests, a_file_shows_what_was_set);
    return suite;
}
