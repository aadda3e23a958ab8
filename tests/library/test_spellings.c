/* Input as people write it. */
#include "harness.h"

#include <string.h>

static const struct {
    const char *text;
    model_vocabulary vocabulary;
    int value;
} words[] = {
    {"AllReduce", MODEL_WORDS_OP, MODEL_ALL_REDUCE},
    {"all-reduce", MODEL_WORDS_OP, MODEL_ALL_REDUCE},
    {"allreduce", MODEL_WORDS_OP, MODEL_ALL_REDUCE},
    {" All Gather\r\n", MODEL_WORDS_OP, MODEL_ALL_GATHER},
    {"all_to_all", MODEL_WORDS_OP, MODEL_ALLTOALL},
    {"Bcast", MODEL_WORDS_OP, MODEL_BROADCAST},
    {"NVLSTree", MODEL_WORDS_ALGORITHM, MODEL_ALGORITHM_NVLS_TREE},
    {"CollnetDirect", MODEL_WORDS_ALGORITHM, MODEL_ALGORITHM_SHARP},
    {"LL128", MODEL_WORDS_PROTOCOL, MODEL_PROTOCOL_LL128},
    {"bfloat16", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_BF16},
};

START_TEST(a_word_is_read_in_any_case_and_with_any_separator)
{
    int value = -1;
    ck_assert_int_eq(model_parse_word(words[_i].vocabulary, words[_i].text, &value, NULL),
                     MODEL_OK);
    ck_assert_int_eq(value, words[_i].value);
}
END_TEST

START_TEST(every_word_reads_back_as_its_value)
{
    model_vocabulary vocabulary = (model_vocabulary)_i;
    ck_assert_ptr_nonnull(model_word(vocabulary, 1));
    for (int value = 0, read = -1; model_word(vocabulary, value); value++) {
        model_parse_word(vocabulary, model_word(vocabulary, value), &read, NULL);
        ck_assert_int_eq(read, value);
    }
}
END_TEST

START_TEST(an_unknown_word_gets_the_nearest)
{
    int value;
    model_error error;
    ck_assert_int_eq(model_parse_word(MODEL_WORDS_OP, "allredcue", &value, &error),
                     MODEL_ERROR_ARGUMENT);
    assert_mentions(error.message, "unknown operation \"allredcue\"; did you mean \"all_reduce\"?");
    static const char *const known[] = {"ranks", "nodes", "bytes"};
    ck_assert_str_eq(model_nearest_word("ndoes", known, 3), "nodes");
    ck_assert_ptr_null(model_nearest_word("colour", known, 3));
}
END_TEST

#define NUMBER MODEL_QUANTITY_NUMBER
#define BYTES  MODEL_QUANTITY_BYTES
#define TIME   MODEL_QUANTITY_TIME
#define RATE   MODEL_QUANTITY_RATE

static const struct {
    model_quantity quantity;
    const char *text;
    double value;
} quantities[] = {
    {BYTES, "1G", 0x1p30},
    {BYTES, "1GiB", 0x1p30},
    {BYTES, "1 GB", 1e9},
    {BYTES, "128m", 0x1p27},
    {BYTES, "4 KB", 4000},
    {BYTES, "1.5 kib", 1536},
    {BYTES, "1e6", 1e6},
    {BYTES, "010", 10},
    {RATE, "400Gbps", 50e9},
    {RATE, "400 gbps", 50e9},
    {RATE, "400 Gb/s", 50e9},
    {RATE, "400 GB/s", 400e9},
    {RATE, "400 Gbit/s", 50e9},
    {RATE, "1.8\u00a0TB/s", 1.8e12},
    {RATE, "32 GT/s", 4e9},
    {RATE, "900 GB/s two-way", 450e9},
    {RATE, "450 GB/s one-way", 450e9},
    {RATE, "400 Gb/s per direction", 50e9},
    {TIME, "1.2 us", 1.2e-6},
    {TIME, "1.2\u00b5s", 1.2e-6},
    {TIME, "1.2 \u03bcs", 1.2e-6},
    {TIME, "\t150 ns\r\n", 150e-9},
    {NUMBER, "50 %", 0.5},
    {NUMBER, "128/130", 128.0 / 130},
    {MODEL_QUANTITY_FLOPS, "989 TFLOPS", 989e12},
};

START_TEST(a_quantity_has_its_documented_meaning)
{
    double value = NAN;
    model_error error;
    require(model_parse_quantity(quantities[_i].quantity, quantities[_i].text, &value, &error) ==
                MODEL_OK,
            "%s", error.message);
    assert_close(value, quantities[_i].value);
}
END_TEST

