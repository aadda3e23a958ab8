/* The values of NCCL's settings, as NCCL reads them. */
#include "calibrate/scratch.h"

#include "measure/support/allocate.h"
#include "measure/support/nccl_settings.h"

enum {
    REFUSED = -1,
    IGNORED = 1,
    RING = 1 << MODEL_ALGORITHM_RING,
    TREE = 1 << MODEL_ALGORITHM_TREE,
    SHARP = 1 << MODEL_ALGORITHM_SHARP,
    PAT = 1 << MODEL_ALGORITHM_PAT
};

static const struct {
    const char *text;
    int version;
    model_op op;
    int allowed;
} algorithm_cases[] = {
    {NULL, 0, MODEL_BROADCAST, RING},
    {"tREE", 22400, MODEL_ALL_REDUCE, TREE},
    {"Tree", 22400, MODEL_ALL_GATHER, 0},
    {"Tree", 22304, MODEL_ALL_GATHER, RING},
    {"Tree", 22400, MODEL_ALLTOALL, IGNORED},
    {"Ring,Tree", 0, MODEL_ALL_REDUCE, RING | TREE},
    {"Ring,Tree", 0, MODEL_REDUCE_SCATTER, RING},
    {"^NVLS,NVLSTree,CollNetDirect", 0, MODEL_ALL_REDUCE, RING | TREE | SHARP},
    {"^NVLS,NVLSTree,CollNetDirect", 0, MODEL_ALL_GATHER, RING | PAT},
    {"ring;allreduce:tree", 0, MODEL_ALL_REDUCE, TREE},
    {"ring;allreduce:tree", 0, MODEL_REDUCE, RING},
    {"allreduce:tree", 0, MODEL_BROADCAST, RING},
    {"ring;allreduce:tree", 22304, MODEL_ALL_REDUCE, RING},
    {"Tree,Rnig", 22304, MODEL_ALL_REDUCE, TREE},
    {"Tree,Rnig", 22400, MODEL_ALL_REDUCE, REFUSED},
    {"Ring, Tree", 0, MODEL_ALL_REDUCE, REFUSED},
    {"allreduce:tree;ring", 0, MODEL_ALL_REDUCE, REFUSED},
    {"all_reduce:tree", 0, MODEL_ALL_REDUCE, REFUSED},
};

START_TEST(each_operation_gets_the_algorithms_that_are_left)
{
    for (size_t i = 0; i < COUNT_OF(algorithm_cases); i++) {
        choice_set allowed = 0;
        model_error error;
        bool ok = nccl_allowed_choices(MODEL_WORDS_ALGORITHM, algorithm_cases[i].text,
                                       algorithm_cases[i].version, algorithm_cases[i].op, &allowed,
                                       &error);
        ck_assert_msg((ok ? (int)allowed : REFUSED) == algorithm_cases[i].allowed, "case %zu", i);
    }
}
END_TEST

START_TEST(protocols_are_read_likewise)
{
    choice_set allowed = 0;
    model_error error;
    ck_assert(
        nccl_allowed_choices(MODEL_WORDS_PROTOCOL, "^LL,LL128", 0, MODEL_REDUCE, &allowed, &error));
    ck_assert_int_eq(only_choice(allowed), MODEL_PROTOCOL_SIMPLE);
    ck_assert(nccl_allowed_choices(MODEL_WORDS_PROTOCOL, "^LL", 0, MODEL_REDUCE, &allowed, &error));
    ck_assert_int_eq(only_choice(allowed), MODEL_PROTOCOL_AUTO);
}
END_TEST

START_TEST(a_device_name_is_a_prefix_unless_it_is_exact)
{
    static const char *const allow[] = {NULL,           "",          "mlx5",     "mlx5_1",
                                        "=a,mlx5_10:1", "^=mlx5_1",  "^mlx5:2",  "mlx5_10:1:0:1",
                                        "mlx5_10::0",   ",mlx5_10,", "mlx5_10:,"};
    static const char *const refuse[] = {"=mlx5_1", "^mlx5_1", "mlx5_10:2", "mlx5_100",
                                         "^=mlx5_10"};
    for (size_t i = 0; i < COUNT_OF(allow); i++)
        ck_assert_msg(nccl_hca_allows(allow[i], "mlx5_10", 1), "%s", allow[i]);
    for (size_t i = 0; i < COUNT_OF(refuse); i++)
        ck_assert_msg(!nccl_hca_allows(refuse[i], "mlx5_10", 1), "%s", refuse[i]);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("NCCL's settings");
    TCase *tests = scratch_case(suite, "values");
    tcase_add_test(tests, each_operation_gets_the_algorithms_that_are_left);
    tcase_add_test(tests, protocols_are_read_likewise);
    tcase_add_test(tests, a_device_name_is_a_prefix_unless_it_is_exact);
    return suite;
}
