/* `calibrate fit` on timings whose truth is known. */
#include "calibrate/synthetic.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIT "fit --base dgx-h100 --output out.yaml "

static const sweep WIDE = {"all_reduce all_gather reduce_scatter alltoall sendrecv",
                           {2, 4, 8, 16, 32, 128},
                           3,
                           .last_power = 33};
static const sweep SMALL = {"all_reduce", {16}, 12, 30, .step = 2};

static const struct {
    const char *name;
    double factor;
} planted[] = {{"library.launch", 2},
               {"library.link_efficiency", 0.85},
               {"tiers.network.link.transport.efficiency", 0.75},
               {"tiers.network.link.transport.step", 2.5}};
enum {
    PLANTED_COUNT = sizeof planted / sizeof *planted
};

static const char *planted_system(void)
{
    const char *yaml = "extends: dgx-h100\n";
    for (int i = 0; i < PLANTED_COUNT; i++)
        yaml = text_printf("%s%s: %.9g%s\n", yaml, planted[i].name,
                           planted[i].factor * value_of("dgx-h100", planted[i].name),
                           strstr(planted[i].name, "efficiency") ? "" : " s");
    return yaml;
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

START_TEST(planted_parameters_are_recovered_through_noise_and_outliers)
{
    sweep noisy = WIDE;
    noisy.noise = 0.03;
    noisy.outlier_every = 97;
    write_sweep("t.csv", planted_system(), noisy);
    expect_status(0, FIT "t.csv");
    for (int i = 0; i < PLANTED_COUNT; i++)
        ASSERT_WITHIN(value_of("out.yaml", planted[i].name),
                      value_of(planted_system(), planted[i].name), 0.02);
    ck_assert_int_eq(count_of(read_text("out.yaml"), "to within"), PLANTED_COUNT);
    ASSERT_HAS(read_text("out.yaml"), "library.correction: off");
    /* 80% of Gaussian noise lies within 1.28 standard deviations. */
    double widths = value_of("out.yaml", "library.interval.latency") +
                    value_of("out.yaml", "library.interval.transfer");
    ASSERT_WITHIN(widths / 2, 1.28 * noisy.noise, 0.25);
}
END_TEST

START_TEST(what_the_timings_cannot_show_is_held_and_written_down)
{
    write_sweep("t.csv", planted_system(), (sweep){"all_reduce", {2, 8}, 3, .last_power = 33});
    outcome result = expect_status(0, FIT "t.csv");
    ASSERT_HAS(result.out, "say too little about");
    const char *rows = expect_status(0, FIT "--force --format csv t.csv").out;
    ASSERT_HAS(rows, "tiers.network.link.transport.efficiency,unidentified");
    ASSERT_HAS(rows, "tiers.network.link.transport.step,unidentified");
    ASSERT_HAS(result.out, "Measure next: ");
    ck_assert_ptr_null(strstr(strstr(result.out, "Measure next: "), "over 1 node,"));

    const char *name = "tiers.network.link.transport.step";
    const char *on_refitted_base =
        replaced(read_text("out.yaml"), "\"dgx-h100\"", "./refitted.yaml");
    const char *tuned = "accelerator.training.matmul_efficiency";
    write_text("refitted.yaml", text_printf("extends: dgx-h100\n%s: 1 ms\n%s: 0.1\n", name, tuned));
    ASSERT_WITHIN(value_of(on_refitted_base, tuned), value_of("dgx-h100", tuned), 1e-9);
    write_text("changed.yaml", "extends: ./out.yaml\nnetwork.nics: 2\n");
    ck_assert_ptr_null(
        strstr(expect_status(0, "fit --base changed.yaml --output again.yaml t.csv").err,
               "changes nothing"));
    ASSERT_HAS(on_refitted_base, "\nflitwise_version: " MODEL_VERSION "\n");
    ASSERT_WITHIN(value_of(on_refitted_base, name), value_of("dgx-h100", name), 1e-9);
    ck_assert(prediction_of("out.yaml", MODEL_ALL_REDUCE, 8, 1024).evidence ==
              MODEL_EVIDENCE_MEASURED);
    ck_assert(prediction_of("out.yaml", MODEL_ALL_REDUCE, 64, 1024).evidence ==
              MODEL_EVIDENCE_EXTRAPOLATED);
}
END_TEST

/* No parameter can bend a curve like this. */
static double ripple(double time_s, int64_t bytes)
{
    return bytes < 1 << 20 ? time_s
                           : time_s * (1.15 - 0.15 * cos(log2((double)bytes / (1 << 20)) * 0.8));
}

static double worst_miss_of_ripple(const char *system)
{
    double worst = 0;
    for (int64_t bytes = 1 << 20; bytes <= INT64_C(1) << 33; bytes *= 2) {
        double true_s =
            ripple(prediction_of("dgx-h100", MODEL_ALL_REDUCE, 16, bytes).time_s, bytes);
        worst = fmax(worst,
                     fabs(prediction_of(system, MODEL_ALL_REDUCE, 16, bytes).time_s / true_s - 1));
    }
    return worst;
}

START_TEST(the_correction_follows_what_the_physics_misses)
{
    write_sweep("t.csv", "dgx-h100", (sweep){"all_reduce", {16}, 3, 33, .distort = ripple});
    expect_status(0, FIT "t.csv");
    ck_assert_double_lt(worst_miss_of_ripple("out.yaml"), 0.01);
    expect_status(0, "fit --base out.yaml --output plain.yaml --no-correction t.csv");
    ck_assert_double_gt(worst_miss_of_ripple("plain.yaml"), 0.05);
}
END_TEST

/* The second fit is to another operation, and then to smaller sizes of the same group. */
START_TEST(a_second_fit_keeps_what_the_first_measured)
{
    write_sweep("t.csv", "dgx-h100", (sweep){"all_reduce", {16}, 18, 33, .distort = ripple});
    expect_status(0, FIT "t.csv");
    const char *op = _i ? "all_reduce" : "all_gather";
    write_sweep("t.csv", "extends: dgx-h100\nlibrary.launch: 8 us",
                (sweep){op, {16}, 8, .last_power = _i ? 17 : 30});
    outcome result = expect_status(0, "fit --base out.yaml --output again.yaml t.csv");
    ck_assert_ptr_null(strstr(result.err, "dropped"));
    ck_assert_double_lt(worst_miss_of_ripple("again.yaml"), 0.015);
    ck_assert(prediction_of("again.yaml", MODEL_ALL_REDUCE, 16, 1 << 30).evidence ==
              MODEL_EVIDENCE_MEASURED);
    ck_assert(
        prediction_of("again.yaml", _i ? MODEL_ALL_REDUCE : MODEL_ALL_GATHER, 16, 1024).evidence ==
        MODEL_EVIDENCE_MEASURED);
    ck_assert(prediction_of("again.yaml", MODEL_ALL_REDUCE, 16, 64).evidence ==
              MODEL_EVIDENCE_EXTRAPOLATED);
}
END_TEST

START_TEST(an_earlier_verdict_is_found_in_either_release)
{
    static const struct {
        const char *keys;
        bool is_degraded;
    } bases[] = {{"flitwise_version: 0.2.0\nverdict: degraded\nnote: ours", true},
                 {"note: 'Verdict against dgx-h100: degraded. For all_reduce'", true},
                 {"note: 'Rack 4: degraded until March'", false}};
    write_text("base.yaml", text_printf("extends: dgx-h100\n%s\n", bases[_i].keys));
    write_sweep("t.csv", "dgx-h100", SMALL);
    const char *file = expect_status(0, "fit --base base.yaml t.csv").out;
    ck_assert((strstr(file, "\nverdict: degraded\n") != NULL) == bases[_i].is_degraded);
}
END_TEST

START_TEST(link_timings_inform_the_link_and_not_the_library)
{
    const double latency_s = 1e-3;
    const double bytes_per_s = 100e6 / 8;
    const char *rows = "op,ranks,nodes,bytes,time_us,layer,mode\n";
    for (int bytes = 8; bytes <= 8 << 20; bytes *= 4)
        rows = text_printf("%sp2p,2,2,%d,%.3f,verbs,single\np2p,2,2,%d,%.3f,verbs,stream\n", rows,
                           bytes, 1e6 * (latency_s + bytes / bytes_per_s), bytes,
                           1e6 * bytes / bytes_per_s);
    write_text("t.csv", text_printf("%sall_reduce,2,2,8,1,mpi,\n", rows));
    outcome result = expect_status(
        0, text_printf("fit --base %s --output out.yaml t.csv", _i ? "gb200-nvl72" : "dgx-h100"));
    ASSERT_HAS(result.err, "1 timing left out: the layer 'mpi'");
    ASSERT_HAS(result.err, "message rate");
    ASSERT_WITHIN(value_of("out.yaml", "network.link.latency"), latency_s, 0.02);
    ASSERT_WITHIN(value_of("out.yaml", "network.link.efficiency") *
                      value_of("out.yaml", "network.link.rate"),
                  bytes_per_s, 0.02);
    ck_assert_int_eq(count_of(read_text("out.yaml"), "to within"), 2);
}
END_TEST

START_TEST(ten_timings_are_enough_and_a_fault_is_recorded)
{
    const char *faulty = "extends: dgx-h100\nnetwork.nics: 1";
    write_sweep("t.csv", faulty, SMALL);
    ASSERT_HAS(expect_status(0, FIT "t.csv").err, "degraded against dgx-h100");
    ASSERT_HAS(read_text("out.yaml"), "Verdict against dgx-h100: degraded");
    ASSERT_WITHIN(prediction_of("out.yaml", MODEL_ALL_REDUCE, 16, 1 << 29).time_s,
                  prediction_of(faulty, MODEL_ALL_REDUCE, 16, 1 << 29).time_s, 0.15);
}
END_TEST

START_TEST(a_slow_network_is_not_blamed_on_the_node)
{
    write_sweep("t.csv", "extends: dgx-h100\nnetwork.nics: 2",
                (sweep){"all_reduce", {16}, 3, 33, .noise = 0.03});
    expect_status(0, FIT "t.csv");
    for (int64_t bytes = 8; bytes < INT64_C(1) << 34; bytes *= 32) {
        model_prediction one_node = prediction_of("out.yaml", MODEL_ALL_REDUCE, 8, bytes);
        ASSERT_WITHIN(one_node.time_s, prediction_of("dgx-h100", MODEL_ALL_REDUCE, 8, bytes).time_s,
                      0.01);
        ck_assert(one_node.evidence == MODEL_EVIDENCE_EXTRAPOLATED);
    }
}
END_TEST

static double high_over_low(const char *system, model_op op, int ranks, int64_t bytes)
{
    model_prediction got = prediction_of(system, op, ranks, bytes);
    return got.high_s / got.low_s;
}

static void assert_as_unsure_as_the_base(model_op op, int ranks, int64_t bytes)
{
    ck_assert(prediction_of("out.yaml", op, ranks, bytes).evidence == MODEL_EVIDENCE_EXTRAPOLATED);
    ck_assert_double_gt(high_over_low("out.yaml", op, ranks, bytes),
                        0.97 * high_over_low("dgx-h100", op, ranks, bytes));
}

/* To small sizes, and then to large ones. */
START_TEST(a_fit_vouches_only_for_what_was_timed)
{
    int first_power = _i ? 26 : 10;
    int64_t timed_bytes = INT64_C(16) << first_power;
    write_sweep("t.csv", "dgx-h100",
                (sweep){"all_reduce", {16, 32}, first_power, .last_power = first_power + 7});
    expect_status(0, FIT "t.csv");
    ck_assert(prediction_of("out.yaml", MODEL_ALL_REDUCE, 24, timed_bytes).evidence ==
              MODEL_EVIDENCE_MEASURED);
    ck_assert_double_lt(high_over_low("out.yaml", MODEL_ALL_REDUCE, 24, timed_bytes), 1.05);
    assert_as_unsure_as_the_base(MODEL_ALL_REDUCE, 16, _i ? 1024 : INT64_C(8) << 30);
    assert_as_unsure_as_the_base(MODEL_ALL_REDUCE, 8, timed_bytes);
    assert_as_unsure_as_the_base(MODEL_ALL_REDUCE, 512, timed_bytes);
    assert_as_unsure_as_the_base(MODEL_ALL_GATHER, 16, timed_bytes);
}
END_TEST

START_TEST(the_settings_and_sizes_of_each_group_are_recorded)
{
    const char *rows = "op,ranks,bytes,time_us,launch,skew,stride,algorithm,datatype\n"
                       "alltoall,8,1G,7000,graph,2.5,,,\n"
                       "all_reduce,4,1G,40000,,,8,ring,fp8\n"
                       "all_reduce,16,1M,70,,,,,\nall_reduce,16,1G,4500,,,,,\n"
                       "all_reduce,64,64M,750,,,,,\nall_reduce,64,4G,23000,,,,,\n";
    write_text("t.csv", rows);
    write_sweep("more.csv", "dgx-h100", (sweep){"broadcast", {8}, 10, .last_power = 20});
    expect_status(0, FIT "t.csv more.csv");
    const char *file = read_text("out.yaml");
    ASSERT_HAS(file, "alltoall ranks=8 nodes=1 bytes=1GiB launch=graph skew=2.5\n");
    ASSERT_HAS(file, "ranks=4 nodes=4 bytes=1GiB sums_8_bit=on algorithm=ring siblings=8\n");
    ASSERT_HAS(file, "all_reduce ranks=16 nodes=2 bytes=1MiB-1GiB\n");
    ASSERT_HAS(file, "all_reduce ranks=16-64 nodes=2-8 bytes=64MiB-1GiB\n");
    ASSERT_HAS(file, "all_reduce ranks=64 nodes=8 bytes=64MiB-4GiB\n");
    ck_assert(prediction_of("out.yaml", MODEL_ALLTOALL, 8, 1 << 30).evidence ==
              MODEL_EVIDENCE_EXTRAPOLATED);
}
END_TEST

START_TEST(repeats_of_one_size_are_followed)
{
    double time_s = 1.5 * prediction_of("dgx-h100", MODEL_ALL_REDUCE, 8, 1 << 30).time_s;
    const char *rows = SWEEP_HEADER;
    for (int i = 0; i < 10; i++)
        rows = text_printf("%s,,all_reduce,8,1GiB,%.1f\n", rows, time_s * (0.995e6 + 1e3 * i));
    write_text("t.csv", rows);
    expect_status(0, FIT "t.csv");
    ASSERT_WITHIN(prediction_of("out.yaml", MODEL_ALL_REDUCE, 8, 1 << 30).time_s, time_s, 0.02);
}
END_TEST

static double collapse(double time_s, int64_t bytes)
{
    return bytes >= INT64_C(1) << 32 ? 10 * time_s : time_s;
}

START_TEST(what_a_fit_passes_over_or_drops_is_reported)
{
    write_sweep("t.csv", "dgx-h100", (sweep){"all_reduce", {16}, 3, 33, .distort = collapse});
    ASSERT_HAS(expect_status(0, FIT "--no-correction t.csv").err,
               "does not follow 1 curve, such as the timings from t.csv:31");
    write_text("base.yaml",
               text_printf("%slibrary.correction.curves: reduce ranks=2 nodes=1 scale=1 from=8 1\n",
                           read_text("out.yaml")));
    write_sweep("t.csv", "dgx-h100", SMALL);
    ASSERT_HAS(expect_status(0, "fit --base base.yaml --output again.yaml t.csv").err,
               "correction over size is dropped");
    ASSERT_HAS(read_text("again.yaml"), "behind that base: degraded");
}
END_TEST

START_TEST(bad_timings_are_refused_with_the_cause)
{
    const char *rows = sweep_rows("dgx-h100", SMALL);
    const char *four = sweep_rows("dgx-h100", (sweep){"all_reduce", {16}, 30, .last_power = 33});
    assert_bad_input(FIT "-", text_printf(SWEEP_HEADER "%s", four), "too few timings to fit: 4");
    assert_bad_input("fit --base dgx1-v100 --output out.yaml -",
                     text_printf(SWEEP_HEADER "%s", rows), "the links of dgx1-v100 allow at most");
    assert_bad_input(FIT "-", "op,ranks,nodes,bytes,time_us\nall_reduce,16,1,8,20\n",
                     "standard input:2: this timing does not fit dgx-h100");
    assert_bad_input(FIT "--run b -", SWEEP_HEADER "a,,all_reduce,8,8,20\n", "unknown run 'b'");
    assert_bad_input(FIT "-", SWEEP_HEADER ",,all_reduce,16,8,0.031\n",
                     "is the time in microseconds?");
    assert_bad_input(FIT "-", "", "empty");
    ck_assert(access("out.yaml", F_OK) != 0);
}
END_TEST

START_TEST(only_the_timings_of_the_base_are_used)
{
    sweep own = SMALL;
    sweep other = SMALL;
    own.system = "dgx-h100";
    other.system = "dgx-a100";
    write_text("t.csv", text_printf(SWEEP_HEADER "%s%s", sweep_rows(own.system, own),
                                    sweep_rows(other.system, other)));
    outcome result = expect_status(0, FIT "t.csv");
    ASSERT_HAS(result.err, "10 timings left out: they name other systems");
    ASSERT_HAS(result.out, "No parameter moved");
    ASSERT_HAS(expect_status(0, "check --system out.yaml t.csv").err, "10 timings left out");
}
END_TEST

START_TEST(the_output_replaces_nothing_unasked_and_moves_with_its_base)
{
    ck_assert(mkdir("a", 0700) == 0);
    write_text("a/base.yaml", "extends: dgx-h100\n");
    sweep named = SMALL;
    named.run = "\"x\nper_node: 4 # \"\"{\"";
    write_sweep("t.csv", "dgx-h100", named);
    expect_status(0, "fit --base a/base.yaml --output a/out.yaml t.csv");
    assert_bad_input("fit --base dgx-h100 --output a/out.yaml t.csv", "", "pass --force");
    assert_bad_input("fit --base a/base.yaml --output a/base.yaml --force t.csv", "",
                     "is an input");
    write_text("a/child.yaml", "extends: ./out.yaml\n");
    assert_bad_input("fit --base a/child.yaml --output a/base.yaml --force t.csv", "",
                     "is an input");
    assert_bad_input("fit --base dgx-h100 --output t.csv --force ./t.csv", "", "is an input");
    assert_bad_input("fit --base dgx-h100 --force --output p.html --report ./p.html t.csv", "",
                     "could replace the page");
    ck_assert(rename("a", "b") == 0);
    ck_assert_double_eq(value_of("b/out.yaml", "per_node"), 8);
    ck_assert_double_eq(value_of(expect_status(0, "fit --base b/base.yaml t.csv").out, "per_node"),
                        8);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("fit");
    TCase *tests = scratch_case(suite, "fit");
    tcase_add_test(tests, planted_parameters_are_recovered_through_noise_and_outliers);
    tcase_add_test(tests, what_the_timings_cannot_show_is_held_and_written_down);
    tcase_add_test(tests, the_correction_follows_what_the_physics_misses);
    tcase_add_loop_test(tests, a_second_fit_keeps_what_the_first_measured, 0, 2);
    tcase_add_loop_test(tests, an_earlier_verdict_is_found_in_either_release, 0, 3);
    tcase_add_loop_test(tests, link_timings_inform_the_link_and_not_the_library, 0, 2);
    tcase_add_test(tests, ten_timings_are_enough_and_a_fault_is_recorded);
    tcase_add_test(tests, bad_timings_are_refused_with_the_cause);
    tcase_add_test(tests, only_the_timings_of_the_base_are_used);
    tcase_add_test(tests, the_output_replaces_nothing_unasked_and_moves_with_its_base);
    tcase_add_test(tests, a_slow_network_is_not_blamed_on_the_node);
    tcase_add_loop_test(tests, a_fit_vouches_only_for_what_was_timed, 0, 2);
    tcase_add_test(tests, the_settings_and_sizes_of_each_group_are_recorded);
    tcase_add_test(tests, repeats_of_one_size_are_followed);
    tcase_add_test(tests, what_a_fit_passes_over_or_drops_is_reported);
    return suite;
}
