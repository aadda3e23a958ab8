/* What reaches the rows and the base from NCCL's settings and from the GPUs themselves. */
#include "calibrate/on_double.h"

#include "measure/support/allocate.h"

#define NCCL "--probe nccl --max-bytes 128 "

/* The first timing of that operation; NULL if there is none. */
static const model_query *first_of(model_op op)
{
    const sample_list *all = measured();
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].timing.query.op == op)
            return &all->items[i].timing.query;
    return NULL;
}

START_TEST(an_operation_that_tree_cannot_run_is_skipped)
{
    outcome result = run_on_double("", (launch){NCCL, .settings = "NCCL_ALGO=Tree"});
    ASSERT_HAS(result.err, "all_gather is not timed, since NCCL_ALGO allows nothing");
    ck_assert_int_eq(first_of(MODEL_ALL_REDUCE)->algorithm, MODEL_ALGORITHM_TREE);
    ck_assert_int_eq(first_of(MODEL_ALLTOALL)->algorithm, MODEL_ALGORITHM_AUTO);
    ck_assert(!first_of(MODEL_ALL_GATHER) && !first_of(MODEL_BROADCAST));
    assert_collectives_are("dgx-h100");
    ASSERT_WITHIN(prediction_of("out/system.yaml", MODEL_ALL_GATHER, 8, 1024).time_s,
                  prediction_of("dgx-h100", MODEL_ALL_GATHER, 8, 1024).time_s, 0.03);
}
END_TEST

START_TEST(an_older_nccl_falls_back_on_the_ring)
{
    run_on_double("nccl_2_23", (launch){NCCL, .settings = "NCCL_ALGO=Tree"});
    ck_assert_int_eq(first_of(MODEL_ALL_GATHER)->algorithm, MODEL_ALGORITHM_RING);
    assert_collectives_are("dgx-h100");
}
END_TEST

START_TEST(nvls_is_skipped_on_a_group_that_lacks_it)
{
    ASSERT_HAS(run_on_double("no_nvls", (launch){NCCL, .settings = "NCCL_ALGO=NVLS"}).err,
               "all_reduce of 8 ranks on 1 node is not timed");
    ck_assert(!first_of(MODEL_ALL_REDUCE) && first_of(MODEL_SENDRECV));
}
END_TEST

/* Sends still use LL, and the fit has no reason to slow the hardware down. */
START_TEST(a_list_in_the_config_file_reaches_the_system)
{
    write_text("nccl.conf", "#NCCL_PROTO=LL\nNCCL_PROTO=^LL\nNCCL_PROTO=Simple\nNCCL_ALGO=Tree\n");
    outcome result =
        run_on_double("", (launch){_i ? NCCL "--base dgx-h100" : NCCL,
                                   .settings = "NCCL_CONF_FILE=nccl.conf NCCL_ALGO=Ring,Tree"});
    ck_assert_str_eq(json_text_at(recorded("settings"), "NCCL_PROTO"), "^LL");
    ck_assert_str_eq(json_text_at(recorded("settings"), "NCCL_ALGO"), "Ring,Tree");
    ck_assert_ptr_null(strstr(result.out, "degraded"));
    ck_assert_int_eq(first_of(MODEL_ALL_REDUCE)->algorithm, MODEL_ALGORITHM_AUTO);
    assert_collectives_are(_i ? "out/system.yaml" : "out/base.yaml");
    ck_assert_int_eq(prediction_of("out/system.yaml", MODEL_ALL_REDUCE, 8, 1 << 30).algorithm,
                     MODEL_ALGORITHM_RING);
    ck_assert_int_ne(prediction_of("out/system.yaml", MODEL_ALL_REDUCE, 8, 8).protocol,
                     MODEL_PROTOCOL_LL);
    ck_assert_int_eq(prediction_of("out/system.yaml", MODEL_SENDRECV, 8, 8).protocol,
                     MODEL_PROTOCOL_LL);
}
END_TEST

START_TEST(a_file_that_this_nccl_does_not_read_is_not_obeyed)
{
    write_text("nccl.conf", "NCCL_PROTO=Simple\n");
    outcome result = run_on_double(
        "nccl_2_21", (launch){NCCL "--dry-run", .settings = "NCCL_CONF_FILE=nccl.conf"});
    ASSERT_HAS(result.out, "nccl=2.21.5");
    ck_assert_ptr_null(strstr(result.out, "NCCL_PROTO"));
}
END_TEST

