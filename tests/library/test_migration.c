/* Which files open with the formulas and the stock values of Flitwise 0.1. */
#include "folder.h"
#include "harness.h"

#include <stdio.h>
#include <string.h>

#define RELEASED_MARKS                                                                             \
    "standing: fitted\nsource: the timings in the note\nlibrary.correction: off\n"

static bool is_migrated(const model_system *system)
{
    return strcmp(parameter_of(system, "network.rack_follows_nics").text, "on") == 0;
}

static const struct {
    const char *lines;
    bool is_migrated;
} files[] = {
    {RELEASED_MARKS, true},
    {"standing: fitted\nsource: our cluster\nlibrary.correction: on", true},
    {"source: the timings in the note\nlibrary.launch: 5 us", true},
    {RELEASED_MARKS "flitwise_version: 0.2.0", false},
    {"network.nics: 4", false},
    {"library.correction: off", false},
    {"library.launch: {value: 5 us, standing: fitted}", false},
};

START_TEST(only_a_calibration_with_no_version_is_migrated)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml, "extends: pcie-a100-bridged\n%s", files[_i].lines);
    model_system *system = open_system(yaml);
    bool is_old = files[_i].is_migrated;
    ck_assert(is_migrated(system) == is_old);
    ck_assert_str_eq(parameter_of(system, "root.peer_access").text, is_old ? "on" : "off");
    ck_assert((parameter_of(system, "library.tree.overlap").value == 0) == is_old);
    ck_assert((parameter_of(system, "root.link.staging.rate").value == 0) == is_old);
    model_system_close(system);
}
END_TEST

START_TEST(what_builds_on_a_migrated_calibration_keeps_its_formulas)
{
    write_file("old.yaml", "extends: dgx-h100\n" RELEASED_MARKS);
    model_system *extended =
        open_system("extends: ./old.yaml\nflitwise_version: 0.2.0\n" RELEASED_MARKS);
    model_system *derived = derive(extended, "network.nics", "4");
    ck_assert(is_migrated(extended) && is_migrated(derived));
    model_system_close(extended);
    model_system_close(derived);
}
END_TEST

START_TEST(the_users_values_win_over_the_migration)
{
    write_file("base.yaml", "extends: dgx-h100\nlibrary: {tree_rate: 7 GB/s, tree.base: 3 us}");
    model_system *system =
        open_system("extends: ./base.yaml\nnetwork.rack_follows_nics: off\n" RELEASED_MARKS);
    ck_assert(!is_migrated(system));
    assert_close(parameter_of(system, "library.tree_rate").value, 7e9);
    assert_close(parameter_of(system, "library.tree.base").value, 3e-6);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("migration", &tests);
    tcase_add_checked_fixture(tests, folder_enter, folder_leave);
    add_table_test(tests, only_a_calibration_with_no_version_is_migrated, files);
    tcase_add_test(tests, what_builds_on_a_migrated_calibration_keeps_its_formulas);
    tcase_add_test(tests, the_users_values_win_over_the_migration);
    return suite;
}
