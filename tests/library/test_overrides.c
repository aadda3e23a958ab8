/* Listing a system's parameters, and deriving another with some of them changed. */
#include "harness.h"
#include "machines.h"

#include <stdio.h>
#include <string.h>

static const model_query across_nodes = QUERY(ALL_REDUCE, 32, GIB);

static const struct {
    const char *system;
    const char *name;
    const char *text;
    const char *read_name;
    double value;
} changes[] = {
    {"dgx-h100", "tiers.network.link.rate", "800 Gb/s", "network.link.rate", 100e9},
    {"dgx-h100", " network.NICs ", " 4\r\n", "tiers.network.nics", 4},
    {"dgx-h100", "network.link", "\u00a0ib-hdr\n", "network.link.rate", 25e9},
    {"dgx-h100", "network.link.lanes", " x2", "network.link.rate", 25e9},
    {"dgx-h100", "network.link.mtu", "2K", "network.link.max_payload", 2048},
    {"dgx-h100", "network.link.latency", "0", "network.link.latency", 0},
    {"dgx-h100", "network.oversubscription", "3 : 2", "network.oversubscription", 1.5},
    {"dgx-h100", "accelerator", "h200-sxm", "accelerator.memory_rate", 4.8e12},
    {"dgx-h100", "nvlink.size", "256", "nvlink.size", 256},
    {"gb200-nvl72", "nvlink.size", "36", "nvlink.size", 36},
    {"amd-mi300x", "per_node", "8", "xgmi.links", 7},
};

START_TEST(an_override_sets_its_value_as_a_file_does)
{
    model_system *base = open_system(changes[_i].system);
    model_system *changed = derive(base, changes[_i].name, changes[_i].text);
    model_system_close(base);
    assert_close(parameter_of(changed, changes[_i].read_name).value, changes[_i].value);

    char yaml[256];
    snprintf(yaml, sizeof yaml, "extends: %s\n\"%s\": \"%s\"", changes[_i].system, changes[_i].name,
             changes[_i].text);
    assert_close(predict(changed, &across_nodes).time_s, predict_on(yaml, &across_nodes).time_s);
    model_system_close(changed);
}
END_TEST

START_TEST(deriving_leaves_the_base_alone)
{
    model_system *base = open_system("dgx-h100");
    model_prediction before = predict(base, &across_nodes);
    model_system *changed = derive(base, "network.nics", "1");
    model_prediction after = predict(base, &across_nodes);
    ck_assert(same_prediction(&after, &before));
    ck_assert_double_gt(predict(changed, &across_nodes).time_s, 2 * before.time_s);

    model_parameter nics = parameter_of(changed, "network.nics");
    ck_assert_str_eq(nics.name, "tiers.network.nics");
    ck_assert_str_eq(nics.origin, "override");
    ck_assert_int_eq(nics.standing, MODEL_STANDING_GIVEN);
    ck_assert_double_eq(nics.prior, 8);
    ck_assert_str_eq(nics.prior_origin, "systems/dgx-h100");
    model_system_close(changed);
    model_system_close(base);
}
END_TEST

/* This is how a fit reads and writes a system. */
START_TEST(every_listed_value_can_be_set_back)
{
    model_system *base = open_preset(_i);
    model_prediction before = predict(base, &across_nodes);
    model_parameter listed = MODEL_PARAMETER_INIT;
    for (size_t i = 0; i < model_system_parameter_count(base); i++) {
        require(model_system_parameter(base, i, &listed) == MODEL_OK, "parameter %zu", i);
        require(strcmp(parameter_of(base, listed.name).name, listed.name) == 0, "%s", listed.name);
        if (strcmp(listed.origin, "default") == 0)
            continue;
        model_override same = {listed.name, isnan(listed.value) ? listed.text : NULL, listed.value};
        model_system *copy = NULL;
        model_error error;
        require(model_system_derive(base, &same, 1, &copy, &error) == MODEL_OK, "%s",
                error.message);
        require(is_close(predict(copy, &across_nodes).time_s, before.time_s), "%s", listed.name);
        model_system_close(copy);
    }
    model_system_close(base);
}
END_TEST

