/* Each software term of docs/model.md ("Software" and "The interval"), added to a machine that has
 * no others, moves the time as the manual's formula says. */
#include "harness.h"
#include "machines.h"

#include <stdio.h>

#define US         1e-6
#define SIZE_BYTES 1000000000

/* The time of the whole buffer on one link, and on one NIC. */
#define LINK_S (SIZE_BYTES / LINK_BYTES_PER_S)
#define NIC_S  (SIZE_BYTES / NIC_BYTES_PER_S)

/* The calls that most cases make, each with its L and B when software costs nothing. */
#define RING(...)     QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(RING), __VA_ARGS__)
#define RING_L        (14 * HOP_S)
#define RING_B        (2 * 7.0 / 8 * LINK_S)
#define NET_RING(...) QUERY(ALL_GATHER, 32, SIZE_BYTES, BY(RING), __VA_ARGS__)
#define NET_RING_L    (27 * HOP_S + 4 * NIC_HOP_S)
#define NET_RING_B    (31.0 / 32 * NIC_S / 8)
#define WITH(name)    .protocol = MODEL_PROTOCOL_##name
#define SIMPLE        WITH(SIMPLE)

#define PAYS_TRANSPORT "library.pays_transport: true\n"
#define LL_IS_ON       "library.ll.use: on\n"

typedef struct software_case {
    const char *keys; /* added to CLUSTER */
    model_query query;
    double latency_s;  /* launch + L */
    double transfer_s; /* the rest */
} software_case;

/* clang-format off */
static const software_case latency_terms[] = {
    {"library: {launch: 4 us, graph_launch: 1 us}", RING(SIMPLE), 4 * US + RING_L, RING_B},
    {"library: {launch: 4 us, graph_launch: 1 us}", RING(.launch = MODEL_LAUNCH_GRAPH), 1 * US + RING_L, RING_B},
    {"library: {simple.base: 3 us, ring.base: 5 us, tree.base: 1 s}", RING(SIMPLE), (3 + 5) * US + RING_L, RING_B},
    {"library.simple.step: 2 us", RING(SIMPLE), 14 * (HOP_S + 2 * US), RING_B},
    /* A scale multiplies the software's part of a step, and never the link's latency. */
    {"library: {simple.step: 2 us, ring: {step_scale: 3, network_step_scale: 7}}", NET_RING(SIMPLE),
     27 * (HOP_S + 3 * 2 * US) + 4 * (NIC_HOP_S + 7 * 2 * US), NET_RING_B},
    {"library: {simple.step: 2 us, ring: {network_step_scale: 7, simple_step_scale: 0.5}}", NET_RING(SIMPLE),
     27 * (HOP_S + 2 * US) + 4 * (NIC_HOP_S + 0.5 * 7 * 2 * US), NET_RING_B},
    {LL_IS_ON "library: {ll.step: 2 us, ring.simple_step_scale: 0.5}", NET_RING(WITH(LL)), NET_RING_L + 31 * 2 * US, NET_RING_B},
    {PAYS_TRANSPORT "network.link.transport: {step: 3 us, flush: 11 us}\nlibrary.simple.transport_steps: 1.5",
     NET_RING(SIMPLE), NET_RING_L + 4 * 1.5 * 3 * US, NET_RING_B},
    {PAYS_TRANSPORT "network.link.transport: {step: 3 us, flush: 11 us}\n"
     "library: {simple: {step: 2 us, transport_steps: 1.5, flushes: true}, ring.network_step_scale: 7}",
     NET_RING(SIMPLE), NET_RING_L + 27 * 2 * US + 4 * 7 * (2 + 1.5 * 3 + 11) * US, NET_RING_B},
    /* Only the outermost tier that the group spans charges its base. */
    {PAYS_TRANSPORT "inner.link.transport.base: 2 us\nnetwork.link.transport.base: 9 us", RING(SIMPLE), 2 * US + RING_L, RING_B},
    {PAYS_TRANSPORT "inner.link.transport.base: 2 us\nnetwork.link.transport.base: 9 us", NET_RING(SIMPLE), 9 * US + NET_RING_L, NET_RING_B},
    {PAYS_TRANSPORT "network.link.transport.posting: 2 us\nlibrary.simple.transport_steps: 1.5", NET_RING(SIMPLE),
     NET_RING_L + 27 * 1.5 * 2 * US, NET_RING_B},
    {PAYS_TRANSPORT "network.link.transport.posting: 2 us", RING(SIMPLE), RING_L, RING_B},
    {"network.link.transport: {step: 3 us, base: 9 us, posting: 2 us, efficiency: 0.5}", NET_RING(SIMPLE), NET_RING_L, NET_RING_B},
    /* A rank addresses 7 peers in its node and 24 beyond it. */
    {PAYS_TRANSPORT "library.exchange.message: 2 us\nnetwork.link.transport.message: 3 us", QUERY(ALLTOALL, 32, SIZE_BYTES),
     NIC_HOP_S + 7 * 2 * US + 24 * (2 + 3) * US, 24.0 / 32 * NIC_S},
    {"library.direct.message: 2 us", QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(DIRECT)), 2 * (HOP_S + 7 * 2 * US), RING_B},
    {"library.pat.message: 2 us", QUERY(ALL_GATHER, 16, SIZE_BYTES, BY(PAT), .nodes = 16), 4 * NIC_HOP_S + 15 * 2 * US, 15.0 / 16 * NIC_S},
    /* Six channels serve three ranks at once, so five wait. */
    {"library: {channels: 6, exchange.queued_message: 2 us}", QUERY(ALLTOALL, 8, SIZE_BYTES), HOP_S + 5 * 2 * US, 7.0 / 8 * LINK_S},
};

