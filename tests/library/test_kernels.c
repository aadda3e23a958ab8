/* Engines' all-reduce, and dispatch and combine: what they send, what it costs, and what they do
 * where they cannot run. */
#include "machines.h"
#include "trial.h"

#define IN(name)   .kernel = MODEL_KERNEL_##name
#define GRAPH      .launch = MODEL_LAUNCH_GRAPH
#define FP8        .datatype = MODEL_DATATYPE_FP8
#define DEEPSEEK   .hidden = 7168, .experts = 256, .top_k = 8
#define FP8_TOKEN  7392.0
#define BF16_TOKEN 14336.0

#define DOMAIN_OF_16 MACHINE(4, SCALE_UP("inner", "topology: switch, size: 16, reduction: true"))

/* Kernels that cost only their steps and their bytes. */
#define PLAIN "efficiency: 1, ramp: 0, sm_rate: 1000000 GB/s"
#define PLAIN_PUSH                                                                                 \
    "kernels.push: {" PLAIN                                                                        \
    ", multimem_efficiency: 1, peer_steps: 0.5, eager: 2 us, one_shot.steps: 1, two_shot.steps: "  \
    "2, multimem.steps: 3, multicast_one_shot.steps: 4, multicast_two_shot.steps: 5}\n"
#define PLAIN_DIRECT(keys)                                                                         \
    "kernels.low_latency: {efficiency: 1, network_efficiency: 1, base: 0 us, direct.steps: 2, "    \
    "expert_steps: 0, network_base: 0 us, network_steps: 1, dispatch_element: 0 us, "              \
    "combine_element: 0 us, " keys "}\n"
#define QUICK_SMS "sm_rate: 1000000 GB/s"

/* clang-format off */
static const struct {
    const char *system;
    model_query query;
    double steps;
    double received; /* by a rank, for each byte of the size */
    double links;
} all_reduces[] = {
    {SWITCH_OF_8 PLAIN_PUSH, QUERY(ALL_REDUCE, 8, MIB, IN(PUSH), GRAPH, BY(ONE_SHOT)), 1 + 3.5, 7, 1},
    {SWITCH_OF_8 PLAIN_PUSH, QUERY(ALL_REDUCE, 8, MIB, IN(PUSH), BY(ONE_SHOT)), 2 + 1 + 3.5, 7, 1},
    {SWITCH_OF_8 PLAIN_PUSH, QUERY(ALL_REDUCE, 8, MIB, IN(PUSH), GRAPH, BY(TWO_SHOT)), 2 + 7, 2 * 7 / 8.0, 1},
    {SWITCH_OF_8 PLAIN_PUSH, QUERY(ALL_REDUCE, 8, MIB, IN(PUSH), GRAPH, BY(MULTIMEM)), 3, 1 + 1 / 8.0, 1},
    {DOMAIN_OF_16 PLAIN_PUSH, QUERY(ALL_REDUCE, 16, MIB, IN(PUSH), GRAPH, BY(MULTICAST_ONE_SHOT)), 4, 16, 1},
    {DOMAIN_OF_16 PLAIN_PUSH, QUERY(ALL_REDUCE, 16, MIB, IN(PUSH), GRAPH, BY(MULTICAST_TWO_SHOT)), 5, 2, 1},
    /* On a full mesh, each link carries S in one shot and 2 S / n in two. */
    {MESH_OF_8 PLAIN_PUSH, QUERY(ALL_REDUCE, 4, MIB, IN(PUSH), GRAPH, BY(ONE_SHOT)), 1 + 1.5, 3, 3},
    {MESH_OF_8 PLAIN_PUSH, QUERY(ALL_REDUCE, 8, MIB, IN(PUSH), GRAPH, BY(TWO_SHOT)), 2 + 7, 2 * 7 / 8.0, 7},
};
/* clang-format on */

