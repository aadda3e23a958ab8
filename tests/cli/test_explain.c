/* An explanation adds up to the prediction that it explains. */
#include "command.h"

static void assert_steps_reach_the_bus_bandwidth(const json_t *row)
{
    double rate_bytes_per_s = json_number_at(element(row, "rate_steps", 0), "rate_bytes_per_s");
    for (size_t i = 1; i < json_array_size(json_object_get(row, "rate_steps")); i++) {
        const json_t *step = element(row, "rate_steps", i);
        rate_bytes_per_s *= json_number_at(step, "factor");
        ASSERT_CLOSE(json_number_at(step, "rate_bytes_per_s"), rate_bytes_per_s);
    }
    ASSERT_CLOSE(rate_bytes_per_s, json_number_at(row, "bus_bandwidth_bytes_per_s"));
}

START_TEST(the_factors_multiply_to_the_bus_bandwidth)
{
    static const char *const groups[] = {"--ranks 4 --bytes 1G", "--ranks 64 --bytes 1M"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        char arguments[256];
        snprintf(
            arguments, sizeof arguments,
            "predict --system dgx-h100 --system amd-mi300x --system tpu-v5p --system dgx1-v100 "
            "--system pcie-gen4 --explain --op %s %s",
            model_word(MODEL_WORDS_OP, _i), groups[i]);
        const json_t *rows = json_object_get(json_of(arguments, NULL), "predictions");
        ck_assert_uint_eq(json_array_size(rows), 5);
        for (size_t system = 0; system < json_array_size(rows); system++) {
            const json_t *row = json_array_get(rows, system);
            assert_steps_reach_the_bus_bandwidth(row);
            const json_t *best = element(row, "candidates", 0);
            ck_assert(json_is_true(json_object_get(best, "chosen")));
            ASSERT_CLOSE(json_number_at(best, "predicted_us"), json_number_at(row, "predicted_us"));
        }
    }
}
END_TEST

START_TEST(the_page_leads_from_the_advertised_rate)
{
    static const char *const in_order[] = {"Placement   1 node of 8 ranks",
                                           "Evidence",
                                           "900 GB/s",
                                           "One direction",
                                           "450 GB/s",
                                           "Packets",
                                           "Bus bandwidth",
                                           "What each tier carries",
                                           "chosen",
                                           "What it could not",
                                           "nvls"};
    const char *rest = output_of("predict --system dgx-h100 --op all_reduce --ranks 8 --bytes 8G "
                                 "--set algorithms.nvls=off --explain",
                                 NULL);
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        ASSERT_SAYS(rest, in_order[i]);
        rest = strstr(rest, in_order[i]);
    }
}
END_TEST

START_TEST(one_rank_uses_no_link)
{
    const json_t *row = element(
        json_of("predict --system dgx-h100 --op all_reduce --ranks 1 --bytes 1M --explain", NULL),
        "predictions", 0);
    ck_assert(json_is_null(json_object_get(row, "limiting_tier")));
    ck_assert_uint_eq(json_array_size(json_object_get(row, "rate_steps")), 0);
}
END_TEST

START_TEST(a_group_with_no_ring_names_the_links_that_it_takes)
{
#define NO_RING "predict --system dgx1-v100 --op all_reduce --ranks 5 --bytes 1G --explain"
    const char *page = output_of(NO_RING, NULL);
    ASSERT_SAYS(page, "Limited by  pcie3, the host link: these GPUs form no ring on nvlink");
    ASSERT_SAYS(page, "as advertised: 1 x pcie3");
    const json_t *row = element(json_of(NO_RING, NULL), "predictions", 0);
    assert_steps_reach_the_bus_bandwidth(row);
    ck_assert(json_is_true(json_object_get(element(row, "candidates", 0), "uses_via")));
    ASSERT_SAYS(output_of(NO_RING " --set nvlink.via=none", NULL), "so others relay");
    ASSERT_SAYS(output_of("predict --system dgx1-v100 --op alltoall --ranks 5 --bytes 1G", NULL),
                "Limited by  nvlink\n");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("explain", &tests);
    tcase_add_loop_test(tests, the_factors_multiply_to_the_bus_bandwidth, 0, MODEL_P2P + 1);
    tcase_add_test(tests, the_page_leads_from_the_advertised_rate);
    tcase_add_test(tests, one_rank_uses_no_link);
    tcase_add_test(tests, a_group_with_no_ring_names_the_links_that_it_takes);
    return suite;
}