START_TEST(a_swapped_part_comes_before_its_values_and_the_last_value_wins)
{
    model_system *base = open_system("dgx-h100");
    model_override overrides[] = {{"network.link.rate", NULL, 10e9},
                                  {"network.link.lanes", "8", 0},
                                  {"network.link", "ib-edr", 0},
                                  {"network.nics", "2", 0},
                                  {"network.nics", NULL, 4}};
    model_system *changed = NULL;
    ck_assert_int_eq(model_system_derive(base, overrides, COUNT_OF(overrides), &changed, NULL),
                     MODEL_OK);
    ck_assert_str_eq(parameter_of(changed, "network.link").text, "ib-edr");
    assert_close(parameter_of(changed, "network.link.rate").value, 10e9);
    assert_close(parameter_of(changed, "network.nics").value, 4);
    model_system_close(changed);
    model_system_close(base);
}
END_TEST

static const struct {
    model_override change;
    const char *cause;
} bad_overrides[] = {
    {{"network.nic", "4", 0}, "did you mean \"network.nics\""},
    {{"", "4", 0}, "unknown key"},
    {{"network.nics", " ", 0}, "has no value"},
    {{"network.link.latency", NULL, NAN}, "is not a number"},
    {{"network.link.latency", NULL, INFINITY}, "must be at most"},
    {{"network.link.latency", NULL, -1e-6}, "must be at least 0"},
    {{"network.rails", NULL, 1}, "takes a text"},
    {{"library", NULL, 1}, "needs a name"},
    {{"extends", "dgx-a100", 0}, "belongs in a file"},
    {{"nvlink.size", "12", 0}, "neither divides"},
};

START_TEST(a_wrong_override_names_its_cause)
{
    model_system *base = open_system("dgx-h100");
    model_system *changed = NULL;
    model_error error;
    ck_assert_int_eq(model_system_derive(base, &bad_overrides[_i].change, 1, &changed, &error),
                     MODEL_ERROR_DESCRIPTION);
    ck_assert_ptr_null(changed);
    assert_mentions(error.message, bad_overrides[_i].cause);
    model_system_close(base);
}
END_TEST

static const struct {
    const char *name;
    const char *text;
    const char *on;
    const char *off;
} switches[] = {
    {"algorithms.nvls", "off", "algorithms.ring", "algorithms.nvls"},
    {"algorithms.nvls", "0", "algorithms.tree", "library.nvls.use"},
    {"algorithms", "Ring,Tree", "algorithms.tree", "algorithms.nvls"},
    {"algorithms", "[ring, CollnetDirect]", "algorithms.sharp", "algorithms.tree"},
    {"algorithms", "^NVLS,NVLSTree", "algorithms.tree", "algorithms.nvls_tree"},
    {"library.algorithms", "[^tree]", "algorithms.nvls", "algorithms.tree"},
    {"protocols", "Simple", "protocols.simple", "protocols.ll"},
    {"protocols", "^LL128", "protocols.ll", "protocols.ll128"},
};

static void check_switches(const model_system *system, int index)
{
    ck_assert_str_eq(parameter_of(system, switches[index].on).text, "on");
    ck_assert_str_eq(parameter_of(system, switches[index].off).text, "off");
    ck_assert_double_gt(predict(system, &(model_query)QUERY(ALLTOALL, 16, GIB)).time_s, 0);
}

START_TEST(algorithms_and_protocols_are_switched_as_in_nccl)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml, "%s: %s\nextends: dgx-h100\nlibrary: nccl", switches[_i].name,
             switches[_i].text);
    model_system *from_file = open_system(yaml);
    model_system *base = open_system("dgx-h100");
    model_system *overridden = derive(base, switches[_i].name, switches[_i].text);
    check_switches(from_file, _i);
    check_switches(overridden, _i);
    model_system_close(overridden);
    model_system_close(base);
    model_system_close(from_file);
}
END_TEST

START_TEST(sharp_is_used_only_when_switched_on)
{
    model_query query = QUERY(ALL_REDUCE, 64, GIB);
    ck_assert_int_eq(predict_on(FLAT("reduction: true"), &query).algorithm, MODEL_ALGORITHM_RING);
    ck_assert_int_eq(predict_on(FLAT("reduction: true") "algorithms.sharp: on", &query).algorithm,
                     MODEL_ALGORITHM_SHARP);
    query.nodes = query.ranks;
    ck_assert_int_ne(predict_on("dgx-h100", &query).algorithm, MODEL_ALGORITHM_SHARP);
}
END_TEST

