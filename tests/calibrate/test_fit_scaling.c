/* What a calibration says of jobs larger than those that it timed, and of a base that is wrong. */
#include "calibrate/synthetic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define FIT     "fit --base dgx-h100 --output out.yaml "
#define ON_H100 "extends: dgx-h100\n"
#define GIB     (INT64_C(1) << 30)

static const sweep TWO_NODES = {"all_reduce", {16}, 3, .last_power = 33};

static double time_s(const char *system, model_op op, int ranks, int64_t bytes)
{
    return prediction_of(system, op, ranks, bytes).time_s;
}

/* The calibration's time over another system's. */
static double ratio_to(const char *system, model_op op, int ranks, int64_t bytes)
{
    return time_s("out.yaml", op, ranks, bytes) / time_s(system, op, ranks, bytes);
}

static double rippled(double true_s, int64_t bytes)
{
    return true_s * (1.06 + 0.06 * sin(log2((double)bytes)));
}

static const struct {
    const char *truth;
    int ranks;
    int64_t bytes; /* at which the loss shows */
} losses[] = {
    {ON_H100 "network.link.transport.efficiency: 0.012", 16, GIB},
    {ON_H100 "network.link.transport.efficiency: 0.4", 32, 8 * GIB},
    {ON_H100 "network.link.transport: {efficiency: 0.02, step: 60 us}", 16, GIB},
    {ON_H100 "network.link.transport.step: 200 us", 16, 1024},
    {ON_H100 "nvlink.link.transport.efficiency: 0.05", 8, 8 * GIB},
    {ON_H100 "library.launch: 2 ms", 8, 1024},
};

START_TEST(a_large_loss_stays_in_larger_jobs_and_other_operations)
{
    write_sweep("t.csv", losses[_i].truth,
                (sweep){"all_reduce", {losses[_i].ranks}, 3, 33, .distort = rippled});
    expect_status(0, FIT "t.csv");
    for (int ranks = 64; ranks <= 4096; ranks *= 8)
        ASSERT_WITHIN(ratio_to(losses[_i].truth, MODEL_ALL_REDUCE, ranks, losses[_i].bytes), 1,
                      0.25);
    ASSERT_WITHIN(ratio_to(losses[_i].truth, MODEL_ALL_GATHER, 64, losses[_i].bytes), 1, 0.25);
}
END_TEST

START_TEST(five_large_sizes_fit_the_bandwidth_and_no_latency)
{
    const char *truth = ON_H100 "network.link.transport.efficiency: 0.7";
    write_sweep("t.csv", truth, (sweep){"all_reduce", {64}, 30, 34, .noise = 0.01 * _i});
    expect_status(0, FIT "t.csv");
    ASSERT_WITHIN(ratio_to(truth, MODEL_ALL_REDUCE, 1024, 16 * GIB), 1, 0.04);
    ASSERT_WITHIN(ratio_to(truth, MODEL_ALL_GATHER, 256, 16 * GIB), 1, 0.04);
    ASSERT_WITHIN(ratio_to("dgx-h100", MODEL_ALL_REDUCE, 64, 8), 1, 0.01);
    ASSERT_WITHIN(ratio_to("dgx-h100", MODEL_ALL_REDUCE, 8, GIB), 1, 0.001);
}
END_TEST

static double slower_towards_1_mib(double true_s, int64_t bytes)
{
    return true_s * (1 + 0.4 * (double)bytes / (1 << 20));
}

START_TEST(small_sizes_do_not_bend_the_bandwidth)
{
    write_sweep("t.csv", "dgx-h100",
                (sweep){"all_gather", {16}, 3, 20, .distort = slower_towards_1_mib});
    expect_status(0, FIT "t.csv");
    ASSERT_WITHIN(ratio_to("dgx-h100", MODEL_ALL_GATHER, 16, 16 * GIB), 1, 0.02);
}
END_TEST

/* A slope over size that a latency would explain only if it were many times its value. */
static double slower_at_first(double true_s, int64_t bytes)
{
    return true_s * (1 + 0.15 * (double)GIB / (double)bytes);
}