static const software_case rate_terms[] = {
    {LL_IS_ON "library.ll.data_share: 0.5", RING(WITH(LL)), RING_L, RING_B / 0.5},
    {PAYS_TRANSPORT "inner.link.transport.efficiency: 0.6\n"
     "library: {link_efficiency: 0.9, simple: {efficiency: 0.8, host_efficiency: 0.1, network_efficiency: 0.2},"
     " ring: {efficiency: 0.7, network_efficiency: 0.3}}", RING(SIMPLE), RING_L, RING_B / (0.9 * 0.8 * 0.7 * 0.6)},
    {PAYS_TRANSPORT "network.link.transport.efficiency: 0.6\n"
     "library: {link_efficiency: 0.9, simple: {efficiency: 0.8, host_efficiency: 0.1, network_efficiency: 0.2},"
     " ring: {efficiency: 0.7, network_efficiency: 0.3}}", NET_RING(SIMPLE), NET_RING_L, NET_RING_B / (0.2 * 0.3 * 0.6)},
    {"inner.link.role: host\nlibrary: {link_efficiency: 0.9, simple: {efficiency: 0.8, host_efficiency: 0.1}, ring.efficiency: 0.7}",
     RING(SIMPLE), RING_L, RING_B / (0.1 * 0.7)},
    /* The slower of the kernel and the links decides. */
    {"library.simple.max_rate: 40 GB/s", RING(SIMPLE), RING_L, RING_B * 100 / 40},
    {"library.simple.max_rate: 400 GB/s", RING(SIMPLE), RING_L, RING_B},
    {"library: {simple.max_rate: 400 GB/s, ring.rate_scale: 0.1}", RING(SIMPLE), RING_L, RING_B * 100 / 40},
    /* A rank copies one share for the 14, 7 or 1 that it sends. A NIC does not wait for the copy. */
    {"library.ring.copy_cost: 0.5", RING(SIMPLE), RING_L, RING_B * (1 + 0.5 / 14)},
    {"library.exchange.copy_cost: 0.5", QUERY(ALLTOALL, 8, SIZE_BYTES), HOP_S, (7 + 0.5) / 8 * LINK_S},
    {"library.ring.copy_cost: 0.5", QUERY(ALL_GATHER, 2, SIZE_BYTES), HOP_S, (1 + 0.5) / 2 * LINK_S},
    {"library: {ring.copy_cost: 0.5, simple.max_rate: 40 GB/s}", RING(SIMPLE), RING_L, RING_B * (1 + 0.5 / 14) * 100 / 40},
    {"library.ring.copy_cost: 0.5", NET_RING(SIMPLE), NET_RING_L, NET_RING_B},
    /* A load of 0.2 leaves 0.8 (1 - 0.5 x 0.2) of the rate, and adds 0.2 / 1.6 to the hardware's latency. */
    {"network: {background_load: 0.2, link.congestion_cost: 0.5}\nlibrary.simple.step: 2 us", QUERY(P2P, 16, SIZE_BYTES),
     1.125 * NIC_HOP_S + 2 * US, NIC_S / (0.8 * 0.9)},
};

