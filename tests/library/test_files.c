/* Finding a user's files: paths, chains of extends and the search path. */
#include "folder.h"
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

static double value_in(const char *name_or_path, const char *parameter)
{
    model_system *system = open_system(name_or_path);
    double value = parameter_of(system, parameter).value;
    model_system_close(system);
    return value;
}

static void assert_refused(const char *name_or_path, model_status status, const char *cause)
{
    model_system *system = NULL;
    model_error error;
    ck_assert_int_eq(model_system_open(name_or_path, &system, &error), status);
    assert_mentions(error.message, cause);
}

START_TEST(a_path_in_a_file_starts_from_that_files_folder)
{
    write_file("site/fast.yml", "extends: ib-ndr\nrate: 800 Gb/s\n");
    write_file("site/base.yaml", "extends: dgx-h100\nnetwork: {link: fast.yml, nics: 2}\n");
    write_file("team/our cluster.yaml", "extends: ../site/base.yaml\nnetwork: {nics: 4}\n");
    model_system *system = open_system("team/our cluster.yaml");
    ck_assert_str_eq(model_system_name(system), "our cluster");
    assert_close(parameter_of(system, "network.link.rate").value, 100e9);
    assert_close(parameter_of(system, "network.nics").value, 4);
    ck_assert_str_eq(parameter_of(system, "network.nics").origin, "team/our cluster.yaml");
    ck_assert_str_eq(parameter_of(system, "network.link.header").origin, "links/ib-ndr");
    model_system_close(system);
}
END_TEST

START_TEST(the_search_path_is_tried_in_order)
{
    write_file("first/ours.yml", "extends: dgx-h100\nnetwork: {link: our-link, nics: 1}\n");
    write_file("systems/ours.yaml", "extends: dgx-h100\nnetwork: {nics: 2}\n");
    write_file("links/our-link.yaml", "rate: 80 Gb/s\n");
    assert_refused("ours", MODEL_ERROR_NOT_FOUND, "unknown system \"ours\"");
    setenv("FLITWISE_PATH", "missing::first:.", 1);
    assert_close(value_in("ours", "network.nics"), 1);
    assert_close(value_in("ours", "network.link.rate"), 10e9);
    setenv("FLITWISE_PATH", ".:first", 1);
    assert_close(value_in("ours", "network.nics"), 2);
}
END_TEST

START_TEST(a_file_may_shadow_a_preset_but_changes_no_other)
{
    write_file("dgx-h100.yaml", "extends: dgx-h100\nnetwork: {nics: 2}\n");
    setenv("FLITWISE_PATH", ".", 1);
    assert_close(value_in("dgx-h100", "network.nics"), 2);
    assert_close(value_in("hgx-h100-roce", "network.nics"), 8);
}
END_TEST

START_TEST(a_fault_in_an_extended_file_names_both_files)
{
    write_file("base.yaml", "extends: dgx-h100\n\nper_node: eight\n");
    write_file("ours.yaml", "name: ours\nextends: base.yaml\n");
    assert_refused("ours.yaml", MODEL_ERROR_DESCRIPTION,
                   "ours.yaml:2: extends: base.yaml:3: per_node: \"eight\" is not a number");
}
END_TEST

START_TEST(a_file_that_cannot_be_read_says_why)
{
    write_file("folder/empty.yaml", "");
    assert_refused("none.yaml", MODEL_ERROR_NOT_FOUND, "cannot read none.yaml: No such file");
    assert_refused("./folder", MODEL_ERROR_NOT_FOUND, "Is a directory");
    assert_refused("folder/empty.yaml", MODEL_ERROR_DESCRIPTION, "the file is empty");
    assert_refused("", MODEL_ERROR_NOT_FOUND, "unknown system");
}
END_TEST

START_TEST(a_cycle_of_extends_is_refused)
{
    write_file("self.yaml", "extends: ./self.yaml\n");
    write_file("a.yaml", "extends: sub/b.yaml\n");
    write_file("sub/b.yaml", "extends: ../a.yaml\n");
    assert_refused("self.yaml", MODEL_ERROR_DESCRIPTION, "a cycle of extends");
    assert_refused("a.yaml", MODEL_ERROR_DESCRIPTION, "a cycle of extends: sub/../a.yaml");
}
END_TEST

/* The names are so long that the chain of them would fill the message. */
START_TEST(a_long_chain_is_refused_with_its_cause)
{
    char path[128];
    for (int i = 20; i >= 0; i--) {
        char text[160];
        snprintf(text, sizeof text, "extends: %0100d.yaml\n", i + 1);
        snprintf(path, sizeof path, "%0100d.yaml", i);
        write_file(path, text);
    }
    assert_refused(path, MODEL_ERROR_DESCRIPTION, "a chain of more than 16 extends");
}
END_TEST

static void clear_search_path(void)
{
    unsetenv("FLITWISE_PATH");
}

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("files", &tests);
    tcase_add_checked_fixture(tests, folder_enter, folder_leave);
    tcase_add_checked_fixture(tests, clear_search_path, NULL);
    tcase_add_test(tests, a_path_in_a_file_starts_from_that_files_folder);
    tcase_add_test(tests, the_search_path_is_tried_in_order);
    tcase_add_test(tests, a_file_may_shadow_a_preset_but_changes_no_other);
    tcase_add_test(tests, a_fault_in_an_extended_file_names_both_files);
    tcase_add_test(tests, a_file_that_cannot_be_read_says_why);
    tcase_add_test(tests, a_cycle_of_extends_is_refused);
    tcase_add_test(tests, a_long_chain_is_refused_with_its_cause);
    return suite;
}