START_TEST(large_sizes_do_not_bend_a_latency_to_follow_their_slope)
{
    write_sweep("t.csv", "dgx-h100",
                (sweep){"all_gather", {16}, 30, 34, .distort = slower_at_first});
    expect_status(0, FIT "t.csv");
    ASSERT_WITHIN(ratio_to("dgx-h100", MODEL_ALL_GATHER, 16, GIB), 1.15, 0.01);
    ASSERT_WITHIN(ratio_to("dgx-h100", MODEL_ALLTOALL, 16, 1 << 20), 1, 0.03);
    ASSERT_WITHIN(ratio_to("dgx-h100", MODEL_REDUCE_SCATTER, 512, GIB), 1, 0.05);
}
END_TEST

/* Half as slow again at one size, and back to normal two doublings from it. */
static double slow_stretch(double bytes, double slowest_bytes)
{
    return 1 + 0.5 * fmax(1 - fabs(log2(bytes / slowest_bytes)) / 2, 0);
}

static double slowest_bytes(bool follows_total, int ranks)
{
    return follows_total ? 1 << 29 : ldexp(ranks, 24);
}

/* Each operation is tried on both axes, so one of the two is not its usual one. */
START_TEST(a_slow_stretch_follows_the_size_that_the_timings_show)
{
    bool follows_total = _i % 2;
    model_op op = _i / 2 ? MODEL_ALL_REDUCE : MODEL_ALL_GATHER;
    const char *rows = SWEEP_HEADER;
    for (int ranks = 16; ranks <= 64; ranks *= 2)
        for (int64_t bytes = 1 << 12; bytes <= 16 * GIB; bytes *= 2)
            rows =
                text_printf("%s,,%s,%d,%lld,%.3f\n", rows, model_word(MODEL_WORDS_OP, op), ranks,
                            (long long)bytes,
                            1e6 * time_s("dgx-h100", op, ranks, bytes) *
                                slow_stretch((double)bytes, slowest_bytes(follows_total, ranks)));
    write_text("t.csv", rows);
    expect_status(0, FIT "t.csv");
    ASSERT_HAS(read_text("out.yaml"), follows_total ? "follows=total" : "follows=rank");
    double where_slow = ratio_to("dgx-h100", op, 256, (int64_t)slowest_bytes(follows_total, 256));
    double elsewhere = ratio_to("dgx-h100", op, 256, (int64_t)slowest_bytes(!follows_total, 256));
    ck_assert_double_gt(where_slow, 1.1);
    ck_assert_double_lt(elsewhere, 1.05);
}
END_TEST

static double slow_at_1_mib(double true_s, int64_t bytes)
{
    return true_s * pow(slow_stretch((double)bytes, 1 << 20), 4);
}

static long fitted_reach(bool both_are_slow)
{
    sweep large = {"all_reduce", {64}, 10, 33, .distort = slow_at_1_mib};
    sweep small = {"all_reduce", {16}, 10, 33, .distort = both_are_slow ? slow_at_1_mib : NULL};
    write_text("t.csv", text_printf(SWEEP_HEADER "%s%s", sweep_rows("dgx-h100", large),
                                    sweep_rows("dgx-h100", small)));
    expect_status(0, FIT "--force t.csv");
    const char *reach = strstr(read_text("out.yaml"), " reach=");
    ck_assert_ptr_nonnull(reach);
    return strtol(reach + strlen(" reach="), NULL, 10);
}

START_TEST(a_stretch_that_other_groups_lack_fades_sooner)
{
    ck_assert_int_lt(fitted_reach(false), fitted_reach(true));
}
END_TEST

/* As when one process drives every GPU of a node: no larger job pays this. */
static double slow_start(double true_s, int64_t bytes)
{
    return rippled(true_s + 8e-6, bytes);
}

START_TEST(one_nodes_own_errors_say_little_of_many_nodes)
{
    write_sweep("t.csv", "dgx-h100", (sweep){"all_reduce", {8}, 3, 33, .distort = slow_start});
    expect_status(0, FIT "t.csv");
    ASSERT_WITHIN(time_s("out.yaml", MODEL_ALL_REDUCE, 8, 1024),
                  slow_start(time_s("dgx-h100", MODEL_ALL_REDUCE, 8, 1024), 1024), 0.04);
    ASSERT_WITHIN(ratio_to("dgx-h100", MODEL_ALL_REDUCE, 16, 1024), 1, 0.12);
}
END_TEST