START_TEST(each_all_reduce_scheme_has_its_closed_form)
{
    model_prediction got = predict_on(all_reduces[_i].system, &all_reduces[_i].query);
    double bytes = all_reduces[_i].received * (double)MIB;
    assert_close(got.tier_bytes[0], bytes);
    assert_close(got.time_s, all_reduces[_i].steps * HOP_S +
                                 bytes / (all_reduces[_i].links * LINK_BYTES_PER_S));
    ck_assert(got.kernel == MODEL_KERNEL_PUSH && got.protocol == MODEL_PROTOCOL_AUTO);
}
END_TEST

START_TEST(a_pull_is_held_to_its_loads_in_flight)
{
    const char *system = SWITCH_OF_8 "kernels.pull: {sms: 10, sm_window: 1000 B}";
    model_query query = QUERY(ALL_REDUCE, 2, 16 * GIB, IN(PULL), BY(ONE_SHOT));
    ck_assert_double_eq_tol(predict_on(system, &query).algorithm_bandwidth_bytes_per_s,
                            10 * 1000 / HOP_S, 1e7);
    query.max_channels = 5;
    ck_assert_double_eq_tol(predict_on(system, &query).algorithm_bandwidth_bytes_per_s,
                            5 * 1000 / HOP_S, 1e7);
}
END_TEST

static const struct {
    const char *system;
    int ranks;
    model_kernel kernel;
} fallbacks[] = {
    {"dgx-h100", 16, MODEL_KERNEL_PULL},    {"dgx-h100", 16, MODEL_KERNEL_PUSH},
    {"pcie-gen4", 4, MODEL_KERNEL_PULL},    {"pcie-rtx4090", 2, MODEL_KERNEL_PUSH},
    {"dgx1-v100", 8, MODEL_KERNEL_PULL},    {"gb200-nvl72", 16, MODEL_KERNEL_PULL},
    {"gb200-nvl72", 72, MODEL_KERNEL_PUSH}, {"tpu-v5p", 4, MODEL_KERNEL_PUSH},
};

START_TEST(where_it_cannot_run_the_answer_is_the_librarys)
{
    model_query query = QUERY(ALL_REDUCE, fallbacks[_i].ranks, 64 << 10);
    model_prediction library = predict_on(fallbacks[_i].system, &query);
    query.kernel = fallbacks[_i].kernel;
    model_prediction got = predict_on(fallbacks[_i].system, &query);
    ck_assert(got.kernel == MODEL_KERNEL_LIBRARY && same_prediction(&got, &library));
}
END_TEST

START_TEST(an_engine_moves_from_one_shot_to_the_library)
{
    model_query query = QUERY(ALL_REDUCE, 4, 16 << 10, IN(PULL), GRAPH);
    ck_assert_int_eq(predict_on("dgx-h100", &query).algorithm, MODEL_ALGORITHM_ONE_SHOT);
    query.bytes = 2 * MIB;
    ck_assert_int_eq(predict_on("dgx-h100", &query).algorithm, MODEL_ALGORITHM_TWO_SHOT);
    query.bytes = 4 * GIB;
    ck_assert_int_eq(predict_on("dgx-h100", &query).kernel, MODEL_KERNEL_LIBRARY);
}
END_TEST

START_TEST(an_engine_is_never_slower_than_the_library)
{
    random_start(_i);
    model_system *preset = open_preset(_i);
    for (int trial_count = 0; trial_count < 100; trial_count++) {
        model_query query =
            QUERY(ALL_REDUCE, 1 << random_int(0, 7), (int64_t)random_magnitude(1, GIB));
        if (model_query_check(preset, &query, NULL) != MODEL_OK)
            continue;
        double library_s = predict(preset, &query).time_s;
        query.kernel = one_in(2) ? MODEL_KERNEL_PULL : MODEL_KERNEL_PUSH;
        require(predict(preset, &query).time_s <= library_s, "%s", query_text(preset, &query));
    }
    model_system_close(preset);
}
END_TEST