static const struct {
    model_quantity quantity;
    const char *text;
    const char *cause;
} unclear[] = {
    {RATE, "50 gb/s", "bits or bytes"},
    {RATE, "400 GBPS", "bits or bytes"},
    {RATE, "400 Gib/s", "bits or bytes"},
    {RATE, "400 Gb/s Full-Duplex", "each direction or their sum"},
    {RATE, "900 GB/s per GPU", "unknown unit"},
    {RATE, "2x200 Gb/s", "unknown unit"},
    {BYTES, "1 Gb", "unknown unit"},
    {BYTES, "1,024", "no digit grouping"},
    {BYTES, "1 024", "no digit grouping"},
    {BYTES, "0x400", "not a number"},
    {BYTES, "", "not a number"},
    {BYTES, "1e308 TiB", "too large"},
    {TIME, "2 us two-way", "unknown unit"},
    {TIME, "1-2 us", "unknown unit"},
    {NUMBER, "nan", "not a number"},
    {NUMBER, "inf", "not a number"},
    {NUMBER, "0/0", "not a number"},
};

START_TEST(an_unclear_quantity_is_not_guessed)
{
    double value = -1;
    model_error error;
    ck_assert_int_eq(model_parse_quantity(unclear[_i].quantity, unclear[_i].text, &value, &error),
                     MODEL_ERROR_ARGUMENT);
    ck_assert_double_eq(value, -1);
    assert_mentions(error.message, unclear[_i].cause);
}
END_TEST

static const char plain_file[] = "extends: dgx-h100\ntiers:\n  network:\n    nics: 4\n"
                                 "    link:\n      rate: 200 Gb/s\n";

static const char *const same_files[] = {
    "\xef\xbb\xbf"
    "extends: dgx-h100\r\ntiers:\r\n  network:\r\n    nics: 4\r\n    link: {rate: 200 Gb/s}\r\n",
    "%YAML 1.1\n---\n# Ours\nnetwork.link.rate: 200Gbps # half\n\nnetwork.nics: 4\n"
    "extends: dgx-h100\n...\n",
    "Extends: DGX_H100\nTiers: {Network: {NICs: '4', Link: {Rate: \" 25 GB/s \"}}}\n---\n",
    "{\"extends\": \"dgx-h100\", \"network\": {\"nics\": 4.0, \"link\": {\"rate\": \"25 GB/s\"}}}",
    "extends: |\n  dgx-h100\nnetwork:\n  nics: {value: 4, standing: published, source: us}\n"
    "  link: {rate: 50 GB/s two-way, extends: ib-ndr}\n",
    "extends: dgx-h100\nnetwork: {nics: 4, link: {lanes: ' x2 '}}",
    "extends: dgx-h100\nnetwork: {nics: 4, link: {rate: 200 Gb/s, signaling: 53.125 Gb/s}}",
};

static void check_same_as_plain_file(const char *yaml, size_t length_bytes)
{
    model_system *system = NULL;
    model_error error;
    require(model_system_open_text(yaml, length_bytes, &system, &error) == MODEL_OK, "%s",
            error.message);
    model_query query = QUERY(ALL_GATHER, 32, GIB);
    assert_close(predict(system, &query).time_s, predict_on(plain_file, &query).time_s);
    ck_assert_double_gt(predict(system, &query).time_s, 2 * predict_on("dgx-h100", &query).time_s);
    model_system_close(system);
}

START_TEST(a_file_may_be_written_in_many_ways)
{
    check_same_as_plain_file(same_files[_i], strlen(same_files[_i]));
}
END_TEST

START_TEST(a_file_may_be_utf16_as_powershell_saves_it)
{
    char yaml[2 * sizeof plain_file] = "\xff\xfe";
    for (size_t i = 0; plain_file[i]; i++)
        yaml[2 + 2 * i] = plain_file[i];
    check_same_as_plain_file(yaml, sizeof yaml);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("spellings", &tests);
    add_table_test(tests, a_word_is_read_in_any_case_and_with_any_separator, words);
    tcase_add_loop_test(tests, every_word_reads_back_as_its_value, 0, MODEL_WORDS_PART + 1);
    tcase_add_test(tests, an_unknown_word_gets_the_nearest);
    add_table_test(tests, a_quantity_has_its_documented_meaning, quantities);
    add_table_test(tests, an_unclear_quantity_is_not_guessed, unclear);
    add_table_test(tests, a_file_may_be_written_in_many_ways, same_files);
    tcase_add_test(tests, a_file_may_be_utf16_as_powershell_saves_it);
    return suite;
}