static const software_case channel_terms[] = {
    {"library: {channels: 16, channel_rate: 10 GB/s}", RING(.max_channels = 2), RING_L, RING_B * 100 / 20},
    {"library: {channels: 16, simple.max_rate: 80 GB/s}", RING(.max_channels = 4), RING_L, RING_B * 100 / 20},
    {"library: {channels: 16, channel_rate: 1 GB/s}", RING(.max_channels = 16), RING_L, RING_B},
    /* A send gets channels / n channels, and at least one. */
    {"library: {channels: 16, channel_rate: 10 GB/s}", QUERY(SENDRECV, 8, SIZE_BYTES), HOP_S, LINK_S * 100 / 20},
    {"library: {channels: 4, channel_rate: 10 GB/s}", QUERY(SENDRECV, 8, SIZE_BYTES), HOP_S, LINK_S * 100 / 10},
    /* A large send within a domain gets them all, after wide_send.base, which counts as transfer. */
    {"library: {channels: 16, channel_rate: 10 GB/s, wide_send: {use: on, base: 700 us}}", QUERY(SENDRECV, 8, SIZE_BYTES),
     HOP_S, 700 * US + LINK_S},
    {"library: {channels: 16, channel_rate: 10 GB/s, wide_send: {use: on, base: 700 us}}", QUERY(SENDRECV, 8, SIZE_BYTES / 1000),
     HOP_S, LINK_S / 1000 * 100 / 20},
    /* Across a network it never does. The n of a p2p is 2, whatever group its ends are in. */
    {"library: {channels: 4, channel_rate: 1 GB/s, wide_send: {use: on, base: 700 us}}", QUERY(P2P, 16, SIZE_BYTES),
     NIC_HOP_S, NIC_S * 10 / 2},
    /* LL on a single channel has no base and its own steps and rate, so it wins at small sizes. */
    {PAYS_TRANSPORT LL_IS_ON "inner.link.transport.step: 3 us\n"
     "library: {ll: {base: 9 us, step: 2 us}, single_channel: {rate: 1 GB/s, step_scale: 0.5, transport_steps: 0.25}}",
     QUERY(ALL_GATHER, 8, 8000, WITH(LL)), 7 * (HOP_S + 0.5 * 2 * US + 0.25 * 3 * US), 7000 / 1e9},
};

static const software_case overlap_terms[] = {
    {"library.simple.overlap: 0.25", RING(SIMPLE), RING_L, RING_B - 0.25 * RING_L},
    {"library.simple.overlap: 0.25", QUERY(ALL_REDUCE, 8, SIZE_BYTES / 10000, BY(RING)), RING_L, (1 - 0.25) * RING_B / 10000},
    /* The larger of the protocol's and the algorithm's counts, and neither hides the launch. */
    {"library: {launch: 4 us, simple.overlap: 0.25, ring.overlap: 0.75}", RING(SIMPLE), 4 * US + RING_L, RING_B - 0.75 * RING_L},
    {"library: {simple.overlap: 0.75, ring.overlap: 0.25}", RING(SIMPLE), RING_L, RING_B - 0.75 * RING_L},
};
/* clang-format on */

static model_prediction predict_with(const char *keys, const model_query *query)
{
    char yaml[2048];
    snprintf(yaml, sizeof yaml, "%s%s\n", CLUSTER, keys);
    return predict_on(yaml, query);
}

static void check_case(const software_case *expected)
{
    model_prediction got = predict_with(expected->keys, &expected->query);
    assert_close(got.latency_s, expected->latency_s);
    assert_close(got.transfer_s, expected->transfer_s);
    assert_close(got.time_s, expected->latency_s + expected->transfer_s);
}