START_TEST(a_correction_moves_only_the_library)
{
    const char *corrected = "extends: dgx-h100\nlibrary.correction.curves: all_reduce ranks=8 "
                            "nodes=1 scale=3 from=1024 3 3\n";
    model_query query = QUERY(ALL_REDUCE, 8, 64 << 10, IN(PUSH));
    assert_close(predict_on(corrected, &query).time_s, predict_on("dgx-h100", &query).time_s);
    query.kernel = MODEL_KERNEL_LIBRARY;
    ck_assert_double_gt(predict_on(corrected, &query).time_s,
                        1.2 * predict_on("dgx-h100", &query).time_s);
}
END_TEST

START_TEST(a_token_has_its_elements_and_their_scales)
{
    model_query query = QUERY(DISPATCH, 8, 0, .tokens = 3, DEEPSEEK, FP8);
    assert_close(model_query_bytes(&query), 3 * 8 * FP8_TOKEN);
    query.datatype = MODEL_DATATYPE_BF16;
    assert_close(model_query_bytes(&query), 3 * 8 * BF16_TOKEN);
    query.tokens = query.hidden = MODEL_MAX_RANKS;
    ck_assert_int_eq(model_query_bytes(&query), 0);
    ck_assert_int_eq(model_query_bytes(NULL), 0);
}
END_TEST

START_TEST(the_library_dispatches_by_its_all_to_all)
{
    model_query dispatch = QUERY(DISPATCH, 80, 0, .tokens = 4096, DEEPSEEK, FP8);
    model_query exchange = QUERY(ALLTOALL, 80, (int64_t)(4096 * 8 * FP8_TOKEN));
    model_prediction got = predict_on("dgx-h100", &dispatch);
    model_prediction expected = predict_on("dgx-h100", &exchange);
    ck_assert(same_prediction(&got, &expected));
}
END_TEST

/* g (1 - C(E - E/g, k) / C(E, k)), for 256 experts and the top 8, on 2, 4 and 8 nodes. */
START_TEST(a_token_crosses_once_to_each_node)
{
    static const double nodes_reached[] = {1.99, 3.61, 5.29};
    int nodes = 2 << _i;
    model_query query = QUERY(DISPATCH, 8 * nodes, 0, IN(THROUGHPUT), .tokens = 1, DEEPSEEK, FP8);
    ck_assert_double_eq_tol(predict_on(CLUSTER, &query).tier_bytes[1] / FP8_TOKEN,
                            nodes_reached[_i] * (nodes - 1) / nodes, 0.005);
}
END_TEST

enum {
    SIMULATED_TOKENS = 40000,
    MAX_SIMULATED_RANKS = 256
};

typedef struct routing_case {
    const char *system;
    int ranks, per_node, per_domain, experts, top_k, max_nodes;
} routing_case;

#define DOMAINS_OF_16 DOMAIN_OF_16 NETWORK("nics: 4")
static const routing_case routings[] = {
    {CLUSTER, 4, 4, 4, 128, 8, 0},         {CLUSTER, 8, 8, 8, 8, 2, 0},
    {CLUSTER, 24, 8, 8, 288, 8, 0},        {CLUSTER, 64, 8, 8, 256, 8, 4},
    {CLUSTER, 32, 8, 8, 64, 6, 1},         {CLUSTER, 256, 8, 8, 512, 10, 3},
    {DOMAINS_OF_16, 64, 4, 16, 256, 8, 0}, {DOMAINS_OF_16, 64, 4, 16, 256, 8, 4},
};

/* The ranks of a token's experts. Experts are met in the order of random scores. With a cap, the
 * nodes with the best experts are kept, and the experts on others are passed over. */
static void route_token(const routing_case *router, int *ranks)
{
    bool is_taken[1024] = {false};
    bool has_node[MAX_SIMULATED_RANKS] = {false};
    for (int chosen = 0, nodes = 0; chosen < router->top_k;) {
        int expert = random_int(0, router->experts - 1);
        int rank = expert * router->ranks / router->experts;
        bool *is_kept = &has_node[rank / router->per_node];
        if (is_taken[expert] || (!*is_kept && router->max_nodes && nodes == router->max_nodes))
            continue;
        nodes += !*is_kept;
        *is_kept = is_taken[expert] = true;
        ranks[chosen++] = rank;
    }
}