START_TEST(tiers_are_added_in_order_of_size_and_removed_with_none)
{
    model_system *system = open_system(CLUSTER SCALE_UP("rack", "topology: switch, size: 32")
                                           SCALE_UP("die", "topology: mesh, size: 2"));
    model_system *fewer = derive(system, "inner", "none");
    static const char *const names[] = {"die", "rack", "network"};
    ck_assert_int_eq(model_system_tier_count(fewer), COUNT_OF(names));
    for (int i = 0; i < COUNT_OF(names); i++) {
        model_tier tier = MODEL_TIER_INIT;
        model_system_tier(fewer, i, &tier, NULL);
        ck_assert_str_eq(tier.name, names[i]);
    }
    assert_close(parameter_of(fewer, "rack.size").value, 32);
    model_system_close(fewer);
    model_system_close(system);
}
END_TEST

START_TEST(a_new_topology_drops_what_only_the_old_one_had)
{
    model_system *system = open_system("extends: dgx-h100\nnvlink: {topology: mesh, links: 14}");
    model_query query = QUERY(ALL_REDUCE, 8, GIB, BY(NVLS));
    ck_assert_int_eq(model_query_check(system, &query, NULL), MODEL_ERROR_UNSUPPORTED);
    model_system_close(system);
}
END_TEST

START_TEST(a_link_that_states_no_role_takes_it_from_its_place)
{
    model_system *system = open_system(MACHINE(8, SWITCH_TIER NETWORK("via: {rate: 8 GB/s}")));
    ck_assert_str_eq(parameter_of(system, "inner.link.role").text, "peer");
    ck_assert_str_eq(parameter_of(system, "network.link.role").text, "network");
    ck_assert_str_eq(parameter_of(system, "network.via.role").text, "host");
    model_system_close(system);
}
END_TEST

#define MEASURED                                                                                   \
    "extends: dgx-h100\nevidence: {basis: measured, ranks: 32, nodes: 4, ops: [all_reduce]}"

START_TEST(evidence_holds_only_for_what_was_measured)
{
    model_system *measured = open_system(MEASURED);
    model_system *changed = derive(measured, "network.nics", "4");
    model_system *unmeasured = derive(measured, "evidence.basis", "specification");
    model_prediction best = predict(measured, &across_nodes);
    model_prediction worst = predict(unmeasured, &across_nodes);
    ck_assert_int_eq(best.evidence, MODEL_EVIDENCE_MEASURED);
    ck_assert_int_eq(worst.evidence, MODEL_EVIDENCE_SPECIFICATION);
    ck_assert_double_gt(worst.high_s, best.high_s);
    model_prediction extrapolated[] = {
        predict(changed, &across_nodes),
        predict(measured, &(model_query)QUERY(ALL_REDUCE, 64, GIB)),
        predict(measured, &(model_query)QUERY(BROADCAST, 32, GIB)),
    };
    for (int i = 0; i < COUNT_OF(extrapolated); i++)
        ck_assert_int_eq(extrapolated[i].evidence, MODEL_EVIDENCE_EXTRAPOLATED);
    model_system_close(unmeasured);
    model_system_close(changed);
    model_system_close(measured);
}
END_TEST

START_TEST(a_stated_basis_outranks_a_rate_that_follows_it)
{
    const char *yaml = "format: 1\nextends: dgx-h100\nevidence.basis: measured\n"
                       "tiers.network.link.rate: 200 Gb/s\n";
    ck_assert_int_eq(predict_on(yaml, &(model_query)QUERY(ALL_REDUCE, 16, GIB)).evidence,
                     MODEL_EVIDENCE_MEASURED);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("overrides", &tests);
    add_table_test(tests, an_override_sets_its_value_as_a_file_does, changes);
    tcase_add_test(tests, deriving_leaves_the_base_alone);
    add_preset_test(tests, every_listed_value_can_be_set_back);
    tcase_add_test(tests, a_swapped_part_comes_before_its_values_and_the_last_value_wins);
    add_table_test(tests, a_wrong_override_names_its_cause, bad_overrides);
    add_table_test(tests, algorithms_and_protocols_are_switched_as_in_nccl, switches);
    tcase_add_test(tests, sharp_is_used_only_when_switched_on);
    tcase_add_test(tests, tiers_are_added_in_order_of_size_and_removed_with_none);
    tcase_add_test(tests, a_new_topology_drops_what_only_the_old_one_had);
    tcase_add_test(tests, a_link_that_states_no_role_takes_it_from_its_place);
    tcase_add_test(tests, evidence_holds_only_for_what_was_measured);
    tcase_add_test(tests, a_stated_basis_outranks_a_rate_that_follows_it);
    return suite;
}