static const char *const fewer_nics[] = {ON_H100 "network: {nics: 1, link: ib-hdr}",
                                         ON_H100 "network.nics: 2", ON_H100 "network.nics: 4"};

static double lone_ranks_s(const char *system, int64_t bytes)
{
    return prediction_for(system, (model_query){sizeof(model_query), MODEL_ALL_REDUCE, 2,
                                                .bytes = bytes, .nodes = 2})
        .time_s;
}

START_TEST(the_nics_are_counted_where_a_rank_on_each_node_was_timed_too)
{
    const char *rows = "op,ranks,nodes,bytes,time_us\n";
    for (int64_t bytes = 8; bytes <= 8 * GIB; bytes *= 4)
        rows = text_printf(
            "%sall_reduce,2,2,%lld,%.3f\nall_reduce,32,4,%lld,%.3f\n", rows, (long long)bytes,
            1e6 * rippled(lone_ranks_s(fewer_nics[_i], bytes), bytes), (long long)bytes,
            1e6 * time_s(fewer_nics[_i], MODEL_ALL_REDUCE, 32, bytes));
    write_text("t.csv", rows);
    outcome result = expect_status(0, FIT "t.csv");
    ASSERT_HAS(result.out, "in a node, not 8, so the calibration sets tiers.network.nics");
    ck_assert_double_eq(value_of("out.yaml", "network.nics"),
                        value_of(fewer_nics[_i], "network.nics"));
    ASSERT_WITHIN(ratio_to(fewer_nics[_i], MODEL_ALLTOALL, 256, 8 * GIB), 1, 0.1);
}
END_TEST

START_TEST(full_nodes_alone_give_the_count_or_a_warning_that_says_what_to_set)
{
    write_sweep("t.csv", fewer_nics[_i], (sweep){"all_gather", {16}, 3, .last_power = 33});
    outcome result = expect_status(0, FIT "t.csv");
    if (value_of("out.yaml", "network.nics") == 8) {
        const char *setting =
            text_printf("--set tiers.network.nics=%.0f", value_of(fewer_nics[_i], "network.nics"));
        ASSERT_HAS(result.err, "the base's NICs may be wrong");
        ASSERT_HAS(result.err, setting);
        result = expect_status(0, text_printf(FIT "--force %s t.csv", setting));
    }
    ck_assert_ptr_null(strstr(result.err, "NICs"));
    ASSERT_WITHIN(lone_ranks_s("out.yaml", GIB), lone_ranks_s(fewer_nics[_i], GIB), 0.05);
}
END_TEST

START_TEST(a_network_that_is_slow_for_one_rank_too_keeps_its_nics)
{
    const char *truth = ON_H100 "network.link.transport.efficiency: 0.24";
    const char *rows = "op,ranks,nodes,bytes,time_us\n";
    for (int64_t bytes = 8; bytes <= 8 * GIB; bytes *= 4)
        rows = text_printf("%sall_reduce,2,2,%lld,%.3f\nall_reduce,32,4,%lld,%.3f\n", rows,
                           (long long)bytes, 1e6 * lone_ranks_s(truth, bytes), (long long)bytes,
                           1e6 * time_s(truth, MODEL_ALL_REDUCE, 32, bytes));
    write_text("t.csv", rows);
    ck_assert_ptr_null(strstr(expect_status(0, FIT "t.csv").err, "NICs"));
    ck_assert_double_eq(value_of("out.yaml", "network.nics"), 8);
}
END_TEST

static const struct {
    const char *options;
    const char *truth;
} settings[] = {
    {"--set network.nics=4 --set tiers.network.nics=1", ON_H100 "network.nics: 1"},
    {"--set network.link=ib-edr --set tiers.network.link.extends=ib-hdr --set "
     "network.link.mtu=1024",
     ON_H100 "network.link: {extends: ib-hdr, mtu: 1024}"},
    {"--set network.link=./slow.yaml", ON_H100 "network.link: {extends: ib-ndr, rate: 100 Gb/s}"},
    {"--set network.link.rate=100Gb/s --set network.via=none",
     ON_H100 "network: {link.rate: 100 Gb/s, via: none}"},
    {"--set library=nccl-ampere --set accelerator=a100-sxm", ON_H100 "library: nccl-ampere"},
    {"--set algorithms=ring --set algorithms.tree=on", ON_H100 "algorithms: [ring, tree]"},
    {"--set library.launch=50us --set library.correction=off --set library.interval.latency=1",
     ON_H100 "library.launch: 50 us"},
};