/* Adds one token's copies within domains and across the network. */
static void count_copies(const routing_case *router, bool forwards, int sender, double *copies)
{
    int ranks[16];
    bool has_rank[MAX_SIMULATED_RANKS] = {false};
    bool has_domain[MAX_SIMULATED_RANKS] = {false};
    route_token(router, ranks);
    for (int i = 0; i < router->top_k; i++) {
        int domain = ranks[i] / router->per_domain;
        bool is_remote = domain != sender / router->per_domain;
        if (forwards) {
            copies[0] +=
                !has_rank[ranks[i]] && ranks[i] % router->per_domain != sender % router->per_domain;
            copies[1] += !has_domain[domain] && is_remote;
        } else {
            copies[is_remote] += ranks[i] != sender;
        }
        has_rank[ranks[i]] = has_domain[domain] = true;
    }
}

START_TEST(each_tiers_bytes_match_a_simulated_router)
{
    const routing_case *router = &routings[_i / 2];
    bool forwards = _i % 2;
    /* Few of a direct kernel's copies stay in a domain, so it takes more tokens to count them. */
    int tokens =
        forwards ? SIMULATED_TOKENS : SIMULATED_TOKENS * router->ranks / router->per_domain;
    double copies[2] = {0};
    random_start(_i);
    for (int token = 0; token < tokens; token++)
        count_copies(router, forwards, token % router->ranks, copies);
    model_query query =
        QUERY(COMBINE, router->ranks, 0, .tokens = tokens, .hidden = 7168,
              .experts = router->experts, .top_k = router->top_k, .max_nodes = router->max_nodes,
              .kernel = forwards ? MODEL_KERNEL_THROUGHPUT : MODEL_KERNEL_LOW_LATENCY);
    model_prediction got = predict_on(router->system, &query);
    for (int tier = 0; tier < 2; tier++)
        ck_assert_double_eq_tol(got.tier_bytes[tier] / BF16_TOKEN, copies[tier],
                                0.01 * copies[tier] + 1e-9);
}
END_TEST

/* One rank on each node, so that the network alone takes time. */
START_TEST(a_proxy_adds_its_cost_to_each_message)
{
    model_query query = QUERY(COMBINE, 4, 0, IN(LOW_LATENCY), .tokens = 100, DEEPSEEK, .skew = 1.5);
    double messages = 1.5 * 100 * 8 * 3 / 4;
    double direct_s = NIC_HOP_S + messages * BF16_TOKEN / NIC_BYTES_PER_S;
#define PROXIED FLAT("nics: 1") PLAIN_DIRECT(QUICK_SMS ", proxy_window: 10")
    assert_close(predict_on(PROXIED, &query).time_s, direct_s);
    assert_close(predict_on(PROXIED "network.link.needs_proxy: true", &query).time_s,
                 direct_s + messages * NIC_HOP_S / 10);
    assert_close(predict_on(PROXIED "library.drives_nics: false", &query).time_s,
                 direct_s + messages * NIC_HOP_S / 10);
}
END_TEST

START_TEST(few_sms_or_few_experts_limit_a_dispatch)
{
    const char *system = SWITCH_OF_8 PLAIN_DIRECT("sm_rate: 0.01 GB/s, sms: 100");
    model_query query = QUERY(DISPATCH, 8, GIB, IN(LOW_LATENCY), DEEPSEEK);
    ck_assert_double_eq_tol(predict_on(system, &query).transfer_s, (double)GIB / 100e7, 1e-6);
    query.experts = 8;
    ck_assert_double_eq_tol(predict_on(system, &query).transfer_s, (double)GIB / 8e7, 1e-6);
    query.max_channels = 4;
    ck_assert_double_eq_tol(predict_on(system, &query).transfer_s, (double)GIB / 4e7, 1e-6);
}
END_TEST