START_TEST(one_protocol_is_named_in_the_rows)
{
    run_on_double("", (launch){NCCL, .settings = "NCCL_PROTO=ll128"});
    ck_assert_int_eq(first_of(MODEL_REDUCE)->protocol, MODEL_PROTOCOL_LL128);
    ck_assert_int_eq(first_of(MODEL_SENDRECV)->protocol, MODEL_PROTOCOL_AUTO);
    assert_collectives_are("out/base.yaml");
}
END_TEST

START_TEST(a_value_that_nccl_would_refuse_is_refused_at_the_start)
{
    ASSERT_HAS(run_on_double("", (launch){NCCL, 2, .settings = "NCCL_ALGO=Rnig"}).err,
               "NCCL_ALGO=Rnig is not valid: NCCL does not know 'Rnig'");
}
END_TEST

START_TEST(a_line_that_nccl_would_misread_is_named)
{
    write_text("nccl.conf", "# NCCL_A = 1\nNCCL_B=1\nexport NCCL_C=1\nNCCL_D=1\r\n");
    const char *settings = "NCCL_CONF_FILE=nccl.conf";
    run_on_double("one_gpu", (launch){"--probe cuda --max-bytes 64", .settings = settings});
    ASSERT_HAS(json_string_value(json_array_get(recorded("warnings"), 0)), "nccl.conf:3: ");
    ASSERT_HAS(json_string_value(json_array_get(recorded("warnings"), 1)), "nccl.conf:4: ");
    ck_assert_ptr_null(json_object_get(recorded("settings"), "NCCL_C"));
}
END_TEST

START_TEST(the_system_has_the_memory_of_the_smallest_gpu)
{
    run_on_double("less_memory", (launch){.arguments = "--probe cuda --max-bytes 64"});
    ck_assert_double_eq(value_of("out/system.yaml", "accelerator.memory"), 70.0 * (1 << 30));
}
END_TEST

START_TEST(a_device_that_is_not_known_keeps_its_name_and_its_memory)
{
    const char *arguments = "--probe cuda --max-bytes 64 --force";
    ASSERT_HAS(run_on_double("unknown_gpu", (launch){.arguments = arguments}).err,
               "the database has no NVIDIA A100-PCIE-40GB");
    ASSERT_HAS(read_text("out/base.yaml"), "Nodes of 8 x NVIDIA A100-PCIE-40GB");
    ASSERT_HAS(read_text("out/base.yaml"), "which the database lacks");
    ck_assert_double_eq(value_of("out/system.yaml", "accelerator.memory"), 40.0 * (1 << 30));
    arguments = text_printf("%s --base dgx-a100", arguments);
    ASSERT_HAS(run_on_double("unknown_gpu", (launch){.arguments = arguments}).err,
               "the GPUs are NVIDIA A100-PCIE-40GB, but --base has the accelerator a100-sxm");
}
END_TEST

Suite *make_suite(void)
{
    require_double();
    Suite *suite = suite_create("run under NCCL's settings");
    TCase *tests = scratch_case(suite, "settings");
    tcase_add_test(tests, an_operation_that_tree_cannot_run_is_skipped);
    tcase_add_test(tests, an_older_nccl_falls_back_on_the_ring);
    tcase_add_test(tests, nvls_is_skipped_on_a_group_that_lacks_it);
    tcase_add_loop_test(tests, a_list_in_the_config_file_reaches_the_system, 0, 2);
    tcase_add_test(tests, a_file_that_this_nccl_does_not_read_is_not_obeyed);
    tcase_add_test(tests, one_protocol_is_named_in_the_rows);
    tcase_add_test(tests, a_value_that_nccl_would_refuse_is_refused_at_the_start);
    tcase_add_test(tests, a_line_that_nccl_would_misread_is_named);
    tcase_add_test(tests, the_system_has_the_memory_of_the_smallest_gpu);
    tcase_add_test(tests, a_device_that_is_not_known_keeps_its_name_and_its_memory);
    return suite;
}