START_TEST(the_file_keeps_what_was_set)
{
    ck_assert(mkdir("out", 0700) == 0);
    write_text("slow.yaml", "extends: ib-ndr\nrate: 100 Gb/s\n");
    write_sweep("t.csv", settings[_i].truth, TWO_NODES);
    outcome result = expect_status(
        0, text_printf("fit --base dgx-h100 --output out/a.yaml --report a.html %s t.csv",
                       settings[_i].options));
    ASSERT_HAS(result.out, "No parameter moved");
    for (int64_t bytes = 8; bytes <= 8 * GIB; bytes *= 1024)
        ASSERT_WITHIN(time_s("out/a.yaml", MODEL_ALL_GATHER, 512, bytes),
                      time_s(settings[_i].truth, MODEL_ALL_GATHER, 512, bytes), 1e-6);
}
END_TEST

START_TEST(what_was_set_is_not_fitted_now_or_later)
{
    write_sweep("t.csv", ON_H100 "library.launch: 300 us",
                (sweep){"all_reduce", {8}, 3, .last_power = 33});
    expect_status(0, FIT "--set library.launch=10us t.csv");
    expect_status(0, "fit --base out.yaml --output again.yaml t.csv");
    ASSERT_WITHIN(value_of("again.yaml", "library.launch"), 10e-6, 1e-9);
    assert_bad_input("fit --base dgx-h100 --set network.nix=1 t.csv", "", "--set on dgx-h100");
    assert_bad_input("fit --base dgx-h100 --set network.nics t.csv", "", "is not NAME=VALUE");
}
END_TEST

/* Each size errs the other way from its neighbours, so they are a poor guide to it. */
static double zigzag(double true_s, int64_t bytes)
{
    return true_s * (ilogb((double)bytes) % 2 ? 1.1 : 1);
}

START_TEST(a_fit_that_is_worse_than_its_base_says_so)
{
    write_sweep("t.csv", "dgx-h100", (sweep){"all_reduce", {16}, 20, 33, .distort = zigzag});
    ASSERT_HAS(expect_status(0, FIT "t.csv").err, "the base predicts these timings better");
    ASSERT_HAS(read_text("out.yaml"), "The base predicts these timings better");
    write_sweep("t.csv", "dgx-h100", TWO_NODES);
    ck_assert_str_eq(expect_status(0, FIT "--force t.csv").err, "");
}
END_TEST

#define ADD_TABLE(test, table) tcase_add_loop_test(tests, test, 0, sizeof(table) / sizeof *(table))

Suite *make_suite(void)
{
    Suite *suite = suite_create("fit_scaling");
    TCase *tests = scratch_case(suite, "fit_scaling");
    ADD_TABLE(a_large_loss_stays_in_larger_jobs_and_other_operations, losses);
    tcase_add_loop_test(tests, five_large_sizes_fit_the_bandwidth_and_no_latency, 0, 2);
    tcase_add_loop_test(tests, a_slow_stretch_follows_the_size_that_the_timings_show, 0, 4);
    tcase_add_test(tests, small_sizes_do_not_bend_the_bandwidth);
    tcase_add_test(tests, large_sizes_do_not_bend_a_latency_to_follow_their_slope);
    tcase_add_test(tests, a_stretch_that_other_groups_lack_fades_sooner);
    tcase_add_test(tests, one_nodes_own_errors_say_little_of_many_nodes);
    ADD_TABLE(the_nics_are_counted_where_a_rank_on_each_node_was_timed_too, fewer_nics);
    ADD_TABLE(full_nodes_alone_give_the_count_or_a_warning_that_says_what_to_set, fewer_nics);
    tcase_add_test(tests, a_network_that_is_slow_for_one_rank_too_keeps_its_nics);
    ADD_TABLE(the_file_keeps_what_was_set, settings);
    tcase_add_test(tests, what_was_set_is_not_fitted_now_or_later);
    tcase_add_test(tests, a_fit_that_is_worse_than_its_base_says_so);
    return suite;
}