#define TABLE_TEST(table)                                                                          \
    START_TEST(closed_form_of_##table)                                                             \
    {                                                                                              \
        check_case(&(table)[_i]);                                                                  \
    }                                                                                              \
    END_TEST

TABLE_TEST(latency_terms)
TABLE_TEST(rate_terms)
TABLE_TEST(channel_terms)
TABLE_TEST(overlap_terms)

#define RAMPS                                                                                      \
    PAYS_TRANSPORT "library: {launch: 4 us, simple: {base: 3 us, ramp: 0.5, network_ramp: 0.3}}\n"

START_TEST(a_chain_ramps_up_over_its_whole_latency)
{
    model_query query = QUERY(BROADCAST, 8, SIZE_BYTES, BY(RING));
    model_prediction got =
        predict_with(RAMPS "library.ring.ramp_scale: 3\ninner.link.transport.ramp: 1.1", &query);
    assert_close(got.transfer_s, LINK_S + 0.5 * 3 * 1.1 * sqrt((3 * US + 7 * HOP_S) * LINK_S));
}
END_TEST

START_TEST(a_ring_ramps_up_over_its_base_and_one_mean_step)
{
    model_query within = RING(SIMPLE);
    assert_close(predict_with(RAMPS, &within).transfer_s,
                 RING_B + 0.5 * sqrt((3 * US + HOP_S) * RING_B));
    model_query across = NET_RING(SIMPLE);
    model_prediction got =
        predict_with(RAMPS "library.ring: {ramp_scale: 9, network_ramp_scale: 2}\n"
                           "network.link.transport.ramp: 1.1",
                     &across);
    assert_close(got.transfer_s,
                 NET_RING_B + 0.3 * 2 * 1.1 * sqrt((3 * US + NET_RING_L / 31) * NET_RING_B));
}
END_TEST

/* Half the line rate, so that the interval's low end is not held up by it. */
#define WIDTHS                                                                                     \
    "library.simple: {base: 10 ms, data_share: 0.5}\n"                                             \
    "library.interval: {latency: 0.3, transfer: 0.1, network: 0.4, extrapolated: 1.5, "            \
    "specification: 2.5}\n"
#define MEASURED(keys) WIDTHS "evidence: {basis: measured, " keys "}"

/* clang-format off */
static const struct {
    const char *keys;
    model_query query;
    model_evidence evidence;
    double latency_width;
    double scale;
} intervals[] = {
    {MEASURED("ranks: 8, nodes: 1, ops: [all_reduce]"), RING(SIMPLE), MODEL_EVIDENCE_MEASURED, 0.3, 1},
    {MEASURED("ranks: 32, nodes: 4, ops: [all_gather]"), NET_RING(SIMPLE), MODEL_EVIDENCE_MEASURED, 0.3 + 0.4, 1},
    {MEASURED("ranks: 31, nodes: 4, ops: [all_gather]"), NET_RING(SIMPLE), MODEL_EVIDENCE_EXTRAPOLATED, 0.3 + 0.4, 1.5},
    {MEASURED("ranks: 32, nodes: 3, ops: [all_gather]"), NET_RING(SIMPLE), MODEL_EVIDENCE_EXTRAPOLATED, 0.3 + 0.4, 1.5},
    {MEASURED("ranks: 32, nodes: 4, ops: [all_gather]"), RING(SIMPLE), MODEL_EVIDENCE_EXTRAPOLATED, 0.3, 1.5},
    {MEASURED("ranks: 32, nodes: 4, least_nodes: 2, ops: [all_reduce]"), RING(SIMPLE), MODEL_EVIDENCE_EXTRAPOLATED, 0.3, 1.5},
    {MEASURED("ranks: 8, nodes: 1, ops: [all_reduce]"), QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(DIRECT)), MODEL_EVIDENCE_EXTRAPOLATED, 0.3, 1.5},
    {WIDTHS "evidence.basis: specification", RING(SIMPLE), MODEL_EVIDENCE_SPECIFICATION, 0.3, 2.5},
};
/* clang-format on */

START_TEST(the_interval_blends_its_widths_by_the_share_of_transfer)
{
    model_prediction got = predict_with(intervals[_i].keys, &intervals[_i].query);
    double transfer_share =
        (intervals[_i].query.ranks == 8 ? RING_B : NET_RING_B) / 0.5 / got.time_s;
    double width = intervals[_i].scale *
                   (intervals[_i].latency_width * (1 - transfer_share) + 0.1 * transfer_share);
    ck_assert_int_eq(got.evidence, intervals[_i].evidence);
    assert_close(got.high_s, got.time_s * (1 + width));
    assert_close(got.low_s, got.time_s / (1 + width));
}
END_TEST

START_TEST(the_interval_stops_at_the_line_rate)
{
    model_query query = RING(SIMPLE);
    model_prediction got =
        predict_with("library: {link_efficiency: 0.9, interval.transfer: 1}", &query);
    assert_close(got.low_s, RING_B);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("software costs", &tests);
    add_table_test(tests, closed_form_of_latency_terms, latency_terms);
    add_table_test(tests, closed_form_of_rate_terms, rate_terms);
    add_table_test(tests, closed_form_of_channel_terms, channel_terms);
    add_table_test(tests, closed_form_of_overlap_terms, overlap_terms);
    tcase_add_test(tests, a_chain_ramps_up_over_its_whole_latency);
    tcase_add_test(tests, a_ring_ramps_up_over_its_base_and_one_mean_step);
    add_table_test(tests, the_interval_blends_its_widths_by_the_share_of_transfer, intervals);
    tcase_add_test(tests, the_interval_stops_at_the_line_rate);
    return suite;
}
