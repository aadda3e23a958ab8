/* Links against their published rates and packet formats. */
#include "harness.h"

static model_link find_link(const char *name)
{
    model_link link = MODEL_LINK_INIT;
    model_error error;
    require(model_link_find(name, &link, &error) == MODEL_OK, "%s", error.message);
    return link;
}

static const struct {
    const char *link;
    double message_bytes;
    double percent;
} efficiencies[] = {
    {"nvlink1", 256, 94.1},       {"nvlink4", 256, 94.1},    {"nvlink5", 128, 88.9},
    {"nvlink4", 32, 66.7},        {"pcie3", 256, 91.4},      {"pcie4", 256, 91.4},
    {"pcie5", 256, 91.4},         {"pcie5", 64, 72.7},       {"pcie6", 256, 86.8},
    {"ib-edr", 4096, 99.4},       {"ib-ndr", 4096, 99.4},    {"ib-xdr", 1024, 97.5},
    {"roce-400g", 1024, 92.6},    {"roce-400g", 4096, 98.0}, {"roce-25g", 4096, 98.0},
    {"roce-v1-100g", 4096, 97.8},
};

START_TEST(packet_efficiencies_match_the_reference_values)
{
    model_link link = find_link(efficiencies[_i].link);
    ck_assert_double_eq_tol(100 * model_link_efficiency(&link, efficiencies[_i].message_bytes),
                            efficiencies[_i].percent, 0.05);
}
END_TEST

static const struct {
    const char *link;
    double one_way_gb_per_s;
} rates[] = {
    {"nvlink1", 20},     {"nvlink2", 25},    {"nvlink3", 25},     {"nvlink4", 25},
    {"nvlink5", 50},     {"pcie3", 15.75},   {"pcie4", 31.5},     {"pcie5", 63},
    {"pcie6", 128},      {"ib-edr", 12.5},   {"ib-hdr", 25},      {"ib-ndr", 50},
    {"ib-xdr", 100},     {"ib-gdr", 200},    {"roce-25g", 3.125}, {"roce-800g", 100},
    {"slingshot11", 25}, {"xgmi-mi300", 64}, {"xgmi-mi250x", 50}, {"hccs", 28},
    {"ici-v4", 50},      {"ici-v5p", 100},   {"nvlink-c2c", 450},
};

START_TEST(line_rates_are_one_way_and_net_of_encoding)
{
    ck_assert_double_eq_tol(find_link(rates[_i].link).line_rate_bytes_per_s / 1e9,
                            rates[_i].one_way_gb_per_s, 0.02);
}
END_TEST

START_TEST(a_message_is_cut_into_packets_of_whole_flits)
{
    model_link link = find_link("nvlink4");
    assert_close(model_link_efficiency(&link, 1), 1.0 / (16 + 16));
    assert_close(model_link_efficiency(&link, 17), 17.0 / (32 + 16));
    assert_close(model_link_efficiency(&link, 257), 257.0 / (256 + 16 + 16 + 16));
    ck_assert(isnan(model_link_efficiency(&link, 0)));
    ck_assert(isnan(model_link_efficiency(NULL, 64)));
}
END_TEST

static const struct {
    const char *name;
    const char *text;
    double time_ratio;
} format_changes[] = {
    {"network.link.mtu", "1024", (1024 + 82) / 1024.0 * 4096 / (4096 + 82)},
    {"network.link.header", "102 B", (4096 + 102) / (4096.0 + 82)},
    {"network.link.rate", "100 Gb/s", 4},
};

START_TEST(a_packet_format_changes_the_prediction)
{
    model_system *base = open_system("extends: hgx-h100-roce\nlibrary: ideal");
    model_system *changed = derive(base, format_changes[_i].name, format_changes[_i].text);
    model_query query = QUERY(P2P, 2, GIB, .nodes = 2);
    assert_close(predict(changed, &query).transfer_s / predict(base, &query).transfer_s,
                 format_changes[_i].time_ratio);
    model_system_close(changed);
    model_system_close(base);
}
END_TEST

START_TEST(a_narrow_slot_limits_its_nic)
{
    model_query query = QUERY(P2P, 2, GIB, .nodes = 2);
    model_prediction got =
        predict_on("extends: dgx-h100\nlibrary: ideal\nnetwork: {via: {lanes: x8}}", &query);
    double slot_bytes_per_s = 8 * 32e9 / 8 * 128 / 130 * 256 / (256 + 24);
    assert_close(got.transfer_s, (double)GIB / slot_bytes_per_s);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("links", &tests);
    add_table_test(tests, packet_efficiencies_match_the_reference_values, efficiencies);
    add_table_test(tests, line_rates_are_one_way_and_net_of_encoding, rates);
    tcase_add_test(tests, a_message_is_cut_into_packets_of_whole_flits);
    add_table_test(tests, a_packet_format_changes_the_prediction, format_changes);
    tcase_add_test(tests, a_narrow_slot_limits_its_nic);
    return suite;
}
