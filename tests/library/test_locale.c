/* A caller's locale changes nothing. CTest provides "comma", which has a decimal comma. */
#include "harness.h"

#include <locale.h>
#include <stdio.h>

static void assert_decimal_comma(void)
{
    char text[8];
    snprintf(text, sizeof text, "%.1f", 1.5);
    ck_assert_str_eq(text, "1,5");
}

static void use_decimal_comma(void)
{
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    assert_decimal_comma();
}

START_TEST(numbers_are_read_with_a_decimal_point)
{
    model_query query = QUERY(ALL_REDUCE, 64, MIB);
    model_prediction plain = predict_on("dgx-h100", &query);
    use_decimal_comma();
    model_prediction local = predict_on("dgx-h100", &query);
    ck_assert(same_prediction(&local, &plain));
    double time_s = 0;
    ck_assert_int_eq(model_parse_quantity(MODEL_QUANTITY_TIME, "1.5 s", &time_s, NULL), MODEL_OK);
    ck_assert_double_eq(time_s, 1.5);
    ck_assert_int_ne(model_parse_quantity(MODEL_QUANTITY_TIME, "1,5 s", &time_s, NULL), MODEL_OK);
    assert_decimal_comma();
}
END_TEST

START_TEST(messages_are_written_with_a_decimal_point)
{
    use_decimal_comma();
    model_system *system = NULL;
    model_error error;
    try_open("extends: dgx-h100\nnetwork.background_load: 2", &system, &error);
    assert_mentions(error.message, "at most 0.95");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("locale", &tests);
    tcase_add_test(tests, numbers_are_read_with_a_decimal_point);
    tcase_add_test(tests, messages_are_written_with_a_decimal_point);
    return suite;
}