START_TEST(oversubscription_and_siblings_slow_a_dispatch)
{
    model_query query =
        QUERY(DISPATCH, 1024, 0, .tokens = 4096, DEEPSEEK, .kernel = (model_kernel)_i);
    double free_s = predict_on("dgx-h100", &query).time_s;
    ck_assert_double_gt(predict_on("extends: dgx-h100\nnetwork.oversubscription: 4", &query).time_s,
                        2 * free_s);
    const char *few_nics = "extends: dgx-h100\nnetwork.nics: 2";
    query = (model_query)QUERY(DISPATCH, 8, 0, .nodes = 8, .tokens = 4096, DEEPSEEK,
                               .kernel = query.kernel);
    free_s = predict_on(few_nics, &query).time_s;
    query.siblings = 8;
    ck_assert_double_gt(predict_on(few_nics, &query).time_s, 2 * free_s);
}
END_TEST

#define TIMED_HERE "kernels.push.timed: all_reduce ranks=2-8 nodes=1 bytes=1KiB-1MiB launch=graph\n"
static const struct {
    const char *system;
    model_evidence evidence;
} evidence_cases[] = {
    {"dgx-h100", MODEL_EVIDENCE_MEASURED},
    {"dgx-h200", MODEL_EVIDENCE_EXTRAPOLATED},
    {"extends: dgx-h100\nname: dgx-h100\nnvlink.links: 9", MODEL_EVIDENCE_EXTRAPOLATED},
    {"amd-mi355x", MODEL_EVIDENCE_SPECIFICATION},
    {TIMED_HERE "extends: amd-mi355x\nkernels.push.ramp: 0.5", MODEL_EVIDENCE_MEASURED},
};

START_TEST(a_kernel_has_evidence_of_its_own)
{
    model_query query = QUERY(ALL_REDUCE, 8, 64 << 10, IN(PUSH), GRAPH);
    ck_assert_int_eq(predict_on(evidence_cases[_i].system, &query).evidence,
                     evidence_cases[_i].evidence);
}
END_TEST

START_TEST(a_change_to_a_kernel_leaves_the_librarys_evidence)
{
    model_system *stock = open_system("dgx-h100");
    model_system *changed = derive(stock, "kernels.push.efficiency", "0.5");
    model_query query = QUERY(ALL_REDUCE, 8, 64 << 10);
    ck_assert_int_eq(predict(changed, &query).evidence, MODEL_EVIDENCE_MEASURED);
    query = (model_query)QUERY(ALL_REDUCE, 8, 64 << 10, IN(PUSH), GRAPH);
    ck_assert_int_eq(predict(changed, &query).evidence, MODEL_EVIDENCE_EXTRAPOLATED);
    model_system_close(changed);
    model_system_close(stock);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("kernels", &tests);
    add_table_test(tests, each_all_reduce_scheme_has_its_closed_form, all_reduces);
    tcase_add_test(tests, a_pull_is_held_to_its_loads_in_flight);
    add_table_test(tests, where_it_cannot_run_the_answer_is_the_librarys, fallbacks);
    tcase_add_test(tests, an_engine_moves_from_one_shot_to_the_library);
    add_preset_test(tests, an_engine_is_never_slower_than_the_library);
    tcase_add_test(tests, a_correction_moves_only_the_library);
    tcase_add_test(tests, a_token_has_its_elements_and_their_scales);
    tcase_add_test(tests, the_library_dispatches_by_its_all_to_all);
    tcase_add_loop_test(tests, a_token_crosses_once_to_each_node, 0, 3);
    tcase_add_loop_test(tests, each_tiers_bytes_match_a_simulated_router, 0,
                        2 * COUNT_OF(routings));
    tcase_add_test(tests, a_proxy_adds_its_cost_to_each_message);
    tcase_add_test(tests, few_sms_or_few_experts_limit_a_dispatch);
    tcase_add_loop_test(tests, oversubscription_and_siblings_slow_a_dispatch,
                        MODEL_KERNEL_THROUGHPUT, MODEL_KERNEL_LOW_LATENCY + 1);
    add_table_test(tests, a_kernel_has_evidence_of_its_own, evidence_cases);
    tcase_add_test(tests, a_change_to_a_kernel_leaves_the_librarys_evidence);
    return suite;
}
